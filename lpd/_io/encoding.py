"""Pictures as the bytes of files."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from PIL import Image


def encode(image: Image.Image | np.ndarray, suffix: str) -> bytes:
    """A ".jpg" or ".png" file's bytes."""
    from PIL import Image  # most gates never need it

    buffer, picture = io.BytesIO(), Image.fromarray(image) if isinstance(image, np.ndarray) else image
    # A photograph hardly shrinks with more effort, which would take twice the time.
    picture.save(buffer, {".jpg": "JPEG", ".png": "PNG"}[suffix], quality=92, compress_level=1)
    return buffer.getvalue()
