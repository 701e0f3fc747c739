"""Trains small `columns` models on rendered pictures."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._native import lib
from lpd.evaluate import evaluate
from lpd.labels import Label, Picture
from lpd.train import boosting
from lpd.train.columns import looks, trainer
from lpd.train.columns.candidates import classify_candidates
from lpd.train.columns.filters import ten_filters
from lpd.train.columns.model import Model, read_columns
from lpd.train.columns.probe import Probe
from lpd.train.columns.samples import PLATE_IOU, Rates, gather, moves_to
from lpd.train.columns.sides import fit_sides
from lpd.train.job import Job
from lpd.train.render import Kind, Mark, Scene, demo_scene


@pytest.fixture(scope="module", autouse=True)
def short_plans():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(looks, "PLANS", [plan._replace(rounds=(3, 2), side_stages=3) for plan in looks.PLANS])
        yield


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder, pictures = tmp_path_factory.mktemp("cars"), []
    for seed in range(20):
        pixels, corners = demo_scene(np.random.default_rng(seed), 320, 240)
        Image.fromarray(pixels).save(folder / f"{seed}.png")
        corners = np.reshape(corners, (4, 2))
        box = (*corners.min(0).tolist(), *np.ptp(corners, axis=0).tolist())
        pictures.append(Picture(folder / f"{seed}.png", (Label(box),)))
    return Job(tuple(pictures[:12]), tuple(pictures[12:]), folder / "checkpoints", effort=0.025)


@pytest.fixture(scope="module")
def model(job):
    return trainer.train(job)


@pytest.fixture
def marked(rendered):
    return Scene(np.ascontiguousarray(rendered[0][..., 1]), [Mark(rendered[1].astype(np.float32), Kind.EXACT)], True)


def test_a_small_model_finds_unseen_plates(job, model):
    tally = evaluate(lpd.Detector(model), job.val)
    assert tally.recall() >= 0.75
    assert tally.false_per_image <= 0.5
    verdicts = classify_candidates(read_columns(model), job.val)
    assert (verdicts.scores[verdicts.pair_ious >= PLATE_IOU] > 0).mean() > 0.8


def test_a_resumed_run_gives_the_same_model(job, model):
    next(job.checkpoints.glob("columns look 3-*")).unlink()
    assert trainer.train(job) == model


def test_without_more_features_only_the_ten_filters_are_used(job, marked):
    look = looks.train_look(job, Model(), [marked] * 12, 0, more_filters=False)
    used = np.concatenate([look.verdict, *look.sides])["ferns"]["tests"][..., :2].reshape(-1, 2)
    assert set(map(tuple, used.tolist())) <= set(map(tuple, ten_filters(0).tolist()))


def test_too_few_candidates_are_an_error(job):
    with pytest.raises(lpd.Error, match="too few candidates"):
        looks.train_look(job, Model(), [Scene(np.zeros((50, 50), np.uint8), [], True)], 0, True)


def test_non_plates_come_only_from_complete_scenes_and_never_from_ignored_plates(marked):
    def ious(scene):
        return gather(Model(), [scene], 0, 0, Rates(1000, 1000, 1000), np.random.default_rng(0)).ious

    everything = ious(marked)
    assert everything.min() == 0
    assert np.array_equal(ious(marked._replace(complete=False)), everything[everything >= PLATE_IOU])
    assert len(ious(marked._replace(marks=[marked.marks[0].ignored()]))) < (everything < 0.15).sum()


def test_the_shapes_are_learnt_from_the_plates():
    def learnt(width):
        pixels = np.zeros((80, 240), np.uint8)
        pixels[30:50, 20 : 20 + width] = 255
        corners = np.float32([(20, 30), (20 + width, 30), (20 + width, 50), (20, 50)])
        return trainer.learn_shapes(Model(), [Scene(pixels, [Mark(corners, Kind.EXACT)], True)])

    for aspect in 1.5, 9:
        pairing = learnt(int(20 * aspect))
        assert (pairing.least_aspect, pairing.reach_share) == pytest.approx([100 * aspect] * 2, rel=0.2)


def test_moves_take_each_side_out_to_the_plate():
    assert moves_to(np.array([[10, 10, 40, 10]]), np.array([[6, 12, 64, 13]])).T.tolist() == [[0.1, -0.2, 0.5, 0.5]]


def test_the_sides_learn_a_planted_move():
    rng = np.random.default_rng(0)
    features = rng.integers(0, 128, (6, 3000), np.uint8)
    moves = (features[[0, 2]].astype(int) - features[[1, 3]]) / 400
    sides = fit_sides(features, moves, 6, lambda rng, count: rng.integers(0, 6, (count, 2)), rng, pool=200, batch=1500)
    for stages, wanted in zip(sides, moves):
        got = (boosting.score(stages, features)[0] - 24 * lib.LPD_STILL_VOTE) / lib.LPD_VOTES_PER_SIDE
        assert (got - wanted).std() < 0.2 * wanted.std()


def test_an_error_in_a_visit_is_raised(marked):
    with pytest.raises(ZeroDivisionError):
        Probe(Model()).search(marked.pixels, {0: lambda candidates: 1 / 0})


def test_it_trains_without_validation_pictures(job, tmp_path):
    model = trainer.train(replace(job, val=(), checkpoints=tmp_path, effort=0.01))
    assert evaluate(lpd.Detector(model), job.pictures).recall() >= 0.75
