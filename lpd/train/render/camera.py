"""What weather, light, lens and codec do to a scene. Every kind of scene gets these at the same rates."""

from __future__ import annotations

import io
import math
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image

from .chance import chance, integer, log_uniform, pick, sign, uniform
from .scene import LEAST_VISIBLE, Mark, Scene, bounds, carry, centre, sides, size_of
from .sprites import homography

INFRARED = 0.06
MOST_COVERED, MOST_CUT = 0.24, 0.36
_ATTEMPTS = 3
_LEAST_DEVIATION = 3.0  # grey levels
_LEAST_LIKENESS = 0.68  # correlation
_NOISE_SAMPLES = 1 << 20


def photograph(
    rng: Generator,
    pixels: np.ndarray,
    marks: list[Mark],
    complete: bool,
    spot: np.ndarray | None = None,
    whole: bool = False,
) -> Scene:
    """Finish a scene from float32 pixels. Local effects aim at the corners `spot`, or else at marks[0].

    Effects can pile up until a plate is gone, and that would teach the model to see plates in noise.
    Such a plate is ignored; if it is the subject, the effects are drawn again. If `whole`, no barrier or edge
    of the frame hides a part of it.
    """
    focus = marks[0].corners if spot is None else spot
    for _ in range(_ATTEMPTS):
        levels, seen = _effects(rng, pixels.copy(), marks, focus, whole)
        if spot is not None or _survives(pixels, levels, focus):
            break
    else:
        levels, seen = _quantise(pixels.copy()), marks
    first = 1 if spot is None else 0
    seen = seen[:first] + [m if _survives(pixels, levels, m.corners) else m.ignored() for m in seen[first:]]
    if chance(rng, 0.07) and not whole:
        levels, seen = _cut(rng, levels, seen, focus)
    return Scene(np.array(levels, order="C"), seen, complete)


def _survives(before: np.ndarray, after: np.ndarray, corners: np.ndarray) -> bool:
    """Whether the middle of a plate, where its characters are, still resembles what it was."""
    (x, y), (width, height) = centre(corners), sides(corners)
    window = np.s_[
        max(0, int(y - 0.3 * height)) : max(0, int(y + 0.3 * height) + 1),
        max(0, int(x - 0.35 * width)) : max(0, int(x + 0.35 * width) + 1),
    ]
    old, new = before[window], after[window].astype(np.float32)
    if not old.size or new.std() < _LEAST_DEVIATION:
        return False
    # Blur spoils the fine detail and a shadow the coarse, but either one is enough to see a plate by.
    return _alike(old - old.mean(), new - new.mean()) or _alike(np.diff(old), np.diff(new))


def _alike(old: np.ndarray, new: np.ndarray) -> bool:
    return bool(np.vdot(old, new) ** 2 > _LEAST_LIKENESS**2 * np.vdot(old, old) * np.vdot(new, new))


def _quantise(pixels: np.ndarray) -> np.ndarray:
    pixels += 0.5
    return np.clip(pixels, 0, 255, out=pixels).astype(np.uint8)


