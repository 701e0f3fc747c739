"""The command's work on a video or a camera."""

from __future__ import annotations

import argparse
import signal
import sys
from contextlib import closing
from datetime import datetime, timezone
from typing import Callable

from .._cli.commands import explain
from .._io.addresses import is_device, is_url
from .._io.passwords import shown
from .._io.pipes import resize_pipe
from ..detector import Detector
from ..errors import Error, OptionError, VideoError
from ..tracker import Event
from ..video.frames import CameraEvent, Frame, Frames
from ..video.source import Source
from ..video.watch import Passages
from .frame_writer import FrameWriter, source_name
from .output import Output, OutputError, Record, Write, plate_record
from .service import Service


def serve_video(name: str, detector: Detector, args: argparse.Namespace, output: Output) -> None:
    """As `search_video`, but a signal closes the open passages before it ends the command."""
    if (is_url(name) or is_device(name) or args.live) and not args.events:
        resize_pipe(sys.stdout.fileno(), 4096)  # lines that wait in a pipe are delay too
    with Service() as service:
        search_video(name, detector, args, output.write, lambda: service.must_stop() or output.has_no_reader)
    if service.signal:
        sys.exit(128 + service.signal if service.signal == signal.SIGINT else 0)


def search_video(
    name: str, detector: Detector, args: argparse.Namespace, write: Write, stop: Callable[[], bool] = bool
) -> None:
    def tick() -> bool:
        if search:
            search.writer.expire()
        return stop()

    search = None
    source = video_source(name, args)
    try:
        with closing(Frames(source, tick)) as frames:
            search = VideoSearch(name, detector, args, frames, write)
            if args.aim or args.explain:
                search.one_frame()
            elif args.events:
                search.passages()
            else:
                search.each_frame()
    except (OutputError, OptionError):
        raise
    except (Error, OSError, MemoryError) as error:
        write({"source": shown(name), "error": explain(error)})


def video_source(name: str, args: argparse.Namespace) -> Source:
    return Source(name, **{key: getattr(args, key) for key in Source._fields[1:]})


def report_link(shown_name: str, cause: str | None) -> None:
    print(f"lpd: {shown_name}: the camera is {f'down: {cause}' if cause else 'up'}", file=sys.stderr)


class VideoSearch:
    """Turns a source's frames into lines."""

    def __init__(self, name: str, detector: Detector, args: argparse.Namespace, frames: Frames, write: Write) -> None:
        self.name, self.detector, self.args, self.frames = shown(name), detector, args, frames
        self.writer, self._write = FrameWriter(name, args, detector.zones, frames.feed), write

    def one_frame(self) -> None:
        """Searches the frame at --at as a picture."""
        from .picture import search_frame

        for item in self.frames:
            if isinstance(item, Frame) and item.time > self.args.at - 0.001:
                record, stem = _place(item), f"{source_name(self.name, self.args)}-frame{item.number}"
                self.write(search_frame(item.picture.pixels(), stem, self.detector, self.args, record))
                return
            if isinstance(item, CameraEvent) and item.cause:
                raise VideoError(item.cause)
        raise VideoError(f"it ends before {self.args.at:g} s")

    def each_frame(self) -> None:
        feed = self.frames.feed
        for item in self.frames:
            if isinstance(item, Frame):
                plates = self.detector.detect(**item.picture.searched(self.detector.needs_colour))
                record = {**_place(item), "plates": [plate_record(plate) for plate in plates]}
                if feed.live:
                    record.update(dropped=self.frames.dropped, delay=round(feed.clock() - item.arrival, 3))
                self.writer.add_frame(record, item, plates)
                self.write(record)
            elif item:
                report_link(self.name, item.cause)

    def passages(self) -> None:
        args = self.args
        passages = Passages(self.detector, self.writer.wants_crops, args.updates or bool(args.snapshots), args.status)
        for event in passages.follow(self.frames):
            if isinstance(event, Frame):
                self.writer.add_zones(event)
            elif isinstance(event, CameraEvent):
                self.report_camera(event)
            elif args.updates or event.kind in ("enter", "read", "leave", "miss"):
                self.report_passage(event)

    def report_passage(self, event: Event) -> None:
        record: Record = {"event": event.kind, "track": event.track, "time": round(event.time, 3)}
        record.update(zone=event.zone, direction=event.direction, **plate_record(event.plate))
        if event.kind in ("leave", "miss"):
            record.update(first_seen=round(event.first_seen, 3), last_seen=round(event.last_seen, 3))
        record = {**_place(event.tag), **record}
        self.writer.add_event(record, event, event.tag)
        if self.args.updates or event.kind != "miss":
            self.write({"event": event.kind, **record})

    def report_camera(self, event: CameraEvent) -> None:
        record: Record = {"event": event.kind, "time": round(event.time, 3)}
        if event.kind == "status":
            record.update(fps=round(event.fps, 2), dropped=event.dropped, delay=round(event.delay, 3), up=event.up)
        else:
            report_link(self.name, event.cause)
        self.write({**record, "cause": event.cause} if event.cause else record)

    def write(self, record: Record) -> None:
        if self.frames.feed.live:
            record["clock"] = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        self._write({"source": self.name, **record})


def _place(frame: Frame) -> Record:
    width, height = frame.picture.size()
    return {"frame": frame.number, "time": round(frame.time, 6), "width": width, "height": height}
