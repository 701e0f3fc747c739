"""Parts of the frame to search or to leave out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ._native import ffi, lib
from .errors import OptionError


@dataclass(frozen=True)
class Zone:
    """A named polygon, its points (x, y) in fractions of the frame's width and height.

    A plate is reported if its centre is in no excluded zone, and in a searched one when there are any.
    """

    name: str
    points: Sequence[Sequence[float]]
    exclude: bool = False

    def __post_init__(self) -> None:
        try:
            points = tuple((float(x), float(y)) for x, y in self.points)
        except (TypeError, ValueError, OverflowError):
            raise OptionError(f"zone {self.name!r}: the points must be pairs of numbers, (x, y)") from None
        object.__setattr__(self, "points", points)

    def holds(self, x: float, y: float) -> bool:
        """Whether a point, in fractions of the frame, is inside."""
        points = ffi.new("lpd_point[]", self.points)
        return bool(lib.lpd_zone_holds(ffi.new("lpd_zone *", (points, len(points))), (x, y)))


def zone_tuple(zones: Iterable[Zone]) -> tuple[Zone, ...]:
    if type(zones) is tuple and not zones:  # the usual case, on every call of lpd.detect
        return ()
    if isinstance(zones, Iterable):
        zones = tuple(zones)
        if all(isinstance(zone, Zone) for zone in zones):
            return zones
    raise OptionError("zones must be a list of lpd.Zone(name, points)")
