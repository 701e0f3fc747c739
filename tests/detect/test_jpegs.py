"""JPEG files, of which a search decodes only the luma that it will look at."""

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


@pytest.mark.parametrize(
    ("options", "square"),
    [
        ({}, 2),
        ({"min_size": 31}, 1),
        ({"min_size": 63}, 2),
        ({"min_size": 64}, 4),
        ({"max_size": 30}, 1),
        ({"model": "columns"}, 1),
    ],
)
def test_the_search_sees_nothing_within_the_squares_that_are_not_decoded(jpeg, options, square):
    detector = lpd.Detector(threshold=0.01, **options)
    plates, searched = detector._detect_file(PictureFile(jpeg))
    flat = [n for n in (1, 2, 4, 8) if np.array_equal(searched, searched[::n, ::n].repeat(n, 0).repeat(n, 1))]
    assert flat[-1] == square
    chequers = np.indices(searched.shape).sum(0) % 2 * 2 - 1
    detail = chequers * np.minimum(np.minimum(searched, 255 - searched), 40) * (square > 1)
    assert detector.detect((searched + detail).astype(np.uint8)) == plates == detector.detect(jpeg)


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
        np.testing.assert_array_equal(lpd.crop(file.around(corners), corners), lpd.crop(whole, corners))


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
