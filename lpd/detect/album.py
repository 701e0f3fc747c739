"""Saves a video's drawn frames and crops. A failure is reported, and the search goes on."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from PIL import Image

from .._cli.commands import explain
from .._io.cutouts import Cutout, cut_out
from .._io.drawing import draw_plates, encode
from ..frames import image_view
from ..plates import Plate
from ..tracker import Event, unique_name
from ..video.store import Store
from ..video.streams import Frame
from ..zones import Zone
from .output import Record


class Album:
    def __init__(self, args: argparse.Namespace, zones: Sequence[Zone]) -> None:
        stores = {folder: Store(folder, args.keep * 1e6) for folder in (args.draw, args.crops) if folder}
        self._drawings, self._crops = stores.get(args.draw), stores.get(args.crops)
        self._zones, self._run, self._started = zones, unique_name(), False

    def add_frame(self, record: Record, frame: Frame, plates: list[Plate]) -> None:
        """Draws the first frame, for its zones, and each one that has a plate."""
        stem, first, self._started = f"{self._run}-frame{frame.number}", not self._started, True
        with _reported(record):
            if plates or first:
                self._draw(record, stem, frame, plates)
            for number, plate in enumerate(plates if self._crops else (), 1):
                crop = _cut_out(frame, plate.corners).straightened()
                self._crop(record["plates"][number - 1], f"{stem}-plate{number}", crop)

    def add_zones(self, frame: Frame) -> None:
        """Draws the first frame that it is given."""
        if not self._started:
            record: Record = {}
            self.add_frame(record, frame, [])
            if record:
                print(f"lpd: {record.get('error') or 'the first frame is ' + record['drawing']}", file=sys.stderr)

    def add_event(self, record: Record, event: Event, frame: Frame | None) -> None:
        with _reported(record):
            if event.crop is not None:
                self._crop(record, event.track, event.crop)
            if frame and event.kind == "enter":
                self._draw(record, event.track, frame, [event.plate])

    def _draw(self, record: Record, stem: str, frame: Frame, plates: list[Plate]) -> None:
        if self._drawings:
            pixels = _cut_out(frame, [(0, 0), (frame.width, frame.height)]).pixels()
            drawing = encode(draw_plates(pixels, plates, self._zones), ".jpg")
            record["drawing"] = str(self._drawings.save(stem, ".jpg", drawing))

    def _crop(self, record: Record, stem: str, pixels: np.ndarray) -> None:
        if self._crops:
            record["crop"] = str(self._crops.save(stem, ".png", encode(Image.fromarray(pixels), ".png")))


def _cut_out(frame: Frame, points: Sequence[Sequence[float]]) -> Cutout:
    image, _owner = image_view(frame.data, frame.format, frame.width, frame.height)
    return cut_out(image, points)


@contextmanager
def _reported(record: Record) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        record["error"] = f"cannot save {explain(error)}"
