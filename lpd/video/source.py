"""What a source is, and what its readers give."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from .._io.addresses import OTHER_URL, STANDARD_INPUT, is_other_url, is_url, split_url
from ..errors import OptionError, VideoError, check_positive
from ..frames import FORMATS
from ..turning import Orientation

STALL = 5.0  # seconds without a frame, after which a camera is down
BURST = 20.0  # the same for HLS, which arrives a segment at a time


class LoginRefused(VideoError):
    """Trying again soon would make the camera lock this computer out."""

    def __init__(self, cause: str | None = None) -> None:
        super().__init__(cause or "401 Unauthorized: check the user's name and the password in the URL")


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
    rotate: int = 0
    mirror: bool = False


def make_source(name: str | os.PathLike[str], **settings: Any) -> Source:
    """A source from a user's values, checked."""
    source = Source(os.fspath(name), **settings)
    if is_other_url(source.name):
        raise OptionError(OTHER_URL)
    if is_url(source.name):
        split_url(source.name)
    if (source.raw or source.live) and source.name != STANDARD_INPUT:
        raise OptionError("raw and live describe standard input: give - as the only input")
    if source.raw and (len(source.raw) != 4 or source.raw[0] not in FORMATS):
        raise OptionError(f"raw takes a format, a width, a height and a rate. The formats are {', '.join(FORMATS)}")
    check_positive(fps=source.fps, aspect=source.aspect, rate=source.raw[3] if source.raw else None)
    Orientation(source.rotate, source.mirror).checked()
    options = {key: str(value) for key, value in (source.options or {}).items()}
    return source._replace(options=options, ca=os.fspath(source.ca) if source.ca else None)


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

    def fault(self) -> str:
        """Why a recording gave no frames, or not all."""
        return f"the video is damaged: {self.damage or 'no frame can be decoded'}"

    def silence(self, seconds: float) -> str:
        """Why a camera gives none."""
        return f"no frame for {seconds:g} s"


class Packet(NamedTuple):
    stream: Stream
    data: Any
    size: int  # 0 for the last, which drains the decoder
    stamp: float | None = None
    is_key: bool = True
    arrival: float = 0.0
