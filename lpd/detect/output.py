"""The lines of JSON."""

from __future__ import annotations

import json
import sys
from typing import Any

from .._cli import progress
from ..plates import Plate

Record = dict[str, Any]


def plate_record(plate: Plate) -> Record:
    # Eighths of a pixel add exactly, so the box stays inside the picture.
    x, y, width, height = plate.box
    left, top, right, bottom = (round(edge * 8) / 8 for edge in (x, y, x + width, y + height))
    return {
        "box": [left, top, right - left, bottom - top],
        "corners": [[round(x, 2), round(y, 2)] for x, y in plate.corners],
        "angle": round(plate.angle, 2),
        "score": round(plate.score, 4),
    }


def write_record(record: Record) -> None:
    progress.clear()
    if "error" in record:
        print(f"lpd: {record['source']}: {record['error']}", file=sys.stderr)
    print(json.dumps(record), flush=True)
