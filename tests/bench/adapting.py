"""What `--from cascade` does for two rendered sites, and what it costs on val/. Takes some minutes.

LPD_DATA=... python tests/bench/adapting.py
"""

import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from scenes import DATA

import lpd
from lpd._io.pictures import read_picture
from lpd.evaluate import evaluate, evaluate_each
from lpd.labels import read_folder
from lpd.train.render import Light, Style, draw_plate, paste, random_style
from lpd.train.render.lettering import spell
from lpd.train.render.scene import rectangle
from lpd.train.render.styles import Text

RNG = np.random.default_rng(0)


def save(folder, scenes):
    folder.mkdir()
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "name": "plate"}]}
    for number, (pixels, corners) in enumerate(scenes):
        noisy = pixels * RNG.uniform(0.6, 1.1) + RNG.normal(0, 3, pixels.shape)
        Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(folder / f"{number}.jpg")
        coco["images"].append({"id": number, "file_name": f"{number}.jpg"})
        if corners is not None:
            box = [*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist()]
            coco["annotations"].append({"image_id": number, "category_id": 1, "bbox": box})
    (folder / "annotations.json").write_text(json.dumps(coco))
    return folder


def upright_plates(pictures):
    """Four characters, one above the other. Nothing in training is narrower than 0.8 of its height."""
    for picture in pictures:
        pixels, (x, y, width, height) = read_picture(picture.path).copy(), picture.labels[0].box
        left, top, right, bottom = int(x) - 3, int(y) - 3, int(x + width) + 4, int(y + height) + 4
        pixels[max(top, 0) : bottom, max(left, 0) : right] = np.median(pixels[max(top - 4, 0), max(left, 0) : right], 0)
        texts = tuple(Text(spell(RNG, "#"), (0.15, 0.04 + row / 4.2, 0.85, 0.24 + row / 4.2)) for row in range(4))
        corners = rectangle(x + width / 2, y + height / 2, RNG.uniform(38, 56), 0.35)
        style = Style("upright", 0.35, (235, 235, 225), (20, 20, 20), texts)
        paste(pixels, draw_plate(RNG, style), corners, Light(10, RNG.uniform(150, 240)))
        yield pixels, corners


def lane_with_a_sign():
    """A plate-free picture with a plate-like sign on it that fools the shipped model."""
    for picture in read_folder(DATA / "train/no-plates"):
        pixels, sign = read_picture(picture.path).copy(), draw_plate(RNG, random_style(RNG, "european"))
        paste(pixels, sign, rectangle(pixels.shape[1] * 0.3, pixels.shape[0] * 0.6, 40, sign.aspect))
        if any(plate.score > 0.9 for plate in lpd.detect(pixels)):
            return lambda count: ((np.roll(pixels, RNG.integers(-3, 4, 2), (0, 1)), None) for _ in range(count))


def adapt(name, train, test):
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    model = train.with_suffix(".lpd")
    command = [sys.executable, "-m", "lpd.train", train, "--from", "cascade", "--output", model]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    print(f"{name}: {(resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before) / 60:.1f} CPU minutes")
    detectors, val = [lpd.Detector(), lpd.Detector(model)], [p for f in DATA.glob("val/*") for p in read_folder(f)]
    for when, detector, general in zip(("before", "after"), detectors, evaluate_each(detectors, val)):
        site = evaluate(detector, read_folder(test))
        print(
            f"  {when:7} site: R@0.5 {100 * site.recall():.1f}, false/image {site.false_per_image:.2f}, "
            f"{site.milliseconds:.2f} ms; val: R@0.5 {100 * general.recall():.1f}, "
            f"false/image {general.false_per_image:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        root, lane = Path(name), lane_with_a_sign()
        seen, unseen = (
            upright_plates(read_folder(DATA / f"{part}/china-ccpd")[:count])
            for part, count in (("train", 50), ("val", 100))
        )
        adapt("50 pictures of upright plates", save(root / "seen", seen), save(root / "unseen", unseen))
        adapt("20 pictures of an empty lane", save(root / "lane", lane(20)), save(root / "later", lane(40)))
