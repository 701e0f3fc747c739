"""The threshold and the closing report, both from the exported model running in the C core."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from .._io.pictures import read_picture
from ..detector import Detector
from ..evaluate import Tally, evaluate, iou, save_worst
from ..evaluate.tally import CURVE_THRESHOLD, EXCUSE
from ..labels import Picture
from .job import Job


def choose_threshold(model: bytes, val: Sequence[Picture], false_cost: float = 3, default: float = 0.5) -> float:
    """The threshold that finds the most plates, less `false_cost` for each false box.

    A box counts as false only if it is clear of every label, in a picture whose plates are all labelled: no
    threshold mends a loose or missing label.
    """
    if not val:
        return default
    detector = Detector(model, threshold=CURVE_THRESHOLD)
    tally = evaluate(detector, _searchable(detector, val))
    labels = {picture.path: picture.labels for picture in val if picture.complete}
    counted = [
        d
        for d in tally.detections
        if d.correct or (d.path in labels and all(iou(d.box, label.box) < EXCUSE for label in labels[d.path]))
    ]
    if all(d.correct for d in counted) or not any(d.correct for d in counted):
        return default
    # A smoothed step, since a few hundred pictures would otherwise put it right beside one of their own scores.
    scores = np.clip([d.score for d in counted], 1e-6, 1 - 1e-6)
    margins, gains = np.log(scores / (1 - scores)), np.array([1 if d.correct else -false_cost for d in counted])
    tried = np.linspace(-2.5, 4, 131)
    best = tried[np.argmax((1 + np.tanh(2 * (margins - tried[:, None]))) @ gains)]
    return round(1 / (1 + float(np.exp(-best))), 3)


def write_report(model: bytes, job: Job, folder: Path) -> str:
    """Writes report/ in `folder`, and returns its text."""
    report = folder / "report"
    shutil.rmtree(report, ignore_errors=True)
    report.mkdir()
    detector = Detector(model)
    pictures = _searchable(detector, job.val or job.pictures)
    lines = [
        f"{detector.method} model, seed {job.seed}, threshold {detector.threshold:.3f}",
        "Scored on --val." if job.val else "Scored on the training pictures, which flatters it: give --val.",
        "",
        f"{'':24}{'pictures':>9}{'R@0.5':>7}{'R@0.7':>7}{'R@0.8':>7}{'false/image':>13}",
    ]
    # Exports call every folder "images", so a row is named from where the folders part.
    root, total = os.path.commonpath([p.path.absolute().parent.parent for p in pictures] or [Path()]), Tally()
    for parent, group in groupby(pictures, lambda picture: picture.path.parent):
        tally = evaluate(detector, group)
        lines.append(_row(os.path.relpath(parent, root), tally))
        total += tally
    lines += [_row("all", total), "", *job.notes]
    save_worst(total, report)
    curve = evaluate(Detector(model, threshold=min(CURVE_THRESHOLD, detector.threshold)), pictures)
    if curve.targets and curve.detections:
        _plot(curve, total).save(report / "precision-recall.png")
    text = "\n".join([*lines, f"Pictures of the worst cases and the precision-recall plot: {report}"])
    (report / "report.txt").write_text(text + "\n", errors="replace")
    return text


def _searchable(detector: Detector, pictures: Sequence[Picture]) -> list[Picture]:
    """Without the grey ones, if the model refuses those."""
    return [picture for picture in pictures if not detector.needs_colour or read_picture(picture.path).ndim == 3]


def _row(name: str, tally: Tally) -> str:
    recalls = "".join(f"{100 * tally.recall(least):7.1f}" for least in (0.5, 0.7, 0.8)) if tally.targets else " " * 21
    return f"{name[-23:]:24}{tally.pictures:9}{recalls}{tally.false_per_image:13.3f}"


def _plot(curve: Tally, chosen: Tally) -> Image.Image:
    picture = Image.new("RGB", (600, 600), "white")
    pen = ImageDraw.Draw(picture)

    def at(recall: float, precision: float) -> tuple[float, float]:
        return 60 + 500 * recall, 540 - 500 * precision

    for tick in np.linspace(0, 1, 11).tolist():
        pen.line([at(tick, 0), at(tick, 1)], "lightgrey")
        pen.line([at(0, tick), at(1, tick)], "lightgrey")
        pen.text(at(tick - 0.015, -0.01), f"{tick:.1f}", "black")
        pen.text(at(-0.05, tick + 0.01), f"{tick:.1f}", "black")
    pen.text(at(0.47, -0.06), "recall", "black")
    pen.text(at(-0.1, 1.06), f"precision (AP {curve.average_precision:.3f}; the dot is the threshold)", "black")
    _, precisions, recalls = curve.curve()
    pen.line([at(*point) for point in zip(recalls.tolist(), precisions.tolist())], "navy", 2)
    if chosen.detections:
        x, y = at(chosen.recall(), chosen.precision)
        pen.ellipse((x - 5, y - 5, x + 5, y + 5), "red")
    return picture
