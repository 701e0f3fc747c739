"""Reads folders of labelled pictures."""

from __future__ import annotations

import json
import os
from pathlib import Path

from .records import Label, Picture

__all__ = ["Label", "Picture", "read_folder"]


def read_folder(path: str | os.PathLike[str]) -> list[Picture]:
    folder = Path(path)
    coco = json.loads((folder / "annotations.json").read_bytes())
    labels: dict[int, list[Label]] = {entry["id"]: [] for entry in coco["images"]}
    for entry in coco["annotations"]:
        outline = (entry.get("segmentation") or [[]])[0]
        corners = tuple(zip(outline[::2], outline[1::2])) if len(outline) == 8 else None
        labels[entry["image_id"]].append(Label(tuple(entry["bbox"]), corners, bool(entry.get("iscrowd"))))
    complete = coco.get("info", {}).get("all_plates_labelled", True)
    return [Picture(folder / entry["file_name"], tuple(labels[entry["id"]]), complete) for entry in coco["images"]]
