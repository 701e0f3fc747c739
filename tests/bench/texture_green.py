"""The paper's own case, rendered: two rows of white on green, 79x38 to 390x185 pixels, tilted, on real backgrounds."""

import json

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from lpd._io.pictures import read_picture
from lpd.labels import read_folder
from lpd.train.render import Light, draw_plate, paste, random_style

FRAME = 640, 480
SPLITS = {"train": 750, "val": 250, "test": 350}  # the paper tests on 350


def pose(rng):
    """Rolled up to 15 degrees, and narrower at one end as if seen from the side."""
    width = 79 * (390 / 79) ** rng.random()
    taper, shear = rng.uniform(-0.08, 0.08), rng.uniform(-0.1, 0.1)
    xs, ys = np.array([-1, 1, 1, -1]), np.array([-1, -1, 1, 1])
    points = width / 2 * (xs + (1j + shear) * ys * (1 + taper * xs) / 2.1)
    points *= np.exp(1j * np.radians(rng.uniform(-15, 15)))
    corners = np.column_stack([points.real, points.imag])
    return corners + rng.uniform(4 - corners.min(0), np.subtract(FRAME, 4) - corners.max(0))


def green_scene(rng, background):
    """A Pillow picture and its plate's corners."""
    pixels = np.array(ImageOps.fit(Image.fromarray(background).convert("RGB"), FRAME, centering=tuple(rng.random(2))))
    corners = pose(rng)
    light = Light(rng.uniform(0, 35), rng.uniform(130, 280), tuple(rng.uniform(-0.3, 0.3, 2)))
    paste(pixels, draw_plate(rng, random_style(rng, "green-two-row"), 200), corners, light)
    blurred = np.asarray(Image.fromarray(pixels).filter(ImageFilter.GaussianBlur(rng.uniform(0, 1.5))))
    noise = rng.uniform(0, 5) * rng.standard_normal((*pixels.shape[:2], 1), np.float32)
    seen = blurred * rng.normal(1, 0.05, 3).astype(np.float32) + noise
    return Image.fromarray(seen.clip(0, 255).astype(np.uint8)), corners


def write_scenes(folder, backgrounds, count, rng):
    """A COCO folder, from a sequence of functions that each give a background."""
    folder.mkdir(parents=True, exist_ok=True)
    images, annotations = [], []
    for index in range(count):
        picture, corners = green_scene(rng, backgrounds[index % len(backgrounds)]())
        picture.save(folder / f"{index}.jpg", quality=int(rng.integers(70, 95)))
        images.append({"id": index, "file_name": f"{index}.jpg", "width": FRAME[0], "height": FRAME[1]})
        box, outline = [*corners.min(0), *np.ptp(corners, axis=0)], corners.ravel().tolist()
        annotations.append({"id": index, "image_id": index, "category_id": 1, "bbox": box, "segmentation": [outline]})
    coco = {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "plate"}]}
    (folder / "annotations.json").write_text(json.dumps(coco))


def write_splits(folder, data):
    """Each split has its own seed, and the backgrounds of the same split of `data`."""
    for seed, (split, count) in enumerate(SPLITS.items()):
        if not (folder / split / "annotations.json").exists():
            rng = np.random.default_rng(seed)
            paths = rng.permutation([picture.path for picture in read_folder(data / split / "no-plates")])
            write_scenes(folder / split, [lambda path=path: read_picture(path) for path in paths], count, rng)
