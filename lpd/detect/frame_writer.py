"""Saves a video's crops, snapshots and drawn frames. A failure is reported, and the search goes on."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta, timezone
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from .._cli.commands import explain
from .._io.addresses import STANDARD_INPUT, is_url
from .._io.encoding import encode
from .._io.passwords import shown
from ..plates import Plate
from ..tracker import Event
from ..video.feed import Feed
from ..video.frames import Frame
from ..zones import Zone
from .output import CROP_BYTES, Record, slug
from .store import Store


def source_name(name: str, args: argparse.Namespace) -> str:
    """What a video's files are named after."""
    if is_url(name):
        return slug(args.name or urlsplit("//" + shown(name).split("://")[1].rpartition("@")[2]).netloc)
    stem = "" if name == STANDARD_INPUT else Path(name).stem
    return slug("-".join(filter(None, (args.name, stem))) or "stdin")


class FrameWriter:
    def __init__(self, name: str, args: argparse.Namespace, zones: Sequence[Zone], feed: Feed) -> None:
        folders, age = {"drawing": args.draw, "crop": args.crops, "snapshot": args.snapshots}, args.keep_days
        stores = {folder: Store(folder, args.keep * 1e6, age and age * 86400) for folder in folders.values() if folder}
        self._stores = {key: stores[folder] for key, folder in folders.items() if folder}
        self._name, self._zones, self._feed, self._publishes = source_name(name, args), zones, feed, bool(args.publish)
        self._run, self._started = os.urandom(4).hex(), False
        self.wants_crops = bool(args.crops or args.publish)

    def add_frame(self, record: Record, frame: Frame, plates: list[Plate]) -> None:
        """Draws the first frame, for its zones, and each one that has a plate."""
        first, self._started = not self._started, True
        if plates or first:
            stem = self._stem(frame, f"frame{frame.number}-{self._run}")
            with _reported(record):
                self._draw(record, stem, frame, plates)
                for number, plate in enumerate(plates if self.wants_crops else (), 1):
                    self._crop(record["plates"][number - 1], f"{stem}-plate{number}", frame, frame.picture.crop(plate))

    def add_zones(self, frame: Frame) -> None:
        """Draws the first frame that it is given."""
        if not self._started:
            record: Record = {}
            self.add_frame(record, frame, [])
            if record:
                print(f"lpd: {record.get('error') or 'the first frame is ' + record['drawing']}", file=sys.stderr)

    def add_event(self, record: Record, event: Event, frame: Frame) -> None:
        """`frame` is the one that shows the event's plate."""
        stem = self._stem(frame, f"{event.kind}-{event.track.partition('-')[2]}")
        with _reported(record):
            if event.crop is not None:
                self._crop(record, stem, frame, event.crop)
            if event.kind in ("enter", "read"):
                self._draw(record, stem, frame, [event.plate])
            elif event.kind in ("leave", "miss") and "snapshot" in self._stores:
                self._save(record, "snapshot", stem, ".jpg", encode(frame.picture.pixels(), ".jpg"))

    def expire(self) -> None:
        for store in self._stores.values():
            try:
                store.expire()
            except OSError as error:
                print(f"lpd: cannot delete {explain(error)}", file=sys.stderr)

    def _stem(self, frame: Frame, what: str) -> str:
        """A camera's frame is named by the clock, and a recording's by its place in it."""
        if self._feed.live:
            seen = datetime.now(timezone.utc) - timedelta(seconds=self._feed.clock() - frame.arrival)
            when = f"{seen:%Y%m%dT%H%M%S}.{seen.microsecond // 1000:03}Z"
        else:
            minutes, milliseconds = divmod(round(frame.time * 1000), 60_000)
            when = f"{minutes // 60:02}h{minutes % 60:02}m{milliseconds / 1000:06.3f}s"
        return f"{self._name}-{when}-{what}"

    def _draw(self, record: Record, stem: str, frame: Frame, plates: list[Plate]) -> None:
        if "drawing" in self._stores:
            from .._io.drawing import draw_plates  # fonts take memory that most gates need not spend

            drawing = draw_plates(frame.picture.pixels(), plates, self._zones)
            self._save(record, "drawing", stem, ".jpg", encode(drawing, ".jpg"))

    def _crop(self, record: Record, stem: str, frame: Frame, pixels: np.ndarray) -> None:
        data = frame.picture.png(pixels)
        if self._publishes:
            record[CROP_BYTES] = data
        if "crop" in self._stores:
            self._save(record, "crop", stem, ".png", data)

    def _save(self, record: Record, key: str, stem: str, suffix: str, data: bytes) -> None:
        record[key] = str(self._stores[key].save(stem, suffix, data))


@contextmanager
def _reported(record: Record) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        record["error"] = f"cannot save {explain(error)}"
