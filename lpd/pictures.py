"""Picture files and Pillow images, as upright 8-bit arrays."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from .errors import Error, OutOfMemoryError, PictureError

# HEIC needs a Pillow plug-in. It is listed so that a phone's pictures get an error rather than being passed over.
_SUFFIXES = set(".jpg .jpeg .jpe .jfif .png .bmp .gif .tif .tiff .webp .pgm .ppm .pnm .jp2 .avif .heic".split())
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
    return path.suffix.lower() in _SUFFIXES


def read_picture(path: str | os.PathLike[str]) -> np.ndarray:
    """The picture as it is shown: uint8, height x width if grey and height x width x 3 (RGB) if not."""
    with _explained(os.fspath(path)), _open(path) as image:
        return _upright(image)


def picture_size(path: Path) -> tuple[int, int]:
    """The width and height that `read_picture` gives, from the file's header."""
    with _explained(str(path)), _open(path) as image:
        if image.format == "TIFF":  # Pillow turns these itself, at a moment that depends on its version
            image.load()
        # A PNG's own getexif() decodes the whole picture.
        swapped = _turn(Image.Image.getexif(image))[0]
        return (image.height, image.width) if swapped else image.size


def pillow_pixels(image: Image.Image) -> np.ndarray:
    """What `read_picture` gives, for an image that is already open."""
    with _explained("the Pillow image"):
        return _upright(image)


def _open(path: str | os.PathLike[str]) -> Image.Image:
    if os.path.isfile(path) and os.path.getsize(path) == 0:
        raise ValueError("the file is empty")
    # Pillow warns from 89 megapixels, which phones exceed. Its refusal, at twice that, is our limit.
    with _warning_filters, warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        return Image.open(path)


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


def _turn(exif: Image.Exif) -> tuple[bool, int, int]:
    return _TURNS.get(exif.get(_ORIENTATION, 1), (False, 1, 1))


def _upright(image: Image.Image) -> np.ndarray:
    pixels = _pixels(image)
    swapped, down, across = _turn(image.getexif())
    return np.ascontiguousarray((pixels.swapaxes(0, 1) if swapped else pixels)[::down, ::across])


def _pixels(image: Image.Image) -> np.ndarray:
    image.load()
    if image.mode.startswith(("I", "F")):
        return _eight_bits(np.asarray(image))
    if image.mode in ("P", "PA"):
        image = image.convert("RGBA")
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    return np.asarray(image if image.mode == mode else image.convert(mode))


def _eight_bits(samples: np.ndarray) -> np.ndarray:
    """Cameras store 10, 12 or 14 bits in 16 without saying so: the brightest sample tells which."""
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples, posinf=0)
        samples = np.rint(samples * (255 if samples.max() < 2 else 1)).astype(np.int64)
    bits = int(samples.max()).bit_length()
    return (samples.clip(0) >> max(0, bits + bits % 2 - 8)).astype(np.uint8)
