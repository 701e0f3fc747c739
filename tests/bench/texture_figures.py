"""Every figure in docs/texture.md.

LPD_DATA=FOLDER python tests/bench/texture_figures.py [SECTION ...]

The sections are shipped, sizes, worst and green. The last renders scenes and trains three models, in about eight
minutes. It keeps them in build/texture-green, or in the folder that LPD_GREEN names, and uses them again.
"""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sections import run_sections
from texture_green import write_splits
from texture_measures import compare, never_classified, timed

import lpd
from lpd._io.pictures import read_picture
from lpd.evaluate import Tally, evaluate
from lpd.labels import Label, read_folder

DATA = Path(os.environ.get("LPD_DATA") or sys.exit("set LPD_DATA to the folder with train/, val/ and test/"))
GREEN = Path(os.environ.get("LPD_GREEN") or Path(__file__).parents[2] / "build/texture-green")
CHINA = DATA / "val/china-ccpd"


def report(name, model, pictures):
    tally, never = evaluate(lpd.Detector(model), pictures), never_classified(model, pictures)
    recalls = ", ".join(f"R@{iou} {100 * tally.recall(iou):.1f}" for iou in (0.5, 0.7, 0.8))
    print(f"{name}, {len(pictures)} pictures: {recalls}, {tally.false_per_image:.3f} false/image")
    print(f"  pixels never classified: mean {np.mean(never):.1f}%, median {np.median(never):.1f}%")
    systems = compare(model, pictures)
    for system, (missed, false, spent) in zip(("A, CAMShift", "B, every pixel and profiles"), systems):
        print(f"  {system}: {missed:.1f}% missed, {false:.1f}% false, mean {spent:.2f} ms")
    print(f"  A is {systems[1, 2] / systems[0, 2]:.1f}x as fast as B")


def shipped():
    report("val/china-ccpd", "texture", read_folder(CHINA))
    tally = evaluate(lpd.Detector("texture"), read_folder(DATA / "test/no-plates"))
    print(f"test/no-plates: {tally.false_per_image:.3f} false/image")


def sizes():
    """Every other picture, scaled to give its plate the size, and cut around it to at most 640x480."""
    detector, tallies = lpd.Detector("texture"), {size: Tally() for size in (16, 20, 24, 32, 64, 128, 256)}
    rng = np.random.default_rng(0)
    for picture in read_folder(CHINA)[::2]:
        image, box = Image.fromarray(read_picture(picture.path)), np.array(picture.labels[0].box)
        for size, tally in tallies.items():
            scale = size / np.sqrt(box[2] * box[3])
            frame = np.minimum(np.multiply(image.size, scale), (640, 480)).astype(int)
            corner = box[:2] + box[2:] / 2 - (frame / 2 + rng.uniform(-8, 8, 2)) / scale
            corner = np.minimum(corner, image.size - frame / scale - 1e-3).clip(0)
            area = [*corner, *np.minimum(corner + frame / scale, image.size)]
            plates = detector.detect(image.resize(frame.tolist(), Image.Resampling.BICUBIC, area))
            label = Label(tuple((box - (*corner, 0, 0)) * scale))
            tally.add(picture.path, [label], [(plate.box, plate.score) for plate in plates])
    print("R@0.5 by plate size:", ", ".join(f"{size} px {100 * t.recall():.0f}" for size, t in tallies.items()))


def worst():
    picture = read_folder(CHINA)[0]
    x, y, width, height = map(round, picture.labels[0].box)
    plate = read_picture(picture.path)[y : y + height, x : x + width]
    tiles = {
        "bare road": np.full((8, 8, 3), 110, np.uint8),
        "noise": np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8),
        "plates edge to edge": plate,
        "small plates a little apart": np.pad(plate[::2, ::2], [(9, 9), (15, 15), (0, 0)]),
    }
    detector = lpd.Detector("texture")
    for name, tile in tiles.items():
        frame = np.tile(tile, (480 // len(tile) + 1, 640 // tile.shape[1] + 1, 1))[:480, :640].copy()
        print(f"640x480, {name}: {1000 * min(timed(detector.detect, frame)[1] for _ in range(5)):.1f} ms")


def green():
    write_splits(GREEN, DATA)
    data = [GREEN / "train", DATA / "train/no-plates", "--val", GREEN / "val", "--method", "texture"]
    for seed in "012":
        if not (model := GREEN / f"green-{seed}.lpd").exists():
            subprocess.run([sys.executable, "-m", "lpd.train", *data, "--seed", seed, "--output", model], check=True)
        report(f"Rendered green plates, test, seed {seed}", model, read_folder(GREEN / "test"))


if __name__ == "__main__":
    run_sections(__doc__, shipped, sizes, worst, green)
