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
from ..boosting import floors_keeping, grow, score
from ..job import Job
from ..records import view_count
from ..render import Stock, decoy_tile, real_tile, rendered_tile, street
from .ferns import boosting, draw_pairs, mine_windows, plate_windows
from .mining import NO_PLATE, PLATE, REHEARSED, mine_samples
from .model import Cascade, Refiner
from .network import Network, geometry_loss
from .network_trainer import NetworkTrainer
from .rounds import TrainState, run_rounds

ROUNDS, STEPS, PEAK_RATE, POOL = 8, 120, 2e-4, 60000
NEW_STAGES = 8
_KEPT_WINDOWS, _FINALLY_KEPT = 0.8, 0.7  # of those on the site's plates: by the old stages, and by all
# The margins that the site's plates are raised to, and its false boxes lowered to. Lowering costs other plates, so it
# goes no further than it must, and is left to the judge.
_PLATE_MARGIN, _FALSE_MARGIN = 4.0, -0.5


def adapt(job: Job, base: Cascade, stock: Stock, has_plates: bool) -> Cascade:
    if has_plates:
        (ferns,) = job.stage("ferns", lambda: [_adapt_ferns(job, base.ferns, stock)])
        base = replace(base, ferns=ferns)
    state = TrainState(base, _trainer(base.scout, math.inf), _trainer(base.judge, _FALSE_MARGIN))
    mine = partial(_mine, job, stock, has_plates)
    run_rounds(job, state, mine, ROUNDS, job.scaled(STEPS), PEAK_RATE)
    return state.model()


def _adapt_ferns(job: Job, ferns: np.ndarray, stock: Stock) -> np.ndarray:
    """Lowers the floors until most of the site's plates pass, then adds stages that rank them well."""
    rng, count = job.rng("ferns"), job.scaled(5000, 200)
    own, own_views = plate_windows(real_tile(rng, stock) for _ in range(count))
    general, general_views = plate_windows(rendered_tile(rng, stock) for _ in range(count))
    ferns = ferns[: lib.LPD_MAX_STAGES - NEW_STAGES].copy()
    tiers = range(ferns["floors"].shape[1])
    general_kept = [score(ferns, general, tier)[1].mean() for tier in tiers]
    lowered = floors_keeping(ferns, own, np.full(ferns["floors"].shape, _KEPT_WINDOWS))
    ferns["floors"] = np.minimum(ferns["floors"], lowered)
    negatives = mine_windows(ferns, [street(rng, stock) for _ in range(count // 5)], 4 * count, rng)
    positives, views = np.hstack([own, general]), np.concatenate([own_views, general_views]) % view_count(ferns)
    grown = grow(ferns, positives, negatives, NEW_STAGES, draw_pairs, rng, boosting(job, 900), views)
    # The new floors shut the clutter out again, as far as they can without costing plates.
    wanted = (own, [_FINALLY_KEPT for _ in tiers]), (general, general_kept)
    floors = [floors_keeping(grown, x, np.linspace(1, kept, len(grown)), len(ferns)) for x, kept in wanted]
    grown["floors"] = np.minimum(*floors)
    return grown


def _mine(job: Job, stock: Stock, has_plates: bool, model: Cascade, rng: np.random.Generator) -> list[np.ndarray]:
    site = [street] * job.scaled(120, 10) + [real_tile] * job.scaled(300, 10) * has_plates
    general = [rendered_tile] * job.scaled(450, 10) + [decoy_tile] * job.scaled(150, 10)
    taught, held = (mine_samples(model, (draw(rng, stock) for draw in kinds), rng) for kinds in (site, general))
    for samples in held:
        samples["label"], samples["error"] = REHEARSED, 0
    return [np.concatenate(pair, dtype=pair[0].dtype) for pair in zip(taught, held)]


def _trainer(refiner: Refiner, false_margin: float) -> NetworkTrainer:
    return NetworkTrainer(Network.of(refiner), POOL, partial(_loss, Network.of(refiner), false_margin), decay=0)


def _loss(teacher: Network, false_margin: float, corners: Tensor, margins: Tensor, samples: np.ndarray) -> Tensor:
    with torch.no_grad():
        old_corners, old_margins = teacher(samples["crop"])
    labels = torch.from_numpy(samples["label"].copy())
    wanted = torch.where(labels == PLATE, old_margins.clamp(min=_PLATE_MARGIN), old_margins)
    wanted = torch.where(labels == NO_PLATE, old_margins.clamp(max=false_margin), wanted)
    drift = functional.smooth_l1_loss(corners, old_corners, reduction="none", beta=0.015).mean((1, 2))
    geometry = torch.where((labels == REHEARSED) | (labels == NO_PLATE), drift, geometry_loss(corners, samples))
    return 0.3 * functional.smooth_l1_loss(margins, wanted) + 8 * geometry.mean()
