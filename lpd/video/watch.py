"""lpd.watch: a video or a camera in, events out."""

from __future__ import annotations

import math
import os
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from typing import Any, Callable

from .._io.addresses import STANDARD_INPUT, is_other_url
from ..detector import Detector
from ..errors import OptionError
from ..frames import FORMATS
from ..tracker import Event, Tracker
from .frames import CameraEvent, Frame, Frames
from .source import Source

LONGEST_OUTAGE = 60.0  # seconds; after a shorter one, a car that is still waiting keeps its passage


def watch(
    source: str | os.PathLike[str],
    detector: Detector | None = None,
    *,
    crops: bool = False,
    updates: bool = False,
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
) -> Generator[Event | CameraEvent, None, None]:
    """The events of a video file, an RTSP or HTTP URL, a V4L2 device, or "-" for standard input.

    A camera is reconnected for ever. `stop` is called several times a second: once it returns true, the open
    passages leave and the iteration ends. With `snapshots`, a passage event's `tag` is its whole frame.
    The other arguments are those of `Tracker`, and the options of `python -m lpd.detect`.
    """
    name, texts = os.fspath(source), {key: str(value) for key, value in (options or {}).items()}
    if is_other_url(name):
        raise OptionError("no such file, and a URL must start with rtsp://, rtsps://, http:// or https://")
    if (raw or live) and name != STANDARD_INPUT:
        raise OptionError('raw and live describe standard input: give "-" as the source')
    if raw and (len(raw) != 4 or raw[0] not in FORMATS):
        raise OptionError(f"raw is (format, width, height, rate), with one of {', '.join(FORMATS)}")
    for key, value in {"fps": fps, "status": status, "aspect": aspect, "raw's rate": raw and raw[3]}.items():
        if value is not None and not (isinstance(value, (int, float)) and 0 < value < math.inf):
            raise OptionError(f"{key} must be a positive number, not {value!r}")
    passages = Passages(detector, crops, updates, status)
    settings = Source(name, live, raw, fps, aspect, decoder, texts, os.fspath(ca) if ca else None, insecure)

    def events() -> Generator[Event | CameraEvent, None, None]:
        with closing(Frames(settings, stop)) as frames:
            for event in passages.follow(frames):
                if isinstance(event, Event):  # a list of events must not hold the decoder's frames
                    yield event._replace(tag=event.tag.picture.pixels().copy() if snapshots else None)
                elif isinstance(event, CameraEvent):
                    yield event

    return events()


class Passages:
    def __init__(self, detector: Detector | None, crops: bool, updates: bool, status: float) -> None:
        self._tracker = Tracker(detector, updates=updates)
        self._colour, self._crops, self._status = bool(detector and detector.needs_colour), crops, status

    def follow(self, frames: Frames) -> Iterator[Event | CameraEvent | Frame]:
        """Each frame, and then its events, whose `tag` is a Frame."""
        try:
            yield from self._follow(frames)
        except Exception:
            yield from self._cropped(self._tracker.finish())
            raise
        yield from self._cropped(self._tracker.finish())

    def _follow(self, frames: Frames) -> Iterator[Event | CameraEvent | Frame]:
        feed = frames.feed
        time, searched, delay, last_status, down_since = 0.0, 0, 0.0, feed.clock(), math.inf
        for item in frames:
            if isinstance(item, Frame):
                yield item
                events = self._tracker.update(time=item.time, tag=item, **item.picture.searched(self._colour))
                time, searched, delay = item.time, searched + 1, max(delay, feed.clock() - item.arrival)
                yield from self._cropped(events)
            elif item:
                down_since = item.time if item.cause else math.inf
                yield item
            now = feed.clock()
            if now - down_since > LONGEST_OUTAGE:
                yield from self._cropped(self._tracker.finish())
            if now - last_status >= self._status:
                time, delay, up = (now, delay, bool(frames.up)) if feed.live else (time, 0, frames.up is not False)
                yield CameraEvent("status", time, up, None, searched / (now - last_status), frames.dropped, delay)
                searched, delay, last_status = 0, 0.0, now

    def _cropped(self, events: list[Event]) -> Iterator[Event]:
        """Crops are cut from the tagged frames, so that the search needs only luma."""
        for event in events:
            frame: Any = event.tag
            has_crop = self._crops and event.kind not in ("zone", "miss")
            yield event._replace(crop=frame.picture.crop(event.plate)) if has_crop else event
