"""What an export keeps outside the folder of one of its splits."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .._io.files import files_under
from .drafts import read_text

_LABELS = re.compile(r"(labels?|annotations?|xmls?)(\.\w+)?|result\.json", re.IGNORECASE)


def yolo_label_folder(folder: Path) -> Path | None:
    """labels for images, and labels/train for images/train."""
    whole = Path(os.path.abspath(folder))
    for pictures in (whole, whole.parent):
        labels = pictures.parent / "labels" / whole.relative_to(pictures)
        if pictures.name.lower() == "images" and labels.is_dir():
            return labels
    return None


def files_above(folder: Path) -> list[Path]:
    return [path for path in _entries_above(folder) if os.path.isfile(path)]


def labels_elsewhere(folder: Path, pictures: list[Path]) -> Path | None:
    """A label file near the folder that seems to be for its pictures."""
    stems = {picture.stem for picture in pictures}
    names = {form for picture in pictures for form in _last_parts(json.dumps(picture.name) + f'"{picture.name}"')}
    for entry in _entries_above(folder):
        named = _LABELS.fullmatch(entry.name)
        if named and _is_in_export(folder):  # whatever their format
            return entry
        inside = named and os.path.isdir(entry)
        for path in files_under(entry, lambda _: None) if inside else [entry]:
            suffix = path.suffix.lower()
            if inside and suffix in (".txt", ".xml", ".json") and path.stem in stems:
                return path
            with suppress(OSError):
                text = read_text(path) if suffix == ".json" and path.is_file() else ""
                if '"file_name"' in text and names.intersection(_last_parts(text)):
                    return path
    return None


def _last_parts(text: str) -> list[str]:
    """The ends of the file names in some JSON, after the last slash or escape."""
    return re.findall(r'["/\\]([^"/\\]*\.\w+)(?=")', text)


def _is_in_export(folder: Path) -> bool:
    """Whether it is named like train/images or images/train."""
    return any(name.lower() in ("images", "jpegimages") for name in Path(os.path.abspath(folder)).parts[-2:])


def _entries_above(folder: Path) -> Iterator[Path]:
    for parent in list(Path(os.path.abspath(folder)).parents)[: 2 if _is_in_export(folder) else 1]:
        with suppress(OSError):
            yield from sorted(path for path in parent.iterdir() if not path.name.startswith("."))
