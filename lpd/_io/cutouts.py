"""Copies of parts of a frame in any pixel format, as grey or RGB."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._native import ffi, lib

# BT.601, from the limited range that cameras send.
_FROM_YUV = np.array([[1.164, 1.164, 1.164], [0, -0.392, 2.017], [1.596, -0.813, 0]], np.float32)
_YUV_ZERO = np.array([16, 128, 128], np.float32)
_RIM = 4  # pixels, for the bicubic filter


class Cutout(NamedTuple):
    """Most are replaced by a better one, so converting and straightening wait until they are asked for."""

    planes: list[np.ndarray]  # the pixels, or Y, U and V
    corners: np.ndarray  # of the plate in them

    def pixels(self) -> np.ndarray:
        if len(self.planes) == 1:
            return self.planes[0]
        luma, *chroma = self.planes
        height, width = luma.shape
        tall = 1 if len(chroma[0]) == height else 2
        yuv = np.dstack([luma, *(plane.repeat(tall, 0).repeat(2, 1)[:height, :width] for plane in chroma)])
        return np.asarray(((yuv - _YUV_ZERO) @ _FROM_YUV + 0.5).clip(0, 255), np.uint8)

    def straightened(self) -> np.ndarray:
        from PIL import Image

        from .drawing import straighten

        return np.asarray(straighten(Image.fromarray(self.pixels()), self.corners.tolist()))


def cut_out(image: Any, corners: Sequence[Sequence[float]]) -> Cutout:
    """What lies around some points of an `lpd_image`."""
    points, size = np.array(corners), np.array([image.width, image.height])
    left, top = (np.clip(points.min(0) - _RIM, 0, size - 2).astype(int) & ~1).tolist()
    right, bottom = np.clip(points.max(0) + _RIM, (left + 2, top + 2), size).astype(int).tolist()
    depth = lib.lpd_pixel_bytes(image.format)
    pixels = _rows(image.data, image.stride, top, bottom, left * depth, right * depth)
    halves = top // 2, (bottom + 1) // 2, left // 2, (right + 1) // 2
    if depth > 2:
        colours = pixels.reshape(bottom - top, -1, depth)[..., :3]
        planes = [colours[..., ::-1] if image.format in (lib.LPD_BGR, lib.LPD_BGRA) else colours]
    elif depth == 2:
        pixels = pixels[:, : (right - left) // 2 * 4]
        planes = [pixels[:, ::2], pixels[:, 1::4], pixels[:, 3::4]]
    elif image.format == lib.LPD_I420:
        planes = [pixels, *(_rows(plane, image.chroma_stride, *halves) for plane in image.chroma)]
    elif image.format == lib.LPD_NV12:
        pairs = _rows(image.chroma[0], image.chroma_stride, *halves[:2], left, 2 * halves[3])
        planes = [pixels, pairs[:, ::2], pairs[:, 1::2]]
    else:
        planes = [pixels]
    return Cutout(planes, points - (left, top))


def _rows(data: Any, stride: int, top: int, bottom: int, start: int, end: int) -> np.ndarray:
    lowest, span = min(top * stride, (bottom - 1) * stride), (bottom - top - 1) * abs(stride) + end - start
    memory = ffi.buffer(data + lowest + start, span)
    return np.ndarray((bottom - top, end - start), np.uint8, memory, top * stride - lowest, (stride, 1)).copy()
