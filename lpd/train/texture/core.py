"""The C core's texture stages, one at a time, so that training sees what the gate sees."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._native import check, ffi, lib
from ...frames import image_view
from ...plates import Plate, copy_plates
from ..records import KERNELS, Filters, core_part, ints, svm_record

LEVELS: int = lib.LPD_TEXTURE_LEVELS
PATTERN_VALUES: int = lib.LPD_PATTERN_VALUES
ARBITRATOR_VALUES: int = lib.LPD_ARBITRATOR_VALUES
READINGS: int = lib.LPD_READINGS
FEATURES: int = lib.LPD_BLOB_FEATURES
YES: int = lib.LPD_VOTE_YES
_NO_ARBITRATOR = svm_record(1, 0, Filters(np.zeros((1, ARBITRATOR_VALUES)), np.zeros(1)))
_YES_TO_ALL = svm_record(3, 1, Filters(np.zeros((1, PATTERN_VALUES)), np.zeros(1)))


class Blob(NamedTuple):
    features: list[float]  # its density first, and a constant 1 last
    plate: Plate  # the bar that has its moments


def classifier_record(voters: Sequence[bytes] = (), arbitrator: bytes = _NO_ARBITRATOR) -> bytes:
    """From SVM records. Before there is any voter, every pixel passes."""
    voters = voters or [_YES_TO_ALL]
    return ints(len(voters)) + b"".join(voters) + arbitrator


def _plane_array(plane: Any) -> np.ndarray:
    """A copy of a grey `lpd_plane`."""
    data = np.frombuffer(ffi.buffer(plane.data, plane.stride * (plane.height - 1) + plane.width), np.uint8)
    return np.lib.stride_tricks.as_strided(data, (plane.height, plane.width), (plane.stride, 1)).copy()


def margins(svm: bytes, inputs: np.ndarray) -> np.ndarray:
    """What the core makes of rows of 0 to 127 with one SVM record."""
    padded = np.pad(inputs.astype(np.uint8, order="C"), [(0, 0), (0, -inputs.shape[1] % lib.LPD_FILTER_GROUP)])
    out = np.empty(len(inputs), np.float32)
    part = core_part("svm", svm, padded.shape[1])
    lib.lpd_svm_score(part, KERNELS, ffi.from_buffer("uint8_t[]", padded), ffi.from_buffer("float[]", out), len(out))
    return out


class ScoreMap:
    """An `lpd_texture_map` for one classifier record. `start` gives it a picture."""

    def __init__(self, classifier: bytes) -> None:
        self._classifier = core_part("texture_classifier", classifier)
        self._windows = ffi.new("lpd_texture_windows *")
        self.map = ffi.gc(ffi.new("lpd_texture_map *"), lib.lpd_texture_map_release)

    def start(self, pixels: np.ndarray, format: str = "rgb") -> ScoreMap:
        image, _owner = image_view(pixels, format)
        check(lib.lpd_texture_map_start(self.map, self._classifier, KERNELS, image, 0))
        self._whole = 0, 0, image.width, image.height
        return self

    def votes(self, levels: int = LEVELS) -> list[np.ndarray]:
        """Every vote on the finest `levels` levels."""
        lib.lpd_texture_ask(self.map.octaves, self._whole, levels, 0)
        lib.lpd_texture_vote(self.map)
        return [_plane_array(self.map.votes[level]) for level in range(levels)]

    def weights(self, reading: int) -> np.ndarray:
        """The whole first octave, with every pixel classified."""
        scores = self.map.octaves[0].scores[reading]
        scores.demand(scores.context, self._whole)
        data = ffi.buffer(scores.weights, 2 * scores.width * scores.height)
        return np.frombuffer(data, np.uint16).reshape(scores.height, scores.width).copy()

    def patterns(self, cells: np.ndarray, level: int = 0) -> np.ndarray:
        """For rows of (y, x)."""
        rows = _gather(lib.lpd_texture_pattern, self.map.octaves[0].levels + level, cells, lib.LPD_PATTERN_BYTES)
        return rows[:, :PATTERN_VALUES]

    def arbitrator_inputs(self, cells: np.ndarray) -> np.ndarray:
        """For rows of (y, x), after `votes`."""
        rows = _gather(lib.lpd_texture_arbitrator_input, self.map.octaves, cells, lib.LPD_ARBITRATOR_BYTES)
        return rows[:, :ARBITRATOR_VALUES]

    def blobs(self, reading: int, min_size: float) -> list[Blob]:
        """Those on which the CAMShift windows settle."""
        windows, found = self._windows, []
        lib.lpd_texture_windows_start(windows, self.map, reading, min_size, max(self._whole), ffi.NULL)
        while lib.lpd_texture_windows_climb(windows, ffi.new("lpd_plates *"), 1):
            found += [_describe(ffi.addressof(w, "blob"), 1 << w.octave) for w in windows.items[0 : windows.count]]
        return found


def _describe(blob: Any, step: int) -> Blob:
    features, unchanged = ffi.new("float[]", FEATURES), [0] * (FEATURES - 1) + [1]
    lib.lpd_texture_blob_features(blob, features)
    plate = ffi.new("lpd_plate[]", [lib.lpd_texture_plate([[unchanged] * 3], blob, step)])
    return Blob(list(features), copy_plates(plate, 1)[0])


def _gather(function: Any, source: Any, cells: np.ndarray, size: int) -> np.ndarray:
    out = np.zeros((len(cells), size), np.uint8)
    start = ffi.from_buffer("uint8_t[]", out)
    for index, (y, x) in enumerate(cells.tolist()):
        function(source, x, y, start + index * size)
    return out
