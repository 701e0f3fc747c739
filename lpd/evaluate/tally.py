"""Matches detections with labels, and works out the figures."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from ..labels import Label
from ..plates import Plate
from ..reading import text_key
from .boxes import Box, iou_matrix

MATCH = 0.5  # the IoU at which a detection has found a plate
EXCUSE = 0.25  # the IoU with an ignored label at which a detection is not false
CURVE_THRESHOLD = 0.05  # a detector's threshold that is low enough to show the whole precision-recall curve


@dataclass(frozen=True)
class Target:
    """A labelled plate that counts, and how well it was found: 0 and 0 if it was missed."""

    path: Path
    box: Box
    overlap: float = 0.0
    score: float = 0.0


@dataclass(frozen=True)
class Detection:
    path: Path
    box: Box
    score: float
    correct: bool


@dataclass
class Tally:
    """Shares run from 0 to 1, and are NaN where there is nothing to take a share of."""

    targets: list[Target] = field(default_factory=list)
    detections: list[Detection] = field(default_factory=list)  # without those that count neither way
    seconds: list[float] = field(default_factory=list)  # the CPU time for each picture
    readings: list[bool | None] = field(default_factory=list)  # of labels with a text: right, wrong or not read

    def add(
        self,
        path: Path,
        labels: Sequence[Label],
        found: Iterable[tuple[Box, float]],
        min_size: float = 0,
        seconds: float = 0,
    ) -> None:
        """Scores one picture's (box, score) pairs. Best first, each takes the free plate that it overlaps most."""
        free: list[Box] = []
        ignored: list[Box] = []
        for label in labels:
            (ignored if label.ignored or label.box[2] * label.box[3] < min_size**2 else free).append(label.box)
        for box, score in sorted(found, key=lambda pair: -pair[1]):
            overlaps = iou_matrix(free, [box])[:, 0].tolist()
            best = max(overlaps, default=0.0)
            if best >= MATCH:
                self.targets.append(Target(path, free.pop(overlaps.index(best)), best, score))
            if best >= MATCH or (iou_matrix(ignored, [box]) < EXCUSE).all():
                self.detections.append(Detection(path, box, score, best >= MATCH))
        self.targets += [Target(path, plate) for plate in free]
        self.seconds.append(seconds)

    def add_readings(self, labels: Sequence[Label], plates: Sequence[Plate]) -> None:
        """Compares each label's text with that of the first plate that overlaps it."""
        for label in labels:
            if label.text and not label.ignored:
                overlaps = iou_matrix([plate.box for plate in plates], [label.box])[:, 0]
                text = next((plate.text for plate, overlap in zip(plates, overlaps) if overlap >= EXCUSE), None)
                self.readings.append(text_key(text) == text_key(label.text) if text else None)

    def __add__(self, other: Tally) -> Tally:
        return Tally(**{name: values + getattr(other, name) for name, values in vars(self).items()})

    def above(self, threshold: float) -> Tally:
        """The tally without the detections that score below `threshold`."""
        targets = [t if t.score >= threshold else replace(t, overlap=0.0, score=0.0) for t in self.targets]
        return Tally(targets, [d for d in self.detections if d.score >= threshold], list(self.seconds))

    @property
    def pictures(self) -> int:
        return len(self.seconds)

    @property
    def misses(self) -> list[Target]:
        """The largest, and so least excusable, first."""
        return sorted((t for t in self.targets if not t.overlap), key=lambda t: -t.box[2] * t.box[3])

    @property
    def false_boxes(self) -> list[Detection]:
        """The most confident first."""
        return sorted((d for d in self.detections if not d.correct), key=lambda d: -d.score)

    def recall(self, iou: float = MATCH) -> float:
        """The share of plates found with at least this overlap, which is 0.5 or more."""
        if iou < MATCH:
            raise ValueError(f"plates are matched at an overlap of {MATCH}, so recall at {iou} is not known")
        return _ratio(sum(target.overlap >= iou for target in self.targets), len(self.targets))

    @property
    def precision(self) -> float:
        return _ratio(sum(detection.correct for detection in self.detections), len(self.detections))

    @property
    def false_per_image(self) -> float:
        return _ratio(len(self.false_boxes), self.pictures)

    @property
    def read_right(self) -> float:
        """The share of the labels with a text that were read exactly."""
        return _ratio(self.readings.count(True), len(self.readings))

    @property
    def read_wrong(self) -> float:
        """The share of them that were given another text."""
        return _ratio(self.readings.count(False), len(self.readings))

    @property
    def milliseconds(self) -> float:
        """The median CPU time for a picture, without decoding it."""
        return 1000 * statistics.median(self.seconds) if self.seconds else math.nan

    def curve(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct score, falling, with the precision and the recall at that threshold."""
        negated, rank = np.unique([-detection.score for detection in self.detections], return_inverse=True)
        correct = np.bincount(rank, [detection.correct for detection in self.detections]).cumsum()
        return -negated, correct / np.bincount(rank).cumsum(), correct / (len(self.targets) or math.nan)

    @property
    def average_precision(self) -> float:
        """The area under `curve`, with precision interpolated as in Pascal VOC. A high threshold cuts it short."""
        _, precision, recall = self.curve()
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        return float(np.sum(np.diff(recall, prepend=0) * envelope)) if self.targets else math.nan


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
