"""Reads a source on a thread of its own, so that a slow search never holds a camera up."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Iterable
from typing import NamedTuple, Union

from ..errors import Error, VideoError
from .ffmpeg import Decoder
from .streams import Frame

RETRY_DELAYS = (0.5, 1.0, 2.0, 3.0)  # seconds; the last repeats for ever


class Link(NamedTuple):
    """The camera has come up or gone down."""

    up: bool
    time: float
    cause: str = ""


class End(NamedTuple):
    error: BaseException | None


Item = Union[Frame, Link, End]


class Feed:
    """A recording gives every frame. A live source gives the newest, timed by its arrival.

    `source` is frames, live if `live` says so, or a name for ffmpeg. `rate` caps the frames a second.
    """

    def __init__(self, source: str | Iterable[Frame], colour: bool, rate: float | None, live: bool = False) -> None:
        self.live, self.dropped = live, 0
        self._period, self._due, self._count = 1 / rate if rate else 0.0, 0.0, 0
        self._items: deque[Item] = deque(maxlen=64)
        self._changed = threading.Condition()
        self._closed, self._start = False, time.monotonic()
        self._up: bool | None = None
        self._decoder: Decoder | None = None
        threading.Thread(target=self._run, args=(source, colour), daemon=True).start()

    def clock(self) -> float:
        """Now, in a live frame's seconds."""
        return time.monotonic() - self._start

    def get(self, timeout: float) -> Item | None:
        with self._changed:
            if not self._changed.wait_for(lambda: self._items, timeout):
                return None
            self._changed.notify()
            return self._items.popleft()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
            if self._decoder:
                self._decoder.kill()

    def _run(self, source: str | Iterable[Frame], colour: bool) -> None:
        try:
            if isinstance(source, str):
                self._decode(source, colour)
            else:
                for frame in source:
                    if not self._offer(frame):
                        break
            self._put(End(None))
        except BaseException as error:  # raised again by the reader of the feed
            self._put(End(error))

    def _decode(self, source: str, colour: bool) -> None:
        failures = 0
        while True:
            with self._changed:
                if failures:
                    self._changed.wait_for(lambda: self._closed, RETRY_DELAYS[min(failures, len(RETRY_DELAYS)) - 1])
                if self._closed:
                    return
                decoder = self._decoder = Decoder(source, colour)
            cause = "the stream ended"
            try:
                with decoder:
                    for frame in decoder:
                        self.live, failures = decoder.live, 0
                        if self.live:
                            self._report(True)
                        self._offer(frame)
            except Error as error:
                if not (decoder.live and isinstance(error, VideoError)):
                    raise
                cause = str(error)
            if not decoder.live:
                return
            self.live, failures = True, failures + 1
            self._report(False, cause)

    def _report(self, up: bool, cause: str = "") -> None:
        if up != self._up:
            self._up = up
            self._put(Link(up, self.clock(), cause))

    def _offer(self, frame: Frame) -> bool:
        """Returns whether more are wanted."""
        if self.live:
            frame = frame._replace(number=self._count, time=self.clock())
            self._count += 1
        if frame.time + 1e-5 >= self._due:
            # A steady beat keeps the mean rate, and after a pause it starts afresh.
            self._due = (self._due if frame.time < self._due + self._period else frame.time) + self._period
            self._put(frame)
        return not self._closed

    def _put(self, item: Item) -> None:
        with self._changed:
            if not self.live:
                self._changed.wait_for(lambda: len(self._items) < 2 or self._closed)
            elif isinstance(item, Frame):
                kept = [other for other in self._items if not isinstance(other, Frame)]
                self.dropped += len(self._items) - len(kept)
                self._items = deque(kept, self._items.maxlen)
            self._items.append(item)
            self._changed.notify()
