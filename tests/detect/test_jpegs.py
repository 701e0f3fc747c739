"""JPEG files, of which a search decodes only the luma."""

import json

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._io.picture_file import PictureFile
from lpd._io.pictures import read_picture
from lpd.evaluate import iou


@pytest.fixture
def jpeg(scene, tmp_path):
    Image.fromarray(scene).resize((1280, 960)).save(tmp_path / "a.jpg", quality=90)
    return tmp_path / "a.jpg"


@pytest.mark.parametrize("min_size", [None, 24, 64])
def test_reading_changes_no_box(jpeg, min_size):
    plates = lpd.detect(jpeg, min_size=min_size, threshold=0.01)
    assert plates and plates == lpd.detect(jpeg, min_size=min_size, threshold=0.01, read=True)


def test_text_and_crops_have_the_file_s_resolution(python, jpeg, scene_box, tmp_path):
    detector = lpd.Detector(read=True)
    (plate,) = detector.detect(jpeg)
    assert iou(plate.box, np.multiply(scene_box, 2)) > 0.7
    with Image.open(jpeg) as image:
        image.draft("L", image.size)
        (whole,) = detector.detect(np.asarray(image))
    assert (plate, plate.text_score) == (whole, whole.text_score)

    line = json.loads(python("-m", "lpd.detect", jpeg, "--crops", "crops", "--draw", "drawn").stdout)
    assert (line["width"], line["height"]) == Image.open(tmp_path / line["drawing"]).size == (1280, 960)
    saved = np.asarray(Image.open(tmp_path / line["plates"][0]["crop"]))
    np.testing.assert_array_equal(saved, lpd.crop(read_picture(jpeg), lpd.detect(jpeg)[0]))


def test_a_crop_needs_only_the_pixels_around_it(jpeg):
    rng, file, whole = np.random.default_rng(0), PictureFile(jpeg), read_picture(jpeg)
    for _ in range(100):
        corners = rng.uniform(-100, 1400, 2) + rng.uniform(-150, 150, (4, 2))
        np.testing.assert_array_equal(file.crop(corners), lpd.crop(whole, corners))


def test_a_piped_jpeg_is_read_once(python, jpeg):
    result = python(
        "-m",
        "lpd.detect",
        "/dev/stdin",
        "--crops",
        "crops",
        "--read",
        input=jpeg.read_bytes().decode(errors="surrogateescape"),
        errors="surrogateescape",
    )
    assert "crop" in json.loads(result.stdout)["plates"][0]


@pytest.mark.parametrize(
    ("mode", "options"), [("CMYK", {}), ("L", {}), ("RGB", {"progressive": True}), ("RGB", {"keep_rgb": True})]
)
def test_every_kind_of_jpeg_gives_the_plate(jpeg, mode, options):
    (expected,) = lpd.detect(jpeg)
    Image.open(jpeg).convert(mode).save(jpeg.with_name("b.jpg"), quality=90, **options)
    (plate,) = lpd.detect(jpeg.with_name("b.jpg"))
    assert iou(plate.box, expected.box) > 0.8
