"""A folder of pictures that never outgrows its cap."""

from __future__ import annotations

import os
import re
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

from .._io.files import write_atomically

_BLOCK = 4096
_SEALED = re.compile(r"(.+)\.lpd-[0-9a-f]{8}(\.png|\.jpg)")
_PARTIAL = re.compile(r"\.lpd-[0-9a-f]{16}\.part")


class Store:
    """Deletes the oldest of its own files to make room.

    Each name ends in a checksum of itself and the file's length, so no other file, and no edited or renamed copy,
    is taken for one of ours. Nothing is listed in memory, and several programs may share the folder.
    """

    def __init__(self, folder: Path, cap: float) -> None:
        self._folder, self._cap = folder, cap
        self._room, self._warned = 0.0, False  # the bytes to be written before the folder is measured again

    def save(self, stem: str, suffix: str, data: bytes) -> Path:
        size = _on_disk(len(data))
        if size > self._cap:
            raise OSError(f"a picture of {len(data)} bytes is over the --keep limit")
        if size > self._room:
            self._make_room(size)
        path = self._folder / _seal(stem, suffix, len(data))
        self._folder.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
        self._room -= size
        return path

    def _make_room(self, size: int) -> None:
        self._room = max(size, self._cap / 10)
        files = sorted(self._own_files(), reverse=True)
        used = sum(size for _, size, _ in files)
        while files and used + self._room > self._cap:
            _, freed, name = files.pop()
            (self._folder / name).unlink(missing_ok=True)
            used -= freed
            if not self._warned:
                self._warned = True
                print(f"lpd: {self._folder}: at the --keep limit, so lpd's oldest pictures go", file=sys.stderr)

    def _own_files(self) -> list[tuple[int, int, str]]:
        files = []
        with suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    sealed, about = _SEALED.fullmatch(entry.name), entry.stat(follow_symlinks=False)
                    if sealed and entry.name == _seal(sealed[1], sealed[2], about.st_size):
                        files.append((about.st_mtime_ns, _on_disk(about.st_size), entry.name))
                    elif _PARTIAL.fullmatch(entry.name) and about.st_mtime < time.time() - 3600:  # from a power cut
                        os.unlink(entry)
        return files


def _seal(stem: str, suffix: str, size: int) -> str:
    return f"{stem}.lpd-{zlib.crc32(os.fsencode(f'{stem}{suffix}{size}')):08x}{suffix}"


def _on_disk(size: int) -> int:
    return -(-size // _BLOCK) * _BLOCK
