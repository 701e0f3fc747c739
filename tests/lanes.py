"""Rendered video of a gate, with the truth about each passage. The tests and the benchmarks share it."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

import lpd
from lpd.train.render import draw_plate, draw_road, draw_vehicle, paste

KINDS = ("through", "fast", "stop", "queue", "person", "barrier", "night", "two lanes", "shake", "receding")
RATES = (4, 5, 10, 15, 25, 30)
FAR, STOP, NEAR = 3.2, 1.25, 0.7  # distances; a plate is at the bottom of the frame at 1


class Car:
    """Drives through `route`, a list of (seconds, distance), in the lane `side` half-widths from the middle."""

    def __init__(self, rng, route, side=0.0):
        plate = draw_plate(rng, size=72)
        body = draw_vehicle(rng, 480, plate.aspect)
        pixels = np.array(body.image.convert("RGB"))
        left, top, right, bottom = body.inner
        paste(pixels, plate, np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))
        self.shades = Image.fromarray(pixels).convert("L")
        self.outline, self.inner = body.image.getchannel("A"), body.inner
        self.route, self.side, self.drawn = np.array(route), side + rng.uniform(-0.04, 0.04), (None, None)

    def distance(self, time):
        times, distances = self.route.T
        return float(np.interp(time, times, distances)) if times[0] <= time <= times[-1] else None

    def draw(self, picture, distance):
        """Returns the plate's box."""
        height, width = picture.shape
        left, top, right, bottom = self.inner
        scale = 0.058 * width / distance / math.sqrt((right - left) * (bottom - top))
        x, y = width * (0.5 + self.side / 2 / distance), height * (0.2 + 0.8 / distance)
        size = round(self.shades.width * scale), round(self.shades.height * scale)
        if self.drawn[0] != size:
            layers = [np.asarray(i.resize(size, Image.Resampling.BILINEAR)) for i in (self.shades, self.outline)]
            self.drawn = size, (layers[0], layers[1] > 128)
        x, y = round(x - scale * (left + right) / 2), round(y - scale * (top + bottom) / 2)
        region = picture[max(y, 0) : max(y + size[1], 0), max(x, 0) : max(x + size[0], 0)]
        shades, mask = (a[max(-y, 0) :, max(-x, 0) :][: region.shape[0], : region.shape[1]] for a in self.drawn[1])
        np.copyto(region, shades, where=mask)
        return x + scale * left, y + scale * top, scale * (right - left), scale * (bottom - top)


@dataclass
class Clip:
    rng: np.random.Generator
    rate: float
    cars: list
    size: tuple = (640, 360)
    effects: list = field(default_factory=list)  # each changes (picture, time) in place
    noise: float = 2.5
    shake: int = 0
    seconds: float = 0

    def frames(self):
        """Yields the time, the luma, and each car's plate box or None."""
        width, height = self.size
        road = np.array(Image.fromarray(draw_road(self.rng, width, height)).convert("L"))
        grain = self.rng.normal(0, self.noise, 2 * road.size).round().astype(np.int16)
        for index in range(int(self.rate * (self.seconds or max(car.route[-1, 0] for car in self.cars) + 1.5))):
            time, picture, boxes = index / self.rate, road.copy(), [None] * len(self.cars)
            present = [(car.distance(time), i) for i, car in enumerate(self.cars) if car.distance(time)]
            for distance, i in sorted(present, reverse=True):
                boxes[i] = self.cars[i].draw(picture, distance)
            for effect in self.effects:
                effect(picture, time)
            if self.shake:
                x, y = self.rng.integers(-self.shake, self.shake + 1, 2)
                picture = np.roll(picture, (y, x), (0, 1))
            start = self.rng.integers(road.size)
            noisy = picture + grain[start : start + road.size].reshape(road.shape)
            yield time, noisy.clip(0, 255).astype(np.uint8), boxes


