import json
import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd.evaluate import Tally, evaluate, iou, save_worst
from lpd.labels import Label, Picture, read_folder

PATH = Path("car.jpg")


def plate(place, shift=0):
    return (200 * place + shift, 0, 100, 30)


def tallied(labels, found, **options):
    tally = Tally()
    tally.add(PATH, labels, found, **options)
    return tally


def random_tally(seed, threshold=0):
    random = np.random.default_rng(seed)
    found = [(plate(random.integers(12), random.integers(50)), random.integers(1, 9) / 8) for _ in range(25)]
    return tallied([Label(plate(i), ignored=i == 0) for i in range(9)], [f for f in found if f[1] >= threshold])


def test_overlap_against_counted_pixels():
    for boxes in np.random.default_rng(0).integers(1, 20, (100, 2, 4)):
        masks = np.zeros((2, 40, 40), bool)
        for mask, (x, y, width, height) in zip(masks, boxes):
            mask[y : y + height, x : x + width] = True
        assert iou(*boxes) == pytest.approx(masks.all(0).sum() / masks.any(0).sum())


def test_a_worked_example():
    # In order of score: right (0.82), a repeat, right (0.74), too far off (0.43), right (0.6). One is missed.
    found = [(plate(3, 25), 0.5), (plate(0, 10), 0.9), (plate(0), 0.8), (plate(1, 15), 0.7), (plate(2, 40), 0.6)]
    tally = tallied([Label(plate(i)) for i in range(4)], found, seconds=0.002) + tallied([], [], seconds=0.004)
    assert [tally.recall(least) for least in (0.5, 0.7, 0.8)] == [3 / 4, 2 / 4, 1 / 4]
    assert (tally.precision, tally.false_per_image, tally.milliseconds) == (3 / 5, 1, 3)
    assert tally.average_precision == pytest.approx((1 + 2 / 3 + 3 / 5) / 4)
    assert [miss.box for miss in tally.misses] == [plate(2)]
    assert [box.score for box in tally.false_boxes] == [0.8, 0.6]


def test_ignored_and_small_plates_count_neither_way():
    labels = [Label(plate(0), ignored=True), Label((300, 0, 30, 10))]
    tally = tallied(labels, [(plate(0, 60), 0.9), (plate(0, 61), 0.8), ((300, 0, 30, 10), 0.7)], min_size=18)
    assert tally.targets == []
    assert [detection.score for detection in tally.detections] == [0.8]


def test_figures_without_a_basis_are_nan():
    tally = tallied([], [])
    assert all(map(math.isnan, (tally.recall(), tally.precision, tally.average_precision, Tally().milliseconds)))
    assert tallied([Label(plate(0))], []).average_precision == 0


@pytest.mark.parametrize("seed", range(10))
def test_the_curve_is_the_tally_at_each_threshold(seed):
    tally = random_tally(seed)
    for threshold, precision, recall in zip(*tally.curve()):
        for other in random_tally(seed, threshold), tally.above(threshold):
            assert (other.precision, other.recall()) == (precision, recall)


def test_the_worst_cases_are_shown(tmp_path):
    pixels = np.zeros((100, 600), np.uint8)
    pixels[:30, 200:300] = 200
    Image.fromarray(pixels).save(tmp_path / "a.png")
    tally = Tally()
    tally.add(tmp_path / "a.png", [Label(plate(1))], [(plate(0), 0.9), (plate(2), 0.8)])
    paths = save_worst(tally, tmp_path / "report")
    assert [path.name for path in paths] == ["misses.jpg", "false-boxes.jpg"]
    with Image.open(paths[0]) as misses, Image.open(paths[1]) as false:
        assert misses.getpixel((160, 120)) == pytest.approx((200, 200, 200), abs=8)
        assert false.width == 2 * misses.width


def test_the_default_smallest_plate_follows_the_picture(detector, tmp_path):
    counted = []
    for width in 320, 1000, 4000:
        Image.new("L", (width, 64)).save(tmp_path / "a.png")
        labels = tuple(Label((0, 0, side, side)) for side in (15, 16, 24, 25, 31, 32))
        counted.append([t.box[2] for t in evaluate(detector, [Picture(tmp_path / "a.png", labels)]).targets])
    assert counted == [[16, 24, 25, 31, 32], [25, 31, 32], [32]]


def test_the_command(python, scene, scene_box, tmp_path):
    for folder in "cars", "unlabelled":
        (tmp_path / folder).mkdir()
        Image.fromarray(scene).save(tmp_path / folder / "a.png")
    box = np.array(scene_box).reshape(2, 2)
    row = np.array([box[0] + box[1] / 2, box[1]]) / scene.shape[1::-1]
    (tmp_path / "cars/a.txt").write_text(f"0 {' '.join(map(str, row.flat))}\n0 0.1 0.1 0.15 0.1\n")
    result = python("-m", "lpd.evaluate", "cars", "unlabelled", "--json", "--draw", "worst")
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    figures = [(row["data"], row["recall_50"], row["precision"], row["false_per_image"]) for row in rows]
    assert figures == [("cars", 0.5, 1, 0), ("unlabelled", None, 0, 1), ("all", 0.5, 0.5, 0.5)]
    assert len(list((tmp_path / "worst").iterdir())) == 2
    assert python("-m", "lpd.evaluate", "cars").stdout.splitlines()[1].split()[:4] == ["cars", "1", "2", "50.0%"]

    (tmp_path / "cars/a.txt").write_text("\n0 0.5 0.5 0.1\n")
    result = python("-m", "lpd.evaluate", "cars")
    assert (result.returncode, result.stdout) == (1, "") and "cars/a.txt:2" in result.stderr


@pytest.mark.parametrize(("encoding", "shown"), [("utf-8", r"caf\udce9 é"), ("ascii", r"caf\udce9 \xe9")])
def test_the_table_can_print_any_folder_s_name(python, tmp_path, encoding, shown):
    (folder := tmp_path / "caf\udce9 é").mkdir()
    Image.new("L", (8, 8)).save(folder / "a.png")
    result = python("-m", "lpd.evaluate", folder.name, env={"PYTHONIOENCODING": encoding})
    assert result.stdout.splitlines()[1].startswith(shown)


def test_a_full_disk_under_the_table_is_one_error(python, tmp_path):
    Image.new("L", (8, 8)).save(tmp_path / "a.png")
    with open("/dev/full", "w") as full:
        result = python("-m", "lpd.evaluate", ".", stdout=full, env={"PYTHONUNBUFFERED": ""})
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)


def test_real_pictures(data):
    tally = evaluate(lpd.Detector(), read_folder(data / "val/china-ccpd"))
    assert tally.recall() > 0.9
    assert tally.precision > 0.8
