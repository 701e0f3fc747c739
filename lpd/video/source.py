"""What a source is, and what its readers give."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

STALL = 5.0  # seconds without a frame, after which a camera is down
BURST = 20.0  # the same for HLS, which arrives a segment at a time


class Source(NamedTuple):
    """A file, URL, device or `-`, and how to read it. The fields are `lpd.watch`'s arguments."""

    name: str
    live: bool = False
    raw: tuple[str, int, int, float] | None = None
    fps: float | None = None
    aspect: float | None = None
    decoder: str | None = None
    options: Mapping[str, str] | None = None
    ca: str | None = None
    insecure: bool = False


class Stream:
    """One connection's frames, here in need of no decoding. A stamp is the stream's own time for one, in seconds."""

    bursts = False  # whether they arrive a segment at a time
    all_keys = True  # no frame depends on another
    abandoned = False  # set to ask for a new connection
    damage = ""  # the first that was met

    def __init__(self, live: bool, period: float = 1 / 25) -> None:
        self.live, self.period = live, period  # seconds from frame to frame, where stamps do not say

    def decode(self, data: Any, wanted: bool) -> list[tuple[Any, float | None]]:
        """The pictures that a packet completes, with their stamps. It may skip what is not wanted."""
        return [(data, None)]


class Packet(NamedTuple):
    stream: Stream
    data: Any
    size: int  # 0 for the last, which drains the decoder
    stamp: float | None = None
    is_key: bool = True
    arrival: float = 0.0
