"""--benchmark: how fast this box is."""

from __future__ import annotations

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from .._io.pictures import read_picture
from ..detector import Detector
from ..gate.reports import Line

_SAMPLE = Path(__file__).with_name("sample.jpg")  # a rendered car
_SIZES = (320, 240), (640, 480), (1280, 720), (1920, 1080), (3840, 2160)
_SECONDS = 0.3


def time_sample(detector: Detector) -> Iterator[Line]:
    sample = Image.fromarray(read_picture(_SAMPLE))
    for size in _SIZES:
        for mode in ("RGB",) if detector.needs_colour else ("RGB", "L"):
            yield timings(detector, np.asarray(sample.convert(mode).resize(size)))


def timings(detector: Detector, pixels: np.ndarray) -> Line:
    """The median CPU time of a search, without decoding."""
    spent: list[float] = []
    while len(spent) < 5 or sum(spent) < _SECONDS:
        start = time.thread_time()
        detector.detect(pixels)
        spent.append(time.thread_time() - start)
    return {
        "width": pixels.shape[1],
        "height": pixels.shape[0],
        "format": "gray" if pixels.ndim == 2 else "rgb",
        "isa": detector.isa,
        "milliseconds": round(1000 * statistics.median(spent), 3),
    }
