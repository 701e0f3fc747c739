"""The command's options."""

from __future__ import annotations

import argparse
import re
import sys
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from .._cli.commands import add_model_options
from .._io.addresses import STANDARD_INPUT, check_unbroken, is_device, is_url, is_video
from .._io.passwords import hide_secrets
from ..barrier import SIDES
from ..errors import check_positive
from ..zones import Zone
from .argument_files import expand

_SOURCE_SETTINGS = "live", "raw", "fps", "aspect", "decoder", "options", "ca", "insecure"
_NOT_WITH_LABELS = ("zones", "max_size", "draw", "crops", "explain", "aim", "benchmark", "publish", "read", "reader")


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
        help="a picture, video, folder, RTSP or HTTP URL, /dev/videoN, - for standard input, or @FILE of arguments",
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
    parser.add_argument("--rotate", type=int, choices=(0, 90, 180, 270), default=0, help="turn each picture clockwise")
    parser.add_argument("--mirror", action="store_true", help="then swap its left and right")
    parser.add_argument("--draw", type=folder, metavar="DIR", help="save each picture with its plates and zones drawn")
    parser.add_argument("--crops", type=folder, metavar="DIR", help="save each plate, straightened")
    parser.add_argument("--explain", type=folder, metavar="DIR", help="save each stage of the search as a picture")
    parser.add_argument("--version", action="store_true", help="name the version, instruction set and model, and exit")
    parser.add_argument("--benchmark", action="store_true", help="time this box, on your pictures or on a sample")
    parser.add_argument("--aim", type=folder, metavar="DIR", help="save a frame with a grid, zones and plates' sizes")
    parser.add_argument("--labels", type=folder, metavar="DIR", help="save varied frames with draft COCO labels")
    parser.add_argument("--jobs", type=count, default=1, metavar="N", help="search N files at once; lines keep order")
    parser.add_argument("--name", help="the camera's name, for each line, saved files and MQTT topics")
    parser.add_argument(
        "--publish",
        action="append",
        metavar="URL",
        help="send each line and its crop to mqtt://, mqtts://, http:// or https:// too; may be repeated",
    )
    parser.add_argument("--allow", type=Path, metavar="FILE", help="read, and name the plates that this file lists")
    add_gate_options(parser)
    add_video_options(parser)
    add_source_options(parser)
    arguments = sys.argv[1:] = expand(sys.argv[1:])  # where messages look for the passwords to hide
    check_unbroken(arguments)
    end = arguments.index("--") if "--" in arguments else len(arguments)  # some Pythons lose it when intermixing
    args = parser.parse_intermixed_args(arguments[:end])
    args.inputs += arguments[end + 1 :]
    args.events |= args.updates or bool(args.snapshots or args.gate or args.log or args.discovery)
    args.read |= bool(args.allow)
    args.options = dict(args.options)
    if conflict := find_conflict(args):
        parser.error(conflict)
    if settings := source_settings(args):
        from ..video.source import make_source

        make_source(STANDARD_INPUT if args.inputs == [STANDARD_INPUT] else "", **settings)  # before any input is done
    return args


def source_settings(args: argparse.Namespace) -> dict[str, Any]:
    """Those of the options for reading video that were given."""
    return {key: value for key in _SOURCE_SETTINGS if (value := getattr(args, key))}


