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
from typing import IO, Any

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from .._native import lib
from ..errors import Error, OutOfMemoryError, PictureError
from ..turning import UPRIGHT, Orientation
from .depth import deep_ppm_samples, eight_bits, fills_16_bits, is_deep_colour_png, png_low_bytes, stated_bits
from .passwords import is_address, shown
from .tiff import has_deep_colour, misread_kind

_HEIF_START = re.compile(rb"....ftyp(hei[cxms]|hev[cxms]|m[is]f1)", re.DOTALL)
_BAND_BYTES = 1 << 18
_ORIENTATION = 0x0112
_EXIF_TURNS = {
    2: (0, True),
    3: (180, False),
    4: (180, True),
    5: (90, True),
    6: (90, False),
    7: (270, True),
    8: (270, False),
}
_warning_filters = threading.Lock()


def is_picture(path: Path) -> bool:
    """Whether a file starts as a picture does, whatever its name."""
    try:
        with _explained(str(path)), _open(path):
            return True
    except PictureError:
        return False


def read_picture(path: str | os.PathLike[str]) -> np.ndarray:
    """The picture as it is shown: uint8, height x width if grey and height x width x 3 (RGB) if not."""
    with opened(path) as image:
        return upright(image)


@contextmanager
def opened(path: str | os.PathLike[str]) -> Iterator[ImageFile.ImageFile]:
    """A picture that is yet to be decoded. Whatever fails within raises an error that names the file."""
    with _explained(str(path)), _open(path) as image:
        if max(image.size) > lib.LPD_MAX_SIDE:
            raise PictureError(f"{path}: the picture is too large: the limit is {lib.LPD_MAX_SIDE} pixels a side")
        yield image


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height that `read_picture` gives, for most formats without decoding the pixels."""
    with _explained(str(path)), _open(path) as image:
        if image.format == "TIFF":  # Pillow turns these itself, at a moment that depends on its version
            height, width = upright(image).shape[:2]
            return width, height
        return exif_turn(image).size(*image.size)


def pillow_pixels(image: Image.Image) -> np.ndarray:
    """What `read_picture` gives, for an image that is already open."""
    with _explained("the Pillow image"):
        return upright(image)


def _open(path: str | os.PathLike[str]) -> ImageFile.ImageFile:
    if is_address(str(path)):
        raise PictureError(f"{shown(str(path))}: no such file, and a picture is not fetched from a URL")
    if os.path.isfile(path) and os.path.getsize(path) == 0:
        raise PictureError(f"{path}: the file is empty")
    try:
        return _identify(path)
    except UnidentifiedImageError:
        if not _is_heif(path):
            raise
    try:
        import pillow_heif
    except ImportError:
        raise PictureError(f"{path}: a HEIC picture needs a plug-in: pip install pillow-heif") from None
    pillow_heif.register_heif_opener()
    return _identify(path)


def _is_heif(path: str | os.PathLike[str]) -> bool:
    if not os.path.isfile(path):  # a pipe cannot be read twice
        return False
    with open(path, "rb") as file:
        return bool(_HEIF_START.match(file.read(12)))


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


def exif_turn(image: Image.Image) -> Orientation:
    try:
        return Orientation(*_EXIF_TURNS[image.getexif()[_ORIENTATION]])
    except (KeyError, SyntaxError, struct.error):  # viewers, too, show a picture with damaged EXIF as it is stored
        return UPRIGHT


def upright(image: Any) -> np.ndarray:
    undecoded = image.format in ("PNG", "TIFF", "PPM", "JPEG2000", "SGI") and image.fp and image.tile
    if image.format == "TIFF":  # Pillow turns these as it decodes them, and before 10.1 leaves the tag in place
        return _tiff_pixels(_reopened(image)) if undecoded else _pixels(image)
    if undecoded and image.format == "PPM" and (samples := deep_ppm_samples(image.fp)) is not None:
        return eight_bits(samples)
    if undecoded and image.format in ("JPEG2000", "SGI") and len(image.getbands()) > 1 and stated_bits(image) > 8:
        # It drops the low bits, which may be the whole picture, and rounds JPEG 2000's white over to black.
        raise ValueError(f"Pillow misreads colour {image.format} of more than 8 bits. Save it as a PNG")
    if undecoded and image.format == "PNG" and image.tell() == 0 and is_deep_colour_png(image.fp):
        file, image = image.fp, _reopened(image)
        pixels = _pixels(image)
        if not fills_16_bits(pixels):
            pixels = eight_bits(pixels.astype(np.uint16) << 8 | png_low_bytes(file))
    else:
        pixels = _pixels(image)
    return exif_turn(image).apply(pixels)


def _reopened(image: Any) -> ImageFile.ImageFile:
    """A copy to decode, so that the caller's image gives the same another time.

    The copy has no file name. Given one, Pillow 11 and later map a turned grey TIFF into memory with the wrong width.
    """
    image.fp.seek(0)
    copy = _identify(image.fp)
    copy.seek(image.tell())
    return copy


def _tiff_pixels(image: Image.Image) -> np.ndarray:
    kind = misread_kind(image)
    if not kind:
        pixels = _pixels(image)
        if not has_deep_colour(image) or fills_16_bits(pixels):
            return pixels
        kind = "a 16-bit colour TIFF that uses 14 bits or fewer"
    raise ValueError(f"Pillow misreads {kind}. Save it as a PNG")


def _pixels(image: Image.Image) -> np.ndarray:
    image.load()
    if image.mode.startswith(("I", "F")):
        return eight_bits(np.asarray(image))
    if image.mode in ("P", "PA"):
        image = image.convert("RGBA")
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    pixels = np.empty((image.height, image.width, 3)[: 2 if mode == "L" else 3], np.uint8)
    # In bands that stay in the cache. One np.asarray makes two more whole copies, which take longer than decoding.
    rows = max(_BAND_BYTES // max(pixels[:1].size, 1), 1)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        pixels[top : top + rows] = np.asarray(band if band.mode == mode else band.convert(mode))
    return pixels
