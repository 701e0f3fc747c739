"""Adapts a model to a site without the data that it was trained on.

Only what the model gets wrong at the site pulls on it. Everywhere else, and on rendered scenes of all kinds of
plate, it is held to what it said before.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..._native import lib
from ..boosting import grow, score
from ..job import Job
from ..render import Stock, decoy_tile, real_tile, rendered_tile, street
from .ferns import draw_pairs, mine_windows, plate_windows
from .harvest import NO_PLATE, PLATE, REHEARSED, harvest
from .learner import Learner
from .model import Cascade, Refiner
from .network import Network, geometry_loss
from .rounds import Course, run_rounds

ROUNDS, STEPS, PEAK_RATE, POOL = 8, 120, 2e-4, 60000
NEW_STAGES = 8
# The margins that the site's plates are raised to, and its false boxes lowered to. Lowering costs other plates, so it
# goes no further than it must, and is left to the judge.
_PLATE_MARGIN, _FALSE_MARGIN = 4.0, -0.5


def adapt(job: Job, base: Cascade, stock: Stock, has_plates: bool) -> Cascade:
    if has_plates:
        base = replace(base, ferns=job.stage("ferns", partial(_adapt_ferns, job, base.ferns, stock)))
    course = Course(base, _learner(base.scout, math.inf), _learner(base.judge, _FALSE_MARGIN))
    reap = partial(_reap, job, stock, has_plates)
    return run_rounds(job, course, reap, ROUNDS, job.scaled(STEPS), PEAK_RATE).current()


def _adapt_ferns(job: Job, ferns: np.ndarray, stock: Stock) -> np.ndarray:
    """Lowers the floors until most of the site's plates pass, then adds stages that rank them well."""
    rng, count = job.rng("ferns"), job.scaled(5000, 200)
    own = plate_windows(real_tile(rng, stock) for _ in range(count))
    general = plate_windows(rendered_tile(rng, stock) for _ in range(count))
    ferns, sums = ferns[: lib.LPD_MAX_STAGES - NEW_STAGES].copy(), np.zeros(own.shape[1], np.int32)
    for index in range(len(ferns)):
        sums += score(ferns[index : index + 1], own)[0]
        ferns["floor"][index] = min(ferns["floor"][index], np.quantile(sums, 0.2))
    negatives = mine_windows(ferns, [street(rng, stock) for _ in range(count // 5)], 4 * count, rng)
    rates = [0.85] * NEW_STAGES
    return grow(ferns, np.hstack([own, general]), negatives, rates, draw_pairs, rng, pool=job.scaled(900, 100))


def _reap(job: Job, stock: Stock, has_plates: bool, model: Cascade, rng: np.random.Generator) -> list[np.ndarray]:
    site = [street] * job.scaled(120, 10) + [real_tile] * job.scaled(300, 10) * has_plates
    general = [rendered_tile] * job.scaled(450, 10) + [decoy_tile] * job.scaled(150, 10)
    taught, held = (harvest(model, (draw(rng, stock) for draw in kinds), rng) for kinds in (site, general))
    for samples in held:
        samples["label"], samples["error"] = REHEARSED, 0
    return [np.concatenate(pair, dtype=pair[0].dtype) for pair in zip(taught, held)]


def _learner(refiner: Refiner, false_margin: float) -> Learner:
    return Learner(Network.of(refiner), POOL, partial(_loss, Network.of(refiner), false_margin), decay=0)


def _loss(teacher: Network, false_margin: float, corners: Tensor, margins: Tensor, samples: np.ndarray) -> Tensor:
    with torch.no_grad():
        old_corners, old_margins = teacher(samples["crop"])
    labels = torch.from_numpy(samples["label"].copy())
    wanted = torch.where(labels == PLATE, old_margins.clamp(min=_PLATE_MARGIN), old_margins)
    wanted = torch.where(labels == NO_PLATE, old_margins.clamp(max=false_margin), wanted)
    drift = functional.smooth_l1_loss(corners, old_corners, reduction="none", beta=0.015).mean((1, 2))
    geometry = torch.where((labels == REHEARSED) | (labels == NO_PLATE), drift, geometry_loss(corners, samples))
    return 0.3 * functional.smooth_l1_loss(margins, wanted) + 8 * geometry.mean()
