"""How passages are read: val/ pictures with one plate, whose text is known, wait and recede through H.264.

LPD_DATA=... python tests/bench/reading_passages.py
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import DATA

import lpd
from lpd.labels import read_folder
from lpd.reading import text_key

sys.path.insert(0, str(Path(__file__).parents[1]))
import clips

WIDTH, HEIGHT = 480, 360
SIZES = [64] * 15 + np.geomspace(64, 30, 15).tolist()


def staged(picture):
    image, (x, y, width, height) = Image.open(picture.path).convert("RGB"), picture.labels[0].box
    for size in SIZES:
        scale = size / (width * height) ** 0.5
        frame = Image.new("RGB", (WIDTH, HEIGHT), "grey")
        corner = round(WIDTH / 2 - scale * (x + width / 2)), round(3 * size - scale * (y + height / 2))
        frame.paste(image.resize([round(scale * side) for side in image.size]), corner)
        yield np.asarray(frame)


pictures = [picture for folder in sorted(DATA.glob("val/*")) for picture in read_folder(folder)]
pictures = [picture for picture in pictures if len(picture.labels) == 1 and picture.labels[0].text]
detector, outcomes = lpd.Detector(read=True), Counter()
with tempfile.TemporaryDirectory() as folder:
    for picture in pictures:
        path = clips.write(Path(folder, "passage.mp4"), staged(picture), options={"crf": "26", "preset": "veryfast"})
        texts = {text_key(event.plate.text) for event in lpd.watch(path, detector) if event.kind == "read"}
        outcomes["unread" if not texts else "right" if texts == {text_key(picture.labels[0].text)} else "wrong"] += 1
print(len(pictures), "passages:", dict(outcomes))
