"""What sinks are given: a report for each picture, frame or event, which knows its line of JSON."""

from __future__ import annotations

import time
from base64 import b64encode
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from ..plates import Plate, ReadPlate
from ..tracker import Event
from ..zones import Zone

if TYPE_CHECKING:
    from ..video.frames import CameraEvent

Line = dict[str, Any]
LATEST = 5.0  # seconds after its frame, beyond which an `open` may be for a vehicle that has gone


class Picture(Protocol):
    def pixels(self) -> np.ndarray: ...

    def crop(self, plate: Plate) -> np.ndarray: ...

    def png(self, crop: np.ndarray) -> bytes: ...


class Shot(NamedTuple):
    """The picture or the frame that a report is about."""

    picture: Picture
    width: int
    height: int
    zones: tuple[Zone, ...]
    stem: str  # what its saved files' names start with
    frame: int | None = None
    time: float = 0.0
    in_stream: bool = False  # one of a run of frames, which may never end

    def line(self) -> Line:
        place = {} if self.frame is None else {"frame": self.frame, "time": round(self.time, 6)}
        return {**place, "width": self.width, "height": self.height}


class Crop:
    """A plate's picture. It is cut and encoded when a sink first asks."""

    path: Path | None = None  # where it is saved

    def __init__(self, picture: Picture, plate: Plate, pixels: np.ndarray | None = None) -> None:
        self._picture, self._plate, self._pixels = picture, plate, pixels

    @cached_property
    def png(self) -> bytes:
        return self._picture.png(self._picture.crop(self._plate) if self._pixels is None else self._pixels)

    def line(self, with_png: bool) -> Line:
        line = {"crop": str(self.path)} if self.path else {}
        return {**line, "crop_png": b64encode(self.png).decode()} if with_png else line

    def detach(self, with_png: bool) -> None:
        self.__dict__ = {"path": self.path, "png": self.png if with_png else b""}


@dataclass
class Report:
    """By itself, it tells of an input that failed."""

    source: str  # with no password in it
    camera: str | None = field(default=None, init=False)
    clock: datetime | None = field(default=None, init=False)  # for a live camera, when this was made
    arrival: float | None = field(default=None, init=False)  # of a live frame, by time.monotonic()
    error: str = field(default="", init=False)
    more: Line = field(default_factory=dict, init=False)  # further keys for its line
    is_quiet: bool = field(default=False, init=False)  # only its pictures are wanted

    @property
    def kind(self) -> str:
        """An event's kind, or "plates"."""
        return "plates"

    @property
    def crops(self) -> list[Crop]:
        return []

    def deadline(self) -> float:
        """When it is too late to act on. A recording's time counts from now."""
        return (self.arrival or time.monotonic()) + LATEST

    def line(self, with_png: bool = False) -> Line:
        """What the command writes. With `with_png`, what it publishes."""
        line = {"source": self.source, **_present(camera=self.camera), **self._keys(with_png), **self.more}
        return line | _present(clock=self.clock and self.clock.isoformat(timespec="milliseconds"), error=self.error)

    def detach(self, with_png: bool) -> None:
        """Lets go of its pixels, so that it can wait, or be sent to another process."""
        for crop in self.crops:
            crop.detach(with_png)
        if isinstance(self, (PlatesReport, PassageReport)):
            self.shot: Shot = self.shot._replace(picture=None)  # type: ignore[arg-type]

    def _keys(self, with_png: bool) -> Line:
        return {}


def failure(source: str, cause: str, camera: str | None = None) -> Report:
    report = Report(source)
    report.error, report.camera = cause, camera
    return report


@dataclass
class PlatesReport(Report):
    """The plates in a picture, or in one frame."""

    shot: Shot
    plates: list[Plate]

    @cached_property
    def crops(self) -> list[Crop]:
        return [Crop(self.shot.picture, plate) for plate in self.plates]

    def _keys(self, with_png: bool) -> Line:
        plates = [
            plate_line(plate) | _present(known=plate.known) | crop.line(with_png)
            for plate, crop in zip(self.plates, self.crops)
        ]
        return {**self.shot.line(), "plates": plates}


@dataclass
class PassageReport(Report):
    """A tracker's event. Its shot is the frame that the event's plate is in."""

    shot: Shot
    event: Event

    @property
    def kind(self) -> str:
        return self.event.kind

    @cached_property
    def crops(self) -> list[Crop]:
        return [] if self.event.crop is None else [Crop(self.shot.picture, self.event.plate, self.event.crop)]

    def _keys(self, with_png: bool) -> Line:
        event = self.event
        line = {"event": event.kind, **self.shot.line(), "time": round(event.time, 3), "track": event.track}
        line.update(zone=event.zone, direction=event.direction, **plate_line(event.plate))
        line.update(_present(known=event.known, name=event.name, reason=event.reason, guess=event.guess))
        if event.kind in ("leave", "miss"):
            line.update(first_seen=round(event.first_seen, 3), last_seen=round(event.last_seen, 3))
        for crop in self.crops:
            line.update(crop.line(with_png))
        return line


@dataclass
class CameraReport(Report):
    """An `up`, a `down` or a `status`."""

    event: CameraEvent

    @property
    def kind(self) -> str:
        return self.event.kind

    def _keys(self, with_png: bool) -> Line:
        event = self.event
        line = {"event": event.kind, "time": round(event.time, 3), **_present(cause=event.cause)}
        if event.kind == "status":
            line.update(fps=round(event.fps, 2), dropped=event.dropped, delay=round(event.delay, 3), up=event.up)
        return line


def plate_line(plate: Plate) -> Line:
    # Eighths of a pixel add exactly, so the box stays inside the picture.
    x, y, width, height = plate.box
    left, top, right, bottom = (round(edge * 8) / 8 for edge in (x, y, x + width, y + height))
    line: Line = {
        "box": [left, top, right - left, bottom - top],
        "corners": [[round(x, 2), round(y, 2)] for x, y in plate.corners],
        "angle": round(plate.angle, 2),
        "score": round(plate.score, 4),
    }
    if isinstance(plate, ReadPlate):
        line.update(text=plate.text, text_score=round(plate.text_score, 4))
    return line


def _present(**values: Any) -> Line:
    return {key: value for key, value in values.items() if value}
