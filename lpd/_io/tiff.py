"""The kinds of TIFF file that Pillow decodes wrongly without a word."""

from __future__ import annotations

from typing import Any

import PIL

_BITS_PER_SAMPLE, _PHOTOMETRIC, _ORIENTATION, _PLANAR_CONFIGURATION = 258, 262, 274, 284
_YCBCR, _SEPARATE_PLANES = 6, 2
_BEFORE_8_2 = PIL.__version__.startswith("8.1.")


def has_deep_colour(image: Any) -> bool:
    return len(image.getbands()) > 1 and 16 in image.tag_v2.get(_BITS_PER_SAMPLE, ())


def misread_kind(image: Any) -> str | None:
    """Names what Pillow would get wrong in a TIFF image that it has not decoded yet."""
    tags, compression = image.tag_v2, image.info.get("compression", "raw")
    compressed = compression != "raw"
    planar = tags.get(_PLANAR_CONFIGURATION) == _SEPARATE_PLANES and len(image.getbands()) > 1
    turned_ycbcr = tags.get(_PHOTOMETRIC) == _YCBCR and tags.get(_ORIENTATION, 1) != 1
    if planar and not compressed and has_deep_colour(image):
        return "an uncompressed planar 16-bit TIFF"
    if planar and compressed and _BEFORE_8_2:
        return "a compressed planar TIFF"
    if turned_ycbcr and (compression != "jpeg" or _BEFORE_8_2):
        return "a rotated YCbCr TIFF"
    if compressed and tags.prefix == b"MM" and image.mode in ("I", "F"):
        return "a compressed big-endian TIFF of signed or floating-point samples"
    return None
