"""Saves drawn pictures and crops."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import Image

from .._io.drawing import draw_plates, encode, straighten
from .._io.files import write_new
from ..plates import Plate
from ..zones import Zone


def save_drawing(folder: Path, stem: str, pixels: np.ndarray, plates: list[Plate], zones: Iterable[Zone]) -> Path:
    return write_new(folder, stem, ".jpg", encode(draw_plates(pixels, plates, zones), ".jpg"))


def save_crops(folder: Path, stem: str, pixels: np.ndarray, plates: list[Plate]) -> list[Path]:
    if not plates:
        return []
    image = Image.fromarray(pixels)
    crops = (encode(straighten(image, plate.corners), ".png") for plate in plates)
    return [write_new(folder, stem, f"-plate{number}.png", crop) for number, crop in enumerate(crops, 1)]
