"""How passages are read: val/ pictures with one plate, whose text is known, wait and recede through H.264.

LPD_DATA=... python tests/bench/reading_passages.py
"""

import tempfile
from collections import Counter
from pathlib import Path

import av
import numpy as np
from PIL import Image
from scenes import DATA

import lpd
from lpd.labels import read_folder
from lpd.reading import text_key

WIDTH, HEIGHT, RATE = 480, 360, 10
SIZES = [64] * 15 + np.geomspace(64, 30, 15).tolist()


def stage(picture, path):
    image, (x, y, width, height) = Image.open(picture.path).convert("RGB"), picture.labels[0].box
    with av.open(path, "w") as clip:
        stream = clip.add_stream("libx264", RATE, {"crf": "26", "preset": "veryfast"}, width=WIDTH, height=HEIGHT)
        for size in SIZES:
            scale = size / (width * height) ** 0.5
            frame = Image.new("RGB", (WIDTH, HEIGHT), "grey")
            corner = round(WIDTH / 2 - scale * (x + width / 2)), round(3 * size - scale * (y + height / 2))
            frame.paste(image.resize([round(scale * side) for side in image.size]), corner)
            clip.mux(stream.encode(av.VideoFrame.from_image(frame)))
        clip.mux(stream.encode())


pictures = [picture for folder in sorted(DATA.glob("val/*")) for picture in read_folder(folder)]
pictures = [picture for picture in pictures if len(picture.labels) == 1 and picture.labels[0].text][::3]
detector, outcomes = lpd.Detector(read=True), Counter()
with tempfile.TemporaryDirectory() as folder:
    for picture in pictures:
        stage(picture, path := str(Path(folder, "passage.mp4")))
        texts = {text_key(event.plate.text) for event in lpd.watch(path, detector) if event.kind == "read"}
        outcomes["unread" if not texts else "right" if texts == {text_key(picture.labels[0].text)} else "wrong"] += 1
print(len(pictures), "passages:", dict(outcomes))
