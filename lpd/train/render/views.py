"""Affine views of a source picture, anti-aliased, and never reaching beyond it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from .chance import chance, log_uniform, sign, uniform
from .scene import Bounds, Mark, bounds, box_corners, carry, centre
from .stock import Source

MOST_ROLL, MOST_YAW, MOST_PITCH = 42, 65, 40  # degrees
LEAST_TILE = (96, 64)
_LEAST_SIDE = 8  # of a frame that the core searches
_OVERSAMPLING = 1.35  # kept before a warp, which softens


class View(NamedTuple):
    """A source's point lands at `linear @ point + shift`, in a frame of width x height."""

    linear: np.ndarray
    shift: np.ndarray
    width: int
    height: int

    def carry(self, marks: list[Mark]) -> list[Mark]:
        return carry(marks, *self)


def rotation(degrees: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def random_pose(rng: Generator, turned: float = 0.8) -> np.ndarray:
    """Mirroring, yaw, pitch, roll and a squeezed frame, as a 2x2 map that keeps areas. Only a share is `turned`."""
    yaw = math.radians(uniform(rng, 15, MOST_YAW) if chance(rng, 0.3) else 0)
    pose = np.diag([sign(rng) * math.cos(yaw), 1])
    if chance(rng, turned):
        pitch = math.radians(uniform(rng, -MOST_PITCH, MOST_PITCH) if yaw or chance(rng, 0.15) else 0)
        pose[1] = math.sin(yaw) * math.sin(pitch), math.cos(pitch)
        pose = rotation(uniform(rng, -1, 1) * (MOST_ROLL / (1 + 2 * yaw) if chance(rng, 0.35) else 6)) @ pose
    pose[0] *= log_uniform(rng, 0.6, 1.7) if not yaw and chance(rng, 0.3) else uniform(rng, 0.94, 1.06)
    return _keeping_areas(pose)


def leaning_pose(rng: Generator) -> np.ndarray:
    """A plate that slopes with its mudguard, from the side and above, on a motorcycle that leans."""
    yaw, slope, pitch = np.radians([sign(rng) * uniform(rng, 30, 68), uniform(rng, -10, 35), uniform(rng, -5, 30)])
    # Where the plate's two axes point: to the right, down, and away from the camera.
    across = math.cos(yaw), 0, math.sin(yaw)
    down = math.sin(slope) * math.sin(yaw), math.cos(slope), -math.sin(slope) * math.cos(yaw)
    pose = np.array([[1, 0, 0], [0, math.cos(pitch), -math.sin(pitch)]]) @ np.transpose([across, down])
    return _keeping_areas(rotation(uniform(rng, -25, 25)) @ pose * (sign(rng), 1))


def _keeping_areas(pose: np.ndarray) -> np.ndarray:
    return np.asarray(pose / math.sqrt(abs(pose[0, 0] * pose[1, 1] - pose[0, 1] * pose[1, 0])))


def stretches(linear: np.ndarray) -> tuple[float, float]:
    """How much the map enlarges the source's width and its height."""
    (a, b), (c, d) = linear.tolist()
    return math.hypot(a, c), math.hypot(b, d)


def view_around(rng: Generator, source: Source, corners: np.ndarray, linear: np.ndarray) -> View:
    """A tile around `corners`. Near the source's edge, where a turned tile would cut them, it is not turned."""
    middle = np.array(centre(corners))
    for candidate in (linear, _upright(linear)):
        left, top, right, bottom = bounds((corners - middle) @ candidate.T)
        x = max(1.5 * (right - left), LEAST_TILE[0] / 2) + 2
        y = max(2.4 * (bottom - top), LEAST_TILE[1] / 2) + 2
        wanted = (-x - uniform(rng, 0, 6), -y - uniform(rng, 0, 6), x, y)
        frame = _inside(source, middle, candidate, wanted)
        if frame[0] <= left and frame[1] <= top and frame[2] >= right and frame[3] >= bottom:
            break
    return _view(middle, candidate, frame)


def view_within(rng: Generator, source: Source, linear: np.ndarray, most_pixels: float) -> View:
    """A random part of the source, or all of it that fits."""
    source_size = np.array(source.image.size, float)
    size = source_size * stretches(linear)
    if abs(linear[0, 1]) > abs(linear[1, 1]):
        size = size[::-1]
    half = size * min(1, math.sqrt(most_pixels / size.prod())) / 2
    reach = np.abs(np.linalg.inv(linear)) @ half
    shrink = min(1.0, *(source_size / 2 / reach))
    half, reach = half * shrink, reach * shrink
    middle = reach + (source_size - 2 * reach) * rng.random(2)
    return _view(middle, linear, (-half[0], -half[1], half[0], half[1]))


def _upright(linear: np.ndarray) -> np.ndarray:
    area = abs(linear[0, 0] * linear[1, 1] - linear[0, 1] * linear[1, 0])
    down = stretches(linear)[1]
    return np.diag([math.copysign(area / down, linear[0, 0]), down])


def _view(middle: np.ndarray, linear: np.ndarray, frame: Bounds) -> View:
    width, height = max(_LEAST_SIDE, int(frame[2] - frame[0])), max(_LEAST_SIDE, int(frame[3] - frame[1]))
    return View(linear, -(linear @ middle) - frame[:2], width, height)


def _inside(source: Source, middle: np.ndarray, linear: np.ndarray, wanted: Bounds) -> Bounds:
    """Pull in the sides of a frame around `middle` until its corners are all in the source."""
    frame = list(wanted)
    for (x, y), start, length in zip(np.linalg.inv(linear).tolist(), middle.tolist(), source.image.size):
        for normal_x, normal_y, room in ((x, y, length - start), (-x, -y, start)):
            side_x, side_y = 2 if normal_x > 0 else 0, 3 if normal_y > 0 else 1
            excess = normal_x * frame[side_x] + normal_y * frame[side_y] - room
            if excess > 0:
                side, normal = (side_x, normal_x) if abs(normal_x) > abs(normal_y) else (side_y, normal_y)
                frame[side] -= excess / normal
    return frame[0], frame[1], frame[2], frame[3]


def resample(source: Source, view: View, erased: Bounds | None = None) -> np.ndarray:
    """The view's pixels as float32, with the source's box `erased` filled from its surroundings."""
    inverse = np.linalg.inv(view.linear)
    left, top, right, bottom = bounds((box_corners((0, 0, view.width, view.height)) - view.shift) @ inverse.T)
    box = (max(0, left), max(0, top), min(source.image.width, right), min(source.image.height, bottom))
    origin, span = np.array(box[:2]), np.array([box[2] - box[0], box[3] - box[1]])
    upright = view.linear[0, 1] == view.linear[1, 0] == 0 and view.linear[1, 1] > 0
    if upright:
        size, kernel = (view.width, view.height), Image.Resampling.BICUBIC
    else:
        x, y = stretches(view.linear)
        size = (
            math.ceil(span[0] * min(max(1, x), x * _OVERSAMPLING)),
            math.ceil(span[1] * min(max(1, y), y * _OVERSAMPLING)),
        )
        kernel = Image.Resampling.HAMMING
    image = source.image.resize(size, kernel, box, reducing_gap=2)
    scale = size / span
    if erased:
        image = _erase(image, bounds((box_corners(erased) - origin) * scale))
    if upright:
        return np.asarray(image)[:, :: 1 if view.linear[0, 0] > 0 else -1].astype(np.float32)
    coefficients = np.column_stack([inverse, -inverse @ view.shift - origin]) * scale[:, None]
    frame = (view.width, view.height)
    warped = image.transform(frame, Image.Transform.AFFINE, coefficients.ravel().tolist(), Image.Resampling.BILINEAR)
    return np.asarray(warped).astype(np.float32)


def _erase(image: Image.Image, box: Bounds) -> Image.Image:
    """Blend the rows and columns just outside the box across it, so that a bumper's lines run on."""
    left, top = max(0, math.floor(box[0]) - 1), max(0, math.floor(box[1]) - 1)
    right, bottom = min(image.width, math.ceil(box[2]) + 1), min(image.height, math.ceil(box[3]) + 1)
    width, height = right - left, bottom - top
    if width < 3 or height < 3:
        return image
    patch = np.asarray(image.crop((left, top, right, bottom))).astype(np.float32)
    x, y = np.arange(width, dtype=np.float32) / (width - 1), np.arange(height, dtype=np.float32)[:, None] / (height - 1)
    rims = Image.fromarray(patch[[0, -1]]).resize((5, 2), Image.Resampling.BOX)
    upper, lower = np.asarray(rims.resize((width, 2), Image.Resampling.BILINEAR))
    across = patch[:, :1] * (1 - x) + patch[:, -1:] * x
    down = upper * (1 - y) + lower * y
    to_side, to_rim = x * (1 - x) + 1e-3, y * (1 - y) + 1e-3
    filled = (across * to_rim + down * to_side) / (to_side + to_rim)
    image.paste(Image.fromarray((filled + 0.5).astype(np.uint8)), (left, top))
    return image
