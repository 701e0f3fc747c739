"""Drawn cars, roads and a gate, for when there are no photographs."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFilter

from .chance import chance, integer, pick, uniform
from .lettering import Face, spell
from .plates import draw_plate
from .scene import Bounds, rectangle, sides
from .sprites import Colour, Sprite, grey, mix, paste
from .styles import BLACK, BLUE, ORANGE, RED, SILVER, WHITE, YELLOW, Panel, Style, Text
from .views import rotation

_PAINTS = ((165, 28, 36), (30, 70, 140), (228, 228, 232), (150, 155, 162), (45, 48, 54), (30, 95, 85), (200, 125, 35))
_SEAT_SIZE = 0.135  # a plate's size, in widths of its car


class _Pen:
    """Draws in shares of a picture's width, from its middle, and on both sides at once."""

    def __init__(self, image: Image.Image) -> None:
        self.draw, self.unit = ImageDraw.Draw(image), image.width

    def _boxes(self, left: float, top: float, right: float, bottom: float) -> list[Bounds]:
        spans = {(left, right), (-right, -left)}
        return [((0.5 + a) * self.unit, top * self.unit, (0.5 + b) * self.unit, bottom * self.unit) for a, b in spans]

    def box(self, box: Bounds, radius: float, colour: tuple[int, ...]) -> None:
        for left, top, right, bottom in self._boxes(*box):
            corner = max(0, int(min(radius * self.unit, (right - left) / 2 - 2, (bottom - top) / 2 - 2)))
            self.draw.rounded_rectangle((left, top, right, bottom), corner, colour)

    def disc(self, x: float, y: float, radius: float, colour: Colour) -> None:
        for box in self._boxes(x - radius, y - radius, x + radius, y + radius):
            self.draw.ellipse(box, colour)

    def shape(self, points: list[tuple[float, float]], colour: tuple[int, ...]) -> None:
        """A polygon with rounded corners. One that starts on the middle line is joined to its mirror image."""
        mirrored = [(-x, y) for x, y in reversed(points)]
        for outline in [points + mirrored] if points[0][0] == 0 else [points, mirrored]:
            curve = np.array(outline)
            for _ in range(2):
                step = np.roll(curve, -1, axis=0) - curve
                curve = np.stack([curve + 0.15 * step, curve + 0.85 * step], axis=1).reshape(-1, 2)
            self.draw.polygon((np.add(curve, (0.5, 0)) * self.unit).ravel().tolist(), colour)


def _gradient(colours: list[Colour], size: tuple[int, int]) -> Image.Image:
    return Image.fromarray(np.array(colours, np.uint8)[:, None]).resize(size, Image.Resampling.BILINEAR)


