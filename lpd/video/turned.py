"""A frame of a camera that is not mounted upright."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..frames import split_buffer
from ..plates import Plate
from ..turning import Orientation

if TYPE_CHECKING:
    from .decoder import Decoded
    from .raw import RawPicture


class Turned:
    """It answers as a `Decoded` does, and turns only what is asked for."""

    def __init__(self, picture: Decoded | RawPicture, orientation: Orientation) -> None:
        self._picture, self._orientation = picture, orientation
        self.is_key, self.png = picture.is_key, picture.png

    def searched(self, colour: bool) -> dict[str, Any]:
        given = self._picture.searched(colour)
        pixels, format = given["frame"], given.get("format")
        if pixels.ndim == 1:
            pixels = split_buffer(pixels, format, given["width"], given["height"], given["stride"])[0]
            if format in ("i420", "nv12", "yuyv"):
                pixels, format = self._picture.pixels() if colour else pixels[..., 0], None
        return {"frame": self._orientation.apply(pixels), "format": format}

    def size(self) -> tuple[int, int]:
        return self._orientation.size(*self._picture.size())

    def pixels(self) -> np.ndarray:
        return self._orientation.apply(self._picture.pixels())

    def crop(self, plate: Plate) -> np.ndarray:
        corners = tuple(self._orientation.back(x, y, *self.size()) for x, y in plate.corners)
        return self._picture.crop(plate._replace(corners=corners))
