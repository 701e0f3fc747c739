"""The parts of a cascade model, to and from its file."""

from __future__ import annotations

from dataclasses import astuple, dataclass, replace

import numpy as np

from ..records import Fields, Filters, ferns_record, floats, ints, model_file, read_header, svm_record

CROP_MEAN = 64
NEIGHBOUR_WEIGHT = 6  # see lpd_proposer in csrc/cascade/proposals.h
FRAMINGS = (0.85, 0.85), (1.2, 0.8), (0.8, 1), (1.4, 1.4), (0.7, 0.7), (1.2, 1.1), (1, 0.75), (0.9, 1.15)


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


def _rounding(layer: int, magnitudes: bool) -> float:
    """The core rounds magnitudes, and cuts the fraction off every other output."""
    return 0 if magnitudes and not layer else 0.5


@dataclass(frozen=True)
class Refiner:
    """Real-valued, but scaled so that every activation is from 0 to 127."""

    lens: Lens
    layers: tuple[tuple[int, Filters], ...]  # each with its stride; the first works on patches, the last is dense
    corners: Filters
    verdict: Filters
    magnitudes: bool = False  # whether the first layer's outputs lose their sign

    def record(self) -> bytes:
        lens = astuple(self.lens)
        parts = [ints(*lens[:2]), floats(*lens[2:]), ints(self.magnitudes, len(self.layers))]
        for index, (stride, filters) in enumerate(self.layers):
            rounded = Filters(filters.weights, filters.biases + _rounding(index, self.magnitudes))
            parts += [ints(stride), rounded.record(0 if index else CROP_MEAN)]
        return b"".join([*parts, self.corners.record(), svm_record(1, 0, self.verdict)])

    @classmethod
    def read(cls, fields: Fields) -> Refiner:
        width, height = fields.ints(2)
        lens = Lens(width, height, *fields.floats(4))
        magnitudes, layers = fields.version > 2 and fields.ints(1) == [1], []
        for index in range(*fields.ints(1)):
            (stride,), filters = fields.ints(1), fields.filters()
            layers.append((stride, Filters(filters.weights, filters.biases - _rounding(index, magnitudes))))
        corners, _degree, (bias,), vectors = fields.filters(), fields.ints(1), fields.floats(1), fields.filters()
        verdict = Filters(vectors.weights.sum(0, keepdims=True), vectors.biases.sum(keepdims=True) + bias)
        return cls(lens, tuple(layers), corners, verdict, magnitudes)


@dataclass(frozen=True)
class Cascade:
    ferns: np.ndarray
    scout: Refiner
    judge: Refiner
    sieve: Refiner | None = None
    threshold: float = 0.5
    # How the search weighs its stages: see lpd_cascade in csrc/cascade/cascade.h.
    patience: int = 20
    vote_worth: float = 0.004
    scout_floor: float = -0.3
    scout_share: float = 0.2
    first_patience: int = 32
    size_doubt: float = 60
    neighbour_weight: int = NEIGHBOUR_WEIGHT
    sieve_floor: float = -0.45
    framings: tuple[tuple[float, ...], ...] = FRAMINGS
    second_doubt: float = 0.8
    second_votes: int = 18

    def file(self) -> bytes:
        search = ints(self.patience) + floats(self.vote_worth, self.scout_floor, self.scout_share)
        search += ints(self.first_patience) + floats(self.size_doubt)
        search += ints(len(self.framings)) + floats(*np.ravel(self.framings))
        search += floats(self.second_doubt) + ints(self.second_votes)
        body = search + proposer_record(self.ferns, self.neighbour_weight) + self.scout.record() + self.judge.record()
        sieve = ints(1) + floats(self.sieve_floor) + self.sieve.record() if self.sieve else ints(0)
        return model_file("cascade", self.threshold, body + sieve)

    @classmethod
    def read(cls, data: bytes) -> Cascade:
        threshold, fields = read_header(data)
        (patience,), (vote_worth, scout_floor, scout_share) = fields.ints(1), fields.floats(3)
        (first_patience,) = fields.ints(1) if fields.version > 1 else [patience]
        (size_doubt,) = fields.floats(1) if fields.version > 1 else [0.0]
        framings = tuple(tuple(fields.floats(2)) for _ in range(*fields.ints(1))) if fields.version > 3 else ()
        (second_doubt,) = fields.floats(1) if fields.version > 4 else [0.0]
        (second_votes,) = fields.ints(1) if fields.version > 4 else [0]
        (neighbour_weight,) = fields.ints(1) if fields.version > 1 else [0]
        model = cls(
            fields.ferns(),
            Refiner.read(fields),
            Refiner.read(fields),
            threshold=threshold,
            patience=patience,
            vote_worth=vote_worth,
            scout_floor=scout_floor,
            scout_share=scout_share,
            first_patience=first_patience,
            size_doubt=size_doubt,
            neighbour_weight=neighbour_weight,
            framings=framings,
            second_doubt=second_doubt,
            second_votes=second_votes,
        )
        if fields.version < 3 or fields.ints(1) == [0]:
            return model
        return replace(model, sieve_floor=fields.floats(1)[0], sieve=Refiner.read(fields))
