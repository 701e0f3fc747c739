"""--labels: every input's frames go to one picker."""

from __future__ import annotations

import logging
import signal
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from .._cli.progress import counted
from .._io.addresses import is_video
from .._io.passwords import shown
from .._io.pictures import read_picture
from ..errors import Error, OptionError, explain
from ..gate.names import video_stem
from ..gate.reports import failure
from ..gate.service import Service
from ..gate.sinks import Sinks
from ..labels.picking import FramePicker
from .inputs import Input
from .search import Search

_log = logging.getLogger(__name__)


def draft_labels(inputs: list[Input], picker: FramePicker, search: Search, sinks: Sinks) -> None:
    """A signal ends the reading, which is how a camera's ends, and what was picked so far is saved."""
    with Service() as service:
        for name, cause in counted(inputs, "inputs"):
            if service.must_stop():
                break
            try:
                for stem, pixels in () if cause else _frames(name, search, service):
                    picker.add(stem, pixels)
            except OptionError:
                raise
            except (Error, OSError, MemoryError) as error:
                cause = explain(error).removeprefix(f"{shown(name)}: ")
            if cause:
                sinks.put(failure(shown(name), cause, search.camera))
        _log.info("%s", picker.save())
    if service.signal == signal.SIGINT:
        raise KeyboardInterrupt


def _frames(name: str, search: Search, service: Service) -> Iterator[tuple[str, np.ndarray]]:
    if not is_video(name):
        yield Path(name).stem, search.orientation.apply(read_picture(name))
        return
    from ..gate.camera import log_link  # pictures need no PyAV
    from ..video.frames import Frame, Frames
    from ..video.source import make_source

    with closing(Frames(make_source(name, **search.reading), service.must_stop)) as frames:
        for item in frames:
            if isinstance(item, Frame):
                yield f"{video_stem(name, search.camera)}-frame{item.number}", item.picture.pixels()
            elif item:
                log_link(shown(name), item)
