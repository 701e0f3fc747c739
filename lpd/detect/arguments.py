"""The command's options."""

from __future__ import annotations

import argparse
import math
import re
import sys
from functools import partial
from pathlib import Path
from typing import NoReturn

from .._cli.commands import add_model_options
from .._io.addresses import STANDARD_INPUT, is_device, is_url, is_video
from .._io.passwords import hide_secrets
from ..frames import FORMATS
from ..zones import Zone


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(hide_secrets(message, *sys.argv[1:]))


def parse_arguments() -> argparse.Namespace:
    parser = Parser(
        prog="python -m lpd.detect",
        description="Finds licence plates, and writes a line of JSON for each picture, frame or event.",
        epilog="Exit status: 0, plates or not; 1 if any input failed (the others are still done); 2 for usage.",
    )
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="a picture, a folder of them, a video, an RTSP or HTTP URL, /dev/videoN, or - for standard input",
    )
    add_model_options(parser)
    parser.add_argument("--max-size", type=float, metavar="PX", help="the largest plate (default: no limit)")
    for flag, exclude, purpose in (
        ("--zone", False, "search only here: a polygon, or a rectangle's two corners, in fractions of the frame"),
        ("--exclude", True, "report nothing here"),
    ):
        parser.add_argument(
            flag,
            dest="zones",
            action="append",
            default=[],
            type=partial(parse_zone, exclude=exclude),
            metavar="[NAME=]X,Y,X,Y,...",
            help=f"{purpose}; may be repeated",
        )
    parser.add_argument("--draw", type=folder, metavar="DIR", help="save each picture with its plates and zones drawn")
    parser.add_argument("--crops", type=folder, metavar="DIR", help="save each plate, straightened")
    parser.add_argument("--explain", type=folder, metavar="DIR", help="save each stage of the search as a picture")
    parser.add_argument("--benchmark", action="store_true", help="time this box, on your pictures or on a sample")
    add_video_options(parser)
    args = parser.parse_args()
    if not (args.inputs or args.benchmark):
        parser.error("give at least one INPUT")
    if args.benchmark and any(map(is_video, args.inputs)):
        parser.error("--benchmark is for pictures; with --events, a camera's status lines give its frame rate")
    if len(args.inputs) > 1 and any(is_url(name) or is_device(name) for name in args.inputs):
        parser.error("a camera never ends, so it must be the only input: run one lpd for each")
    if args.explain and any(map(is_video, args.inputs)):
        parser.error("--explain is for pictures: save a frame of the video, and give that")
    if (args.raw or args.live) and args.inputs != [STANDARD_INPUT]:
        parser.error("--raw and --live describe standard input: give - as the only input")
    return args


def add_video_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("video").add_argument
    add("--events", action="store_true", help="write an enter and a leave for each passage, not a line for each frame")
    add("--fps", type=positive, metavar="N", help="search at most this many frames a second")
    add("--status", type=positive, default=10, metavar="S", help="seconds between status events (default %(default)s)")
    add(
        "--keep",
        type=positive,
        default=1000,
        metavar="MB",
        help="the most to keep in --crops and in --draw; lpd's oldest files go first (default %(default)s)",
    )
    add("--raw", type=parse_raw, metavar="FORMAT:WxH[@FPS]", help="standard input is raw frames, not YUV4MPEG2")
    add("--live", action="store_true", help="standard input is a camera: take the newest frame and drop the rest")


def folder(text: str) -> Path:
    if not text or "://" in text:
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder on this computer")
    return Path(text)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def parse_raw(text: str) -> tuple[str, int, int, float]:
    parts = re.fullmatch(r"(\w+):(\d+)x(\d+)(?:@(.+))?", text)
    if not parts or parts[1] not in FORMATS:
        raise argparse.ArgumentTypeError(f"{text!r} is not like i420:1280x720@25, with one of {', '.join(FORMATS)}")
    return parts[1], int(parts[2]), int(parts[3]), positive(parts[4] or "25")


def parse_zone(text: str, exclude: bool) -> Zone:
    name, _, coordinates = text.rpartition("=")
    try:
        numbers = [float(number) for number in coordinates.replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) < 4 or len(numbers) % 2:
        raise argparse.ArgumentTypeError(f"{text!r} is not two or more X,Y pairs, such as lane=0,0.5,0.6,1")
    points = list(zip(numbers[::2], numbers[1::2]))
    if len(points) == 2:
        (left, top), (right, bottom) = points
        points = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return Zone(name or ("excluded" if exclude else "zone"), points, exclude)
