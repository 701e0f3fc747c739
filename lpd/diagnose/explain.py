"""--explain: each stage of a search as a picture."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from .._io.drawing import BLUE, RED, YELLOW, caption, draw_plates, outline
from .._io.encoding import encode
from .._io.files import write_new
from .._native import check, ffi, lib
from ..detector import Detector
from ..frames import image_view
from ..plates import Plate, copy_plates
from ..zones import Zone

# A map has a palette, which is saved several times as fast as RGB. It starts with dark blue, and then black.
_UNSEARCHED = 0
_PALETTE = [32, 40, 80, 0, 0, 0, *(grey for grey in range(2, 256) for _ in "RGB")]
_NEAREST, _BOX = 0, 4  # Pillow's filters, whose names have moved
_MOST_CAPTIONS = 12


class Map(NamedTuple):
    pixels: np.ndarray
    step: float  # the frame's pixels for one of the map's


class Search(NamedTuple):
    """What a pipeline showed, by the names of its stages. Maps and outlines have their origin at `origin`."""

    maps: dict[str, list[Map]]  # one for each level
    outlines: dict[str, list[Plate]]
    origin: tuple[int, int]  # of the part of the frame that was searched
    plates: list[Plate]  # the result, in the frame


def save_stages(folder: Path, stem: str, pixels: np.ndarray, search: Search, zones: Sequence[Zone]) -> list[Path]:
    pictures = enumerate(draw_stages(pixels, search, zones), 1)
    return [
        write_new(folder, stem, f"-{number:02}-{name.replace(' ', '-')}{suffix}", encode(picture, suffix))
        for number, (name, suffix, picture) in pictures
    ]


def observe(detector: Detector, pixels: np.ndarray) -> Search:
    maps: dict[str, list[Map]] = {}
    outlines: dict[str, list[Plate]] = {}
    errors: list[BaseException] = []

    def see_picture(_: Any, name: Any, plane: Any, step: float) -> None:
        memory = ffi.buffer(plane.data, plane.stride * (plane.height - 1) + plane.width)
        rows = np.ndarray((plane.height, plane.width), np.uint8, memory, 0, (plane.stride, 1))
        maps.setdefault(ffi.string(name).decode(), []).append(Map(rows.copy(), step))

    def see_outlines(_: Any, name: Any, plates: Any, count: int) -> None:
        outlines.setdefault(ffi.string(name).decode(), []).extend(copy_plates(plates, count))

    # An exception cannot cross the core, so it waits for the search to end.
    observer = ffi.new("lpd_observer *")
    callbacks = [
        ffi.callback(ffi.typeof(slot), see, onerror=lambda _, error, __: errors.append(error))
        for slot, see in ((observer.picture, see_picture), (observer.outlines, see_outlines))
    ]
    observer.picture, observer.outlines = callbacks
    core, plates, count = detector._new_workspace()  # its own, so that no other search is observed
    lib.lpd_detector_observe(core, observer)
    image, _owner = image_view(pixels)
    check(lib.lpd_detect(core, image, plates, count))
    if errors:
        raise errors[0]
    part = lib.lpd_detector_area(core, image)
    return Search(maps, outlines, (int(part.x), int(part.y)), copy_plates(plates[0], count[0]))


def draw_stages(
    pixels: np.ndarray, search: Search, zones: Sequence[Zone] = ()
) -> Iterator[tuple[str, str, Image.Image]]:
    """Each stage's name, the suffix of the file format that suits it, and its picture."""
    frame = Image.fromarray(pixels)
    for name, levels in search.maps.items():
        yield name, ".png", _draw_levels(name, levels, frame.size, search.origin)
    dimmed = frame.convert("L").point(lambda value: value * 2 // 3).convert("RGB")
    for name, plates in search.outlines.items():
        yield name, ".jpg", _draw_outlines(name, plates, dimmed.copy(), search.origin)
    yield "plates", ".jpg", draw_plates(pixels, search.plates, zones)


def _draw_levels(name: str, levels: list[Map], size: tuple[int, int], origin: tuple[int, int]) -> Image.Image:
    """The first level lies where the frame has it. The others follow below, at half that size."""
    width, height = size
    half = width // 2, height // 2
    sheet = Image.new("L", (width, height + len(levels) // 2 * half[1]), _UNSEARCHED)
    for number, (pixels, step) in enumerate(levels):
        panel, scale = Image.new("L", half if number else size, _UNSEARCHED), 0.5 if number else 1
        sides = [max(1, round(side * step * scale)) for side in pixels.shape[::-1]]
        plane = _paletted(pixels).resize((sides[0], sides[1]), _BOX if step * scale < 1 else _NEAREST)
        panel.paste(plane, (round(origin[0] * scale), round(origin[1] * scale)))
        panel.paste(_paletted(np.asarray(_title(panel, f"{name} at 1/{step:g}", "white").convert("L"))))
        row, column = divmod(number - 1, 2)
        sheet.paste(panel, (column * half[0], height + row * half[1]) if number else (0, 0))
    sheet.putpalette(_PALETTE)
    return sheet


def _paletted(greys: np.ndarray) -> Image.Image:
    return Image.fromarray(np.maximum(greys, _UNSEARCHED + 1))


def _draw_outlines(name: str, plates: list[Plate], picture: Image.Image, origin: tuple[int, int]) -> Image.Image:
    """All are drawn thin, and the best of those that have a score, unless tiny, are drawn again with it."""
    colour, pen = RED if "rejected" in name else YELLOW, ImageDraw.Draw(picture)

    def corners(plate: Plate) -> list[tuple[float, float]]:
        return [(x + origin[0], y + origin[1]) for x, y in plate.corners]

    for plate in plates:
        pen.polygon(corners(plate), outline=colour)
    scored = (plate for plate in plates if plate.score >= 0.005 and plate.box[2] >= lib.LPD_MIN_PLATE)
    for plate in sorted(scored, key=lambda plate: plate.score)[-_MOST_CAPTIONS:]:
        outline(picture, corners(plate), colour, f"{plate.score:.2f}")
    picture.paste(_title(picture, f"{name}: {len(plates)}", BLUE))
    return picture


def _title(picture: Image.Image, text: str, colour: str) -> Image.Image:
    return caption(text, colour, max(1, round(max(picture.size) / 500)))
