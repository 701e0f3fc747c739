"""A folder of pictures that never outgrows its cap or its disk."""

from __future__ import annotations

import logging
import os
import re
import time
import zlib
from contextlib import suppress
from pathlib import Path

from .._io.files import fitted_stem, write_atomically
from ..errors import explain

DEFAULT_KEEP = 1000  # megabytes
_BLOCK = 4096
_LARGEST_RESERVE = 200e6  # bytes left for others, or a tenth of a smaller disk
_SEALED = re.compile(r"(.+)\.lpd-[0-9a-f]{8}(\.png|\.jpg)")
_PARTIAL = re.compile(r"\.lpd-[0-9a-f]{16}\.part")
_log = logging.getLogger(__name__)


class Store:
    """Deletes the oldest of its own files to keep under `cap` bytes and off the disk's reserve, and those past `age`.

    Each name ends in a checksum of itself and the file's length, so no other file, and no edited or renamed copy,
    is taken for one of ours. Nothing is listed in memory, and several programs may share the folder.
    """

    def __init__(self, folder: Path, cap: float, age: float | None = None) -> None:
        self.folder, self._cap, self._age = folder, cap, age
        self._room = 0.0  # the bytes to be written before the folder is measured again
        self._freed = 0  # the part of that room which deleting made
        self._warned, self._next_sweep = False, 0.0

    def save(self, stem: str, ending: str, data: bytes) -> Path:
        size = _on_disk(len(data))
        if size > self._cap:
            raise OSError(f"a picture of {len(data)} bytes is over the --keep limit")
        self.folder.mkdir(parents=True, exist_ok=True)
        if size > min(self._room, max(self._spare(), self._freed)):
            self._make_room(size)
        path = self.folder / _seal(*os.path.splitext(fitted_stem(stem) + ending), len(data))
        write_atomically(path, data)
        self._room, self._freed = self._room - size, self._freed - size
        return path

    def expire(self) -> None:
        """Call it often: it looks only now and then."""
        if self._age and time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + min(self._age / 10, 600)
            try:
                for modified, _, name in self._own_files():
                    if modified / 1e9 < time.time() - self._age:
                        (self.folder / name).unlink(missing_ok=True)
            except OSError as error:
                _log.error("cannot delete %s", explain(error))

    def _spare(self) -> float:
        """The bytes that may be written before only the disk's reserve is left."""
        disk = os.statvfs(self.folder)
        reserve = min(disk.f_blocks * disk.f_frsize / 10, _LARGEST_RESERVE)
        return max(disk.f_bavail * disk.f_frsize - reserve, 0) if disk.f_blocks else self._cap

    def _make_room(self, size: int) -> None:
        files = sorted(self._own_files(), reverse=True)
        used = sum(size for _, size, _ in files)
        # Where others have filled the disk, new pictures replace old ones, and the rest stay.
        limit = min(self._cap, used + self._spare())
        self._room, self._freed = max(size, limit / 10), 0
        while files and used - self._freed + self._room > limit:
            _, freed, name = files.pop()
            (self.folder / name).unlink(missing_ok=True)
            self._freed += freed
            if not self._warned:
                self._warned, cause = True, "at the --keep limit" if limit == self._cap else "the disk is nearly full"
                _log.warning("%s: %s, so lpd's oldest pictures go", self.folder, cause)

    def _own_files(self) -> list[tuple[int, int, str]]:
        files = []
        with suppress(FileNotFoundError), os.scandir(self.folder) as entries:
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
