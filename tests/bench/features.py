"""CPU time of each option on top of a search, through C, Python and the command.

python tests/bench/features.py
"""

import tempfile
from functools import partial
from pathlib import Path

import scenes
from speed import command_on_pictures, heading, milliseconds, row

import lpd
from lpd._native import ffi
from lpd.crops import straighten
from lpd.frames import image_view
from lpd.reading import Reader

SIZES = (640, 480), (1280, 720), (3840, 2160)


def with_plate(frame):
    return frame, lpd.detect(frame)[0]


def with_view(frame):
    """What a C program has in hand."""
    _, plate = with_plate(frame)
    return image_view(frame), plate


def calls():
    heading("ms for a plate, RGB", SIZES)
    reader, frames = Reader("reader"), [[f for f in scenes.ordinary(size) if lpd.detect(f)] for size in SIZES]
    for name, call, prepare in (
        ("lpd_read_text", lambda view, plate: reader.read(view[0], [plate]), with_view),
        ("lpd_crop", lambda view, plate: straighten(view[0], ffi.new("lpd_point[4]", plate.corners)), with_view),
        ("lpd.crop", lpd.crop, with_plate),
    ):
        row(name, [milliseconds(lambda pair, call=call: call(*pair), some, 3, prepare) for some in frames])
    heading("ms for a frame, RGB", SIZES)
    for read in False, True:
        row(f"Detector(read={read}).detect", [milliseconds(lpd.Detector(read=read).detect, some, 3) for some in frames])


def command(folder):
    heading("ms for a JPEG, by the command", SIZES)
    (folder / "known.csv").write_text("".join(f"AB-{number:05},Owner {number}\n" for number in range(10000)))
    for options in (), ("--read",), ("--allow", folder / "known.csv"), ("--crops", folder), ("--draw", folder):
        each = partial(command_on_pictures, options=options)
        row(options[0] if options else "alone", [each(scenes.ordinary(size)[::2]) for size in SIZES], 1)
    for option in "--explain", "--aim":
        row(option, [command_on_pictures(scenes.ordinary(size)[:1], (option, folder), 1) for size in SIZES], 0)


if __name__ == "__main__":
    print(f"Frames: {scenes.SOURCE}")
    calls()
    with tempfile.TemporaryDirectory() as scratch:
        command(Path(scratch))
