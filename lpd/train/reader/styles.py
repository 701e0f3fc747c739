"""Plate styles for the reader, and what it should read on each."""

from __future__ import annotations

import re

from numpy.random import Generator

from ..render import Style, random_style
from ..render.chance import chance, integer, pick, uniform
from ..render.lettering import SCRIPTS, spell
from ..render.styles import BLACK, BLUE, GREEN, ORANGE, RED, SKY, YELLOW, Panel, Text

UNKNOWN, NEW_ROW = "?", "\n"
_LARGE, _SMALL = 0.6, 0.52  # of the tallest text's height; between them nobody could say which it is
_PROVINCE = re.compile(f"^[{SCRIPTS['c'].letters}](?=[A-Z])")  # China's, which people leave out of lists
_NUMBERS = "@@@ ###|@@@-####|@@@ ####|#@@@###|@@ #### @@@|@ #### @@|@@@-###-@|@@#*@#@|???????|??????|?? ?????|@@@@@@@"
_PRINT = "##.##|## . ##|##-##|@@@@@@|@@@@@@@@@@@|@@@@@@ @.@.|@llllllll|@@ - @@@@@@@@|@ll @llll @llll|@@@ @@@@"
_STICKERS = (RED, BLUE, YELLOW, GREEN, ORANGE, SKY, BLACK)


def reader_style(rng: Generator) -> tuple[Style, str]:
    """A style, and its text with UNKNOWN for each letter of another script."""
    while True:
        if chance(rng, 0.3):
            style = _with_small_print(rng)
        else:
            style = random_style(rng, pick(rng, (None,) * 7 + ("european", "mercosur", "motorcycle")))
        text = text_of(style)
        if text and (UNKNOWN not in text or chance(rng, 0.5)):
            return style, text


def text_of(style: Style) -> str | None:
    """The large characters, or None if it is unclear which they are."""
    texts = [text for text in style.texts if text.text != "*"]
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


def _height(text: Text) -> float:
    return text.box[3] - text.box[1]


def _with_small_print(rng: Generator) -> Style:
    """One row among dates, names, stacked letters and stickers."""
    style = random_style(rng, pick(rng, ("american", "american", "australian")))
    height = uniform(rng, 0.38, 0.6)
    top = uniform(rng, 0.07, 0.9 - height)
    left, right, bottom = uniform(rng, 0.03, 0.12), uniform(rng, 0.88, 0.97), top + height
    texts, panels = [], []
    for start, end in ((0.04, top - 0.03), (bottom + 0.03, 0.96)):
        size = min(end - start, height * uniform(rng, 0.22, 0.5))
        if size > 0.07 and chance(rng, 0.9):
            y, half, x = uniform(rng, start, end - size), uniform(rng, 0.12, 0.33), pick(rng, (0.5, 0.5, 0.5, 0.62))
            texts.append(Text(spell(rng, _PRINT), (x - half, y, x + half, y + size)))
            for x in (0.03, 0.85):
                if chance(rng, 0.25):
                    panels.append(Panel((x, y, x + 0.12, y + size), pick(rng, _STICKERS)))
                    texts.append(Text(spell(rng, "##|@@@|####"), (x + 0.01, y + size / 5, x + 0.11, y + size * 0.8)))
    if chance(rng, 0.12):
        x, count = pick(rng, (left, left, right - 0.06)), integer(rng, 2, 3)
        left, right = (left + 0.08, right) if x == left else (left, right - 0.08)
        for y in (top + height * row / count for row in range(count)):
            texts.append(Text(spell(rng, "@"), (x, y, x + 0.06, y + 0.82 * height / count)))
    number = Text(spell(rng, _NUMBERS), (left, top, right, bottom))
    aspect = pick(rng, (2, 2, 2, 2.9, 3.1)) * uniform(rng, 0.92, 1.08)
    return style._replace(aspect=aspect, texts=(number, *texts), panels=tuple(panels))
