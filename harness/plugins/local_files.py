"""Imports plugins that are plain files, and the modules beside them (their neighbours)."""

import importlib.util
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary

from harness.errors import InputError
from harness.plugins import snapshot
from harness.plugins.snapshot import ALIAS_PREFIX, OWN_PACKAGES, Location, SnapshotLoader

_exposed: list[Path] = []
"""The folders that are on `sys.path` only because we put them there."""
_edited: set[Path] = set()
"""The folders in which a module has changed since this process imported it."""
_first_seen: WeakKeyDictionary[ModuleType, bytes] = WeakKeyDictionary()
"""The source of each neighbour that the user's program imported, as harness first saw it."""


def expose_folders(files: Iterable[Path]) -> None:
    """Put the plugin files' folders on `sys.path`, so that they can import their neighbours.

    A notebook must not go on using another suite's `helpers.py`, or an old version of one. Such a
    module is therefore removed from `sys.modules` if only harness made it importable. The program's
    own modules always stay, and `Snapshot.resolve` gives the plugin a fresh copy under another
    name.
    """
    files = list(files)
    folders = list(dict.fromkeys(file.parent for file in files))
    for folder in _exposed:
        _remove_from_path(folder)
    own_path = {Path(entry).resolve() for entry in sys.path}
    if not snapshot.is_pinned(files):
        _note_edits({*folders, *_exposed})
        unwanted = {folder for folder in _exposed if folder in _edited or folder not in folders}
        _forget_modules(unwanted - own_path)
        snapshot.start_snapshot(files, _edited)
    _exposed[:] = [folder for folder in folders if folder not in own_path]
    sys.path.extend(map(str, _exposed))
    importlib.invalidate_caches()


def import_file(file: Path) -> ModuleType:
    """Import a plugin file afresh, under a name that every process agrees on.

    numba's cache and pickle both look the module up by that name.
    """
    code = snapshot.current_snapshot()
    if file not in code.contents and not file.is_file():
        raise InputError("no such plugin file.")
    if file.suffix != ".py":
        raise InputError("a plugin file's name must end in .py.")
    spec = code.make_spec(f"harness_local_{file.stem}", Location(file, folder=file.parent))
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    assert spec.loader
    spec.loader.exec_module(module)
    return module


def _remove_from_path(folder: Path) -> None:
    """Remove our entry, which is the last. The program may since have added one of its own."""
    indices = [index for index, entry in enumerate(sys.path) if entry == str(folder)]
    if indices:
        del sys.path[indices[-1]]


def _note_edits(folders: set[Path]) -> None:
    """Mark a whole folder as edited if one module is, because the others may hold its values."""
    for module, file, folder in _imported_neighbours(folders - _edited):
        content = b""
        with suppress(OSError):
            content = file.read_bytes()
        loader = module.__loader__
        if isinstance(loader, SnapshotLoader):
            imported = loader.content
        else:
            imported = _first_seen.setdefault(module, content)
        if imported != content:
            _edited.add(folder)


def _forget_modules(folders: set[Path]) -> None:
    """Remove from `sys.modules` every alias, and the packages that we loaded from the folders."""
    packages = {
        module.__name__.partition(".")[0]
        for module, _, _ in _imported_neighbours(folders)
        if isinstance(module.__loader__, SnapshotLoader)
    }
    for name in list(sys.modules):
        if name.startswith(ALIAS_PREFIX) or name.partition(".")[0] in packages:
            del sys.modules[name]


def _imported_neighbours(folders: set[Path]) -> Iterator[tuple[ModuleType, Path, Path]]:
    """Yield each imported module that lies in one of the folders, with its file and that folder."""
    for folder in folders:
        names = set()
        with suppress(OSError):
            names = {path.name.partition(".")[0] for path in folder.iterdir()} - {*OWN_PACKAGES}
        for name, module in list(sys.modules.items()):
            if type(module) is not ModuleType:  # a lazy module would load when touched
                continue
            loader, origin = vars(module).get("__loader__"), vars(module).get("__file__")
            if isinstance(loader, SnapshotLoader):
                if loader.folder == folder and not name.startswith("harness_local_"):
                    yield module, Path(loader.path), folder
            elif origin and (top := name.partition(".")[0]) in names:
                file = Path(origin).resolve()
                if file == folder / f"{top}.py" or file.is_relative_to(folder / top):
                    yield module, file, folder
