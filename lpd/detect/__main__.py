"""python -m lpd.detect"""

from __future__ import annotations

import argparse
from contextlib import closing
from functools import partial

from .. import __version__
from .._cli.commands import explain, run
from .._cli.progress import counted
from .._io.addresses import is_video
from ..detector import Detector
from ..errors import OptionError
from .arguments import parse_arguments
from .inputs import Input, list_inputs
from .output import Output
from .search import search


def main() -> int:
    args = parse_arguments()
    detector = Detector(
        args.model,
        threshold=args.threshold,
        min_size=args.min_size,
        max_size=args.max_size,
        zones=args.zones,
        read=args.reader or args.read,
    )
    if args.version:
        print(version_line(args.model, detector))
        return 0
    folders = [
        folder for folder in (args.draw, args.crops, args.snapshots, args.explain, args.aim, args.labels) if folder
    ]
    inputs = list_inputs(args.inputs, folders, args.events)
    for folder in folders:
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OptionError(f"cannot make the folder {explain(error)}") from None
    output, finished = open_output(args), False
    try:
        if not args.inputs:
            from .benchmark import time_sample

            for timing in time_sample(detector):
                output.write(timing)
        if args.labels:
            from .labelling import draft_labels

            draft_labels(inputs, args, output)
        else:
            (search_at_once if args.jobs > 1 and len(inputs) > 1 else search_in_turn)(inputs, detector, args, output)
        finished = True
    finally:
        output.close(hurry=not finished)
    return int(output.failed and not output.has_no_reader)


def version_line(model: str, detector: Detector) -> str:
    from hashlib import sha256

    digest = sha256(detector._data).hexdigest()[:12]
    about = f"method {detector.method}, threshold {detector.threshold:.3g}, SHA-256 {digest}"
    return f"lpd {__version__}; instruction set {detector.isa}; model {model} ({about})"


def open_output(args: argparse.Namespace) -> Output:
    allowed = None
    if args.allow:
        from .allow_list import AllowList

        allowed = AllowList(args.allow)
    if args.ca:
        from .._io.network import tls_context

        tls_context(args.ca)  # a bad file is a usage error
    if not args.publish or args.aim:  # aiming with a running gate's arguments must not announce it offline
        return Output(args.name, allowed=allowed)
    from .publish import Publisher

    return Output(args.name, [Publisher(url, args.name, args.ca) for url in args.publish], allowed)


def search_in_turn(inputs: list[Input], detector: Detector, args: argparse.Namespace, output: Output) -> None:
    for source in counted(inputs, "pictures"):
        if not source.error and is_video(source.name):
            from .video import serve_video  # pictures need not wait for it to load

            serve_video(source.name, detector, args, output)
        else:
            search(detector, args, source, output.write)
        if output.has_no_reader:
            return


def search_at_once(inputs: list[Input], detector: Detector, args: argparse.Namespace, output: Output) -> None:
    from .jobs import search_in_parallel

    with closing(search_in_parallel(partial(search, detector, args), inputs, args.jobs)) as results:
        for _, records in zip(counted(inputs, "pictures"), results):
            for record in records:
                output.write(record)
            if output.has_no_reader:
                return


if __name__ == "__main__":
    run(main)
