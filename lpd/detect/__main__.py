"""python -m lpd.detect: turns its arguments into a search and sinks, and gives them the inputs."""

from __future__ import annotations

import argparse
import sys
from contextlib import closing

from .. import __version__, gate
from .._cli import progress
from .._cli.commands import run
from .._io.addresses import is_device, is_url, is_video
from .._io.files import make_folder
from .._io.pipes import resize_pipe
from ..barrier import Barrier
from ..detector import Detector
from ..diagnose import Diagnosis
from ..gate.lines import JsonLines
from ..gate.reports import Report
from ..gate.sinks import Sink, Sinks
from ..turning import Orientation
from .arguments import is_broker, parse_arguments, source_settings
from .inputs import Input, list_inputs
from .search import Search


class Console(JsonLines):
    def put(self, report: Report) -> None:
        progress.clear()
        super().put(report)


def main() -> int:
    args = parse_arguments()
    detector = Detector(
        args.model,
        threshold=args.threshold,
        min_size=args.min_size,
        max_size=args.max_size,
        zones=Barrier(args.gate, tuple(args.zones)).searched if args.gate and args.explain else args.zones,
        read=args.reader or args.read,
        allow=gate.AllowList(args.allow) if args.allow else None,
    )
    if args.version:
        print(version_line(args.model, detector))
        return 0
    folders = list(filter(None, (args.draw, args.crops, args.snapshots, args.explain, args.aim, args.labels, args.log)))
    inputs = list_inputs(args.inputs, folders, args.events)
    for folder in filter(None, (args.explain, args.aim, args.labels)):
        make_folder(folder)
    search = make_search(args, detector)
    pictures, outlets = picture_sinks(args), outlet_sinks(args)
    console, in_parallel = Console(essential=not outlets), args.jobs > 1 and len(inputs) > 1
    with Sinks([*([] if in_parallel else pictures), *outlets, console]) as sinks:
        if not args.inputs:
            from ..diagnose.benchmark import time_sample

            for timing in time_sample(detector):
                report = Report("sample")
                report.camera, report.more = args.name, timing
                sinks.put(report)
        elif args.labels:
            from ..labels.picking import FramePicker
            from .labelling import draft_labels

            draft_labels(inputs, FramePicker(args.labels, args.model, args.threshold, args.min_size), search, sinks)
        elif in_parallel:
            search_at_once(inputs, search, pictures, args.jobs, sinks, console)
        else:
            search_in_turn(inputs, search, sinks, console)
    return int(sinks.failed and not console.has_no_reader)


def version_line(model: str, detector: Detector) -> str:
    from hashlib import sha256

    digest = sha256(detector._data).hexdigest()[:12]
    about = f"method {detector.method}, threshold {detector.threshold:.3g}, SHA-256 {digest}"
    return f"lpd {__version__}; instruction set {detector.isa}; model {model} ({about})"


def make_search(args: argparse.Namespace, detector: Detector) -> Search:
    diagnosis, orientation = Diagnosis(args.benchmark, args.explain, args.aim), Orientation(args.rotate, args.mirror)
    follows = args.events and not (args.aim or args.explain)  # so that a gate's own arguments can be diagnosed
    events = {"updates": args.updates, "gate": args.gate, "status": args.status} if follows else None
    return Search(detector, args.name, orientation, source_settings(args), events, diagnosis, args.at)


def picture_sinks(args: argparse.Namespace) -> list[Sink]:
    folders = {"crops": args.crops, "drawings": args.draw, "snapshots": args.snapshots}
    return [gate.Pictures(**folders, keep=args.keep, keep_days=args.keep_days)] if any(folders.values()) else []


def outlet_sinks(args: argparse.Namespace) -> list[Sink]:
    """Those that reach beyond this run."""
    if args.ca:
        from .._io.network import tls_context

        tls_context(args.ca)  # a bad file is a usage error
    if args.aim or (args.explain and args.events):  # a running gate's arguments must not announce it offline
        return []
    sinks: list[Sink] = [gate.Relay(address, ca=args.ca) for address in args.relay]
    sinks += [gate.Log(args.log, keep=args.keep, keep_days=args.keep_days)] if args.log else []
    for url in args.publish or ():
        if is_broker(url):
            sinks.append(gate.Mqtt(url, args.name, discovery=args.discovery, ca=args.ca))
        else:
            sinks.append(gate.Webhook(url, ca=args.ca))
    return sinks


def search_in_turn(inputs: list[Input], search: Search, sinks: Sinks, console: Console) -> None:
    for source in progress.counted(inputs, "pictures"):
        if not source.error and is_video(source.name):
            serve_video(source, search, sinks, console)
        else:
            search(source, sinks)
        if console.has_no_reader:
            return


def serve_video(source: Input, search: Search, sinks: Sinks, console: Console) -> None:
    """A signal closes the open passages before it ends the command."""
    from ..gate.service import Service

    if (is_url(source.name) or is_device(source.name) or search.settings.get("live")) and not search.events:
        resize_pipe(sys.stdout.fileno(), 4096)  # lines that wait in a pipe are delay too
    with Service() as service:
        search(source, sinks, lambda: service.must_stop() or console.has_no_reader)
    service.exit_if_stopped()


def search_at_once(
    inputs: list[Input], search: Search, pictures: list[Sink], jobs: int, sinks: Sinks, console: Console
) -> None:
    from ..gate.service import Service
    from .jobs import Work, search_in_parallel

    work = Work(search, pictures, sinks.wants_crops)
    with Service() as service, closing(search_in_parallel(work, inputs, jobs, service.must_stop)) as results:
        for _, reports in zip(progress.counted(inputs, "pictures"), results):
            for report in reports:
                sinks.put(report)
            if console.has_no_reader:
                return
    service.exit_if_stopped(is_success=any(is_video(source.name) for source in inputs))


if __name__ == "__main__":
    run(main)
