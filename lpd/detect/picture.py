"""The command's work on one picture."""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np

from .._cli.commands import explain
from .._io.files import write_new
from .._io.picture_file import PictureFile
from ..crops import crop
from ..detector import Detector
from ..errors import Error
from ..plates import Plate
from .output import CROP_BYTES, Record, plate_record, slug


def search_picture(name: str, detector: Detector, args: argparse.Namespace) -> Record:
    stem = f"{slug(args.name)}-{Path(name).stem}" if args.name else Path(name).stem
    return search_frame(PictureFile(name), stem, detector, args, {"source": name})


def search_frame(
    frame: PictureFile | np.ndarray, stem: str, detector: Detector, args: argparse.Namespace, record: Record
) -> Record:
    """Completes a line. If only saving fails, it has both the plates and the error."""

    def pixels() -> np.ndarray:
        return frame.pixels() if isinstance(frame, PictureFile) else frame

    try:
        plates, searched = (
            detector._detect_file(frame) if isinstance(frame, PictureFile) else (detector.detect(frame), frame)
        )
        record.update(width=searched.shape[1], height=searched.shape[0], plates=[plate_record(p) for p in plates])
        if args.draw or (plates and (args.crops or args.publish)):
            _save(record, stem, pixels(), plates, detector, args)
        if args.benchmark:
            from .benchmark import timings

            record.update(timings(detector, searched))
        if args.explain:
            from .explain import observe, save_stages
            from .reasons import why_not_reported

            search = observe(detector, searched)
            record["why"] = why_not_reported(search, searched, detector, args)
            record["stages"] = [str(path) for path in save_stages(args.explain, stem, pixels(), search, detector.zones)]
        if args.aim:
            from .aim import save_aim

            record.update(save_aim(stem, pixels(), detector, args))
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
