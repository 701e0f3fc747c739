"""COCO: one JSON file for many pictures."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ..errors import LabelError
from .classes import keep_plates
from .drafts import Draft, Mark, number, read_text
from .locate import PictureIndex

_Object = dict[str, Any]


def read_coco(files: list[Path], pictures: PictureIndex) -> list[Draft]:
    drafts = []
    for path in files:
        if path.suffix.lower() == ".json":
            text = read_text(path)
            if '"images"' in text or '"annotations"' in text:
                drafts += _read_file(path, _parse(text, path), pictures)
    return drafts


def _parse(text: str, path: Path) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise LabelError(f"{path}:{error.lineno}: not valid JSON at column {error.colno}: {error.msg}") from None
    except (RecursionError, ValueError) as error:
        raise LabelError(f"{path}: not valid JSON: {error}") from None


def _read_file(path: Path, coco: Any, pictures: PictureIndex) -> list[Draft]:
    if not isinstance(coco, dict) or not coco.keys() & {"images", "annotations"}:
        return []
    info = coco["info"] if isinstance(coco.get("info"), dict) else {}
    complete = info.get("all_plates_labelled", True)
    if complete not in (True, False):
        raise LabelError(f"{path}: info.all_plates_labelled is {complete!r}, not true or false")
    drafts: dict[str, Draft] = {}
    for place, entry in _entries(coco, "images", "image", path):
        key = _id(entry, "id", place)
        if key in drafts:
            raise LabelError(f"{path}: two images have the id {key}")
        drafts[key] = draft = _draft(entry, place, path, pictures)
        draft.complete, draft.stored_size = bool(complete), info.get("contributor") == "Label Studio"
    categories = _entries(coco, "categories", "category", path) if coco.get("categories") else []
    names = {_id(entry, "id", place): str(entry.get("name")) for place, entry in categories}
    for place, entry in _entries(coco, "annotations", "annotation", path):
        image = _id(entry, "image_id", place)
        if image not in drafts:
            raise LabelError(f"{place}: no image has the id {image}")
        category = _id(entry, "category_id", place) if len(names) > 1 or "category_id" in entry else ""
        if len(names) > 1 and category not in names:
            raise LabelError(f"{place}: no category has the id {category}")
        drafts[image].marks.append(_mark(entry, names.get(category, category), place))
    # Roboflow adds the project's name as a category above the real ones.
    parents = {
        str(entry.get("supercategory")) for _, entry in categories if entry.get("supercategory") != entry.get("name")
    }
    return keep_plates(list(drafts.values()), set(names.values()) - parents, path)


def _entries(coco: _Object, key: str, noun: str, path: Path) -> list[tuple[str, _Object]]:
    """Each entry of a list, after its place for messages: its id or, if it has none, its position."""
    entries = coco.get(key)
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise LabelError(f"{path}: {key!r} must be a list of objects")
    return [
        (f"{path}: {key}[{index}]" if entry.get("id") is None else f"{path}: {noun} {entry['id']}", entry)
        for index, entry in enumerate(entries)
    ]


def _id(entry: _Object, key: str, place: str) -> str:
    """1, 1.0 and "1" are one id."""
    value = entry.get(key)
    if value is None:
        raise LabelError(f"{place}: {key!r} is missing")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _draft(entry: _Object, place: str, path: Path, pictures: PictureIndex) -> Draft:
    name = entry.get("file_name")
    if not isinstance(name, str):
        raise LabelError(f"{place}: 'file_name' is missing")
    picture = pictures.find(name, path, place)
    if picture is None:
        raise LabelError(f"{place}: there is no picture {name!r} in the folder")
    width, height = (number(entry.get(side) or 0, side, place) for side in ("width", "height"))
    box = entry.get("not_a_plate")
    lookalike = None if box is None else Mark(place, "", _box(box, "not_a_plate", place))
    return Draft(place, picture, size=(width, height), lookalike=lookalike)


def _box(box: Any, key: str, place: str) -> list[float]:
    if not isinstance(box, list) or len(box) != 4:
        raise LabelError(f"{place}: {key} is {box!r:.60}, not [x, y, width, height]")
    return [number(value, f"a {key} value", place) for value in box]


def _mark(entry: _Object, kind: str, place: str) -> Mark:
    mark = Mark(place, kind)
    mark.ignored = any(number(entry.get(flag) or 0, flag, place) for flag in ("iscrowd", "ignore"))
    polygons, box, attributes = entry.get("segmentation"), entry.get("bbox"), entry.get("attributes")
    if isinstance(polygons, list) and len(polygons) == 1 and isinstance(polygons[0], list):
        mark.outline = [number(value, "a segmentation coordinate", place) for value in polygons[0]]
    if box or not mark.outline:
        mark.box = _box(box, "bbox", place)
    if isinstance(attributes, dict):  # from CVAT
        mark.rotation = number(attributes.get("rotation") or 0, "rotation", place)
    text = entry.get("text", attributes.get("text") if isinstance(attributes, dict) else None)
    if isinstance(text, bool) or not isinstance(text, (str, int, type(None))):
        raise LabelError(f"{place}: text is {text!r:.60}, not the plate's characters")
    mark.text = None if text is None else str(text).strip() or None
    return mark
