"""Recall on val pictures that are rolled, inverted, darkened or set into a large frame, and the corners' error.

LPD_DATA=... python tests/bench/conditions.py [MODEL]
"""

import sys
from functools import partial

import numpy as np
from PIL import Image
from scenes import DATA

import lpd
from lpd._io.pictures import read_picture
from lpd._native import lib
from lpd.evaluate import Tally, iou
from lpd.labels import read_folder

RNG = np.random.default_rng(0)


def upright(corners):
    return (*np.min(corners, 0).tolist(), *np.ptp(corners, axis=0).tolist())


# A condition gives the changed picture, and the map from its points back to the original's.


def rolled(degrees, pixels):
    turned = np.asarray(Image.fromarray(pixels).rotate(degrees, Image.Resampling.BICUBIC, expand=True))
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    before, after = (np.array(picture.shape[1::-1]) / 2 for picture in (pixels, turned))
    return turned, lambda points: (points - after) @ np.array([[cos, sin], [-sin, cos]]) + before


def darkened(pixels):
    noise = 2 * RNG.standard_normal(pixels.shape, np.float32)
    return np.rint(pixels * np.float32(0.2) + noise).clip(0, 255).astype(np.uint8), np.asarray


def in_4k(pixels):
    frame = np.full((2160, 3840, *pixels.shape[2:]), 110, np.uint8)
    y, x = (RNG.integers(frame.shape[axis] - pixels.shape[axis]) for axis in (0, 1))
    frame[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
    return frame, lambda points: points - (x, y)


CONDITIONS = {
    "rolled 20 degrees left": partial(rolled, 20),
    "rolled 20 degrees right": partial(rolled, -20),
    "rolled 35 degrees left": partial(rolled, 35),
    "inverted": lambda pixels: (255 - pixels, np.asarray),
    "a fifth as bright, noise of 2": darkened,
    "set into 3840x2160": in_4k,
}


def recalls(detector, pictures):
    """Only plates that count in both the changed and the unchanged picture are compared."""
    tallies = {name: (Tally(), Tally()) for name in CONDITIONS}
    for picture, pixels in pictures:
        plain = [(plate.box, plate.score) for plate in detector.detect(pixels)]
        for name, change in CONDITIONS.items():
            changed, back = change(pixels)
            found = [(upright(back(np.array(plate.corners))), plate.score) for plate in detector.detect(changed)]
            smallest = lib.lpd_default_min_size(changed.shape[1], changed.shape[0])
            for tally, boxes in zip(tallies[name], (plain, found)):
                tally.add(picture.path, picture.labels, boxes, smallest)
    for name, (plain, changed) in tallies.items():
        print(f"{name:32}R@0.5 {100 * changed.recall():.1f}, unchanged {100 * plain.recall():.1f}")


def mosaics(detector, cars):
    complete = found = 0
    groups = [cars[start : start + 16] for start in range(0, len(cars) - 15, 16)]
    for group in groups:
        height, width = group[0][1].shape[:2]
        plates = detector.detect(np.vstack([np.hstack([p for _, p in group[i : i + 4]]) for i in range(0, 16, 4)]))
        shifts = [(width * (index % 4), height * (index // 4), 0, 0) for index in range(16)]
        boxes = [np.add(picture.labels[0].box, shift) for (picture, _), shift in zip(group, shifts)]
        hits = sum(any(iou(box, plate.box) >= 0.5 for plate in plates) for box in boxes)
        complete, found = complete + (hits == 16), found + hits
    print(f"mosaics of 16: {found} of {16 * len(groups)} plates; {complete} of {len(groups)} mosaics complete")


def corner_error(detector, cars):
    errors = []
    for picture, pixels in cars:
        label = picture.labels[0]
        for plate in detector.detect(pixels):
            if iou(plate.box, label.box) >= 0.5:
                width = np.hypot(*np.subtract(*label.corners[:2]))
                errors += list(np.hypot(*np.subtract(plate.corners, label.corners).T) / width)
    print(f"median corner error: {np.median(errors):.2%} of the plate's width")


if __name__ == "__main__":
    detector = lpd.Detector(*sys.argv[1:])
    pictures = [
        (p, read_picture(p.path)) for folder in sorted(DATA.glob("val/*")) for p in read_folder(folder) if p.labels
    ]
    recalls(detector, pictures)
    cars = [pair for pair in pictures if pair[0].path.parent.name == "china-ccpd"]
    mosaics(detector, cars)
    corner_error(detector, cars)
