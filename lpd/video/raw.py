"""Raw frames on standard input. They need no decoder, and so no PyAV."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._io.encoding import encode
from ..crops import crop
from ..errors import VideoError
from ..frames import FORMATS, check_size
from ..plates import Plate
from .source import Packet, Stream

_ALIGNMENTS = 1, 16, 32, 64, 128  # bytes, to which cameras pad their rows


class RawPicture(NamedTuple):
    """It answers as a `Decoded` does."""

    frame: np.ndarray  # flat bytes
    format: str
    width: int
    height: int
    stride: int
    is_key: bool = True

    def searched(self, colour: bool = True) -> dict[str, Any]:
        return dict(zip(self._fields[:-1], self))

    def size(self) -> tuple[int, int]:
        return self.width, self.height

    def pixels(self) -> np.ndarray:
        return self.crop([(0, 0), (self.width, 0), (self.width, self.height), (0, self.height)])

    def crop(self, plate: Plate | list[tuple[int, int]]) -> np.ndarray:
        return crop(plate=plate, **self.searched())

    def png(self, crop: np.ndarray) -> bytes:
        return encode(crop, ".png")


def read_raw(live: bool, format: str, width: int, height: int, rate: float) -> Iterator[Packet]:
    """Rows are taken as unpadded until a frame with some detail shows whether they are."""
    check_size(width, height)
    stream, stride, start = Stream(live, 1 / rate), width * FORMATS[format][1], 0
    strides = sorted({-(-stride // step) * step for step in _ALIGNMENTS})
    for number in itertools.count():
        size = _frame_bytes(format, stride, height)
        data = _read(size)
        if len(strides) > 1 and len(data) == size and (found := find_stride(data, strides)):
            stride, strides, size = found, [], _frame_bytes(format, found, height)
            skipped = -start % size  # up to the next padded frame
            data = np.concatenate([data, _read(skipped + size - len(data))])[skipped:]
        if not len(data) and number:
            return
        if len(data) < size:
            cut = f"the video is cut off: frame {number} has {len(data)} of its {size} bytes"
            raise VideoError(cut if len(data) else "the input is empty")
        start += size
        yield Packet(stream, RawPicture(data, format, width, height, stride), size)


def find_stride(data: np.ndarray, strides: list[int]) -> int | None:
    """The distance at which bytes are clearly most alike, as those of neighbouring rows are."""
    above = data[: -strides[-1] : 7].astype(np.int16)
    errors = [float(np.abs(data[stride::7][: len(above)] - above).sum()) for stride in strides]
    least, next_least = sorted(errors)[:2]
    return strides[errors.index(least)] if least < 0.85 * next_least else None


def _frame_bytes(format: str, stride: int, height: int) -> int:
    return stride * height + (2 * ((stride + 1) // 2) * ((height + 1) // 2) if format in ("i420", "nv12") else 0)


def _read(size: int) -> np.ndarray:
    data, filled = np.empty(size, np.uint8), 0  # its pages are not touched until bytes arrive
    while filled < size and (count := os.readv(0, [data.data[filled:]])):
        filled += count
    return data[:filled]
