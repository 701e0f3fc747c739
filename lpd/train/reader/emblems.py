"""What stands between, beside and behind a plate's characters, and is not to be read."""

from __future__ import annotations

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from ..render.chance import chance, integer, pick, uniform
from ..render.lettering import CAPITAL, HEADROOM, Face, fit, line, spell

SEPARATOR, PICTURE = "*", "&"  # stand for them in a text


def separator(rng: Generator, face: Face) -> np.ndarray:
    """The mask of a star, a map, a pair of seals or small stacked letters, to go between two groups."""
    choice = rng.random()
    if choice < 0.2:
        cell, count = Image.new("L", (integer(rng, 7, 11), CAPITAL)), integer(rng, 2, 3)
        for top in np.arange(count) * CAPITAL / count:
            letter, x, y = fit(line(face, spell(rng, "@")), (0, top + 1, cell.width, top + CAPITAL / count - 1))
            cell.paste(letter, (x, y))
    elif choice < 0.35:
        cell = Image.new("L", (integer(rng, 9, 16), CAPITAL))
        draw, fill, ink = ImageDraw.Draw(cell), integer(rng, 30, 160), integer(rng, 90, 255)
        for top in 0, CAPITAL - cell.width:
            draw.ellipse((1, top + 1, cell.width - 2, top + cell.width - 2), fill, ink)
    else:
        cell = _figure(rng, integer(rng, 8, 24), integer(rng, 10, 28))
    return _centred(cell)


def picture(rng: Generator) -> np.ndarray:
    """The mask of a crest, a fruit or an animal."""
    return _centred(_figure(rng, integer(rng, 24, 48), CAPITAL + HEADROOM))


def _figure(rng: Generator, width: int, height: int) -> Image.Image:
    cell, ink, star = Image.new("L", (width, height)), integer(rng, 110, 255), chance(rng, 0.2)
    draw, middle, angles = ImageDraw.Draw(cell), np.array([width, height]) / 2, np.arange(10) * np.pi / 5
    reach = np.resize((1, 0.4), 10) if star else rng.uniform(uniform(rng, 0.2, 0.9), 1, 10)
    draw.polygon((middle * (1 + np.stack([np.sin(angles), -np.cos(angles)], 1) * reach[:, None])).ravel().tolist(), ink)
    for _ in range(pick(rng, (0, 0, 2, 4))):
        points = (middle * rng.uniform(0.2, 1.8, (3, 2))).ravel().tolist()
        draw.line(points, integer(rng, 0, 255), integer(rng, 1, 1 + width // 10))
    return cell


def _centred(cell: Image.Image) -> np.ndarray:
    spare = CAPITAL + 2 * HEADROOM - cell.height
    return np.pad(np.asarray(cell), ((spare // 2, spare - spare // 2), (0, 0)))
