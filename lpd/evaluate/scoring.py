"""Runs detectors over labelled pictures."""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from .._io.pictures import read_picture
from .._native import lib
from ..errors import FrameError
from ..labels import Picture
from .tally import Tally

if TYPE_CHECKING:
    from ..detector import Detector


def evaluate(detector: Detector, pictures: Iterable[Picture], min_size: float | None = None) -> Tally:
    """Plates below `min_size`, by default the smallest that a detector looks for, count neither way."""
    return evaluate_each([detector], pictures, min_size)[0]


def evaluate_each(
    detectors: Sequence[Detector], pictures: Iterable[Picture], min_size: float | None = None
) -> list[Tally]:
    """A tally for each detector. A picture is decoded once, which takes longer than searching it."""
    tallies = [Tally() for _ in detectors]
    for picture in pictures:
        pixels = read_picture(picture.path)
        smallest = min_size or lib.lpd_default_min_size(pixels.shape[1], pixels.shape[0])
        for detector, tally in zip(detectors, tallies):
            start = time.thread_time()
            try:
                plates = detector.detect(pixels)
            except FrameError as error:
                raise FrameError(f"{picture.path}: {error}") from None
            seconds = time.thread_time() - start
            tally.add(picture.path, picture.labels, [(plate.box, plate.score) for plate in plates], smallest, seconds)
            if detector.reads:
                tally.add_readings(picture.labels, plates)
    return tallies
