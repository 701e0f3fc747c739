"""Training views: plates with their surroundings, and backgrounds, at chosen sizes and in varied light."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageEnhance, ImageFilter

from ..._io.pictures import read_picture
from ...labels import Label, Picture
from ..render.chance import chance, log_uniform, pick, uniform
from ..render.scene import box_corners, size_of

_BACKGROUND = 320, 240
_LEAST_SIDE = 16
_SWAPS = [2, 1, 0], [1, 2, 0], [2, 0, 1], [0, 2, 1], [1, 0, 2]
_FILTERS = Image.Resampling.BOX, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC


class View(NamedTuple):
    pixels: np.ndarray  # RGB
    plate: np.ndarray | None  # the corners of the plate that it was made for
    others: list[np.ndarray]  # any further labels, which count neither way

    def depth(self, level: int = 0) -> np.ndarray:
        """How far each cell of a level lies inside the plate, in cells: negative outside, NaN on other labels."""
        step = 1 << level
        ys, xs = (np.arange(math.ceil(side / step), dtype=np.float32) + 0.5 for side in self.pixels.shape[:2])
        depth = np.full((len(ys), len(xs)), -np.inf, np.float32)
        if self.plate is not None:
            depth = _depth(self.plate / step, xs, ys)
        for other in self.others:
            depth[_depth(other / step, xs, ys) > -2] = np.nan
        return depth

    def recoloured(self, rng: Generator) -> View:
        """With the channels swapped, as a background: red cars and green hedges then come in the plates' colour too."""
        others = self.others if self.plate is None else [self.plate, *self.others]
        return View(np.ascontiguousarray(self.pixels[..., pick(rng, _SWAPS)]), None, others)

    def repainted(self, rng: Generator) -> View:
        """The same plate on a car of another colour."""
        kept = ~(self.depth() <= -0.5)
        return self._replace(pixels=np.where(kept[..., None], self.pixels, self.recoloured(rng).pixels))


def plate_views(
    rng: Generator, pictures: Sequence[Picture], count: int, sizes: tuple[float, float], reach: float
) -> Iterator[View]:
    """About `count` views of plates, each showing `reach` of its plate's size around it.

    That is the plate's own vehicle, so it is safe to take for background even where distant plates have no label.
    """
    plates = [(picture, [label for label in picture.labels if not label.ignored]) for picture in pictures]
    each = count / sum(len(labels) for _, labels in plates)
    for picture, labels in plates:
        chosen = [label for label in labels for _ in range(int(each + rng.random()))]
        if not chosen or _is_grey(image := _open(picture)):
            continue
        for label in chosen:
            corners = _corners(label)
            size = max(size_of(corners), 1)
            margin = reach * size
            area = (*(corners.min(0) - margin).tolist(), *(corners.max(0) + margin).tolist())
            # A plate enlarged much further would teach only blur.
            scale = log_uniform(rng, sizes[0], max(sizes[0], min(sizes[1], 5 * size))) / size
            view = _view(rng, image, area, scale, picture, label)
            yield view.repainted(rng) if chance(rng, 0.3) else view


def background_views(rng: Generator, pictures: Sequence[Picture], count: int) -> Iterator[View]:
    """About `count` random parts of the pictures whose plates all have labels."""
    complete = [picture for picture in pictures if picture.complete]
    for picture in complete:
        repeats = int(count / len(complete) + rng.random())
        if not repeats:
            continue
        image = _open(picture)
        for _ in range(repeats):
            whole = min(1.0, _BACKGROUND[0] / image.width, _BACKGROUND[1] / image.height)
            scale = log_uniform(rng, whole, 1.2)
            width, height = (min(side / scale, most) for side, most in zip(_BACKGROUND, image.size))
            left, top = uniform(rng, 0, image.width - width), uniform(rng, 0, image.height - height)
            yield _view(rng, image, (left, top, left + width, top + height), scale, picture, None)


def _open(picture: Picture) -> Image.Image:
    return Image.fromarray(read_picture(picture.path)).convert("RGB")


def _is_grey(image: Image.Image) -> bool:
    return not np.ptp(np.asarray(image.resize((64, 64), Image.Resampling.NEAREST)), axis=2).any()


def _corners(label: Label) -> np.ndarray:
    x, y, width, height = label.box
    return np.array(label.corners, np.float32) if label.corners else box_corners((x, y, x + width, y + height))


def _view(
    rng: Generator, image: Image.Image, area: Sequence[float], scale: float, picture: Picture, subject: Label | None
) -> View:
    low, high = np.maximum(area[:2], 0), np.minimum(area[2:], image.size)
    size = np.maximum(np.rint((high - low) * scale), _LEAST_SIDE).astype(int)
    part = image.resize(size.tolist(), pick(rng, _FILTERS[scale > 1 :]), (*low.tolist(), *high.tolist()))
    mirrored = chance(rng, 0.5)

    def carried(label: Label) -> np.ndarray:
        corners = ((_corners(label) - low) * size / (high - low)).astype(np.float32)
        if mirrored:
            corners[:, 0] = size[0] - corners[:, 0]
        return corners[[1, 0, 3, 2]] if mirrored else corners

    part = _relit(rng, part.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if mirrored else part)
    others = [carried(label) for label in picture.labels if label is not subject]
    return View(np.asarray(part), carried(subject) if subject else None, others)


def _relit(rng: Generator, image: Image.Image) -> Image.Image:
    """Another camera's focus, saturation, exposure, white balance and compression."""
    if chance(rng, 0.3):
        image = image.filter(ImageFilter.GaussianBlur(uniform(rng, 0.3, 1.1)))
    if chance(rng, 0.4):
        image = ImageEnhance.Color(image).enhance(log_uniform(rng, 0.7, 1.4))
        image = ImageEnhance.Brightness(image).enhance(log_uniform(rng, 0.75, 1.45))
    if chance(rng, 0.6):
        warmth = rng.normal(0, 0.15) * np.array([[1], [0], [-1]])
        gains = np.exp(rng.uniform(-0.5, 0.2) + warmth + rng.normal(0, 0.05, (3, 1)))
        curves = 255 * gains * np.linspace(0, 1, 256) ** log_uniform(rng, 0.8, 1.25)
        image = image.point(curves.clip(0, 255).round().astype(int).ravel().tolist())
    if chance(rng, 0.3):
        file = io.BytesIO()
        image.save(file, "JPEG", quality=int(rng.integers(60, 95)))
        image = Image.open(file)
    return image


def _depth(corners: np.ndarray, xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
    depth = np.full((len(ys), len(xs)), np.inf, np.float32)
    for (x0, y0), (x1, y1) in zip(corners.tolist(), np.roll(corners, -1, 0).tolist()):
        length = max(math.hypot(x1 - x0, y1 - y0), 1e-6)
        np.minimum(depth, (ys[:, None] - y0) * ((x1 - x0) / length) - (xs - x0) * ((y1 - y0) / length), out=depth)
    return depth
