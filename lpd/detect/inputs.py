"""Turns the command's inputs into a list of sources."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from .._io.addresses import STANDARD_INPUT, is_video_name
from .._io.files import files_under
from .._io.pictures import is_picture_name


class Source(NamedTuple):
    name: str
    error: str = ""  # why it cannot be read, if listing it already showed that


def list_sources(inputs: Iterable[str], outputs: Iterable[Path]) -> list[Source]:
    """Lists everything before any output is written, so that no result is taken for an input."""
    outputs = [folder.resolve() for folder in outputs]
    sources = []
    for name in inputs:
        sources += _list_folder(name, outputs) if name != STANDARD_INPUT and os.path.isdir(name) else [Source(name)]
    return sources


def _list_folder(name: str, outputs: list[Path]) -> list[Source]:
    folder, sources = Path(name), []
    root = folder.resolve()
    # An output folder below the input holds an earlier run's results.
    skipped = {folder / output.relative_to(root) for output in outputs if root in output.parents}
    met: set[Path] = set()
    videos = []
    for path in files_under(folder, lambda error: sources.append(Source(error.filename, str(error.strerror)))):
        if is_picture_name(path):
            within = skipped.intersection(path.parents) if skipped else ()
            met.update(within)
            if not within:
                sources.append(Source(str(path)))
        elif is_video_name(path.name):
            videos.append(path)
    if videos:
        print(f"lpd: {len(videos)} video(s) not searched, such as {videos[0]}: give videos by name", file=sys.stderr)
    for output in sorted(met):
        print(f"lpd: {output}: not searched, since results are saved there", file=sys.stderr)
    return sources or [Source(name, "the folder holds no pictures")]
