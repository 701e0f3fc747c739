"""--explain's one line: why the likeliest region was not reported."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import compress

import numpy as np

from ..detector import Detector
from ..plates import Plate
from .aim import search_everywhere, size_limits
from .explain import Search

_FAINTEST = 0.05  # the least score of a region that is worth a word
# The stages, of one method or another, whose outlines have the scores that meet the threshold.
_SCORED = "judge rejected", "judge kept", "candidates", "merged"
_SAME_REGION, _SAME_PLATE = 0.25, 0.5  # shared area: of the larger box, and of the smaller


def why_not_reported(search: Search, pixels: np.ndarray, detector: Detector) -> str:
    """The search cannot tell of what it never saw, so a second one, without zones or sizes, looks for that."""
    stages = {name: [_moved(plate, *search.origin) for plate in plates] for name, plates in search.outlines.items()}
    scored = [plate for name in _SCORED for plate in stages.get(name, ()) if plate.score >= _FAINTEST]
    regions = scored + search_everywhere(pixels, detector, min(_FAINTEST, detector.threshold))
    region = _best(region for region in regions if np.all(np.maximum(*_shared(region, search.plates)) < _SAME_PLATE))
    other = "other " * bool(search.plates)
    if not region:
        return f"no {other}region scores {_FAINTEST} or more: any {other}plate was never proposed, or rejected outright"

    x, y, width, height = region.box
    size, seen = math.sqrt(width * height), _best(_at(region, scored))
    smallest, largest = size_limits(pixels, detector)
    place = (x + width / 2) / pixels.shape[1], (y + height / 2) / pixels.shape[0]
    holding = [zone for zone in detector.zones if zone.holds(*place)]
    if excluding := [zone.name for zone in holding if zone.exclude]:
        cause = f"is in the excluded zone {excluding[0]!r}"
    elif not holding and not all(zone.exclude for zone in detector.zones):
        cause = "is outside the zones"
    elif size > largest:
        cause = f"is too large: {math.ceil(size)} px, over {largest:g}"
    elif size < smallest:
        cause = f"is too small: {math.floor(size)} px, under {smallest:g}"
    elif seen and seen.score < detector.threshold:
        cause = f"has a score of {math.floor(seen.score * 1000) / 1000:g}, under {detector.threshold:.3g}"
    elif reached := [name for name, plates in stages.items() if _at(region, plates)]:
        cause = f"got no further than the stage {reached[-1]!r}"
    else:
        cause = "was never proposed"
    return f"the likeliest {other}region, {width:.0f}x{height:.0f} at {x:.0f},{y:.0f}, {cause}"


def _moved(plate: Plate, right: int, down: int) -> Plate:
    x, y, width, height = plate.box
    return plate._replace(box=(x + right, y + down, width, height))


def _best(plates: Iterable[Plate]) -> Plate | None:
    return max(plates, key=lambda plate: plate.score, default=None)


def _shared(region: Plate, plates: list[Plate]) -> tuple[np.ndarray, np.ndarray]:
    """What each plate's box shares with the region's, over its own area and over the region's."""
    boxes, own = np.reshape([plate.box for plate in plates], (-1, 4)), np.array(region.box)
    sides = np.minimum(boxes[:, :2] + boxes[:, 2:], own[:2] + own[2:]) - np.maximum(boxes[:, :2], own[:2])
    area = sides.clip(0).prod(1)
    return area / boxes[:, 2:].prod(1).clip(1), area / max(own[2:].prod(), 1)


def _at(region: Plate, plates: list[Plate]) -> list[Plate]:
    return list(compress(plates, np.minimum(*_shared(region, plates)) > _SAME_REGION))
