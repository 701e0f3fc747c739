"""Runs the model so far over scenes, and labels the crops that its refiners meet there."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..render import Kind, Mark, Scene
from ..render.scene import bounds, centre, share_inside, size_of
from .ferns import PLATE_SIZES
from .model import Cascade, Lens
from .stages import CoreRefiner, Look, Search

UNIT_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]], np.float32)
# An unsure sample teaches corners only; a rehearsed one teaches what the model said before it was adapted.
PLATE, NO_PLATE, UNSURE, REHEARSED = 1, 0, -1, -2
_TILE_PIXELS = 60000
_WORTH_JUDGING = -2.5  # a little under the scout's floor, so that the judge has met all that it will


def sample_type(lens: Lens) -> np.dtype:
    """`corners` are the label's, in the crop's coordinates; `error` is how wrong the last verdict on it was."""
    crop = ("crop", "u1", (lens.height, lens.width))
    return np.dtype([crop, ("corners", "f4", (4, 2)), ("error", "f4"), ("label", "i1"), ("kind", "i1")], align=True)


class _Plate(NamedTuple):
    mark: Mark
    size: float
    centre: np.ndarray
    to_unit: np.ndarray  # takes the label's own parallelogram to the unit square

    def match(self, corners: np.ndarray) -> tuple[float, float]:
        """Intersection over union with some corners, and over the smaller of the two, measured along the plate."""
        box, unit = bounds((corners - self.centre) @ self.to_unit), (-0.5, -0.5, 0.5, 0.5)
        shared, area = share_inside(unit, box), (box[2] - box[0]) * (box[3] - box[1])
        return shared / (1 + area - shared), shared / max(min(area, 1), 1e-6)


def _inverse(axes: np.ndarray) -> np.ndarray:
    (a, b), (c, d) = axes.tolist()
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c or 1e-6)


def _axes(corners: np.ndarray) -> np.ndarray:
    return np.asarray(UNIT_CORNERS.T @ corners)


class _Samples:
    def __init__(self, lens: Lens) -> None:
        self._type = sample_type(lens)
        self._crops: list[bytes] = []
        self._rest: list[tuple[np.ndarray, float, int, int]] = []

    def add(self, look: Look, label: int, plate: _Plate | None = None) -> None:
        corners = (plate.mark.corners - look.pose[0]) @ _inverse(look.pose[1:]) if plate else UNIT_CORNERS
        error = abs(0.5 + np.tanh(look.margin / 2) / 2 - label) if label != UNSURE else 0
        self._crops.append(look.crop)
        self._rest.append((corners, error, label, plate.mark.kind if plate else Kind.DECOY))

    def array(self) -> np.ndarray:
        samples = np.zeros(len(self._crops), self._type)
        samples["crop"] = np.frombuffer(b"".join(self._crops), np.uint8).reshape(samples["crop"].shape)
        for name, values in zip(("corners", "error", "label", "kind"), zip(*self._rest)):
            samples[name] = values
        return samples


class _Harvest:
    def __init__(self, model: Cascade, rng: np.random.Generator) -> None:
        self.rng = rng
        self.search, self.scout, self.judge = Search(model.ferns), CoreRefiner(model.scout), CoreRefiner(model.judge)
        self.for_scout, self.for_judge = _Samples(model.scout.lens), _Samples(model.judge.lens)
        self.plates: list[_Plate] = []
        self.trusted = False

    def take(self, scene: Scene) -> None:
        self.search.scan(scene.pixels)
        marks = [mark for mark in scene.marks if mark.kind is not Kind.DECOY]
        self.plates = [_Plate(m, size_of(m.corners), m.corners.mean(0), _inverse(_axes(m.corners))) for m in marks]
        is_tile = scene.pixels.size < _TILE_PIXELS and bool(scene.marks)
        # A tile shows little but one vehicle, so it is safe to mine even if its picture is not fully labelled.
        self.trusted = scene.complete or (is_tile and len(marks) == 1)
        looks = [self._scouted(*proposal) for proposal in self.search.proposals(4 if is_tile else 28)]
        for rank, look in enumerate(sorted(looks, key=lambda look: -look.margin)[:10]):
            if look.margin > _WORTH_JUDGING or rank < 2:
                self._follow(look.corners)
        if is_tile and scene.marks[0].kind is not Kind.IGNORED:
            self._aim_at(scene.marks[0])

    def _aim_at(self, mark: Mark) -> None:
        """Looks at a tile's subject from several near misses, whether or not the ferns proposed it."""
        sizes = size_of(mark.corners) / np.array(self.search.steps)
        for _ in range(2):
            level = int(np.argmin(abs(np.log(sizes / np.mean(PLATE_SIZES)) + self.rng.normal(0, 0.13))))
            x, y = centre(mark.corners) + self.rng.normal(0, (3.5, 2)) * self.search.steps[level]
            look = self._scouted(level, (x, y))
        corners = look.corners if mark.kind is Kind.DECOY else mark.corners
        if mark.kind in (Kind.BOX, Kind.LOOSE):
            # A box does not say how its plate is tilted, but the judge may.
            guess = self.judge.at_corners(self.search, look.corners).corners
            corners = guess if self.plates[0].match(guess)[0] > 0.6 else corners
        self._judged(look.corners)
        for spread in (0.4, 0.9, 1.8) if mark.is_plate else (0.5, 1):
            self._judged(self._shaken(corners, spread))

    def _follow(self, corners: np.ndarray) -> None:
        """Takes the judge's own path from a proposal, and lingers where it is fooled."""
        look, label = self._judged(corners)
        if label == NO_PLATE and look.margin > -3:
            look, label = self._judged(look.corners)
            if label == NO_PLATE and look.margin > -2:
                self._judged(look.corners)
                self._judged(self._shaken(look.corners, 0.7))

    def _shaken(self, corners: np.ndarray, spread: float) -> np.ndarray:
        x, y, wide, tall, turn, slant = self.rng.normal(0, spread, 6) * (0.05, 0.07, 0.09, 0.11, 0.035, 0.05)
        axes = np.array([[np.exp(wide), 0], [slant / 2, np.exp(tall)]]) @ _axes(corners) @ [[1, turn], [-turn, 1]]
        return np.asarray(corners.mean(0) + np.add(UNIT_CORNERS, (x, y)) @ axes)

    def _scouted(self, level: int, point: tuple[float, float]) -> Look:
        look, step = self.scout.at_proposal(self.search, level, point), self.search.steps[level]
        free = self.trusted
        for plate in self.plates:
            size, (x, y) = plate.size / step, abs(plate.centre - point) / step
            if plate.mark.is_plate and 11 < size < 33 and x < 14 and y < 9:
                self.for_scout.add(look, PLATE, plate)
                return look
            u, v = abs((point - plate.centre) @ plate.to_unit)
            free &= not (6 < size < 46 and ((u < 0.6 and v < 0.8) or (x < 16 and y < 11)))
        if free:
            self.for_scout.add(look, NO_PLATE)
        return look

    def _judged(self, corners: np.ndarray) -> tuple[Look, int]:
        look = self.judge.at_corners(self.search, corners)
        matches = [(*plate.match(corners), plate) for plate in self.plates]
        iou, inside, plate = max(matches, key=lambda match: match[0], default=(0, 0, None))
        label = UNSURE
        if plate and plate.mark.is_plate and iou > 0.25:
            label = PLATE if iou > 0.42 else UNSURE
            self.for_judge.add(look, label, plate)
        elif self.trusted and iou < 0.2 and (not plate or plate.mark.is_plate or inside < 0.3):
            label = NO_PLATE
            self.for_judge.add(look, label)
        return look, label


def harvest(model: Cascade, scenes: Iterable[Scene], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Samples for the scout and for the judge."""
    work = _Harvest(model, rng)
    for scene in scenes:
        work.take(scene)
    return work.for_scout.array(), work.for_judge.array()
