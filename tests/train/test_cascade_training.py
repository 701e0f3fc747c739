"""Trains and adapts tiny cascade models on rendered pictures, and checks PyTorch against the core."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import lpd
from lpd._native import lib
from lpd.evaluate import evaluate
from lpd.labels import read_folder
from lpd.model import read_model
from lpd.train.boosting import score
from lpd.train.cascade import adapting, ferns, rounds, trainer
from lpd.train.cascade.mining import NO_PLATE, PLATE, UNIT_CORNERS, mine_samples
from lpd.train.cascade.model import Cascade
from lpd.train.cascade.network import Network, geometry_loss, loss_of
from lpd.train.cascade.network_trainer import NetworkTrainer
from lpd.train.cascade.stages import CoreRefiner, Search
from lpd.train.job import Job
from lpd.train.render import Kind, Mark, Scene, Stock, demo_scene, rendered_tile
from lpd.train.render.scene import rectangle


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, coco = tmp_path_factory.mktemp("cars"), {"images": [], "annotations": []}
    for seed in range(12):
        pixels, (corners,) = demo_scene(np.random.default_rng(seed), 320, 240)
        Image.fromarray(pixels).save(folder / f"{seed}.png")
        coco["images"].append({"id": seed, "file_name": f"{seed}.png"})
        box = [*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist()]
        coco["annotations"].append({"image_id": seed, "category_id": 1, "bbox": box})
    (folder / "annotations.json").write_text(json.dumps({**coco, "categories": [{"id": 1, "name": "plate"}]}))
    return folder


@pytest.fixture
def job(folder, tmp_path):
    pictures = tuple(read_folder(folder))
    return Job(pictures[:8], pictures[8:], tmp_path, effort=0.004)


@pytest.fixture(scope="module")
def shipped():
    return Cascade.read(read_model("cascade"))


@pytest.fixture(scope="module")
def samples(shipped):
    rng = np.random.default_rng(0)
    return mine_samples(shipped, [rendered_tile(rng, Stock([])) for _ in range(40)], rng)


def test_a_model_trained_afresh_finds_plates(job, monkeypatch):
    monkeypatch.setattr(ferns, "ROUNDS", (2, 6))
    monkeypatch.setattr(trainer, "JUDGE", (trainer.JUDGE[0], trainer.SCOUT[1]))
    job = replace(job, effort=0.004)
    assert evaluate(lpd.Detector(trainer.train(job)), job.val).recall() >= 0.75
    assert "Int8" in job.notes[0]


def test_ferns_choose_a_plates_best_window_and_else_the_nearest(shipped):
    rng = np.random.default_rng(3)
    tiles = [rendered_tile(rng, Stock([])) for _ in range(30)]
    nearest, best = (ferns.plate_windows(tiles, *choosers)[0] for choosers in ([], [shipped.ferns]))
    gains = score(shipped.ferns, best)[0] - score(shipped.ferns, nearest)[0]
    assert gains.min() >= 0 and np.mean(gains > 0) > 0.5

    # A plate of the middle size, on the centre of one window.
    search, centre = Search(shipped.ferns), lib.lpd_window_centre(9, 5)
    pixels = rng.integers(256, size=(64, 96), dtype=np.uint8)
    mark = Mark(rectangle(centre.x, centre.y, ferns.MIDDLE_SIZE, 3), Kind.EXACT)
    search.scan(pixels)
    assert np.array_equal(ferns.plate_windows([Scene(pixels, [mark], True)])[0][:, 0], search.features(0, [5], [9])[0])


def test_an_interrupted_adaptation_resumes_to_the_same_model(job, monkeypatch, tmp_path):
    monkeypatch.setattr(adapting, "ROUNDS", 3)
    monkeypatch.setattr(adapting, "NEW_STAGES", 1)
    monkeypatch.setattr(rounds, "_CHECKPOINT_ROUNDS", 2)
    job = replace(job, base=read_model("cascade"))
    whole = trainer.train(replace(job, checkpoints=tmp_path / "other"))
    assert evaluate(lpd.Detector(whole), job.val).recall(0.7) == 1

    def interrupt(message):
        if message.startswith("round 3"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rounds, "say", interrupt)
        trainer.train(job)
    said = []
    monkeypatch.setattr(rounds, "say", said.append)
    assert trainer.train(job) == whole != job.base
    assert len(said) == 1


def test_the_core_follows_pytorch(shipped, samples):
    for refiner, some in zip((shipped.scout, shipped.judge), samples):
        with torch.no_grad():
            corners, margins = Network.of(refiner)(some["crop"])
        core = CoreRefiner(refiner)
        looks = [core.on_crop(crop)[0] for crop in some["crop"]]
        assert margins.std() > 1
        assert abs(margins.numpy() - [look.margin for look in looks]).mean() < 0.05 * margins.std()
        assert abs(corners.numpy() - [look.corners for look in looks]).mean() < 0.01


def test_export_folds_batch_norm(samples):
    torch.manual_seed(0)
    learning = NetworkTrainer(Network(*trainer.SCOUT), 1000)
    learning.add(samples[0])
    learning.learn(np.full(40, 3e-3), np.random.default_rng(0))
    crops = samples[0]["crop"]
    with torch.no_grad():
        exported, original = Network.of(learning.refiner())(crops), learning.network(crops)
    assert original[1].std() > 0.1
    assert all(torch.allclose(a, b, atol=1e-3) for a, b in zip(exported, original))


def test_labels_are_in_the_crops_coordinates(shipped, samples):
    plates = samples[1][samples[1]["label"] == PLATE]
    core = CoreRefiner(shipped.judge)
    found = np.array([core.on_crop(crop)[0].corners for crop in plates["crop"]])
    before, after = abs(UNIT_CORNERS - plates["corners"]), abs(found - plates["corners"])
    assert np.median(after[before > 0.1]) < np.median(before[before > 0.1]) / 2
    assert (samples[1]["label"] == NO_PLATE).any()


def test_a_likely_plate_is_a_negative_only_if_the_labels_say_so(shipped):
    pixels, (corners,) = demo_scene(np.random.default_rng(0), 320, 240)

    def plates_as_negatives(marks, complete):
        scene = Scene(np.ascontiguousarray(pixels[..., 1]), marks, complete)
        _, samples = mine_samples(shipped, [scene], np.random.default_rng(0))
        return ((samples["label"] == NO_PLATE) & (samples["error"] > 0.9)).sum()

    assert plates_as_negatives([], True) > plates_as_negatives([], False) == 0
    assert plates_as_negatives([Mark(corners, Kind.DECOY)], False) > 0


def test_a_verdict_should_agree_with_its_mirror_image(samples):
    some = samples[1][:4].copy()
    some["label"], some["kind"] = PLATE, Kind.LOOSE
    corners = torch.from_numpy(UNIT_CORNERS).expand(4, 4, 2)
    agreeing, differing = (loss_of(corners, torch.tensor(m), some) for m in ([0.0, 2, 0, 2], [0.0, 2, 2, 0]))
    assert differing - agreeing == pytest.approx(0.3 * 2 * (1 / (1 + np.exp(-1)) - 0.5))


def test_a_box_allows_any_tilt_and_a_loose_one_teaches_nothing(samples):
    some = samples[1][:3].copy()
    some["corners"], some["kind"] = UNIT_CORNERS, (Kind.EXACT, Kind.BOX, Kind.LOOSE)
    tilted = torch.tensor([[-0.5, -0.5], [0.5, -0.1], [0.5, 0.5], [-0.5, 0.1]]).expand(3, 4, 2)
    exact, box, loose = geometry_loss(tilted, some).tolist()
    assert exact > 5 * box > loose == 0


def test_the_command_adapts_to_an_empty_lane_and_reports(python, folder, tmp_path):
    (tmp_path / "lane").mkdir()
    Image.effect_noise((160, 120), 30).save(tmp_path / "lane/empty.png")
    options = "--from", "cascade", "--output", "site.lpd", "--effort", 0.004, "--val", folder
    result = python("-m", "lpd.train", "lane", *options)
    assert result.returncode == 0, result.stderr
    assert "100.0" in result.stdout
    assert lpd.detect(folder / "0.png", model=tmp_path / "site.lpd")
    assert (tmp_path / "site.lpd.training/report/precision-recall.png").exists()
