"""Opens `run.sqlite`, and turns its errors into messages for the user."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.errors import InputError
from harness.store import tables
from harness.store.locking import supports_locks

FILE = "run.sqlite"
_UNWRITABLE = "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN"


@contextmanager
def explain_errors(folder: Path) -> Iterator[None]:
    """Turn SQLite's errors into an `InputError`."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(_UNWRITABLE):
            raise InputError(
                f"{folder / FILE}: cannot be written ({error}). Is the disk full or the folder "
                "read-only? What was stored is safe, and `--resume` continues from it."
            ) from None
        if code.startswith("SQLITE_BUSY"):
            raise InputError(f"{folder / FILE}: another program has locked it.") from None
        raise damaged(folder, error) from None


def damaged(folder: Path, cause: object, advice: str = "run again into a new folder") -> InputError:
    return InputError(
        f"{folder / FILE}: the store is damaged ({cause}). It was left as it is: "
        f"restore it from a copy, or {advice}."
    )


def connect(folder: Path, mode: str) -> sqlite3.Connection:
    """Open the store, and make sure that its structure is whole and its format known."""
    address = f"{(folder / FILE).resolve().as_uri()}?mode={mode}"
    if not supports_locks(folder):
        address += "&nolock=1"  # SQLite then keeps a rollback journal, also when asked for WAL
    connection = sqlite3.connect(address, uri=True, check_same_thread=False)
    try:
        if (version := format_of(connection)) > tables.FORMAT:
            raise InputError(f"{folder / FILE}: format {version} needs a newer harness.")
        if connection.execute("PRAGMA quick_check").fetchone() != ("ok",):
            raise damaged(folder, "it fails SQLite's integrity check")
    except BaseException:
        connection.close()
        raise
    return connection


def format_of(connection: sqlite3.Connection) -> int:
    """Return the store's format number, which is 0 while it is still empty."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def read_records(connection: sqlite3.Connection, folder: Path) -> dict[str, Any]:
    """Return what the run consists of: its suite, data sets, methods and so on."""
    rows, damaged_rows = tables.select(connection, "records")
    if damaged_rows:
        raise damaged(folder, "a record fails its checksum")
    return {name: json.loads(content) for name, content in rows}