def find_conflict(args: argparse.Namespace) -> str | None:
    if not (args.inputs or args.benchmark or args.version):
        return "give at least one INPUT"
    if args.benchmark and any(map(is_video, args.inputs)):
        return "--benchmark is for pictures; with --events, a camera's status lines give its frame rate"
    if len(args.inputs) > 1 and any(is_url(name) or is_device(name) for name in args.inputs):
        return "a camera never ends, so it must be the only input: run one lpd for each"
    if args.gate and not args.allow:
        return "--gate needs --allow, the list of those to open for"
    if args.relay and not args.gate:
        return "--relay needs --gate front or --gate rear, which decides when to open"
    if args.discovery and not any(map(is_broker, args.publish or ())):
        return "--discovery needs --publish mqtt://..., the broker that Home Assistant uses"
    if args.at and not (args.aim or args.explain):
        return "--at chooses the frame for --aim or --explain"
    if args.labels and (args.events or any(getattr(args, key) for key in _NOT_WITH_LABELS)):
        return "--labels drafts every plate and does nothing else: leave out zones, --max-size and other outputs"
    if args.jobs > 1 and STANDARD_INPUT in args.inputs:
        return "--jobs is for files, not standard input"
    return None


def add_gate_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a barrier").add_argument
    add("--gate", choices=SIDES, help="write open and deny, for a camera that sees this end of an arriving vehicle")
    add(
        "--relay",
        action="append",
        default=[],
        metavar="gpio:N|URL",
        help="pulse this pin, or request this URL, for each open; may be repeated",
    )
    add("--log", type=folder, metavar="DIR", help="keep a CSV file for each day, with a row for each vehicle")
    add("--discovery", action="store_true", help="appear in Home Assistant, through the broker that --publish names")


def add_video_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("video").add_argument
    add("--events", action="store_true", help="write an enter and a leave for each passage, not a line for each frame")
    add("--updates", action="store_true", help="write view, stop, zone and miss events too")
    add(
        "--snapshots",
        type=folder,
        metavar="DIR",
        help="save the whole frame of each passage's best view, and of a miss",
    )
    add("--fps", type=positive, metavar="N", help="search at most this many frames a second")
    add("--at", type=seconds, default=0, metavar="S", help="the second whose frame --aim and --explain take")
    add("--status", type=positive, default=10, metavar="S", help="seconds between status events (default %(default)s)")
    add(
        "--keep",
        type=positive,
        metavar="MB",
        help="the most to keep in each folder of saved pictures; lpd's oldest go first (default for video: 1000)",
    )
    add("--keep-days", type=positive, metavar="D", help="delete those pictures, and the log, when they are this old")


def add_source_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading video").add_argument
    add("--raw", type=parse_raw, metavar="FORMAT:WxH[@FPS]", help="standard input is raw frames")
    add("--live", action="store_true", help="standard input is a camera: drop frames rather than fall behind")
    add("--aspect", type=ratio, metavar="W:H", help="the picture's true shape, for a stream that does not state it")
    add("--decoder", metavar="NAME", help="a hardware decoder, such as h264_v4l2m2m, h264_qsv or cuda")
    add(
        "--option",
        dest="options",
        type=parse_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="an FFmpeg option for the device, format or decoder, such as video_size=1280x720; may be repeated",
    )
    add("--ca", metavar="FILE", help="trust these certificates, for the camera, --publish and --relay")
    add("--insecure", action="store_true", help="do not check the camera's certificate")


def is_broker(url: str) -> bool:
    return url.lower().startswith("mqtt")


def folder(text: str) -> Path:
    if not text or "://" in text:
        raise argparse.ArgumentTypeError(f"{text!r} is not a folder on this computer")
    return Path(text)


def positive(text: str) -> float:
    check_positive(value=float(text))  # argparse takes its error for a bad value
    return float(text)


def seconds(text: str) -> float:
    return float(text) and positive(text)


def count(text: str) -> int:
    positive(text)
    return int(text)


def ratio(text: str) -> float:
    width, _, height = text.partition(":")
    return positive(width) / positive(height or "1")


def parse_option(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise argparse.ArgumentTypeError(f"{text!r} is not like video_size=1280x720")
    return key.lstrip("-"), value


def parse_raw(text: str) -> tuple[str, int, int, float]:
    parts = re.fullmatch(r"(\w+):(\d+)x(\d+)(?:@(.+))?", text)
    if not parts:
        raise argparse.ArgumentTypeError(f"{text!r} is not like i420:1280x720@25")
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
