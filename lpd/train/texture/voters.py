"""The ensemble, by bootstrapping and boosting by filtering (the paper's Fig. 3)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ...errors import LabelError
from ..job import Job, progress
from .core import LEVELS, PATTERN_VALUES, YES, ScoreMap, classifier_record, margins
from .svms import Space, expansion, polish, reduce, solve
from .views import View

# For each voter, the vectors in its reduced set and the share of plate patterns that it may turn down.
VOTERS = (48, 0.035), (48, 0.03)
PLATE_PATTERNS = 3000
NEW_NEGATIVES = 3000
_POOL = 70  # times as many patterns polish the reduced set, at far less cost for each than in the solver
_EDGE = 0.7  # cells on either side of a label's outline that could be either class
_LEAST_NEGATIVES = 50


class Voter(NamedTuple):
    record: bytes
    negatives: np.ndarray  # that it was trained on
    note: str


def train_voters(job: Job, views: Sequence[View]) -> list[bytes]:
    """SVM records. Each voter learns every plate pattern against what all the earlier ones mistake for one."""
    plates = _plate_patterns(job.rng("plate patterns"), views, _POOL * job.scaled(PLATE_PATTERNS, 300))
    voters: list[Voter] = []
    for number in range(len(VOTERS)):
        record, negatives, note = job.stage(f"voter-{number + 1}", partial(_next_voter, job, views, plates, voters))
        voter = Voter(record.tobytes(), negatives, str(note))
        if not voter.record:
            break
        voters.append(voter)
        job.notes.append(voter.note)
    if not voters:
        raise LabelError("the pictures show nothing but plates: add some with surroundings, or with no plate")
    return [voter.record for voter in voters]


def _next_voter(job: Job, views: Sequence[View], plates: np.ndarray, earlier: Sequence[Voter]) -> Voter:
    rng, wanted = job.rng("voter", len(earlier)), job.scaled(NEW_NEGATIVES, 300)
    pool = _mistakes(rng, views, [voter.record for voter in earlier], _POOL * wanted)
    if len(pool) < _LEAST_NEGATIVES:
        return Voter(b"", pool, "")
    kept = rng.permutation(earlier[-1].negatives)[::2] if earlier else pool[:0]
    negatives, positives = np.concatenate([pool[:wanted], kept]), plates[: job.scaled(PLATE_PATTERNS, 300)]
    space = Space.of(np.concatenate([positives, negatives]))
    full = expansion(space, solve(space, positives, negatives))

    # The ends of the shuffled pools are held out, for the report.
    (plates, held_plates), (pool, held_others) = (np.split(part, [len(part) * 19 // 20]) for part in (plates, pool))
    (count, loss), steps = VOTERS[len(earlier)], job.scaled(4000, 500)
    reduced = reduce(rng, full, np.concatenate([plates[: 4 * wanted], pool[: 4 * wanted], kept]), count, steps)
    polished = polish(rng, reduced, plates, np.concatenate([np.resize(pool, plates.shape), kept]), 4 * steps)
    record = replace(polished, bias=polished.bias - np.quantile(polished.margins(plates), loss)).record()

    held = np.concatenate([held_plates, held_others])
    results = full.margins(held), margins(reduced.record(), held), margins(record, held)
    passed = [np.mean(m[len(held_plates) :] > np.quantile(m[: len(held_plates)], loss)) for m in results]
    note = (
        f"Voter {len(earlier) + 1}: {len(full.vectors)} support vectors reduced to {count}, with the same answer for "
        f"{np.mean((results[0] >= 0) == (results[1] >= 0)):.1%} of held-out patterns. Keeping {1 - loss:.1%} "
        f"of plate patterns passes {passed[0]:.1%} of the others in full, {passed[1]:.1%} reduced, "
        f"{passed[2]:.1%} polished."
    )
    return Voter(record, negatives, note)


def some_cells(rng: Generator, mask: np.ndarray, most: float) -> np.ndarray:
    """Up to about `most` random (y, x) where the mask is set."""
    cells = np.flatnonzero(mask)
    chosen = rng.choice(cells, min(int(most + rng.random()), len(cells)), replace=False)
    return np.column_stack(np.unravel_index(chosen, mask.shape))


def _plate_patterns(rng: Generator, views: Sequence[View], count: int) -> np.ndarray:
    scores, plates = ScoreMap(classifier_record()), [view for view in views if view.plate is not None]
    found = [scores.start(v.pixels).patterns(some_cells(rng, v.depth() > _EDGE, count / len(plates))) for v in plates]
    if not sum(map(len, found)):
        raise LabelError("the texture method needs plates in colour, and DATA holds none")
    return rng.permutation(np.concatenate(found))


def _mistakes(rng: Generator, views: Sequence[View], voters: Sequence[bytes], count: int) -> np.ndarray:
    """Up to `count` shuffled patterns off the plates to which every voter says yes.

    A view gives a limited number, so that one blue wall cannot crowd out the rest.
    """
    scores, share = ScoreMap(classifier_record(voters)), count / len(views)
    found = [np.empty((0, PATTERN_VALUES), np.uint8)]
    for view in progress(views, "bootstrap"):
        # On coarser levels a plate is too small to have an outline worth learning.
        for level, votes in enumerate(scores.start(view.pixels).votes(LEVELS if view.plate is None else 1)):
            depth = view.depth(level)
            wrong = (votes >= YES) & (depth < -_EDGE)
            most = share * (6 if voters else 1) / 2**level
            cells = [some_cells(rng, wrong & (depth <= -5), most), some_cells(rng, wrong & (depth > -5), share / 4)]
            found.append(scores.patterns(np.concatenate(cells), level))
    return rng.permutation(np.concatenate(found))[:count]
