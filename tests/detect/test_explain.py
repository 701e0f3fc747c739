"""--explain, for every shipped model."""

import json
import re

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd.diagnose.explain import draw_stages, observe
from lpd.diagnose.reasons import why_not_reported
from lpd.evaluate import iou
from lpd.model import SHIPPED_MODELS
from lpd.zones import Zone

EDGES = ["luma", "gradient", "binary", "acc"]
STAGES = {
    "cascade": [*EDGES, "scores", "proposals", "scout rejected", "scout kept", "judge rejected", "judge kept"],
    "columns": [*EDGES, "reverse acc", "second binary", "pairs", "after geometry", "after look 3", "merged"],
    "texture": ["scores", "candidates"],
}


@pytest.fixture(scope="module")
def framed(scene, scene_box):
    """The scene in the far corner of a larger frame, a zone around its plate, and the plate's box."""
    pixels = np.pad(scene, [(192, 0), (144, 0), (0, 0)], "edge")
    x, y, width, height = box = np.add(scene_box, (144, 192, 0, 0))
    points = np.array([(x, y), (x + width, y), (x + width, y + height), (x, y + height)]) / pixels.shape[1::-1]
    return pixels, Zone("lane", points.tolist()), box


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_watching_changes_nothing(model, scene):
    detector = lpd.Detector(model)
    search = observe(detector, scene)
    assert search.plates == detector.detect(scene)
    assert [name for name in (*search.maps, *search.outlines) if name in STAGES[model]] == STAGES[model]


def test_the_cascade_accounts_for_every_proposal(detector, scene, scene_box):
    search = observe(detector, scene)
    count = {name: len(plates) for name, plates in search.outlines.items()}
    assert count["proposals"] == count["scout kept"] + count["scout rejected"]
    assert count["scout kept"] == count["judge kept"] + count["judge rejected"]
    assert search.plates[0].score in [plate.score for plate in search.outlines["judge kept"]]
    scores, step = max(search.maps["scores"], key=lambda level: level.pixels.max())
    y, x = (np.argwhere(scores == 255)[0] + 2) * step
    assert 0 < x - scene_box[0] < scene_box[2]
    assert 0 < y - scene_box[1] < scene_box[3]


def test_each_rejection_of_columns_leaves_fewer(scene):
    counts = [len(plates) for plates in observe(lpd.Detector("columns"), scene).outlines.values()]
    assert counts == sorted(set(counts), reverse=True)


@pytest.mark.parametrize("model", ["cascade", "columns"])
def test_the_binary_map_is_a_threshold_of_the_gradient_and_the_acc_map_counts_it(model, scene):
    maps = observe(lpd.Detector(model), scene).maps
    gradient, binary, acc = (maps[name][0].pixels for name in EDGES[1:])
    assert set(np.unique(binary)) == {0, 255}
    assert gradient[binary > 0].min() > gradient[binary == 0].max() / 2  # a bridged gap may be half as strong
    assert np.array_equal(acc > 0, binary > 0)
    assert acc.max() > 100


@pytest.mark.parametrize(("model", "last"), [("cascade", "judge kept"), ("columns", "after look 3")])
def test_with_a_zone_every_stage_lies_where_the_frame_has_it(model, last, framed):
    pixels, zone, box = framed
    search = observe(lpd.Detector(model, zones=[zone]), pixels)
    assert min(search.origin) > 100
    pictures = {
        name: np.asarray(picture.convert("RGB")).astype(int) for name, _, picture in draw_stages(pixels, search)
    }

    x, y, width, height = box.astype(int)
    around = np.s_[y - 20 : y + height + 20, x - 20 : x + width + 20, 1]
    assert np.corrcoef(pictures["luma"][around].ravel(), pixels[around].ravel())[0, 1] > 0.95
    drawn = np.argwhere(pictures[last][around[:2]] @ [1, 0, -1] > 100)[:, ::-1] + (x - 20, y - 20)
    assert iou((*drawn.min(0), *np.ptp(drawn, axis=0)), box) > 0.4  # with its caption


@pytest.mark.parametrize("model", SHIPPED_MODELS)
@pytest.mark.parametrize("shape", [(8, 8, 3), (9, 301, 3), (65, 47, 3)])
def test_tiny_frames_are_drawn(model, shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    stages = list(draw_stages(pixels, observe(lpd.Detector(model, min_size=8), pixels)))
    assert len(stages) > 1
    assert all(picture.width == shape[1] for _, _, picture in stages)


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_the_command_numbers_the_pictures_and_never_overwrites(model, python, tmp_path, scene):
    Image.fromarray(scene).reduce(2).save(tmp_path / "gate 1.png")
    result = python("-m", "lpd.detect", "gate 1.png", "gate 1.png", "--model", model, "--explain", "why")
    first, second = (json.loads(line)["stages"] for line in result.stdout.splitlines())
    assert result.returncode == 0
    assert result.stderr == 2 * f"lpd: gate 1.png: {json.loads(result.stdout.splitlines()[0])['why']}\n"
    assert all(path.startswith(f"why/gate 1-{number:02}-") for number, path in enumerate(first, 1))
    assert first[-1].endswith("-plates.jpg")
    assert sorted(first + second) == sorted(f"why/{path.name}" for path in (tmp_path / "why").iterdir())
    assert all((tmp_path / a).read_bytes() == (tmp_path / b).read_bytes() for a, b in zip(first, second))


def why(pixels, model="cascade", edit=lambda search: search, **options):
    detector = lpd.Detector(model, **options)
    return why_not_reported(edit(observe(detector, pixels)), pixels, detector)


def names_the_plate(line, box):
    width, height, x, y = map(int, re.search(r"(\d+)x(\d+) at (\d+),(\d+)", line).groups())
    return iou((x, y, width, height), box) > 0.5


@pytest.mark.parametrize("model", ["cascade", "columns"])
def test_the_reason_names_the_option_that_lost_the_plate(model, framed):
    pixels, zone, box = framed
    size, corner = np.sqrt(box[2] * box[3]), Zone("corner", [(0, 0), (0.3, 0), (0, 0.3)])
    for cause, options in {
        "is too small": {"min_size": 2 * size},
        "is too large": {"max_size": size / 2},
        "is outside the zones": {"zones": [corner]},
        "is in the excluded zone 'lane'": {"zones": [Zone("lane", zone.points, exclude=True)]},
        "has a score of 0.": {"threshold": 1, "zones": [zone]},
    }.items():
        line = why(pixels, model, **options)
        assert cause in line and names_the_plate(line, box), line


def test_the_reason_names_the_last_stage_that_had_the_plate(scene, scene_box):
    def ending_at(*stages):
        return lambda search: search._replace(plates=[], outlines={name: search.outlines[name] for name in stages})

    assert why(scene, edit=ending_at()).endswith("was never proposed")
    assert why(scene, edit=ending_at("proposals", "scout kept")).endswith("no further than the stage 'scout kept'")
    line = why(scene)
    assert "other" in line and (line.startswith("no") or not names_the_plate(line, scene_box))


@pytest.mark.parametrize("model", SHIPPED_MODELS)
def test_the_reason_for_a_blank_picture(model):
    assert why(np.zeros((64, 64, 3), np.uint8), model).startswith("no region")
