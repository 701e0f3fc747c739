"""Reports of passages, made without a camera."""

import numpy as np

import lpd
from lpd.detect.still import Still
from lpd.gate.reports import PassageReport, Shot
from lpd.listing import Entry
from lpd.plates import ReadPlate

CROP = np.random.default_rng(0).integers(0, 256, (40, 100, 3), np.uint8)  # 12 KB as a PNG


def passage(kind, track=1, text=None, camera="entry", name=None, reason=None, guess=None):
    plate = ReadPlate((0, 0, 100, 40), ((0, 0), (100, 0), (100, 40), (0, 40)), 0, 1)
    plate.text, plate.reason, plate.guess = text, reason, guess
    plate.entry, plate.known = name and Entry(name, (text,)), name if kind == "read" else None
    event = lpd.Event(kind, f"run-{camera}-{track}", 1.0, None, "down", plate, 0.0, 1.0, CROP)
    report = PassageReport("lane.mp4", Shot(Still(CROP), 100, 40, (), "lane", 25, 1.0, in_stream=True), event)
    report.camera = camera
    return report
