"""Folders of JPEG files through the command, and what decoding less of them does to accuracy.

python tests/bench/picture_files.py jobs [N]          the speed-up of --jobs N, by the clock: it needs N idle cores
python tests/bench/picture_files.py against FOLDER    CPU time over that of another lpd, built in that checkout
python tests/bench/picture_files.py accuracy          needs LPD_DATA
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import scenes
from PIL import Image
from python_costs import children_time

import lpd
from lpd._io.pictures import read_picture
from lpd._native import lib
from lpd.evaluate import Tally
from lpd.labels import read_folder

ROOT = Path(__file__).parents[2]


def save_1080p(folder):
    frames = scenes.ordinary((1920, 1080))
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(folder / f"{index}.jpg", quality=85)
    return len(frames)


def seconds(clock, *arguments, checkout=ROOT):
    environment = {**os.environ, "PYTHONPATH": str(checkout), "OPENBLAS_NUM_THREADS": "1"}
    command, start = [sys.executable, "-m", "lpd.detect", *map(str, arguments)], clock()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, cwd=checkout, env=environment)
    return clock() - start


def jobs(folder, count=2):
    """Start-up is included."""
    inputs = [folder] * (1500 // (pictures := save_1080p(folder)))
    runs = [[seconds(time.monotonic, *inputs, "--jobs", n) for n in (1, count)] for _ in range(3)]
    one, several = np.median(runs, 0)
    print(f"{len(inputs) * pictures} pictures: {one:.2f} s; --jobs {count}: {several:.2f} s, {one / several:.2f} times")


def against(folder, other):
    """Start-up is left out."""
    pictures, repeats = save_1080p(folder), 10

    def each(checkout):
        many, few = (seconds(children_time, *[folder] * n, checkout=checkout) for n in (1 + repeats, 1))
        return 1000 * (many - few) / repeats / pictures

    ours, theirs = np.median([[each(ROOT), each(Path(other).resolve())] for _ in range(5)], 0)
    print(f"a 1080p JPEG: {ours:.2f} ms, against {theirs:.2f} ms: {ours / theirs:.2f}")


def accuracy(folder):
    """val/ as JPEG files. They are small, so it takes a `min_size` of 32 to have them decoded at half their size."""
    detectors, path = {None: lpd.Detector(), 32: lpd.Detector(min_size=32)}, folder / "a.jpg"
    tallies = {(size, way): Tally() for size in detectors for way in ("whole, in colour", "by its path")}
    for picture in (picture for part in sorted(scenes.DATA.glob("val/*/")) for picture in read_folder(part)):
        image = Image.fromarray(read_picture(picture.path))
        image.crop((0, 0, image.width & -2, image.height & -2)).save(path, quality=90)
        pixels = read_picture(path)
        for (size, way), tally in tallies.items():
            found = [(plate.box, plate.score) for plate in detectors[size].detect(path if "path" in way else pixels)]
            tally.add(picture.path, picture.labels, found, size or lib.lpd_default_min_size(*image.size), 0)
    for (size, way), tally in tallies.items():
        recalls = ", ".join(f"R@{iou} {tally.recall(iou):.1%}" for iou in (0.5, 0.7, 0.8))
        print(f"min_size {size}, {way}: {recalls}, {tally.false_per_image:.3f} false boxes a picture")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"jobs": jobs, "against": against, "accuracy": accuracy}[sys.argv[1]](Path(scratch), *sys.argv[2:])
