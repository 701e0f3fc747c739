"""Trains one look: AdaBoost on candidates from the core, in rounds of mined non-plates, and then its moves."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...errors import LabelError
from ..boosting import NO_STAGES, Boosting, floors_keeping, grow, score
from ..job import Job
from ..render import Scene
from .filters import drawing
from .model import Look, Model
from .samples import PLATE_IOU, Rates, gather
from .sides import fit_sides


class Plan(NamedTuple):
    scene_share: float  # for the first round
    rates: Rates
    rounds: tuple[int, ...]  # the stages added in each
    plate_iou: float  # AdaBoost learns from candidates over this,
    other_iou: float  # and under this
    loss: float  # the share of the plates that all the floors together may cost
    side_stages: int


PLANS = (
    Plan(0.35, Rates(0.8, 0.25, 0.6), (10, 22), 0.55, 0.3, 0.04, 6),
    Plan(0.5, Rates(0.8, 0.4, 0.7), (16, 32), 0.6, 0.3, 0.04, 14),
    Plan(1, Rates(0.5, 0.6, 2), (32, 64), 0.62, 0.42, 0.03, 12),
)
_MINING = 3  # times the first round's rate for the background
_MOVABLE_IOU = 0.33


def train_look(job: Job, model: Model, scenes: Sequence[Scene], number: int, more_filters: bool) -> Look:
    plan, rng, draw = PLANS[number], job.rng("look", number), drawing(number, more_filters)

    def some_scenes() -> list[Scene]:
        return [scene for scene in scenes if rng.random() < plan.scene_share]

    samples = gather(model, some_scenes(), number, number, plan.rates, rng)
    plates, clear = samples.features_of(samples.ious >= PLATE_IOU), samples.features_of(samples.ious >= plan.plate_iou)
    others = samples.features_of(samples.ious < plan.other_iou)
    if not (clear.size and others.size):
        raise LabelError("too few candidates to learn from: give more pictures, or a greater --effort")
    stages, batch = NO_STAGES, min(job.scaled(3500, 500), 8000)
    for count in plan.rounds:
        if len(stages):
            rates = Rates(0, plan.rates.near_misses, _MINING * plan.rates.background)
            mined = gather(model.with_look(number, Look(stages)), some_scenes(), number, number + 1, rates, rng)
            hard = others.compress(score(stages, others)[1], 1), mined.features_of(mined.ious < plan.other_iou)
            others = np.hstack(hard) if any(part.size for part in hard) else others
        passed = clear.compress(score(stages, clear)[1], 1)
        stages = grow(stages, passed if passed.size else clear, others, count, draw, rng, Boosting(300, batch))
        kept = (1 - plan.loss / sum(plan.rounds)) ** np.arange(1, len(stages) + 1)
        stages["floors"] = floors_keeping(stages, plates, kept[:, None])

    movable = samples.ious >= _MOVABLE_IOU
    movable &= samples.tight | ~(movable & samples.tight).any()
    moves = samples.moves[:, movable]
    return Look(stages, fit_sides(samples.features_of(movable), moves, plan.side_stages, draw, rng, batch=batch))
