"""The kinds of training scene."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.random import Generator
from PIL import Image

from .camera import INFRARED, infrared, levels_of, photograph, repaint
from .chance import chance, integer, log_uniform, pick, sign, uniform
from .decoys import Decoy, Place, draw_decoy
from .plates import draw_plate
from .scene import Bounds, Kind, Mark, Scene, bounds, carry, centre, hide, rectangle, share_inside, sides, size_of
from .sprites import Light, Sprite, extent, luma_image, paste
from .stock import Host, Source, Stock
from .styles import random_style
from .vehicles import draw_road, park
from .views import leaning_pose, random_pose, resample, rotation, stretches, view_around, view_within

SIZES = (15.0, 64.0)  # of a tile's subject: the square root of its area
MOST_ENLARGEMENT = 1.25
STREET_PIXELS = 640 * 480
_DRAWN_HOSTS = 0.015
_UNSEATED = 0.15  # lorries, buses and motorcycles carry their plates anywhere
_LEANING = 0.25
_PLACES = (Place.OVERLAY,) * 2 + (Place.SEAT,) * 2 + (Place.BODY,) * 7 + (Place.STREET,) * 3


def real_tile(rng: Generator, stock: Stock) -> Scene:
    """A tile around a labelled plate, which is marks[0]. A stock without plates gives a rendered one."""
    size = log_uniform(rng, *SIZES)
    host = stock.host(rng, size)
    return _real_tile(rng, host, size) if host else rendered_tile(rng, stock)


def lookalike_tile(rng: Generator, stock: Stock) -> Scene:
    """A tile around a real non-plate, which is marks[0]. A stock without any gives a rendered one."""
    host = stock.lookalike(rng)
    return _real_tile(rng, host, log_uniform(rng, *SIZES)) if host else decoy_tile(rng, stock)


def _real_tile(rng: Generator, host: Host, size: float) -> Scene:
    source, mark = host
    own_size, pose = size_of(mark.corners), _pose_of(rng, mark)
    scale = max(SIZES[0] / own_size, min(size / own_size, MOST_ENLARGEMENT / max(stretches(pose))))
    view = view_around(rng, source, mark.corners, pose * scale)
    pixels, marks = resample(source, view), view.carry([mark, *_others(host)])
    if chance(rng, INFRARED):
        infrared(rng, pixels, marks)
    return _finish(rng, pixels, marks, source.complete)


def _pose_of(rng: Generator, mark: Mark) -> np.ndarray:
    """Squarish plates are mostly motorcycles', which lean."""
    width, height = sides(mark.corners)
    return leaning_pose(rng) if height < width < 2.4 * height and chance(rng, _LEANING) else random_pose(rng)


def rendered_tile(rng: Generator, stock: Stock, family: str | None = None, without: Collection[str] = ()) -> Scene:
    """A tile around a rendered plate, marks[0], in a real one's place. `random_style` explains the options."""
    size = log_uniform(rng, *SIZES)
    sprite = draw_plate(rng, random_style(rng, family, without), max(64, 2.2 * size))
    host = stock.host(rng, size) if chance(rng, _UNSEATED) else None
    if host and _clear_of(host.source.marks, sprite, corners := _beside(rng, host, sprite, 3)):
        return _pasted_tile(rng, host.source, Decoy(sprite), Mark(corners, Kind.EXACT), size)
    return _in_seat(rng, stock, Decoy(sprite), Kind.EXACT, size)


def close_up(rng: Generator, stock: Stock) -> Scene:
    """A tile cut down until its subject, marks[0], nearly or wholly fills it. One in five is a decoy."""
    pixels, marks, complete = pick(rng, (real_tile, rendered_tile) * 2 + (decoy_tile,))(rng, stock)
    margins = (rng.random(4) * 0.9 * rng.random() ** 2 - 0.03) * size_of(marks[0].corners)
    left, top, right, bottom = np.rint(bounds(marks[0].corners) + margins * (-1, -1, 1, 1)).clip(0).astype(int)
    part = np.ascontiguousarray(pixels[top:bottom, left:right])
    if min(part.shape) < 8:
        return Scene(pixels, marks, complete)
    return Scene(part, carry(marks, np.eye(2), -np.array([left, top]), *part.shape[::-1]), complete)


