"""One run of a trainer: its inputs, its random numbers and its checkpoints."""

from __future__ import annotations

import hashlib
import io
import sys
import time
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Callable, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from .._io.files import write_atomically
from ..errors import Error
from ..labels import Picture

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    pictures: tuple[Picture, ...]
    val: tuple[Picture, ...]
    checkpoints: Path
    seed: int = 0
    effort: float = 1  # scales the samples and steps
    loose: tuple[Path, ...] = ()  # folders whose boxes are too loose to teach corners
    base: bytes | None = None  # the model to adapt
    notes: list[str] = field(default_factory=list)  # for the report

    def rng(self, name: str, number: int = 0) -> np.random.Generator:
        """A stream of its own for each piece of work, so that a resumed run gives the same model."""
        return np.random.default_rng([self.seed, zlib.crc32(name.encode()), number])

    def scaled(self, amount: int, least: int = 1) -> int:
        return max(round(amount * self.effort), least)

    def stage(self, name: str, work: Callable[[], Iterable[ArrayLike | bytes]]) -> list[np.ndarray]:
        """The arrays that `work` gives, or those that an interrupted run with the same inputs saved."""
        arrays = self.restore(name)
        if arrays is None:
            start = time.monotonic()
            arrays = {str(index): _as_array(value) for index, value in enumerate(work())}
            self.save(name, arrays)
            say(f"{name}: done in {time.monotonic() - start:.0f} s")
        return list(arrays.values())

    def record(self, name: str, work: Callable[[], bytes]) -> bytes:
        """A stage whose result is a record of the model file."""
        return self.stage(name, lambda: [work()])[0].tobytes()

    def save(self, name: str, arrays: Mapping[str, Any]) -> None:
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        np.savez(stream := io.BytesIO(), **arrays)
        write_atomically(self._path(name), stream.getvalue())

    def restore(self, name: str) -> dict[str, np.ndarray] | None:
        if not self._path(name).exists():
            return None
        say(f"{name}: resumed from {self._path(name)}")
        try:
            with open(self._path(name), "rb") as file:
                return dict(np.load(file, allow_pickle=False))
        except (EOFError, ValueError, zipfile.BadZipFile):
            raise Error(f"{self._path(name)}: the checkpoint is damaged. Delete it to do that stage again") from None

    def _path(self, name: str) -> Path:
        return self.checkpoints / f"{name}-{self._fingerprint}.npz"

    @cached_property
    def _fingerprint(self) -> str:
        files = [(status.st_size, status.st_mtime) for status in (p.path.stat() for p in self.pictures + self.val)]
        inputs = self.pictures, self.val, files, self.seed, self.effort, self.loose, self.base
        return hashlib.sha256(repr(inputs).encode()).hexdigest()[:12]


def _as_array(value: ArrayLike | bytes) -> np.ndarray:
    """NumPy's own type for bytes would drop the zeros at their end."""
    return np.frombuffer(value, np.uint8) if isinstance(value, bytes) else np.asarray(value)


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def progress(items: Iterable[T], name: str) -> Iterable[T]:
    """Shows a bar, on a terminal."""
    bar: Iterable[T] = tqdm(items, name, disable=None, leave=False)
    return bar
