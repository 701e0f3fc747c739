"""The cascade's training, stage by stage."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Callable

import numpy as np
import torch

from ..job import Job
from ..render import Scene, Stock, close_up, decoy_tile, lookalike_tile, real_tile, rendered_tile, scrap, street
from ..report import choose_threshold
from .adapting import adapt
from .ferns import train_ferns, with_tiers
from .mining import mine_samples
from .model import Cascade, Lens
from .network import Network
from .network_trainer import NetworkTrainer
from .rounds import TrainState, run_rounds
from .verdict import quantising_note, with_extent, with_svm

SCOUT = Lens(56, 32, 0.875, 1), ((16, 1), (16, 2), (32, 2), (32, 1), (48, 2), (64, 1))
JUDGE = Lens(80, 48, 0.85, 1.1, 0.4, 0.9), ((16, 1), (32, 2), (48, 2), (48, 1), (64, 2), (64, 1), (96, 1))
ROUNDS, STEPS, PEAK_RATE, POOL = 250, 800, 5e-3, 300000
_FEWEST_ROUNDS = 10
# The scenes of one round.
_MIX: tuple[tuple[Callable[[np.random.Generator, Stock], Scene], int], ...] = (
    (real_tile, 1400), (rendered_tile, 1300), (close_up, 200), (decoy_tile, 480), (lookalike_tile, 380),
    (street, 1100), (partial(street, complete=False), 450), (scrap, 1000),
)  # fmt: skip


def train(job: Job) -> bytes:
    torch.set_num_threads(1)  # the other core mines; and the result then does not depend on the core count
    torch.manual_seed(job.seed)
    stock = Stock(job.pictures, job.loose)
    if job.base:
        has_plates = stock.host(job.rng("any"), 0) is not None
        model = adapt(job, Cascade.read(job.base), stock, has_plates)
    else:
        model = _train_afresh(job, stock)
    threshold = choose_threshold(model.file(), job.val, false_cost=2.5, default=model.threshold)
    return replace(model, threshold=threshold).file()


def _train_afresh(job: Job, stock: Stock) -> Cascade:
    (ferns,) = job.stage("ferns", lambda: [train_ferns(job, stock)])
    # At a low effort, rounds get shorter rather than fewer.
    rounds, share = job.scaled(ROUNDS, _FEWEST_ROUNDS), min(job.effort * ROUNDS / _FEWEST_ROUNDS, 1)
    scout, judge = (
        NetworkTrainer(Network(*design), round(POOL * min(job.effort + 0.1, 1))) for design in (SCOUT, JUDGE)
    )
    state = TrainState(Cascade(ferns, scout.refiner(), judge.refiner()), scout, judge)
    run_rounds(job, state, partial(_mine, stock, share), rounds, max(round(STEPS * share), 1), PEAK_RATE)
    model = Cascade(with_tiers(job, stock, ferns), scout.refiner(), with_svm(judge, job.rng("svm")))
    if job.val:
        _, samples = _mine(Stock(job.val), share, model, job.rng("quantising"))
        job.notes.append(quantising_note(judge, samples))
    return with_extent(model, (picture for picture in job.val if set(job.loose).isdisjoint(picture.path.parents)))


def _mine(stock: Stock, share: float, model: Cascade, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return mine_samples(
        model, (draw(rng, stock) for draw, count in _MIX for _ in range(max(round(share * count), 20))), rng
    )
