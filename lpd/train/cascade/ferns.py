"""Trains the ferns that propose plates, on negatives mined by the stages so far."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ..._native import lib
from ..boosting import NO_STAGES, grow, score
from ..job import Job, progress, say
from ..records import STAGE
from ..render import Kind, Scene, Stock, close_up, decoy_tile, real_tile, rendered_tile, street
from ..render.scene import bounds, centre, size_of
from .stages import Search

ROUNDS = (1, 2, 4, 8, 14, 24, 40, 64)  # the stages there are after each round of mining
RANKING_ROUNDS = (6, 14, 28, 48, 72, 96)
_RANKING_DECAY = 0.95  # the survivors fall with this power of the stage count
_RAISES = (5, 12, 60, 95), (0, 10, 18, 0)  # stages, and the votes added to their floors
PLATE_SIZES = (15, 24.5)  # that a window is for, in its level's pixels
_EXCUSED_SIZES = (9, 38)
_ZERO_FEATURE = (lib.LPD_PLANES - 1) * lib.LPD_WINDOW_COLUMNS
_PASS_ALL = np.zeros(1, STAGE)


def survivors(stage_count: int) -> float:
    """The share of plate-free windows left after that many stages. This schedule sets the search's speed."""
    return float(0.25 * stage_count**-1.25) if stage_count else 1.0


