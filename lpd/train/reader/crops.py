"""What the network sees of tiles, through corners as imperfect as a detector's."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from ..._native import check, ffi, lib
from ..records import KERNELS
from .tiles import Tile

WIDTH, HEIGHT = 112, 40
REACH = 0.55, 0.57  # from the plate's centre to the crop's sides, in its width and height
_COARSEST = 8


def poses_of(tiles: Sequence[Tile]) -> np.ndarray:
    """For each tile, the centre and the two axes of an `lpd_pose`."""
    weights = np.array([[0.25] * 4, [-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]])
    return np.asarray(weights @ np.array([tile.corners for tile in tiles]))


def shaken(rng: Generator, poses: np.ndarray, strength: float = 1) -> np.ndarray:
    spread = np.array([[0.016, 0.04], [0.035, 0.07], [0.025, 0.08]]) * strength
    shake = rng.standard_normal(poses.shape).clip(-2, 2) * spread * rng.uniform(0.4, 1.5, (len(poses), 1, 1))
    moved = (shake + np.array([[0, 0], [1 + 0.015 * strength, 0], [0, 1 + 0.03 * strength]])) @ poses[:, 1:]
    moved[:, 0] += poses[:, 0]
    return np.asarray(moved)


def crops_of(tiles: Sequence[Tile], poses: np.ndarray) -> np.ndarray:
    crops = np.empty((len(tiles), HEIGHT, WIDTH), np.uint8)
    lens, pyramid = ffi.new("lpd_lens *", (WIDTH, HEIGHT, REACH)), ffi.new("lpd_pyramid *")
    try:
        for tile, pose, crop in zip(tiles, poses.tolist(), crops):
            pixels, (height, width) = ffi.from_buffer("uint8_t[]", tile.pixels), tile.pixels.shape
            image = ffi.new("lpd_image *", (pixels, width, height, width, lib.LPD_GRAY))
            check(lib.lpd_pyramid_build(pyramid, KERNELS, image, 1, _COARSEST))
            lib.lpd_crop_pose(KERNELS, pyramid, lens, ffi.new("lpd_pose *", pose), ffi.from_buffer("uint8_t[]", crop))
    finally:
        lib.lpd_release(ffi.addressof(pyramid, "memory"))
    return crops