def _effects(
    rng: Generator, pixels: np.ndarray, marks: list[Mark], focus: np.ndarray, whole: bool = False
) -> tuple[np.ndarray, list[Mark]]:
    size = min(size_of(focus), 44)
    if chance(rng, 0.06):
        _dirt(rng, pixels, focus)
    if chance(rng, 0.05) and not whole:
        marks = _barrier(rng, pixels, marks, focus)
    if chance(rng, 0.18):
        _shadow(rng, pixels, focus)
    if chance(rng, 0.07):
        _glare(rng, pixels, focus)
    if chance(rng, 0.06):  # bloom: lamps and glowing plates spill into the dark around them
        pixels += _blur(np.clip(pixels - 190, 0, 65), uniform(rng, 1, 2.2)) * uniform(rng, 0.4, 1.2)
    if chance(rng, 0.14):
        pixels = _blur(pixels, uniform(rng, 0.35, 0.35 + size / 36))
    elif chance(rng, 0.13):
        pixels = _motion_blur(rng, pixels, uniform(rng, 1.5, 1.5 + 0.13 * min(sides(focus)[0], 2 * size)))
    elif chance(rng, 0.04):
        pixels = _interlaced(rng, pixels, 1 + round(size * uniform(rng, 0, 0.06)))
    elif chance(rng, 0.05):
        pixels = _coarsened(pixels, min(uniform(rng, 12, 18) / size, 0.8))
    pixels, noise = _expose(rng, pixels)
    if noise:
        pixels += _noise(rng, pixels.shape) * noise
    if chance(rng, 0.04):
        _specks(rng, pixels)
    if chance(rng, 0.12):
        pixels += (pixels - _blur(pixels, uniform(rng, 0.7, 1.2))) * uniform(rng, 0.5, 1.8)
    levels = _tone(rng, _quantise(pixels))
    if chance(rng, 0.22):
        levels = compressed(levels, "JPEG", integer(rng, 25 if size > 24 else 45, 90))
    elif chance(rng, 0.2):  # a starved stream
        levels = compressed(levels, "WEBP", integer(rng, 3, 55))
    return levels, marks


def infrared(rng: Generator, pixels: np.ndarray, marks: list[Mark]) -> None:
    """Darken all but lamps and plates, which throw an illuminator's light back."""
    original = pixels.copy()
    lamps = np.maximum(original - 232, 0) * uniform(rng, 0, 9)
    pixels[...] = original * log_uniform(rng, 0.05, 0.4) + lamps
    for mark in marks:
        window, inside = _coverage(pixels, mark.corners)
        if mark.is_plate and inside.size:
            low, high = levels_of(original[window])
            glow = np.clip((original[window] - low) / max(high - low, 25), 0, 1.1) * uniform(rng, 170, 260)
            pixels[window] += inside * np.maximum(glow - pixels[window], 0)


def repaint(rng: Generator, pixels: np.ndarray, corners: np.ndarray) -> None:
    """Other colours for a plate alone: faded, perhaps inverted, and often as bright as the paint around it."""
    window, inside = _coverage(pixels, corners)
    face = pixels[window][inside > 0.5]
    if not face.size:
        return
    around = pixels[_window(pixels, corners, size_of(corners) / 2)[0]]
    paper = float(np.median(face))
    low, high = levels_of(around)
    wanted = float(np.median(around[[0, -1]])) if chance(rng, 0.4) else uniform(rng, low, high)
    # The ink goes towards the side that has room for it.
    darker = wanted > low + (high - low) * uniform(rng, 0.15, 0.6)
    gain = uniform(rng, 0.3, 1) * (1 if darker == (face.mean() < paper) else -1)
    pixels[window] += inside * (np.clip(wanted + gain * (pixels[window] - paper), 0, 255) - pixels[window])


def _coverage(pixels: np.ndarray, corners: np.ndarray) -> tuple[tuple[slice, slice], np.ndarray]:
    """The pixels around the corners, and how much of each lies within them."""
    window, xs, ys = _window(pixels, corners, 1)
    to_square = np.linalg.inv(homography((-1, -1, 1, 1), corners))
    u, v, w = (row[0] * xs + row[1] * ys + row[2] for row in to_square)
    width, height = sides(corners)
    return window, np.clip(np.minimum((1 - abs(u / w)) * width, (1 - abs(v / w)) * height) / 2 + 0.5, 0, 1)