def train_ferns(job: Job, stock: Stock) -> np.ndarray:
    rng = job.rng("ferns")
    count = job.scaled(50000, 2000)
    positives = _positives(rng, stock, count)
    scenes = _negative_scenes(rng, stock, count // 8)
    stages = NO_STAGES
    for total in progress(ROUNDS, "ferns"):
        negatives = mine_windows(stages, scenes, count, rng)
        rates = [survivors(k + 1) / survivors(k) for k in range(len(stages), total)]
        # Every window meets the first stages, so they are worth a wider search.
        pool = job.scaled(2400 if total <= 8 else 900, 100)
        stages = grow(stages, positives, negatives, rates, draw_pairs, rng, pool=pool, batch=min(count, 6000))
        say(f"ferns: {total} stages keep {score(stages, positives)[1].mean():.1%} of the windows on plates")
    return stages


def rank_ferns(job: Job, stock: Stock, first: np.ndarray) -> np.ndarray:
    """Trains all but the first stages again, to rank what those pass rather than to reject it early.

    No plate is given up on here, and every round mines fresh scenes.
    """
    rng, count = job.rng("ranking"), job.scaled(75000, 2000)
    positives, stages = _positives(rng, stock, count), first[: RANKING_ROUNDS[0]]
    for total in progress(RANKING_ROUNDS[1:], "ranking"):
        negatives, start = mine_windows(stages, _negative_scenes(rng, stock, count // 14), count, rng), len(stages)
        pool = job.scaled(900, 100)
        stages = grow(
            stages, positives, negatives, [1] * (total - start), draw_pairs, rng, pool=pool, batch=min(count, 6000)
        )
        sums, alive = score(stages[:start], negatives)
        for index in range(start, total):
            sums += score(stages[index : index + 1], negatives)[0]
            left = (start / (index + 1)) ** _RANKING_DECAY
            stages["floor"][index] = np.quantile(sums * alive, 1 - left)
            alive &= sums >= stages["floor"][index]
        say(f"ranking: {total} stages keep {score(stages, positives)[1].mean():.1%} of the windows on plates")
    return stages


def tightened(ferns: np.ndarray) -> np.ndarray:
    """Raises the middle floors. A window that barely clears them seldom ends among the few peaks that are examined."""
    ferns = ferns.copy()
    ferns["floor"] += np.interp(np.arange(len(ferns)), *_RAISES).astype(int)
    return ferns


def _positives(rng: np.random.Generator, stock: Stock, count: int) -> np.ndarray:
    kinds = (real_tile, rendered_tile) * 14 + (close_up,)
    return plate_windows(kinds[index % len(kinds)](rng, stock) for index in progress(range(count), "plates"))


def _negative_scenes(rng: np.random.Generator, stock: Stock, count: int) -> list[Scene]:
    return [(decoy_tile if index % 2 else street)(rng, stock) for index in progress(range(count), "streets")]


def plate_windows(tiles: Iterable[Scene]) -> np.ndarray:
    """The features of the window nearest to each tile's plate, on each level that suits its size."""
    search, found = Search(_PASS_ALL), []
    for tile in tiles:
        if not tile.marks or not tile.marks[0].is_plate:
            continue
        search.scan(tile.pixels)
        corners = tile.marks[0].corners
        for level, step in enumerate(search.steps):
            if PLATE_SIZES[0] <= size_of(corners) / step <= PLATE_SIZES[1]:
                last = np.array(search.scores(level).shape[::-1]) - 1
                column, row = np.rint(search.window_at(level, corners.mean(0))).clip(0, last).astype(int).tolist()
                found.append(search.features(level, [row], [column]))
    return _by_feature(found)


def mine_windows(stages: np.ndarray, scenes: Sequence[Scene], count: int, rng: np.random.Generator) -> np.ndarray:
    """The features of about `count` plate-free windows, drawn evenly from those that pass `stages`."""
    search, found = Search(stages if len(stages) else _PASS_ALL), []
    scenes = [scene for scene in scenes if scene.complete]
    sample = scenes[:: max(len(scenes) // 200, 1) | 1]
    passing = sum(np.count_nonzero(windows) for scene in sample for windows in _plate_free(search, scene))
    share = min(count * len(sample) / len(scenes) / max(passing, 1), 1)
    for scene in scenes:
        for level, windows in enumerate(_plate_free(search, scene)):
            places = np.flatnonzero(windows)
            if drawn := rng.binomial(len(places), share):
                rows, columns = np.divmod(np.sort(rng.choice(places, drawn, replace=False)), windows.shape[1])
                found.append(search.features(level, rows.tolist(), columns.tolist()))
    return _by_feature(found)


def _plate_free(search: Search, scene: Scene) -> list[np.ndarray]:
    """For each level, which windows pass and are not nearly on a plate. Parts of plates stay in."""
    search.scan(scene.pixels)
    levels = [search.scores(level) > 0 for level in range(len(search.steps))]
    for mark in scene.marks:
        size, (left, top, right, bottom) = size_of(mark.corners), bounds(mark.corners)
        for level, (windows, step) in enumerate(zip(levels, search.steps)):
            if mark.kind is not Kind.DECOY and _EXCUSED_SIZES[0] < size / step < _EXCUSED_SIZES[1]:
                reach = np.array([11, 8]) if mark.is_plate else np.array([right - left, bottom - top]) / step / 2 + 6
                middle = search.window_at(level, np.array(centre(mark.corners)))
                low, high = (np.ceil(middle + way * reach / lib.LPD_WINDOW_STEP).clip(0).astype(int) for way in (-1, 1))
                windows[low[1] : high[1], low[0] : high[0]] = False
    return levels


def _by_feature(found: list[np.ndarray]) -> np.ndarray:
    windows = np.concatenate(found or [np.zeros((1, lib.LPD_WINDOW_FEATURES), np.uint8)])
    out = np.empty(windows.shape[::-1], np.uint8)
    for start in range(0, len(windows), 128):  # in blocks, which is many times faster than one transposition
        out[:, start : start + 128] = windows[start : start + 128].T
    return out


def draw_pairs(rng: np.random.Generator, count: int) -> np.ndarray:
    """Haar-like tests: one cell, one channel at two places, two channels at one place, or any two cells."""
    shape = np.array([lib.LPD_WINDOW_ROWS, lib.LPD_PLANES - 1, lib.LPD_WINDOW_COLUMNS])
    first, second = (np.floor(rng.beta(2, 2, (count, 3)) * shape).astype(int) for _ in range(2))
    first[:, 1], second[:, 1] = rng.integers(shape[1], size=(2, count))
    kind = rng.choice(4, count, p=(0.1, 0.45, 0.2, 0.25))
    same_channel = second[:, 1] - second[:, 1] % lib.LPD_CHANNELS + first[:, 1] % lib.LPD_CHANNELS
    second[:, 1] = np.where(kind == 1, same_channel, second[:, 1])
    second[kind == 2, ::2] = first[kind == 2, ::2]
    strides = np.array([lib.LPD_PLANES * lib.LPD_WINDOW_COLUMNS, lib.LPD_WINDOW_COLUMNS, 1])
    return np.column_stack([first @ strides, np.where(kind == 0, _ZERO_FEATURE, second @ strides)])
