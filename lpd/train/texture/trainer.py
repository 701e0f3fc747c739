"""The voters, then the arbitrator between their levels, then the outline and the score of a blob."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.linear_model import HuberRegressor, LogisticRegression
from sklearn.svm import LinearSVC

from ...errors import LabelError
from ...evaluate import iou
from ..job import Job, progress
from ..records import Filters, floats, model_file, svm_record
from ..render.chance import chance
from ..render.scene import bounds, sides
from .core import FEATURES, READINGS, YES, Blob, ScoreMap, classifier_record
from .views import View, background_views, plate_views
from .voters import some_cells, train_voters

VOTER_SIZES = 15, 52  # over an octave, so that every plate has a level
OCTAVE_SIZES = 16, 130  # a larger plate needs only a few seeds on it, and is outlined on a coarser octave
PLATE_SIZES = 16, 280
_SMALLEST_BLOB = 11
_ROOM = 1.02  # a box that cuts a character does more harm than one that shows some bumper
# A blob that is more likely right than wrong is shown. A threshold from --val only rises to its faintest plate.
_THRESHOLD = 0.5
_GOOD_OVERLAP = 0.65  # over the 0.5 that finds a plate, so that the better of two outlines scores higher


class _Example(NamedTuple):
    features: list[float]
    stretch: np.ndarray | None  # the plate's sides over the blob's, if it is a plate


def train(job: Job) -> bytes:
    rng = job.rng("voter views")
    views = [
        *plate_views(rng, job.pictures, job.scaled(2500, 100), VOTER_SIZES, 2),
        *background_views(rng, job.pictures, job.scaled(750, 20)),
    ]
    views += [view.recoloured(rng) for view in views[::2]]
    voters = train_voters(job, views)
    del views
    arbitrator = job.record("arbitrator", lambda: _arbitrator(job.rng("ballots"), voters, _views(job, OCTAVE_SIZES)))
    classifier = classifier_record(voters, arbitrator)
    body = classifier + job.record("verdict", lambda: _verdicts(classifier, _views(job, PLATE_SIZES)))
    return model_file("texture", _THRESHOLD, body)


def _views(job: Job, sizes: tuple[int, int]) -> Iterator[View]:
    rng = job.rng("views", sizes[1])
    plates = plate_views(rng, job.pictures, job.scaled(800, 60), sizes, 0.8)
    for view in progress(chain(plates, background_views(rng, job.pictures, job.scaled(300, 20))), "views"):
        yield view
        if chance(rng, 0.3):
            yield view.recoloured(rng)


def _arbitrator(rng: Generator, voters: list[bytes], views: Iterable[View]) -> bytes:
    """A linear SVM over the pixels that reach it in the core: those with a yes on some level."""
    scores, inputs, classes = ScoreMap(classifier_record(voters)), [], []
    for view in views:
        depth = view.depth()
        asked = np.zeros(depth.shape, bool)
        for level, votes in enumerate(scores.start(view.pixels).votes()):
            asked |= (votes >= YES).repeat(1 << level, 0).repeat(1 << level, 1)[: len(depth), : depth.shape[1]]
        cells = some_cells(rng, asked & ~np.isnan(depth), 100)
        inputs.append(scores.arbitrator_inputs(cells))
        classes.append(depth[cells[:, 0], cells[:, 1]] > 0)
    inside = np.concatenate(classes)
    if inside.all() or not inside.any():
        return svm_record(1, 1, Filters(np.zeros((1, inputs[0].shape[1])), np.zeros(1)))
    svc = LinearSVC(C=0.1, dual=False).fit(np.concatenate(inputs) / YES, inside)
    return svm_record(1, svc.intercept_[0], Filters(svc.coef_ / YES, np.zeros(1)), YES)


def _verdicts(classifier: bytes, views: Iterable[View]) -> bytes:
    scores = ScoreMap(classifier)
    examples: list[list[_Example]] = [[] for _ in range(READINGS)]
    for view in views:
        scores.start(view.pixels)
        for reading, found in enumerate(examples):
            found += _examples(view, scores.blobs(reading, PLATE_SIZES[0]))
    return b"".join(map(_verdict, examples))


def _examples(view: View, blobs: Iterable[Blob]) -> Iterator[_Example]:
    for features, bar in blobs:
        if bar.box[2] * bar.box[3] < _SMALLEST_BLOB**2 or any(_iou(bar.box, other) > 0.1 for other in view.others):
            continue
        if view.plate is not None and _iou(bar.box, view.plate) >= _GOOD_OVERLAP:
            yield _Example(features, np.sort(sides(view.plate))[::-1] / sides(np.array(bar.corners)))
        else:
            yield _Example(features, None)


def _verdict(examples: list[_Example]) -> bytes:
    """Regressions from a blob's features: whether it is a plate, and how that plate's sides compare with its own."""
    correct = [example.stretch is not None for example in examples]
    stretches = [example.stretch for example in examples if example.stretch is not None]
    if len(stretches) < FEATURES:
        raise LabelError("the texture method could not learn these plates: it needs one colour scheme, in colour")
    blobs = np.array([example.features for example in examples])[:, :-1]
    # Blobs of no density are no plates. That also gives the regression two classes when it has seen no mistake.
    empty = blobs[:: len(blobs) // 30 + 1] * (np.arange(FEATURES - 1) > 0)
    fits = [LogisticRegression(C=100, max_iter=2000).fit([*blobs, *empty], correct + [False] * len(empty))]
    fits += [
        HuberRegressor(alpha=0.1, max_iter=2000).fit(blobs[correct], side) for side in _ROOM * np.transpose(stretches)
    ]
    return b"".join(floats(*np.append(fit.coef_, fit.intercept_)) for fit in fits)


def _iou(box: tuple[float, float, float, float], corners: np.ndarray) -> float:
    left, top, right, bottom = bounds(corners)
    return iou(box, (left, top, right - left, bottom - top))
