"""The cascade's training, stage by stage."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
import torch

from ..job import Job
from ..render import Stock, close_up, decoy_tile, real_tile, rendered_tile, street
from ..report import choose_threshold
from .adapting import adapt
from .ferns import rank_ferns, tightened, train_ferns
from .harvest import harvest
from .learner import Learner
from .model import Cascade, Lens
from .network import Network
from .rounds import Course, run_rounds
from .verdict import quantising_note, with_extent, with_svm

SCOUT = Lens(56, 32, 0.875, 1), ((16, 1), (16, 2), (32, 2), (48, 2), (64, 1))
JUDGE = Lens(64, 40, 0.73, 0.85, 0.52, 1.15), ((16, 1), (32, 2), (32, 1), (64, 2), (64, 1), (64, 2), (96, 1))
ROUNDS, STEPS, PEAK_RATE, POOL = 80, 400, 3e-3, 240000
# The scenes of one round.
_MIX = ((real_tile, 1050), (rendered_tile, 950), (close_up, 60), (decoy_tile, 550), (street, 750))


def train(job: Job) -> bytes:
    torch.set_num_threads(1)  # the other core mines; and the result then does not depend on the core count
    torch.manual_seed(job.seed)
    stock = Stock(job.pictures, job.loose)
    if job.base:
        has_plates = stock.host(job.rng("any"), 0) is not None
        model = adapt(job, Cascade.read(job.base), stock, has_plates)
    else:
        model = _train_afresh(job, stock)
    return replace(model, threshold=choose_threshold(model.file(), job.val, default=model.threshold)).file()


def _train_afresh(job: Job, stock: Stock) -> Cascade:
    ferns = job.stage("ferns", partial(train_ferns, job, stock))
    # Under a tenth of the effort, rounds get shorter rather than fewer.
    rounds, share = job.scaled(ROUNDS, ROUNDS // 10), min(10 * job.effort, 1)
    scout, judge = (Learner(Network(*design), round(POOL * min(job.effort + 0.1, 1))) for design in (SCOUT, JUDGE))
    course = Course(Cascade(ferns, scout.refiner(), judge.refiner()), scout, judge)
    course = run_rounds(job, course, partial(_reap, stock, share), rounds, max(round(STEPS * share), 1), PEAK_RATE)
    ferns = job.stage("ranking", partial(rank_ferns, job, stock, ferns))
    model = Cascade(tightened(ferns), course.scout.refiner(), with_svm(course.judge, job.rng("svm")))
    if job.val:
        _, samples = _reap(Stock(job.val), share, model, job.rng("quantising"))
        job.notes.append(quantising_note(course.judge, samples))
    return with_extent(model, (picture for picture in job.val if set(job.loose).isdisjoint(picture.path.parents)))


def _reap(stock: Stock, share: float, model: Cascade, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return harvest(model, (draw(rng, stock) for draw, count in _MIX for _ in range(max(round(share * count), 20))), rng)
