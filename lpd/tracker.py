"""One camera's frames in, one `enter` and one `leave` for each passage out."""

from __future__ import annotations

import os
import threading
import time as clock
import warnings
from collections.abc import Sequence
from typing import Any, Callable, NamedTuple

import numpy as np

from ._native import check, ffi, lib
from .barrier import Barrier
from .crops import straighten
from .detector import Detector
from .errors import FrameError, OptionError
from .frames import image_view
from .plates import Plate, copy_plates, with_text

_DIRECTIONS = ("still", "left", "right", "up", "down", "nearer", "farther")  # as in lpd_direction
_KINDS = {
    lib.LPD_ENTER: "enter",
    lib.LPD_LEAVE: "leave",
    lib.LPD_BETTER_VIEW: "view",
    lib.LPD_STOP: "stop",
    lib.LPD_ZONE: "zone",
    lib.LPD_MISS: "miss",
    lib.LPD_READ: "read",
    lib.LPD_OPEN: "open",
    lib.LPD_DENY: "deny",
}
_CROWDED = f"more than {lib.LPD_MAX_TRACKS} plates are in view, and some are not followed: narrow the search with zones"
Cut = Callable[[], np.ndarray]  # gives a crop, afresh on each call


class Event(NamedTuple):
    kind: str  # "enter", "leave"; updates: "view", "stop", "zone", "miss"; a reader: "read"; a gate: "open", "deny"
    track: str  # the passage's id, which no other tracker or run gives
    time: float  # of the frame that brought the event
    zone: str | None  # enter, leave: where the plate entered. Others: where it is.
    direction: str
    plate: Plate  # in this frame. leave: in its best view. miss: around the thing, with a score of 0.
    first_seen: float
    last_seen: float
    crop: np.ndarray | None  # if asked for: the plate straightened, grey or RGB
    tag: Any = None  # what came with the frame that `plate` is in

    @property
    def known(self) -> str | None:
        """On one `read` of a passage at most: the name of its entry in the detector's list, which is in force."""
        return self.plate.known

    @property
    def name(self) -> str | None:
        """On an `open`, and on a `deny` of a listed plate: its entry's name, or else its text."""
        entry = getattr(self.plate, "entry", None)
        return (entry.name or self.plate.text) if entry and self.kind in ("open", "deny") else None

    @property
    def reason(self) -> str | None:
        """On a `deny`: why, in the words of `lpd_deny_reason`, such as "not listed" or "not first"."""
        return getattr(self.plate, "reason", None)

    @property
    def guess(self) -> str | None:
        """On a `deny` of a plate that was not read: the likeliest text, if there is one."""
        return getattr(self.plate, "guess", None) if self.kind == "deny" and not self.plate.text else None


