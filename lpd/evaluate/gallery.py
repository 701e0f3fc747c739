"""Contact sheets of the worst misses and false boxes."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from .._io.drawing import GREEN, RED, YELLOW, caption, outline
from .._io.encoding import encode
from .._io.files import write_new
from .._io.pictures import read_picture
from ..crops import crop
from .boxes import Box, iou
from .tally import Detection, Tally, Target

_WIDTH, _HEIGHT, _COLUMNS = 320, 240, 5


def save_worst(tally: Tally, folder: str | os.PathLike[str], count: int = 30) -> list[Path]:
    """Writes misses.jpg and false-boxes.jpg, where there are any, under new names if those are taken.

    Labels are yellow, correct detections green and false ones red.
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    sheets: dict[str, Sequence[Target | Detection]] = {
        "misses": tally.misses[:count],
        "false-boxes": tally.false_boxes[:count],
    }
    return [
        write_new(folder, name, ".jpg", encode(_sheet(tally, worst), ".jpg")) for name, worst in sheets.items() if worst
    ]


def _sheet(tally: Tally, worst: Sequence[Target | Detection]) -> Image.Image:
    rows = -(-len(worst) // _COLUMNS)
    sheet = Image.new("RGB", (min(len(worst), _COLUMNS) * _WIDTH, rows * _HEIGHT))
    for index, case in enumerate(worst):
        row, column = divmod(index, _COLUMNS)
        sheet.paste(_tile(tally, case.path, case.box), (column * _WIDTH, row * _HEIGHT))
    return sheet


def _tile(tally: Tally, path: Path, centre: Box) -> Image.Image:
    """The surroundings of one box, with every label and detection there."""
    x, y, width, height = centre
    scale = min(_WIDTH / (2.5 * width), _HEIGHT / (2.5 * height), 4) if width and height else 1
    left, top = x + (width - _WIDTH / scale) / 2, y + (height - _HEIGHT / scale) / 2
    view = _corners(left, top, _WIDTH / scale, _HEIGHT / scale)
    tile = Image.fromarray(crop(read_picture(path), view, size=(_WIDTH, _HEIGHT))).convert("RGB")
    marks = [(t.box, YELLOW, "") for t in tally.targets if t.path == path]
    marks += [(d.box, GREEN if d.correct else RED, f"{d.score:.2f}") for d in tally.detections if d.path == path]
    for (x, y, width, height), colour, text in marks:
        box = (x - left) * scale, (y - top) * scale, width * scale, height * scale
        if iou(box, (0, 0, _WIDTH, _HEIGHT)):
            outline(tile, _corners(*box), colour, text)
    name = caption(f"{path.parent.name}/{path.name}"[-55:], "white")
    tile.paste(name, (0, _HEIGHT - name.height))
    return tile


def _corners(x: float, y: float, width: float, height: float) -> list[tuple[float, float]]:
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]
