"""python -m lpd.train: labelled folders in, a model file out."""

from __future__ import annotations

import argparse
import importlib
import math
from pathlib import Path

from .._cli.commands import run
from .._io.files import write_atomically
from ..detector import Detector
from ..errors import Error, LabelError, OptionError
from ..labels import Picture, read_folder
from ..model import read_model
from ..reading import Reader
from .records import MAGIC

METHODS = ("cascade", "texture", "columns", "reader")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m lpd.train", description="Trains a plate model.")
    add = parser.add_argument
    add("data", nargs="+", type=Path, metavar="DATA", help="COCO, Pascal VOC or YOLO folders, or plate-free pictures")
    add("--method", choices=METHODS, default="cascade", help="(default %(default)s)")
    add("--output", type=Path, required=True, metavar="FILE", help="the model; FILE.training/ gets the report")
    add("--val", nargs="+", type=Path, default=[], metavar="DATA", help="folders to choose the threshold and report on")
    add("--from", dest="base", metavar="MODEL", help="adapt this cascade or reader model instead of starting afresh")
    add("--loose", nargs="+", type=Path, default=[], metavar="DATA", help="folders whose boxes are not tight")
    add("--seed", type=int, default=0, help="(default %(default)s)")
    add("--effort", type=float, default=1, help="scales the samples, and so the time (default %(default)s)")
    return parser.parse_args()


def check_arguments(args: argparse.Namespace) -> None:
    if args.seed < 0 or not 0 < args.effort < math.inf:
        raise OptionError("--seed cannot be negative, and --effort must be over 0")
    if args.base and args.method == "reader":
        Reader(args.base)
    elif args.base and (args.method != "cascade" or Detector(args.base).method != "cascade"):
        raise OptionError("--from adapts cascade models only, or readers with --method reader")
    if args.output.is_dir():
        raise OptionError(f"--output {args.output} is a folder: give a file name")
    if args.output.exists() and not _is_replaceable(args.output):
        raise OptionError(f"--output {args.output} exists and is not a model, so it will not be replaced")


def _is_replaceable(path: Path) -> bool:
    """A model or an empty file. A device or a pipe has no size either."""
    return path.is_file() and (not path.stat().st_size or read_model(path).startswith(MAGIC))


def check_loose(folders: list[Path], pictures: tuple[Picture, ...]) -> None:
    """The trainers know a loose box by the folder that its picture is in."""
    homes = {home.resolve() for home in {picture.path.parent for picture in pictures}}
    for folder in folders:
        if not any(home.is_relative_to(folder.resolve()) for home in homes):
            raise OptionError(f"--loose {folder} is not a folder that holds pictures of DATA or --val")


def read_each(folders: list[Path]) -> list[tuple[Picture, ...]]:
    return [tuple(read_folder(folder.resolve())) for folder in folders]


def main() -> int:
    args = parse_arguments()
    check_arguments(args)
    sets = read_each(args.data)
    pictures, val = sum(sets, ()), sum(read_each(args.val), ())
    check_loose(args.loose, pictures + val)
    shared = {picture.path for picture in pictures} & {picture.path for picture in val}
    if shared:
        raise LabelError(f"{min(shared)} is in both DATA and --val, which would flatter the report")
    reads = args.method == "reader"
    if reads and args.base and not any(label.text for picture in pictures for label in picture.labels):
        raise LabelError('no label in DATA has a text: give each COCO annotation a "text", such as "AB123CD"')
    if not args.base and not reads and not any(not label.ignored for picture in pictures for label in picture.labels):
        raise LabelError("DATA holds no labelled plate. To adapt a model to plate-free pictures, add --from cascade")
    try:
        trainer = importlib.import_module(f"lpd.train.{args.method}.trainer")
        from .guards import refuse_forgetful_model, refuse_unlabelled_plates
        from .job import Job, say
        from .report import write_report
    except ModuleNotFoundError as error:
        raise Error(f"training needs {error.name}: install lpd with its `train` extra") from None

    base = read_model(args.base) if args.base else None
    if base and not reads:
        for path, own in zip(args.data, sets):
            refuse_unlabelled_plates(Detector(base), own, path)

    folder = args.output.with_name(args.output.name + ".training")
    folder.mkdir(parents=True, exist_ok=True)
    loose = tuple(path.resolve() for path in args.loose)
    job = Job(pictures, val, folder / "checkpoints", args.seed, args.effort, loose, base)
    model = trainer.train(job)
    # A model that the core refuses must not replace a good one.
    detector = Detector(read=model) if reads else Detector(model)
    if base and not reads:
        refuse_forgetful_model(Detector(base), detector, pictures, val)
    write_atomically(args.output, model)
    say(f"wrote {args.output}, {len(model)} bytes")
    print((trainer.write_report if reads else write_report)(model, job, folder))
    return 0


if __name__ == "__main__":
    run(main)