def draw_vehicle(rng: Generator, width: int = 400, plate_aspect: float = 4.7) -> Sprite:
    """A car's front, `width` pixels wide. The sprite's inner box is where its plate belongs."""
    image = Image.new("RGBA", (width, round(width * 0.84)))
    pen, paint = _Pen(image), mix(pick(rng, _PAINTS), grey(128), uniform(rng, 0, 0.2))
    roof, bonnet = uniform(rng, 0.01, 0.08), uniform(rng, 0.4, 0.43)
    for spread in range(8):
        pen.box(
            (-0.5 + spread * 0.007, 0.68, 0.5 - spread * 0.007, 0.835 - spread * 0.005), 0.06, (0, 0, 0, 24 * spread)
        )
    pen.box((0.3, 0.6, 0.425, 0.795), 0.03, grey(20))
    pen.box((0.39, 0.245, 0.495, 0.305), 0.025, mix(paint, BLACK, 0.3))

    outline = Image.new("L", image.size)
    body = [(0, roof), (0.28, roof + 0.008), (0.375, 0.28), (0.44, 0.37), (0.455, 0.55), (0.44, 0.735), (0, 0.74)]
    _Pen(outline).shape(body, (255,))
    shades = [
        mix(paint, WHITE, 0.3),
        paint,
        paint,
        mix(paint, WHITE, 0.4),
        mix(paint, WHITE, 0.1),
        mix(paint, BLACK, 0.2),
    ]
    image.paste(_gradient([*shades, paint, mix(paint, BLACK, 0.55)], image.size), (0, 0), outline)

    pen.shape([(0, roof + 0.03), (0.265, roof + 0.035), (0.345, 0.28), (0, 0.275)], (44, 58, 70))
    pen.shape([(0, roof + 0.04), (0.255, roof + 0.045), (0.275, roof + 0.1), (0, roof + 0.085)], (72, 92, 108))
    pen.box((0.1, 0.165, 0.19, 0.23), 0.025, (28, 34, 42))
    pen.box((0.055, 0.22, 0.235, 0.272), 0.025, (28, 34, 42))
    pen.shape([(0.27, 0.3), (0.278, 0.3), (0.215, bonnet - 0.01), (0.21, bonnet - 0.01)], mix(paint, BLACK, 0.15))
    _front(rng, pen, bonnet, paint)

    height = min(_SEAT_SIZE / plate_aspect**0.5, 0.12)
    half, top = height * plate_aspect / 2, 0.615 - height / 2
    return Sprite(image, ((0.5 - half) * width, top * width, (0.5 + half) * width, (top + height) * width))


def _front(rng: Generator, pen: _Pen, top: float, paint: Colour) -> None:
    half, bottom, slats = uniform(rng, 0.16, 0.22), top + uniform(rng, 0.09, 0.12), integer(rng, 2, 5)
    pen.box((-half - 0.007, top - 0.007, half + 0.007, bottom + 0.007), 0.035, pick(rng, (SILVER, BLACK)))
    pen.box((-half, top, half, bottom), 0.03, grey(16))
    for slat in range(slats):
        y = top + (bottom - top) * (slat + 1) / (slats + 1)
        pen.box((-half + 0.01, y - 0.002, half - 0.01, y + 0.002), 0, grey(95))
    pen.disc(0, (top + bottom) / 2, 0.03, grey(210))
    pen.disc(0, (top + bottom) / 2, 0.021, mix(BLUE, BLACK, 0.6))

    sweep = uniform(rng, 0, 0.03)
    lamp = [(half + 0.02, top + 0.005), (0.43, top - sweep), (0.425, top + 0.075), (half + 0.04, top + 0.085)]
    pen.shape(lamp, grey(pick(rng, (50, 150))))
    for x, radius in ((0.29, 0.025), (0.355, 0.028)):
        pen.disc(x, top + 0.038, radius, (205, 215, 225))
        pen.disc(x, top + 0.038, radius * 0.6, (255, 255, 245))
    pen.box((0.395, top + 0.015, 0.418, top + 0.055), 0.008, ORANGE)
    pen.shape([(0, 0.655), (0.22, 0.655), (0.26, 0.715), (0, 0.718)], grey(22))
    pen.box((-0.22, 0.684, 0.22, 0.688), 0, grey(60))
    pen.box((0.3, 0.625, 0.41, 0.685), 0.02, mix(paint, BLACK, 0.8))
    if chance(rng, 0.7):
        pen.disc(0.36, 0.655, 0.017, (225, 225, 210))


