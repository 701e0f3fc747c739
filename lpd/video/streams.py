"""Frames from a stream of bytes: YUV4MPEG2, or raw."""

from __future__ import annotations

import io
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import VideoError
from ..frames import FORMATS, check_size

MAGIC = b"YUV4MPEG2"
_USUAL_RATE = 25.0
_LONGEST_LINE = 4096
_COLOUR = re.compile(r"(mono|411|420|422|444)(?:jpeg|mpeg2|paldv|(alpha)|p?(9|1[0-6]))?")
_CHROMA_STEPS = {"411": (4, 1), "420": (2, 2), "422": (2, 1), "444": (1, 1)}  # across and down


class Frame(NamedTuple):
    data: np.ndarray  # flat bytes
    format: str
    width: int
    height: int
    number: int  # from 0
    time: float  # seconds


def read_y4m(stream: io.BufferedIOBase, colour: bool = False) -> Iterator[Frame]:
    """Grey frames, or with `colour` I420 if the stream has it. Any bytes at all give frames or an lpd.Error."""
    header = stream.readline(_LONGEST_LINE)
    if not header:
        raise VideoError("the input is empty")
    if not header.startswith(MAGIC + b" "):
        raise VideoError("not YUV4MPEG2. For raw frames, give their format and size with --raw")
    tags = {tag[0]: tag[1:] for tag in header.decode("latin-1").split()[1:]}
    size = re.fullmatch(r"([0-9]{1,9}) ([0-9]{1,9})", f"{tags.get('W')} {tags.get('H')}")
    rate = re.fullmatch(r"([0-9]{1,18}):([0-9]{1,18})", tags.get("F", "0:0"))
    layout = _COLOUR.fullmatch(tags.get("C", "420"))
    if not (header.endswith(b"\n") and size and rate and layout):
        raise VideoError(f"the YUV4MPEG2 header lacks a sound size, rate or colour space: {header[:100]!r}")
    width, height = map(int, size.groups())
    check_size(width, height)
    period = int(rate[2]) / int(rate[1]) if int(rate[1]) and int(rate[2]) else 1 / _USUAL_RATE
    steps, bits = _CHROMA_STEPS.get(layout[1]), int(layout[3] or 8)
    chroma = (2, -(-height // steps[1]), -(-width // steps[0])) if steps else (0, 0, 0)
    luma, chroma_size = width * height, chroma[0] * chroma[1] * chroma[2]
    samples = luma * (2 if layout[2] else 1) + chroma_size
    for number in itertools.count():
        marker = stream.readline(_LONGEST_LINE)
        if not marker and number:
            return
        if not re.fullmatch(rb"FRAME( .*)?\n", marker):
            raise VideoError(f"the video is cut off or damaged at frame {number}")
        data = _read_frame(stream, samples * (2 if bits > 8 else 1), number)
        if bits > 8:
            data = np.minimum(data.view("<u2") >> (bits - 8), 255).astype(np.uint8)
        if not (colour and steps):
            yield Frame(data[:luma], "gray", width, height, number, number * period)
            continue
        if steps != (2, 2):
            planes = data[luma : luma + chroma_size].reshape(chroma)[:, :: 2 // steps[1]]
            data = np.concatenate([data[:luma], planes[..., np.arange(0, width, 2) // steps[0]].ravel()])
        yield Frame(data, "i420", width, height, number, number * period)


def read_raw(stream: io.BufferedIOBase, format: str, width: int, height: int, rate: float) -> Iterator[Frame]:
    check_size(width, height)
    chroma = 2 * ((width + 1) // 2) * ((height + 1) // 2) if format in ("i420", "nv12") else 0
    for number in itertools.count():
        first = stream.read(1)
        if not first and number:
            return
        if not first:
            raise VideoError("the input is empty")
        data = _read_frame(stream, width * height * FORMATS[format][1] + chroma, number, first)
        yield Frame(data, format, width, height, number, number / rate)


def _read_frame(stream: io.BufferedIOBase, size: int, number: int, start: bytes = b"") -> np.ndarray:
    data = np.empty(size, np.uint8)  # its pages are not touched until bytes arrive
    data.data[: len(start)] = start
    filled = len(start) + stream.readinto(data.data[len(start) :])
    if filled < size:
        raise VideoError(f"the video is cut off: frame {number} has {filled} of its {size} bytes")
    return data
