"""Trains a `columns` model: the bounds of a plate's shape, three looks in turn, and the scale of the scores."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Callable

import numpy as np
from sklearn.linear_model import LogisticRegression

from ..._native import lib
from ...detector import Detector
from ...evaluate import evaluate, iou_matrix
from ...labels import Picture
from ..job import Job
from ..render import Scene
from ..report import choose_threshold
from .candidates import classify_candidates
from .looks import train_look
from .model import Look, Model, Pairing
from .probe import Probe
from .samples import PLATE_IOU, Truth, make_scenes

_KEPT_PLATE_PAIRS = 0.92
_LEAST_IOU = 0.46  # a little under PLATE_IOU, since the moved box is itself a little off
_SURVEYED_SCENES = 1500
_MOST_REACH = 1200
_GENTLE_GAIN = 0.1  # keeps every score clear of 0 and 1, so that its evidence can be read back


def train(job: Job) -> bytes:
    return train_from(job, Model(), lru_cache(None)(partial(make_scenes, job))).file()


def train_from(job: Job, model: Model, scenes: Callable[[], list[Scene]], more_filters: bool = True) -> Model:
    """Keeps `model`'s switches and tolerances, and learns the rest. `scenes` is called only by stages not yet saved."""

    def learn_look(so_far: Model, number: int) -> list[np.ndarray]:
        look = train_look(job, so_far, scenes(), number, more_filters)
        return [look.verdict, *look.sides]

    shapes = job.stage("columns shapes", lambda: learn_shapes(model, scenes()))
    model = model._replace(pairing=Pairing(*map(int, shapes)))
    for number in range(lib.LPD_LOOKS):
        verdict, *sides = job.stage(f"columns look {number + 1}", partial(learn_look, model, number))
        model = model.with_look(number, Look(verdict, tuple(sides)))
    pictures = job.val or job.pictures[:: len(job.pictures) // 500 + 1]
    model = with_last_floor(model, pictures)
    model = with_odds(model._replace(voting=model.voting._replace(least_iou=_LEAST_IOU)), pictures)
    least, reach = model.pairing.least_aspect / 100, model.pairing.reach_share / 100
    job.notes.append(f"Candidates are at least {least} times as wide as tall, and reach {reach} column heights.")
    return model._replace(threshold=choose_threshold(model.file(), job.val))


def learn_shapes(model: Model, scenes: Sequence[Scene]) -> Pairing:
    """The least aspect and the reach that keep nearly all the pairs that lie on a plate."""
    probe = Probe(model._replace(pairing=model.pairing._replace(least_aspect=0, reach_share=_MOST_REACH)))
    found: list[np.ndarray] = []

    def visit(truth: Truth, candidates: np.ndarray) -> None:
        found.extend(candidates[iou_matrix(truth.plates, probe.pairs(candidates)).max(0) >= PLATE_IOU])

    for scene in scenes[:: len(scenes) // _SURVEYED_SCENES + 1]:
        probe.search(scene.pixels, {0: partial(visit, Truth(scene))})
    if not found:
        return model.pairing
    pairs = np.array(found)
    widths, heights = 100.0 * pairs["box"][:, 2], pairs["box"][:, 3]
    least, reach = np.quantile(widths / heights, 0.005), np.quantile(widths / (heights - pairs["drop"]), 0.98)
    return model.pairing._replace(least_aspect=int(least), reach_share=int(np.clip(reach, 100, _MOST_REACH)))


def with_last_floor(model: Model, pictures: Sequence[Picture]) -> Model:
    """Raises the last floor as far as leaves most of the pairs on these pictures' plates accepted."""
    verdicts = classify_candidates(model, pictures)
    scores = verdicts.scores[verdicts.pair_ious >= PLATE_IOU]
    stages = model.looks[-1].verdict.copy()
    stages["floors"][-1] += max(int(np.quantile(scores, 1 - _KEPT_PLATE_PAIRS)) - 1, 0) if len(scores) else 0
    return model.with_look(lib.LPD_LOOKS - 1, model.looks[-1]._replace(verdict=stages))


def with_odds(model: Model, pictures: Sequence[Picture]) -> Model:
    """Platt's scaling, so that a score is about the chance that its box is a plate."""
    gentle = model._replace(voting=model.voting._replace(gain=_GENTLE_GAIN, bias=0))
    complete = {picture.path for picture in pictures if picture.complete}
    detections = evaluate(Detector(gentle.file(), threshold=0), pictures).detections
    counted = [d for d in detections if d.correct or d.path in complete]
    if len({d.correct for d in counted}) < 2:
        return model
    scores = np.array([[d.score] for d in counted]).clip(max=1 - 1e-6)
    fit = LogisticRegression().fit(np.log(scores / (1 - scores)) / _GENTLE_GAIN, [d.correct for d in counted])
    gain, bias = round(fit.coef_.item(), 3), round(fit.intercept_.item(), 3)
    return model._replace(voting=model.voting._replace(gain=gain, bias=bias)) if gain > 0 else model
