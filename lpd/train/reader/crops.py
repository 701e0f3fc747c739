"""What the network sees of tiles, through corners as imperfect as a detector's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from ..._native import check, ffi, lib
from ..cascade.model import CROP_MEAN
from ..records import KERNELS
from .tiles import Tile

USUAL_RENDERED = 400  # tiles that `usual_crops` takes
_COARSEST = 8
_SLOPPY, _SLOPPY_SCALES = 0.45, ((0.93, 0.76), (1.25, 1.2))  # the share of outlines that are tight or loose, and how


class Lens(NamedTuple):
    width: int = 128
    height: int = 40
    reach: tuple[float, float] = 0.58, 0.545  # from the plate's centre to the crop's sides, in its width and height


_MIDDLE = Lens(reach=(0.64, 0.48))  # as the core's first look


def poses_of(tiles: Sequence[Tile]) -> np.ndarray:
    """For each tile, the centre and the two axes of an `lpd_pose`."""
    weights = np.array([[0.25] * 4, [-0.5, 0.5, 0.5, -0.5], [-0.5, -0.5, 0.5, 0.5]])
    return np.asarray(weights @ np.array([tile.corners for tile in tiles]))


def shaken(rng: Generator, poses: np.ndarray, strength: float = 1) -> np.ndarray:
    spread = np.array([[0.016, 0.04], [0.035, 0.07], [0.025, 0.08]]) * strength
    shake = rng.standard_normal(poses.shape).clip(-2, 2) * spread * rng.uniform(0.4, 1.5, (len(poses), 1, 1))
    sloppy = rng.random((len(poses), 1)) < _SLOPPY * strength
    scales = np.where(sloppy, rng.uniform(*_SLOPPY_SCALES, (len(poses), 2)), 1)
    shake[:, 1, 0] += scales[:, 0]
    shake[:, 2, 1] += scales[:, 1]
    moved = shake @ poses[:, 1:]
    moved[:, 0] += poses[:, 0]
    return np.asarray(moved)


def crops_of(tiles: Sequence[Tile], poses: np.ndarray, lens: Lens) -> np.ndarray:
    crops = np.empty((len(tiles), lens.height, lens.width), np.uint8)
    optics, pyramid = ffi.new("lpd_lens *", lens), ffi.new("lpd_pyramid *")
    try:
        for tile, pose, crop in zip(tiles, poses.tolist(), crops):
            pixels, (height, width) = ffi.from_buffer("uint8_t[]", tile.pixels), tile.pixels.shape
            image = ffi.new("lpd_image *", (pixels, width, height, width, lib.LPD_GRAY))
            check(lib.lpd_pyramid_build(pyramid, KERNELS, image, 1, _COARSEST))
            lib.lpd_crop_pose(KERNELS, pyramid, optics, ffi.new("lpd_pose *", pose), ffi.from_buffer("uint8_t[]", crop))
    finally:
        lib.lpd_release(ffi.addressof(pyramid, "memory"))
    return crops


def usual_crops(rendered: Sequence[Tile], real: Sequence[Tile], lens: Lens) -> np.ndarray:
    """A few hundred of both kinds, to set the ranges of the int8 activations."""
    tiles = [*rendered[:USUAL_RENDERED], *real[:: len(real) // 200 + 1]]
    return crops_of(tiles, poses_of(tiles), lens)


def dark_on_light(tile: Tile) -> Tile:
    crop = crops_of([tile], poses_of([tile]), _MIDDLE)[0]
    light = lib.lpd_text_seems_light(ffi.new("lpd_lens *", _MIDDLE), ffi.from_buffer("uint8_t[]", crop))
    return tile._replace(pixels=~tile.pixels) if light else tile


def varied(rng: Generator, crops: np.ndarray) -> np.ndarray:
    """Bends and shades half of the crops, so that no tile is learnt by heart."""
    levels = torch.from_numpy(crops.astype(np.float32))
    some = levels[::2, None]
    coarse = torch.from_numpy(rng.standard_normal((len(some), 4, 3, 9), np.float32))
    across, down, gain, shade = functional.interpolate(coarse, crops.shape[1:], mode="bilinear").unbind(1)
    grid = functional.affine_grid(torch.eye(2, 3)[None], [1, 1, *crops.shape[1:]], align_corners=False)
    grid = grid + torch.stack([0.014 * across, 0.03 * down], 3)
    bent = functional.grid_sample(some, grid, padding_mode="border", align_corners=False)[:, 0]
    levels[::2] = ((bent - CROP_MEAN) * (1 + 0.2 * gain) + CROP_MEAN + 4 * shade).clamp(0, 127)
    return levels.round().byte().numpy()
