"""Where harness keeps files, and how it writes them."""

import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from secrets import token_hex

from platformdirs import user_cache_path

from harness.errors import InputError

_HEADER = b"# SHA-256 of the files that harness wrote here. It replaces no other file."


def cache_folder() -> Path:
    """Return the folder for compiled kernels and downloads. It is safe to delete.

    Returns
    -------
    Path
        `HARNESS_CACHE_DIR` if it is set, and otherwise the user's cache folder.
    """
    return Path(os.environ.get("HARNESS_CACHE_DIR") or user_cache_path("feature-harness"))


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file so that a crash or a full disk leaves the old one whole."""
    partial = path.with_name(f".{path.name}.{token_hex(6)}")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def refuse_file(path: Path, cause: str) -> InputError:
    """Return the error for a file of the user's that is in a command's way."""
    return InputError(f"{path}: {cause}, so it is left as it is. Move it, or write elsewhere.")


def check_not_linked(path: Path) -> None:
    """Refuse a symbolic link, because what it points to is the user's."""
    if path.is_symlink():
        raise refuse_file(path, "is a symbolic link")


class OutputFolder:
    """A folder in which a command replaces and deletes only what it wrote itself.

    A manifest lists the checksum of each file. It only grows, and a file is listed before it is
    written, so neither a kill nor a second process can leave one of ours unlisted.

    Parameters
    ----------
    folder : Path
        It need not exist yet. All other names are relative to it.
    manifest : str
        The manifest's name. Each kind of output has its own, so that none replaces another.
    """

    def __init__(self, folder: Path, manifest: str) -> None:
        self.folder, self._manifest = folder, folder / manifest
        self._checksums: dict[str, set[str]] = defaultdict(set)
        self._adopted: dict[str, str] = {}
        check_not_linked(self._manifest)
        content = self._manifest.read_bytes() if self._manifest.exists() else b""
        if not _HEADER.startswith(content[: len(_HEADER)]):
            raise refuse_file(self._manifest, "was not written by harness")
        for line in content.splitlines():
            try:
                checksum, name = json.loads(line)
            except (ValueError, TypeError):  # the header, or a line that a full disk cut short
                continue
            self._checksums[name].add(checksum)

    @property
    def names(self) -> list[str]:
        """The names of all the files that were ever written here, even if since deleted."""
        return list(self._checksums)

    def adopt(self, name: str) -> None:
        """Count a file, as it is now, as written by harness. The next `save` lists it."""
        self._adopted[name] = _checksum((self.folder / name).read_bytes())
        self._checksums[name].add(self._adopted[name])

    def check(self, names: Iterable[str]) -> None:
        """Raise an `InputError` unless all these files may be written."""
        for name in names:
            path = self.folder / name
            for parent in reversed(Path(name).parents[:-1]):
                check_not_linked(self.folder / parent)
                if (self.folder / parent).is_file():
                    raise refuse_file(self.folder / parent, "is a file where a folder is needed")
            check_not_linked(path)
            if path.exists() and not self._is_unchanged(name):
                if name in self._checksums:
                    raise refuse_file(path, "was changed after harness wrote it")
                raise refuse_file(path, "exists, and this command has no record of writing it")

    def save(self, files: dict[str, str | bytes]) -> None:
        """Write all these files, or none if one of the user's is in the way."""
        self.check(files)
        contents = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
        checksums = {name: _checksum(content) for name, content in contents.items()}
        new = [(n, each) for n, each in checksums.items() if each not in self._checksums[n]]
        self._append([*self._adopted.items(), *new])
        self._adopted = {}
        for name, content in contents.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.folder / name, content)

    def discard(self, name: str) -> None:
        """Delete a file if it is as we wrote it."""
        path = self.folder / name
        if path.resolve() == self.folder.resolve() / name and self._is_unchanged(name):
            path.unlink(missing_ok=True)

    def _is_unchanged(self, name: str) -> bool:
        path = self.folder / name
        listed = name in self._checksums and path.is_file()
        return listed and _checksum(path.read_bytes()) in self._checksums[name]

    def _append(self, entries: list[tuple[str, str]]) -> None:
        if not entries:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        lines = "".join("\n" + json.dumps([checksum, name]) for name, checksum in entries).encode()
        with self._manifest.open("ab") as file:
            file.write(_HEADER[file.tell() :] + lines)
        for name, checksum in entries:
            self._checksums[name].add(checksum)


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
