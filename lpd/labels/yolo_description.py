"""What a YOLO export says of its classes, in a list of names or in data.yaml."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import LabelError
from .drafts import read_text

NAME_LIST = re.compile(r"classes\.txt|.*\.names|_darknet\.labels", re.IGNORECASE)


class Description(NamedTuple):
    names: dict[int, str]
    keypoint_values: int = 0  # 2 or 3 for each keypoint, if rows have them


def read_description(files: list[Path]) -> Description | None:
    settings = {path: _settings(path) for path in files if path.suffix.lower() in (".yaml", ".yml")}
    lists = {path: _listed_names(path) for path in files if NAME_LIST.fullmatch(path.name)}
    lists = lists or {path: _names(keys["names"], path) for path, keys in settings.items() if keys.get("names")}
    first, names = next(iter(lists.items()), (None, {}))
    for path in lists:
        if lists[path] != names:
            raise LabelError(f"{first} and {path} list different classes: give their folders one by one")
    shapes = (_keypoint_values(keys["kpt_shape"], path) for path, keys in settings.items() if keys.get("kpt_shape"))
    description = Description(names, next(shapes, 0))
    return description if any(description) else None


def _listed_names(path: Path) -> dict[int, str]:
    return dict(enumerate(filter(None, map(str.strip, read_text(path).splitlines()))))


def _settings(path: Path) -> dict[str, Any]:
    text = read_text(path)
    if "names" not in text and "kpt_shape" not in text:  # some other program's file
        return {}
    import yaml

    try:
        settings = yaml.load(text, yaml.BaseLoader)  # it builds no objects, and leaves a class named `no` as text
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise LabelError(f"{place}: not valid YAML: {getattr(error, 'problem', error)}") from None
    return settings if isinstance(settings, dict) else {}


def _names(names: Any, path: Path) -> dict[int, str]:
    if isinstance(names, list):
        names = {str(index): name for index, name in enumerate(names)}
    if isinstance(names, dict) and all(re.fullmatch(r"\d{1,9}", key) and isinstance(names[key], str) for key in names):
        return {int(key): name for key, name in names.items()}
    raise LabelError(f"{path}: 'names' must be a list such as [car, plate], or numbered, as in {{0: car, 1: plate}}")


def _keypoint_values(shape: Any, path: Path) -> int:
    if not isinstance(shape, list) or shape[1:] not in (["2"], ["3"]):
        raise LabelError(f"{path}: 'kpt_shape' must be the number of keypoints and 2 or 3, such as [4, 2]")
    return int(shape[1])
