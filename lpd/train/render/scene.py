"""Scenes, their marks, and the geometry of four corners. Pixel (0, 0) spans 0..1."""

from __future__ import annotations

import math
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

import numpy as np

Bounds = tuple[float, float, float, float]  # left, top, right, bottom

LEAST_SIZE = 13.0
LEAST_VISIBLE = 0.6
MOST_TURN = math.radians(50)


class Kind(IntEnum):
    EXACT = 0  # the plate's true corners
    BOX = 1  # a tight upright label box, carried through the scene's affine map
    LOOSE = 2  # the same, from a set whose boxes are loose
    IGNORED = 3  # neither positive nor negative
    DECOY = 4  # a non-plate, rendered or real


class Mark(NamedTuple):
    corners: np.ndarray  # float32 (4, 2), clockwise on screen from the top left
    kind: Kind

    @property
    def is_plate(self) -> bool:
        return self.kind <= Kind.LOOSE

    def ignored(self) -> Mark:
        """A plate that no longer counts. A decoy stays a decoy."""
        return Mark(self.corners, Kind.IGNORED) if self.is_plate else self


class Scene(NamedTuple):
    pixels: np.ndarray  # uint8 (height, width), C-contiguous
    marks: list[Mark]
    complete: bool  # every plate in it has a mark


def box_corners(box: Bounds) -> np.ndarray:
    left, top, right, bottom = box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def rectangle(x: float, y: float, size: float, aspect: float) -> np.ndarray:
    """Upright corners around (x, y) that enclose size * size pixels."""
    half_width, half_height = size * aspect**0.5 / 2, size / aspect**0.5 / 2
    return box_corners((x - half_width, y - half_height, x + half_width, y + half_height))


def bounds(corners: np.ndarray) -> Bounds:
    xs, ys = corners.T.tolist()
    return min(xs), min(ys), max(xs), max(ys)


def centre(corners: np.ndarray) -> tuple[float, float]:
    xs, ys = corners.T.tolist()
    return sum(xs) / 4, sum(ys) / 4


def sides(corners: np.ndarray) -> tuple[float, float]:
    """Mean width and height, along the edges."""
    a, b, c, d = corners.tolist()
    return (math.dist(a, b) + math.dist(d, c)) / 2, (math.dist(a, d) + math.dist(b, c)) / 2


def roll_of(corners: np.ndarray) -> float:
    """The slope of the top and bottom edges, in degrees clockwise."""
    x, y = (corners[1] + corners[2] - corners[0] - corners[3]).tolist()
    return math.degrees(math.atan2(y, x))


def size_of(corners: np.ndarray) -> float:
    """The square root of the enclosed area."""
    (ax, ay), (bx, by), (cx, cy), (dx, dy) = corners.tolist()
    return math.sqrt(abs((cx - ax) * (dy - by) - (cy - ay) * (dx - bx)) / 2)


def share_inside(box: Bounds, other: Bounds) -> float:
    """How much of `box` lies in `other`."""
    width = min(box[2], other[2]) - max(box[0], other[0])
    height = min(box[3], other[3]) - max(box[1], other[1])
    return width * height / ((box[2] - box[0]) * (box[3] - box[1])) if width > 0 and height > 0 else 0.0


def carry(marks: Iterable[Mark], linear: np.ndarray, shift: np.ndarray, width: int, height: int) -> list[Mark]:
    """The marks that show in a frame after the map `linear @ point + shift`, in their order."""
    (a, b), (c, d) = linear.tolist()
    mirrored = a * d < b * c
    turn = math.atan2(-b, d)
    carried = []
    for mark in marks:
        corners = (mark.corners @ linear.T + shift).astype(np.float32)
        visible = share_inside(bounds(corners), (0, 0, width, height))
        if visible == 0:
            continue
        if mirrored:
            corners = corners[[1, 0, 3, 2]]
        if abs(turn) > MOST_TURN:
            corners = np.roll(corners, round(turn / (math.pi / 2)), axis=0)
        counts = visible >= LEAST_VISIBLE and abs(turn) <= MOST_TURN and size_of(corners) >= LEAST_SIZE
        moved = Mark(corners, mark.kind)
        carried.append(moved if counts else moved.ignored())
    return carried


def hide(marks: Iterable[Mark], cover: Bounds) -> list[Mark]:
    """The marks once something has been put over `cover`."""
    return [m.ignored() if share_inside(bounds(m.corners), cover) > 1 - LEAST_VISIBLE else m for m in marks]


def corners_of_box(box: tuple[float, float, float, float]) -> np.ndarray:
    """Of a label's box, which has a width and a height."""
    x, y, width, height = box
    return box_corners((x, y, x + width, y + height))
