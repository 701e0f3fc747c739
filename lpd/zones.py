"""Parts of the frame to search or to leave out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from .errors import OptionError
from .native import lib

_Edge = tuple[tuple[float, float], tuple[float, float]]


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
        if _crosses_itself(points):  # an hourglass would leave out half of what was meant
            raise OptionError(f"zone {self.name!r}: its edges cross: give the points in order around it")
        object.__setattr__(self, "points", points)


def zone_tuple(zones: Iterable[Zone]) -> tuple[Zone, ...]:
    if type(zones) is tuple and not zones:  # the usual case, on every call of lpd.detect
        return ()
    if isinstance(zones, Iterable):
        zones = tuple(zones)
        if all(isinstance(zone, Zone) for zone in zones):
            return zones
    raise OptionError("zones must be a list of lpd.Zone(name, points)")


def _crosses_itself(points: tuple[tuple[float, float], ...]) -> bool:
    edges = list(zip(points, points[1:] + points[:1]))[: lib.LPD_MAX_ZONE_POINTS]  # the core refuses more
    return any(_straddles(one, other) and _straddles(other, one) for one, other in combinations(edges, 2))


def _straddles(edge: _Edge, line: _Edge) -> bool:
    (x0, y0), (x1, y1) = line
    sides = [(x1 - x0) * (y - y0) - (y1 - y0) * (x - x0) for x, y in edge]
    return min(sides) < -1e-9 and max(sides) > 1e-9
