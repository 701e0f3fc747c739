"""python -m lpd.detect"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

from .._cli.commands import explain, run
from .._cli.progress import counted
from .._io.addresses import is_other_url, is_video
from .._io.passwords import shown
from .._io.pictures import read_picture
from ..detector import Detector
from ..errors import Error, OptionError
from .arguments import parse_arguments
from .inputs import list_sources
from .output import Record, plate_record, write_record


def main() -> int:
    args = parse_arguments()
    detector = Detector(
        args.model, threshold=args.threshold, min_size=args.min_size, max_size=args.max_size, zones=args.zones
    )
    if not args.inputs:
        from .benchmark import time_sample

        for timing in time_sample(detector):
            write_record(timing)
    outputs = [folder for folder in (args.draw, args.crops, args.explain) if folder]
    sources = list_sources(args.inputs, outputs)
    for folder in outputs:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OptionError(f"cannot make the folder {explain(error)}") from None
    failed = False
    for name, cause in counted(sources, "pictures"):
        if not cause and is_video(name):
            from .video import search_video  # pictures need not wait for it to load

            failed |= search_video(name, detector, args)
            continue
        if not cause and is_other_url(name):
            name, cause = shown(name), "no such file, and a URL must start with rtsp://, rtsps://, http:// or https://"
        elif not cause and args.events and os.path.exists(name):
            cause = "--events needs a video or a camera"
        record = {"source": name, "error": cause} if cause else search_picture(name, detector, args)
        write_record(record)
        failed |= "error" in record
    return int(failed)


def search_picture(name: str, detector: Detector, args: argparse.Namespace) -> Record:
    """The picture's line. If only saving fails, it has both the plates and the error."""
    record: Record = {"source": name}
    try:
        pixels = read_picture(name)
        plates = detector.detect(pixels)
        record.update(width=pixels.shape[1], height=pixels.shape[0], plates=[plate_record(p) for p in plates])
        if args.draw or args.crops:
            from .saving import save_crops, save_drawing  # Pillow's drawing modules are slow to import

            stem = Path(name).stem
            if args.draw:
                record["drawing"] = str(save_drawing(args.draw, stem, pixels, plates, detector.zones))
            if args.crops:
                for plate, path in zip(record["plates"], save_crops(args.crops, stem, pixels, plates)):
                    plate["crop"] = str(path)
        if args.benchmark:
            from .benchmark import timings

            record.update(timings(detector, pixels))
        if args.explain:
            from .explain import save_stages

            record["stages"] = [str(path) for path in save_stages(args.explain, Path(name).stem, pixels, detector)]
    except (Error, OSError, MemoryError) as error:
        record["error"] = explain(error).removeprefix(f"{name}: ")
    return record


if __name__ == "__main__":
    run(main)