def decoy_tile(rng: Generator, stock: Stock) -> Scene:
    """A tile around a rendered non-plate, which is marks[0]."""
    size, place = log_uniform(rng, *SIZES), pick(rng, _PLACES)
    decoy = draw_decoy(rng, place)
    if place is Place.SEAT:
        return _in_seat(rng, stock, decoy, Kind.DECOY, size)
    while True:
        host = stock.host(rng, size) if place is Place.BODY and chance(rng, 0.95) else None
        if host:
            source, corners = host.source, _beside(rng, host, decoy.sprite, 3)
        else:
            anywhere = place is Place.OVERLAY and chance(rng, 0.95)
            source = (stock.complete(rng) if anywhere else stock.plate_free(rng)) or _backdrop(rng, stock)
            corners = _anywhere(rng, source.image.size, size * log_uniform(rng, 0.9, 2), decoy.sprite, place)
        if _clear_of(source.marks, decoy.sprite, corners):
            return _pasted_tile(rng, source, decoy, Mark(corners, Kind.DECOY), size, overlay=place is Place.OVERLAY)


def street(rng: Generator, stock: Stock, complete: bool = True) -> Scene:
    """A whole picture, for mining negatives. If `complete`, every plate in it has a mark."""
    source = (None if complete else stock.incomplete(rng)) or stock.complete(rng) or _drawn_street(rng, stock)
    pose = random_pose(rng, turned=0.3)
    if chance(rng, 0.08):
        pose = np.round(rotation(pick(rng, (90, 90, -90, -90, 180)))) @ pose
    fitting = min(1.0, (STREET_PIXELS / (source.image.width * source.image.height)) ** 0.5)
    scale = log_uniform(rng, 1, 1.8) if chance(rng, 0.15) else log_uniform(rng, 0.55 * fitting, 1)
    view = view_within(rng, source, pose * scale, STREET_PIXELS * uniform(rng, 0.6, 1))
    pixels, marks = resample(source, view), view.carry(source.marks)
    frame = (view.width, view.height)
    if chance(rng, INFRARED):
        infrared(rng, pixels, marks)
    places = [Place.OVERLAY] * chance(rng, 0.2)
    if chance(rng, 0.2):
        places += [pick(rng, (Place.STREET, Place.STREET, Place.BODY)) for _ in range(integer(rng, 1, 3))]
    for place in places:
        decoy = draw_decoy(rng, place)
        corners = _anywhere(rng, frame, log_uniform(rng, SIZES[0], 60), decoy.sprite, place)
        if _clear_of(marks, decoy.sprite, corners):
            _apply(rng, pixels, decoy, corners, (0, 255) if place is Place.OVERLAY else _light(rng, pixels, None))
            marks.append(Mark(corners, Kind.DECOY))
    spot = rectangle(view.width * rng.random(), view.height * rng.random(), log_uniform(rng, *SIZES), 3)
    return photograph(rng, pixels, marks, source.complete, spot)


def scrap(rng: Generator, stock: Stock) -> Scene:
    """A plate-free picture as small as a close-up: being framed must not make a window or a sign a plate."""
    source = stock.plate_free(rng) or _backdrop(rng, stock)
    side = log_uniform(rng, 28, 90)
    scale = log_uniform(rng, min(side / min(source.image.size), 1), 1)
    view = view_within(rng, source, random_pose(rng, turned=0.3) * scale, side**2)
    if min(view.width, view.height) < 12:
        return street(rng, stock)
    spot = rectangle(view.width / 2, view.height / 2, side / 2, 2)
    return photograph(rng, resample(source, view), [], True, spot, whole=True)


def _clear_of(marks: list[Mark], sprite: Sprite, corners: np.ndarray) -> bool:
    covered = extent(sprite, corners)
    return not any(share_inside(bounds(mark.corners), covered) for mark in marks)


def _others(host: Host) -> list[Mark]:
    return [mark for mark in host.source.marks if mark is not host.mark]


