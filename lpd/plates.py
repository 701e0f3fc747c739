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

    @property
    def text(self) -> str | None:
        """Its large letters and digits; None unless the detector reads, and is sure of them."""
        return None

    @property
    def text_score(self) -> float:
        """The chance, 0 to 1, that the reader's best guess is right."""
        return 0.0


class ReadPlate(Plate):
    """A plate that a reader has seen. As a tuple it is still the same four values."""

    text: str | None = None
    text_score: float = 0.0

    def __repr__(self) -> str:
        return f"{Plate(*self)!r}"[:-1] + f", text={self.text!r}, text_score={self.text_score!r})"


def with_text(plate: Plate, text: Any) -> Plate:
    """The plate with an `lpd_text`."""
    read = ReadPlate(*plate)
    read.text, read.text_score = ffi.string(text.characters).decode() or None, text.score
    return read


def copy_plates(plates: Any, count: int) -> list[Plate]:
    """Python's own copy of an array of `lpd_plate`."""
    if not count:
        return []
    rows = _LPD_PLATE.iter_unpack(ffi.buffer(plates, count * _LPD_PLATE.size))
    return [Plate(row[:4], (row[4:6], row[6:8], row[8:10], row[10:12]), row[12], row[13]) for row in rows]
