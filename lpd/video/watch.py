"""lpd.watch: a video or a camera in, events out."""

from __future__ import annotations

import math
import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from functools import partial
from typing import Any, Callable

import numpy as np

from ..detector import Detector
from ..errors import check_positive
from ..plates import Plate
from ..tracker import Event, Tracker
from .frames import CameraEvent, Frame, Frames
from .source import make_source

LONGEST_OUTAGE = 60.0  # seconds; after a shorter one, a car that is still waiting keeps its passage


def watch(
    source: str | os.PathLike[str],
    detector: Detector | None = None,
    *,
    crops: bool = False,
    updates: bool = False,
    gate: str | None = None,
    snapshots: bool = False,
    fps: float | None = None,
    status: float = 10,
    stop: Callable[[], object] | None = None,
    live: bool = False,
    raw: tuple[str, int, int, float] | None = None,
    aspect: float | None = None,
    decoder: str | None = None,
    options: Mapping[str, object] | None = None,
    ca: str | os.PathLike[str] | None = None,
    insecure: bool = False,
    rotate: int = 0,
    mirror: bool = False,
) -> Generator[Event | CameraEvent, None, None]:
    """The events of a video file, an RTSP or HTTP URL, a V4L2 device, or "-" for standard input.

    A camera is reconnected for ever. `stop` is called several times a second: once it returns true, the open
    passages leave and the iteration ends. With `snapshots`, a passage event's `tag` is its whole frame.
    The other arguments are those of `Tracker`, and the options of `python -m lpd.detect`.
    """
    check_positive(status=status)
    reading = {"live": live, "raw": raw, "fps": fps, "aspect": aspect, "decoder": decoder, "options": options}
    settings = make_source(source, **reading, ca=ca, insecure=insecure, rotate=rotate, mirror=mirror)
    passages = Passages(detector, crops, updates, status, gate)

    def events() -> Generator[Event | CameraEvent, None, None]:
        with closing(Frames(settings, stop)) as frames:
            for item in passages.follow(frames):
                if isinstance(item, CameraEvent):
                    yield item
                elif isinstance(item, list):  # a user's list of events must not hold the decoder's frames
                    yield from (e._replace(tag=e.tag.picture.pixels().copy() if snapshots else None) for e in item)

    return events()


class _FrameTracker(Tracker):
    """Its tags are frames that last, so a crop is cut only when an event needs it, and the search needs only luma."""

    def _keep(self, image: Any, plate: Plate, tag: Frame) -> Callable[[], np.ndarray]:
        return partial(tag.picture.crop, plate)


class Passages:
    def __init__(self, detector: Detector | None, crops: bool, updates: bool, status: float, gate: str | None) -> None:
        self._tracker = _FrameTracker(detector, crops=crops, updates=updates, gate=gate)
        self._colour, self._status = bool(detector and detector.needs_colour), status

    def follow(self, frames: Frames) -> Iterator[Frame | list[Event] | CameraEvent]:
        """Each frame, and then its events if it has any, whose `tag` is a Frame."""
        try:
            yield from self._follow(frames)
        except Exception:
            yield self._tracker.finish()
            raise
        yield self._tracker.finish()

    def _follow(self, frames: Frames) -> Iterator[Frame | list[Event] | CameraEvent]:
        feed = frames.feed
        time, searched, delay, last_status, down_since = 0.0, 0, 0.0, feed.clock(), math.inf
        for item in frames:
            if isinstance(item, Frame):
                yield item
                events = self._tracker.update(time=item.time, tag=item, **item.picture.searched(self._colour))
                time, searched, delay = item.time, searched + 1, max(delay, feed.clock() - item.arrival)
                if events:
                    yield events
            elif item:
                down_since = item.time if item.cause else math.inf
                yield item
            now = feed.clock()
            if now - down_since > LONGEST_OUTAGE:
                yield self._tracker.finish()
            if now - last_status >= self._status:
                time, delay, up = (now, delay, bool(frames.up)) if feed.live else (time, 0, frames.up is not False)
                yield CameraEvent("status", time, up, None, searched / (now - last_status), frames.dropped, delay)
                searched, delay, last_status = 0, 0.0, now
