"""Tells a frozen picture from a quiet lane."""

from __future__ import annotations

from typing import Any

import numpy as np

FROZEN = 10.0  # seconds of one picture
_MOST, _MEAN = 16, 0.5  # grey levels by which an encoder retouches a still picture between key frames
_FEATURELESS = 24  # grey levels


def _could_show_noise(sample: np.ndarray) -> bool:
    """An unlit lane is black or flat grey, but for a lamp or a caption, and the encoder rounds its noise away."""
    darkest, brightest = np.percentile(sample, (10, 90))
    return bool(brightest - darkest > _FEATURELESS)


class Freeze:
    """An encoder may repeat a quiet lane exactly between key frames, but a sensor's noise shows in each of those."""

    def __init__(self) -> None:
        self._key = np.empty(0, np.int16)
        self._since, self._repeated = 0.0, False

    def is_frozen(self, picture: Any, time: float) -> bool:
        if picture.is_key or self._repeated:
            sample = picture.searched(False)["frame"].flat[::61].astype(np.int16)
            change = np.abs(sample - self._key) if sample.shape == self._key.shape else np.array(255)
            self._repeated = (
                not change.any() and _could_show_noise(sample)
                if picture.is_key
                else change.max() <= _MOST and change.mean() <= _MEAN
            )
            if not self._repeated:
                self._since = time
            if picture.is_key:
                self._key = sample
        return self._repeated and time - self._since >= FROZEN
