"""The files in a run's folder, and the checks that keep the user's own files there safe."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from harness._utils.paths import OutputFolder, check_not_linked, refuse_file
from harness.report.document import figure_path
from harness.store import database, results
from harness.store.record import DatasetRecord

MANIFEST = "harness-files.txt"
"""Not hidden, so that `cp DIR/*` and uploads take it along."""
OCCASIONAL_EXPORTS = "fronts.csv", "log.csv"
"""Exports that are deleted again if the suite no longer has the methods that gave them."""
EXPORTS = (
    *("scores.csv", "predictions.csv", "selected.csv", "tests.csv", "genes.csv"),
    *("scores.tex", "methods.tex", *OCCASIONAL_EXPORTS),
)
RUN_CHARTS = (
    *("differences", "ranks", "size", "sensitivity", "cost"),
    *("panel", "roc", "precision-recall", "calibration", "confusion", "covariates"),
    *("kaplan-meier", "observed"),
    *("pca", "pca-batch"),
)
DATASET_CHARTS = (
    "scores",
    "front",
    "features",
    "log",
    "progress",
    "weights",
    "log-2",
    "progress-cost",
)
"""The most useful first."""

_LAST_LINE = rb"Beside this report: results\.json; [^\n]* each chart in figures/\."
_FORMAT_1 = {
    "report.md": rb"# .*\n\n" + _LAST_LINE + rb"\n",
    "report.html": rb"<!doctype html>\n.*" + _LAST_LINE + rb"</p>\n</main>\n</body>\n</html>\n",
    "exports/scores.csv": rb"dataset,method,status,metric,protocol,[a-z_,]*,reused\r\n.*",
    "exports/predictions.csv": rb"dataset,method,repeat,fold,sample,class,predicted\r\n.*",
    "exports/selected.csv": rb"dataset,method,feature,name,frequency\r\n.*",
    "exports/tests.csv": rb"test,dataset,protocol,better,worse,[a-z_,]*,significant\r\n.*",
    "exports/scores.tex": rb"\\begin\{table\}\n\\centering\\small\n.*\\end\{table\}\n",
}
_FORMAT_1_CHARTS = {
    "svg": rb'<svg [^\n]* font-family="Arial, Helvetica, sans-serif" font-size="12">\n.*</svg>\n',
    "pdf": rb"%PDF.*Matplotlib.*",
    "png": rb"\x89PNG.*Matplotlib.*",
}


def figure_stem(index: int, dataset: str) -> str:
    """Return the start of a data set's chart files. A number keeps similar names apart."""
    return "-".join([str(index + 1), *re.findall("[a-z0-9]+", dataset.lower()[:40])])


def open_run_folder(
    folder: Path, datasets: Sequence[DatasetRecord], kinds: Iterable[str] = ()
) -> OutputFolder:
    """Return a run's folder, unless a file of the user's has a name that its reports may need."""
    output = OutputFolder(folder, MANIFEST)
    unlisted = not output.names and (folder / database.FILE).exists()
    earlier = list(_format_1_reports(folder)) if unlisted else []
    for name in earlier:
        output.adopt(name)
    stems = [figure_stem(index, dataset.name) for index, dataset in enumerate(datasets)]
    charts = [*RUN_CHARTS, *(f"{stem}-{chart}" for stem in stems for chart in DATASET_CHARTS)]
    output.check([results.FILE, "report.md", "report.html", *(f"exports/{n}" for n in EXPORTS)])
    output.check(figure_path(chart, kind) for kind in ("svg", *kinds) for chart in charts)
    if earlier:
        _keep_copy(folder, earlier)
        output.save({})
    return output


def check_store_files(folder: Path) -> None:
    """Refuse a file of the user's that opening the store for writing would empty or delete."""
    store, lock = folder / database.FILE, folder / ".lock"
    journals = [folder / f"{database.FILE}-{suffix}" for suffix in ("journal", "wal", "shm")]
    for path in store, lock, *journals:
        check_not_linked(path)
    for path in [lock] if store.exists() else [lock, *journals]:
        if path.exists() and path.stat().st_size:
            raise refuse_file(path, "belongs to no run in this folder")


def _format_1_reports(folder: Path) -> Iterator[str]:
    """Find the reports of a release that kept no manifest, by how they begin and end."""

    def read(name: str) -> bytes:
        return (folder / name).read_bytes() if (folder / name).is_file() else b""

    patterns = dict(_FORMAT_1)
    for chart in re.findall(rb"(?m)^!\[.*\]\(figures/([a-z0-9-]+)\.svg\)$", read("report.md")):
        patterns |= {figure_path(chart.decode(), k): each for k, each in _FORMAT_1_CHARTS.items()}
    yield from (name for name, each in patterns.items() if re.fullmatch(each, read(name), re.S))
    content = read(results.FILE)
    if content.startswith(b'{"format": 1, "suite": '):
        try:
            if content == f"{json.dumps(json.loads(content))}\n".encode():
                yield results.FILE
        except ValueError:
            return


def _keep_copy(folder: Path, names: list[str]) -> None:
    """Put these files in an archive, because without a checksum an edit inside one is invisible."""
    paths = (folder / f"earlier-reports-{number}.zip" for number in count(1))
    path = next(path for path in paths if not os.path.lexists(path))
    with ZipFile(path, "x", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(folder / name, name)
