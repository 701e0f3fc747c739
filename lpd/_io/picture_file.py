"""A picture file, decoded no further than is asked. A JPEG's colour and finest detail take most of the time."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Callable

import numpy as np

from ..turning import UPRIGHT, Orientation
from .pictures import is_upright, opened, read_picture, upright

_JPEG_SHRINKS = 8, 4, 2  # what libjpeg can do while it decodes
_RIM = 3  # pixels around a plate, for the filter that straightens it


class PictureFile:
    def __init__(self, path: str | os.PathLike[str], orientation: Orientation = UPRIGHT) -> None:
        self._path, self._turn = path, orientation
        self._colour: Any = None  # Pillow's image of a JPEG
        self._pixels: np.ndarray | None = None
        self._lumas: dict[int, np.ndarray] = {}

    def pixels(self) -> np.ndarray:
        """What `read_picture` gives."""
        if self._pixels is None:
            self._pixels = self._turn.apply(read_picture(self._path))
        return self._pixels

    def around(self, corners: Sequence[Sequence[float]]) -> np.ndarray:
        """As `pixels`, but only those near the corners may be there. Copying all out of Pillow is slow."""
        if self._pixels is None and self._colour is None and not self._turn:
            with opened(self._path) as image:
                if image.format == "JPEG" and image.mode == "RGB" and is_upright(image):
                    image.load()
                    self._colour = image
        if self._colour is None:
            return self.pixels()
        size = self._colour.size
        left, top = np.clip(np.min(corners, 0) - _RIM, 0, np.subtract(size, 1)).astype(int)
        right, bottom = np.clip(np.max(corners, 0) + _RIM + 1, (left + 1, top + 1), size).astype(int)
        pixels = np.empty((size[1], size[0], 3), np.uint8)
        pixels[top:bottom, left:right] = np.asarray(self._colour.crop((left, top, right, bottom)))
        return pixels

    def luma(self, step: Callable[[int, int], float] = lambda *_: 1) -> np.ndarray:
        """A JPEG's luma, upright and at its whole size; of any other file, the pixels.

        `step(width, height)` is the side of the squares whose means are all that the caller will look at.
        """
        if self._pixels is not None and not self._lumas:
            return self._pixels
        with opened(self._path) as image:
            if image.format not in ("JPEG", "MPO") or image.mode == "CMYK" or not os.path.isfile(self._path):
                self._pixels = self._turn.apply(upright(image))  # a pipe cannot be read again for its colour
                return self._pixels
            width, height = image.size
            most = step(width, height)
            # Part of a square at an edge would move every other square once the picture is turned upright.
            shrink = next((n for n in _JPEG_SHRINKS if n <= most and width % n == height % n == 0), 1)
            if shrink not in self._lumas:
                image.draft("L", (width // shrink, height // shrink))
                self._lumas[shrink] = _enlarged(self._turn.apply(upright(image)), width // image.width)
            return self._lumas[shrink]


def _enlarged(luma: np.ndarray, times: int) -> np.ndarray:
    """Each pixel as a square, which the core's pyramid turns back into that pixel.

    Sizes, zones and positions thus stay in the file's pixels, for a small part of the time that shrinking saves.
    """
    if times == 1:
        return luma
    # No temporaries: past twice its largest block, glibc gives memory back, and faulting it in again takes 2 ms.
    height, width = luma.shape
    runs = np.empty((height, times, width), f"u{times}")  # each a word of equal bytes
    np.multiply(luma[:, None], int.from_bytes(b"\1" * times, "big"), out=runs, dtype=runs.dtype)
    return runs.view(np.uint8).reshape(height * times, width * times)
