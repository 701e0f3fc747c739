"""How passages are read and admitted: val/ pictures with one plate, whose text is known, wait and recede through H.264.

LPD_DATA=... python tests/bench/reading_passages.py
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from figures import admission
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
texts, options = [text_key(picture.labels[0].text) for picture in pictures], {"crf": "26", "preset": "veryfast"}
with tempfile.TemporaryDirectory() as folder:
    paths = [clips.write(Path(folder, f"{n}.mp4"), staged(each), options=options) for n, each in enumerate(pictures)]

    def reads(detector):
        return [[event.plate for event in lpd.watch(path, detector) if event.kind == "read"] for path in paths]

    def names_for(listing):
        return [{plate.known for plate in plates if plate.known} for plates in reads(lpd.Detector(allow=listing))]

    found = [{text_key(plate.text) for plate in plates} for plates in reads(lpd.Detector(read=True))]
    outcomes = Counter("right" if each == {text} else "wrong" if each else "unread" for each, text in zip(found, texts))
    print(len(pictures), "passages:", dict(outcomes))
    print(*(f"{name} {share:.2%}" for name, share in admission(texts, names_for).items()), sep=", ")