class Tracker:
    """Follows the plates in front of one fixed camera. Calls from several threads take turns.

    `detector` gives the model, threshold, sizes and zones. With `crops`, events carry pictures. With `updates`,
    there are events between `enter` and `leave`, and for vehicles that show no plate. If the detector reads,
    there is a `read` event, and each event's plate has the passage's text so far. With a list, `gate` adds `open`
    and `deny`: it is "front" or "rear", for the end of an arriving vehicle that the camera sees.
    """

    def __init__(
        self, detector: Detector | None = None, *, crops: bool = False, updates: bool = False, gate: str | None = None
    ) -> None:
        if not isinstance(detector, (Detector, type(None))):
            raise OptionError(f"a tracker takes an lpd.Detector, not {detector!r}")
        detector = detector or Detector()
        self._barrier = None if gate is None else Barrier(gate, detector.zones)
        if self._barrier and detector._allow is None:
            raise OptionError("a gate needs a list: give the detector `allow`")
        self._zones = dict(enumerate(zone.name for zone in detector.zones))
        self._workspace = detector._new_workspace(searched=self._barrier.searched if self._barrier else ())
        created = ffi.new("lpd_tracker **")
        check(lib.lpd_tracker_new(self._workspace[0], created))
        self._tracker = ffi.gc(created[0], lib.lpd_tracker_free)
        lib.lpd_tracker_give_updates(self._tracker, bool(updates))
        self._reader, self._allow = detector._reader.new_workspace() if detector._reader else None, detector._allow
        lib.lpd_tracker_read_with(self._tracker, self._reader.core if self._reader else ffi.NULL)
        self._events, self._count = ffi.new("const lpd_event **"), ffi.new("int32_t *")
        self._crops, self._run, self._lock = crops, unique_name(), threading.Lock()
        self._best: dict[int, tuple[Cut | None, Any]] = {}  # each slot's best view: its crop and its tag

    @property
    def unfollowed(self) -> int:
        """How many plates the last update found but had no room to follow."""
        return int(lib.lpd_tracker_unfollowed(self._tracker))

    def update(
        self,
        frame: object,
        time: float | None = None,
        format: str | None = None,
        *,
        width: int | None = None,
        height: int | None = None,
        stride: int | None = None,
        tag: Any = None,
        plates: Sequence[Plate] | None = None,
    ) -> list[Event]:
        """The events that the next frame brings. It is given as to `Detector.detect`.

        `time` is in seconds. It defaults to `time.monotonic()`, which suits a live camera only. `tag` is any object:
        events give back that of the frame which they show, so a `leave` can lead to the frame of its best view.
        `plates` that were found elsewhere take the search's place, and their texts the reader's.
        """
        image, _owner = image_view(frame, format, width, height, stride)
        given, _texts = _sightings(plates) if plates else ((), None)
        with self._lock:
            time = clock.monotonic() if time is None else time
            out = self._events, self._count
            if self._reader:
                self._reader.follow(self._allow)
            try:
                if plates is None:
                    check(lib.lpd_tracker_update(self._tracker, image, time, *out))
                else:
                    check(lib.lpd_tracker_step(self._tracker, image, time, given, len(given), *out))
            except (TypeError, OverflowError):
                raise FrameError(f"a frame's time is a number of seconds, not {time!r}") from None
            events = self._collect(self._events[0][0 : self._count[0]], image, tag) if self._count[0] else []
            if self._barrier:
                events += self._collect(self._barrier.decide(self._tracker), image, tag)
            if self.unfollowed:
                warnings.warn(_CROWDED, RuntimeWarning, stacklevel=2)
            return events

    def finish(self) -> list[Event]:
        """A `leave` for each open passage. The tracker can then start on another video."""
        with self._lock:
            lib.lpd_tracker_finish(self._tracker, self._events, self._count)
            events = self._collect(self._events[0][0 : self._count[0]], None, None)
            if self._barrier:
                self._barrier.reset()
            self._best.clear()
            return events

    def _collect(self, found: Any, image: Any, tag: Any) -> list[Event]:
        events = []
        for event in found:
            kind, slot, (plate,) = event.kind, event.slot, copy_plates(ffi.addressof(event, "plate"), 1)
            if kind == lib.LPD_VIEW:
                wanted = self._crops and slot < lib.LPD_MAX_TRACKS
                self._best[slot] = self._keep(image, plate, tag) if wanted else None, tag
            elif kind in (lib.LPD_LEAVE, lib.LPD_MISS):
                events.append(self._event(event, plate, *self._best.pop(slot, (None, None))))
            elif kind == lib.LPD_ZONE or not self._crops:
                events.append(self._event(event, plate, None, tag))
            else:
                best = None if kind == lib.LPD_ENTER else self._best[slot][0]
                events.append(self._event(event, plate, best or self._keep(image, plate, tag), tag))
        return events

    def _keep(self, image: Any, plate: Plate, tag: Any) -> Cut:
        """Cuts the plate out at once, since the caller may fill the frame again."""
        return straighten(image, ffi.new("lpd_point[4]", plate.corners)).copy

    def _event(self, event: Any, plate: Plate, cut: Cut | None, tag: Any) -> Event:
        if self._reader or event.text.score:
            plate = read = with_text(plate, event.text, self._reader.listing if self._reader else None, event.known)
            if event.kind == lib.LPD_DENY:
                read.reason = ffi.string(lib.lpd_deny_reason(ffi.addressof(event))).decode()
        return Event(
            _KINDS[event.kind],
            f"{self._run}-{'miss' if event.kind == lib.LPD_MISS else ''}{event.passage}",
            event.time,
            self._zones.get(event.zone),
            _DIRECTIONS[event.direction],
            plate,
            event.first_seen,
            event.last_seen,
            cut() if cut else None,
            tag,
        )


def _sightings(plates: Sequence[Plate]) -> tuple[Any, Any]:
    """An array of `lpd_sighting`, and what owns its texts."""
    try:
        texts = [ffi.new("char[]", plate.text.encode()) if plate.text else ffi.NULL for plate in plates]
        return ffi.new("lpd_sighting[]", list(zip(plates, texts))), texts
    except (AttributeError, TypeError, ValueError, IndexError):
        raise FrameError("plates must be a list of lpd.Plate") from None


def unique_name() -> str:
    """The date sorts names. The random part keeps them apart on a box that starts without a clock."""
    return f"{clock.strftime('%Y%m%dT%H%M%SZ', clock.gmtime())}-{os.urandom(5).hex()}"
