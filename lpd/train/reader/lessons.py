"""What one round of training is shown: crops of real and freshly rendered tiles, and what each should give."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image

from ..render.chance import chance
from .crops import Lens, crops_of, poses_of, shaken, varied
from .obstacles import obstructed
from .styles import NEW_ROW
from .tiles import Sight, Tile, filmed, rendered_tile, streamed

BATCH = 64
_USES = 5  # of each rendered tile, through different corners
_REAL_SHARE, _MOST_REAL_USES = 0.27, 40  # in a round
_STREAMED = 0.17  # the share of tiles that also pass through a video codec
_CUT, _INVERTED = 0.03, 0.02  # the shares of crops that miss a part of their plate, and that are light on dark


class Lesson(NamedTuple):
    """One batch."""

    crops: np.ndarray
    texts: list[str | None]
    sights: list[Sight]
    misleading: np.ndarray  # the network need not read these crops, but must doubt them


def lessons(
    rng: Generator, real: Sequence[Tile], behind: Sequence[Image.Image], lens: Lens, steps: int
) -> list[Lesson]:
    count = steps * BATCH
    chosen = _drawn(rng, real, min(int(count * _REAL_SHARE), len(real) * _MOST_REAL_USES))
    tiles = [filmed(rng, tile) if index % 2 else tile for index, tile in enumerate(chosen)]
    tiles += [rendered_tile(rng, behind) for _ in range((count - len(tiles)) // _USES + 1)] * _USES
    batches = rng.permutation(count).reshape(steps, BATCH)
    return [_lesson(rng, [obstructed(rng, tiles[index], behind) for index in batch], lens) for batch in batches]


def _drawn(rng: Generator, real: Sequence[Tile], count: int) -> list[Tile]:
    """Plates with rare characters come more often, and each picture of a vehicle that has many less."""
    texts = [tile.text or "" for tile in real]
    letters, vehicles = Counter("".join(texts)), Counter(texts)
    odds = np.array([sum(1 / letters[each] for each in text) / len(text) / vehicles[text] ** 0.5 for text in texts])
    return [real[index] for index in rng.choice(len(real), count, p=odds / odds.sum())] if count else []


def _lesson(rng: Generator, tiles: list[Tile], lens: Lens) -> Lesson:
    tiles = [streamed(rng, tile) if chance(rng, _STREAMED) else tile for tile in tiles]
    poses, cut = shaken(rng, poses_of(tiles)), rng.random(len(tiles)) < _CUT
    for index in np.flatnonzero(cut):
        lost = rng.uniform(0.25, 0.5)
        poses[index, 0] += rng.choice((-0.5, 0, 0.5)) * lost * poses[index, 1]
        poses[index, 1] *= 1 - lost
    crops, inverted = varied(rng, crops_of(tiles, poses, lens)), rng.random(len(tiles)) < _INVERTED
    crops[inverted] = 127 - crops[inverted]
    return Lesson(crops, list(map(_target, tiles)), [tile.sight for tile in tiles], cut | inverted)


def _target(tile: Tile) -> str | None:
    """A rendered plate of one row is read in the lower. A real label does not say where its rows part."""
    return tile.text if tile.real or tile.text is None or NEW_ROW in tile.text else NEW_ROW + tile.text
