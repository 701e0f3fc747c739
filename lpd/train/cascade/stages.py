"""The core's stages, called one at a time, so that training sees exactly what the detector will."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ..._native import check, ffi, lib
from ...frames import image_view
from ..records import KERNELS, core_part, ferns_record
from .model import Refiner


def _array(pointer: Any, dtype: type, count: int) -> np.ndarray:
    return np.frombuffer(ffi.buffer(pointer, count * np.dtype(dtype).itemsize), dtype)


class Proposal(NamedTuple):
    level: int
    centre: tuple[float, float]
    score: int = 0


class Search:
    """The pyramid, the ferns' scores and the proposals of one picture after another."""

    def __init__(self, ferns: np.ndarray) -> None:
        self._ferns = core_part("ferns", ferns_record(ferns), lib.LPD_WINDOW_FEATURES)
        self.pyramid = ffi.gc(ffi.new("lpd_pyramid *"), lambda p: lib.lpd_release(ffi.addressof(p, "memory")))
        self._proposals = ffi.gc(ffi.new("lpd_proposals *"), lib.lpd_proposals_release)
        self.steps: list[float] = []

    def scan(self, pixels: np.ndarray) -> None:
        image, _owner = image_view(pixels)
        largest = (image.width * image.height) ** 0.5
        check(lib.lpd_cascade_pyramid(self.pyramid, KERNELS, image, lib.LPD_WINDOW_PLATE, largest))
        check(lib.lpd_proposals_scan(self._proposals, KERNELS, self._ferns, self.pyramid))
        self.steps = [self.pyramid.levels[level].step for level in range(self.pyramid.count)]

    def scores(self, level: int) -> np.ndarray:
        """A view of a level's windows, 0 where they are out, until the next scan or proposal."""
        found = self._proposals.maps[level]
        return _array(found.scores, np.uint16, found.height * found.stride).reshape(found.height, -1)[:, : found.width]

    def window_at(self, level: int, point: np.ndarray) -> np.ndarray:
        """The column and row, with fractions, of the window centred on a point of the picture."""
        origin = lib.lpd_window_centre(0, 0)
        return (point / self.steps[level] - (origin.x, origin.y)) / lib.LPD_WINDOW_STEP

    def features(self, level: int, rows: list[int], columns: list[int]) -> np.ndarray:
        """A row of features for each window. They must come from top to bottom."""
        out = np.empty((len(rows), lib.LPD_WINDOW_FEATURES), np.uint8)
        channels = ffi.addressof(self._proposals, "channels")
        plane = ffi.addressof(self.pyramid.levels[level], "plane")
        lib.lpd_channels_start(channels, KERNELS, plane, self._proposals.edge_threshold)
        for features, row, column in zip(out, rows, columns):
            lib.lpd_channels_window(channels, column, row, ffi.from_buffer("uint8_t[]", features))
        return out

    def proposals(self, most: int) -> Iterator[Proposal]:
        """Best first."""
        proposal = ffi.new("lpd_proposal *")
        for _ in range(most):
            if not lib.lpd_proposals_next(self._proposals, self.pyramid, proposal):
                return
            yield Proposal(proposal.level, (proposal.centre.x, proposal.centre.y), proposal.score)


class Look:
    """A refiner's view of one pose: the crop, and what the refiner made of it."""

    def __init__(self, crop: bytes, pose: Any, verdict: Any) -> None:
        self.crop, self.margin = crop, float(verdict.margin)
        self.pose = _array(ffi.addressof(pose), np.float32, 6).reshape(3, 2).copy()  # centre, across, down
        self.corners = _array(verdict.corners, np.float32, 8).reshape(4, 2).copy()


class CoreRefiner:
    """A refiner, quantised and running in the core."""

    def __init__(self, refiner: Refiner) -> None:
        self._refiner = core_part("refiner", refiner.record())
        self._lens = ffi.addressof(self._refiner, "lens")
        self._scratch = ffi.new("uint8_t[]", self._refiner.scratch_size)
        self._crop = ffi.buffer(self._scratch, refiner.lens.width * refiner.lens.height)

    def at_proposal(self, search: Search, proposal: Proposal) -> Look:
        at = ffi.new("lpd_proposal *", proposal)
        return self._look(lib.lpd_crop_proposal(KERNELS, search.pyramid, self._lens, at, self._scratch))

    def at_corners(self, search: Search, corners: np.ndarray) -> Look:
        pose = lib.lpd_pose_of(corners.tolist())
        lib.lpd_crop_pose(KERNELS, search.pyramid, self._lens, ffi.addressof(pose), self._scratch)
        return self._look(pose)

    def on_crop(self, crop: np.ndarray) -> tuple[Look, np.ndarray]:
        """The look, with corners in the crop's own coordinates, and the features that the SVM saw."""
        self._crop[:] = crop.tobytes()
        look = self._look(ffi.new("lpd_pose *", ((0, 0), (1, 0), (0, 1)))[0])
        count = self._refiner.corners.groups * lib.LPD_FILTER_GROUP
        return look, _array(self._scratch + self._refiner.features_at, np.uint8, count).copy()

    def _look(self, pose: Any) -> Look:
        return Look(self._crop[:], pose, lib.lpd_refine(self._refiner, KERNELS, ffi.addressof(pose), self._scratch))
