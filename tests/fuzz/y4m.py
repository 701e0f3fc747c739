"""Any bytes give frames that the detector takes, or an lpd.Error."""

import io
import sys
from contextlib import suppress
from pathlib import Path

import atheris

import lpd
from lpd.frames import image_view

with atheris.instrument_imports(include=["lpd"]):
    from lpd.video.streams import read_y4m

LAYOUTS = {"420jpeg": 131, "mono": 81, "422": 171, "444alpha": 324, "411": 135, "420p10": 262, "mono16": 162}


def check(data):
    for colour in False, True:
        with suppress(lpd.VideoError, lpd.FrameError):
            frames = list(read_y4m(io.BytesIO(data), colour))
            try:
                assert all(image_view(f.data, f.format, f.width, f.height) and 0 <= f.time < 1e30 for f in frames)
            except lpd.Error as error:
                raise AssertionError("the reader gave a frame that cannot be searched") from error


if __name__ == "__main__":
    for layout, size in LAYOUTS.items():
        header = f"YUV4MPEG2 W9 H9 F30000:1001 Ip A1:1 C{layout} XCOLORRANGE=LIMITED\n"
        Path(sys.argv[1], layout).write_bytes(header.encode() + 2 * (b"FRAME\n" + bytes(size)))
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
