"""python -m lpd.evaluate"""

from __future__ import annotations

import argparse
import json
import math
import sys
from pathlib import Path

from .._cli.commands import add_model_options, run
from .._cli.progress import counted
from ..detector import Detector
from ..labels import read_folder
from . import Tally, evaluate_each, save_worst
from .tally import CURVE_THRESHOLD

# Each figure's heading in the table, and how it is shown.
COLUMNS = {
    "pictures": ("Pictures", "{:d}"),
    "plates": ("Plates", "{:d}"),
    "recall_50": ("R@0.5", "{:.1%}"),
    "recall_70": ("R@0.7", "{:.1%}"),
    "recall_80": ("R@0.8", "{:.1%}"),
    "precision": ("Precision", "{:.1%}"),
    "average_precision": ("AP", "{:.1%}"),
    "false_per_image": ("False/image", "{:.3f}"),
    "milliseconds": ("CPU ms", "{:.2f}"),
    "texts": ("Texts", "{:d}"),
    "read_right": ("Right", "{:.1%}"),
    "read_wrong": ("Wrong", "{:.1%}"),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m lpd.evaluate", description="Scores a model on labelled pictures.")
    parser.add_argument("data", nargs="+", metavar="DATA", help="a COCO, Pascal VOC, YOLO or plate-free folder")
    add_model_options(parser)
    parser.add_argument("--draw", type=Path, metavar="DIR", help="save pictures of the worst misses and false boxes")
    parser.add_argument("--json", action="store_true", help="write a line of JSON for each row of the table")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    working = Detector(args.model, threshold=args.threshold, min_size=args.min_size, read=args.reader or args.read)
    eager = Detector(args.model, threshold=min(CURVE_THRESHOLD, working.threshold), min_size=args.min_size)
    folders = [(name, read_folder(name)) for name in args.data]  # a bad label stops the run before it starts
    rows = []
    total, eager_total = Tally(), Tally()
    for name, pictures in folders:
        tally, eager_tally = evaluate_each([working, eager], counted(pictures, f"in {name}"), args.min_size)
        rows.append((name, figures(tally, eager_tally, working.reads)))
        total, eager_total = total + tally, eager_total + eager_tally
    if len(rows) > 1:
        rows.append(("all", figures(total, eager_total, working.reads)))
    print("\n".join(json.dumps({"data": name, **row}) for name, row in rows) if args.json else table(rows))
    if args.draw:
        for path in save_worst(total, args.draw):
            print(f"lpd: saved {path}", file=sys.stderr)
    return 0


def figures(tally: Tally, eager: Tally, reads: bool) -> dict[str, float | None]:
    recalls = [tally.recall(iou) for iou in (0.5, 0.7, 0.8)]
    values = [tally.pictures, len(tally.targets), *recalls, tally.precision, eager.average_precision]
    values += [tally.false_per_image, tally.milliseconds]
    if reads:
        values += [len(tally.readings), tally.read_right, tally.read_wrong]
    return {key: None if math.isnan(value) else value for key, value in zip(COLUMNS, values)}


def table(rows: list[tuple[str, dict[str, float | None]]]) -> str:
    lines = [["Data", *(COLUMNS[key][0] for key in rows[0][1])]]
    for name, row in rows:
        lines.append([name, *("-" if value is None else COLUMNS[key][1].format(value) for key, value in row.items())])
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]) for name, *cells in lines)


if __name__ == "__main__":
    run(main)