def person(start, seconds, pause=0.0):
    """Walks across the lane, in front of a stopped car, and may pause before its plate."""

    def effect(picture, time):
        times = np.cumsum([start, seconds / 2, pause, seconds / 2])
        height, width = picture.shape
        x = int(width * np.interp(time, times, (0.1, 0.5, 0.5, 0.9)))
        if times[0] < time < times[-1]:
            picture[height // 4 :, x - width // 16 : x + width // 16] = 45
            picture[height // 4 : height * 2 // 3, x - width // 14 : x + width // 14] = 150

    return effect


def barrier(start, seconds):
    """A striped arm that rests across the bumper, and then rises over the plate."""

    def effect(picture, time):
        height, width = picture.shape
        y = int(height * np.interp(time, (start, start + seconds), (0.91, 0)))
        picture[y : y + height // 24] = np.where(np.arange(width) // (width // 10) % 2, 235, 90)

    return effect


def night(sweep):
    """Dim, until headlights cross the view and burn it out."""

    def effect(picture, time):
        across = np.linspace(0, 1, picture.shape[1], dtype=np.float32)
        beam = np.exp(-(((across - 0.5 - (time - sweep) * 0.6) / 0.2) ** 2))
        picture[...] = (picture * (0.3 + 2 * beam) + 230 * beam**2).clip(0, 255)

    return effect


def hunting(picture, time):
    """An exposure that keeps stepping."""
    picture[...] = (picture * np.float32(0.8 + 0.15 * (int(time * 1.5) % 3))).clip(0, 255)


def stopping(start, wait, pace=1.0):
    times = start + np.cumsum([0, 1.2 * pace, 0.6 * pace, wait, 0.5 * pace, 0.6 * pace])
    return list(zip(times, (FAR, 1.6, STOP, STOP, 1.12, NEAR)))


def clip(kind, seed, rate=None, size=(640, 360)):
    """Two passages of one of the KINDS."""
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    made = Clip(rng, rate or RATES[(seed + KINDS.index(kind)) % len(RATES)], [], size)
    wait, pace = rng.uniform(1, 2.5), rng.uniform(0.8, 1.3)
    routes, sides = [stopping(1.2, wait, pace), stopping(2.6 + wait + 2 * pace, 0.5)], (0, 0)
    if kind in ("through", "fast", "receding"):
        seconds, ends = pace * (1.6 if kind == "fast" else 3), (NEAR, FAR) if kind == "receding" else (FAR, NEAR)
        routes = [list(zip((start, start + seconds), ends)) for start in (1.2, 1.2 + seconds * rng.uniform(0.75, 1.2))]
    elif kind == "queue":  # the first is there from the start, and the second creeps up to its place
        creep = [(0, 2.2), (wait, 2.2), (wait + 3.5, STOP), (wait + 4.5, STOP), (wait + 5.5, NEAR)]
        routes = [[(0, STOP), (wait, STOP), (wait + 0.6, 1.12), (wait + 1.2, NEAR)], creep]
    elif kind == "person":
        pause = rng.choice([0, 1, 6])
        routes = [stopping(1.2, 3 + pause), stopping(7 + pause, 0.5)]
        made.effects = [person(3.2, 2.5, pause)]
    elif kind == "barrier":
        made.effects = [barrier(1.2 + 1.8 * pace, 4 * wait)]
    elif kind == "night":
        routes = [stopping(1.2, 3), stopping(7, 0.5)]
        made.effects, made.noise = [night(4.5)], 5
    elif kind == "two lanes":
        routes, sides = [stopping(1.2, wait, pace), stopping(rng.uniform(1.2, 3), 1)], (-0.45, 0.45)
    elif kind == "shake":
        made.effects, made.shake = [hunting], 2
    made.cars = [Car(rng, route, side) for route, side in zip(routes, sides)]
    return made


def holds(box, other):
    x, y, width, height = other
    return 0 < x + width / 2 - box[0] < box[2] and 0 < y + height / 2 - box[1] < box[3]


def shows(plate, box):
    return box is not None and holds(box, plate.box)


@dataclass
class Passage:
    findable: int | None = None  # the first of three frames running in which a full search finds the plate
    run: int = 0
    entered: list = field(default_factory=list)  # frame numbers
    left: int = 0

    @property
    def is_right(self):
        return len(self.entered) == self.left == 1


def follow(made, detector):
    """Each car's Passage, and the number of passages that were no car's plate."""
    tracker, passages, owners, false = lpd.Tracker(detector), [Passage() for _ in made.cars], {}, 0
    events = []
    for index, (time, picture, boxes) in enumerate(made.frames()):
        waiting = [(passage, box) for passage, box in zip(passages, boxes) if box and passage.findable is None]
        plates = detector.detect(picture) if waiting else []
        for passage, box in waiting:
            passage.run = passage.run + 1 if any(shows(plate, box) for plate in plates) else 0
            passage.findable = index - 2 if passage.run == 3 else None
        for event in tracker.update(picture, time):
            events.append(event)
            if event.kind == "enter":
                owner = next((passage for passage, box in zip(passages, boxes) if shows(event.plate, box)), None)
                owners[event.track], false = owner or Passage(), false + (owner is None)
                owners[event.track].entered.append(index)
    for event in events + tracker.finish():
        owners[event.track].left += event.kind == "leave"
    return passages, false
