"""Draws docs/pictures/stages-MODEL.jpg: six of the pictures that --explain saves, for a rendered scene.

python tests/bench/stage_pictures.py
"""

from pathlib import Path

import numpy as np
from PIL import Image

import lpd
from lpd.diagnose.explain import draw_stages, observe
from lpd.train.render import draw_plate, draw_road, park, paste, random_style
from lpd.train.render.scene import rectangle
from lpd.train.render.styles import BLUE, WHITE

FOLDER = Path(__file__).parents[2] / "docs/pictures"
WIDTH, HEIGHT = 320, 240
MOST_BYTES = 58_000
STAGES = {
    "cascade": ("gradient", "acc", "scores", "proposals", "scout kept", "plates"),
    "texture": ("strict windows 00", "strict windows 01", "strict windows 02", "scores", "candidates", "plates"),
    "columns": ("binary", "acc", "after geometry", "after look 1", "after look 3", "plates"),
}


def scene():
    """A car with a white-on-blue plate, the kind that `texture` ships for."""
    rng = np.random.default_rng(1)
    style = random_style(rng, "chinese")._replace(paper=BLUE, ink=WHITE, border=0.02)
    pixels, corners = draw_road(rng, WIDTH, HEIGHT), rectangle(160, 180, 44, style.aspect)
    park(rng, pixels, corners)
    paste(pixels, draw_plate(rng, style), corners)
    return pixels


def main():
    FOLDER.mkdir(exist_ok=True)
    pixels = scene()
    for model, names in STAGES.items():
        search = observe(lpd.Detector(model), pixels)
        search.maps.get("scores", []).sort(key=lambda level: level.pixels.max(), reverse=True)  # the plate's level
        pictures = {name: picture for name, _, picture in draw_stages(pixels, search)}
        sheet, path = Image.new("RGB", (3 * WIDTH + 8, 2 * HEIGHT + 4), "white"), FOLDER / f"stages-{model}.jpg"
        for number, name in enumerate(names):
            corner = number % 3 * (WIDTH + 4), number // 3 * (HEIGHT + 4)
            sheet.paste(pictures[name].crop((0, 0, WIDTH, HEIGHT)), corner)
        for quality in range(85, 0, -5):
            sheet.save(path, quality=quality, optimize=True)
            if path.stat().st_size <= MOST_BYTES:
                break
        print(path.name, path.stat().st_size, "bytes")


if __name__ == "__main__":
    main()
