"""Pictures with more than 8 bits a sample."""

from __future__ import annotations

import io
import sys
from typing import IO, Any, Callable

import numpy as np

# For each of Pillow's ways to unpack the high bytes of 16-bit colour: one that unpacks the low bytes, and to where.
_LOW_BYTES = {
    f"{bands};16{order}": (f"{bands};16{other}", [0, 1, 2])
    for bands in ("RGB", "RGBA", "RGBX")
    for order, other in (("B", "L"), ("L", "B"), ("N", "B" if sys.byteorder == "little" else "L"))
} | {"LA;16B": ("RGBA", [1, 1, 1])}


def eight_bits(samples: np.ndarray) -> np.ndarray:
    """Cameras store 10, 12 or 14 bits in 16 without saying so: the brightest sample tells which."""
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, posinf=0)
        samples = np.rint(samples * (255 if samples.max() < 2 else 1)).astype(np.int64)
    bits = int(samples.max()).bit_length()
    return (samples.clip(0) >> max(0, bits + bits % 2 - 8)).astype(np.uint8)


def has_deep_colour(image: Any) -> bool:
    """Whether a Pillow image is a 16-bit colour file that has not been decoded yet."""
    unread = image.format in ("PNG", "TIFF") and image.fp and image.tile
    return bool(unread) and _raw_mode(image.tile[0]) in _LOW_BYTES


def deep_colour(image: Any, reopen: Callable[[IO[bytes]], Any]) -> tuple[Any, np.ndarray]:
    """A decoded copy of the image, and its pixels. The image is left undecoded, to give the same another time.

    Pillow keeps only the high bytes, which leaves 10 or 12 bits nearly black. A second pass gets the low ones.
    """
    raw_mode, bands = _LOW_BYTES[_raw_mode(image.tile[0])]

    def undecoded() -> Any:
        image.fp.seek(0)
        copy = reopen(io.BytesIO(image.fp.read()))
        copy.seek(image.tell())
        return copy

    first = undecoded()
    high = np.asarray(first)[..., :3]
    if high.max() >= 64:  # all 16 bits are in use
        return first, high
    second = undecoded()
    second.tile = [_with_raw_mode(tile, raw_mode) for tile in second.tile]
    return first, eight_bits(high.astype(np.uint16) << 8 | np.asarray(second)[..., bands])


def _raw_mode(tile: Any) -> str:
    return tile[3] if isinstance(tile[3], str) else tile[3][0]


def _with_raw_mode(tile: Any, raw_mode: str) -> Any:
    arguments = raw_mode if isinstance(tile[3], str) else (raw_mode, *tile[3][1:])
    return getattr(tile, "_make", tuple)((*tile[:3], arguments))  # a named tuple since Pillow 11
