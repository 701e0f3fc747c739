"""A video or a camera in, reports out."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, timedelta, timezone
from typing import Any, Callable

from .._io.passwords import shown
from ..detector import Detector
from ..errors import check_positive
from ..tracker import Event
from ..video.frames import CameraEvent, Frame, Frames
from ..video.source import make_source
from ..video.watch import Passages
from .names import video_stem
from .reports import CameraReport, PassageReport, PlatesReport, Report, Shot
from .sinks import Sinks

_UPDATES = "view", "stop", "zone"
_log = logging.getLogger(__name__)


class Camera:
    """A source as `lpd.watch` takes it, with the same `settings`, and a `name` for its reports and saved files."""

    def __init__(
        self,
        source: str | os.PathLike[str],
        detector: Detector | None = None,
        *,
        name: str | None = None,
        updates: bool = False,
        gate: str | None = None,
        status: float = 10,
        **settings: Any,
    ) -> None:
        check_positive(status=status)
        self._source, self._detector = make_source(source, **settings), detector or Detector()
        self._name, self._updates, self._status, self._gate = name, updates, status, gate
        self._shown, self._stem = shown(self._source.name), video_stem(self._source.name, name)

    def follow(self, sinks: Sinks, stop: Callable[[], object] = bool) -> None:
        """Reports each passage's events, until the source ends or `stop()` is true."""
        updates = self._updates or sinks.wants_misses
        passages = Passages(self._detector, sinks.wants_crops, updates, self._status, self._gate)
        with self._frames(sinks, stop) as frames:
            is_first = True
            for item in passages.follow(frames):  # no variable here may hold a frame, which is a megabyte or more
                if isinstance(item, CameraEvent):
                    log_link(self._shown, item)
                    sinks.put(self._signed(self._health(item), frames))
                elif isinstance(item, list):
                    sinks.put(*(self._passage(e, frames) for e in item if self._updates or e.kind not in _UPDATES))
                elif is_first:
                    is_first = False
                    sinks.put(self._first(item, frames))

    def search(self, sinks: Sinks, stop: Callable[[], object] = bool) -> None:
        """Reports each frame's plates, and follows none."""
        with self._frames(sinks, stop) as frames:
            for item in frames:
                if isinstance(item, Frame):
                    plates = self._detector.detect(**item.picture.searched(self._detector.needs_colour))
                    report = self._signed(PlatesReport(self._shown, self._shot(item, frames), plates), frames)
                    if frames.feed.live:
                        report.more.update(dropped=frames.dropped, delay=round(frames.feed.clock() - item.arrival, 3))
                    sinks.put(report)
                elif item:
                    log_link(self._shown, item)

    @contextmanager
    def _frames(self, sinks: Sinks, stop: Callable[[], object]) -> Iterator[Frames]:
        def tick() -> object:
            sinks.tick()
            return stop()

        with closing(Frames(self._source, tick)) as frames:
            yield frames

    def _first(self, frame: Frame, frames: Frames) -> Report:
        """It is only for a drawing of the zones."""
        report = PlatesReport(self._shown, self._shot(frame, frames), [])
        report.is_quiet = True
        return self._signed(report, frames)

    def _health(self, event: CameraEvent) -> Report:
        report, allow = CameraReport(self._shown, event), self._detector._allow
        if event.kind == "status" and allow:
            report.more["listed"] = allow.current()._listed
            if error := getattr(allow, "error", None):
                report.more["list_error"] = error
        return report

    def _passage(self, event: Event, frames: Frames) -> Report:
        report = PassageReport(self._shown, self._shot(event.tag, frames), event._replace(tag=None))
        report.is_quiet = event.kind == "miss" and not self._updates
        if frames.feed.live:
            report.arrival = time.monotonic() - (frames.feed.clock() - event.tag.arrival)
        return self._signed(report, frames)

    def _shot(self, frame: Frame, frames: Frames) -> Shot:
        """A camera's frame is named by the clock, and a recording's by its place in it."""
        if frames.feed.live:
            seen = datetime.now(timezone.utc) - timedelta(seconds=frames.feed.clock() - frame.arrival)
            when = f"{seen:%Y%m%dT%H%M%S}.{seen.microsecond // 1000:03}Z"
        else:
            minutes, milliseconds = divmod(round(frame.time * 1000), 60_000)
            when = f"{minutes // 60:02}h{minutes % 60:02}m{milliseconds / 1000:06.3f}s"
        stem, zones = f"{self._stem}-{when}", self._detector.zones
        return Shot(frame.picture, *frame.picture.size(), zones, stem, frame.number, frame.time, in_stream=True)

    def _signed(self, report: Report, frames: Frames) -> Report:
        report.camera, report.clock = self._name, datetime.now(timezone.utc) if frames.feed.live else None
        return report


def log_link(source: str, event: CameraEvent) -> None:
    if event.cause:
        _log.warning("%s: the camera is down: %s", source, event.cause)
    elif event.kind == "up":
        _log.info("%s: the camera is up", source)
