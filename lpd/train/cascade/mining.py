"""Runs the model so far over scenes, and labels the crops that its refiners meet there."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..render import Kind, Mark, Scene
from ..render.scene import bounds, centre, share_inside, size_of
from .ferns import MIDDLE_SIZE
from .model import Cascade, Lens
from .stages import CoreRefiner, Look, Proposal, Search

UNIT_CORNERS = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]], np.float32)
# An unsure sample teaches corners only; a rehearsed one teaches what the model said before it was adapted.
PLATE, NO_PLATE, UNSURE, REHEARSED = 1, 0, -1, -2
_TILE_PIXELS = 80000
_TILE_PROPOSALS, _STREET_PROPOSALS, _MOST_JUDGED = 4, 36, 10

# What counts as a plate. Between the two answers lies a band that teaches neither.
# For the scout: a plate's sizes, and its distance across and down, in the level's pixels.
_SCOUT_PLATE_SIZES, _SCOUT_PLATE_REACH = (11, 33), (14, 9)
_SCOUT_UNSURE_SIZES, _SCOUT_UNSURE_REACH = (6, 46), (16, 11)
_SCOUT_UNSURE_SPAN = 0.6, 0.8  # or this near to the centre, in the plate's own widths and heights
# For the judge: its pose's intersection over union with the plate.
_PLATE_IOU, _UNSURE_IOU, _NO_PLATE_IOU = 0.42, 0.25, 0.2
_CLEAR_OF_IGNORED = 0.3  # intersection over the smaller
_SAME_PLATE_IOU = 0.6

# Margins, in log-odds.
_WORTH_JUDGING = -2.5  # under the scout's floor, so that the judge has met all that it will
_WORTH_A_SECOND_LOOK, _WORTH_LINGERING = -3, -2
_UNLABELLED_PLATE = 0.7  # in a picture that is not fully labelled, the judge is believed from here up

# Standard deviations of a near miss: the scout's in the level's pixels, the judge's in the plate's sides or radians.
_SCOUT_MISS, _SCOUT_SIZE_MISS = (3.5, 2), 0.13
_JUDGE_MISS = 0.05, 0.07, 0.09, 0.11, 0.035, 0.05  # x, y, width, height, turn, slant
_PLATE_SPREADS, _DECOY_SPREADS = (0.4, 0.9, 1.8), (0.5, 1)


def sample_type(lens: Lens) -> np.dtype:
    """`corners` are the label's, in the crop's coordinates; `error` is how wrong the last verdict on it was."""
    crop = ("crop", "u1", (lens.height, lens.width))
    return np.dtype([crop, ("corners", "f4", (4, 2)), ("error", "f4"), ("label", "i1"), ("kind", "i1")], align=True)


class _Plate(NamedTuple):
    mark: Mark
    size: float
    centre: np.ndarray
    to_unit: np.ndarray  # takes the label's own parallelogram to the unit square

    @classmethod
    def of(cls, mark: Mark) -> _Plate:
        return cls(mark, size_of(mark.corners), mark.corners.mean(0), _inverse(_axes(mark.corners)))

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


class _Miner:
    def __init__(self, model: Cascade, rng: np.random.Generator) -> None:
        self.rng, self.search = rng, Search(model.ferns)
        self.scout, self.judge = CoreRefiner(model.scout), CoreRefiner(model.judge)
        self.for_scout, self.for_judge = _Samples(model.scout.lens), _Samples(model.judge.lens)
        self.plates: list[_Plate] = []

    def take(self, scene: Scene) -> None:
        self.search.scan(scene.pixels)
        self.plates = [_Plate.of(mark) for mark in scene.marks if mark.kind is not Kind.DECOY]
        is_tile = scene.pixels.size < _TILE_PIXELS and bool(scene.marks)
        proposals = list(self.search.proposals(_TILE_PROPOSALS if is_tile else _STREET_PROPOSALS))
        looks = [self.scout.at_proposal(self.search, proposal) for proposal in proposals]
        best = sorted(looks, key=lambda look: -look.margin)[:_MOST_JUDGED]
        judged = [
            self.judge.at_corners(self.search, look.corners)
            for rank, look in enumerate(best)
            if look.margin > _WORTH_JUDGING or rank < (1 if is_tile else 2)
        ]
        if not scene.complete:
            self._mark_unlabelled(judged, [_Plate.of(mark) for mark in scene.marks])
        for proposal, look in zip(proposals, looks):
            self._add_scouted(look, proposal)
        for look in judged:
            self._follow(look)
        if is_tile and scene.marks[0].kind is not Kind.IGNORED:
            self._aim_at(scene.marks[0])

    def _mark_unlabelled(self, judged: list[Look], known: list[_Plate]) -> None:
        """The model is its own teacher: with the plates that it is sure of set aside, any picture gives negatives."""
        for look in judged:
            if look.margin > _UNLABELLED_PLATE and all(k.match(look.corners)[1] < _CLEAR_OF_IGNORED for k in known):
                self.plates.append(_Plate.of(Mark(look.corners, Kind.IGNORED)))

    def _aim_at(self, mark: Mark) -> None:
        """Looks at a tile's subject from several near misses, whether or not the ferns proposed it."""
        sizes = size_of(mark.corners) / np.array(self.search.steps)
        for _ in range(2):
            level = int(np.argmin(abs(np.log(sizes / MIDDLE_SIZE) + self.rng.normal(0, _SCOUT_SIZE_MISS))))
            x, y = centre(mark.corners) + self.rng.normal(0, _SCOUT_MISS) * self.search.steps[level]
            look = self.scout.at_proposal(self.search, proposal := Proposal(level, (x, y)))
            self._add_scouted(look, proposal)
        guess, _ = self._judged(look.corners)
        corners = look.corners if mark.kind is Kind.DECOY else mark.corners
        # A box does not say how its plate is tilted, but the judge may.
        if mark.kind in (Kind.BOX, Kind.LOOSE) and self.plates[0].match(guess.corners)[0] > _SAME_PLATE_IOU:
            corners = guess.corners
        for spread in _PLATE_SPREADS if mark.is_plate else _DECOY_SPREADS:
            self._judged(self._shaken(corners, spread))

    def _follow(self, look: Look) -> None:
        """Takes the judge's own path from its first look, and lingers where it is fooled."""
        if self._add_judged(look) == NO_PLATE and look.margin > _WORTH_A_SECOND_LOOK:
            look, label = self._judged(look.corners)
            if label == NO_PLATE and look.margin > _WORTH_LINGERING:
                self._judged(look.corners)
                self._judged(self._shaken(look.corners, 0.7))

    def _shaken(self, corners: np.ndarray, spread: float) -> np.ndarray:
        x, y, wide, tall, turn, slant = self.rng.normal(0, spread, 6) * _JUDGE_MISS
        axes = np.array([[np.exp(wide), 0], [slant / 2, np.exp(tall)]]) @ _axes(corners) @ [[1, turn], [-turn, 1]]
        return np.asarray(corners.mean(0) + np.add(UNIT_CORNERS, (x, y)) @ axes)

    def _add_scouted(self, look: Look, proposal: Proposal) -> None:
        step, point, free = self.search.steps[proposal.level], proposal.centre, True
        for plate in sorted(self.plates, key=lambda plate: math.dist(plate.centre, point)):
            size, away = plate.size / step, abs(plate.centre - point) / step
            fits = _SCOUT_PLATE_SIZES[0] < size < _SCOUT_PLATE_SIZES[1] and _within(away, _SCOUT_PLATE_REACH)
            if fits and plate.mark.is_plate:
                self.for_scout.add(look, PLATE, plate)
                return
            if _SCOUT_UNSURE_SIZES[0] < size < _SCOUT_UNSURE_SIZES[1]:
                along = abs((point - plate.centre) @ plate.to_unit)
                free &= not (_within(along, _SCOUT_UNSURE_SPAN) or _within(away, _SCOUT_UNSURE_REACH))
        if free:
            self.for_scout.add(look, NO_PLATE)

    def _judged(self, corners: np.ndarray) -> tuple[Look, int]:
        look = self.judge.at_corners(self.search, corners)
        return look, self._add_judged(look)

    def _add_judged(self, look: Look) -> int:
        iou, inside, plate = self._nearest(look.pose[0] + UNIT_CORNERS @ look.pose[1:])
        label = UNSURE
        if plate and plate.mark.is_plate and iou > _UNSURE_IOU:
            label = PLATE if iou > _PLATE_IOU else UNSURE
            self.for_judge.add(look, label, plate)
        elif iou < _NO_PLATE_IOU and (not plate or plate.mark.is_plate or inside < _CLEAR_OF_IGNORED):
            label = NO_PLATE
            self.for_judge.add(look, label)
        return label

    def _nearest(self, corners: np.ndarray) -> tuple[float, float, _Plate | None]:
        matches = [(*plate.match(corners), plate) for plate in self.plates]
        return max(matches, key=lambda match: match[0], default=(0, 0, None))


def _within(distances: np.ndarray, reach: tuple[float, float]) -> bool:
    return bool(distances[0] < reach[0] and distances[1] < reach[1])


def mine_samples(model: Cascade, scenes: Iterable[Scene], rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Samples for the scout and for the judge."""
    miner = _Miner(model, rng)
    for scene in scenes:
        miner.take(scene)
    return miner.for_scout.array(), miner.for_judge.array()
