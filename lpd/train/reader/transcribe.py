"""python -m lpd.train.reader.transcribe: PP-OCRv6 gives a text to those labelled plates that it is sure of."""

from __future__ import annotations

import argparse
import csv
import hashlib
import json
import re
import shutil
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..._cli.commands import run
from ..._io.pictures import read_picture
from ...crops import crop
from ...detector import Detector
from ...errors import Error, OptionError
from ...evaluate import iou
from ...labels import Label, read_folder
from ...plates import Plate
from ...reading import text_key
from ..job import progress, say
from ..render.scene import sides
from .tiles import corners_of

_LEAST_WIDTH, _LEAST_HEIGHT = 48, 14  # pixels, of a plate without a text
_WIDER = 0.12
_SAME_PLATE_IOU, _LEAST_SCORE = 0.55, 0.15  # the label says that it is a plate
_LEAST_CONFIDENCE = 0.8  # of each character
_HEIGHT, _PAD = 64, 16  # of what the text finder is shown
_SMALL_PRINT = 0.7  # of the tallest line's height
_DATE = re.compile(r"(0\d|1[0-2])\W?[12]\d")  # a month and a year under the number, in print nearly as large


def transcribe(ocr: Any, picture: np.ndarray, corners: np.ndarray) -> str | None:
    """The text, if a wider crop gives it too: a tight one loses characters, and a wide one takes the rim for some."""
    text, wider = _read(ocr, picture, corners), corners + _WIDER * (corners - corners.mean(0))
    return text if text and text_key(text) == text_key(_read(ocr, picture, wider) or "") else None


def _read(ocr: Any, picture: np.ndarray, corners: np.ndarray) -> str | None:
    width, height = sides(corners)
    aspect = min(max(width / height, 3), 4)  # narrow lettering is read better when widened
    plate = crop(picture, corners.tolist(), "rgb", size=(round(_HEIGHT * aspect), _HEIGHT))
    plate = np.pad(plate[..., ::-1], ((_PAD, _PAD), (_PAD, _PAD), (0, 0)), "edge")
    found = ocr(plate, use_det=True, use_cls=False, use_rec=False, return_word_box=True).boxes
    if found is None or not len(found):
        return None
    rows = ocr.recognize_txt(ocr.crop_text_regions(plate, _rows(found, plate.shape[1])))
    reads = list(zip(rows.txts, rows.word_results))
    reads = reads[:1] + [read for read in reads[1:] if not _DATE.fullmatch(read[0].replace(" ", ""))]
    letters = [pair for line, words in reads for pair in zip(line, words.confs) if pair[0].isalnum()]
    text, sure = "".join(letter for letter, _ in letters), all(chance >= _LEAST_CONFIDENCE for _, chance in letters)
    return text if sure and re.fullmatch("[A-Z0-9]{5,10}", text) else None


def _rows(lines: np.ndarray, width: int) -> list[np.ndarray]:
    """The large lines from the top, each drawn out to both ends of the plate: the finder misses lone letters."""
    tallest, ends = max(sides(line)[1] for line in lines), np.array([_PAD - 2, width - _PAD + 2])
    rows: list[tuple[np.ndarray, float]] = []  # the height of its middle at each end, and half its thickness
    for line in sorted(lines, key=lambda line: -sides(line)[0]):
        (x, y), (run, rise), height = line.mean(0), line[1] - line[0], sides(line)[1]
        if height > _SMALL_PRINT * tallest and all(abs(np.interp(x, ends, ys) - y) > height / 2 for ys, _ in rows):
            rows.append((y + (ends - x) * rise / run, height / 2))
    rows.sort(key=lambda row: row[0].mean())
    return [np.stack([[*ends, *ends[::-1]], [*ys - half, *ys[::-1] + half]], 1).astype(np.float32) for ys, half in rows]


@cache
def _open_ocr() -> Any:
    try:
        from rapidocr import RapidOCR
    except ModuleNotFoundError:
        raise Error("transcribing needs PP-OCRv6: pip install rapidocr onnxruntime") from None
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    sizes = {"Det.limit_side_len": _HEIGHT + 2 * _PAD, "Rec.rec_img_shape": [3, 48, 96]}
    return RapidOCR(params={"Global.log_level": "error", **threads, **sizes})


def _is_legible(label: Label) -> bool:
    """Whether a plate has a text, or is large enough to be given one."""
    return not label.ignored and bool(label.text or (label.box[2] >= _LEAST_WIDTH and label.box[3] >= _LEAST_HEIGHT))


def _outline(label: Label, found: list[Plate]) -> np.ndarray:
    """A box does not say how its plate is tilted, or how loose it is. The detector does, as it will to the reader."""
    same = [plate for plate in found if not label.corners and iou(plate.box, label.box) >= _SAME_PLATE_IOU]
    return np.array(same[0].corners, np.float32) if same else corners_of(label)


def _given_texts(path: Path) -> dict[tuple[str, str], str]:
    """By the start of the picture's SHA-256, and the label's place in that picture. An illegible plate's is empty."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = csv.DictReader(file, restval="")
        if not {"picture", "plate", "text"}.issubset(rows.fieldnames or ()):
            raise OptionError(f"--texts {path} needs the columns picture, plate and text, parted by commas")
        return {(row["picture"], row["plate"]): row["text"] for row in rows}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m lpd.train.reader.transcribe", description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help="labelled folders")
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new COCO folder")
    parser.add_argument(
        "--texts", type=Path, metavar="CSV", help="texts that take the place of any others: see docs/reading.md"
    )
    args = parser.parse_args()
    if args.output.exists():
        raise OptionError(f"--output {args.output} exists already")
    pictures = [picture for folder in args.data for picture in read_folder(folder)]
    detector, given = Detector(threshold=_LEAST_SCORE), _given_texts(args.texts) if args.texts else {}
    if not given:
        _open_ocr()  # fails before anything is written
    args.output.mkdir(parents=True)
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, picture in enumerate(progress(pictures, "transcribing")):
        labels = [(str(index), label) for index, label in enumerate(picture.labels) if _is_legible(label)]
        if not labels:
            continue
        pixels = read_picture(picture.path)
        found, digest = detector.detect(pixels), hashlib.sha256(picture.path.read_bytes()).hexdigest()[:10]
        for index, label in labels:
            corners, text = _outline(label, found), given.get((digest, index), label.text or None)
            if text is None:
                text = transcribe(_open_ocr(), pixels, corners)
            outline = {"bbox": label.box, "segmentation": [corners.ravel().tolist()]}
            annotations.append({"id": len(annotations), "image_id": number, "text": text or None} | outline)
        images.append({"id": number, "file_name": f"{number}-{picture.path.name}"})
        shutil.copyfile(picture.path, args.output / images[-1]["file_name"])
    info = {"all_plates_labelled": False, "description": "The added texts are model-labelled."}
    (args.output / "annotations.json").write_text(
        json.dumps({"info": info, "images": images, "annotations": annotations})
    )
    read = sum(bool(annotation["text"]) for annotation in annotations)
    say(f"wrote {args.output}, where {read} of {len(annotations)} plates have a text")
    return 0


if __name__ == "__main__":
    run(main)
