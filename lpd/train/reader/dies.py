"""Lettering like that of plates' dies, which no font has: strokes of one weight, in each character's usual shapes."""

from __future__ import annotations

from functools import cache, partial
from typing import Callable

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from ..render.chance import chance, integer, pick, uniform
from ..render.lettering import CAPITAL, HEADROOM

# `|` parts a character's shapes, and `;` a shape's strokes. A point is x and y from 0 to 8, with `r` if it is rounded.
_RING, _EGG, _BOWL = "04 00r 80r 88r 08r 04", "05 10r 70r 85r 88r 08r 05", "08 00 80r 84r 04"
_SIX = "81 80r 00r 08r 88r 83r 03|60 04r 08r 88r 83r 13|60 00r 08r 88r 83r 03|82 80r 00r 08r 88r 84r 04r 06"
_TAILS = "56 88|45 88|46 89|46 49|57 99|46 79|45 98|56 78|45 77|46 68|45 48|46 88"
_SHAPES = {
    "0": f"{_RING}|{_RING}|{_RING}|{_RING}|{_RING}|{_RING}|83 88r 08r 00r 60|83 88r 08r 00r 60|{_RING};71 17",
    "1": "40 48|40 48|22 50 58|21 50 58|21 40 48;18 78|20 40 48;28 68|13 60 68",
    "2": "02 00r 80r 83r 07 08 88|02 00r 80r 84r 05r 08 88|01 00r 80r 83r 08 88|02 00r 80r 84r 04r 08 88",
    "3": "01 00r 80r 84r 34;34 84r 88r 08r 07|00 80 33 83r 88r 08r 07|00 80r 84r 24;24 84r 88r 08"
    "|02 00r 80r 84r 44;44 84r 88r 08r 06",
    "4": "68 60 06 86|40 06 86;63 68|68 60 50 05 06 86|50 05 06 86;64 68|10 05 85;61 68",
    "5": "80 00 03 83r 88r 08r 07|70 10 04 23 83r 88r 08r 06|80 00 03 83r 88r 08|80 00 04 84r 88r 08r 06",
    "6": _SIX,
    "7": "00 80 28|02 00 80 38|00 80 81 35r 38|00 80 81 38",
    "8": "44 04r 00r 80r 84r 44;44 04r 08r 88r 84r 44|44 14r 10r 70r 74r 44;44 04r 08r 88r 84r 44"
    "|44 03r 00r 80r 83r 44;44 05r 08r 88r 85r 44",
    "9": "".join(str(8 - int(key)) if key.isdigit() else key for key in _SIX),
    "A": "08 40 88;16 76|08 30 50 88;16 76|08 30 50 88;15 75|08 00r 80r 88;05 85|08 03 40 83 88;05 85",
    "B": f"{_BOWL};04 84r 88r 08|08 00 70r 74r 04;04 84r 88r 08|00 80r 84r 24;24 84r 88r 08;20 28",
    "C": "82 80r 00r 08r 88r 86|81 80r 00r 08r 88r 87|80 00r 08r 88",
    "D": "00 80r 88r 08 00|00 80r 88r 08 00|00 80r 88r 08 00|00 80r 88r 08;20 28|00 80r 88r 08;10 18",
    "E": "80 00 08 88;04 64|80 00 08 88;04 54|80 00 08 88;04 74|70 00 08 88;04 44|81 80 00 08 88 87;04 54",
    "F": "80 00 08;04 64|80 00 08;04 74|80 00 08;04 54|81 80 00;10 18;14 64",
    "G": "82 80r 00r 08r 88r 84 44|81 80r 00r 08r 88 84 44|70 00r 08r 88 84 54|82 80r 00r 08r 88r 85 55",
    "H": "00 08;80 88;04 84",
    "I": "40 48|40 48|40 48;20 60;28 68|40 48;10 70;18 78",
    "J": "80 88r 08r 06|80 88r 08r 05|70 78r 18|20 80 88r 08r 06|30 80;60 68r 08r 06",
    "K": "00 08;80 05;33 88|00 08;80 14 88|00 08;04 34;80 34 88",
    "L": "00 08 88|00 08 78|00 08 88|00 08 88 86|00 08r 88",
    "M": "08 00 45 80 88|08 00 10 45 70 80 88|08 00 47 80 88|08 00 44 80 88|08 00 43 80 88",
    "N": "08 00 88 80|08 00;01 87;88 80|08 00;02 86;88 80",
    "O": f"{_RING}|{_RING}|{_RING}|{_RING}|{_EGG}|{_EGG}|{_RING};71 17",
    "P": f"{_BOWL}|08 00 80r 85r 05|{_BOWL}|00 80r 85r 15;10 18",
    "Q": "|".join(f"{_RING};{tail}" for tail in _TAILS.split("|")) + f"|{_EGG};45 88|{_EGG};46 89",
    "R": f"{_BOWL};44 88|{_BOWL};34 78|{_BOWL};04 84r 88|{_BOWL};54 88",
    "S": "82 80r 00r 04r 84r 88r 08r 06|81 80r 00r 03r 85r 88r 08r 07|70 00r 04r 84r 88r 18",
    "T": "00 80;40 48|00 80;40 48|00 80;40 48|02 00 80 82;40 48",
    "U": "00 08r 88r 80",
    "V": "00 48 80|00 38 58 80|00 04 48 84 80",
    "W": "00 28 42 68 80|00 08 44 88 80|00 18 43 78 80|00 08 45 88 80|00 28 40 68 80|00 08 43 88 80",
    "X": "00 88;80 08",
    "Y": "00 44 80;44 48|00 45 80;45 48|00 02 45 82 80;45 48",
    "Z": "00 80 08 88|00 80 81 07 08 88",
    "-": "24 64|34 54|44 54",
}
_FINER = 3  # strokes are drawn this much larger, and shrunk
_FACES = 1000


