"""Cars with plates of a given text, drawn without installed fonts."""

import numpy as np

from lpd.train.render import Style, draw_plate, draw_road, park, paste
from lpd.train.render.lettering import Face
from lpd.train.render.scene import rectangle
from lpd.train.render.styles import BLACK, WHITE, Text


def one_row(text, paper=WHITE, ink=BLACK):
    return Style(
        "european", 4.4, paper, ink, (Text(text, (0.06, 0.17, 0.94, 0.83)),), face=Face(stroke=1), holder="rim"
    )


def car(style, x=240, size=56, seed=0, y=260):
    """An RGB picture of 480x360, and its plate's corners."""
    rng = np.random.default_rng(seed)
    picture, corners = draw_road(rng, 480, 360), rectangle(x, y, size, style.aspect)
    park(rng, picture, corners)
    paste(picture, draw_plate(rng, style, 2 * size), corners)
    return picture, corners


def arrival(text, wait=25):
    """Grey frames of a car that comes down the lane, and then waits."""
    frames = [car(one_row(text), size=36 + 2 * step, y=150 + 12 * step)[0][..., 1] for step in range(10)]
    return np.array(frames + frames[-1:] * wait)
