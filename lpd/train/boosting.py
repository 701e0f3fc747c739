"""Real AdaBoost of ferns into a soft cascade. Samples are uint8 arrays of (features, samples), valued 0 to 127.

With several views this is vector boosting: a positive has to win in its own view, and a negative to lose in all.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Callable, NamedTuple

import numpy as np

from .._native import lib
from .records import STAGE, view_count

# Draws that many candidate tests, as rows of two feature numbers.
DrawPairs = Callable[[np.random.Generator, int], np.ndarray]

NO_STAGES = np.zeros(0, STAGE)
NEUTRAL_VOTE = 32
_VOTE_UNIT = 32  # votes for a factor of e in a sample's weight
_BINS, _BIN_WIDTH = 64, 4  # of a test's difference
_LEAST_WEIGHT = 0.002  # in a leaf, so that an empty one gets a finite vote


class Boosting(NamedTuple):
    pool: int  # tests that each fern chooses among,
    batch: int  # by this many samples of each class, drawn by weight
    shrinkage: float = 0.55
    heaviest: float = 12  # times the mean weight: wrong labels must not take over
    nudge: Callable[[np.random.Generator, np.ndarray], np.ndarray] | None = None  # gives a test near each of these


def grow(
    stages: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
    count: int,
    draw_pairs: DrawPairs,
    rng: np.random.Generator,
    how: Boosting,
    views: np.ndarray | None = None,
) -> np.ndarray:
    """Adds `count` stages, with floors of 0. `views` has each positive's."""
    classes, all_views = (positives, negatives), view_count(stages)
    own = np.zeros(positives.shape[1], int) if views is None else views
    # A case is a sample in one view. `cases` has the sample and the view of each.
    cases = (np.arange(len(own)), own), np.divmod(np.arange(negatives.shape[1] * all_views), all_views)
    sums = [_final_sums(stages, samples)[case] for samples, case in zip(classes, cases)]
    pairs, added = draw_pairs(rng, how.pool), np.zeros(count, stages.dtype)
    for fern in (fern for stage in added for fern in stage["ferns"]):
        weights = [_weights(sign * total, how.heaviest) for sign, total in zip((-1, 1), sums)]
        drawn = [_draw(w, how.batch, rng) for w in weights]
        samples, seen_as = ([case[part][chosen] for case, chosen in zip(cases, drawn)] for part in (0, 1))
        fern["tests"], ranking = _choose_tests(classes, samples, np.concatenate(seen_as), pairs)
        pairs = pairs[ranking[: how.pool // 5]]
        if how.nudge:
            pairs = np.concatenate([pairs, how.nudge(rng, pairs[: how.pool // 10].repeat(4, 0))])
        pairs = np.concatenate([pairs, draw_pairs(rng, how.pool - len(pairs))])
        cells = [16 * view + leaves_of(fern["tests"], x).take(sample) for x, (sample, view) in zip(classes, cases)]
        yes, no = (np.bincount(cell, w, 16 * all_views) + _LEAST_WEIGHT / all_views for cell, w in zip(cells, weights))
        votes = np.rint(NEUTRAL_VOTE + _VOTE_UNIT * how.shrinkage * np.log(yes / no) / 2).clip(0, lib.LPD_MAX_VOTE)
        fern["votes"] = votes.reshape(all_views, 16)
        sums = [total + votes.astype(np.int16).take(cell) for total, cell in zip(sums, cells)]
    return np.concatenate([stages, added])


def score(stages: np.ndarray, samples: np.ndarray, tier: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's sum of votes in its best view, and whether it clears every floor of that tier."""
    best, alive = np.zeros(samples.shape[1], np.int16), np.ones(samples.shape[1], bool)
    for floors, sums in zip(stages["floors"], _running_sums(stages, samples)):
        best = sums.max(1)
        alive &= best >= floors[tier]
    return best, alive


def floors_keeping(stages: np.ndarray, samples: np.ndarray, shares: np.ndarray, first: int = 0) -> np.ndarray:
    """The floors, for each stage and tier, that leave at least `shares` of the samples. Those before `first` stay."""
    floors = stages["floors"].copy()
    alive = np.ones((floors.shape[1], samples.shape[1]), bool)
    for index, sums in enumerate(_running_sums(stages, samples)):
        best = sums.max(1)
        for tier, live in enumerate(alive):
            if index >= first:
                wanted, left = int(np.ceil(shares[index, tier] * len(live))), np.sort(best[live])
                floors[index, tier] = left[-wanted] if wanted <= len(left) else left[0] if len(left) else 0
            live &= best >= floors[index, tier]
    return floors


def leaves_of(tests: np.ndarray, samples: np.ndarray) -> np.ndarray:
    leaves = np.zeros(samples.shape[1], np.uint8)
    for first, second, threshold in tests.tolist():
        leaves = 2 * leaves + ((samples[first] - samples[second]).view(np.int8) > threshold)
    return leaves


def _running_sums(stages: np.ndarray, samples: np.ndarray) -> Iterator[np.ndarray]:
    """After each stage, the sums of votes by sample and view."""
    sums = np.zeros((samples.shape[1], view_count(stages)), np.int16)
    for stage in stages:
        for fern in stage["ferns"]:
            sums += fern["votes"].T.take(leaves_of(fern["tests"], samples), 0)
        yield sums


def _final_sums(stages: np.ndarray, samples: np.ndarray) -> np.ndarray:
    *_, sums = np.zeros((samples.shape[1], view_count(stages)), np.int16), *_running_sums(stages, samples)
    return sums


def _weights(wrongness: np.ndarray, heaviest: float) -> np.ndarray:
    weights = np.exp((wrongness - wrongness.max()).clip(-80 * _VOTE_UNIT) / np.float32(_VOTE_UNIT))
    for _ in range(3):
        np.minimum(weights, heaviest * weights.mean(), out=weights)
    return np.asarray(weights / weights.sum())


def _draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Systematic resampling, which is less noisy than independent draws."""
    edges = np.cumsum(weights, dtype=float)
    return np.searchsorted(edges, (np.arange(count) + rng.random()) / count * edges[-1])


def _choose_tests(
    classes: tuple[np.ndarray, np.ndarray], drawn: list[np.ndarray], views: np.ndarray, pairs: np.ndarray
) -> tuple[list[tuple[int, int, int]], np.ndarray]:
    """Greedily, the tests that leave the least Bhattacharyya overlap; and the pairs, the most useful first."""
    columns = {
        feature: np.concatenate([samples[feature].take(chosen) for samples, chosen in zip(classes, drawn)])
        for feature in np.unique(pairs).tolist()
    }
    bins = [(columns[first] - columns[second] + np.uint8(128)) // _BIN_WIDTH for first, second in pairs.tolist()]
    label, leaf, tests = np.repeat([0, 1], [len(chosen) for chosen in drawn]), views, []
    for depth in range(lib.LPD_FERN_DEPTH):
        start, size = (2 * leaf + label) * _BINS, 2 * _BINS * (int(views.max()) + 1) << depth
        counts = np.array([np.bincount(start + row, minlength=size) for row in bins], np.float32)
        below = counts.reshape(len(pairs), -1, 2, _BINS).cumsum(3)
        overlap = sum(
            np.sqrt((side[:, :, 0] + 2) * (side[:, :, 1] + 2)).sum(1) for side in (below, below[..., -1:] - below)
        )
        best, last_bin = divmod(int(np.argmin(overlap)), _BINS)
        tests.append((int(pairs[best, 0]), int(pairs[best, 1]), _BIN_WIDTH * (last_bin + 1) - 129))
        leaf = 2 * leaf + (bins[best] > last_bin)
    return tests, np.argsort(np.min(overlap, axis=1), kind="stable")