def _in_seat(rng: Generator, stock: Stock, subject: Decoy, kind: Kind, size: float) -> Scene:
    """Erase a plate and put the subject there, whether that is a plate or a decoy."""
    aspect = subject.sprite.aspect

    def mismatch(host: Host) -> float:
        width, height = sides(host.mark.corners)
        return max(width / height / aspect, aspect * height / width)

    hosts = [] if chance(rng, _DRAWN_HOSTS) else [stock.host(rng, size) for _ in range(2)]
    host = min((host for host in hosts if host), key=mismatch, default=None) or _drawn_host(rng, stock, aspect)
    seat = host.mark.corners
    shape = rectangle(
        0, 0, size_of(seat) * uniform(rng, 0.85, 1.15) * (0.88 if host.mark.kind is Kind.LOOSE else 1), aspect
    )
    if host.mark.kind is Kind.EXACT:
        across, down = seat[1] + seat[2] - seat[0] - seat[3], seat[2] + seat[3] - seat[0] - seat[1]
        shape = shape @ np.array([across / np.hypot(*across), down / np.hypot(*down)])
    # Perspective: one end, and less so one long edge, is nearer than the other.
    nearness = np.array([uniform(rng, -0.09, 0.09), uniform(rng, -0.03, 0.03)]) * rng.random()
    shape = shape / (1 + shape @ (nearness / np.abs(shape).max(axis=0)))[:, None]
    shape = shape @ (rotation(uniform(rng, -2, 2)) + np.array([[0, uniform(rng, -0.08, 0.08)], [0, 0]])).T
    corners = _moved_inside(shape + centre(seat), host.source.image.size)
    source = host.source._replace(marks=_others(host))
    return _pasted_tile(rng, source, subject, Mark(corners, kind), size, seat=bounds(seat))


def _pasted_tile(
    rng: Generator,
    source: Source,
    subject: Decoy,
    mark: Mark,
    size: float,
    seat: Bounds | None = None,
    overlay: bool = False,
) -> Scene:
    scale = size / size_of(mark.corners)
    view = view_around(rng, source, mark.corners, scale * (np.diag([sign(rng), 1]) if overlay else _pose_of(rng, mark)))
    erased = None
    if seat:
        x, y = (seat[2] - seat[0]) * uniform(rng, 0.03, 0.08), (seat[3] - seat[1]) * uniform(rng, 0.06, 0.2)
        erased = (seat[0] - x, seat[1] - y, seat[2] + x, seat[3] + y)
    pixels = resample(source, view, erased)
    others = view.carry(hide(source.marks, erased) if erased else source.marks)
    mark = view.carry([mark])[0]
    light = _light(rng, pixels, source.image.resize((16, 8), Image.Resampling.NEAREST, seat) if seat else None)
    if chance(rng, INFRARED):
        infrared(rng, pixels, others)
        light = uniform(rng, 0, 60), uniform(rng, 170, 330)
    covered = _apply(rng, pixels, subject, mark.corners, (0, 255) if overlay else light, soft=scale > 0.8)
    return _finish(rng, pixels, [mark, *hide(others, covered)], source.complete)


def _finish(rng: Generator, pixels: np.ndarray, marks: list[Mark], complete: bool) -> Scene:
    if marks[0].kind is Kind.EXACT and chance(rng, 0.16):
        repaint(rng, pixels, marks[0].corners)
    if marks[0].is_plate and chance(rng, 0.11):
        marks = _with_neighbour(rng, pixels, marks)
    return photograph(rng, pixels, marks, complete)


def _with_neighbour(rng: Generator, pixels: np.ndarray, marks: list[Mark]) -> list[Mark]:
    """Copies the subject to beside, above or below itself, as far as the tile has room."""
    height, width = pixels.shape
    left, top, right, bottom = np.rint(bounds(marks[0].corners)).clip(0, (width, height) * 2).astype(int).tolist()
    apart, aside = sign(rng) * uniform(rng, 1.03, 1.4), uniform(rng, -0.2, 0.2) * rng.random()
    x, y = np.rint(np.multiply(pick(rng, ((apart, aside), (aside, apart))), (right - left, bottom - top))).astype(int)
    image = Image.fromarray(np.ascontiguousarray(pixels))
    image.paste(image.crop((left, top, right, bottom)), (int(left + x), int(top + y)))
    pixels[...] = np.asarray(image)
    others = hide(marks[1:], (left + x, top + y, right + x, bottom + y))
    return [marks[0], *carry(marks[:1], np.eye(2), np.array([x, y]), width, height), *others]


def _light(rng: Generator, pixels: np.ndarray, erased_plate: Image.Image | None) -> tuple[float, float]:
    """The levels of black and white paint here. The plate that was erased tells them best."""
    darkest, brightest = levels_of(pixels)
    low, high = levels_of(np.asarray(erased_plate)) if erased_plate else (darkest, brightest)
    black = uniform(rng, min(darkest, low) * 0.6, min(low, darkest + 40))
    return black, max(high * uniform(rng, 0.9, 1.25), black + uniform(rng, 65, 130))


