"""What a search gives back."""

from __future__ import annotations

import struct
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ._native import ffi, lib

if TYPE_CHECKING:
    from .listing import Entry, Listing

_LPD_PLATE = struct.Struct("14f")  # one unpack is several times quicker than cffi's field access
_STANDINGS = None, "in force", "blocked", "outside dates", "outside hours"  # as in lpd_standing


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

    @property
    def known(self) -> str | None:
        """With a list, the name of its entry, if that is in force. Of a passage's events, only one `read` has it."""
        return None


class ReadPlate(Plate):
    """A plate that a reader has seen. As a tuple it is still the same four values."""

    text: str | None = None
    text_score: float = 0.0
    known: str | None = None
    guess: str | None = None  # the likeliest text, sure or not
    entry: Entry | None = None  # of the list, whether in force or not,
    standing: str | None = None  # and which
    reason: str | None = None  # for a gate's `deny`

    def __repr__(self) -> str:
        known = f", known={self.known!r}" if self.known is not None else ""
        return f"{Plate(*self)!r}"[:-1] + f", text={self.text!r}, text_score={self.text_score!r}{known})"


def with_text(plate: Plate, text: Any, listing: Listing | None = None, is_known: bool = False) -> ReadPlate:
    """The plate with an `lpd_text`, and with its entry in the list that it was matched against."""
    read = ReadPlate(*plate)
    read.text, read.text_score = ffi.string(text.characters).decode() or None, text.score
    read.guess = ffi.string(text.guess).decode() or None
    if listing and text.standing:
        read.entry, read.standing = listing._owners[text.entry], _STANDINGS[text.standing]
        read.known = (read.entry.name or read.text) if is_known else None
    return read


def plate_at(corners: Sequence[Sequence[float]]) -> Plate:
    plate = lib.lpd_plate_from_corners(corners, 1)
    return copy_plates(ffi.addressof(plate), 1)[0]


def whole_picture(image: Any) -> Plate:
    """The plate that an `lpd_image` is, if it is only a plate."""
    return plate_at([(0, 0), (image.width, 0), (image.width, image.height), (0, image.height)])


def copy_plates(plates: Any, count: int) -> list[Plate]:
    """Python's own copy of an array of `lpd_plate`."""
    if not count:
        return []
    rows = _LPD_PLATE.iter_unpack(ffi.buffer(plates, count * _LPD_PLATE.size))
    return [Plate(row[:4], (row[4:6], row[6:8], row[8:10], row[10:12]), row[12], row[13]) for row in rows]
