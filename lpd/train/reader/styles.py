"""Plate styles for the reader, and what it should read on each."""

from __future__ import annotations

import re

import numpy as np
from numpy.random import Generator
from PIL import Image

from ..render import Style, random_style
from ..render.chance import chance, integer, pick, uniform
from ..render.lettering import CAPITAL, HEADROOM, SCRIPTS, Face, letter_mask, random_face, spell
from ..render.sprites import mix
from ..render.styles import BLACK, BLUE, GREEN, ORANGE, RED, SILVER, SKY, WHITE, YELLOW, Panel, Text
from .dies import random_dies
from .emblems import PICTURE, SEPARATOR, picture, separator

UNKNOWN, HIDDEN, NEW_ROW = "?", "#", "\n"
_LARGE, _SMALL = 0.6, 0.52  # of the tallest text's height; between them nobody could say which it is
_PROVINCE = re.compile(f"^[{SCRIPTS['c'].letters}](?=[A-Z])")  # China's, which people leave out of lists
_NUMBERS = (
    "@@@ ###|@@@*###|@@@-####|@@@ ####|#@@@###|@@@-###-@|@@#*@#@|???????|??????|?? ?????|???*????|???-???|@@@@@@@"
    "|@@@@@@|@@@@ @@@|@@@@@@@@|### @@@|@@@#@##|??? ???|???*???|###*@@@|??*????|#@@ ###|@## ####|?????"
)
_SHORT_NUMBERS = "?????|@@###|####@|??????|@@ ####"
_SHORT_ROWS, _ROWS = "@|@@|@@@|@@ ##|##|###|@@#|## @@", "####|#####|@@ ###|@ ####|@@ ####|###@@|## @@@|@@@|@##@"
_SPREAD = "@  ####  @@@|@@ #### @@@|@    ####    @@|@@  ####  @@|@   ###   @@@|?   ????   ?|@@ ## @@ ####"
_PRINT = "##.##|## . ##|##-##|@@@@@@|@@@@@@@@@@@|@@@@@@ @.@.|@llllllll|@@ - @@@@@@@@|@ll @llll @llll|@@@ @@@@"
_CONFUSED = "QQQDDDOOUBGMWELF"
_STICKERS = (RED, BLUE, YELLOW, GREEN, ORANGE, SKY, BLACK)


def reader_style(rng: Generator) -> tuple[Style, str]:
    """A style, and its text with UNKNOWN for each letter of another script."""
    while True:
        choice = rng.random()
        if choice < 0.07:
            style = _harder(rng, _dated(rng))
            text = text_of(style._replace(texts=style.texts[:1]))
        else:
            families = (None,) * 6 + ("european", "european", "mercosur", "mercosur", "motorcycle")
            plain = _with_flag(rng) if choice > 0.94 else _two_rows(rng) if choice > 0.87 else None
            style = plain or (_with_small_print(rng) if choice < 0.42 else random_style(rng, pick(rng, families)))
            style = _harder(rng, style)
            text = text_of(style)
        if text and (UNKNOWN not in text or chance(rng, 0.5)):
            return style._replace(face=_lettering(rng, style), gap=integer(rng, 2, 7)), text


def _lettering(rng: Generator, style: Style) -> Face:
    """Dies or a font, with emblems of its own."""
    face = style.face._replace(dies=random_dies(rng)) if chance(rng, 0.6) else style.face
    face = random_face(rng) if chance(rng, 0.05) else face
    slant, narrow_ones = uniform(rng, 0.1, 0.3) * chance(rng, 0.04), chance(rng, 0.25)

    def mask(letter: str) -> np.ndarray | None:
        if letter in (SEPARATOR, PICTURE):
            return separator(rng, face) if letter == SEPARATOR else picture(rng)
        glyph = letter_mask(face, letter)
        glyph = glyph[:, glyph.any(0)] if narrow_ones and letter in "1I" else glyph
        return _slanted(glyph, slant) if slant else glyph

    return face._replace(dies=mask)


def _slanted(glyph: np.ndarray, slant: float) -> np.ndarray:
    height, width = glyph.shape
    spare = slant * CAPITAL
    shear = 1, slant, -spare - slant * HEADROOM, 0, 1, 0
    image = Image.fromarray(glyph).transform(
        (round(width + spare), height), Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR
    )
    return np.asarray(image)


