"""What all trainers share: the command's checks, checkpoints, the threshold and the report."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd.labels import Label, Picture
from lpd.train.__main__ import check_loose
from lpd.train.job import Job
from lpd.train.report import choose_threshold, write_report

MODELS = Path(__file__).parents[1] / "models"


@pytest.fixture
def job(tmp_path):
    return Job((), (), tmp_path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cars")
    Image.new("L", (64, 64)).save(folder / "a.png")
    coco = {"images": [{"id": 1, "file_name": "a.png"}], "annotations": [{"image_id": 1, "bbox": [8, 8, 40, 20]}]}
    (folder / "labels.json").write_text(json.dumps(coco))
    return folder


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--val DATA", "in both DATA and --val"),
        ("--effort nan", "--effort"),
        ("--from columns", "cascade models only"),
        ("--loose .", "not a folder that holds pictures"),
        ("--loose DATA/misspelt", "not a folder that holds pictures"),
        ("--loose DATA/labels.json", "not a folder that holds pictures"),
        ("--output notes.txt", "is not a model"),
        ("--output pipe", "is not a model"),
    ],
)
def test_mistakes_are_named_before_training(python, folder, tmp_path, options, cause):
    (tmp_path / "notes.txt").write_text("mine")
    os.mkfifo(tmp_path / "pipe")
    arguments = [word.replace("DATA", str(folder)) for word in options.split()]
    result = python("-m", "lpd.train", folder, "--output", "site.lpd", *arguments)
    assert result.returncode
    assert cause in result.stderr
    assert sorted(os.listdir(tmp_path)) == ["notes.txt", "pipe"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_a_loose_folder_may_hold_its_pictures_at_any_depth_or_through_a_link(tmp_path):
    (tmp_path / "site/images").mkdir(parents=True)
    (tmp_path / "link").symlink_to("site")
    folders = [tmp_path / name for name in ("site", "site/images", "link")]
    check_loose(folders, (Picture(tmp_path / "link/images/a.png"),))
    with pytest.raises(lpd.OptionError):
        check_loose(folders, (Picture(tmp_path / "site/a.png"),))


def test_a_stage_is_done_once_and_keeps_every_byte(job):
    for work in lambda: [[1, 2], b"\0a\0\0", b"", "note"], pytest.fail:
        numbers, record, nothing, note = job.stage("mixed", work)
        assert (numbers.tolist(), record.tobytes(), nothing.tobytes(), str(note)) == ([1, 2], b"\0a\0\0", b"", "note")
    assert job.record("zeros", lambda: bytes(4)) == job.record("zeros", pytest.fail) == bytes(4)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: np.savez(path, np.array([print], object)),
        lambda path: path.write_bytes(path.read_bytes()[:-30]),
        lambda path: path.write_bytes(b""),
    ],
    ids=["a pickle, which could run code", "cut off", "empty"],
)
def test_a_damaged_checkpoint_is_named(job, damage):
    job.stage("numbers", lambda: [[1, 2]])
    damage(next(job.checkpoints.iterdir()))
    with pytest.raises(lpd.Error, match=r"numbers-\w+\.npz: the checkpoint is damaged"):
        job.stage("numbers", pytest.fail)


def test_a_grey_picture_does_not_end_the_training_of_a_colour_model(folder, tmp_path):
    val = Picture(MODELS / "car.png", (Label((57, 71.6, 78, 24.8)),)), Picture(folder / "a.png")
    model = (MODELS / "texture.lpd").read_bytes()
    assert choose_threshold(model, val) == choose_threshold(model, val[:1])
    rows = [line.split() for line in write_report(model, Job((), val, tmp_path), tmp_path).splitlines()]
    assert ["all", "1", "100.0"] in [row[:3] for row in rows]
