"""The command's work on a video or a camera."""

from __future__ import annotations

import argparse
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timezone
from typing import Any

from .._cli.commands import explain
from .._io.addresses import STANDARD_INPUT, is_device, is_url
from .._io.passwords import shown
from ..detector import Detector
from ..errors import Error, VideoError
from ..tracker import Event, Tracker
from ..video.feed import End, Feed, Link
from ..video.pipes import resize_pipe
from ..video.service import Service
from ..video.streams import Frame, read_raw, read_y4m
from .output import Record, plate_record, write_record

TICK = 0.2  # seconds between looks at signals and timers while no frame comes
LONGEST_OUTAGE = 60.0  # after a shorter one, a car that is still waiting keeps its passage


def search_video(name: str, detector: Detector, args: argparse.Namespace) -> bool:
    """Writes its lines, and returns whether any was an error. A signal ends the whole command."""
    watch = Watch(name, detector, args)
    with Service() as service:
        try:
            with closing(open_feed(name, args, detector.needs_colour or bool(args.draw or args.crops))) as feed:
                watch.run(feed, service)
        except BrokenPipeError:
            raise
        except (Error, OSError, MemoryError) as error:
            watch.write({"error": explain(error).removeprefix(f"{name}: ")})
        watch.close_passages()
    if service.stop:
        sys.exit(0 if service.stop == signal.SIGTERM else 128 + service.stop)
    return watch.failed


def open_feed(name: str, args: argparse.Namespace, colour: bool) -> Feed:
    is_camera = is_url(name) or is_device(name)
    if (is_camera or args.live) and not args.events:
        resize_pipe(sys.stdout.fileno(), 4096)  # lines that wait in a pipe are delay too
    if name == STANDARD_INPUT or (name.lower().endswith(".y4m") and not is_camera):
        return Feed(read_stream(name, args, colour), colour, args.fps, args.live)
    if not is_camera and not os.path.getsize(name) and os.path.isfile(name):
        raise VideoError("the file is empty")
    return Feed(name, colour, args.fps)


def read_stream(name: str, args: argparse.Namespace, colour: bool) -> Iterator[Frame]:
    piped = name == STANDARD_INPUT
    with open(0 if piped else name, "rb", closefd=not piped) as stream:
        resize_pipe(stream.fileno(), 1 << 20)
        yield from read_raw(stream, *args.raw) if piped and args.raw else read_y4m(stream, colour)


class Watch:
    """Turns what a feed gives into lines."""

    def __init__(self, name: str, detector: Detector, args: argparse.Namespace) -> None:
        self.name, self.detector, self.args = shown(name), detector, args
        self.tracker = Tracker(detector, crops=bool(args.crops)) if args.events else None
        self.failed = self.live = False
        self.time, self.frames, self.delay = 0.0, 0, 0.0
        self.down_since: float | None = None
        self.album = None
        if args.draw or args.crops:
            from .album import Album  # Pillow's drawing modules are slow to import

            self.album = Album(args, detector.zones)

    def run(self, feed: Feed, service: Service) -> None:
        last_status = feed.clock()
        while True:
            item = feed.get(TICK)
            self.live = feed.live
            if service.stop:
                return
            if isinstance(item, End):
                if item.error:
                    raise item.error
                return
            if isinstance(item, Link):
                self.report_link(item)
            elif item:
                self.search(item, feed)
                self.time, self.frames = item.time, self.frames + 1
                self.delay = max(self.delay, feed.clock() - item.time) if feed.live else 0
            service.beat()
            now = feed.clock()
            if self.down_since is not None and now - self.down_since > LONGEST_OUTAGE:
                self.close_passages()
            if self.tracker and now - last_status >= self.args.status:
                self.report_status(feed, now - last_status)
                last_status = now

    def search(self, frame: Frame, feed: Feed) -> None:
        layout: dict[str, Any] = {"format": frame.format, "width": frame.width, "height": frame.height}
        if not self.tracker:
            plates = self.detector.detect(frame.data, **layout)
            record: Record = {"frame": frame.number, "time": round(frame.time, 6)}
            record.update(width=frame.width, height=frame.height, plates=[plate_record(p) for p in plates])
            if self.live:
                record.update(dropped=feed.dropped, delay=round(feed.clock() - frame.time, 3))
            if self.album:
                self.album.add_frame(record, frame, plates)
            self.write(record)
            return
        if self.album:
            self.album.add_zones(frame)
        for event in self.tracker.update(frame.data, frame.time, **layout):
            self.report_passage(event, frame)

    def close_passages(self) -> None:
        for event in self.tracker.finish() if self.tracker else ():
            self.report_passage(event, None)

    def report_passage(self, event: Event, frame: Frame | None) -> None:
        record: Record = {"event": event.kind, "track": event.track, "time": round(event.time, 3)}
        record.update(zone=event.zone, direction=event.direction, **plate_record(event.plate))
        if event.kind == "leave":
            record.update(first_seen=round(event.first_seen, 3), last_seen=round(event.last_seen, 3))
        elif frame:
            record.update(frame=frame.number, width=frame.width, height=frame.height)
        if self.album:
            self.album.add_event(record, event, frame)
        self.write(record)

    def report_link(self, link: Link) -> None:
        self.down_since = None if link.up else link.time
        news = "the camera is up" if link.up else f"the camera is down: {link.cause}"
        print(f"lpd: {self.name}: {news}", file=sys.stderr)
        if self.tracker:
            cause = {} if link.up else {"cause": link.cause}
            self.write({"event": "up" if link.up else "down", "time": round(link.time, 3), **cause})

    def report_status(self, feed: Feed, seconds: float) -> None:
        record: Record = {"event": "status", "time": round(feed.clock() if feed.live else self.time, 3)}
        record.update(fps=round(self.frames / seconds, 2), dropped=feed.dropped, delay=round(self.delay, 3))
        self.frames, self.delay = 0, 0.0
        self.write({**record, "up": self.down_since is None})

    def write(self, record: Record) -> None:
        if self.live:
            record["clock"] = datetime.now(timezone.utc).isoformat(timespec="milliseconds")
        self.failed |= "error" in record
        write_record({"source": self.name, **record})
