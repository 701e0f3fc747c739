"""Tiles in which not all of a plate shows as it should: behind a post, under mud, turned over, or cut out."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from ..render.chance import chance, integer, log_uniform, pick, sign, uniform
from ..render.scene import bounds, sides
from .styles import NEW_ROW
from .tiles import Sight, Tile, backdrop

_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
_FAR = 4  # plates' sides: beyond any tile


def obstructed(rng: Generator, tile: Tile, behind: Sequence[Image.Image]) -> Tile:
    """Most tiles come back as they are. Some obstacles hide nothing, so that one alone is no reason to decline."""
    choice = rng.random()
    if tile.text is None or choice > 0.23:
        return tile
    if choice < 0.06:
        return _behind_post(rng, tile, behind, uniform(rng, 0.17, 0.48))._replace(sight=Sight.NO_TEXT)
    if choice < 0.075:
        return _behind_post(rng, tile, behind, uniform(rng, -0.12, 0))
    if choice < 0.135:
        return _under_lump(rng, tile, behind, (uniform(rng, -0.4, 0.4), uniform(rng, -0.1, 0.15)))
    if choice < 0.15:  # a tow ball that stays under the characters
        centre = uniform(rng, -0.4, 0.4), uniform(rng, 0.7, 0.85)
        return _under_lump(rng, tile, behind, centre)._replace(sight=Sight.WHOLE)
    if choice < 0.18:
        return _turned(tile, upside_down=chance(rng, 0.6))
    if choice < 0.195:
        return _behind_arm(rng, tile, behind) if NEW_ROW in tile.text else tile
    return _cut_out(rng, tile)


def _points(tile: Tile, places: np.ndarray) -> np.ndarray:
    """From the plate's own coordinates, in which its corners are at a half, to the tile's."""
    return np.asarray(tile.corners.mean(0) + places @ (_CORNERS.T @ tile.corners))


def _behind_post(rng: Generator, tile: Tile, behind: Sequence[Image.Image], share: float) -> Tile:
    """A post, a person or the frame's edge hides a share of the width. The outline mostly ends there too."""
    side, (width, height) = sign(rng), sides(tile.corners)
    heights = np.linspace(-1.2, 1.2, 7)
    lean, bumps = rng.normal(0, 0.1) * heights, rng.normal(0, pick(rng, (0, 0, 0.04)), 7)
    edge = 0.5 - share + (lean + bumps) * height / width * (share > 0)
    thickness = _FAR if chance(rng, 0.75) else uniform(rng, 0.2, 0.6)
    outline = np.c_[side * np.r_[edge, edge[::-1] + thickness], np.r_[heights, heights[::-1]]]
    if share > 0 and chance(rng, 0.12):  # sampling beyond the frame's edge smears its last pixels
        x = max(int(_points(tile, np.array([side * (0.5 - share), 0]))[0]), 1)
        columns = np.arange(tile.pixels.shape[1])
        pixels = tile.pixels.take(np.minimum(columns, x) if side > 0 else np.maximum(columns, x), 1, mode="clip")
    else:
        pixels = _covered(rng, tile, behind, [_points(tile, outline)])
    kept = min(1 - share + abs(rng.normal(0, pick(rng, (0.02, 0.04, 0.15)))), 1)
    shown = _CORNERS * (kept, 1) - (side * (1 - kept) / 2, 0)
    return tile._replace(pixels=pixels, corners=_points(tile, shown))


def _behind_arm(rng: Generator, tile: Tile, behind: Sequence[Image.Image]) -> Tile:
    """A barrier's arm hides one row of two."""
    side, edge = sign(rng), uniform(rng, 0, 0.15)
    outline = np.array([(-_FAR, edge), (_FAR, edge), (_FAR, _FAR), (-_FAR, _FAR)]) * side
    return tile._replace(pixels=_covered(rng, tile, behind, [_points(tile, outline)]), sight=Sight.NO_TEXT)


def _under_lump(rng: Generator, tile: Tile, behind: Sequence[Image.Image], centre: tuple[float, float]) -> Tile:
    """Mud, snow, a sticker, a strap, or with a stalk a tow ball."""
    radii, angles = np.array([uniform(rng, 0.05, 0.12), uniform(rng, 0.22, 0.42)]), np.arange(16) * np.pi / 8
    reach = 1 + rng.normal(0, pick(rng, (0, 0.05, 0.15)), (16, 1))
    shapes = [centre + radii * reach * np.c_[np.cos(angles), np.sin(angles)]]
    if chance(rng, 0.15):
        shapes = [centre + radii * _CORNERS * (1.7, pick(rng, (2, 12)) if centre[1] < 0.5 else 2)]
    elif chance(rng, 0.4):
        shapes.append(centre + (_CORNERS + np.array([0, 0.5])) * (radii[0] * uniform(rng, 0.6, 1.3), _FAR))
    pixels = _covered(rng, tile, behind, [_points(tile, shape) for shape in shapes])
    return tile._replace(pixels=pixels, sight=Sight.PARTLY_HIDDEN)


def _covered(rng: Generator, tile: Tile, behind: Sequence[Image.Image], shapes: list[np.ndarray]) -> np.ndarray:
    """Polygons of any shade, plain or patterned, from a little under the tile's darkest to over its lightest."""
    height, width = tile.pixels.shape
    mask = Image.new("L", (width, height))
    for shape in shapes:
        ImageDraw.Draw(mask).polygon(shape.ravel().tolist(), 255)
    softness = log_uniform(rng, 0.003, 0.012) * sides(tile.corners)[0]
    cover = np.asarray(mask.filter(ImageFilter.GaussianBlur(softness)), np.float32) / 255
    pattern, spread = backdrop(rng, pick(rng, behind), width, height), float(tile.pixels.std())
    pattern = (pattern - pattern.mean()) * spread / (pattern.std() + 8) * pick(rng, (0, 0.15, 0.4, 1))
    pattern += tile.pixels.mean() + spread * uniform(rng, -2.8, 2.8)
    pattern += rng.standard_normal(pattern.shape, np.float32) * spread * uniform(rng, 0, 0.12)
    return np.asarray((tile.pixels + cover * (pattern - tile.pixels)).clip(0, 255), np.uint8)


def _turned(tile: Tile, upside_down: bool) -> Tile:
    """Or else mirrored."""
    height, width = tile.pixels.shape
    if upside_down:
        pixels, corners = tile.pixels[::-1, ::-1], ((width, height) - tile.corners)[[2, 3, 0, 1]]
    else:
        pixels, corners = tile.pixels[:, ::-1], (tile.corners * (-1, 1) + (width, 0))[[1, 0, 3, 2]]
    return tile._replace(pixels=pixels.copy(), corners=corners, sight=Sight.NO_TEXT)


def _cut_out(rng: Generator, tile: Tile) -> Tile:
    """A picture that is only the plate."""
    margins = [integer(rng, -1, 3) * outwards for outwards in (-1, -1, 1, 1)]
    left, top, right, bottom = np.rint(np.add(bounds(tile.corners), margins)).clip(0).astype(int).tolist()
    pixels = tile.pixels[top:bottom, left:right]
    return tile._replace(pixels=pixels.copy(), corners=tile.corners - (left, top)) if min(pixels.shape) >= 8 else tile
