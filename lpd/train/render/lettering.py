"""Lines of text in many fonts and scripts, put together from cached glyphs."""

from __future__ import annotations

import os
import string
from functools import cache
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from .chance import pick
from .scene import Bounds
from .sprites import Colour

FONT_FOLDER = Path(os.environ.get("LPD_FONTS", "/usr/share/fonts"))
CAPITAL = 32  # height of a cached capital, in pixels
HEADROOM = 13

PLATE_FONTS = """RG2014B.ttf RG2014C.ttf RG2014D.ttf RG2014E.ttf RG2014EM.ttf OSP-DIN.ttf osifont.ttf routed-gothic.ttf
    routed-gothic-narrow.ttf OCRB.otf B612Mono-Bold.otf B612Mono-Regular.otf RobotoCondensed-Bold.ttf
    RobotoCondensed-Medium.ttf RobotoCondensed-Regular.ttf LiberationSansNarrow-Bold.ttf LiberationMono-Bold.ttf
    DejaVuSansMono-Bold.ttf DejaVuSansMono.ttf LeagueSpartan-SemiBold.otf"""
ANY_FONTS = f"""{PLATE_FONTS} DejaVuSans.ttf DejaVuSans-Bold.ttf DejaVuSerif.ttf DejaVuSerif-Bold.ttf Roboto-Black.ttf
    LiberationSans-Regular.ttf LiberationSans-Bold.ttf LiberationSans-BoldItalic.ttf LiberationSerif-Regular.ttf
    LiberationSerif-Bold.ttf LiberationSerif-BoldItalic.ttf LiberationSerif-Italic.ttf Roboto-BlackItalic.ttf
    Roboto-Light.ttf Roboto-MediumItalic.ttf routed-gothic-wide.ttf routed-gothic-wide-italic.ttf
    LeagueSpartan-Black.otf NotoSerif-BoldItalic.ttf"""


class _Script(NamedTuple):
    letters: str
    fonts: str = ""  # none: the line's own face
    reference: str = "H"  # made as tall as a capital


_ARABIC = "NotoSansArabic-Bold.ttf NotoNaskhArabic-Bold.ttf NotoSansArabic-Regular.ttf"
_CJK = "NotoSansCJK-Bold.ttc NotoSansCJK-Regular.ttc"
_DEVANAGARI = "NotoSansDevanagari-Bold.ttf NotoSerifDevanagari-Bold.ttf"
# In a pattern, each of these keys stands for a random letter of its script.
SCRIPTS = {
    "#": _Script(string.digits),
    "@": _Script(string.ascii_uppercase),
    "?": _Script(string.ascii_uppercase + string.digits * 2),
    "l": _Script("aaabcdeeeefghiiiklmnnnooprrssttuvwy"),
    "y": _Script("БГДЖЗИЛПФЦЧШЭЮЯ", "RobotoCondensed-Bold.ttf DejaVuSansMono-Bold.ttf", "Н"),
    "a": _Script("ابجدرسصطعفقكلمنهوى", _ARABIC, "٩"),
    "w": _Script("".join(map(chr, range(0xFE92, 0xFEA9, 4))) + "ﺴﺼﻄﻌﻔﻘﻜﻠﻤﻨﻬﻴﺎﺮ", _ARABIC, "ا"),
    "n": _Script("٠١٢٣٤٥٦٧٨٩۴۵۶", _ARABIC, "٩"),
    "c": _Script("京沪粤苏浙鲁川湘闽豫品横浜名古屋大阪神戸足立練馬札幌福岡", _CJK, "国"),
    "k": _Script("さすせそたちつてとなにぬねのはひふほまみむめもやゆらりるれろわ", _CJK, "あ"),
    "h": _Script("가나다라마거너더러머버서어저고노도로모보소오조구누두루무부수우주허배울경기", _CJK, "한"),
    "t": _Script("กขคฆงจฉชฌญฎฐณดตถทธนบผพภมยรลวศษสหอฮ", "NotoLoopedThai-Bold.ttf NotoSansThai-Bold.ttf", "ก"),
    "d": _Script("कखगचजझनपबमलसह", _DEVANAGARI, "क"),
    "v": _Script("०१२३४५६७८९", _DEVANAGARI, "क"),
    "g": _Script("ਕਖਗਘਚਛਜਝਟਠਡਢਣਤਥਦਨਪਫਬਭਮਰਲਵਸਹ", "NotoSansGurmukhi-Bold.ttf NotoSerifGurmukhi-Bold.ttf", "ਕ"),
    "u": _Script("૦૧૨૩૪૫૬૭૮૯", "NotoSansGujarati-Bold.ttf NotoSerifGujarati-Bold.ttf", "૧"),
    "m": _Script("၀၁၂၃၄၅၆၇၈၉ကခဂစညတပမ", "NotoSansMyanmar-Bold.ttf", "၃"),
    "e": _Script("አኢትሀለመረሰበነከወዘደገ", "NotoSansEthiopic-Bold.ttf", "አ"),
}
_JOINED = frozenset("".join(SCRIPTS[key].letters for key in "wdg"))  # written without gaps
_SCRIPT_OF = {letter: script for script in SCRIPTS.values() if script.fonts for letter in script.letters}


