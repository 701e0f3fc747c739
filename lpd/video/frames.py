"""Decodes a feed into timed frames, and says when its camera is up or down."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, Callable, NamedTuple

from ..errors import VideoError
from ..turning import Orientation
from .feed import Feed
from .freeze import Freeze
from .source import BURST, STALL, Packet, Source, Stream
from .timeline import Timeline
from .turned import Turned

if TYPE_CHECKING:
    from .decoder import Decoded
    from .raw import RawPicture

TICK = 0.2  # seconds between looks at timers while no frame comes, and the longest spent on catching up
SLOW_START = 10.0  # seconds for a first key frame to come
UNDECODABLE = 30.0  # seconds of packets that give no frame, after which a new connection and decoder are tried
_log = logging.getLogger(__name__)


class Frame(NamedTuple):
    picture: Decoded | RawPicture | Turned  # its pixels are never overwritten
    number: int  # from 0, counting those that were skipped
    time: float  # seconds
    arrival: float  # on the feed's clock


class CameraEvent(NamedTuple):
    kind: str  # "up", "down" or "status"
    time: float
    up: bool
    cause: str | None = None  # of a down
    fps: float = 0.0  # these three are a status's
    dropped: int = 0
    delay: float = 0.0
    track: None = None  # and these let one loop ask any event for them
    plate: None = None
    crop: None = None


class Frames:
    """Iterating gives frames, ups and downs, and None after each packet or TICK. It ends once `stop()`."""

    def __init__(self, source: Source, stop: Callable[[], object] | None = None) -> None:
        self.feed, self._stop = Feed(source), stop or bool
        self._orientation = Orientation(source.rotate, source.mirror).checked()
        self.up: bool | None = None
        self._has_been_up = False
        self._causes: deque[str | None] = deque()  # that were told in this outage
        self._timeline, self._freeze, self._late = Timeline(source.fps), Freeze(), 0

    @property
    def dropped(self) -> int:
        return self.feed.dropped + self._late

    def close(self) -> None:
        self.feed.close()

    def __iter__(self) -> Iterator[Frame | CameraEvent | None]:
        feed, stream = self.feed, Stream(False)
        waited = busy = 0.0  # since a picture was decoded, and since one was given; neither counts the caller's time
        while not self._stop():
            start = feed.clock()
            try:
                item = feed.get(TICK)
            except StopIteration:
                if not feed.live and (stream.damage or self._timeline.number < 0):
                    raise VideoError(stream.fault()) from None
                return
            try:
                stream, frames = (item.stream, self._decode(item)) if isinstance(item, Packet) else (stream, [])
            except VideoError as error:
                if not (feed.reconnects and self._has_been_up):
                    raise
                stream, frames = item.stream if isinstance(item, Packet) else stream, []
                yield from self._report(str(error))
            patience = BURST if stream.bursts else STALL if self.up else SLOW_START
            spent = feed.clock() - start
            waited, busy = 0 if frames or isinstance(item, str) else waited + spent, busy + spent
            stream.abandoned = feed.live and waited > UNDECODABLE
            if isinstance(item, str) or (feed.live and waited > patience):
                self._freeze = Freeze()
                yield from self._report(item if isinstance(item, str) else stream.silence(patience))
            for frame in filter(None, frames):
                if feed.live and self._freeze.is_frozen(frame.picture, frame.time):
                    yield from self._report("the picture is frozen")
                    continue
                yield from self._report(None) if feed.live else ()
                if isinstance(item, Packet) and busy < TICK and feed.is_behind(item):
                    self._late += 1
                elif self._timeline.take(frame.time):
                    busy = 0
                    yield frame
            yield None

    def _decode(self, packet: Packet) -> list[Frame | None]:
        """None stands for a frame that there was no need to decode."""
        timeline, stream = self._timeline, packet.stream
        wanted = timeline.expects(packet)
        if stream.all_keys and not wanted and packet.size:
            timeline.advance(packet, packet.stamp)
            return [None]
        frames: list[Frame | None] = []
        for picture, stamp in stream.decode(packet.data, wanted or packet.stamp is None):
            timeline.advance(packet, stamp)
            picture = Turned(picture, self._orientation) if self._orientation else picture
            frames.append(Frame(picture, timeline.number + self.feed.dropped, timeline.time, packet.arrival))
        return frames

    def _report(self, cause: str | None) -> Iterator[CameraEvent]:
        if cause and self.up is False and cause not in self._causes:
            self._causes.append(cause)
            _log.warning("the camera is still down: %s", cause)
        if self.up != (cause is None):
            self._causes = deque([cause], maxlen=8)
            self.up = cause is None
            self._has_been_up |= self.up
            yield CameraEvent("up" if self.up else "down", self.feed.clock(), self.up, cause)
