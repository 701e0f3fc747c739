"""--labels: every input's frames go to one picker."""

from __future__ import annotations

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from .._cli.commands import explain
from .._cli.progress import counted
from .._io.addresses import is_video
from .._io.passwords import shown
from .._io.pictures import read_picture
from ..errors import Error, OptionError
from ..labels.picking import FramePicker
from .inputs import Input
from .output import Output
from .service import Service


def draft_labels(inputs: list[Input], args: argparse.Namespace, output: Output) -> None:
    """A signal ends the reading, which is how a camera's ends, and what was picked so far is saved."""
    picker = FramePicker(args.labels, args.model, args.threshold, args.min_size)
    with Service() as service:
        for name, cause in counted(inputs, "inputs"):
            if service.must_stop():
                break
            try:
                for stem, pixels in () if cause else _frames(name, args, service):
                    picker.add(stem, pixels)
            except OptionError:
                raise
            except (Error, OSError, MemoryError) as error:
                cause = explain(error).removeprefix(f"{shown(name)}: ")
            if cause:
                output.write({"source": shown(name), "error": cause})
        print(f"lpd: {picker.save()}", file=sys.stderr)
    if service.signal == signal.SIGINT:
        raise KeyboardInterrupt


def _frames(name: str, args: argparse.Namespace, service: Service) -> Iterator[tuple[str, np.ndarray]]:
    if not is_video(name):
        yield Path(name).stem, read_picture(name)
        return
    from ..video.frames import Frame, Frames  # pictures need no PyAV
    from .frame_writer import source_name
    from .video import report_link, video_source

    with closing(Frames(video_source(name, args), service.must_stop)) as frames:
        for item in frames:
            if isinstance(item, Frame):
                yield f"{source_name(name, args)}-frame{item.number}", item.picture.pixels()
            elif item:
                report_link(shown(name), item.cause)
