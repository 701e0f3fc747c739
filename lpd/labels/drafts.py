"""Labels as a file states them, before they are checked against their pictures."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import LabelError


@dataclass
class Mark:
    place: str  # "file:line" or "file: annotation 7", for messages
    kind: str  # its class's name
    box: list[float] | None = None  # x, y, width, height; None for the outline's bounds
    outline: list[float] = field(default_factory=list)  # x, y, x, y, ...
    rotation: float = 0  # of the box about its centre, in degrees clockwise
    ignored: bool = False
    text: str | None = None


@dataclass
class Draft:
    place: str
    path: Path
    marks: list[Mark] = field(default_factory=list)
    size: tuple[float, float] = (0, 0)  # as declared; 0 if it is not
    stored_size: bool = False  # whether `size` may be that before EXIF orientation, as Label Studio declares it
    fractions: bool = False  # whether coordinates are shares of the picture's sides
    complete: bool = True
    lookalike: Mark | None = None


def read_text(path: Path) -> str:
    return path.read_text(json.detect_encoding(path.read_bytes()), errors="replace")


def number(value: object, what: str, place: str) -> float:
    try:
        result = float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        raise LabelError(f"{place}: {what} is " + ("missing" if value is None else f"{value!r:.60}, not a number"))
    return result
