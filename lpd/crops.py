"""Straightened pictures of plates."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._native import check, ffi, lib
from .errors import OptionError, OutOfMemoryError
from .frames import image_view
from .plates import Plate


def crop(
    frame: object,
    plate: Plate | Sequence[Sequence[float]],
    format: str | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    stride: int | None = None,
    size: tuple[int, int] | None = None,
) -> np.ndarray:
    """A plate, straightened: grey from a grey frame, and RGB from any other.

    The frame is given as to `Detector.detect`. `plate` may also be four corners, clockwise from the top left.
    `size` is the crop's width and height, by default those of the plate in the frame.
    """
    corners = ffi.new("lpd_point[4]", corners_of(plate).tolist())
    image, _owner = image_view(frame, format, width, height, stride)
    return straighten(image, corners, size)


def corners_of(plate: object) -> np.ndarray:
    try:
        points = np.array(getattr(plate, "corners", plate), float)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.shape != (4, 2) or not (np.abs(points) < 2**31).all():
        raise OptionError(f"a plate is an lpd.Plate or four (x, y) corners, not {plate!r}")
    return points


def straighten(image: Any, corners: Any, size: tuple[int, int] | None = None) -> np.ndarray:
    """The crop of an `lpd_image` within four `lpd_point`s."""
    if size is None:
        sides = ffi.new("int32_t[2]")
        lib.lpd_crop_size(corners, sides, sides + 1)
        size = sides[0], sides[1]
    try:
        width, height = map(operator.index, size)
    except (TypeError, ValueError):
        width = height = 0
    if min(width, height) < 1 or width * height > lib.LPD_MAX_PIXELS:
        raise OptionError(f"a crop's size is two whole numbers, for 1 to {lib.LPD_MAX_PIXELS} pixels, not {size!r}")
    try:
        pixels = np.empty((height, width) if image.format == lib.LPD_GRAY else (height, width, 3), np.uint8)
    except MemoryError:
        raise OutOfMemoryError(f"not enough memory for a crop of {width}x{height}") from None
    check(lib.lpd_crop(image, corners, ffi.from_buffer("uint8_t[]", pixels), width, height))
    return pixels
