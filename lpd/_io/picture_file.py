"""A picture file, decoded no further than is asked. A JPEG's colour takes half of the time."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image

from ..crops import crop
from ..turning import UPRIGHT, Orientation
from .pictures import exif_turn, opened, read_picture, upright

_JPEG = "JPEG", "MPO"
_RIM = 3  # pixels around a plate, for the filter that straightens it


class PictureFile:
    def __init__(self, path: str | os.PathLike[str], orientation: Orientation = UPRIGHT) -> None:
        self._path, self._turn = path, orientation
        self._colour: Any = None  # Pillow's image of a JPEG, as it is stored
        self._pixels: np.ndarray | None = None

    def pixels(self) -> np.ndarray:
        """What `read_picture` gives."""
        if self._pixels is None:
            self._pixels = self._turn.apply(read_picture(self._path))
        return self._pixels

    def luma(self) -> np.ndarray:
        """A JPEG's luma, upright; of any other file, the pixels."""
        with opened(self._path) as image:
            # A pipe cannot be read again for its colour.
            if image.format not in _JPEG or image.mode == "CMYK" or not os.path.isfile(self._path):
                self._pixels = self._turn.apply(upright(image))
                return self._pixels
            is_grey = image.mode == "L"
            luma = exif_turn(image).then(self._turn).apply(_decoded_luma(image))
        self._pixels = luma if is_grey else self._pixels
        return luma

    def crop(self, corners: Sequence[Sequence[float]]) -> np.ndarray:
        """What `lpd.crop` gives. Copying all of a JPEG out of Pillow and turning it would take most of the time."""
        if self._pixels is None and self._colour is None:
            with opened(self._path) as image:
                if image.format in _JPEG and image.mode == "RGB":
                    image.load()
                    self._colour = image
        if self._colour is None:
            return crop(self.pixels(), corners)
        size, turn = self._colour.size, exif_turn(self._colour).then(self._turn)
        corners = [turn.back(x, y, *turn.size(*size)) for x, y in corners]
        left, top = np.clip(np.min(corners, 0) - _RIM, 0, np.subtract(size, 1)).astype(int).tolist()
        right, bottom = np.clip(np.max(corners, 0) + _RIM + 1, (left + 1, top + 1), size).astype(int).tolist()
        pixels = np.empty((size[1], size[0], 3), np.uint8)
        pixels[top:bottom, left:right] = np.asarray(self._colour.crop((left, top, right, bottom)))
        return crop(pixels, corners)


def _decoded_luma(jpeg: Any) -> np.ndarray:
    """Pillow decodes into the array's own memory, since copying out of its own takes a fifth of the time."""
    jpeg.draft("L", jpeg.size)
    luma = np.empty((jpeg.height, jpeg.width), np.uint8)
    memory = jpeg.im = Image.frombuffer("L", jpeg.size, luma, "raw", "L", 0, 1).im
    jpeg.load()
    return luma if jpeg.im is memory else np.array(jpeg)
