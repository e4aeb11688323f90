"""What a loader is handed: a file's bytes or lines, unpacked and within the size limit."""

import bz2
import gzip
import io
import lzma
import math
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from harness._utils.text import decode_text
from harness.core.data.matrix import Matrix
from harness.core.data.sparse import as_matrix, is_sparse, stays_sparse
from harness.data.options import DataOptions
from harness.errors import InputError, quote_names

MAX_GB = 4.0
MAX_EXPANSION = 200
"""Measurements shrink some 3 to 50 times. A large file that swells further is refused early."""

_BYTES_PER_ID, _CELLS_PER_BYTE = 500, 2
"""What a sparse matrix counts as. Its empty cells take no memory, but they do take time."""
_KEPT_WHILE_MEASURING = 256_000_000
_STREAMS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_NOT_TEXT = {
    rb"\x80[\x02-\x05]": "a Python pickle, which could run code",
    rb"RD[AX]\d\n|X\n\0": "saved R data",
    rb"PAR1": "a Parquet file",
    rb"ARROW1": "an Arrow file",
    rb"\x28\xb5\x2f\xfd": "compressed with zstd, unlike gzip, bzip2, xz and zip,",
    rb"(?s).{257}ustar": "a tar archive",
    rb"%PDF": "a PDF document",
    rb"PK\x03\x04": "a zip archive of several files",
}


def _split_lines(text: str, end: str) -> Iterator[str]:
    """Split as `str.split` does, in half its time if the lines are long."""
    start = 0
    while (stop := text.find(end, start)) >= 0:
        yield text[start:stop]
        start = stop + 1
    yield text[start:]


