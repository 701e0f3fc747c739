"""The checks around `--from`. A stand-in for the trainer returns a model that is blinded on purpose, or not."""

import re
import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd.labels import Label, Picture, read_folder
from lpd.model import read_model
from lpd.train.__main__ import main
from lpd.train.cascade import trainer
from lpd.train.cascade.model import Cascade
from lpd.train.guards import refuse_forgetful_model, refuse_unlabelled_plates
from lpd.train.records import Filters


@pytest.fixture(autouse=True)
def few_rendered_plates(monkeypatch):
    monkeypatch.setattr("lpd.train.guards._RENDERED_PLATES", 30)


@pytest.fixture
def footage(tmp_path, scene, scene_box):
    """Saves a fixed camera's frames in changing light. Each is given by where a plate stands in it, or by None."""
    x, y, width, height = map(round, scene_box)
    plate = scene[y - 40 : y + height + 40, x - 40 : x + width + 40]
    rng = np.random.default_rng(0)

    def save(places, camera=0):
        folder = tmp_path / "frames"
        folder.mkdir(exist_ok=True)
        blobs = np.random.default_rng(camera).integers(40, 180, (12, 16, 3), np.uint8)
        for number, place in enumerate(places):
            frame = Image.fromarray(blobs).resize((640, 480))
            if place:
                frame.paste(Image.fromarray(plate), place)
            pixels = np.roll(frame, rng.integers(-2, 3, 2), (0, 1)) * rng.uniform(0.5, 1)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{camera}-{number}.jpg", quality=92)
        return folder

    return save


@pytest.fixture
def adapt(monkeypatch, tmp_path):
    """Runs the command with a trainer that returns `model`. With None, training must not start."""

    def run(model, *arguments):
        monkeypatch.setattr(trainer, "train", lambda _: model or pytest.fail("training started"))
        options = "--from", "cascade", "--output", tmp_path / "site.lpd"
        monkeypatch.setattr(sys, "argv", ["lpd.train", *map(str, arguments + options)])
        return main()

    return run


def blinded():
    model = Cascade.read(read_model("cascade"))
    verdict = Filters(model.judge.verdict.weights, model.judge.verdict.biases - 8)
    return replace(model, judge=replace(model.judge, verdict=verdict)).file()


@pytest.mark.parametrize(
    "places",
    [
        [(100, 100), None, (200, 200), None, (300, 300), None],
        [(100, 100)] * 4 + [None] * 4,
        [None] * 30 + [(100, 100)],
        [(100, 100), (300, 300)],
    ],
    ids=["passing", "waiting", "one frame", "always one"],
)
def test_unlabelled_plates_are_named_before_training(adapt, footage, tmp_path, places):
    with pytest.raises(lpd.LabelError, match="seem to show a plate") as refusal:
        adapt(None, footage(places))
    named = {int(number) for number in re.findall(r"0-(\d+)\.jpg", str(refusal.value))}
    assert named == {number for number, place in enumerate(places) if place}
    assert not list(tmp_path.glob("site*"))


def test_each_camera_s_sign_is_let_through(footage, detector):
    footage([(100, 100)] * 5, camera=1)
    footage([None] * 5, camera=2)
    pictures = read_folder(folder := footage([(300, 200)] * 5))
    assert sum(bool(detector.detect(picture.path)) for picture in pictures) == 10
    refuse_unlabelled_plates(detector, pictures, folder)


def test_unrelated_pictures_may_have_a_few_boxes_but_not_many(footage, detector):
    for camera in range(12):
        folder = footage([(40 * camera, 100) if camera == 0 else None], camera)
    refuse_unlabelled_plates(detector, read_folder(folder), folder)
    for camera in range(1, 4):
        footage([(40 * camera, 100 * camera)], camera)
    with pytest.raises(lpd.LabelError, match="4 of its pictures"):
        refuse_unlabelled_plates(detector, read_folder(folder), folder)


def test_a_labelled_folder_may_say_that_a_moving_box_is_false(footage, detector):
    first, *rest = read_folder(folder := footage([(100, 100), (200, 200), (300, 300)]))
    refuse_unlabelled_plates(detector, [replace(first, labels=(Label((110, 110, 90, 20)),)), *rest], folder)


def test_one_label_does_not_vouch_for_a_folder_full_of_plates(footage, detector):
    first, *rest = read_folder(folder := footage([(100, 100), (200, 200), (300, 300), (100, 300), (300, 100)]))
    with pytest.raises(lpd.LabelError, match="4 of its pictures"):
        refuse_unlabelled_plates(detector, [replace(first, labels=(Label((110, 110, 90, 20)),)), *rest], folder)


def test_real_pictures(data, detector):
    refuse_unlabelled_plates(detector, read_folder(data / "val/no-plates"), data)
    gate = [Picture(picture.path) for picture in read_folder(data / "train/vietnam-gate")[:20]]
    with pytest.raises(lpd.LabelError):
        refuse_unlabelled_plates(detector, gate, data)


@pytest.mark.parametrize("with_val", [False, True])
def test_a_blinded_model_does_not_replace_a_good_one(adapt, footage, tmp_path, with_val):
    val = ["--val", footage([None], camera=1).rename(tmp_path / "val")] * with_val
    lane, good = footage([None] * 2), read_model("cascade")
    assert adapt(good, lane, *val) == 0
    with pytest.raises(lpd.Error, match="forgotten ordinary plates"):
        adapt(blinded(), lane, *val)
    assert (tmp_path / "site.lpd").read_bytes() == good


@pytest.mark.parametrize("where", ["DATA", "--val"])
def test_forgetting_only_the_site_s_plates_is_caught(footage, detector, scene_box, where):
    box = (140, 140, *scene_box[2:])
    site = [replace(picture, labels=(Label(box),)) for picture in read_folder(footage([(100, 100)] * 4))]
    # The site's pictures are in colour, and the rendered ones are grey.
    blind = SimpleNamespace(reads=False, detect=lambda pixels: [] if pixels.ndim == 3 else detector.detect(pixels))
    with pytest.raises(lpd.Error, match=f"of 4 .*plates in {where} it finds 0"):
        refuse_forgetful_model(detector, blind, *((site, []) if where == "DATA" else ([], site)))
