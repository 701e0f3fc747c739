"""The `texture` trainer, and its SVMs against scikit-learn's, on rendered green plates."""

from dataclasses import replace

import numpy as np
import pytest
from bench.texture_green import write_scenes
from bench.texture_measures import paper_errors, profile_boxes
from PIL import Image

import lpd
from lpd.evaluate import evaluate
from lpd.labels import read_folder
from lpd.train.job import Job
from lpd.train.render import draw_road
from lpd.train.texture import trainer
from lpd.train.texture.core import ScoreMap, classifier_record, margins
from lpd.train.texture.svms import Space, expansion, polish, reduce, solve
from lpd.train.texture.views import plate_views
from lpd.train.texture.voters import some_cells


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("green"), np.random.default_rng(0)
    write_scenes(folder, [lambda: draw_road(rng, 160, 120)], 24, rng)
    pictures = tuple(read_folder(folder))
    return Job(pictures[:16], pictures[16:], folder / "checkpoints", effort=0.01)


@pytest.fixture(scope="module")
def patterns(job):
    """Shuffled rows on plates, and off them."""
    rng, scores, plates, others = np.random.default_rng(0), ScoreMap(classifier_record()), [], []
    for view in plate_views(rng, job.pictures, 60, (15, 44), 0.5):
        scores.start(view.pixels)
        plates.append(scores.patterns(some_cells(rng, view.depth() > 0.5, 100)))
        others.append(scores.patterns(some_cells(rng, view.depth() < -0.5, 100)))
    return rng.permutation(np.concatenate(plates)), rng.permutation(np.concatenate(others))


@pytest.fixture(scope="module")
def solved(patterns):
    plates, others = (rows[:800] for rows in patterns)
    space = Space.of(np.concatenate([plates, others]))
    return space, solve(space, plates, others)


@pytest.fixture(scope="module")
def held_out(patterns):
    return np.concatenate([rows[-1000:] for rows in patterns])


def test_the_core_scores_as_scikit_learn_does(solved, held_out):
    space, svc = solved
    expected, full = svc.decision_function(space(held_out)), expansion(space, svc)
    assert full.margins(held_out) == pytest.approx(expected, abs=1e-3)
    errors = abs(margins(full.record(), held_out) - expected) / (1 + abs(expected))  # from int8 weights
    assert errors.mean() < 0.01
    assert errors.max() < 0.1


def test_a_reduced_set_answers_as_the_full_svm_and_polishing_loses_nothing(solved, patterns, held_out):
    (space, svc), rng, (plates, others) = solved, np.random.default_rng(0), (rows[:-1000] for rows in patterns)
    reduced = reduce(rng, expansion(space, svc), np.concatenate([plates, others]), 48, 1000)
    assert len(svc.support_) > 5 * len(reduced.vectors)
    expected, got = svc.decision_function(space(held_out)), margins(reduced.record(), held_out)
    assert np.mean((got > 0) == (expected > 0)) > 0.95
    assert abs(got.clip(-1, 1) - expected.clip(-1, 1)).mean() < 0.1

    polished, truth = margins(polish(rng, reduced, plates, others, 1000).record(), held_out), np.arange(2000) < 1000
    assert np.sum((polished > 0) != truth) < np.sum((expected > 0) != truth)


def test_a_views_plate_lies_where_its_depth_says(job, tmp_path):
    picture, pixels = job.pictures[0], np.zeros((480, 640, 3), np.uint8)
    pixels[200:240, 300:400] = 30, 250, 30
    Image.fromarray(pixels).save(tmp_path / "bar.png")
    label = replace(picture.labels[0], box=(300, 200, 100, 40), corners=None)
    picture = replace(picture, path=tmp_path / "bar.png", labels=(label,))
    for view in plate_views(np.random.default_rng(0), [picture], 20, (16, 100), 4):
        bright = view.pixels.max(2) > 60
        assert bright[view.depth() > 1].all()
        assert not bright[view.depth() < -1.5].any()


def test_a_small_model_finds_unseen_plates_and_a_resumed_run_gives_the_same(job):
    model = trainer.train(job)
    tally = evaluate(lpd.Detector(model), job.val)
    assert tally.recall() >= 0.75
    assert tally.false_per_image <= 0.25
    next(job.checkpoints.glob("voter-2-*")).unlink()
    assert trainer.train(job) == model


def test_grey_pictures_are_refused(job, tmp_path):
    Image.open(job.pictures[0].path).convert("L").save(tmp_path / "grey.png")
    grey = replace(job.pictures[0], path=tmp_path / "grey.png")
    with pytest.raises(lpd.Error, match="needs plates in colour"):
        trainer.train(Job((grey,), (), tmp_path, effort=0.01))


def test_the_papers_measure():
    truth = 0, 0, 100, 40
    assert paper_errors(truth, [(0, 0, 81, 40)]) == (0, 0)
    assert paper_errors(truth, [(0, 0, 79, 40)]) == paper_errors(truth, []) == (1, 0)
    assert paper_errors(truth, [(0, 0, 126, 40)]) == paper_errors(truth, [(200, 0, 50, 20), truth]) == (0, 1)
    assert paper_errors(truth, [(200, 0, 150, 60)]) == (1, 1)


def test_projection_profiles_find_upright_bars():
    weights = np.zeros((100, 300), np.uint16)
    weights[20:58, 10:89] = weights[30:60, 150:240] = 255
    assert profile_boxes(weights, 16) == [(10, 20, 79, 38), (150, 30, 90, 30)]
