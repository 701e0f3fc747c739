"""Pictures from a camera that is mounted on its side, upside down, or behind a mirror."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from .errors import FrameError, OptionError
from .frames import packed, pixel_array


class Orientation(NamedTuple):
    """What puts a picture right: a clockwise turn, and then perhaps a swap of left and right."""

    rotate: int = 0
    mirror: bool = False

    def __bool__(self) -> bool:
        return bool(self.rotate or self.mirror)

    def checked(self) -> Orientation:
        if self.rotate not in (0, 90, 180, 270):
            raise OptionError(f"rotate is 90, 180 or 270 degrees, clockwise, not {self.rotate!r}")
        return Orientation(int(self.rotate), bool(self.mirror))

    def apply(self, pixels: np.ndarray) -> np.ndarray:
        if not self:
            return pixels
        return packed(np.rot90(pixels, -self.rotate // 90)[:, :: -1 if self.mirror else 1])

    def size(self, width: int, height: int) -> tuple[int, int]:
        return (height, width) if self.rotate % 180 else (width, height)

    def back(self, x: float, y: float, width: int, height: int) -> tuple[float, float]:
        """Where a point of the result, which has this size, was before."""
        x = width - x if self.mirror else x
        for _ in range(self.rotate // 90):
            x, y, width, height = y, width - x, height, width
        return x, y

    def then(self, other: Orientation) -> Orientation:
        rotate = self.rotate + (-other.rotate if self.mirror else other.rotate)
        return Orientation(rotate % 360, self.mirror != other.mirror)


UPRIGHT = Orientation()
ORIENTATIONS = [Orientation(rotate, mirror) for mirror in (False, True) for rotate in (0, 180, 90, 270)]


def turn(picture: object, rotate: int = 0, mirror: bool = False) -> np.ndarray:
    """A path, a Pillow image or an array of pixels, turned clockwise by `rotate` degrees and then perhaps mirrored."""
    pixels = pixel_array(picture)
    if pixels.ndim not in (2, 3):
        raise FrameError(f"cannot turn an array of shape {pixels.shape}: pass (height, width) or (height, width, 3)")
    return Orientation(rotate, mirror).checked().apply(pixels)