def text_of(style: Style) -> str | None:
    """The large characters, or None if it is unclear which they are."""
    texts = [text for text in style.texts if text.text not in (SEPARATOR, PICTURE)]
    tallest = max(_height(text) for text in texts)
    if any(_SMALL < _height(text) / tallest < _LARGE for text in texts):
        return None
    rows: list[list[Text]] = []
    for text in sorted((text for text in texts if _height(text) >= _LARGE * tallest), key=lambda text: text.box[1]):
        if rows and text.box[1] + _height(text) / 2 < rows[-1][0].box[3]:
            rows[-1].append(text)
        else:
            rows.append([text])
    lines = ["".join(text.text for text in sorted(row, key=lambda text: text.box[0])) for row in rows]
    whole = re.sub("[-*. ]", "", _PROVINCE.sub("", NEW_ROW.join(lines)))
    return None if len(rows) > 2 or re.search("[a-z]", whole) else re.sub("[^A-Z0-9\n]", UNKNOWN, whole)


def _harder(rng: Generator, style: Style) -> Style:
    """With more of the letters that are misread, the runs that merge, and the short texts that seem cut off."""

    def swapped(letter: re.Match[str]) -> str:
        return pick(rng, _CONFUSED) if chance(rng, 0.12) else letter[0]

    def doubled(pair: re.Match[str]) -> str:
        return pick(rng, ("1", "1", pair[0][0])) * len(pair[0]) if chance(rng, 0.08) else pair[0]

    texts = [re.sub("[0-9]{2,3}", doubled, re.sub("[A-Z]", swapped, text.text)) for text in style.texts]
    if chance(rng, 0.1):
        texts = [text[: integer(rng, 3, 6)].strip("-*. ") or text for text in texts]
    return style._replace(texts=tuple(text._replace(text=new) for text, new in zip(style.texts, texts)))


def _height(text: Text) -> float:
    return text.box[3] - text.box[1]


def _with_flag(rng: Generator) -> Style:
    """A long plate with a band or a flag at one end or both, which a careless reader takes for a 1 or an M."""
    style, width, margin = random_style(rng, "european"), uniform(rng, 0.04, 0.11), uniform(rng, 0.1, 0.2)
    ends, inset = pick(rng, ((0,), (0,), (0, 1))), pick(rng, (0, 0, 0.015))
    top, bottom = pick(rng, ((0, 1), (0.08, 0.92), (0.12, 0.55)))
    panels, texts = [], []
    for left in (inset + end * (1 - width - 2 * inset) for end in ends):
        count, upright = integer(rng, 1, 3), chance(rng, 0.5)
        for first in np.arange(count) / count:
            x, y = (left + width * first, top) if upright else (left, top + (bottom - top) * first)
            panels.append(Panel((x, y, left + width, bottom), pick(rng, (*_STICKERS, BLUE, BLUE, WHITE))))
        code = left + width / 6, 0.64, left + width * 5 / 6, 0.86
        texts.append(Text(spell(rng, "@|@@|@@@"), code, WHITE if bottom > 0.9 else None))
    clear = inset + width + uniform(rng, 0.008, 0.05)
    number = Text(
        style.texts[0].text, (clear, margin, 1 - clear if 1 in ends else uniform(rng, 0.94, 0.985), 1 - margin)
    )
    return style._replace(texts=(number, *texts), panels=tuple(panels))


def _two_rows(rng: Generator) -> Style:
    """Of a tractor, a trailer or a motorcycle: rows of any lengths, beside a band or seals, or between cut corners."""
    style, split, margin = random_style(rng, "motorcycle"), uniform(rng, 0.42, 0.53), uniform(rng, 0.05, 0.13)
    gap, choice = uniform(rng, 0.02, 0.06), rng.random()
    upper, lower = [0.08, margin, 0.92, split - gap], [0.06, split + gap, 0.94, 1 - margin]
    short, panels, texts = upper if chance(rng, 0.7) else lower, [], []
    top, bottom = (0, split) if short is upper else (split, 1)
    if choice < 0.35:
        short[0] = 0.22
        panels.append(Panel((0, top, 0.15, bottom), BLUE))
    elif choice < 0.55:
        short[2] = uniform(rng, 0.6, 0.75)
        texts.append(Text(SEPARATOR, (short[2] + 0.04, short[1], 0.94, short[3])))
    elif choice < 0.8:
        short[0], short[2], behind = 0.24, 0.76, pick(rng, (BLACK, SILVER, None))
        panels += [Panel((left, top, left + 0.18, bottom), behind) for left in (0, 0.82)]
    for row, pattern in (
        (upper, _SHORT_ROWS if short is upper else _ROWS),
        (lower, _ROWS if short is upper else _SHORT_ROWS),
    ):
        texts.append(Text(spell(rng, pattern), (row[0], row[1], row[2], row[3])))
    return style._replace(aspect=uniform(rng, 1.15, 2.2), texts=tuple(texts), panels=tuple(panels))


