"""What every label format is read into."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Label:
    """One plate, in the pixels of the upright picture."""

    box: tuple[float, float, float, float]  # x, y, width, height
    corners: tuple[tuple[float, float], ...] | None = None  # four, clockwise from the top left
    ignored: bool = False  # finding it counts neither way
    text: str | None = None  # its large characters, top row first


@dataclass(frozen=True)
class Picture:
    path: Path
    labels: tuple[Label, ...] = ()
    complete: bool = True  # False if plates may be there without a label
    lookalike: tuple[float, float, float, float] | None = None  # the box of something that is not a plate
