"""Things that detectors take for plates and people do not."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from numpy.random import Generator
from PIL import Image, ImageDraw

from .chance import chance, integer, log_uniform, pick, uniform
from .lettering import CAPITAL, line, random_face, spell, write
from .plates import mount
from .scene import Bounds
from .sprites import Sprite, grey
from .styles import ANY, BLACK, RED, WHITE

_WORDS = """Service Parking Express Market Coffee Transport Rental Centre Hotel Pharmacy Delivery Plumbing Security
    Garage Private Welcome Entrance Station Bakery Office Motors Logistics School Building Quality Family Repairs
    Emergency Caution Visitors National Electric Cleaning Restaurant Police Airport Open Sale Exit Taxi City""".split()  # noqa: SIM905
_MODELS = """Sport Turbo Hybrid Diesel Limited Touring Classic Edition Ranger Vista Terra Aurora Comet Sierra Nova
    Automatic Cruiser Voyage Prima 4x4 2.0i 1.6TD V8 AWD 320d 16V GT 4WD 2500 E350 XLT""".split()  # noqa: SIM905
_ONSETS = (*"bcdfghjklmnprstvwz", "ch", "st", "tr", "")
_TRIMS = "@###|###@|@# @@@|#.# @@@|@@-#|@@@"
_CLOCKS = "20##-0#-## ##:##:##|##/##/20## ##:##:##|##-##-20## @ll ##:##:##|##:##:## @M|20##c##c##c ##:##:##"
_CAPTIONS = "CAM ## @@@@@@@|CH## ### @@/@|???????? ##/##/20##|CAMERA ##|IPC ###.###.#.##|N##.#### E##.####|@@@#### ##.#"
_PHONES = "0### ### ####|(###) ###-####|1-800-###-####|+## ## ### ## ##|TEL. 0#### ######|0#.##.##.##.##|###-###-####"
_FOREIGN = "cccc|cccccc|hhh hhhh|wwww wwwww|ttttttttt|yyyyyyyy|dddd ddd|kkkcckk"


class Place(Enum):
    OVERLAY = auto()  # burnt into the picture: upright, and not lit by the scene
    SEAT = auto()  # where a plate was erased
    BODY = auto()  # on a vehicle, beside its plate
    STREET = auto()


class Decoy(NamedTuple):
    sprite: Sprite
    bare: bool = False  # drawn white without a backing: it takes whichever shade stands out


def _name(rng: Generator) -> str:
    """One that can be spoken, as a maker's or a firm's."""
    syllables = (pick(rng, _ONSETS) + pick(rng, "aaeeiioouy") for _ in range(integer(rng, 2, 4)))
    return ("".join(syllables) + pick(rng, ("", "", "n", "r", "s", "x", "lt"))).capitalize()


def _words(rng: Generator, count: int, capitals: float = 0.4) -> str:
    if chance(rng, 0.12):
        return spell(rng, _FOREIGN)
    text = " ".join(pick(rng, _WORDS) if chance(rng, 0.5) else _name(rng) for _ in range(count))
    return text.upper() if chance(rng, capitals) else text


def _web_address(rng: Generator) -> str:
    return f"www.{pick(rng, _WORDS).lower()}{spell(rng, '.ll|.lll|llll.ll')}"


def _plate_shaped(rng: Generator, box: Bounds) -> Bounds:
    """The box or, of a long one, a part that a detector might propose."""
    left, top, right, bottom = box
    width = right - left
    if width > 6 * (bottom - top):
        width = (bottom - top) * uniform(rng, 2.5, 6)
    left += (right - left - width) * pick(rng, (0, 1, rng.random()))
    return left, top, left + width, bottom


def _lettering(
    rng: Generator, lines: list[str], gap: int, edge: int = 0, backing: int = 0, opacity: int = 255
) -> Decoy:
    """White lines with a dark `edge` of that many pixels, on a bar whose opacity is `backing`."""
    face, height, stretch = random_face(rng), 18, uniform(rng, 0.75, 1.25)
    masks = [line(face, text, gap) for text in lines]
    widths = [max(1, round(mask.width * stretch * height / CAPITAL)) for mask in masks]
    margin, pitch = integer(rng, 3, 6), round(height * uniform(rng, 1.35, 1.8))
    side = margin + (pick(rng, (0, 0, 150)) if backing else 0)
    tallest = round(masks[-1].height * height / CAPITAL)
    size = (max(widths) + 2 * side, pitch * (len(lines) - 1) + tallest + 2 * margin)
    image, centred = Image.new("RGBA", size, (0, 0, 0, backing)), chance(rng, 0.5)
    boxes = []
    for row, (mask, width) in enumerate(zip(masks, widths)):
        left, top = (size[0] - width) // 2 if centred else side, margin + row * pitch
        mask = mask.resize((width, max(1, round(mask.height * height / CAPITAL))), Image.Resampling.BOX)
        for x, y in ((edge, edge), (-edge, edge), (edge, -edge), (-edge, -edge))[: pick(rng, (1, 4)) if edge else 0]:
            image.paste((0, 0, 0, opacity), (left + x, top + y), mask)
        image.paste((255, 255, 255, opacity), (left, top), mask)
        boxes.append((left - margin, top - margin, left + width + margin, top + max(mask.height, 10) + margin))
    first = integer(rng, 0, len(boxes) - 1)
    rows = boxes[first : first + integer(rng, 1, 2)]
    box = (min(b[0] for b in rows), rows[0][1], max(b[2] for b in rows), rows[-1][3])
    return Decoy(Sprite(image, _plate_shaped(rng, box)), bare=not backing)


def _caption(rng: Generator) -> Decoy:
    clock, caption = spell(rng, _CLOCKS), spell(rng, _CAPTIONS) if chance(rng, 0.7) else _words(rng, 2)
    backing = pick(rng, (255, 255, integer(rng, 90, 220))) if chance(rng, 0.4) else 0
    # A short caption alone on a bar would be a black plate.
    lines = pick(rng, ([clock], [f"{caption}  {clock}"], [clock, caption], [clock if backing else caption]))
    return _lettering(rng, lines, integer(rng, 3, 9), pick(rng, (0, 1, 2)), backing)


def _watermark(rng: Generator) -> Decoy:
    text = pick(rng, (_web_address(rng), f"(c) {_words(rng, 1)} {spell(rng, '20##')}", _words(rng, 2)))
    return _lettering(rng, [text], integer(rng, 2, 6), pick(rng, (0, 1)), opacity=integer(rng, 130, 255))


def _model_name(rng: Generator) -> Decoy:
    """Raised chrome letters, which mirror the sky and the road, and cast a shadow."""
    words = (pick(rng, (pick(rng, _MODELS), _name(rng), spell(rng, _TRIMS))) for _ in range(pick(rng, (1, 1, 2))))
    text = " ".join(words)
    mask = line(random_face(rng), text.upper() if chance(rng, 0.7) else text, pick(rng, (1, 2, 3, 4, 8, 16)))
    mask = mask.resize((round(mask.width * uniform(rng, 0.9, 1.9)), mask.height), Image.Resampling.BILINEAR)
    image, margin = Image.new("RGBA", (mask.width + 16, mask.height + 16)), 8
    for step in range(1, integer(rng, 2, 4)):
        image.paste((0, 0, 0, 200), (margin + step // 2, margin + step), mask)
    image.paste((255, 255, 255, 255), (margin, margin - 1), mask)
    gleam = Image.fromarray(rng.integers(integer(rng, 30, 200), 256, (4, integer(rng, 1, 12)), "u1"))
    image.paste(gleam.resize(mask.size, Image.Resampling.BILINEAR).convert("RGBA"), (margin, margin), mask)
    return Decoy(Sprite(image, _plate_shaped(rng, (0, 0, *image.size))), bare=True)


def _firm_name(rng: Generator) -> Decoy:
    """Sign-writing on a door or a tailgate."""
    lines = [_words(rng, pick(rng, (1, 1, 2)), 0.7) for _ in range(pick(rng, (1, 1, 2)))]
    return _lettering(rng, lines, integer(rng, 2, 5), pick(rng, (0, 0, 1)))


def _roof_sign(rng: Generator) -> Decoy:
    word = pick(rng, ("TAXI", "TAXI", "POLICE", "AMBULANCE", "STOP", "SCHOOL BUS", _name(rng)))
    return _notice(rng, len(word) * uniform(rng, 0.55, 0.8), [word], "none")


def _advert(rng: Generator) -> Decoy:
    choices = (spell(rng, _PHONES), spell(rng, _PHONES), _web_address(rng), _words(rng, 2))
    return _lettering(rng, [pick(rng, choices) for _ in range(pick(rng, (1, 1, 2, 3)))], integer(rng, 2, 5))


def _paragraph(rng: Generator) -> Decoy:
    lines = [_words(rng, integer(rng, 2, 3), 0.2) for _ in range(integer(rng, 3, 5))]
    return _lettering(rng, lines, integer(rng, 2, 4), backing=pick(rng, (0, 255)))


def _canvas(aspect: float, size: float = 80) -> tuple[Image.Image, ImageDraw.ImageDraw, int, int]:
    image = Image.new("RGBA", (round(size * aspect**0.5), round(size / aspect**0.5)))
    return image, ImageDraw.Draw(image), image.width, image.height


def _whole(image: Image.Image) -> Decoy:
    return Decoy(Sprite(image, (0, 0, *image.size)))


def _badge(rng: Generator) -> Decoy:
    image, draw, width, height = _canvas(log_uniform(rng, 1, 3))
    chrome, stroke = grey(uniform(rng, 170, 255)), integer(rng, 3, 7)
    if width > 2 * height and chance(rng, 0.4):
        rings = integer(rng, 3, 5)
        for ring in range(rings):
            left = (width - height) * ring / (rings - 1)
            draw.ellipse((left, 0, left + height - 1, height - 1), None, chrome, stroke)
    else:
        box, behind = (0, 0, width - 1, height - 1), grey(uniform(rng, 0, 90))
        if width > 1.6 * height or chance(rng, 0.5):  # a word in a rectangle would be a plate
            draw.ellipse(box, behind, chrome, stroke)
        else:
            draw.rounded_rectangle(box, integer(rng, 10, 20), behind, chrome, stroke)
        text = spell(rng, "@lll|@llll|@@@" if width > 1.6 * height else "@|@|@@")
        write(
            image, line(random_face(rng), text), (width * 0.18, height * 0.28, width * 0.82, height * 0.72), chrome, 2
        )
    return _whole(image)


def _notice(rng: Generator, aspect: float, lines: list[str], holder: str) -> Decoy:
    """Words on a panel, with an arrow or a logo beside them."""
    image, draw, width, height = _canvas(aspect)
    paper, ink = pick(rng, ANY)
    draw.rectangle((0, 0, width, height), paper)
    left, face = width * uniform(rng, 0.04, 0.12), random_face(rng)
    if aspect > 2.2 and chance(rng, 0.5):
        low, middle, high = height * 0.15, height * 0.5, height * 0.85
        if chance(rng, 0.5):
            draw.polygon([(low, middle), (middle, low), (middle, high)], ink)
            draw.line((middle, middle, high, middle), ink, height // 5)
        else:
            draw.regular_polygon((middle, middle, high - middle), pick(rng, (3, 4, 5, 16)), fill=pick(rng, (ink, RED)))
        left = height
    weights = [uniform(rng, 0.6, 1.4) for _ in lines]
    top = height * uniform(rng, 0.06, 0.2)
    unit = (height - 2 * top) / sum(weights)
    for text, weight in zip(lines, weights):
        mask, pitch = line(face, text, integer(rng, 2, 4)), unit * weight
        tall = min(pitch * 0.82, 1.5 * (width * 0.94 - left) * mask.height / mask.width)
        write(image, mask, (left, top + (pitch - tall) / 2, width * 0.94, top + (pitch + tall) / 2), ink)
        top += pitch
    if chance(rng, 0.3):
        draw.rectangle((2, 2, width - 3, height - 3), None, ink, 2)
    sprite = mount(rng, image.convert("RGB"), holder)
    return Decoy(Sprite(sprite.image, _plate_shaped(rng, sprite.inner)))


def _sticker(rng: Generator) -> Decoy:
    rows = integer(rng, 1, 3)
    # One row of capitals on a bumper would be a vanity plate.
    lines = [_words(rng, 2, 0.3 if rows > 1 else 0) for _ in range(rows)]
    return _notice(rng, uniform(rng, 1.5, 4) if len(lines) > 1 else uniform(rng, 3, 5), lines, "none")


def _shop_sign(rng: Generator) -> Decoy:
    rows, holder = pick(rng, (1, 1, 2, 2, 3, 4)), pick(rng, ("none", "none", "rim"))
    if rows == 1:
        long = chance(rng, 0.5)
        text = _words(rng, 2, 0.6) if long else pick(rng, _WORDS)
        return _notice(rng, uniform(rng, 5.5, 9) if long else uniform(rng, 2.5, 5), [text], holder)
    lines = [_words(rng, integer(rng, 1, 2)) for _ in range(rows - 1)]
    lines.append(spell(rng, _PHONES) if chance(rng, 0.3) else _words(rng, 2))
    return _notice(rng, uniform(rng, 3, 7) / rows, lines, holder)


def _round_sign(rng: Generator) -> Decoy:
    """A speed limit, or a house number on an oval."""
    limit = chance(rng, 0.6)
    image, draw, width, height = _canvas(1 if limit else uniform(rng, 1.2, 1.6))
    paper, ink = (WHITE, BLACK) if limit else pick(rng, ANY)
    draw.ellipse((0, 0, width - 1, height - 1), paper, RED if limit else ink, 9 if limit else 2)
    text = spell(rng, "#0|#5|1#0" if limit else "#|##|###|##l")
    write(image, line(random_face(rng), text), (width * 0.2, height * 0.29, width * 0.8, height * 0.71), ink)
    return _whole(image)


def _house_number(rng: Generator) -> Decoy:
    return _lettering(rng, [spell(rng, "##|###|####|No. ##|##-##")], integer(rng, 3, 10), pick(rng, (0, 1)))


def _lamp(rng: Generator) -> Decoy:
    image, draw, width, height = _canvas(log_uniform(rng, 1.3, 5))
    housing = grey(pick(rng, (uniform(rng, 10, 80), uniform(rng, 130, 220))))
    draw.rounded_rectangle((0, 0, width - 1, height - 1), integer(rng, 2, height // 2 - 1), housing, grey(25), 3)
    columns, rows = integer(rng, 2, 8), pick(rng, (1, 1, 2, 3))
    shape, even = pick(rng, (draw.ellipse, draw.rectangle)), chance(rng, 0.5)
    x, y, fill = (width - 10) / columns, (height - 10) / rows, uniform(rng, 0.55, 0.95)
    for column in range(columns):
        shade = grey(245 if even and housing[0] < 128 else uniform(rng, 40, 255))
        for row in range(rows):
            left, top = 5 + x * (column + (1 - fill) / 2), 5 + y * (row + (1 - fill) / 2)
            shape((left, top, left + x * fill, top + y * fill), shade, grey(60))
    return _whole(image)


def _bars(rng: Generator, aspect: float, size: float, behind: tuple[int, ...], pitch: float, ends: bool) -> Image.Image:
    image, draw, width, height = _canvas(aspect, size)
    draw.rounded_rectangle((0, 0, width - 1, height - 1), integer(rng, 0, height // 3) if ends else 0, behind)
    shade = grey(uniform(rng, 130, 255) if behind[0] < 128 else uniform(rng, 0, 70))
    thickness, pattern = max(1, round(pitch * uniform(rng, 0.15, 0.55))), rng.random()
    slants = (-height, height) if pattern < 0.15 else (0,) if pattern < 0.85 else ()
    for slant in slants:
        for step in range(-int(abs(slant) / pitch), int((width + abs(slant)) / pitch) + 1):
            draw.line((step * pitch, 0, step * pitch + slant, height), shade, thickness)
    rails = pick(rng, (0, 0, 1, 2, 3)) if slants else integer(rng, 2, 6)
    for rail in range(rails):
        y = height * (rail + 1) / (rails + 1)
        draw.line((0, y, width, y), shade, min(thickness, height // (2 * rails + 2)))
    if ends:
        draw.rectangle((0, 0, width - 1, height - 1), None, shade, integer(rng, 2, 6))
    return image


def _grille(rng: Generator) -> Decoy:
    """Also a drain's grate or a vent."""
    behind = grey(uniform(rng, 0, 50) if chance(rng, 0.75) else uniform(rng, 170, 240))
    return _whole(_bars(rng, log_uniform(rng, 1.5, 5.5), 80, behind, uniform(rng, 8, 24), chance(rng, 0.8)))


