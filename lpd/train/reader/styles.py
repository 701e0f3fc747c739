"""Plate styles for the reader, and what it should read on each."""

from __future__ import annotations

import re

import numpy as np
from numpy.random import Generator

from ..render import Style, random_style
from ..render.chance import chance, integer, pick, uniform
from ..render.lettering import SCRIPTS, Face, random_face, spell
from ..render.sprites import mix
from ..render.styles import BLACK, BLUE, GREEN, ORANGE, RED, SKY, YELLOW, Panel, Text
from .dies import random_dies
from .emblems import PICTURE, SEPARATOR, picture, separator

UNKNOWN, NEW_ROW = "?", "\n"
_LARGE, _SMALL = 0.6, 0.52  # of the tallest text's height; between them nobody could say which it is
_PROVINCE = re.compile(f"^[{SCRIPTS['c'].letters}](?=[A-Z])")  # China's, which people leave out of lists
_NUMBERS = (
    "@@@ ###|@@@*###|@@@-####|@@@ ####|#@@@###|@@@-###-@|@@#*@#@|???????|??????|?? ?????|???*????|???-???|@@@@@@@"
    "|@@@@@@|@@@@ @@@|@@@@@@@@|### @@@|@@@#@##|??? ???|???*???|###*@@@|??*????|#@@ ###|@## ####|?????"
)
_SHORT_NUMBERS = "?????|@@###|####@|??????|@@ ####"
_SPREAD = "@  ####  @@@|@@ #### @@@|@    ####    @@|@@  ####  @@|@   ###   @@@|?   ????   ?|@@ ## @@ ####"
_PRINT = "##.##|## . ##|##-##|@@@@@@|@@@@@@@@@@@|@@@@@@ @.@.|@llllllll|@@ - @@@@@@@@|@ll @llll @llll|@@@ @@@@"
_CONFUSED = "QQQDDDUBGMW"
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
            style = _harder(rng, _with_small_print(rng) if choice < 0.45 else random_style(rng, pick(rng, families)))
            text = text_of(style)
        if text and (UNKNOWN not in text or chance(rng, 0.5)):
            return style._replace(face=_lettering(rng, style), gap=integer(rng, 2, 7)), text


def _lettering(rng: Generator, style: Style) -> Face:
    """Dies or a font, with emblems of its own."""
    face = style.face._replace(dies=random_dies(rng)) if chance(rng, 0.6) else style.face
    face = random_face(rng) if chance(rng, 0.05) else face

    def mask(letter: str) -> np.ndarray | None:
        if letter in (SEPARATOR, PICTURE):
            return separator(rng, face) if letter == SEPARATOR else picture(rng)
        return face.dies(letter) if face.dies else None

    return face._replace(dies=mask)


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
    """With more of the letters that are most often misread."""

    def swapped(letter: re.Match[str]) -> str:
        return pick(rng, _CONFUSED) if chance(rng, 0.12) else letter[0]

    return style._replace(texts=tuple(text._replace(text=re.sub("[A-Z]", swapped, text.text)) for text in style.texts))


def _height(text: Text) -> float:
    return text.box[3] - text.box[1]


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
    """Bars beside and under the number, which may touch it."""
    gaps, colour = rng.uniform(-0.005, 0.02, 3).tolist(), pick(rng, (None, None, BLACK))
    bars = (0, 0, left - gaps[0], 1), (right + gaps[1], 0, 1, 1), (0, bottom + 3 * gaps[2], 1, 1)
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
