"""The paper's measure: the verdict on each candidate that geometry leaves, beside its overlap with a true box."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..._io.pictures import read_picture
from ..._native import lib
from ...evaluate import iou_matrix
from ...labels import Picture
from .model import Model
from .probe import Probe
from .samples import UNSURE_IOU


class Verdicts(NamedTuple):
    """An entry for each candidate, except those on an ignored plate."""

    scores: np.ndarray  # over the last floor; 0 if it was turned down
    pair_ious: np.ndarray  # as its columns gave it
    last_ious: np.ndarray  # as the looks left it


def classify_candidates(model: Model, pictures: Iterable[Picture]) -> Verdicts:
    probe, rows = Probe(model), [np.zeros((3, 0), np.float32)]
    for picture in pictures:
        rows += _classify_picture(probe, picture)
    return Verdicts(*np.hstack(rows))


def _classify_picture(probe: Probe, picture: Picture) -> list[np.ndarray]:
    plates, ignored = (
        np.array([label.box for label in picture.labels if label.ignored == wanted], np.float32).reshape(-1, 4)
        for wanted in (False, True)
    )
    rows = []

    def classified(candidates: np.ndarray) -> None:
        pairs, scores = probe.pairs(candidates), candidates["score"] * (candidates["looks_passed"] == lib.LPD_LOOKS)
        ious = (iou_matrix(plates, boxes).max(0, initial=0) for boxes in (pairs, probe.boxes(candidates)))
        rows.append(np.array([scores, *ious])[:, iou_matrix(ignored, pairs).max(0, initial=0) < UNSURE_IOU])

    probe.search(read_picture(picture.path), {lib.LPD_LOOKS: classified})
    return rows
