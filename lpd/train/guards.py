"""Keeps adapting from blinding a model: one check of the pictures before training, and one of the model after it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from .._io.pictures import read_picture
from ..detector import Detector
from ..errors import Error, LabelError
from ..evaluate import Tally, evaluate_each
from ..labels import Label, Picture
from .render import Stock, rendered_tile
from .render.scene import bounds

# Normalised cross-correlations: of two pictures' edges if one camera took them, and of two boxes around one thing.
_SAME_VIEW, _SAME_THING = 0.25, 0.6
_STAYING_SHARE = 0.75  # of a view's pictures show its sign. A waiting car may be in half.
_MOST_COMPARED = 16
_TEMPLATE, _SHAKE = np.array([48, 16]), np.array([8, 6])  # a box is resampled to the first, and may move by the second
_FALSE_SHARE = 0.1  # of unrelated plate-free pictures may have a false box
_FALSE_FOR_EACH_LABELLED = 3  # pictures whose moving boxes may be false. With more, the labelling looks unfinished.

_RENDERED_PLATES = 400
_LOST_SHARE, _CHANCE_LOSSES = 0.05, 2  # what adapting may cost: a share of the plates found, or a count if that is more


def refuse_unlabelled_plates(base: Detector, pictures: Sequence[Picture], folder: Path) -> None:
    """A picture without labels is taught as background. A sign stays in one place, and plates do not."""
    labelled = sum(bool(picture.labels) for picture in pictures)
    shown = _with_passing_boxes(base, [picture.path for picture in pictures if picture.complete and not picture.labels])
    if len(shown) > _FALSE_FOR_EACH_LABELLED * labelled:
        raise LabelError(
            f"{folder}: {len(shown)} of its pictures have no label, so they would be taught as background, but they "
            "seem to show a plate. Take them out, or label the folder (python -m lpd.detect --labels makes drafts):"
            + "".join(f"\n  {path}" for path in sorted(shown))
        )


def _with_passing_boxes(base: Detector, paths: list[Path]) -> list[Path]:
    grey = lru_cache(2 * _MOST_COMPARED)(lambda path: Image.fromarray(read_picture(path)).convert("L"))
    boxes, sizes, edges = {}, {}, {}
    for path in paths:
        boxes[path] = [plate.box for plate in base.detect(np.asarray(grey(path)))]
        sizes[path], edges[path] = grey(path).size, _edges(grey(path))
    passing, unrelated = [], []
    for path in filter(boxes.get, paths):
        view = [other for other in paths if sizes[other] == sizes[path] and edges[other] @ edges[path] > _SAME_VIEW]
        others = [other for other in view[:: math.ceil(len(view) / _MOST_COMPARED) or 1] if other != path]
        if not others:
            unrelated.append(path)
        elif not all(_stays(box, grey(path), [grey(other) for other in others]) for box in boxes[path]):
            passing.append(path)
    # Without another picture of the view, only their number tells plates from false boxes.
    return passing + (unrelated if len(unrelated) > max(_FALSE_SHARE * len(paths), 1) else [])


def _edges(image: Image.Image) -> np.ndarray:
    """The layout of a picture, whatever its light."""
    small = np.asarray(image.resize((48, 32), reducing_gap=1), np.float32)
    across, down = np.diff(small, axis=1), np.diff(small, axis=0)
    edges = np.concatenate(
        [(steps - steps.mean(axis, keepdims=True)).ravel() for steps, axis in ((across, 0), (down, 1))]
    )
    return _normalised(np.sign(edges) * np.sqrt(np.abs(edges)))


def _stays(box: Sequence[float], image: Image.Image, others: list[Image.Image]) -> bool:
    """Whether the other pictures show the same thing at the box."""
    corner, size = np.array(box[:2]), np.array(box[2:])
    margin = size * _SHAKE / _TEMPLATE
    around = tuple(np.rint([*(corner - margin), *(corner + size + margin)]).astype(int).tolist())

    def windows(picture: Image.Image) -> np.ndarray:
        patch = np.asarray(picture.crop(around).resize((_TEMPLATE + 2 * _SHAKE).tolist()), np.float32)
        return _normalised(sliding_window_view(patch, tuple(_TEMPLATE[::-1])).reshape(-1, _TEMPLATE.prod()))

    own = windows(image)
    template = own[len(own) // 2]
    return sum((windows(other) @ template).max() > _SAME_THING for other in others) >= _STAYING_SHARE * len(others)


def _normalised(rows: np.ndarray) -> np.ndarray:
    rows = rows - rows.mean(-1, keepdims=True)
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-6)


def refuse_forgetful_model(base: Detector, adapted: Detector, data: Sequence[Picture], val: Sequence[Picture]) -> None:
    """Each model works at its own threshold, as it would at the gate."""
    detectors = [base, adapted]
    trials = {
        "rendered plates": _on_rendered_plates(detectors, Stock(data)),
        "labelled plates in DATA": evaluate_each(detectors, (picture for picture in data if picture.labels)),
        "plates in --val": evaluate_each(detectors, (picture for picture in val if picture.labels)),
    }
    for name, tallies in trials.items():
        before, after = (len(tally.targets) - len(tally.misses) for tally in tallies)
        if before - after > max(_LOST_SHARE * before, _CHANCE_LOSSES):
            raise Error(
                f"the adapted model has forgotten ordinary plates, so it is not written: of {len(tallies[0].targets)} "
                f"{name} it finds {after}, and the model that it came from {before}. Look for plates without a label "
                "in DATA and --val, or add labelled pictures of ordinary plates"
            )


def _on_rendered_plates(detectors: list[Detector], stock: Stock) -> list[Tally]:
    """Plates of every kind, on the site's own pictures."""
    rng, tallies = np.random.default_rng(0), [Tally() for _ in detectors]
    for _ in range(_RENDERED_PLATES):
        scene = rendered_tile(rng, stock)
        left, top, right, bottom = bounds(scene.marks[0].corners)
        labels = [Label((left, top, right - left, bottom - top))]
        for detector, tally in zip(detectors, tallies):
            tally.add(Path(), labels, [(plate.box, plate.score) for plate in detector.detect(scene.pixels)])
    return tallies
