"""Training scenes, and the candidates in them, labelled by their overlap with the true boxes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..._native import lib
from ...evaluate import iou_matrix
from ..job import Job, progress
from ..render import Kind, Scene, Stock, decoy_tile, real_tile, rendered_tile, street
from ..render.scene import roll_of
from .model import Model
from .probe import Probe

PLATE_IOU = 0.5  # from here up a candidate is a plate
NEAR_IOU = 0.15  # from here up it is a near miss
UNSURE_IOU = 0.05  # with an ignored plate, from here up it is nothing
_MOST_ROLL = 10  # degrees
_SCENES = ((real_tile, 10000), (rendered_tile, 3000), (decoy_tile, 1200), (street, 1200))


class Samples(NamedTuple):
    """The last axis of each array runs over the samples."""

    features: np.ndarray
    ious: np.ndarray  # with the nearest plate
    moves: np.ndarray  # that take the left, top, right and bottom out to that plate's, in widths and heights
    tight: np.ndarray  # whether that plate's box is

    def features_of(self, chosen: np.ndarray) -> np.ndarray:
        return self.features.compress(chosen, 1)


class Rates(NamedTuple):
    """Of the n candidates of a kind in one pass, about rate * sqrt(n) are taken: one fence must not fill the set."""

    plates: float
    near_misses: float
    background: float


def make_scenes(job: Job) -> list[Scene]:
    stock, rng = Stock(job.pictures, job.loose), job.rng("scenes")
    makers = [make for make, count in _SCENES for _ in range(job.scaled(count, 20))]
    scenes = (_upright(make(rng, stock)) for make in progress(makers, "scenes"))
    return [
        scene
        for scene in chain(scenes, _whole_pictures(stock, job.scaled(3000, 20), rng))
        if min(scene.pixels.shape) >= lib.LPD_MIN_PLATE
    ]


def _upright(scene: Scene) -> Scene:
    """No upright box fits a rolled plate, so it would only teach that clutter is a plate."""
    return scene._replace(marks=[m.ignored() if abs(roll_of(m.corners)) > _MOST_ROLL else m for m in scene.marks])


def _whole_pictures(stock: Stock, draws: int, rng: Generator) -> list[Scene]:
    """As they were taken: Otsu's threshold, and so the columns, depend on all that a picture holds."""
    sources = {id(source): source for source in (stock.complete(rng) for _ in range(draws)) if source}
    return [Scene(np.asarray(source.image), source.marks, True) for source in sources.values()]


class Truth:
    """A scene's marks, as boxes."""

    def __init__(self, scene: Scene) -> None:
        marks = [mark for mark in scene.marks if mark.kind is not Kind.DECOY]
        corners = np.array([mark.corners for mark in marks], np.float32).reshape(-1, 4, 2)
        boxes = np.concatenate([corners.min(1), corners.max(1) - corners.min(1)], 1)
        kinds = np.array([mark.kind for mark in marks], int)
        self.ignored = boxes[kinds == Kind.IGNORED]
        # An empty box comes first, so that every candidate has a nearest plate.
        self.plates = np.concatenate([np.zeros((1, 4), np.float32), boxes[kinds <= Kind.LOOSE]])
        self.tight = np.append(False, kinds[kinds <= Kind.LOOSE] != Kind.LOOSE)


def gather(model: Model, scenes: Sequence[Scene], look: int, passed: int, rates: Rates, rng: Generator) -> Samples:
    """The features for `look` of candidates that have passed so many looks. Only complete scenes give non-plates."""
    probe = Probe(model)
    parts = [(np.zeros((lib.lpd_look_features(look), 0), np.uint8), np.zeros(0), np.zeros((4, 0)), np.zeros(0, bool))]

    def visit(truth: Truth, complete: bool, candidates: np.ndarray) -> None:
        candidates = candidates[candidates["looks_passed"] == passed]
        if len(truth.ignored):
            candidates = candidates[iou_matrix(truth.ignored, probe.boxes(candidates)).max(0) < UNSURE_IOU]
        if not len(candidates):
            return
        ious = iou_matrix(truth.plates, probe.boxes(candidates) if look else probe.pairs(candidates))
        best = ious.max(0)
        kinds = (best < PLATE_IOU).astype(int) + (best < NEAR_IOU)
        odds = np.multiply(rates, (1, complete, complete)) / np.sqrt(np.bincount(kinds, minlength=3) + 1e-9)
        taken = np.flatnonzero(rng.random(len(kinds)) < odds[kinds])
        if len(taken):
            nearest = ious[:, taken].argmax(0)
            moves = moves_to(probe.boxes(candidates[taken]), truth.plates[nearest])
            parts.append((probe.features(look, candidates[taken]), best[taken], moves, truth.tight[nearest]))

    for scene in progress(scenes, "candidates"):
        if scene.complete or rates.plates:
            probe.search(scene.pixels, {passed: partial(visit, Truth(scene), scene.complete)})
    features, *rest = zip(*parts)
    return Samples(_side_by_side(features), *(np.concatenate(arrays, -1) for arrays in rest))


def _side_by_side(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Joins a few parts at a time, since turning one large array misses the cache for every byte."""
    some = range(0, len(parts), 64)
    return np.hstack([np.ascontiguousarray(np.vstack([part.T for part in parts[i : i + 64]]).T) for i in some])


def moves_to(boxes: np.ndarray, plates: np.ndarray) -> np.ndarray:
    before = boxes[:, :2] - plates[:, :2]
    return np.asarray((np.hstack([before, plates[:, 2:] - boxes[:, 2:] - before]) / np.tile(boxes[:, 2:], 2)).T)
