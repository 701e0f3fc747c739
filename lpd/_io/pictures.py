"""Picture files and Pillow images, as upright 8-bit arrays."""

from __future__ import annotations

import os
import re
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from .._native import lib
from ..errors import Error, OutOfMemoryError, PictureError
from .depth import deep_colour, eight_bits, has_deep_colour
from .passwords import is_address, shown

# HEIC needs a Pillow plug-in. It is listed so that a phone's pictures get an error rather than being passed over.
_PICTURE_NAME = re.compile(r"\.(jpe?g|jpe|jfif|png|bmp|gif|tiff?|webp|p[gpn]m|jp2|avif|hei[cf])", re.IGNORECASE)
_BAND_PIXELS = 65536
_ORIENTATION = 0x0112
# For each EXIF orientation: whether to swap the axes, then the steps along rows and columns.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
_warning_filters = threading.Lock()


def is_picture_name(path: Path) -> bool:
    return bool(_PICTURE_NAME.fullmatch(path.suffix))


def read_picture(path: str | os.PathLike[str]) -> np.ndarray:
    """The picture as it is shown: uint8, height x width if grey and height x width x 3 (RGB) if not."""
    with _explained(str(path)), _open(path) as image:
        if max(image.size) > lib.LPD_MAX_SIDE:
            raise PictureError(f"{path}: the picture is too large: the limit is {lib.LPD_MAX_SIDE} pixels a side")
        return _upright(image)


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height that `read_picture` gives, for most formats without decoding the pixels."""
    with _explained(str(path)), _open(path) as image:
        if image.format == "TIFF":  # Pillow turns these itself, at a moment that depends on its version
            image.load()
        swapped = _turn(image)[0]
        return (image.height, image.width) if swapped else image.size


def pillow_pixels(image: Image.Image) -> np.ndarray:
    """What `read_picture` gives, for an image that is already open."""
    with _explained("the Pillow image"):
        return _upright(image)


def _open(path: str | os.PathLike[str]) -> ImageFile.ImageFile:
    if is_address(str(path)):
        raise PictureError(f"{shown(str(path))}: no such file, and a picture is not fetched from a URL")
    if os.path.isfile(path) and os.path.getsize(path) == 0:
        raise PictureError(f"{path}: the file is empty")
    return _identify(path)


def _identify(file: str | os.PathLike[str] | IO[bytes]) -> ImageFile.ImageFile:
    # Pillow warns from 89 megapixels, which phones exceed. Its refusal, at twice that, is our limit.
    with _warning_filters, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        image = Image.open(file)
    if image.format == "EPS":  # Pillow would hand it to Ghostscript, to be run as a program
        with image:
            raise UnidentifiedImageError
    return image


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Error:
        raise
    except MemoryError:
        raise OutOfMemoryError(f"{name}: not enough memory to decode the picture") from None
    except UnidentifiedImageError:
        raise PictureError(f"{name}: not a picture in a known format, or its header is damaged") from None
    except Image.DecompressionBombError:
        limit = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6
        raise PictureError(f"{name}: the picture is too large: the limit is {limit} megapixels") from None
    except Exception as error:  # Pillow's decoders raise nearly every built-in type
        cause = getattr(error, "strerror", None) or f"cannot decode the picture: {error}"
        raise PictureError(f"{name}: {cause}") from error


def _turn(image: Image.Image) -> tuple[bool, int, int]:
    try:
        return _TURNS[image.getexif()[_ORIENTATION]]
    except (KeyError, SyntaxError, struct.error):  # viewers, too, show a picture with damaged EXIF as it is stored
        return False, 1, 1


def _upright(image: Image.Image) -> np.ndarray:
    if has_deep_colour(image):
        image, pixels = deep_colour(image, _identify)
    else:
        pixels = _pixels(image)
    swapped, down, across = _turn(image)
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if swapped else pixels)[::down, ::across])


def _pixels(image: Image.Image) -> np.ndarray:
    image.load()
    if image.mode.startswith(("I", "F")):
        return eight_bits(np.asarray(image))
    if image.mode in ("P", "PA"):
        image = image.convert("RGBA")
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    pixels = np.empty((image.height, image.width, 3)[: 2 if mode == "L" else 3], np.uint8)
    # In bands that stay in the cache. One np.asarray makes two more whole copies, which take longer than decoding.
    rows = max(_BAND_PIXELS // max(image.width, 1), 1)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(band if band.mode == mode else band.convert(mode))
    return pixels
