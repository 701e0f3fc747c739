"""Reads a source's packets on a thread of its own, so that a slow search never holds a camera up."""

from __future__ import annotations

import gc
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any, Callable

from .._io.addresses import STANDARD_INPUT, is_device, is_url
from .._io.passwords import hide_secrets
from .._io.pipes import resize_pipe
from ..errors import Error, VideoError
from .raw import read_raw
from .source import BURST, LoginRefused, Packet, Source, Stream

RETRY_DELAYS = (0.5, 1.0, 2.0, 3.0)  # seconds; the last repeats for ever
LOGIN_DELAYS = (60.0, 900.0, 1800.0)  # the same after a refused login; the first is only for one that has worked
LATE = 0.3  # seconds that a camera's packet may wait before frames are dropped
READ_AHEAD, MOST_WAITING = 1 << 18, 1 << 24  # bytes, of a recording and of a camera


class Feed:
    """Gives packets, and the cause whenever a connection is lost and another will be tried.

    A recording gives every packet. A camera's late packets are dropped when a key frame comes.
    """

    def __init__(self, source: Source) -> None:
        self.live, self.dropped = source.live, 0
        self._items: deque[Packet | str | Exception] = deque()
        self._bytes, self._closed, self._start = 0, False, time.monotonic()
        self._changed = threading.Condition()
        self._name, self.reconnects = source.name, is_url(source.name) or is_device(source.name)
        self._thread = threading.Thread(target=self._run, args=(_reader(source),), daemon=True)
        self._thread.start()

    def clock(self) -> float:
        """Now, in the seconds of a packet's arrival."""
        return time.monotonic() - self._start

    def is_behind(self, packet: Packet) -> bool:
        """Whether it is late, with newer ones waiting."""
        return self.live and bool(self._items) and self.clock() - packet.arrival > _patience(packet.stream)

    def get(self, timeout: float) -> Packet | str | None:
        """Raises StopIteration at the end, or whatever ended the reading."""
        with self._changed:
            if not (self._items or self._changed.wait_for(lambda: self._items, timeout)):
                return None
            item = self._items.popleft()
            if isinstance(item, Exception):
                raise item
            self._bytes -= item.size if isinstance(item, Packet) else 0
            if self._bytes < READ_AHEAD // 2:  # so that the threads seldom take turns
                self._changed.notify()
            return item

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        if not sys.is_finalizing():  # as when a generator was left unfinished
            self._thread.join(0.3)  # a stalled connection ends later, at its time-out

    def _run(self, read: Callable[[], Any]) -> None:
        try:
            failures, refusals, is_recording, is_camera = 0, 1, False, False
            while not self._closed:
                cause, delay = "the stream ended", 0.0
                try:
                    with closing(read()) as packets:
                        for packet in packets:
                            if is_camera and not packet.stream.live:
                                raise VideoError("the camera answered with a file in place of its pictures")
                            self.live = is_camera = packet.stream.live
                            is_recording, failures, refusals = not is_camera, 0, 0
                            if not self._put(packet._replace(arrival=self.clock())):
                                return
                            if packet.stream.abandoned and self.reconnects:
                                break
                except Exception as error:  # whatever a camera sends, one that has been up is tried again
                    if is_recording or not self.reconnects or not (is_camera or isinstance(error, VideoError)):
                        raise
                    cause = hide_secrets(str(error), self._name) or type(error).__name__
                    if isinstance(error, LoginRefused):
                        refusals += 1
                        delay = _nth(LOGIN_DELAYS, refusals)
                        cause += f". Cameras lock out wrong logins, so the next try is in {delay / 60:.0f} min"
                if is_recording or not self.reconnects:
                    break
                self.live, failures = True, failures + 1
                self._put(cause)
                if failures == 1:
                    gc.collect()  # PyAV's containers refer to themselves, and hold their decoders' frames
                with self._changed:
                    self._changed.wait_for(lambda: self._closed, delay or _nth(RETRY_DELAYS, failures))
            self._put(StopIteration())
        except Exception as error:
            self._put(error)

    def _put(self, item: Packet | str | Exception) -> bool:
        """Returns whether more are wanted."""
        with self._changed:
            if isinstance(item, Packet):
                if self.live:
                    self._drop_before(item)
                elif self._bytes > READ_AHEAD:
                    self._changed.wait_for(lambda: self._bytes < READ_AHEAD // 2 or self._closed)
                self._bytes += item.size
            if not (isinstance(item, str) and self._items and isinstance(self._items[-1], str)):
                self._items.append(item)
            self._changed.notify()
            return not self._closed

    def _drop_before(self, packet: Packet) -> None:
        oldest = next((item.arrival for item in self._items if isinstance(item, Packet)), packet.arrival)
        is_late = packet.arrival - oldest > (0 if packet.stream.all_keys else _patience(packet.stream))
        if (packet.is_key and is_late) or self._bytes > MOST_WAITING * (4 if packet.stream.bursts else 1):
            losses = [item for item in self._items if isinstance(item, str)]
            self.dropped += len(self._items) - len(losses)
            self._items, self._bytes = deque(losses[-1:]), 0


def _nth(delays: tuple[float, ...], count: int) -> float:
    return delays[min(count, len(delays)) - 1]


def _patience(stream: Stream) -> float:
    return BURST if stream.bursts else LATE


def _reader(source: Source) -> Callable[[], Iterator[Packet]]:
    if source.name == STANDARD_INPUT:
        resize_pipe(0, 1 << 20)
    if source.raw:
        return partial(read_raw, source.live, *source.raw)
    try:
        from .demuxer import Demuxer
    except ModuleNotFoundError as error:
        if error.name != "av":
            raise
        raise Error("video needs PyAV: run `pip install av`, or on Debian `apt install python3-av`") from None
    return Demuxer(source)
