"""What a search gives back."""

from __future__ import annotations

import struct
from typing import Any, NamedTuple

from ._native import ffi

_LPD_PLATE = struct.Struct("14f")  # one unpack is several times quicker than cffi's field access


class Plate(NamedTuple):
    """A plate, in the pixels of the upright picture."""

    box: tuple[float, float, float, float]  # x, y, width, height; inside the picture
    corners: tuple[tuple[float, float], ...]  # four (x, y), clockwise from the plate's top left
    angle: float  # degrees, clockwise on the screen
    score: float  # 0 to 1


def copy_plates(plates: Any, count: int) -> list[Plate]:
    """Python's own copy of an array of `lpd_plate`."""
    if not count:
        return []
    rows = _LPD_PLATE.iter_unpack(ffi.buffer(plates, count * _LPD_PLATE.size))
    return [Plate(row[:4], (row[4:6], row[6:8], row[8:10], row[10:12]), row[12], row[13]) for row in rows]