def _apply(
    rng: Generator,
    pixels: np.ndarray,
    subject: Decoy,
    corners: np.ndarray,
    light: tuple[float, float],
    soft: bool = False,
) -> Bounds:
    black, white = light
    if subject.bare:
        x, y = centre(corners)
        behind = float(pixels[min(int(y), pixels.shape[0] - 1), min(int(x), pixels.shape[1] - 1)])
        if behind > max(110, (black + white) / 2):
            black, white = white, min(black, behind - 70)
        else:
            white = max(white, behind + 60)
    slope = (uniform(rng, -0.3, 0.3) * rng.random(), uniform(rng, -0.3, 0.3) * rng.random())
    detail = uniform(rng, 0.8, 1.4) if soft else uniform(rng, 1.0, 1.8)
    return paste(pixels, subject.sprite, corners, Light(black, white, slope), detail)


def _moved_inside(corners: np.ndarray, frame: tuple[int, int]) -> np.ndarray:
    """The corners shifted, and if need be shrunk, into the frame."""
    left, top, right, bottom = bounds(corners)
    middle, half = np.array([left + right, top + bottom]) / 2, np.array([right - left, bottom - top]) / 2
    shrink = min(1.0, 0.45 * frame[0] / half[0], 0.45 * frame[1] / half[1])
    moved = np.minimum(np.maximum(middle, half * shrink), frame - half * shrink)
    return np.asarray((corners - middle) * shrink + moved, np.float32)


def _beside(rng: Generator, host: Host, sprite: Sprite, farthest: float = 1.6) -> np.ndarray:
    """A place on the vehicle, up to `farthest` of its plate's heights from that."""
    left, top, right, bottom = bounds(host.mark.corners)
    shape = rectangle(0, 0, size_of(host.mark.corners) * uniform(rng, 0.55, 1.1), sprite.aspect)
    reach, gap = extent(sprite, shape), (bottom - top) * uniform(rng, 0.2, farthest)
    if chance(rng, 0.55):
        x, y = (left + right) / 2 + (right - left) * uniform(rng, -1.2, 1.2), top - gap - reach[3]
    else:
        x = left - gap - reach[2] if chance(rng, 0.5) else right + gap - reach[0]
        y = top + (bottom - top) * uniform(rng, -1, 1.5)
    return _moved_inside(np.add(shape, (x, y)), host.source.image.size)


def _anywhere(rng: Generator, frame: tuple[int, int], size: float, sprite: Sprite, place: Place) -> np.ndarray:
    x, y = frame[0] * rng.random(), frame[1] * rng.random()
    if place is Place.OVERLAY and chance(rng, 0.7):
        inset = size / sprite.aspect**0.5 * uniform(rng, 0.5, 2)
        y = pick(rng, (inset, frame[1] - inset))
    return _moved_inside(rectangle(x, y, size, sprite.aspect), frame)


def _backdrop(rng: Generator, stock: Stock, frame: tuple[int, int] = (320, 240)) -> Source:
    """A plate-free picture of that size, from the stock if it has one."""
    source = stock.plate_free(rng) if chance(rng, 0.8) else None
    image = source.image.resize(frame) if source else luma_image(Image.fromarray(draw_road(rng, *frame)))
    return Source(image, [], True)


def _drawn_host(rng: Generator, stock: Stock, aspect: float, frame: tuple[int, int] = (320, 240)) -> Host:
    pixels = np.array(_backdrop(rng, stock, frame).image)
    mark = Mark(
        rectangle(frame[0] * uniform(rng, 0.4, 0.6), frame[1] * uniform(rng, 0.55, 0.7), 36, aspect), Kind.EXACT
    )
    park(rng, pixels, mark.corners)
    return Host(Source(Image.fromarray(pixels), [mark], True), mark)


def _drawn_street(rng: Generator, stock: Stock) -> Source:
    if chance(rng, 0.5):
        return _backdrop(rng, stock, (480, 360))
    plate = draw_plate(rng)
    source, mark = _drawn_host(rng, stock, plate.aspect, (480, 360))
    pixels = np.array(source.image)
    paste(pixels, plate, mark.corners)
    return source._replace(image=Image.fromarray(pixels))
