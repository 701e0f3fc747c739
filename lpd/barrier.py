"""The core's gate, which turns a tracker's passages into `open` and `deny`."""

from __future__ import annotations

from typing import Any

from ._native import check, ffi, lib
from .errors import OptionError
from .zones import Zone

SIDES = {"front": lib.LPD_FRONT, "rear": lib.LPD_REAR}
_EVERYWHERE = Zone("", [(0, 0), (1, 0), (1, 1), (0, 1)])


class Barrier:
    def __init__(self, side: str, zones: tuple[Zone, ...]) -> None:
        if not isinstance(side, str) or side not in SIDES:
            raise OptionError(f"gate is 'front' or 'rear', the end of an arriving vehicle that shows, not {side!r}")
        searched = [zone for zone in zones if not zone.exclude]
        named = [zone for zone in searched if zone.name == "barrier"]
        if len(named) > 1:
            raise OptionError("a gate has one zone named barrier at most")
        # A vehicle arrives from outside that zone, so by itself it does not narrow the search.
        self.searched = (*zones, _EVERYWHERE) if named and named == searched else zones
        self._side, self._points = SIDES[side], ffi.new("lpd_point[]", named[0].points if named else 0)
        self._zone = ffi.new("lpd_zone *", (self._points, len(self._points))) if named else ffi.NULL
        self._events, self._count = ffi.new("const lpd_event **"), ffi.new("int32_t *")
        self.reset()

    def reset(self) -> None:
        created = ffi.new("lpd_gate **")
        check(lib.lpd_gate_new(self._side, self._zone, lib.LPD_MAX_TRACKS, created))
        self._gate = ffi.gc(created[0], lib.lpd_gate_free)

    def decide(self, tracker: Any) -> Any:
        """The `lpd_event`s that follow from the tracker's last frame."""
        check(lib.lpd_gate_update(self._gate, lib.lpd_tracker_traffic(tracker), self._events, self._count))
        return self._events[0][0 : self._count[0]] if self._count[0] else ()
