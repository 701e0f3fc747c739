"""Small grey pictures of single plates, real and rendered, and of things that must give no text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter

from ..._io.pictures import read_picture
from ...labels import Label, Picture
from ...reading import plain_text
from ..render import Kind, Light, Mark, Sprite, draw_plate, draw_road, paste
from ..render.camera import compressed, photograph
from ..render.chance import chance, integer, log_uniform, pick, uniform
from ..render.decoys import Place, draw_decoy
from ..render.lettering import fit, line, random_face, spell
from ..render.scene import bounds, corners_of_box, rectangle, sides
from ..render.sprites import luma_image, luma_of
from ..render.views import rotation
from .styles import UNKNOWN, reader_style

_AROUND = np.array([0.24, 0.36])  # what a tile holds beyond each side, in the plate's width and height
_MOST_WIDTH, _MOST_HEIGHT = 170, 64  # of a real plate in its tile
_MOST_BACKDROPS = 300
_LEGIBLE, _ILLEGIBLE_KEPT = 0.72, 0.2  # a correlation of edges, and a share


class Sight(Enum):
    """How much of its text a tile shows."""

    WHOLE = "whole"
    PARTLY_HIDDEN = "a character or two may be hidden"
    NO_TEXT = "an unknown number are hidden, or it is turned over"


class Tile(NamedTuple):
    pixels: np.ndarray  # uint8 (height, width)
    corners: np.ndarray
    text: str | None  # None if there is nothing to read
    real: bool = False
    sight: Sight = Sight.WHOLE


def corners_of(label: Label) -> np.ndarray:
    return np.array(label.corners, np.float32) if label.corners else corners_of_box(label.box)


def real_tiles(pictures: Sequence[Picture]) -> list[Tile]:
    """The plates that have a text."""
    tiles = []
    for picture in pictures:
        labels = [label for label in picture.labels if not label.ignored and _spelling(label.text or "")]
        if labels:
            image = _luma(picture)
            tiles += [_cut_out(image, corners_of(label), _spelling(label.text or "")) for label in labels]
    return tiles


def _spelling(text: str) -> str:
    return re.sub("[^A-Z0-9]", UNKNOWN, plain_text(text))


def _luma(picture: Picture) -> Image.Image:
    return luma_image(Image.fromarray(read_picture(picture.path)))


def _cut_out(image: Image.Image, corners: np.ndarray, text: str) -> Tile:
    width, height = sides(corners)
    reach = np.tile(_AROUND * (width, height), 2) * (-1, -1, 1, 1)
    box = np.rint(bounds(corners) + reach).clip(0, image.size * 2)
    scale = min(1.0, max(_MOST_WIDTH / width, _MOST_HEIGHT / height))
    size = np.maximum(np.rint((box[2:] - box[:2]) * scale), 16)
    pixels = np.array(image.resize(size.astype(int).tolist(), Image.Resampling.HAMMING, box.tolist()))
    return Tile(pixels, (corners - box[:2]) * size / (box[2:] - box[:2]), text, real=True)


def backdrops(rng: Generator, pictures: Sequence[Picture]) -> list[Image.Image]:
    """Pictures without plates."""
    real = [picture for picture in pictures if picture.complete and not picture.labels]
    drawn = [luma_image(Image.fromarray(draw_road(rng, 320, 240))) for _ in range(8)]
    return drawn + [_luma(real[i]).resize((480, 360)) for i in rng.permutation(len(real))[:_MOST_BACKDROPS]]


def filmed(rng: Generator, tile: Tile) -> Tile:
    """A real tile through a worse camera."""
    tile = _shrunk(tile, log_uniform(rng, 70, 220))
    pixels = tile.pixels.astype(np.float32)
    if sides(tile.corners)[0] > 100 and chance(rng, 0.3):
        _reweigh(rng, pixels)
    return tile._replace(pixels=_photograph(rng, pixels, tile.corners))


def streamed(rng: Generator, tile: Tile) -> Tile:
    """As a gate's camera gives it: small, sharpened, and through a video codec."""
    tile = _shrunk(tile, uniform(rng, 56, 110))
    image = Image.fromarray(tile.pixels).filter(ImageFilter.UnsharpMask(uniform(rng, 0.7, 2), integer(rng, 0, 220), 0))
    codec, quality = pick(rng, (("WEBP", integer(rng, 15, 75)),) * 2 + (("JPEG", integer(rng, 30, 80)),))
    pixels = compressed(np.asarray(image), codec, quality)
    return tile._replace(pixels=pixels) if _likeness(tile.pixels, pixels) >= _LEGIBLE else tile


def _shrunk(tile: Tile, width: float) -> Tile:
    scale = min(1.0, width / sides(tile.corners)[0])
    size = np.maximum(np.rint(np.multiply(tile.pixels.shape[::-1], scale)), 16).astype(int)
    pixels = np.asarray(Image.fromarray(tile.pixels).resize(size.tolist(), Image.Resampling.HAMMING))
    return tile._replace(pixels=pixels, corners=tile.corners * size / tile.pixels.shape[::-1])


