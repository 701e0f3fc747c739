"""What a source is, and what its readers give."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from ..plates import Plate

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


class Picture(Protocol):
    """A decoded frame as it is meant to be shown. Its pixels are never overwritten."""

    @property
    def is_key(self) -> bool: ...

    def searched(self, colour: bool) -> dict[str, Any]:
        """The arguments of `Detector.detect`."""

    def size(self) -> tuple[int, int]: ...

    def sample(self) -> np.ndarray:
        """A sparse grid of its values."""

    def pixels(self) -> np.ndarray:
        """Grey or RGB."""

    def crop(self, plate: Plate) -> np.ndarray: ...

    def png(self, crop: np.ndarray) -> bytes:
        """Encodes with the library that is already loaded, since a second one takes 4 MB."""


class Stream(Protocol):
    """One connection's decoder. A stamp is the stream's own time for a frame, in seconds."""

    live: bool
    bursts: bool
    all_keys: bool  # no frame depends on another
    period: float  # seconds from frame to frame, where stamps do not say
    damage: str  # the first that was met

    def decode(self, data: Any, wanted: bool) -> Sequence[tuple[Picture, float | None]]:
        """The pictures that a packet completes, with their stamps. It may skip what is not wanted."""


class Packet(NamedTuple):
    stream: Stream
    data: Any
    size: int  # 0 for the last, which drains the decoder
    stamp: float | None = None
    is_key: bool = True
    arrival: float = 0.0
