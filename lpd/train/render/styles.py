"""What plates look like: layouts after real ones, and free ones for every country not listed."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from numpy.random import Generator

from .chance import chance, integer, log_uniform, pick, uniform
from .lettering import ANY_FONTS, PLATE_FONTS, Face, random_face, spell
from .scene import Bounds
from .sprites import Colour, luma_of, mix

WHITE, BLACK, YELLOW, CREAM = (245, 245, 242), (18, 18, 20), (245, 200, 25), (235, 225, 185)
BLUE, NAVY, SKY, GREEN = (15, 60, 170), (20, 30, 85), (140, 190, 230), (15, 105, 60)
RED, ORANGE, SILVER, MINT = (180, 25, 30), (240, 135, 25), (170, 172, 175), (120, 215, 150)
TEAL = (30, 140, 120)
LEAST_CONTRAST = 55

Colours = tuple[tuple[Colour, Colour], ...]  # paper and ink
PLAIN: Colours = ((WHITE, BLACK),)
EUROPEAN: Colours = (*PLAIN * 7, *((YELLOW, BLACK),) * 2, (WHITE, RED), (BLACK, WHITE))
AMERICAN: Colours = (
    *((WHITE, NAVY), (WHITE, BLACK), (WHITE, BLUE), (WHITE, RED)) * 3,
    *((WHITE, GREEN), (CREAM, BLACK), (SKY, NAVY), (YELLOW, NAVY), (ORANGE, NAVY)),
    *((BLACK, YELLOW), (BLUE, WHITE), (GREEN, WHITE)),
)
ANY: Colours = (
    *PLAIN * 5,
    *((YELLOW, BLACK), (BLACK, WHITE)) * 2,
    *((NAVY, YELLOW), (GREEN, BLACK), (GREEN, YELLOW)),
    *((BLUE, WHITE), (GREEN, WHITE), (RED, WHITE), (BLACK, YELLOW), (BLACK, SILVER), (SILVER, BLACK), (WHITE, RED)),
    *((WHITE, GREEN), (WHITE, BLUE), (ORANGE, BLACK), (MINT, BLACK), (YELLOW, RED), (RED, BLACK), (ORANGE, WHITE)),
    *((TEAL, BLACK), (SKY, BLACK), (SKY, WHITE), (CREAM, GREEN)),
)


class Text(NamedTuple):
    text: str  # in a layout, a pattern for `spell`
    box: Bounds  # in shares of the plate's width and height
    ink: Colour | None = None  # none: the plate's own


class Panel(NamedTuple):
    """A band, flag or sticker."""

    box: Bounds
    colour: Colour | None  # none: the plate's ink


class Style(NamedTuple):
    family: str
    aspect: float
    paper: Colour
    ink: Colour
    texts: tuple[Text, ...]
    panels: tuple[Panel, ...] = ()
    face: Face = Face()
    gap: int = 4  # between letters, where a capital is 32 tall
    border: float = 0.03  # thickness, in shares of sqrt(width * height)
    artwork: bool = False  # a picture or gradient behind the characters
    embossed: bool = False
    holder: str = "none"  # none, rim, strip or dealer


class _Layout(NamedTuple):
    aspect: float
    colours: Colours
    texts: tuple[tuple[str, Bounds] | tuple[str, Bounds, Colour], ...]
    panels: tuple[tuple[Bounds, Colour | None], ...] = ()


_EURO = "@@## @@@|@@-###-@@|@ @@ ####|@@@*@@ ###|#### @@@|@@ ###@@|##-@@@-#|@@*#####|#@# ####|@@@ ###|@*@ ###|@ ## @@@"
_US = "#@@@###|@@@ ####|@@@-####|### @@@|@@@*###|@@#*@###|???????|######|@@ #####|@@@@@@|@## @@@|###*####|@@@@"
_NAME = "@@@@@@@|@lllllllll|@@@ @@@@|@llll|@@@@@@@@@@@@"
_SLOGAN = "@ll @lllll @llll|@@@@@@ @@@@@|lll.lll.lll|@@@@ @@ @@@@@@@"
_FREE_SCRIPTS = ("@#",) * 8 + ("?#", "##", "y#", "an", "wn", "c#", "h#", "t#", "dv", "dv", "gu", "mm", "e#")
_LEFT_BAND = ((0, 0, 0.085, 1), BLUE)
_CODE = ("@|@@", (0.015, 0.62, 0.07, 0.86), WHITE)


def _two_rows(aspect: float, colours: Colours, upper: str, lower: str, split: float = 0.5) -> _Layout:
    rows = ((upper, (0.14, 0.08, 0.86, split - 0.04)), (lower, (0.06, split + 0.04, 0.94, 0.92)))
    return _Layout(aspect, colours, rows)


def _one_row(aspect: float, colours: Colours, pattern: str, margin: float = 0.16) -> _Layout:
    return _Layout(aspect, colours, ((pattern, (0.05, margin, 0.95, 1 - margin)),))


# Each family's share of all plates, in percent, and its layouts.
_FAMILIES: dict[str, tuple[int, tuple[_Layout, ...]]] = {
    "european": (11, (
        *(_Layout(4.7, EUROPEAN, ((_EURO, (0.115, 0.15, 0.965, 0.85)), _CODE), (_LEFT_BAND,)),) * 3,
        _Layout(4.7, EUROPEAN, ((_EURO, (0.11, 0.15, 0.89, 0.85)), _CODE), (_LEFT_BAND, ((0.915, 0, 1, 1), BLUE))),
        _one_row(4.7, EUROPEAN, _EURO),
        _one_row(3.5, EUROPEAN, _EURO),
    )),
    "american": (16, (
        _Layout(2, AMERICAN, ((_US, (0.06, 0.3, 0.94, 0.76)), (_NAME, (0.24, 0.07, 0.76, 0.22)),
                              (_SLOGAN, (0.2, 0.84, 0.8, 0.93)))),
        _Layout(2, AMERICAN, ((_US, (0.05, 0.36, 0.95, 0.86)), (_NAME, (0.26, 0.08, 0.74, 0.28), RED))),
        _Layout(2, AMERICAN, ((_US, (0.06, 0.31, 0.94, 0.77)), (_NAME, (0.25, 0.05, 0.75, 0.19), WHITE)),
                (((0, 0, 1, 0.24), NAVY), ((0, 0.85, 1, 1), ORANGE))),
        _Layout(2, AMERICAN, (("?????|####|@@###", (0.32, 0.29, 0.95, 0.76)), (_NAME, (0.25, 0.07, 0.75, 0.21)),
                              ("*", (0.06, 0.3, 0.27, 0.75), RED), (_SLOGAN, (0.15, 0.83, 0.85, 0.94)))),
        _Layout(2, ANY, ((_US, (0.04, 0.1, 0.96, 0.72)), (_NAME, (0.2, 0.78, 0.8, 0.93)))),
        _Layout(2, AMERICAN, ((_US, (0.06, 0.22, 0.94, 0.7)), (_NAME, (0.2, 0.78, 0.8, 0.93)))),
    )),
    "mercosur": (5, (
        _Layout(3.08, (*PLAIN * 4, (WHITE, RED)), (("@@@#@##|@@ ### @@", (0.1, 0.35, 0.94, 0.88)),
                ("@@@@@@", (0.35, 0.07, 0.65, 0.19), WHITE)),
                (((0, 0, 1, 0.25), BLUE), ((0.88, 0.05, 0.96, 0.2), MINT))),
        _Layout(3.08, (*((SILVER, BLACK),) * 4, (RED, WHITE)), (("@@@-####", (0.05, 0.36, 0.95, 0.88)),
                ("@@-@@@ @@@@@|@@-@@@@@@@@@@", (0.2, 0.11, 0.8, 0.25)))),
    )),
    "australian": (4, (
        _Layout(2.8, ANY, (("@@@*###|@@-##-@@|#@@*#@@|###-@@@", (0.06, 0.13, 0.94, 0.72)),
                           (_SLOGAN, (0.15, 0.8, 0.85, 0.92)))),
        _one_row(3.7, ANY, "@@@ ##@|@@@*###|??????"),
    )),
    "chinese": (1, (_one_row(3.14, ((BLUE, WHITE), (YELLOW, BLACK), (MINT, BLACK)), "c@*?????|c@ ??????"),)),
    "japanese": (4, (
        _Layout(2, (*((WHITE, GREEN),) * 3, (YELLOW, BLACK), (GREEN, WHITE), (BLACK, YELLOW)),
                (("cc ###|ccc###", (0.24, 0.08, 0.76, 0.33)), ("k", (0.05, 0.52, 0.18, 0.8)),
                 ("##-##|. ###|. . ##", (0.23, 0.42, 0.95, 0.91)))),
    )),
    "korean": (3, (
        _one_row(4.7, (*PLAIN * 3, (SKY, BLACK)), "##h ####|###h####"),
        _one_row(2.16, PLAIN, "##h####", 0.24),
    )),
    "green-two-row": (2, (_two_rows(2, ((GREEN, WHITE),), "hh ##|## h", "h ####|####", 0.4),)),
    "indian": (7, (
        _one_row(4.2, EUROPEAN, "@@ ## @@ ####|@@##@@####|@@## @ ####", 0.2),
        _two_rows(1.7, EUROPEAN, "@@ ##|@@##@", "@@ ####|@####"),
        _two_rows(1.7, ANY, "dd vv d|d v d", "vvvv"),
        _one_row(4, ANY, "d vv d vvvv"),
        _two_rows(1.85, ANY, "ddd dddd-d|ggg gggg g|dd.vv.d", "vv-vvvv|uu-uuuu|vvvv", 0.48),
    )),
    "thai": (3, (
        _Layout(2.27, ANY, (("tt ####|#tt ####|##-####", (0.06, 0.13, 0.94, 0.6)),
                            ("tttttttttt|tttttt", (0.15, 0.7, 0.85, 0.9)))),
    )),
    "arabic": (6, (
        _Layout(2, PLAIN, (("nnnn", (0.04, 0.1, 0.5, 0.44)), ("a a a", (0.55, 0.1, 0.85, 0.44)),
                           ("####", (0.04, 0.57, 0.5, 0.9)), ("@@@", (0.55, 0.57, 0.85, 0.9))),
                (((0, 0.49, 0.88, 0.51), None), ((0.52, 0, 0.53, 1), None), ((0.87, 0, 0.885, 1), None))),
        _Layout(1.9, PLAIN, (("nnn  a a a|nnnn a a", (0.05, 0.42, 0.95, 0.9)), ("@@@@@   www", (0.1, 0.07, 0.9, 0.25))),
                (((0, 0, 1, 0.31), SKY),)),
        _Layout(4.7, EUROPEAN, (("nn a nnn nn|nnnnn a nn|### wwww ####", (0.12, 0.17, 0.96, 0.83)), _CODE),
                (_LEFT_BAND,)),
        _Layout(4.5, EUROPEAN, (("@|##", (0.04, 0.25, 0.16, 0.8)), ("wwww", (0.2, 0.25, 0.42, 0.75)),
                                ("#####|####", (0.46, 0.15, 0.96, 0.85)))),
        _Layout(2.2, ANY, (("#|##|###|nn", (0.42, 0.14, 0.94, 0.86)), ("@|@@|www", (0.06, 0.14, 0.34, 0.5)),
                           ("wwww|@@@@@", (0.06, 0.62, 0.36, 0.86)))),
        _two_rows(2.1, ANY, "@ wwww|wwwww @@@", "#####|######|nnnnn", 0.42),
    )),
    "cyrillic": (3, (
        _Layout(4.6, EUROPEAN, (("@###@@|y ### yy|#### yyy", (0.04, 0.2, 0.73, 0.86)),
                                ("##|###", (0.78, 0.12, 0.97, 0.62)), ("@@@ *", (0.78, 0.7, 0.97, 0.88))),
                (((0.75, 0, 0.76, 1), None),)),
        _two_rows(1.7, ANY, "####|## ##", "yyy|yy ##"),
    )),
    "motorcycle": (7, (
        _two_rows(1.3, EUROPEAN, "@@##|@@@|##-@#|@ @@", "@@@|####|###.##|@@ ##"),
        _two_rows(1, ANY, "@@@|@@|###", "###|####|@@#"),
        _two_rows(1.6, EUROPEAN, "@@##|@@@|@@ ###", "@@@|####|@@ ###"),
    )),
    "free": (32, ()),
}  # fmt: skip
FAMILIES = tuple(_FAMILIES)


def random_style(rng: Generator, family: str | None = None, without: Collection[str] = ()) -> Style:
    """A style of one of FAMILIES: the one named, or any but those in `without`.

    Leaving out "green-two-row" also keeps light-on-green plates of several rows out of the other families.
    """
    unknown = {family or "free", *without}.difference(FAMILIES)
    if unknown:
        raise ValueError(f"no plate family is called {min(unknown)!r}; there are {', '.join(FAMILIES)}")
    names = [family] if family else [n for n in FAMILIES if n not in without for _ in range(_FAMILIES[n][0])]
    if not names:
        raise ValueError("every plate family is left out")
    name = pick(rng, names)
    layout = pick(rng, _FAMILIES[name][1] or (_free_layout(rng),))
    colours = layout.colours
    if "green-two-row" in without and name != "green-two-row" and layout.aspect < 3:
        colours = tuple(pair for pair in colours if pair[0] != GREEN)
    paper, ink = pick(rng, colours)
    paper, ink = _faded(rng, paper, ink)
    american = name == "american"
    panels = [Panel(*panel) for panel in layout.panels]
    if american:
        panels += [_sticker(rng, left) for left in (0.04, 0.84) if chance(rng, 0.55)]
    holders = ("dealer", "dealer", "rim") if american else ("strip" if layout.aspect > 2.5 else "rim", "rim")
    return Style(
        family=name,
        aspect=layout.aspect * uniform(rng, 0.94, 1.06),
        paper=paper,
        ink=ink,
        texts=_spelled(rng, layout),
        panels=tuple(panels),
        face=random_face(rng, PLATE_FONTS if chance(rng, 0.6 if name == "free" else 0.92) else ANY_FONTS),
        gap=integer(rng, 2, 7),
        border=uniform(rng, 0.012, 0.04) if chance(rng, 0.35 if american else 0.7) else 0,
        artwork=chance(rng, 0.55 if american else 0.06),
        embossed=chance(rng, 0.4),
        holder=pick(rng, holders) if chance(rng, 0.55) else "none",
    )


def _spelled(rng: Generator, layout: _Layout) -> tuple[Text, ...]:
    texts = []
    for entry in layout.texts:
        pattern, (left, top, right, bottom), ink = Text(*entry)
        x, y = (right - left) * uniform(rng, -0.01, 0.03), (bottom - top) * uniform(rng, -0.04, 0.06)
        texts.append(Text(spell(rng, pattern), (left + x, top + y, right - x, bottom - y), ink))
    return tuple(texts)


def _faded(rng: Generator, paper: Colour, ink: Colour) -> tuple[Colour, Colour]:
    most = max(0.0, 1 - LEAST_CONTRAST / abs(luma_of(paper) - luma_of(ink)))
    fade = most * rng.random() ** 4
    return mix(paper, ink, fade * 0.35), mix(ink, paper, fade * 0.45)


def _sticker(rng: Generator, left: float) -> Panel:
    top = pick(rng, (0.06, 0.06, 0.06, 0.8))
    return Panel((left, top, left + 0.12, top + 0.15), pick(rng, (RED, BLUE, YELLOW, GREEN, ORANGE, SKY)))


def _free_layout(rng: Generator) -> _Layout:
    """One to three rows in any script, with any bands, margins and small print."""
    aspect = log_uniform(rng, 1.1, 3) if chance(rng, 0.55) else log_uniform(rng, 0.65, 8)
    rows = pick(rng, (2, 3) if aspect < 1 else (2, 2, 2, 3) if aspect < 1.5 else (1, 2, 2) if aspect < 2.7 else (1,))
    letter, figure = tuple(pick(rng, _FREE_SCRIPTS))
    inset = 0.03 + 0.15 * rng.random() ** 2
    free = [inset / aspect**0.5, inset, 1 - inset / aspect**0.5, 1 - inset]  # what bands and small print leave
    texts: list[tuple[str, Bounds] | tuple[str, Bounds, Colour]] = []
    panels = []
    for side in pick(rng, ((), (), (), (0,), (1,), (1,), (2,), (3,), (0, 2), (1, 3))):
        depth = uniform(rng, 0.14, 0.3) / (1 if side % 2 else max(aspect / 1.5, 1))
        band = [0.0, 0.0, 1.0, 1.0]
        band[side - 2] = depth if side < 2 else 1 - depth
        free[side] = depth + 0.02 if side < 2 else 0.98 - depth
        left, top, right, bottom = band
        colour = pick(rng, (BLUE, RED, GREEN, YELLOW, BLACK, SKY, None, None))
        if colour:
            panels.append(((left, top, right, bottom), colour))
        if side % 2 and chance(rng, 0.8):
            words, box = pick(rng, (_NAME, _SLOGAN, "##.##", letter * 7)), (0.2, top + 0.05, 0.8, bottom - 0.04)
            texts.append((words, box, WHITE if luma_of(colour) < 128 else BLACK) if colour else (words, box))
    left, top, right, bottom = free
    shares = [uniform(rng, 0.6, 1.1) for _ in range(rows - 1)] + [1]
    for row, share in enumerate(shares):
        pitch = (bottom - free[1]) * share / sum(shares)
        margin = pitch * uniform(rng, 0.04, 0.2 if rows == 1 else 0.14)
        room = aspect * (right - left) / (pitch - 2 * margin)
        length = min(12, max(2, round(room / uniform(rng, 0.42, 0.9)))) if chance(rng, 0.91) else integer(rng, 1, 3)
        split = integer(rng, 0, length if row < rows - 1 else length // 2 + 1) if length > 1 else 0
        groups = [group for group in (letter * split, figure * (length - split)) if group]
        pattern = pick(rng, ("", " ", " ", "-", "*")).join(groups[:: pick(rng, (1, 1, -1))])
        if row < rows - 1 and chance(rng, 0.3):  # a place's name over the number
            pattern = f"{letter * (length // 2)} {letter * (length // 2)}"
        texts.append((pattern, (left, top + margin, right, top + pitch - margin)))
        top += pitch
    return _Layout(aspect, ANY, tuple(texts), tuple(panels))