def levels_of(pixels: np.ndarray) -> tuple[float, float]:
    """The dark and the bright level: about the 6th and 94th percentiles."""
    height, width = pixels.shape
    ordered = np.sort(pixels[:: 1 + height // 16, :: 1 + width // 24], axis=None)
    return float(ordered[len(ordered) // 16]), float(ordered[-1 - len(ordered) // 16])


def _window(
    pixels: np.ndarray, corners: np.ndarray, reach: float
) -> tuple[tuple[slice, slice], np.ndarray, np.ndarray]:
    """The pixels within `reach` of the corners' bounds, and their centres' coordinates."""
    left, top, right, bottom = bounds(corners)
    rows = slice(max(0, int(top - reach)), max(0, min(pixels.shape[0], math.ceil(bottom + reach))))
    columns = slice(max(0, int(left - reach)), max(0, min(pixels.shape[1], math.ceil(right + reach))))
    xs = np.arange(columns.start, columns.stop, dtype=np.float32) + 0.5
    ys = np.arange(rows.start, rows.stop, dtype=np.float32)[:, None] + 0.5
    return (rows, columns), xs, ys


def _distance(pixels: np.ndarray, x: float, y: float, angle: float) -> np.ndarray:
    """Every pixel's signed distance from the line through (x, y) at that angle."""
    xs = np.arange(pixels.shape[1], dtype=np.float32) + (0.5 - x)
    ys = np.arange(pixels.shape[0], dtype=np.float32)[:, None] + (0.5 - y)
    return np.asarray(ys * math.cos(angle) - xs * math.sin(angle))


def _dirt(rng: Generator, pixels: np.ndarray, focus: np.ndarray) -> None:
    size = size_of(focus)
    window, xs, ys = _window(pixels, focus, size)
    region = pixels[window]
    if not region.size:
        return
    cell = size * uniform(rng, 0.08, 0.4)
    coarse = Image.fromarray(rng.random((2 + int(len(ys) / cell), 2 + int(len(xs) / cell)), dtype=np.float32))
    cover = np.asarray(coarse.resize((len(xs), len(ys)), Image.Resampling.BILINEAR)) ** 2
    fade = np.outer(np.hanning(len(ys)), np.hanning(len(xs))) ** 0.5
    region += cover * fade * uniform(rng, 0.4, 0.9) * (float(region.mean()) * uniform(rng, 0.4, 1.1) - region)


def _barrier(rng: Generator, pixels: np.ndarray, marks: list[Mark], focus: np.ndarray) -> list[Mark]:
    """A striped arm along the top or bottom of the focus, or a post at one of its ends."""
    edge = pick(rng, (0, 0, 2, 2, 1, 3))
    (x0, y0), (x1, y1) = focus[edge].tolist(), focus[(edge + 1) % 4].tolist()
    x, y, angle = (x0 + x1) / 2, (y0 + y1) / 2, math.atan2(y1 - y0, x1 - x0)
    depth = size_of(focus) ** 2 / math.hypot(x1 - x0, y1 - y0)
    half = size_of(focus) * uniform(rng, 0.12, 0.4)
    offset = depth * uniform(rng, 0, MOST_COVERED) - half
    cover = np.clip(half + 0.5 - abs(_distance(pixels, x, y, angle) - offset), 0, 1)
    stripes = np.sin(_distance(pixels, x, y, angle + uniform(rng, 0.8, 2.3)) / (half * uniform(rng, 1, 3)) + edge)
    bright = levels_of(pixels)[1] * uniform(rng, 0.5, 1.2)
    pixels += cover * (bright * (1 - uniform(rng, 0, 0.7) * np.clip(stripes * 6, 0, 1)) - pixels)

    def hidden(mark: Mark) -> bool:
        region = cover[_window(pixels, mark.corners, 0)[0]]
        return not np.array_equal(mark.corners, focus) and region.sum() > (1 - LEAST_VISIBLE) * region.size

    return [mark.ignored() if hidden(mark) else mark for mark in marks]


def _shadow(rng: Generator, pixels: np.ndarray, focus: np.ndarray) -> None:
    (x, y), (width, height) = centre(focus), sides(focus)
    angle = uniform(rng, -0.25, 0.25) + math.pi if chance(rng, 0.5) else uniform(rng, 0, 2 * math.pi)
    distance = _distance(pixels, x + width * uniform(rng, -0.4, 0.4), y + height * uniform(rng, -0.45, 0.45), angle)
    pixels *= 1 - uniform(rng, 0.3, 0.82) * np.clip(distance / log_uniform(rng, 0.7, 6), 0, 1)


def _glare(rng: Generator, pixels: np.ndarray, focus: np.ndarray) -> None:
    (x, y), (width, height) = centre(focus), sides(focus)
    x, y = x + sign(rng) * width * uniform(rng, 0.4, 1.6), y + height * uniform(rng, -2, 1)
    radius = size_of(focus) * uniform(rng, 0.3, 1.1)
    across = ((np.arange(pixels.shape[1], dtype=np.float32) - x) / radius) ** 2
    down = ((np.arange(pixels.shape[0], dtype=np.float32)[:, None] - y) / radius) ** 2
    pixels += np.minimum(uniform(rng, 0.5, 1.2) / (1 + across + down), 1) * (270 - pixels)


def _padded(pixels: np.ndarray, reach: int) -> np.ndarray:
    rows, columns = (np.arange(-reach, length + reach) for length in pixels.shape)
    return pixels.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip")


def _blur(pixels: np.ndarray, sigma: float) -> np.ndarray:
    reach = max(1, round(2 * sigma))
    weights = [math.exp(-0.5 * (step / sigma) ** 2) for step in range(-reach, reach + 1)]
    blurred = _padded(pixels, reach)
    for length in pixels.shape:
        total = blurred[:length] * (weights[0] / sum(weights))
        for step in range(1, len(weights)):
            total += blurred[step : step + length] * (weights[step] / sum(weights))
        blurred = total.T
    return blurred


def _motion_blur(rng: Generator, pixels: np.ndarray, length: float) -> np.ndarray:
    """Smeared evenly both ways, so that corners stay where they are marked."""
    angle, reach = uniform(rng, -1, 1) * pick(rng, (0.2, math.pi / 2)), max(1, round(length / 2))
    padded, (height, width) = _padded(pixels, reach), pixels.shape
    total, weights = np.zeros_like(pixels), 0.0
    for step in range(-reach, reach + 1):
        x, y = reach + round(step * math.cos(angle)), reach + round(step * math.sin(angle))
        weight = min(1.0, length / 2 + 0.5 - abs(step))
        total += padded[y : y + height, x : x + width] * weight
        weights += weight
    return total / weights


def _interlaced(rng: Generator, pixels: np.ndarray, shift: int) -> np.ndarray:
    """Two fields of a moving scene: combed or, as in a shrunk picture, a double image."""
    padded = _padded(pixels, shift)[shift:-shift]
    early, late = padded[:, : -2 * shift], padded[:, 2 * shift :]
    share = np.where(np.arange(len(pixels)) % 2, 1, -1).astype(np.float32)[:, None] * pick(rng, (0, 0, 0.2, 0.5))
    return np.asarray(early * (0.5 + share) + late * (0.5 - share))


def _coarsened(pixels: np.ndarray, scale: float) -> np.ndarray:
    """As from a camera of fewer pixels, enlarged again."""
    image = Image.fromarray(np.ascontiguousarray(pixels))
    small = image.resize((math.ceil(image.width * scale), math.ceil(image.height * scale)), Image.Resampling.BOX)
    return np.array(small.resize(image.size, Image.Resampling.BICUBIC))


def _specks(rng: Generator, pixels: np.ndarray) -> None:
    """Rain, snow or hot pixels."""
    count = round(pixels.size * log_uniform(rng, 0.003, 0.06))
    at = rng.integers(pixels.shape[0], size=count), rng.integers(pixels.shape[1], size=count)
    pixels[at] += (rng.choice((0, 255), count) - pixels[at]) * rng.random(count) * uniform(rng, 0.3, 1)


def _expose(rng: Generator, pixels: np.ndarray) -> tuple[np.ndarray, float]:
    """The pixels after exposure, and how much noise goes with it."""
    noise = log_uniform(rng, 1, 7) if chance(rng, 0.3) else 0.0
    choice = rng.random()
    if choice < 0.15:  # night; a picture that is dark already loses less
        gain = max(log_uniform(rng, 0.1, 0.6), min(1.0, 18 / (levels_of(pixels)[1] + 1)))
        return pixels * gain + uniform(rng, 0, 10), log_uniform(rng, 0.8, 4.5)
    if choice < 0.24:  # over-exposure
        black = levels_of(pixels)[0] * uniform(rng, 0, 0.7)
        return (pixels - black) * uniform(rng, 1.25, 2.5) + uniform(rng, 0, 40), noise
    if choice < 0.35:  # haze
        contrast = log_uniform(rng, 0.11, 0.7)
        return pixels * contrast + (1 - contrast) * uniform(rng, 70, 220), uniform(rng, 0.3, 2.2)
    if choice < 0.65:
        return pixels * uniform(rng, 0.7, 1.2), noise
    return pixels, noise


@cache
def _noise_table() -> np.ndarray:
    return np.random.default_rng(0).standard_normal(_NOISE_SAMPLES, dtype=np.float32)


def _noise(rng: Generator, shape: tuple[int, ...]) -> np.ndarray:
    """A random stretch of a fixed table, which costs a tenth of fresh samples. Some is grainy, as after denoising."""
    count = shape[0] * shape[1]
    start = integer(rng, 0, _NOISE_SAMPLES - count)
    noise = _noise_table()[start : start + count].reshape(shape)
    return _blur(noise, 0.7) * 2 if chance(rng, 0.25) else noise


def _cut(rng: Generator, pixels: np.ndarray, marks: list[Mark], focus: np.ndarray) -> tuple[np.ndarray, list[Mark]]:
    """Move the nearest edge of the frame, across or down, up to the focus or a little way into it."""
    axis, box = integer(rng, 0, 1), bounds(focus)
    frame = [0, 0, pixels.shape[1], pixels.shape[0]]
    low, high, length = box[axis], box[axis + 2], frame[axis + 2]
    depth = (high - low) * uniform(rng, -0.1, MOST_CUT)
    if low + uniform(rng, -10, 10) < length - high:
        frame[axis] = max(0, math.floor(low + depth))
    else:
        frame[axis + 2] = min(length, math.ceil(high - depth))
    left, top, right, bottom = frame
    kept = carry(marks, np.eye(2), np.array([-left, -top]), right - left, bottom - top)
    if min(right - left, bottom - top) < 16 or [m.kind for m in kept[:1]] != [m.kind for m in marks[:1]]:
        return pixels, marks
    return pixels[top:bottom, left:right], kept


def _tone(rng: Generator, levels: np.ndarray) -> np.ndarray:
    """Gamma, inversion and video's limited range, as one table."""
    gamma = log_uniform(rng, 0.6, 1.5) if chance(rng, 0.3) else 1
    inverted, limited = chance(rng, 0.12), chance(rng, 0.12)
    if gamma == 1 and not inverted and not limited:
        return levels
    curve = (np.arange(256) / 255) ** gamma
    curve = 1 - curve if inverted else curve
    curve = 16 + 219 * curve if limited else 255 * curve
    return np.asarray((curve + 0.5).astype(np.uint8).take(levels))


def compressed(levels: np.ndarray, codec: str, quality: int) -> np.ndarray:
    """Through "JPEG" or "WEBP". That is a key frame of VP8, which smears as a camera's H.264 does."""
    Image.fromarray(levels).save(stream := io.BytesIO(), codec, quality=quality, method=0)
    return np.array(Image.open(stream, formats=[codec]).convert("L"))
