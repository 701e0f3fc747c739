"""The command's work on one picture."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Callable

import numpy as np

from .._cli.commands import explain
from .._io.files import write_new
from .._io.pictures import read_picture
from ..crops import crop
from ..detector import Detector
from ..errors import Error
from ..plates import Plate
from .output import CROP_BYTES, Record, plate_record, slug


def search_picture(name: str, detector: Detector, args: argparse.Namespace) -> Record:
    stem = f"{slug(args.name)}-{Path(name).stem}" if args.name else Path(name).stem
    return search_pixels(lambda: read_picture(name), stem, detector, args, {"source": name})


def search_pixels(
    read: Callable[[], np.ndarray], stem: str, detector: Detector, args: argparse.Namespace, record: Record
) -> Record:
    """Completes a line. If only saving fails, it has both the plates and the error."""
    try:
        pixels = read()
        plates = detector.detect(pixels)
        record.update(width=pixels.shape[1], height=pixels.shape[0], plates=[plate_record(p) for p in plates])
        if args.draw or args.crops or args.publish:
            _save(record, stem, pixels, plates, detector, args)
        if args.benchmark:
            from .benchmark import timings

            record.update(timings(detector, pixels))
        if args.explain:
            from .explain import save_stages

            record["stages"] = [str(path) for path in save_stages(args.explain, stem, pixels, detector)]
        if args.aim:
            from .aim import save_aim

            record.update(save_aim(stem, pixels, detector, args))
    except (Error, OSError, MemoryError) as error:
        record["error"] = explain(error).removeprefix(f"{record.get('source')}: ")
    return record


def _save(
    record: Record, stem: str, pixels: np.ndarray, plates: list[Plate], detector: Detector, args: argparse.Namespace
) -> None:
    from .._io.drawing import draw_plates  # Pillow's drawing modules are slow to import
    from .._io.encoding import encode

    if args.draw:
        drawing = encode(draw_plates(pixels, plates, detector.zones), ".jpg")
        record["drawing"] = str(write_new(args.draw, stem, ".jpg", drawing))
    for number, (plate, part) in enumerate(zip(plates, record["plates"] if args.crops or args.publish else ()), 1):
        data = encode(crop(pixels, plate), ".png")
        if args.publish:
            part[CROP_BYTES] = data
        if args.crops:
            part["crop"] = str(write_new(args.crops, stem, f"-plate{number}.png", data))
