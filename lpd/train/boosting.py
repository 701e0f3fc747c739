"""Real AdaBoost of ferns into a soft cascade. Samples are uint8 arrays of (features, samples), valued 0 to 127."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Callable

import numpy as np

from .._native import lib
from .records import STAGE

# Draws that many candidate tests, as rows of two feature numbers.
DrawPairs = Callable[[np.random.Generator, int], np.ndarray]

NO_STAGES = np.zeros(0, STAGE)
NEUTRAL_VOTE = 32
_VOTE_UNIT = 32  # votes for a factor of e in a sample's weight
_SHRINKAGE = 0.55
_HEAVIEST = 12  # times the mean weight: wrong labels must not take over
_BINS = 128  # of two differences each


def grow(
    stages: np.ndarray,
    positives: np.ndarray,
    negatives: np.ndarray,
    pass_rates: Iterable[float],
    draw_pairs: DrawPairs,
    rng: np.random.Generator,
    *,
    pool: int = 800,
    batch: int = 5000,
) -> np.ndarray:
    """Adds a stage for each pass rate: the share of the remaining negatives that its floor lets through.

    Each fern chooses among `pool` tests, by `batch` samples of each class drawn by weight.
    """
    classes = positives, negatives
    sums, alive = map(list, zip(*(score(stages, samples) for samples in classes)))
    pairs = draw_pairs(rng, pool)
    for pass_rate in pass_rates:
        stage = np.zeros(1, STAGE)
        for fern in stage["ferns"][0]:
            weights = [_weights(sign * total, live) for sign, total, live in zip((-1, 1), sums, alive)]
            drawn = [np.sort(rng.choice(len(w), batch, p=w)) for w in weights]
            fern["tests"], ranking = _choose_tests(classes, drawn, pairs)
            pairs = np.concatenate([pairs[ranking[: pool // 5]], draw_pairs(rng, pool - pool // 5)])
            leaves = [_leaves(fern["tests"], samples) for samples in classes]
            yes, no = (np.bincount(leaf, w, 16) + 0.002 for leaf, w in zip(leaves, weights))
            votes = np.rint(NEUTRAL_VOTE + _VOTE_UNIT * _SHRINKAGE * np.log(yes / no) / 2)
            fern["votes"] = votes.clip(0, lib.LPD_MAX_VOTE)
            sums = [total + fern["votes"][leaf] for total, leaf in zip(sums, leaves)]
        stage["floor"] = _floor(sums[0][alive[0]], sums[1][alive[1]], pass_rate)
        alive = [live & (total >= stage["floor"]) for total, live in zip(sums, alive)]
        stages = np.concatenate([stages, stage])
    return stages


def score(stages: np.ndarray, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's sum of votes, and whether it clears every floor."""
    sums, alive = np.zeros(samples.shape[1], np.int32), np.ones(samples.shape[1], bool)
    for stage in stages:
        for fern in stage["ferns"]:
            sums += fern["votes"][_leaves(fern["tests"], samples)]
        alive &= sums >= stage["floor"]
    return sums, alive


def _leaves(tests: np.ndarray, samples: np.ndarray) -> np.ndarray:
    leaves = np.zeros(samples.shape[1], np.uint8)
    for first, second, threshold in tests.tolist():
        leaves = 2 * leaves + ((samples[first] - samples[second]).view(np.int8) > threshold)
    return leaves


def _weights(wrongness: np.ndarray, alive: np.ndarray) -> np.ndarray:
    """Samples that are out carry no weight, unless none is left."""
    alive = alive if alive.any() else ~alive
    weights = np.exp(np.minimum(wrongness - wrongness[alive].max(), 0) / _VOTE_UNIT) * alive
    for _ in range(3):
        weights = np.minimum(weights, _HEAVIEST * weights[alive].mean())
    return np.asarray(weights / weights.sum())


def _floor(positives: np.ndarray, negatives: np.ndarray, pass_rate: float) -> int:
    """Whatever the rate asked for, one stage never costs more than a twentieth of the positives."""
    wanted = np.quantile(negatives, 1 - pass_rate) + 1 if len(negatives) and pass_rate < 1 else 0
    return int(min(wanted, np.quantile(positives, 0.05))) if len(positives) else 0


def _choose_tests(
    classes: tuple[np.ndarray, np.ndarray], drawn: list[np.ndarray], pairs: np.ndarray
) -> tuple[list[tuple[int, int, int]], np.ndarray]:
    """Greedily, the tests that leave the least Bhattacharyya overlap; and the pairs, the most useful first."""
    columns = {
        feature: np.concatenate([samples[feature].take(chosen) for samples, chosen in zip(classes, drawn)])
        for feature in np.unique(pairs).tolist()
    }
    bins = [(columns[first] - columns[second] + np.uint8(127)) >> 1 for first, second in pairs.tolist()]
    cell = np.repeat([0, 1], [len(chosen) for chosen in drawn])  # 2 * leaf + class
    tests = []
    for depth in range(lib.LPD_FERN_DEPTH):
        start, size = cell * _BINS, _BINS * 2 << depth
        counts = np.array([np.bincount(start + row, minlength=size) for row in bins], np.float32)
        below = counts.reshape(len(pairs), -1, 2, _BINS).cumsum(3)
        overlap = sum(
            np.sqrt((side[:, :, 0] + 2) * (side[:, :, 1] + 2)).sum(1) for side in (below, below[..., -1:] - below)
        )
        best, last_bin = divmod(int(np.argmin(overlap)), _BINS)
        tests.append((int(pairs[best, 0]), int(pairs[best, 1]), min(2 * last_bin - 126, 127)))
        cell = (cell >> 1 << 2) + 2 * (bins[best] > last_bin) + (cell & 1)
    return tests, np.argsort(np.min(overlap, axis=1), kind="stable")