def random_dies(rng: Generator) -> Callable[[str], np.ndarray | None]:
    """The `dies` of a `Face`."""
    return partial(_glyph, integer(rng, 1, _FACES))


@cache
def _glyph(face: int, letter: str) -> np.ndarray | None:
    shared, rng = np.random.default_rng(face), np.random.default_rng([face, ord(letter)])
    if letter not in _SHAPES:
        return None
    width, chamfered = CAPITAL * uniform(shared, 0.37, 0.68), chance(shared, 0.12)
    weight, roundness = width * uniform(shared, 0.11, 0.3), uniform(shared, 0.28, 0.7) * (0.6 if chamfered else 1)
    size = np.array([width * uniform(rng, 0.96, 1.25 if letter in "MW" else 1.04), CAPITAL]) - weight
    waist = uniform(rng, -0.2, 0.15)  # how far the middle bars sink
    bend = np.linspace(0, 1, 2 if chamfered else 6)[:, None]
    strokes = pick(rng, _SHAPES[letter].split("|")).split(";")
    lines = [line for stroke in strokes for line in _rounded(stroke.split(), size, waist, roundness * size[0], bend)]
    mask = _struck(lines, size, weight, descends=letter == "Q")
    return mask[:, mask.any(0)] if chance(shared, 0.45) else mask  # a 1 takes only its own width, or a whole one


def _rounded(keys: list[str], size: np.ndarray, waist: float, radius: float, bend: np.ndarray) -> list[np.ndarray]:
    """A stroke as lines that meet at its sharp corners."""
    points = np.array([(int(key[0]), int(key[1])) for key in keys]) / 8
    points[:, 1] += waist * points[:, 1] * (1 - points[:, 1])
    points *= size
    lines = [points[:1]]
    for index in range(1, len(keys)):
        corner = points[index]
        if not keys[index].endswith("r"):
            lines[-1:] = [np.vstack([lines[-1], corner]), corner[None]]
            continue
        arms = []
        for other in index - 1, index + 1:
            arm = points[other] - corner
            arms.append(arm * min(radius / np.hypot(*arm), 0.5 if keys[other].endswith("r") else 1))
        lines[-1] = np.vstack([lines[-1], corner + arms[0] * (1 - bend) ** 1.8 + arms[1] * bend**1.8])
    return lines[:-1]


def _struck(lines: list[np.ndarray], size: np.ndarray, weight: float, descends: bool) -> np.ndarray:
    """Lines end square, and are cut off at the character's box."""
    width, height = round(size[0] + weight * (1.5 if descends else 1)), CAPITAL + 5 * descends
    image = Image.new("L", (width * _FINER, height * _FINER))
    for line in lines:
        line = line[np.r_[True, np.diff(line, axis=0).any(1)]]
        for end, inner in (0, 1), (-1, -2):
            outwards = line[end] - line[inner]
            line[end] += outwards * weight / 2 / np.hypot(*outwards)
        points = ((line + weight / 2) * _FINER).ravel().tolist()
        ImageDraw.Draw(image).line(points, 255, round(weight * _FINER), "curve")
    return np.pad(np.asarray(image.reduce(_FINER)), ((HEADROOM, HEADROOM + CAPITAL - height), (0, 0)))
