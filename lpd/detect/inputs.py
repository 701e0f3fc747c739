"""Turns the command's inputs into a list of files and cameras."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .._io.addresses import OTHER_URL, STANDARD_INPUT, is_other_url, is_picture_name, is_video_name
from .._io.files import files_under
from .._io.passwords import shown

_log = logging.getLogger(__name__)


class Input(NamedTuple):
    name: str
    error: str = ""  # why it cannot be read, if listing it already showed that


def list_inputs(inputs: Iterable[str], outputs: Iterable[Path], events: bool) -> list[Input]:
    """Lists everything before any output is written, so that no result is taken for an input."""
    outputs = [folder.resolve() for folder in outputs]
    sources = []
    for name in inputs:
        if name != STANDARD_INPUT and os.path.isdir(name):
            sources += _list_folder(name, outputs, events)
        else:
            sources.append(Input(shown(name), OTHER_URL) if is_other_url(name) else Input(name))
    return sources


def _list_folder(name: str, outputs: list[Path], events: bool) -> list[Input]:
    """Its videos if events are wanted or it has no pictures, and otherwise its pictures."""
    folder, unreadable = Path(name), []
    root = folder.resolve()
    # An output folder below the input holds an earlier run's results.
    skipped = {folder / output.relative_to(root) for output in outputs if root in output.parents}
    met: set[Path] = set()
    pictures, videos = [], []
    for path in files_under(folder, lambda error: unreadable.append(Input(error.filename, str(error.strerror)))):
        if is_picture_name(path):
            within = skipped.intersection(path.parents) if skipped else ()
            met.update(within)
            if not within:
                pictures.append(Input(str(path)))
        elif is_video_name(path.name):
            videos.append(Input(str(path)))
    if videos and pictures:
        left, kind, advice = (pictures, "picture", "") if events else (videos, "video", ": name them, or give --events")
        _log.warning("%d %s(s) not searched, such as %s%s", len(left), kind, left[0].name, advice)
    for output in sorted(met):
        _log.warning("%s: not searched, since results are saved there", output)
    found = (videos or pictures) if events else (pictures or videos)
    return found + unreadable or [Input(name, "the folder holds no pictures or videos")]
