"""Outlines and captions on pictures, and straightened crops."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

if TYPE_CHECKING:
    from ..plates import Plate
    from ..zones import Zone

Points = Sequence[Sequence[float]]
GREEN, RED, BLUE, YELLOW = "#00e060", "#ff4040", "#40b0ff", "#ffd000"


def draw_plates(pixels: np.ndarray, plates: Iterable[Plate], zones: Iterable[Zone] = ()) -> Image.Image:
    """The picture with plates in green, searched zones in blue and excluded ones in red."""
    image = Image.fromarray(pixels) if pixels.ndim == 3 else Image.fromarray(pixels).convert("RGB")
    for zone in zones:
        points = [(x * image.width, y * image.height) for x, y in zone.points]
        outline(image, points, RED if zone.exclude else BLUE, str(zone.name))
    for plate in plates:
        outline(image, plate.corners, GREEN, f"{plate.text or ''} {plate.score:.2f}".strip())
    return image


def outline(image: Image.Image, points: Points, colour: str, text: str = "") -> None:
    """Draws a polygon, with a caption above its top point."""
    scale = max(1, round(max(image.size) / 800))
    path = [(x, y) for x, y in points]
    ImageDraw.Draw(image).line(path + path[:2], colour, 2 * scale, joint="curve")
    if text:
        tag = caption(text, colour, scale)
        x, y = min(x for x, _ in path), min(y for _, y in path) - tag.height - scale
        image.paste(tag, (round(max(0, min(x, image.width - tag.width))), round(max(0, y))))


def caption(text: str, colour: str, scale: int = 1) -> Image.Image:
    text = text[:80].encode("latin-1", "replace").decode("latin-1")  # all that Pillow's own font has
    ink = Image.new("L", (12 * len(text) + 4, 14))
    ImageDraw.Draw(ink).text((2, 1), text, 255)
    tag = Image.new("RGB", ((ink.getbbox() or (0, 0, 0))[2] + 2, ink.height), colour)
    tag.paste("black", (0, 0), ink)
    return tag.resize((tag.width * scale, tag.height * scale))
