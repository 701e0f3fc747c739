"""Reads folders of labelled pictures: COCO, Pascal VOC, YOLO, or pictures alone, which hold no plates."""

from __future__ import annotations

import os
import re
import warnings
from pathlib import Path
from typing import NoReturn

from .._io.addresses import is_picture_name
from .._io.files import files_under
from ..errors import LabelError
from .checks import checked_picture
from .coco import read_coco
from .drafts import Draft
from .locate import PictureIndex
from .nearby import labels_elsewhere, yolo_label_folder
from .records import Label, Picture
from .voc import read_voc
from .yolo import read_yolo

__all__ = ["Label", "Picture", "read_folder"]

_MAYBE_LABELS = re.compile(
    r"(?!readme|licen[cs]e|credits|notes).*\.(jsonl?|ndjson|xml|txt|[ct]sv|xlsx|ya?ml|mat|tfrecord)", re.IGNORECASE
)


def read_folder(path: str | os.PathLike[str]) -> list[Picture]:
    """The pictures at any depth in a folder, or those of one COCO file, with their labels checked."""
    path = Path(path)
    try:
        drafts = _read_coco_file(path) if path.is_file() else _read_tree(path)
    except OSError as error:
        raise LabelError(f"{error.filename}: {error.strerror}") from None
    first: dict[Path, Draft] = {}
    for draft in drafts:
        if first.setdefault(draft.path, draft) is not draft:
            raise LabelError(f"{draft.place}: {draft.path} already has labels, at {first[draft.path].place}")
    return [checked_picture(draft) for draft in drafts]


def _read_coco_file(path: Path) -> list[Draft]:
    folder = path.parent
    if folder.absolute().name.lower() == "annotations":
        folder = folder.absolute().parent
    drafts = read_coco([path], PictureIndex(files_under(folder, _fail)))
    if not drafts:
        raise LabelError(f"{path}: neither a folder nor a COCO file that lists pictures")
    return drafts


def _read_tree(folder: Path) -> list[Draft]:
    files = list(files_under(folder, _fail))
    pictures = list(filter(is_picture_name, files))
    index = PictureIndex(files)
    drafts = read_coco(files, index) or read_voc(folder, files, index) or read_yolo(folder, files, index)
    if not drafts and (labels := yolo_label_folder(folder)):
        drafts = read_yolo(folder, files + list(files_under(labels, _fail)), index)
    if not drafts:
        if not pictures:
            raise LabelError(f"{folder}: the folder holds no pictures")
        _refuse_unread_labels(folder, files, pictures)
        return [Draft(str(path), path) for path in pictures]
    unlabelled = sorted(set(pictures) - {draft.path for draft in drafts})
    if unlabelled:
        warnings.warn(
            f"{folder}: left out {len(unlabelled)} picture(s) that the labels do not mention, such as {unlabelled[0]}. "
            "If they hold no plates, give them empty labels or a folder of their own",
            stacklevel=3,
        )
    return drafts


def _refuse_unread_labels(folder: Path, files: list[Path], pictures: list[Path]) -> None:
    """Taking labelled pictures for plate-free ones would teach a model to reject plates."""
    for path in files:
        if _MAYBE_LABELS.fullmatch(path.name):
            raise LabelError(
                f"{path}: not COCO, Pascal VOC or YOLO labels for these pictures. Export one of those formats or, "
                "if the pictures hold no plates, move this file away"
            )
    if found := labels_elsewhere(folder, pictures):
        raise LabelError(
            f"{folder}: its labels seem to be in {found}. Give that COCO file, or a folder that holds both pictures "
            "and labels. If the pictures hold no plates, move their folder away"
        )


def _fail(error: OSError) -> NoReturn:
    raise error
