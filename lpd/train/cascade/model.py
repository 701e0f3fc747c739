"""The parts of a cascade model, to and from its file."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ..records import Fields, Filters, ferns_record, floats, ints, model_file, read_header, svm_record

CROP_MEAN = 64
NEIGHBOUR_WEIGHT = 6  # see lpd_proposer in csrc/cascade/proposals.h


def proposer_record(ferns: np.ndarray, neighbour_weight: int) -> bytes:
    return ints(neighbour_weight) + ferns_record(ferns)


@dataclass(frozen=True)
class Lens:
    """A crop's size and what it shows: see lpd_lens in csrc/imgproc/warp.h."""

    width: int
    height: int
    linear_x: float
    linear_y: float
    cubic_x: float = 0
    cubic_y: float = 0


@dataclass(frozen=True)
class Refiner:
    """Real-valued, but scaled so that every activation is from 0 to 127."""

    lens: Lens
    layers: tuple[tuple[int, Filters], ...]  # each with its stride; the first works on patches, the last is dense
    corners: Filters
    verdict: Filters

    def record(self) -> bytes:
        lens = astuple(self.lens)
        parts = [ints(*lens[:2]), floats(*lens[2:]), ints(len(self.layers))]
        for index, (stride, filters) in enumerate(self.layers):
            rounded = Filters(filters.weights, filters.biases + 0.5)  # the core cuts off the fraction
            parts += [ints(stride), rounded.record(0 if index else CROP_MEAN)]
        return b"".join([*parts, self.corners.record(), svm_record(1, 0, self.verdict)])

    @classmethod
    def read(cls, fields: Fields) -> Refiner:
        width, height = fields.ints(2)
        lens = Lens(width, height, *fields.floats(4))
        stored = [(fields.ints(1)[0], fields.filters()) for _ in range(*fields.ints(1))]
        layers = tuple((stride, Filters(filters.weights, filters.biases - 0.5)) for stride, filters in stored)
        corners, _degree, (bias,), vectors = fields.filters(), fields.ints(1), fields.floats(1), fields.filters()
        verdict = Filters(vectors.weights.sum(0, keepdims=True), vectors.biases.sum(keepdims=True) + bias)
        return cls(lens, layers, corners, verdict)


@dataclass(frozen=True)
class Cascade:
    ferns: np.ndarray
    scout: Refiner
    judge: Refiner
    threshold: float = 0.5
    # How the search weighs its stages: see lpd_cascade in csrc/cascade/cascade.h.
    patience: int = 16
    vote_worth: float = 0.01
    scout_floor: float = 0.6
    scout_share: float = 0.28
    first_patience: int = 36
    size_doubt: float = 32
    neighbour_weight: int = NEIGHBOUR_WEIGHT

    def file(self) -> bytes:
        search = ints(self.patience) + floats(self.vote_worth, self.scout_floor, self.scout_share)
        search += ints(self.first_patience) + floats(self.size_doubt)
        body = search + proposer_record(self.ferns, self.neighbour_weight) + self.scout.record() + self.judge.record()
        return model_file("cascade", self.threshold, body)

    @classmethod
    def read(cls, data: bytes) -> Cascade:
        threshold, fields = read_header(data)
        search: list[Any] = [*fields.ints(1), *fields.floats(3)]
        search += [search[0], 0, 0] if fields.version < 2 else [*fields.ints(1), *fields.floats(1), *fields.ints(1)]
        return cls(fields.ferns(), Refiner.read(fields), Refiner.read(fields), threshold, *search)
