"""Draws a plate of a given style, with its holder."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from .chance import chance, integer, pick, uniform
from .lettering import fit, line, random_face, spell, write
from .scene import Bounds
from .sprites import Colour, Sprite, grey, luma_of, mix
from .styles import BLACK, SILVER, WHITE, Style, random_style


def draw_plate(rng: Generator, style: Style | None = None, size: float = 96) -> Sprite:
    """The plate in colour, enclosing about size * size pixels. The sprite's inner box is the plate's outline."""
    style = style or random_style(rng)
    return mount(rng, _plate(rng, style, size), style.holder)


def mount(rng: Generator, panel: Image.Image, holder: str) -> Sprite:
    """Fix an RGB panel to a surface: rounded corners, a shadow and maybe a holder. Signs get the same."""
    width, height = panel.size
    unit = (width * height) ** 0.5
    side = top = bottom = 0
    if holder != "none":
        side = top = bottom = max(1, round(unit * uniform(rng, 0.015, 0.04 if holder == "dealer" else 0.08)))
    if holder == "strip":
        bottom += round(unit * uniform(rng, 0.05, 0.1))
    shadow = round(unit * uniform(rng, 0.02, 0.1)) if chance(rng, 0.5) else 0
    image = Image.new("RGBA", (width + 2 * side + shadow, height + top + bottom + shadow))
    draw = ImageDraw.Draw(image)
    left, radius = side + integer(rng, 0, shadow), round(unit * uniform(rng, 0.01, 0.07))
    outer = (left - side, 0, left + width + side - 1, top + height + bottom - 1)
    if shadow:
        draw.rounded_rectangle((0, 0, image.width - 1, image.height - 1), radius, (0, 0, 0, integer(rng, 50, 190)))
    colour = pick(rng, (BLACK, BLACK, BLACK, grey(55), SILVER, WHITE))
    if holder != "none":
        draw.rounded_rectangle(outer, radius, colour)
    outline = Image.new("L", panel.size)
    ImageDraw.Draw(outline).rounded_rectangle((0, 0, width - 1, height - 1), radius, 255)
    image.paste(panel, (left, top), outline)

    if holder == "strip" and chance(rng, 0.7):
        _dealer(rng, image, (left + width * 0.1, top + height + 1, left + width * 0.9, outer[3] - 1), colour)
    if holder == "dealer":
        draw.rounded_rectangle(outer, radius, None, colour, side + round(unit * uniform(rng, 0.01, 0.04)))
        for y, bar, odds in ((0, uniform(rng, 0.1, 0.18), 0.5), (1, uniform(rng, 0.12, 0.2), 0.9)):
            if chance(rng, odds):
                inset, thickness = width * pick(rng, (0.02, 0.15, 0.22)), top + height * bar
                y0 = y * (outer[3] - thickness)
                draw.rectangle((left + inset, y0, left + width - inset, y0 + thickness), colour)
                box = (left + inset + 3, y0 + thickness * 0.2, left + width - inset - 3, y0 + thickness * 0.85)
                _dealer(rng, image, box, colour)
    return Sprite(image, (left, top, left + width, top + height))


def _dealer(rng: Generator, image: Image.Image, box: Bounds, behind: Colour) -> None:
    name = spell(rng, "@@@@@@ @@@@@|@llllll @lllll|lll.llllllll.ll|@@@@@@@@|@@@@ @@@@@@ ### ####")
    write(image, line(random_face(rng), name), box, WHITE if luma_of(behind) < 128 else BLACK, 1.6)


def _plate(rng: Generator, style: Style, size: float) -> Image.Image:
    width, height = round(size * style.aspect**0.5), round(size / style.aspect**0.5)

    def scaled(box: Bounds) -> Bounds:
        return box[0] * width, box[1] * height, box[2] * width, box[3] * height

    image = _artwork(rng, style, width, height) if style.artwork else Image.new("RGB", (width, height), style.paper)
    draw = ImageDraw.Draw(image)
    for panel in style.panels:
        draw.rectangle(scaled(panel.box), panel.colour or style.ink)
    if style.border:
        inset = round(size * pick(rng, (0, 0, 0.015, 0.03)))
        frame = (inset, inset, width - 1 - inset, height - 1 - inset)
        draw.rounded_rectangle(frame, round(size * 0.05), None, style.ink, max(1, round(size * style.border)))
    relief = max(1, round(size / 80))
    for text in style.texts:
        mask, left, top = fit(line(style.face, text.text, style.gap), scaled(text.box), 1.2)
        if style.embossed:
            image.paste(mix(style.paper, BLACK, 0.45), (left + relief, top + relief), mask)
            image.paste(mix(style.paper, WHITE, 0.5), (left, top - relief), mask)
        image.paste(text.ink or style.ink, (left, top), mask)
    if chance(rng, 0.6):
        _screws(rng, draw, width, height, size * uniform(rng, 0.015, 0.03))
    if chance(rng, 0.25):  # the lip of a recess shades the top
        lip = (0, 0, width, max(1, round(height * uniform(rng, 0.08, 0.5))))
        image.paste(BLACK, lip, Image.new("L", lip[2:], integer(rng, 50, 160)))
    return image


def _screws(rng: Generator, draw: ImageDraw.ImageDraw, width: int, height: int, radius: float) -> None:
    inset, colour = pick(rng, (0.04, 0.2, 0.22)), grey(uniform(rng, 20, 200))
    for y in pick(rng, ((0.11,), (0.11, 0.89), (0.5,))):
        for x in (inset, 1 - inset):
            draw.ellipse((x * width - radius, y * height - radius, x * width + radius, y * height + radius), colour)


def _artwork(rng: Generator, style: Style, width: int, height: int) -> Image.Image:
    """Skies, hills and emblems, in tints that leave the characters readable."""
    columns, rows = pick(rng, ((1, 2), (1, 3), (1, 5), (4, 3), (9, 5)))
    shares = rng.random((rows, columns, 1)) ** 2 * uniform(rng, 0.2, 0.55) + rng.random((rows, columns, 3)) * 0.1
    tints = np.array(style.paper) + shares * np.subtract(style.ink, style.paper)
    image = Image.fromarray(tints.astype(np.uint8)).resize((width, height), Image.Resampling.BILINEAR)
    draw, tint = ImageDraw.Draw(image), mix(style.paper, style.ink, uniform(rng, 0.15, 0.5))
    if chance(rng, 0.4):
        level = uniform(rng, 0.45, 0.9)
        ridge = [(width * step / 8, height * (level + uniform(rng, -0.12, 0.1))) for step in range(9)]
        draw.polygon([*ridge, (width, height), (0, height)], tint)
    elif chance(rng, 0.5):
        x, radius = width * pick(rng, (0.15, 0.5, 0.5, 0.85)), height * uniform(rng, 0.15, 0.35)
        draw.ellipse((x - radius, height / 2 - radius, x + radius, height / 2 + radius), tint)
    return image
