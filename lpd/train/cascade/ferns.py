"""Trains the ferns that propose plates, on negatives mined by the stages so far."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

import numpy as np

from ..._native import lib
from ..boosting import Boosting, floors_keeping, grow, score
from ..job import Job, progress, say
from ..records import STAGE, stage_type, view_count
from ..render import Kind, Scene, Stock, close_up, decoy_tile, real_tile, rendered_tile, street
from ..render.scene import bounds, carry, centre, roll_of, sides, size_of
from .stages import Search

ROUNDS = (2, 6, 11, 18, 26)  # the stages there are after each round of mining
# A schedule (a, b) lets a * n ** -b of the plate-free windows survive n stages.
_MINING_SCHEDULE = 0.4, 1.0
# One for each level, finest first. They set the search's speed; each level has half the windows of the one before.
_SCHEDULES = [(0.09 * 1.65**level, 1.45) for level in range(6)]
MIDDLE_SIZE = 19.75  # of the plates that a window is for, in its level's pixels
_FITTING_SIZES, _FITTING_REACH = (13, 28), (1.3, 1)  # the reach is in windows, across and down
_EXCUSED_SIZES, _EXCUSED_REACH = (9, 38), (11, 8)  # windows this near to a plate are not negatives
_WIDE, _SQUARE, _ROLLED_RIGHT, _ROLLED_LEFT = range(lib.LPD_FERN_VIEWS)
_ROLLED_DEGREES, _WIDE_ASPECT = 12, 2.3
_ZERO_FEATURE = (lib.LPD_PLANES - 1) * lib.LPD_WINDOW_COLUMNS
_WINDOW = lib.LPD_WINDOW_ROWS, lib.LPD_PLANES, lib.LPD_WINDOW_COLUMNS
_PASS_ALL = np.zeros(1, STAGE)


def train_ferns(job: Job, stock: Stock) -> np.ndarray:
    """Their one tier of floors is a lenient one, for mining.

    A plate needs only one good window, so a first set of ferns chooses the one that the second learns from.
    """
    rng, kinds = job.rng("ferns"), (real_tile, rendered_tile) * 10 + (real_tile, close_up)
    tiles = [kinds[index % len(kinds)](rng, stock) for index in progress(range(job.scaled(60000, 1000)), "plates")]
    scenes = _negative_scenes(rng, stock, len(ROUNDS) * job.scaled(1100, 40))
    choosers = _boosted(job, *plate_windows(tiles), scenes, rng)
    return _boosted(job, *plate_windows(tiles, choosers), scenes, rng)


def _boosted(
    job: Job, positives: np.ndarray, views: np.ndarray, scenes: Sequence[Scene], rng: np.random.Generator
) -> np.ndarray:
    stages = np.zeros(0, stage_type(lib.LPD_FERN_VIEWS))
    for number, total in enumerate(progress(ROUNDS, "ferns"), 1):
        seen, first = scenes[: len(scenes) * number // len(ROUNDS)], len(stages)
        negatives = mine_windows(stages, seen, job.scaled(130000, 2000), rng)
        stages = grow(stages, positives, negatives, total - first, draw_pairs, rng, boosting(job, 2400), views)
        shares = _survivors([_MINING_SCHEDULE], total)
        stages["floors"] = floors_keeping(stages, negatives, shares / (shares[first - 1] if first else 1), first)
        say(f"ferns: {total} stages keep {score(stages, positives)[1].mean():.1%} of the windows on plates")
    return stages


def boosting(job: Job, pool: int) -> Boosting:
    """Many plates are beyond the ferns, so no sample may weigh much more than the rest."""
    return Boosting(job.scaled(pool, 100), job.scaled(12000, 2000), shrinkage=1, heaviest=2.5, nudge=_nudged)


def with_tiers(job: Job, stock: Stock, ferns: np.ndarray) -> np.ndarray:
    """The stages with a search's floors, for each level."""
    rng = job.rng("floors")
    streets = [street(rng, stock) for _ in range(job.scaled(1500, 40))]
    windows = mine_windows(_PASS_ALL, streets, job.scaled(400000, 20000), rng)
    tiered = np.zeros(len(ferns), stage_type(view_count(ferns), len(_SCHEDULES)))
    tiered["ferns"] = ferns["ferns"]
    tiered["floors"] = floors_keeping(tiered, windows, _survivors(_SCHEDULES, len(ferns)))
    return tiered


def _survivors(schedules: Sequence[tuple[float, float]], stage_count: int) -> np.ndarray:
    """By stage and schedule."""
    first, decay = np.transpose(schedules)
    return np.asarray(first * np.arange(1, stage_count + 1)[:, None] ** -decay)