class Face(NamedTuple):
    """The default is Pillow's built-in font, which needs nothing installed."""

    font: Path | None = None
    stroke: int = 0  # pixels of extra weight
    variant: int = 0  # which of another script's fonts goes with it
    dies: Callable[[str], np.ndarray | None] | None = None  # gives masks that take the place of the font's


@cache
def _installed(names: str) -> tuple[Path, ...]:
    paths = {path.name: path for path in sorted(FONT_FOLDER.rglob("*.[ot]t[fc]"))}
    return tuple(paths[name] for name in names.split() if name in paths)


def random_face(rng: Generator, fonts: str = ANY_FONTS) -> Face:
    font = pick(rng, (None, *_installed(fonts)))
    heavy = font is not None and ("Bold" in font.name or "Black" in font.name)
    return Face(font, 0 if heavy else pick(rng, (0, 0, 1)), pick(rng, range(6)))


def spell(rng: Generator, pattern: str) -> str:
    """Random text for one of the pattern's alternatives, which `|` separates."""
    return "".join(pick(rng, SCRIPTS[key].letters) if key in SCRIPTS else key for key in pick(rng, pattern.split("|")))


@cache
def _font(path: Path | None, reference: str) -> tuple[ImageFont.FreeTypeFont, float]:
    """The font at the size where `reference` is as tall as a capital, and where that letter's top is."""
    font = ImageFont.truetype(path, 100, layout_engine=ImageFont.Layout.BASIC) if path else ImageFont.load_default(100)
    if not isinstance(font, ImageFont.FreeTypeFont):
        raise RuntimeError("rendering text needs a Pillow that was built with FreeType")
    _, top, _, bottom = font.getbbox(reference)
    size = round(100 * CAPITAL / (bottom - top))
    font = font.font_variant(size=size) if path else ImageFont.load_default(size)
    return font, font.getbbox(reference)[1]  # type: ignore[return-value]


@cache
def _glyph(path: Path | None, stroke: int, reference: str, letter: str) -> np.ndarray:
    font, top = _font(path, reference)
    cell = Image.new("L", (3 * CAPITAL, CAPITAL + 2 * HEADROOM))
    ImageDraw.Draw(cell).text((CAPITAL // 2, HEADROOM - top), letter, 255, font, stroke_width=stroke)
    left, _, right, _ = cell.getbbox() or (0, 0, CAPITAL // 3, 0)
    # Narrow figures keep most of their pitch, as on plates and clocks.
    slack = max(0, CAPITAL // 2 - (right - left)) // 2 if letter in "1I١ا" else 0
    return np.asarray(cell.crop((left - slack, 0, right + slack, cell.height)))


@cache
def _emblem() -> np.ndarray:
    """What `*` stands for: a seal or a coat of arms between two groups."""
    cell = Image.new("L", (CAPITAL // 2, CAPITAL + 2 * HEADROOM))
    ImageDraw.Draw(cell).ellipse((1, HEADROOM + CAPITAL // 4, cell.width - 2, HEADROOM + CAPITAL * 3 // 4), 150)
    return np.asarray(cell)


def letter_mask(face: Face, letter: str) -> np.ndarray:
    if face.dies and (mask := face.dies(letter)) is not None:
        return mask
    if letter == "*":
        return _emblem()
    script = _SCRIPT_OF.get(letter)
    if script is None:
        return _glyph(face.font, face.stroke, "H", letter)
    fonts = _installed(script.fonts)
    if not fonts:
        return _glyph(face.font, face.stroke, "H", string.ascii_uppercase[ord(letter) % 26])
    return _glyph(fonts[face.variant % len(fonts)], 0, script.reference, letter)


def line(face: Face, text: str, gap: int = 3) -> Image.Image:
    """A mask of the text, cropped to its ink, with `gap` pixels between letters."""
    space = np.zeros((CAPITAL + 2 * HEADROOM, gap), np.uint8)
    parts = []
    for letter in text:
        parts.append(letter_mask(face, letter))
        if letter not in _JOINED:
            parts.append(space)
    mask = Image.fromarray(np.concatenate(parts, axis=1))
    return mask.crop(mask.getbbox())


def fit(mask: Image.Image, box: Bounds, widest: float = 1.1) -> tuple[Image.Image, int, int]:
    """The mask squeezed into the box, or centred if it would be stretched beyond `widest`, and its top left."""
    left, top, right, bottom = box
    height = max(1, round(bottom - top))
    width = max(1, round(min(right - left, widest * mask.width * height / mask.height)))
    return mask.resize((width, height), Image.Resampling.BOX), round((left + right - width) / 2), round(top)


def write(image: Image.Image, mask: Image.Image, box: Bounds, ink: Colour, widest: float = 1.1) -> None:
    fitted, left, top = fit(mask, box, widest)
    image.paste(ink, (left, top), fitted)
