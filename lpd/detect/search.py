"""One input's lines."""

from __future__ import annotations

import argparse
import os

from .._io.addresses import is_other_url, is_video
from .._io.passwords import shown
from ..detector import Detector
from .inputs import Input
from .output import Write


def search(detector: Detector, args: argparse.Namespace, source: Input, write: Write) -> None:
    name, cause = source
    if not cause and is_video(name):
        from .video import search_video

        return search_video(name, detector, args, write)
    from .picture import search_picture  # each kind of input loads only its own libraries

    if not cause and is_other_url(name):
        name, cause = shown(name), "no such file, and a URL must start with rtsp://, rtsps://, http:// or https://"
    elif not cause and args.events and os.path.exists(name):
        cause = "--events needs a video or a camera"
    write({"source": name, "error": cause} if cause else search_picture(name, detector, args))
