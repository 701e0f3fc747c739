"""Listing and writing files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Callable

from ..errors import OptionError, explain

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


def make_folder(folder: str | os.PathLike[str]) -> Path:
    """For a folder that the user named."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OptionError(f"cannot make the folder {explain(error)}") from None
    return Path(folder)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Leaves `path` with either its old contents or all of `data`, even if the power fails."""
    path = Path(path)
    partial = path.with_name(f".lpd-{os.urandom(8).hex()}.part")
    try:
        with open(partial, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_new(folder: Path, stem: str, suffix: str, data: bytes) -> Path:
    """Writes `stem + suffix`, or `stem-2 + suffix` and so on if that exists: nothing is ever overwritten."""
    stem = fitted_stem(stem)

    def numbered(number: int) -> Path:
        return folder / (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix)

    while True:
        path = numbered(_free_number(lambda number: os.path.lexists(numbered(number))))
        with suppress(FileExistsError):  # another program was quicker
            path.touch(exist_ok=False)
            break
    try:
        write_atomically(path, data)
    except BaseException:
        path.unlink()
        raise
    return path


def fitted_stem(stem: str) -> str:
    """It makes no hidden file, and leaves room for an ending in a name's 255 bytes."""
    return os.fsencode(stem)[:200].decode(errors="ignore").lstrip(".")


def _free_number(is_taken: Callable[[int], bool]) -> int:
    """The number after a run of taken ones, by doubling and bisection, so that a thousand namesakes are not slow."""
    taken, free = 0, 1
    while is_taken(free):
        taken, free = free, 2 * free
    while free - taken > 1:
        middle = (taken + free) // 2
        taken, free = (middle, free) if is_taken(middle) else (taken, middle)
    return free


def files_under(folder: Path, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """The files at any depth, in order of name, but for hidden ones and those that operating systems leave."""
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=on_error, followlinks=True):
        real = os.path.realpath(parent)
        if real in visited:  # a link that leads back
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SYSTEM_FOLDERS)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))
