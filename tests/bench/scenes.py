"""Frames for the benchmarks: real ones if LPD_DATA is set, and drawn ones."""

import os
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from lpd.train.render import demo_scene

DATA = Path(os.environ["LPD_DATA"]) if os.environ.get("LPD_DATA") else None
SOURCE = "every 16th picture of test/openalpr-us" if DATA else "rendered scenes"


@cache
def _pictures():
    if DATA:
        return [Image.open(path).convert("RGB") for path in sorted(DATA.glob("test/openalpr-us/*.jpg"))[3::16]]
    return [Image.fromarray(demo_scene(np.random.default_rng(seed), 1280, 720)[0]) for seed in range(8)]


@cache
def ordinary(size):
    return [np.asarray(picture.resize(size, Image.Resampling.BILINEAR)) for picture in _pictures()]


@cache
def _cars():
    rng = np.random.default_rng(0)
    return [Image.fromarray(demo_scene(rng)[0]).crop((130, 140, 550, 455)) for _ in range(16)]


def hard(size):
    """Rendered scenes that make a detector work hardest."""
    (width, height), rng = size, np.random.default_rng(0)
    scale = max(width // 640, 1)

    def blobs(grain):
        small = rng.integers(0, 256, (height // grain, width // grain), np.uint8)
        return np.asarray(Image.fromarray(small).resize(size, Image.Resampling.BICUBIC))

    y, x = np.mgrid[:height, :width] // scale
    page = Image.new("L", size, 240)
    for top in range(0, height, 17 * scale):
        text = "".join(rng.choice(list("ABCDEFGHKLMNPRSTUVXZ0123456789     "), width // scale // 6))
        ImageDraw.Draw(page).text((0, top), text, 20, ImageFont.load_default(13 * scale))
    cars = np.array([car.resize((width // 4, height // 4), Image.Resampling.LANCZOS) for car in _cars()])
    greys = {
        "noise": blobs(1),
        "foliage": np.mean([blobs(grain * scale) for grain in (2, 2, 5, 12)], 0) * 2 - 128,
        "fence": np.where((x % 5 < 2) | (y % 18 < 3), 40, 200) + rng.normal(0, 4, x.shape),
        "page of text": np.asarray(page),
    }
    scenes = {name: np.dstack([grey.clip(0, 255).astype(np.uint8)] * 3) for name, grey in greys.items()}
    return scenes | {"car park of 16": np.vstack([np.hstack(row) for row in np.split(cars, 4)])}


def as_format(rgb, name):
    if name in ("rgb", "bgr", "rgba", "bgra"):
        pixels = rgb[..., :: -1 if name[0] == "b" else 1]
        return np.ascontiguousarray(np.dstack([pixels, rgb[..., 0]]) if len(name) == 4 else pixels)
    y, u, v = np.moveaxis(np.asarray(Image.fromarray(rgb).convert("YCbCr")), 2, 0)
    if name == "gray":
        return y.copy()
    if name == "yuyv":
        return np.dstack([y, np.dstack([u[:, ::2], v[:, ::2]]).reshape(y.shape)])
    chroma = np.stack([u[::2, ::2], v[::2, ::2]], 0 if name == "i420" else 2)
    return np.vstack([y, chroma.reshape(-1, y.shape[1])])