def rendered_tile(rng: Generator, behind: Sequence[Image.Image]) -> Tile:
    """Mostly a plate, dark on light; else a blank one, a decoy or a piece of a street."""
    size, choice = log_uniform(rng, 42, 90) if chance(rng, 0.85) else uniform(rng, 24, 42), rng.random()
    sprite: Sprite | None = None
    text, light = None, False
    if choice < 0.96:
        style, text = reader_style(rng)
        if choice < 0.01:
            style, text = style._replace(texts=tuple(x for x in style.texts if x.box[3] - x.box[1] < 0.2)), None
        sprite, light = draw_plate(rng, style, max(72, 1.4 * size)), luma_of(style.ink) > luma_of(style.paper)
    elif choice < 0.98:
        sprite = draw_decoy(rng, pick(rng, (Place.SEAT, Place.SEAT, Place.OVERLAY, Place.BODY))).sprite
    corners = _posed(rng, size, sprite.aspect if sprite else uniform(rng, 1.2, 5))
    corners += _AROUND * sides(corners) + 4 - corners.min(0)
    width, height = np.maximum(corners.max(0) + corners.min(0), 16).astype(int).tolist()
    pixels = backdrop(rng, pick(rng, behind), width, height)
    if chance(rng, 0.1):
        _letter_beside(rng, pixels, corners)
    if sprite:
        slope = uniform(rng, -0.4, 0.4) * rng.random(), uniform(rng, -0.4, 0.4) * rng.random()
        paste(pixels, sprite, corners, Light(uniform(rng, 0, 60), uniform(rng, 140, 270), slope), uniform(rng, 1, 1.8))
    if chance(rng, 0.25):  # artwork, dirt and reflections
        clutter = backdrop(rng, pick(rng, behind), width, height)
        pixels += (clutter - clutter.mean()) * pixels.std() / (clutter.std() + 8) * uniform(rng, 0.1, 0.5)
    if size > 50 and chance(rng, 0.35):
        _reweigh(rng, pixels)
    if size > 50 and chance(rng, 0.06):
        _rake(rng, pixels)
    taken = _photograph(rng, pixels, corners)
    return Tile(~taken if light else taken, corners, text)


def _posed(rng: Generator, size: float, aspect: float) -> np.ndarray:
    shape = rectangle(0, 0, size, aspect * uniform(rng, 0.7, 1.1))
    nearness = np.array([uniform(rng, -0.1, 0.1), uniform(rng, -0.04, 0.04)]) * rng.random()
    shape = shape / (1 + shape @ (nearness / shape.max(0)))[:, None]
    return np.asarray(shape @ (rotation(rng.normal(0, 3)) + np.array([[0, rng.normal(0, 0.06)], [0, 0]])).T)


def backdrop(rng: Generator, image: Image.Image, width: int, height: int) -> np.ndarray:
    x, y = integer(rng, 0, max(0, image.width - width)), integer(rng, 0, max(0, image.height - height))
    return np.array(image.crop((x, y, x + width, y + height)), np.float32)


def _reweigh(rng: Generator, pixels: np.ndarray) -> None:
    """Thickens or thins the strokes, as paint, wear and glare do."""
    extreme = pick(rng, (np.minimum, np.maximum))
    for view in (pixels, pixels.T):
        view[1:-1] += (extreme(extreme(view[2:], view[:-2]), view[1:-1]) - view[1:-1]) * uniform(rng, 0, 0.6)


def _rake(rng: Generator, pixels: np.ndarray) -> None:
    """Low light from one side, in which embossed characters show more by their shadows than by their paint."""
    down, across = np.gradient(pixels)
    relief = down * uniform(rng, -1, 1) + across * uniform(rng, -1, 1)
    pixels += (pixels.mean() - pixels) * uniform(rng, 0.2, 0.55) + relief * uniform(rng, 0.6, 1.6)


def _letter_beside(rng: Generator, pixels: np.ndarray, corners: np.ndarray) -> None:
    """A badge or a fleet number that ends near the plate, and is no part of it."""
    (left, top, right, bottom), (width, height) = bounds(corners), sides(corners)
    tall, gap, y = height * uniform(rng, 0.25, 0.6), width * uniform(rng, 0.02, 0.1), uniform(rng, 0.3, 0.7)
    mask = fit(line(random_face(rng), spell(rng, "????")), (0, 0, width, tall))[0]
    x = right + gap if chance(rng, 0.5) else left - gap - mask.width
    layer = Image.new("L", pixels.shape[::-1])
    layer.paste(mask, (round(x), round(top + (bottom - top) * y - tall / 2)))
    pixels += np.asarray(layer, np.float32) / 255 * (pick(rng, (10, 245)) - pixels)


def _photograph(rng: Generator, pixels: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Mostly takes again a picture that has lost its strokes: a few teach doubt, but many would teach guessing."""
    while True:
        taken = photograph(rng, pixels, [Mark(corners, Kind.EXACT)], True, whole=True).pixels
        likeness = _likeness(pixels, taken)
        if abs(likeness) >= _LEGIBLE or chance(rng, _ILLEGIBLE_KEPT):
            return ~taken if likeness < 0 else taken  # the camera inverts some


def _likeness(first: np.ndarray, second: np.ndarray) -> float:
    before, after = _edges(first), _edges(second)
    return float(np.vdot(before, after) / (np.linalg.norm(before) * np.linalg.norm(after) + 1e-6))


def _edges(pixels: np.ndarray) -> np.ndarray:
    """Of the upright strokes in the middle of a tile."""
    height, width = pixels.shape
    middle = pixels[height // 3 : -height // 3, width // 4 : -width // 4].astype(np.float32)
    return np.asarray(middle[:, 2:] - middle[:, :-2])
