"""`lpd.read`: the text of a plate that is already located, or of a picture that is only a plate."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any

from .crops import corners_of
from .detector import Detector
from .frames import image_view
from .model import READER, ModelSource
from .plates import Plate, plate_at, whole_picture
from .reading import Reader, checked_list

if TYPE_CHECKING:
    from .listing import Allowed

_LEAST_SHARE = 0.2  # of the area of a picture that is only a plate, for the plate in it
_shipped_reader, _shipped_detector = cache(Reader), cache(Detector)


def read(
    picture: object,
    plate: Plate | Sequence[float] | Sequence[Sequence[float]] | None = None,
    format: str | None = None,
    *,
    width: int | None = None,
    height: int | None = None,
    stride: int | None = None,
    model: ModelSource = READER,
    allow: Allowed | None = None,
) -> Plate:
    """The plate with its `text`, which is None if the reader is not sure.

    The picture is given as to `Detector.detect`. `plate` may also be four corners, clockwise from the top left, or
    a box. Without it, the picture is taken to be one plate, cut out tightly or loosely.
    """
    image, _owner = image_view(picture, format, width, height, stride)
    reader, allow = _shipped_reader(READER) if model == READER else Reader(model), checked_list(allow)
    if plate is not None:
        return reader.read(image, [plate if isinstance(plate, Plate) else _plate_of(plate)], allow)[0]
    # A loose or slanting crop is read better through the plate's own outline, where that can be found.
    least = _LEAST_SHARE * image.width * image.height
    found = [each for each in _shipped_detector()._locate(image)[0] if each.box[2] * each.box[3] >= least]
    outlines = [*found[:1], whole_picture(image)]
    return max(reader.read(image, outlines, allow), key=lambda each: each.text_score)


def _plate_of(outline: Any) -> Plate:
    with suppress(TypeError, ValueError):
        x, y, width, height = map(float, outline)
        outline = (x, y), (x + width, y), (x + width, y + height), (x, y + height)
    return plate_at(corners_of(outline).tolist())
