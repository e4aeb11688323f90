import io
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from harness.cli import main

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


def call_main(arguments, folder, env):
    """Run the command in this process, which saves seconds of imports."""
    out, err = io.StringIO(), io.StringIO()
    with (
        chdir(folder),
        patch.dict(os.environ, env),
        patch.object(sys, "argv", ["harness", *arguments]),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as end,
    ):
        main()
    return subprocess.CompletedProcess(arguments, end.value.code, out.getvalue(), err.getvalue())


@pytest.fixture
def cli(request, tmp_path):
    """Run the real command in the test's folder. `status` is the exit status it must give."""

    def run(*arguments, status=0, env=None, timeout=240):
        if request.node.get_closest_marker("in_process"):
            done = call_main(list(map(str, arguments)), tmp_path, env or {})
        else:
            done = subprocess.run(
                [sys.executable, "-m", "harness", *map(str, arguments)],
                cwd=tmp_path,
                env=os.environ | (env or {}),
                capture_output=True,
                text=True,
                timeout=timeout,
            )
        assert done.returncode == status, done.stdout + done.stderr
        if status == 2:
            assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def public_data():
    """A folder of outside files, which the project does not ship."""
    folder = os.environ.get("HARNESS_PUBLIC_DATA")
    if not folder:
        pytest.skip("HARNESS_PUBLIC_DATA is not set")
    return Path(folder)
