"""Runs the core's own search, and hands out its candidates and their features."""

from __future__ import annotations

from typing import Any, Callable

import numpy as np

from ..._native import check, ffi, lib
from ...detector import Detector
from ...frames import image_view
from .model import Model

CANDIDATE = np.dtype(
    [("pair", "i2", 4), ("box", "i2", 4), ("drop", "u1"), ("mismatch", "u1"), ("looks_passed", "u1"), ("score", "u2")],
    align=True,
)
_MARGINS = np.outer([-1, 2], [lib.LPD_PAIR_MARGIN_ACROSS, lib.LPD_PAIR_MARGIN_DOWN]).ravel().astype(np.float32) / 100


class Probe:
    def __init__(self, model: Model) -> None:
        self._detector, *self._results = Detector(model.file())._new_workspace()
        self.work = ffi.cast("lpd_columns_work *", self._detector.workspace.data)

    def search(self, pixels: np.ndarray, visits: dict[int, Callable[[np.ndarray], None]]) -> None:
        """In each pass over each level, `visits[n]` is given the candidates that geometry left, after n looks."""
        errors: list[BaseException] = []

        def inspect(work: Any) -> None:
            if work.looks_done in visits and work.pairs.count and not errors:
                memory = ffi.buffer(work.pairs.candidates, work.pairs.count * CANDIDATE.itemsize)
                visits[work.looks_done](np.frombuffer(bytes(memory), CANDIDATE))

        # An exception cannot cross the core, so it waits for the search to end.
        callback = ffi.callback("void(lpd_columns_work *)", inspect, onerror=lambda _, error, __: errors.append(error))
        self.work.inspect = callback
        image, _owner = image_view(pixels)
        check(lib.lpd_detect(self._detector, image, *self._results))
        if errors:
            raise errors[0]

    def boxes(self, candidates: np.ndarray) -> np.ndarray:
        """For some of the candidates being visited, rows of x, y, width and height in the picture's pixels."""
        return np.asarray(candidates["box"] * np.float32(self.work.level.step))

    def pairs(self, candidates: np.ndarray) -> np.ndarray:
        """The same for the boxes that their columns gave, with the margins and before any move."""
        pairs = candidates["pair"] * np.float32(self.work.level.step)
        return np.asarray(pairs + pairs[:, 3:] * _MARGINS)

    def features(self, look: int, candidates: np.ndarray) -> np.ndarray:
        """For some of the candidates being visited, an array of (features, candidates)."""
        blocks, integral = [], ffi.addressof(self.work.classifier, "integral")
        for first in range(0, len(candidates), lib.LPD_BLOCK):
            some = np.ascontiguousarray(candidates[first : first + lib.LPD_BLOCK])
            block = np.zeros((lib.lpd_look_features(look), lib.LPD_BLOCK), np.uint8)
            given, out = ffi.from_buffer("lpd_candidate[]", some), ffi.from_buffer("uint8_t[]", block)
            lib.lpd_look_at(integral, self._detector.kernels, look, given, len(some), out)
            blocks.append(block.T[: len(some)].copy())
        return np.concatenate(blocks).T
