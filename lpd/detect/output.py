"""The lines of JSON, and where they go."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Callable

from .._cli import progress
from ..plates import Plate, ReadPlate

if TYPE_CHECKING:
    from .allow_list import AllowList
    from .publish import Publisher

Record = dict[str, Any]
Write = Callable[[Record], None]
CROP_BYTES = "crop_png"  # a key that only publishers get


def plate_record(plate: Plate) -> Record:
    # Eighths of a pixel add exactly, so the box stays inside the picture.
    x, y, width, height = plate.box
    left, top, right, bottom = (round(edge * 8) / 8 for edge in (x, y, x + width, y + height))
    record: Record = {
        "box": [left, top, right - left, bottom - top],
        "corners": [[round(x, 2), round(y, 2)] for x, y in plate.corners],
        "angle": round(plate.angle, 2),
        "score": round(plate.score, 4),
    }
    if isinstance(plate, ReadPlate):
        record.update(text=plate.text, text_score=round(plate.text_score, 4))
    return record


def slug(name: str) -> str:
    """A name as one harmless part of a file's name or a topic."""
    return re.sub(r"[^\w.-]+", "_", name).strip("._-")[:40] or "camera"


def discard_output() -> None:
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), sys.stdout.fileno())


class Output:
    def __init__(
        self, camera: str | None, publishers: Sequence[Publisher] = (), allowed: AllowList | None = None
    ) -> None:
        self._camera, self._publishers = {"camera": camera} if camera else {}, publishers
        self._allowed = allowed
        self.failed = self.has_no_reader = self._is_full = False

    def write(self, record: Record) -> None:
        record = {"source": record["source"], **self._camera, **record}
        if self._allowed:
            self._add_names(record, self._allowed)
        if self._publishers and record.get("event") == "status":
            record["unpublished"] = sum(publisher.lost for publisher in self._publishers)
        for publisher in self._publishers:
            publisher.put(record)
        for part in (record, *record.get("plates", ())):
            part.pop(CROP_BYTES, None)
        progress.clear()
        if "why" in record:
            print(f"lpd: {record['source']}: {record['why']}", file=sys.stderr)
        if "error" in record:
            self.failed = True
            print(f"lpd: {record['source']}: {record['error']}", file=sys.stderr)
        self._print(json.dumps(record).encode() + b"\n")

    @staticmethod
    def _add_names(record: Record, allowed: AllowList) -> None:
        """Of a passage's events only `read` is known, so that a barrier opens once."""
        allowed.refresh()
        for part in [record] if record.get("event") == "read" else record.get("plates", ()):
            if part.get("text") and (name := allowed.name_of(part["text"])):
                part["known"] = name

    def close(self, hurry: bool) -> None:
        for publisher in self._publishers:
            publisher.close(hurry)
            self.failed |= bool(publisher.lost)

    def _print(self, line: bytes) -> None:
        try:
            while line:
                line = line[os.write(sys.stdout.fileno(), line) :]
        except BrokenPipeError:  # the closing events are still to be saved and published
            self.has_no_reader = True
        except OSError as error:
            if not self._publishers:
                raise OutputError(f"cannot write to standard output: {error.strerror}") from None
            if not self._is_full:
                print(f"lpd: lines are only published, since standard output failed: {error}", file=sys.stderr)
            self._is_full = self.failed = True


class OutputError(OSError):
    """It ends the command, where another error ends one input."""
