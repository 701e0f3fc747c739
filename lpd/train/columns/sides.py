"""Ferns that move a candidate's sides onto the plate's: least-squares boosting on the same Haar-like filters."""

from __future__ import annotations

import numpy as np

from ..._native import lib
from ..boosting import DrawPairs, leaves_of
from ..records import STAGE

_SHRINKAGE = 0.4
_LARGEST_PULL = 0.2  # of a box's side: a wrong label must not take over
_PRIOR = 20  # samples in each leaf that ask for no move


def fit_sides(
    features: np.ndarray,
    moves: np.ndarray,
    stage_count: int,
    draw_pairs: DrawPairs,
    rng: np.random.Generator,
    *,
    pool: int = 700,
    batch: int = 5000,
) -> tuple[np.ndarray, ...]:
    """The stages for each row of `moves`. Each stage chooses among `pool` tests, by `batch` samples."""
    sides, left = np.zeros((len(moves), stage_count), STAGE), moves.astype(np.float32)
    for stages in sides.T:
        drawn, pairs = np.sort(rng.integers(features.shape[1], size=batch)), draw_pairs(rng, pool)
        differences = np.array([_difference(features, *pair).take(drawn) for pair in pairs.tolist()])
        thresholds = differences[np.arange(pool), rng.integers(batch, size=pool)]
        answers = (differences > thresholds[:, None]).astype(np.float32)
        tests = np.column_stack([pairs, thresholds])
        for ferns, wanted in zip(stages["ferns"], left):
            for fern in ferns:
                pulls = wanted.clip(-_LARGEST_PULL, _LARGEST_PULL)
                fern["tests"] = tests[_choose(answers, pulls[drawn])]
                leaves = leaves_of(fern["tests"], features)
                means = np.bincount(leaves, pulls, 16) / (np.bincount(leaves, minlength=16) + _PRIOR)
                votes = np.rint(lib.LPD_VOTES_PER_SIDE * _SHRINKAGE * means)
                fern["votes"] = lib.LPD_STILL_VOTE + votes
                wanted -= (votes / lib.LPD_VOTES_PER_SIDE)[leaves]
    return tuple(sides)


def _difference(features: np.ndarray, first: int, second: int) -> np.ndarray:
    return np.asarray((features[first] - features[second]).view(np.int8))


def _choose(answers: np.ndarray, pulls: np.ndarray) -> list[int]:
    """Greedily, the rows of `answers` whose leaves explain the most of `pulls`."""
    leaves, chosen = np.ones((1, len(pulls)), np.float32), []
    for _ in range(lib.LPD_FERN_DEPTH):
        terms = np.vstack([leaves, leaves * pulls])
        yes = answers @ terms.T
        halves = (np.hsplit(half, 2) for half in (yes, terms.sum(1) - yes))
        chosen.append(int(np.argmax(sum((sums**2 / (counts + _PRIOR)).sum(1) for counts, sums in halves))))
        leaves = np.vstack([leaves * answers[chosen[-1]], leaves * (1 - answers[chosen[-1]])])
    return chosen
