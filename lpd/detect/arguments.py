"""The command's options."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from ..commands import add_model_options
from ..zones import Zone


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m lpd.detect",
        description="Finds licence plates, and writes a line of JSON for each picture.",
        epilog="Exit status: 0, plates or not; 1 if any input failed (the others are still done); 2 for usage.",
    )
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="a picture, or a folder of them at any depth")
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
    parser.add_argument("--draw", type=Path, metavar="DIR", help="save each picture with its plates and zones drawn")
    parser.add_argument("--crops", type=Path, metavar="DIR", help="save each plate, straightened")
    parser.add_argument("--explain", type=Path, metavar="DIR", help="save each stage of the search as a picture")
    return parser.parse_args()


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
