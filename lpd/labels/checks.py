"""Checks drafts against their pictures, whatever format they came from."""

from __future__ import annotations

import math

from .._io.pictures import picture_size
from ..errors import LabelError, PictureError
from .drafts import Draft, Mark
from .records import Label, Picture

Point = tuple[float, float]


def checked_picture(draft: Draft) -> Picture:
    try:
        width, height = picture_size(draft.path)
    except PictureError as error:
        raise LabelError(str(error)) from None
    declared = draft.size if all(draft.size) else (width, height)
    turned = declared == (height, width)
    if declared != (width, height) and not (turned and draft.stored_size):
        cause = "the labelling tool ignored its EXIF orientation" if turned else "it was resized after labelling"
        raise LabelError(
            f"{draft.place}: the labels are for {draft.size[0]:g}x{draft.size[1]:g} pixels, but {draft.path} is "
            f"{width}x{height} when upright: perhaps {cause}"
        )
    box_scale = (width, height) if draft.fractions else (1, 1)
    # Label Studio's boxes are in upright pixels, but it stretches its polygons to the size that it declares.
    polygon_scale = box_scale[0] * width / declared[0], box_scale[1] * height / declared[1]
    labels = (_label(mark, polygon_scale if mark.outline else box_scale, width, height) for mark in draft.marks)
    lookalike = _label(draft.lookalike, box_scale, width, height).box if draft.lookalike else None
    # A row that is repeated exactly would be a plate that nothing can find.
    return Picture(draft.path, tuple(dict.fromkeys(labels)), draft.complete, lookalike)


def _label(mark: Mark, scale: tuple[float, float], width: int, height: int) -> Label:
    if len(mark.outline) % 2:
        raise LabelError(f"{mark.place}: the polygon has an odd number of coordinates")
    points = [(x * scale[0], y * scale[1]) for x, y in zip(mark.outline[::2], mark.outline[1::2])]
    x, y, w, h = (value * side for value, side in zip(mark.box, scale * 2)) if mark.box else _bounds(points)
    if w < 1 or h < 1:
        raise LabelError(f"{mark.place}: the box is {w:g} by {h:g} pixels: its sides must be at least 1")
    if mark.rotation:
        points = _rotated(x + w / 2, y + h / 2, w, h, mark.rotation)
        x, y, w, h = _bounds(points)
    if not (0 <= x + w / 2 <= width and 0 <= y + h / 2 <= height):
        raise LabelError(f"{mark.place}: the box ({x:g}, {y:g}, {w:g}, {h:g}) is outside the {width}x{height} picture")
    left, top = max(x, 0.0), max(y, 0.0)
    box = left, top, min(w - (left - x), width - left), min(h - (top - y), height - top)
    return Label(box, _corners(points), mark.ignored, mark.text)


def _bounds(points: list[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*points)
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def _rotated(x: float, y: float, width: float, height: float, degrees: float) -> list[Point]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(dx * width / 2, dy * height / 2) for dx in (-1, 1) for dy in (-1, 1)]
    return [(x + dx * cos - dy * sin, y + dx * sin + dy * cos) for dx, dy in offsets]


def _corners(polygon: list[Point]) -> tuple[Point, ...] | None:
    """Four points in any order, put clockwise from the top left."""
    points = list(dict.fromkeys(polygon))  # some tools close a polygon with its first point
    xs, ys = {x for x, _ in points}, {y for _, y in points}
    if len(points) != 4 or len(xs) == len(ys) == 2:  # and some repeat the box, which says nothing about corners
        return None
    centre_x, centre_y = (sum(values) / 4 for values in zip(*points))
    points.sort(key=lambda point: math.atan2(point[1] - centre_y, point[0] - centre_x))
    turns = [tuple(points[start:] + points[:start]) for start in range(4)]
    return max(turns, key=lambda p: p[1][0] - p[0][0] + p[2][0] - p[3][0])  # top and bottom run furthest to the right
