"""One camera's frames in, one `enter` and one `leave` for each passage out."""

from __future__ import annotations

import os
import time as clock
from typing import TYPE_CHECKING, Any, NamedTuple

from ._native import check, ffi, lib
from .detector import Detector
from .errors import FrameError, OptionError
from .frames import image_view
from .plates import Plate, copy_plates

if TYPE_CHECKING:
    import numpy as np

    from ._io.cutouts import Cutout

_DIRECTIONS = ("still", "left", "right", "up", "down", "nearer", "farther")  # as in lpd_direction


class Event(NamedTuple):
    kind: str  # "enter" or "leave"
    track: str  # the passage's id, which no other tracker or run gives
    time: float  # of the frame that brought the event
    zone: str | None  # where the plate entered
    direction: str
    plate: Plate  # enter: in this frame. leave: in its sharpest whole view.
    first_seen: float
    last_seen: float
    crop: np.ndarray | None  # leave, if asked for: that view straightened, grey or RGB


class Tracker:
    """Follows the plates in front of one fixed camera. It belongs to one thread at a time.

    `detector` gives the model, threshold, sizes and zones. With `crops`, each `leave` carries a picture.
    """

    def __init__(self, detector: Detector | None = None, *, crops: bool = False) -> None:
        if not isinstance(detector, (Detector, type(None))):
            raise OptionError(f"a tracker takes an lpd.Detector, not {detector!r}")
        detector = detector or Detector()
        self._zones, self._workspace = detector.zones, detector._new_workspace()
        created = ffi.new("lpd_tracker **")
        check(lib.lpd_tracker_new(self._workspace[0], created))
        self._tracker = ffi.gc(created[0], lib.lpd_tracker_free)
        self._events, self._count = ffi.new("const lpd_event **"), ffi.new("int32_t *")
        self._views: dict[int, Cutout] | None = {} if crops else None
        self._run = unique_name()

    def update(
        self,
        frame: object,
        time: float | None = None,
        format: str | None = None,
        *,
        width: int | None = None,
        height: int | None = None,
        stride: int | None = None,
    ) -> list[Event]:
        """The events that the next frame brings. It is given as to `Detector.detect`.

        `time` is in seconds and never goes back. It defaults to `time.monotonic()`, which suits a live camera only.
        """
        image, _owner = image_view(frame, format, width, height, stride)
        time = clock.monotonic() if time is None else time
        try:
            check(lib.lpd_tracker_update(self._tracker, image, time, self._events, self._count))
        except (TypeError, OverflowError):
            raise FrameError(f"a frame's time is a number of seconds, not {time!r}") from None
        return self._collect(image) if self._count[0] else []

    def finish(self) -> list[Event]:
        """A `leave` for each open passage. The tracker can then start on another video."""
        lib.lpd_tracker_finish(self._tracker, self._events, self._count)
        return self._collect(None)

    def _collect(self, image: Any) -> list[Event]:
        events = []
        for event in self._events[0][0 : self._count[0]]:
            if event.kind != lib.LPD_VIEW:
                events.append(self._event(event))
            elif self._views is not None:
                from ._io.cutouts import cut_out

                self._views[event.slot] = cut_out(image, _plate(event).corners)
        return events

    def _event(self, event: Any) -> Event:
        leaves = event.kind == lib.LPD_LEAVE
        view = self._views.pop(event.slot, None) if leaves and self._views else None
        return Event(
            "leave" if leaves else "enter",
            f"{self._run}-{event.passage}",
            event.time,
            self._zones[event.zone].name if event.zone >= 0 else None,
            _DIRECTIONS[event.direction],
            _plate(event),
            event.first_seen,
            event.last_seen,
            view.straightened() if view else None,
        )


def unique_name() -> str:
    """The date sorts names. The random part keeps them apart on a box that starts without a clock."""
    return f"{clock.strftime('%Y%m%dT%H%M%SZ', clock.gmtime())}-{os.urandom(5).hex()}"


def _plate(event: Any) -> Plate:
    return copy_plates(ffi.addressof(event, "plate"), 1)[0]