@dataclass(frozen=True, eq=False)
class Source:
    """What a loader is given: a file, unpacked and within the size limit, and the data options.

    Attributes
    ----------
    address : str
        A file's path, or what follows the colon in an address such as `geo:GDS507`.
    options : DataOptions
        The user's data options, as attributes named like the keywords of `harness.load`.
    as_labels : bool
        Whether only the samples' annotations are wanted, for the data in another file.
    known_samples : collection of str
        Text from the other of the two files, among which are the samples' ids.
    known_features : collection of str
        Ids of features that the file should hold, such as a panel's.
    known_count : int or None
        The number of samples in the other file.
    base : Path
        The folder that relative paths in the options start from.

    Examples
    --------
    >>> def read(source):
    ...     rows = [line.split() for line in source.lines() if line]
    ...     return harness.Contents([list(map(float, row)) for row in rows])
    """

    address: str
    options: DataOptions
    as_labels: bool = False
    known_samples: Collection[str] = ()
    known_features: Collection[str] = ()
    known_count: int | None = None
    base: Path = Path()

    @property
    def path(self) -> Path:
        """The file, which may be packed."""
        return Path(self.address)

    def open(self) -> IO[bytes]:
        """Open the content as bytes, after undoing gzip, bzip2, xz or a zip of one file."""
        return self.path.open("rb") if self._unpacked is None else io.BytesIO(self._unpacked)

    @cached_property
    def head(self) -> bytes:
        """The first 4,096 bytes of the content."""
        with self.open() as file:
            return file.read(4096)

    @cached_property
    def text(self) -> str:
        """The content as text. A binary file raises `InputError`."""
        for signature, what in _NOT_TEXT.items():
            if re.match(signature, self.head):
                raise InputError(f"this is {what} and is not read. Save the table as CSV.")
        with self.open() as file:
            text = decode_text(file.read())
        if (position := text.find("\0")) >= 0:
            line = text.count("\n", 0, position) + 1
            raise InputError(f"line {line} holds a zero byte, so this is binary or damaged.")
        return text

    def lines(self) -> list[str]:
        """Return the lines without their ends, and release the text to save memory."""
        text = self.text
        del vars(self)["text"], vars(self)["_unpacked"]
        lines = list(_split_lines(text, "\n" if "\n" in text else "\r"))
        has_returns = "\r" in text
        del text
        for number in range(len(lines)) if has_returns else [-1]:
            lines[number] = lines[number].rstrip("\r\x1a")
        return lines

    def check_shape(self, shape: Sequence[int]) -> None:
        """Refuse a matrix of this shape if it is past the size limit. Call it before allocating."""
        if 8 * math.prod(map(int, shape)) > self._limit:
            raise self._too_large(f"a matrix of {' × '.join(f'{side:,}' for side in shape)}")

    def check_matrix(self, X: Any) -> Matrix:
        """Return an array or one of scipy's sparse matrices as harness holds it, in floats.

        A sparse matrix is refused if it is damaged, or past the size limit.
        """
        if not is_sparse(X):
            return as_matrix(X)
        if hasattr(X, "check_format"):
            X.check_format(full_check=True)  # an index out of range would write past an array
        rows, columns = X.shape
        if not stays_sparse(X):
            self.check_shape(X.shape)
        elif max(_BYTES_PER_ID * (rows + columns), rows * columns / _CELLS_PER_BYTE) > self._limit:
            raise self._too_large(f"a matrix of {rows:,} × {columns:,}")
        return as_matrix(X)

    def check_size(self, size: int, packed: int) -> None:
        """Refuse `size` bytes of content, which take `packed` bytes in the file, past the limit."""
        if size > self._limit:
            raise self._too_large("the content")
        swollen = size > max(_KEPT_WHILE_MEASURING, MAX_EXPANSION * packed)
        if swollen and self.options.max_gb is None:
            raise InputError(
                f"it unpacks to over {MAX_EXPANSION} times its size, which is past the limit."
                " If it is real data, set `max_gb` to its unpacked size."
            )

    @property
    def _limit(self) -> float:
        return (self.options.max_gb or MAX_GB) * 1e9

    def _too_large(self, what: str) -> InputError:
        limit = f"the size limit of {self._limit / 1e9:g} GB"
        return InputError(f"{what} is larger than {limit}. `max_gb` raises it.")

    @cached_property
    def _unpacked(self) -> bytes | None:
        """The unpacked content, or None for a file that is not packed."""
        packed = self.path.stat().st_size
        self.check_size(packed, packed)
        try:
            size, pieces = 0, []
            with self._stream() as stream:
                if stream is None:
                    return None
                while piece := stream.read(1 << 20):
                    size += len(piece)
                    self.check_size(size, packed)
                    if size <= _KEPT_WHILE_MEASURING:
                        pieces.append(piece)
            if size <= _KEPT_WHILE_MEASURING:
                return b"".join(pieces)
            pieces.clear()
            with self._stream() as stream:
                return stream.read(size)
        except PermissionError:
            raise
        except (
            OSError,
            EOFError,
            RuntimeError,  # zipfile's word for a password or an unknown method
            zlib.error,
            lzma.LZMAError,
            zipfile.BadZipFile,
        ) as error:
            raise InputError(f"the compressed file is truncated or damaged ({error}).") from None

    @contextmanager
    def _stream(self) -> Iterator[Any]:
        with self.path.open("rb") as file:
            start = file.read(8)
        opener = next((use for magic, use in _STREAMS.items() if start.startswith(magic)), None)
        if opener:
            with opener(self.path) as stream:
                yield stream
        elif start.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(self.path) as archive:
                member = self._only_member(archive)
                yield archive.open(member) if member else None
        else:
            yield None

    def _only_member(self, archive: zipfile.ZipFile) -> str | None:
        """Name the one file in an archive, or None for a format that is a zip, as workbooks are."""
        members = archive.infolist()
        self.check_size(sum(each.file_size for each in members), self.path.stat().st_size)
        files = [name for name in archive.namelist() if not re.match(r"__MACOSX/|.*/$", name)]
        if self.path.suffix.lower() == ".zip" and len(files) != 1:
            raise InputError(f"the archive holds {quote_names(files)}. Unpack the file to read.")
        return files[0] if len(files) == 1 and not files[0].endswith(".npy") else None
