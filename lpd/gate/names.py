"""Names for saved files and for topics."""

from __future__ import annotations

import re
from pathlib import Path

from .._io.addresses import STANDARD_INPUT, is_url
from .._io.passwords import origin


def slug(name: str) -> str:
    """A name as one harmless part of a file's name or a topic."""
    return re.sub(r"[^\w.-]+", "_", name).strip("._-")[:40] or "camera"


def picture_stem(path: str, camera: str | None) -> str:
    return f"{slug(camera)}-{Path(path).stem}" if camera else Path(path).stem


def video_stem(source: str, camera: str | None) -> str:
    if is_url(source):
        return slug(camera or origin(source).partition("://")[2])
    stem = "" if source == STANDARD_INPUT else Path(source).stem
    return slug("-".join(filter(None, (camera, stem))) or "stdin")
