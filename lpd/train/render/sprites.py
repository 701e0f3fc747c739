"""Drawn things with transparent surroundings, and pasting them into pictures in perspective."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from .scene import Bounds, bounds, box_corners, sides

Colour = tuple[int, int, int]

LUMA = (0.25, 0.5, 0.25)  # the detector's weights
_PAD = 2


class Sprite(NamedTuple):
    image: Image.Image  # mode RGBA
    inner: Bounds  # the part that lands on the corners: the plate without its holder

    @property
    def aspect(self) -> float:
        left, top, right, bottom = self.inner
        return (right - left) / (bottom - top)


class Light(NamedTuple):
    """The levels that a sprite's black and white take in the picture, and how evenly."""

    black: float = 0.0
    white: float = 255.0
    slope: tuple[float, float] = (0.0, 0.0)  # change of gain across the width and the height


def grey(level: float) -> Colour:
    return int(level), int(level), int(level)


def mix(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (int(a + (b - a) * share) for a, b in zip(first, second))
    return red, green, blue


def luma_of(colour: Colour) -> float:
    return sum(weight * level for weight, level in zip(LUMA, colour))


def luma_image(image: Image.Image) -> Image.Image:
    return image if image.mode == "L" else image.convert("L", (*LUMA, 0))


def homography(box: Bounds, corners: np.ndarray) -> np.ndarray:
    """The 3x3 map that takes an upright box to four corners."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners.tolist()
    bend_x, bend_y = x0 - x1 + x2 - x3, y0 - y1 + y2 - y3
    cross = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2)
    g = (bend_x * (y3 - y2) - (x3 - x2) * bend_y) / cross
    h = ((x1 - x2) * bend_y - bend_x * (y1 - y2)) / cross
    from_square = [[x1 - x0 + g * x1, x3 - x0 + h * x3, x0], [y1 - y0 + g * y1, y3 - y0 + h * y3, y0], [g, h, 1]]
    width, height = box[2] - box[0], box[3] - box[1]
    to_square = [[1 / width, 0, -box[0] / width], [0, 1 / height, -box[1] / height], [0, 0, 1]]
    return np.array(from_square) @ np.array(to_square)


def extent(sprite: Sprite, corners: np.ndarray) -> Bounds:
    """The bounds of the whole sprite when its inner box is at `corners`."""
    matrix = homography(sprite.inner, corners)
    points = box_corners((0, 0, *sprite.image.size)) @ matrix[:, :2].T + matrix[:, 2]
    return bounds(points[:, :2] / points[:, 2:])


def paste(
    picture: np.ndarray, sprite: Sprite, corners: np.ndarray, light: Light | None = None, detail: float = 1.5
) -> Bounds:
    """Paste in place into an RGB or luma picture, uint8 or float, and return the bounds of what was covered.

    The sprite is filtered down to `detail` samples for a picture's pixel: 1.5 is crisp, 0.7 is soft.
    """
    corners = np.asarray(corners)
    covered = extent(sprite, corners)
    reach = 1 / detail
    left, top = max(0, math.floor(covered[0] - reach)), max(0, math.floor(covered[1] - reach))
    right = min(picture.shape[1], math.ceil(covered[2] + reach))
    bottom = min(picture.shape[0], math.ceil(covered[3] + reach))
    if right <= left or bottom <= top:
        return covered

    small, inner = _filtered(sprite, sides(corners), detail)
    inverse = np.linalg.inv(homography(inner, corners.astype(float) - (left, top)))
    coefficients = (inverse / inverse[2, 2]).ravel()[:8].tolist()
    width, height = right - left, bottom - top
    warped = small.transform((width, height), Image.Transform.PERSPECTIVE, coefficients, Image.Resampling.BILINEAR)
    layer = np.asarray(warped).astype(np.float32) / 255

    region = picture[top:bottom, left:right]
    alpha, colour = layer[..., 3:], layer[..., :3]
    if picture.ndim == 2:
        region, colour = region[..., None], (colour @ np.array(LUMA, np.float32))[..., None]
    black, white, (across, down) = light or Light()
    gain = 1 + across * _ramp(width)[:, None] + down * _ramp(height)[:, None, None]
    blended = region * (1 - alpha) + black * alpha + (white - black) * gain * colour
    region[...] = np.clip(blended + 0.5, 0, 255) if picture.dtype == np.uint8 else blended
    return covered


def _ramp(length: int) -> np.ndarray:
    return np.arange(length, dtype=np.float32) / length - 0.5


def _filtered(sprite: Sprite, target: tuple[float, float], detail: float) -> tuple[Image.Image, Bounds]:
    """Premultiplied, anti-aliased, and padded so that the warp gives it a smooth outline."""
    left, top, right, bottom = sprite.inner
    full_width, full_height = sprite.image.size
    width = max(1, round(full_width * min(1, detail * target[0] / (right - left))))
    height = max(1, round(full_height * min(1, detail * target[1] / (bottom - top))))
    small = sprite.image.convert("RGBa").resize((width, height), Image.Resampling.HAMMING)
    x, y = width / full_width, height / full_height
    inner = (left * x + _PAD, top * y + _PAD, right * x + _PAD, bottom * y + _PAD)
    return small.crop((-_PAD, -_PAD, width + _PAD, height + _PAD)), inner
