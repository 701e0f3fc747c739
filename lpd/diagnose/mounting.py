"""--aim's look at whether the camera is mounted as the options say."""

from __future__ import annotations

import numpy as np

from ..detector import Detector
from ..turning import ORIENTATIONS, Orientation

_CLEARLY = 0.2  # better, on a scale of 0 to 1


def better_turn(pixels: np.ndarray, detector: Detector) -> Orientation:
    """The turn with which plates read clearly better than they do now, if there is one."""
    reading = Detector(detector._data, read=detector._reader.data if detector._reader else True)

    def legibility(orientation: Orientation) -> float:
        plates = reading.detect(orientation.apply(pixels))
        best = max((plate.score * plate.text_score for plate in plates if plate.text), default=0.0)
        return best if orientation else best + _CLEARLY

    return max(ORIENTATIONS, key=legibility)


def as_options(orientation: Orientation) -> str:
    return " ".join([f"--rotate {orientation.rotate}"] * bool(orientation.rotate) + ["--mirror"] * orientation.mirror)
