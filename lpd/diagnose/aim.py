"""--aim: a frame with a grid to read zones from, and each plate's size against the smallest that is searched for."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from .._io.drawing import GREEN, RED, YELLOW, caption, draw_plates, outline
from .._io.encoding import encode
from .._io.files import write_new
from .._native import lib
from ..detector import Detector
from ..gate.reports import Line, plate_line
from ..plates import Plate

_MARGIN = 1.25  # of the smallest size, so that a plate a little farther off is still found
_SMALLEST_SHOWN = 12
_PLATE_SHAPE = 520 / 110  # a European one


def size_limits(pixels: np.ndarray, detector: Detector) -> tuple[float, float]:
    """The smallest plate and the largest that the detector reports in this frame."""
    smallest = detector._numbers["min_size"] or lib.lpd_default_min_size(pixels.shape[1], pixels.shape[0])
    return float(smallest), float(detector._numbers["max_size"] or math.inf)


def search_everywhere(pixels: np.ndarray, detector: Detector, threshold: float) -> list[Plate]:
    """The plates of any size in the whole frame, which shows those too that the options leave out."""
    smallest = min(size_limits(pixels, detector)[0], _SMALLEST_SHOWN)
    return Detector(detector._data, threshold=threshold, min_size=smallest).detect(pixels)


def save_aim(folder: Path, stem: str, pixels: np.ndarray, detector: Detector) -> Line:
    (needed, largest), plates = size_limits(pixels, detector), search_everywhere(pixels, detector, detector.threshold)
    image, sizes = _with_grid(draw_plates(pixels, [], detector.zones)), []
    for plate in plates:
        size = math.sqrt(plate.box[2] * plate.box[3])
        verdict, colour = ("good", GREEN) if size >= _MARGIN * needed else ("barely enough", YELLOW)
        if not needed <= size <= largest:
            verdict, colour = "too small" if size < needed else "too large", RED
        outline(image, plate.corners, colour, f"{size:.0f} px of {needed:.0f}: {verdict}")
        sizes.append({"box": plate_line(plate)["box"], "size": round(size, 1), "verdict": verdict})
    left, bottom = 0.11 * image.width, 0.98 * image.height
    right, top = left + needed * math.sqrt(_PLATE_SHAPE), bottom - needed / math.sqrt(_PLATE_SHAPE)
    outline(image, [(left, top), (right, top), (right, bottom), (left, bottom)], "white", f"smallest: {needed:.0f} px")
    return {
        "aim": str(write_new(folder, stem, "-aim.jpg", encode(image, ".jpg"))),
        "min_size": needed,
        "sizes": sizes,
    }


def _with_grid(image: Image.Image) -> Image.Image:
    pen, scale = ImageDraw.Draw(image, "RGBA"), max(1, round(max(image.size) / 800))
    for tenth in range(1, 10):
        x, y, label = round(tenth * image.width / 10), round(tenth * image.height / 10), f"0.{tenth}"
        for shift, colour in ((0, "#ffffffa0"), (1, "#000000a0")):  # one of them shows on any ground
            pen.line([(x + shift, 0), (x + shift, image.height)], colour)
            pen.line([(0, y + shift), (image.width, y + shift)], colour)
        tag = caption(label, "white", scale)
        image.paste(tag, (x - tag.width // 2, 0))
        image.paste(tag, (0, y - tag.height // 2))
    return image
