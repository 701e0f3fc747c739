"""YOLO: a text file for each picture, in fractions of its sides."""

from __future__ import annotations

import re
from pathlib import Path

from ..errors import LabelError
from .classes import keep_plates
from .drafts import Draft, Mark, number, read_text
from .locate import PictureIndex
from .nearby import files_above
from .yolo_description import NAME_LIST, Description, read_description

_ROW = re.compile(r"\s*\d+(\s+[-+\d.,eE]+){4}")
_SLACK = 0.5  # how far beyond the picture a coordinate may lie before it is taken for one in pixels


def read_yolo(folder: Path, files: list[Path], pictures: PictureIndex) -> list[Draft]:
    labelled = []
    for path in files:
        if path.suffix.lower() == ".txt" and not NAME_LIST.fullmatch(path.name):
            text, picture = read_text(path), pictures.find(path.stem, path, str(path))
            if picture:
                labelled.append((path, text, picture))
            elif _ROW.match(text):
                raise LabelError(f"{path}: there is no picture {path.stem!r} in the folder")
    if not labelled:
        return []
    # A split's classes are at the top of its export.
    names, keypoint_values = read_description(files) or read_description(files_above(folder)) or Description({})
    drafts = []
    for path, text, picture in labelled:
        rows = ((f"{path}:{line}", row.partition("#")[0].split()) for line, row in enumerate(text.splitlines(), 1))
        marks = [_mark(place, row, names, keypoint_values) for place, row in rows if row]
        drafts.append(Draft(str(path), picture, marks, fractions=True))
    return keep_plates(drafts, names.values(), folder)


def _mark(place: str, row: list[str], names: dict[int, str], keypoint_values: int) -> Mark:
    if len(row) < 5:
        raise LabelError(f"{place}: expected 'class x y width height', separated by spaces, not {' '.join(row)!r:.60}")
    # With spaces between the values, a comma inside one can only be a decimal mark.
    index, *values = (number(text.replace(",", "."), "a value", place) for text in row)
    if index < 0 or index % 1 or (names and index not in names):
        known = f"one of the {len(names)} listed, which count from 0" if names else "a whole number"
        raise LabelError(f"{place}: the class {row[0]} is not {known}")
    mark = Mark(place, names.get(int(index), str(int(index))))
    if keypoint_values or len(values) <= 5:  # a fifth value is a confidence or a track's number
        x, y, width, height = coordinates = values[:4]
        mark.box = [x - width / 2, y - height / 2, width, height]
        points = [values[i : i + keypoint_values] for i in range(4, len(values), keypoint_values or len(values))]
        if keypoint_values and all(point[2:] != [0] for point in points):  # 0 is "not labelled"
            mark.outline = [value for point in points for value in point[:2]]
    else:
        mark.outline = coordinates = values
    if not all(-_SLACK <= value <= 1 + _SLACK for value in coordinates):
        raise LabelError(f"{place}: coordinates must be fractions of the picture's sides, from 0 to 1")
    return mark
