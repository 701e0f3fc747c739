"""The Haar-like filters that AdaBoost chooses from, as pairs of feature numbers (see csrc/columns/looks.h)."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..._native import lib
from ..boosting import DrawPairs

LUMA, ACROSS, DOWN, SLANT = range(4)  # the tones
SHAPES = ((1, 1), (1, 2), (2, 2), (4, 2), (4, 4))  # in cells, across and down


class Box(NamedTuple):
    width: int
    height: int
    x: int = 0
    y: int = 0


# Each is one box's mean less another's. Where the second holds the first, that is a centre against its surround.
TEN_FILTERS = {
    "upright edge": (LUMA, Box(1, 2), Box(1, 2, x=1)),
    "level edge": (LUMA, Box(4, 2), Box(4, 2, y=2)),
    "thin level edge": (LUMA, Box(1, 1), Box(1, 1, y=1)),
    "upright line": (LUMA, Box(2, 2, x=1), Box(4, 2)),
    "level line": (LUMA, Box(4, 2, y=1), Box(4, 4)),
    "bolt": (LUMA, Box(1, 1), Box(2, 2)),
    "tag": (LUMA, Box(2, 2, x=1, y=1), Box(4, 4)),
    "row of text": (ACROSS, Box(4, 2, y=1), Box(4, 4)),
    "top or foot of text": (ACROSS, Box(1, 1), Box(1, 1, y=1)),
    "end or gap of text": (ACROSS, Box(1, 2), Box(1, 2, x=1)),
}


def lattice_size(look: int) -> tuple[int, int]:
    """Cells across and down."""
    lattice = lib.lpd_look_lattice(look)
    return lattice.inner_columns + 2 * lattice.margin_columns, lattice.inner_rows + 2 * lattice.margin_rows


def ten_filters(look: int) -> np.ndarray:
    """Each of the ten at every place where it fits the lattice."""
    columns, rows = lattice_size(look)
    pairs = []
    for tone, *boxes in TEN_FILTERS.values():
        width, height = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
        places = np.add.outer(np.arange(rows - height + 1) * columns, np.arange(columns - width + 1)).ravel()
        firsts = [((SHAPES.index(box[:2]) * lib.LPD_TONES + tone) * rows + box.y) * columns + box.x for box in boxes]
        pairs.append(np.add.outer(places, firsts))
    return np.concatenate(pairs)


def drawing(look: int, more: bool) -> DrawPairs:
    """Draws from the ten filters. With `more`, also any box against another or zero, and the pair's measures."""
    ten, (columns, rows) = ten_filters(look), lattice_size(look)
    sizes = np.array(SHAPES)
    zero = lib.lpd_look_features(look) - lib.LPD_PAIR_FEATURES

    def feature(shape: np.ndarray, tone: np.ndarray, centre: np.ndarray) -> np.ndarray:
        x, y = np.rint(centre - sizes[shape] / 2).clip(0, (columns, rows) - sizes[shape]).astype(int).T
        return np.asarray(((shape * lib.LPD_TONES + tone) * rows + y) * columns + x)

    def draw(rng: np.random.Generator, count: int) -> np.ndarray:
        pairs = ten[rng.integers(len(ten), size=count)]
        if not more:
            return np.asarray(pairs)
        shapes, tones = rng.integers(len(SHAPES), size=(2, count)), rng.integers(lib.LPD_TONES, size=(2, count))
        shapes[1] = np.where(rng.random(count) < 0.5, shapes[0], shapes[1])
        tones[1] = np.where((rng.random(count) < 0.6) | (tones == LUMA).any(0), tones[0], tones[1])
        centre = (rng.random((count, 2)) + rng.random((count, 2))) / 2 * 1.3 * (columns, rows) - 0.15 * np.array(
            [columns, rows]
        )
        near = centre + rng.normal(size=(count, 2)) * rng.choice([0.07, 0.2], (count, 1)) * (columns, rows)
        free = np.stack([feature(shapes[0], tones[0], centre), feature(shapes[1], tones[1], near)], 1)
        kind = rng.random(count)
        pairs[kind > 0.12] = free[kind > 0.12]
        pairs[kind > 0.88, 1] = zero
        pairs[kind > 0.98, 0] = rng.integers(zero + 1, zero + lib.LPD_PAIR_FEATURES, size=int((kind > 0.98).sum()))
        return np.asarray(pairs)

    return draw