def draw_road(rng: Generator, width: int, height: int) -> np.ndarray:
    """An RGB lane that runs towards the camera, between verges, below trees and buildings."""
    horizon, asphalt = height * uniform(rng, 0.24, 0.34), uniform(rng, 85, 125)
    image = _gradient([(135, 175, 220), *[(215, 225, 235)] * 3], (width, height))
    draw = ImageDraw.Draw(image)
    for _ in range(7):
        left, top = width * uniform(rng, -0.1, 1), horizon * uniform(rng, 0.2, 0.7)
        wall = mix(grey(uniform(rng, 150, 210)), ORANGE, uniform(rng, 0, 0.15))
        draw.rectangle((left, top, left + width * uniform(rng, 0.08, 0.2), horizon), wall)
    for _ in range(70):
        x, y, radius = width * rng.random(), horizon * uniform(rng, 0.8, 1), height * uniform(rng, 0.015, 0.05)
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), mix((40, 75, 45), (95, 130, 70), rng.random()))
    draw.rectangle((0, horizon, width, height), (100, 130, 75))
    vanishing = width * uniform(rng, 0.42, 0.58)
    for spread, colour in ((1.0, grey(175)), (0.85, grey(asphalt)), (0.72, grey(225)), (0.69, grey(asphalt))):
        far, near = width * spread * 0.12, width * spread
        lane = [
            (vanishing - far, horizon),
            (vanishing + far, horizon),
            (width / 2 + near, height),
            (width / 2 - near, height),
        ]
        draw.polygon(lane, colour)
    pixels = np.asarray(image.filter(ImageFilter.BoxBlur(width / 640))).astype(np.int16)
    pixels += rng.integers(-4, 5, (height, width, 1), dtype=np.int16)
    return np.asarray(np.clip(pixels, 0, 255), np.uint8)


def park(rng: Generator, picture: np.ndarray, corners: np.ndarray) -> None:
    """Paste a car, without a plate, so that its plate belongs at `corners`."""
    width, height = sides(corners)
    resolution = max(160, round(1.5 * (width * height) ** 0.5 / _SEAT_SIZE))
    paste(picture, draw_vehicle(rng, resolution, width / height), corners)


def _draw_gate(picture: np.ndarray) -> np.ndarray:
    """A barrier with its arm half raised."""
    image = Image.fromarray(picture)
    width, height = image.size
    unit = min(width, height)
    layer = Image.new("RGBA", (2 * width, 2 * height))
    draw = ImageDraw.Draw(layer)
    x, y = width * 0.16, height * 1.1
    for stripe in range(8):
        start, end = ((x + unit * 0.075 * step, y - unit * 0.14 * step) for step in (stripe, stripe + 1))
        draw.line((start, end), RED if stripe % 2 else WHITE, max(1, round(unit * 0.045)))
    draw.rectangle((x - unit * 0.1, y - unit * 0.06, x + unit * 0.08, y + unit * 0.56), YELLOW)
    draw.rectangle((x + unit * 0.04, y - unit * 0.06, x + unit * 0.08, y + unit * 0.56), mix(YELLOW, BLACK, 0.25))
    draw.rectangle((x - unit * 0.11, y - unit * 0.1, x + unit * 0.09, y - unit * 0.05), grey(50))
    layer = layer.reduce(2)
    image.paste(layer, (0, 0), layer)
    return np.array(image)


def demo_scene(rng: Generator, width: int = 640, height: int = 480) -> tuple[np.ndarray, list[np.ndarray]]:
    """An RGB picture of a car at a gate, and its plate's corners. It uses no data and no installed font."""
    picture = _draw_gate(draw_road(rng, width, height))
    texts = (Text(spell(rng, "@@ ### @@"), (0.125, 0.17, 0.955, 0.83)), Text("EU", (0.015, 0.6, 0.07, 0.85), WHITE))
    band = Panel((0, 0, 0.085, 1), BLUE)
    style = Style("european", 4.6, WHITE, BLACK, texts, (band,), Face(stroke=1), border=0.015, holder="rim")
    size = min(width * 0.62, height * 0.85) * uniform(rng, 0.9, 1) * _SEAT_SIZE
    middle = (width * uniform(rng, 0.5, 0.56), height * uniform(rng, 0.72, 0.76))
    corners = (rectangle(0, 0, size, style.aspect) @ rotation(uniform(rng, -1.5, 1.5)).T + middle).astype(np.float32)
    park(rng, picture, corners)
    paste(picture, draw_plate(rng, style, max(96, 2 * size)), corners)
    return picture, [corners]