def _negative_scenes(rng: np.random.Generator, stock: Stock, count: int) -> list[Scene]:
    return [(street if index % 4 else decoy_tile)(rng, stock) for index in range(count)]


def plate_windows(tiles: Iterable[Scene], choosers: np.ndarray = _PASS_ALL) -> tuple[np.ndarray, np.ndarray]:
    """The features and the view of one window on each tile's plate: the best by `choosers`, and then the nearest."""
    choosers = choosers.copy()
    choosers["floors"] = 0
    search, found, views = Search(choosers), [], []
    for pixels, marks, _ in (each for tile in tiles for each in (tile, _mirrored(tile))):
        if marks and marks[0].is_plate:
            search.scan(pixels)
            if best := max(_windows_on(search, marks[0].corners), default=None):
                *_, level, row, column = best
                found.append(search.features(level, [row], [column]))
                views.append(view_of(marks[0].corners))
    return _by_feature(found), np.array(views or [_WIDE])


def _windows_on(search: Search, corners: np.ndarray) -> Iterator[tuple[int, float, float, int, int, int]]:
    """Each one's score, its fit in size and in place, and its level, row and column."""
    for level, size in enumerate((size_of(corners) / np.array(search.steps)).tolist()):
        if _FITTING_SIZES[0] <= size <= _FITTING_SIZES[1]:
            scores, middle = search.scores(level), search.window_at(level, corners.mean(0))
            ends = [np.ceil(middle - _FITTING_REACH), np.floor(middle + _FITTING_REACH)]
            (left, top), (right, bottom) = np.clip(ends, 0, np.subtract(scores.shape[::-1], 1)).astype(int).tolist()
            for row, column in product(range(top, bottom + 1), range(left, right + 1)):
                fits = -abs(math.log(size / MIDDLE_SIZE)), -math.dist(middle, (column, row))
                yield int(scores[row, column]), *fits, level, row, column


def _mirrored(tile: Scene) -> Scene:
    height, width = tile.pixels.shape
    marks = carry(tile.marks, np.diag([-1, 1]), np.array([width, 0]), width, height)
    return Scene(np.ascontiguousarray(tile.pixels[:, ::-1]), marks, tile.complete)


def view_of(corners: np.ndarray) -> int:
    roll, (width, height) = roll_of(corners), sides(corners)
    if abs(roll) > _ROLLED_DEGREES:
        return _ROLLED_RIGHT if roll > 0 else _ROLLED_LEFT
    return _WIDE if width > _WIDE_ASPECT * height else _SQUARE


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
                whole = np.array([right - left, bottom - top]) / step / 2 + 6
                reach = np.array(_EXCUSED_REACH) if mark.is_plate else whole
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
    shape = np.subtract(_WINDOW, (0, 1, 0))  # less the plane of zeros
    first, second = (np.floor(rng.beta(2, 2, (count, 3)) * shape).astype(int) for _ in range(2))
    first[:, 1], second[:, 1] = rng.integers(shape[1], size=(2, count))
    kind = rng.choice(4, count, p=(0.1, 0.45, 0.2, 0.25))
    same_channel = second[:, 1] - second[:, 1] % lib.LPD_CHANNELS + first[:, 1] % lib.LPD_CHANNELS
    second[:, 1] = np.where(kind == 1, same_channel, second[:, 1])
    second[kind == 2, ::2] = first[kind == 2, ::2]
    first, second = (np.ravel_multi_index(tuple(cells.T), _WINDOW) for cells in (first, second))
    return np.column_stack([first, np.where(kind == 0, _ZERO_FEATURE, second)])


def _nudged(rng: np.random.Generator, pairs: np.ndarray) -> np.ndarray:
    """Each cell moves by a row, a column or a size of pooling, and half of the time both alike."""
    steps = rng.integers(-1, 2, (3, *pairs.shape)) * (rng.random((3, *pairs.shape)) < [[[0.7]], [[0.3]], [[0.7]]])
    down, coarser, across = np.where(rng.random((len(pairs), 1)) < 0.5, steps[..., :1], steps)
    row, plane, column = np.unravel_index(pairs, _WINDOW)
    pooling, channel = np.divmod(plane, lib.LPD_CHANNELS)
    plane = (pooling + coarser).clip(0, lib.LPD_PLANES // lib.LPD_CHANNELS - 1) * lib.LPD_CHANNELS + channel
    moved = np.ravel_multi_index((row + down, plane, column + across), _WINDOW, mode="clip")
    return np.where(pairs == _ZERO_FEATURE, pairs, moved)
