"""Rendered cars to place on a road, frame by frame."""

import footage
import numpy as np
import pytest
from PIL import Image

import lpd


class Lane:
    def __init__(self):
        rng, cast = np.random.default_rng(0), footage.Cast()
        self.road = np.array(cast.scenery(rng))
        self.cars = []
        while len(self.cars) < 3:  # with long plates that are found wherever they are put
            self.cars.append(cast.vehicle(rng, 0))
            _, _, width, height = self.cars[-1].plates[0]
            trials = (self.show(-1, x=x, size=size) for x, size in ((200, 30), (480, 40), (700, 36), (333, 56)))
            if width < 3 * height or any([plate.score > 0.95 for plate in lpd.detect(t)] != [True] for t in trials):
                self.cars.pop()

    def show(self, car, x=480, y=250, size=40, on=None, bare=False):
        """A frame with a car's plate centred at (x, y). `bare` leaves out all but the bumper around it."""
        picture, (left, top, width, height) = self.cars[car].picture, self.cars[car].plates[0]
        across, down = (width / 2 + 24, height / 2 + 24) if bare else (243, 224)
        left, top = left + width / 2, top + height / 2
        part = picture.crop((left - across, top - down, left + across, top + down))
        part = part.resize([round(side * size / footage.SPRITE) for side in part.size])
        frame = Image.fromarray(self.road if on is None else on).copy()
        frame.paste(part.getchannel(0), (round(x - part.width / 2), round(y - part.height / 2)), part.getchannel(1))
        return np.array(frame)

    @staticmethod
    def play(frames, rate=10, detector=None, **options):
        """Each frame's tag is its number."""
        tracker = lpd.Tracker(detector, **options)
        events = [
            event for index, frame in enumerate(frames) for event in tracker.update(frame, index / rate, tag=index)
        ]
        return events + tracker.finish()

    def count(self, frames, rate=10, detector=None):
        kinds = [event.kind for event in self.play(frames, rate, detector)]
        assert 2 * kinds.count("enter") == 2 * kinds.count("leave") == len(kinds)
        return kinds.count("enter")


@pytest.fixture(scope="session")
def lane():
    return Lane()
