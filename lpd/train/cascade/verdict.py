"""The judge's last touches: its SVM and its boxes' extent. Also what quantising it costs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from ...detector import Detector
from ...evaluate import iou
from ...labels import Picture
from ..records import Filters
from .mining import PLATE, UNSURE
from .model import Cascade, Refiner
from .network import corner_errors
from .network_trainer import NetworkTrainer
from .stages import CoreRefiner


def with_svm(trainer: NetworkTrainer, rng: np.random.Generator) -> Refiner:
    """The refiner with a linear SVM, over the core's own int8 features, as its verdict."""
    refiner = trainer.refiner()
    samples = trainer.samples[trainer.draw(min(len(trainer.samples), 50000), rng)]
    samples = samples[samples["label"] != UNSURE]
    core = CoreRefiner(refiner)
    features = np.array([core.on_crop(crop)[1] for crop in samples["crop"]]) / 127
    svm = LinearSVC(C=0.05, dual=False).fit(features, samples["label"])
    # Platt's scaling turns the margin into log-odds.
    platt = LogisticRegression().fit(svm.decision_function(features)[:, None], samples["label"])
    slope = platt.coef_.item()
    return replace(refiner, verdict=Filters(slope * svm.coef_ / 127, slope * svm.intercept_ + platt.intercept_))


def with_extent(model: Cascade, tight: Iterable[Picture]) -> Cascade:
    """Scales the corners to fit these labels. A rendered plate ends at its face, but a real label takes in the rim."""
    detector = Detector(model.file())
    ratios = [
        np.divide(label.box[2:], plate.box[2:])
        for picture in tight
        for plate in detector.detect(picture.path)
        for label in picture.labels
        if iou(plate.box, label.box) >= 0.5
    ]
    if len(ratios) < 100:  # too few to tell a few percent
        return model
    scale, corners = np.tile(np.median(ratios, 0), 4), model.judge.corners
    corners = Filters(corners.weights * scale[:, None], corners.biases * scale)
    return replace(model, judge=replace(model.judge, corners=corners))


def quantising_note(trainer: NetworkTrainer, samples: np.ndarray) -> str:
    """Compares the float network and the core's int8 one on the same crops."""
    samples = samples[samples["label"] != UNSURE]
    core = CoreRefiner(trainer.refiner())
    looks = [core.on_crop(crop)[0] for crop in samples["crop"]]
    with torch.no_grad():
        parts = [trainer.network(crops) for crops in np.array_split(samples["crop"], len(samples) // 512 + 1)]
    exact = [torch.cat(values) for values in zip(*parts)]
    rounded = [torch.tensor(np.array([getattr(look, name) for look in looks])) for name in ("corners", "margin")]
    plates, figures = torch.from_numpy(samples["label"] == PLATE), []
    for corners, margins in (exact, rounded):
        close = corner_errors(corners, samples)[1].abs().sum((1, 2)) < 0.3  # an IoU of about 0.75
        shares = (margins > 0) == plates, ((margins > 0) & close)[plates]
        figures.append(
            "{:.2%} right verdicts, {:.2%} of plates found tightly".format(*(s.float().mean() for s in shares))
        )
    return f"The judge on {len(samples)} crops of --val. Float: {figures[0]}. Int8: {figures[1]}."
