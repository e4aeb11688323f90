"""The one writer of a run's store."""

import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, fields, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from harness.core.job import JobResult
from harness.errors import InputError
from harness.store import database, tables
from harness.store.locking import lock_folder
from harness.store.migrations import upgrade_store
from harness.store.record import DatasetRecord, Launch, MethodRecord, SuiteRecord

_DELETE_SEARCH = "DELETE FROM searches WHERE key = ? AND shuffle = ? AND repeat = ? AND fold = ?"


class JobKey(NamedTuple):
    """The key of a job in the store."""

    key: str
    shuffle: int
    repeat: int
    fold: int


def check_free(folder: Path, resume: bool) -> None:
    """Refuse a folder that holds a run, unless that run is to be resumed."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: is a file, and a run needs a folder.")
    if (folder / database.FILE).exists():
        if not resume:
            raise InputError(
                f"{folder}: already holds a run. Continue it with `--resume`, or name another."
            )
    elif (folder / "results.json").exists():
        raise InputError(f"{folder}: holds results but no {database.FILE}. Name another folder.")


@contextmanager
def open_writer(folder: Path, resume: bool) -> Iterator["Writer"]:
    """Lock the folder and open its store. What was added is committed, even on an interrupt."""
    folder.mkdir(parents=True, exist_ok=True)
    with database.explain_errors(folder), lock_folder(folder):
        check_free(folder, resume)
        with closing(database.connect(folder, "rwc")) as connection:
            writer = Writer(connection, folder)
            try:
                yield writer
            finally:
                connection.commit()
                # Back to a single file, which can be copied, or read in a read-only folder.
                with suppress(sqlite3.OperationalError):
                    connection.executescript(
                        "PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE"
                    )


class Writer:
    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._connection = connection
        is_new = not database.format_of(connection)
        if is_new and connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise InputError(
                f"{folder / database.FILE}: is not a run of harness. Name another folder."
            )
        upgrade_store(connection, folder)
        self._records = {} if is_new else database.read_records(connection, folder)
        self._launches = [Launch(**record) for record in self._records.get("launches", [])]
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if is_new:
            with connection:
                connection.execute("BEGIN")
                tables.create_tables(connection)

    def stored_keys(self) -> dict[tuple[str, str], str]:
        """Return the key of each result that the run has had, by data set and method."""
        names = (
            [each["name"] for each in self._records.get(n, [])] for n in ("datasets", "methods")
        )
        keys = (key for key, _ in self._records.get("results", []))
        return dict(zip(product(*names), keys, strict=True))

    def begin(
        self,
        suite: SuiteRecord,
        datasets: list[DatasetRecord],
        methods: list[MethodRecord],
        results: list[tuple[str, int]],
        launch: Launch,
    ) -> None:
        """Record the run's suite and results. `results` holds each one's key and number of jobs.

        Nothing is committed yet, because the finished jobs must first be scored again.
        """
        if [list(result) for result in results] != self._records.get("results"):
            self._put("attachments", {})  # they describe results that are no longer the run's
        self._launches.append(launch)
        self._put("suite", asdict(suite))
        self._put("datasets", list(map(_fields, datasets)))
        self._put("methods", list(map(_fields, methods)))
        self._put("results", results)
        self._put("launches", list(map(_fields, self._launches)))
        self._connection.execute("DELETE FROM failures")  # a failure is never reused
        self._connection.execute("DELETE FROM scores")
        self._connection.execute("DELETE FROM influence")

    def end(self, workers: int, seconds: float) -> None:
        self._launches[-1] = replace(self._launches[-1], workers=workers, seconds=seconds)
        self._put("launches", list(map(_fields, self._launches)))
        self.commit()

    def attach(self, name: str, value: Any) -> None:
        """Keep any JSON value with the run, for its reports."""
        self._put("attachments", self._records.get("attachments", {}) | {name: value})

    def add_result(self, job: JobKey, result: JobResult) -> None:
        self._insert("jobs", *job, len(self._launches) - 1, tables.to_json(result.to_stored()))
        self._connection.execute(_DELETE_SEARCH, job)

    def add_failure(self, job: JobKey, error: str) -> None:
        self._insert("failures", *job, error.encode(errors="backslashreplace").decode())
        self._connection.execute(_DELETE_SEARCH, job)

    def add_score(self, job: JobKey, metric: str, score: float, study: str = "") -> None:
        """Store a score of the repeat that the job completes."""
        self._insert("scores", *job[:3], metric, study, float(score))

    def add_influence(self, job: JobKey, values: list[float]) -> None:
        """Store each sample's influence on the score of the repeat that the job completes."""
        self._insert("influence", *job[:3], tables.to_json(values))

    def add_history(self, job: JobKey, start: int, cpu_seconds: float, history: bytes) -> None:
        """Store more evaluations of a search under way, from byte `start` of its whole history."""
        self._insert("searches", *job, start, float(cpu_seconds), bytes(history))

    def commit(self) -> None:
        self._connection.commit()

    def finished_jobs(self, keys: Collection[str]) -> dict[JobKey, JobResult]:
        """Return the stored jobs under these keys. A damaged job counts as not done."""
        return {
            JobKey(*job): JobResult.from_stored(json.loads(content))
            for *job, _, content in self._drop_damaged("jobs")
            if job[0] in keys
        }

    def histories(self) -> dict[JobKey, tuple[bytearray, float]]:
        """Return the intact part of each unfinished search's history, and its CPU time."""
        found: dict[JobKey, tuple[bytearray, float]] = {}
        for *job, start, cpu_seconds, history in self._drop_damaged("searches"):
            known, _ = found.get(JobKey(*job), (bytearray(), 0.0))
            if start == len(known):
                known += history
                found[JobKey(*job)] = known, cpu_seconds
        return found

    def _drop_damaged(self, table: str) -> list[tables.Row]:
        """Delete a table's damaged rows, and return the intact ones."""
        rows, damaged = tables.select(self._connection, table)
        if damaged:  # all of them, because the index may no longer match a damaged row
            self._connection.execute(f"DELETE FROM {table}")
            for row in rows:
                self._insert(table, *row)
        return rows

    def _put(self, name: str, value: Any) -> None:
        self._records[name] = value
        self._insert("records", name, tables.to_json(value))

    def _insert(self, table: str, *row: Any) -> None:
        tables.insert(self._connection, table, *row)


def _fields(record: Any) -> dict[str, Any]:
    """Like `asdict`, but without copying the long lists."""
    return {field.name: getattr(record, field.name) for field in fields(record)}
