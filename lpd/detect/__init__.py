"""`lpd.detect`, the function. It is a package so that `python -m lpd.detect` can be the command."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Callable

from ..detector import Detector
from ..model import DEFAULT_MODEL, SHIPPED_MODELS, ModelSource
from ..plates import Plate
from ..zones import Zone, zone_tuple

if TYPE_CHECKING:
    from ..listing import Allowed

_kept_detector: Callable[..., Detector] = lru_cache(maxsize=4)(Detector)


def detect(
    frame: object,
    format: str | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    stride: int | None = None,
    model: ModelSource = DEFAULT_MODEL,
    threshold: float | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    zones: Iterable[Zone] = (),
    read: bool | ModelSource = False,
    allow: Allowed | None = None,
) -> list[Plate]:
    """The plates in a picture file, a Pillow image, a uint8 array or a buffer of bytes, best first.

    It takes the arguments of `Detector` and `Detector.detect`, and keeps the last few detectors for the next call.
    """
    options: dict[str, Any] = {"threshold": threshold, "min_size": min_size, "max_size": max_size, "read": read}
    options |= {"zones": zone_tuple(zones), "allow": allow}
    # A user's model file may have changed since the last call, and a shipped one cannot.
    make = _kept_detector if model in SHIPPED_MODELS and isinstance(read, bool) else Detector
    try:
        detector = make(model, **options)
    except TypeError:  # an option that cannot be hashed: the detector says which
        detector = Detector(model, **options)
    return detector.detect(frame, format, width=width, height=height, stride=stride)
