"""The parts of a cascade model, to and from its file."""

from __future__ import annotations

from dataclasses import astuple, dataclass
from typing import Any

import numpy as np

from ..records import Fields, Filters, ferns_record, floats, ints, model_file, read_header, svm_record

CROP_MEAN = 64
FRAMINGS = (0.85, 0.85), (1.2, 0.8), (0.8, 1), (1.4, 1.4), (0.7, 0.7), (1.2, 1.1), (1, 0.75), (0.9, 1.15)
# In the order of the file, each with its value where a file has none.
_SETTINGS = {
    "patience": 24, "vote_worth": 0, "scout_floor": 0, "scout_share": 0, "size_doubt": 0, "second_share": 0,
    "coarser_share": 0,
}  # fmt: skip
# For older files: see csrc/cascade/cascade_read.c.
_NEIGHBOURS_PER_PEAK, _FORMAT_5_SHARES = 3, {"second_share": 0.35, "coarser_share": 0.1}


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
    threshold: float = 0.5
    # How the search weighs its stages: see lpd_cascade_settings in csrc/cascade/cascade.h.
    patience: float = 48
    vote_worth: float = 0.008
    scout_floor: float = 0.1
    scout_share: float = 0.3
    size_doubt: float = 60
    second_share: float = 0.3
    coarser_share: float = 0.1
    framings: tuple[tuple[float, ...], ...] = FRAMINGS

    def file(self) -> bytes:
        settings = ints(len(_SETTINGS)) + floats(*(getattr(self, name) for name in _SETTINGS))
        framings = ints(len(self.framings)) + floats(*np.ravel(self.framings))
        stages = ferns_record(self.ferns) + self.scout.record() + self.judge.record()
        return model_file("cascade", self.threshold, settings + framings + stages)

    @classmethod
    def read(cls, data: bytes) -> Cascade:
        threshold, fields = read_header(data)
        settings = _read_fixed_settings(fields) if fields.version < 6 else _read_settings(fields)
        return cls(fields.ferns(), Refiner.read(fields), Refiner.read(fields), threshold, **settings)


def _read_framings(fields: Fields) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(fields.floats(2)) for _ in range(*fields.ints(1)))


def _read_settings(fields: Fields) -> dict[str, Any]:
    return {**_SETTINGS, **dict(zip(_SETTINGS, fields.floats(*fields.ints(1)))), "framings": _read_framings(fields)}


def _read_fixed_settings(fields: Fields) -> dict[str, Any]:
    """Those of formats 1 to 5."""
    settings: dict[str, Any] = {**_SETTINGS, **dict(zip(_SETTINGS, fields.ints(1) + fields.floats(3))), "framings": ()}
    if fields.version > 1:
        settings["patience"] = max(settings["patience"], *fields.ints(1))
        (settings["size_doubt"],) = fields.floats(1)
        settings["framings"] = _read_framings(fields) if fields.version > 3 else ()
        if fields.version > 4 and fields.ints(2)[1]:
            settings.update(_FORMAT_5_SHARES)
        settings["vote_worth"] *= 1 + _NEIGHBOURS_PER_PEAK * fields.ints(1)[0] / 16
    return settings