def _with_small_print(rng: Generator) -> Style:
    """One row among dates, names, stacked letters, stickers and pictures."""
    style = random_style(rng, pick(rng, ("american", "american", "australian")))
    height = uniform(rng, 0.38, 0.66)
    top = (1 - height) * uniform(rng, 0.25, 0.75)
    left, right, bottom = uniform(rng, 0.02, 0.1), uniform(rng, 0.9, 0.98), top + height
    frame = _frame(rng, left, right, bottom) if chance(rng, 0.2) else []
    texts, stickers = _print_around(rng, top, height)
    if chance(rng, 0.12):  # stacked letters
        x, count = pick(rng, (left, left, right - 0.06)), integer(rng, 2, 3)
        left, right = (left + 0.08, right) if x == left else (left, right - 0.08)
        for y in (top + height * row / count for row in range(count)):
            texts.append(Text(spell(rng, "@"), (x, y, x + 0.06, y + 0.82 * height / count)))
    pattern, pictures = _NUMBERS, []
    if chance(rng, 0.12):  # a crest beside a short number
        x = pick(rng, (left, left, left, right - 0.22))
        left, right = (left + 0.24, right) if x == left else (left, right - 0.24)
        pattern, pictures = _SHORT_NUMBERS, [Text(PICTURE, (x, top - 0.05, x + 0.22, bottom + 0.05))]
    if chance(rng, 0.35):  # a picture behind it
        x, half = pick(rng, (0.5, uniform(rng, 0.2, 0.8))), uniform(rng, 0.1, 0.3)
        tint = mix(style.paper, style.ink, uniform(rng, 0.3, 0.75))
        pictures.append(Text(PICTURE, (x - half, uniform(rng, 0.05, 0.35), x + half, uniform(rng, 0.65, 0.95)), tint))
    number = Text(spell(rng, pattern), (left, top, right, bottom))
    aspect = pick(rng, (2, 2, 2, 2.9, 3.1)) * uniform(rng, 0.92, 1.08)
    holder = "rim" if style.holder == "dealer" and (top < 0.15 or bottom > 0.84) else style.holder
    return style._replace(aspect=aspect, texts=(*pictures, number, *texts), panels=(*frame, *stickers), holder=holder)


def _frame(rng: Generator, left: float, right: float, bottom: float) -> list[Panel]:
    """Bars beside and under the number, which may touch it, or be broken like a chain."""
    gaps, colour = rng.uniform(-0.005, 0.02, 3).tolist(), pick(rng, (None, None, BLACK))
    bars = (0, 0, left - gaps[0], 1), (right + gaps[1], 0, 1, 1), (0, bottom + 3 * gaps[2], 1, 1)
    if chance(rng, 0.25):
        links = integer(rng, 4, 9)
        ends = [(link / links, (link + 0.55) / links) for link in range(links)]
        return [Panel((bar[0], start, bar[2], end), colour) for bar in bars[:2] for start, end in ends]
    return [Panel(bar, colour) for bar in bars if chance(rng, 0.7)]


def _print_around(rng: Generator, top: float, height: float) -> tuple[list[Text], list[Panel]]:
    """Small print and stickers, over and under the number."""
    texts, stickers = [], []
    for start, end in ((0.04, top - 0.03), (top + height + 0.03, 0.96)):
        size = min(end - start, height * uniform(rng, 0.22, 0.5))
        if size > 0.07 and chance(rng, 0.9):
            y, half, x = uniform(rng, start, end - size), uniform(rng, 0.12, 0.33), pick(rng, (0.5, 0.5, 0.5, 0.62))
            texts.append(Text(spell(rng, _PRINT), (x - half, y, x + half, y + size)))
            for x in (0.03, 0.85):
                if chance(rng, 0.25):
                    stickers.append(Panel((x, y, x + 0.12, y + size), pick(rng, _STICKERS)))
                    texts.append(Text(spell(rng, "##|@@@|####"), (x + 0.01, y + size / 5, x + 0.11, y + size * 0.8)))
    return texts, stickers


def _dated(rng: Generator) -> Style:
    """Groups spread from rim to rim, over a month and a year that may be nearly as large."""
    style = random_style(rng, "australian")
    top, height, margin = uniform(rng, 0.07, 0.18), uniform(rng, 0.32, 0.52), uniform(rng, 0.02, 0.06)
    size = min(height * uniform(rng, 0.35, 0.8), 0.86 - top - height)
    x, y, half = pick(rng, (0.5, 0.74)), uniform(rng, top + height + 0.07, 0.94 - size), uniform(rng, 0.1, 0.2)
    number = Text(spell(rng, _SPREAD), (margin, top, 1 - margin, top + height))
    date = Text(spell(rng, "0#-2#|1#-2#|0# . ##|##*##"), (x - half, y, x + half, y + size))
    band = Panel((0, y - 0.04, x - half - 0.02, 1), None)
    aspect = uniform(rng, 2.4, 3.5)
    return style._replace(aspect=aspect, texts=(number, date), panels=(band,) if chance(rng, 0.2) else ())
