"""Made-up cars to place on a road, whose plates are given to the tracker, so that no test leans on a model."""

import functools

import numpy as np
import pytest
from PIL import Image

import lpd

WIDTH, HEIGHT = 960, 360


class Frame(np.ndarray):
    """Grey pixels that know the plates painted on them, as do their copies and sums."""

    def __array_finalize__(self, source):
        self.painted = getattr(source, "painted", ())

    def plates(self):
        """Each plate that can still be made out."""
        for (x, y), pattern, score in self.painted:
            left, top, (height, width) = max(x, 0), max(y, 0), pattern.shape
            seen = np.asarray(self)[top : max(y + height, 0), left : max(x + width, 0)]
            if seen.size > 0.6 * pattern.size and seen.std() > 6:
                part = pattern[top - y :, left - x :][: seen.shape[0], : seen.shape[1]]
                if np.corrcoef(seen.ravel(), part.ravel())[0, 1] > 0.8:
                    corners = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
                    yield lpd.Plate((x, y, width, height), corners, 0, score)


class ScriptedTracker(lpd.Tracker):
    def __init__(self, crops=False, updates=False, **options):
        super().__init__(lpd.Detector(threshold=0.7, **options), crops=crops, updates=updates)

    def update(self, frame, time, **options):
        return super().update(frame, time, plates=list(frame.plates()), **options)


@functools.cache
def patchwork(seed, columns, rows, width, height, shades=range(40, 220)):
    patches = np.random.default_rng([seed, columns]).choice(shades, (rows, columns)).astype(np.uint8)
    return np.asarray(Image.fromarray(patches.repeat(4, 0).repeat(4, 1)).resize((width, height)))


def paint(frame, pattern, x, y):
    """Centres a pattern on a point, and returns its corner."""
    left, top = round(x - pattern.shape[1] / 2), round(y - pattern.shape[0] / 2)
    part = frame[max(top, 0) : max(top + pattern.shape[0], 0), max(left, 0) : max(left + pattern.shape[1], 0)]
    part[...] = pattern[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]]
    return left, top


class Lane:
    road = patchwork(0, 12, 5, WIDTH, HEIGHT, range(90, 130)).view(Frame)
    tracker = ScriptedTracker

    def show(self, car, x=480, y=250, size=40, on=None, bare=False, score=0.99):
        """A frame with a car's plate centred at (x, y). No two cars look alike. `bare` leaves out the body."""
        frame = (self.road if on is None else on).copy().view(Frame)
        if not bare:
            paint(frame, patchwork(car, 17, 9, round(7.6 * size), round(5.5 * size)), x, y - 0.75 * size)
        plate = patchwork(car, 16, 4, round(size * 2.14), round(size / 2.14), (30, 225))
        frame.painted += ((paint(frame, plate, x, y), plate, score),)
        return frame

    def play(self, frames, rate=10, **options):
        """Each frame's tag is its number."""
        tracker = self.tracker(**options)
        events = [
            event for index, frame in enumerate(frames) for event in tracker.update(frame, index / rate, tag=index)
        ]
        return events + tracker.finish()

    def count(self, frames, rate=10, **options):
        kinds = [event.kind for event in self.play(frames, rate, **options)]
        assert 2 * kinds.count("enter") == 2 * kinds.count("leave") == len(kinds)
        return kinds.count("enter")


@pytest.fixture(scope="session")
def lane():
    return Lane()