def _fence(rng: Generator) -> Decoy:
    image = _bars(rng, uniform(rng, 5, 12), 110, (0, 0, 0, pick(rng, (0, 0, 200))), uniform(rng, 7, 22), False)
    return Decoy(Sprite(image, _plate_shaped(rng, (0, 0, *image.size))), bare=True)


def _windows(rng: Generator) -> Decoy:
    columns, rows = integer(rng, 2, 9), pick(rng, (1, 1, 2, 3))
    image, draw, width, height = _canvas(min(7.0, max(0.9, columns / rows * uniform(rng, 0.45, 0.9))))
    wall, glass = (uniform(rng, 140, 250), 0) if chance(rng, 0.8) else (uniform(rng, 10, 60), 160)
    draw.rectangle((0, 0, width, height), grey(wall))
    x, y, frame = (width - 4) / columns, (height - 4) / rows, uniform(rng, 0.08, 0.25)
    for column in range(columns):
        for row in range(rows):
            left, top = 2 + x * (column + frame), 2 + y * (row + frame * 0.7)
            pane = (left, top, left + x * (1 - 2 * frame), top + y * (1 - 1.4 * frame))
            draw.rectangle(pane, grey(glass + uniform(rng, 10, 90)))
    return Decoy(mount(rng, image.convert("RGB"), pick(rng, ("none", "rim"))))


_MAKERS: dict[Place, tuple[Callable[[Generator], Decoy], ...]] = {
    Place.OVERLAY: (_caption, _caption, _caption, _watermark),
    # No lettering here: in a plate's place it would be a plate without a border.
    Place.SEAT: (_badge, _badge, _lamp, _grille, _grille),
    Place.BODY: (
        *(_model_name,) * 5,
        *(_firm_name,) * 3,
        _advert,
        _advert,
        _sticker,
        _sticker,
        _roof_sign,
        _badge,
        _lamp,
    ),
    Place.STREET: (*(_shop_sign,) * 4, _advert, _paragraph, _round_sign, _house_number, _grille, _fence, _windows),
}


def draw_decoy(rng: Generator, place: Place) -> Decoy:
    return pick(rng, _MAKERS[place])(rng)
