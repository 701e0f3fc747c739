import json

import numpy as np
import pytest

import lpd
from lpd.evaluate import iou
from lpd.labels import read_folder
from lpd.labels.picking import FramePicker


def pick(folder, frames, **options):
    picker = FramePicker(folder, **options)
    for name, pixels in frames:
        picker.add(name, pixels)
    picker.save()
    return read_folder(folder)


def lane(scene, lorry_at=None):
    pixels = np.full_like(scene, 90)
    if lorry_at is not None:
        pixels[:, lorry_at : lorry_at + 200] = 220  # taller than the frame, so that there is no box to draft
    return pixels


def test_repeats_are_dropped_and_misses_come_first(tmp_path, scene, scene_box):
    noise = np.random.default_rng(0).integers(0, 4, (9, *scene.shape), np.uint8)
    frames = [("lane", lane(scene) + grain) for grain in noise] + [("car", scene)] * 3 + [("lorry", lane(scene, 50))]
    miss, car, empty = pick(tmp_path, frames)
    assert (miss.path.name, empty.path.name) == ("001-miss-lorry.jpg", "003-empty-lane.jpg")
    assert miss.labels == empty.labels == ()
    assert max(iou(label.box, scene_box) for label in car.labels) > 0.7
    assert not miss.complete  # uncorrected, it must not teach that the lorry has no plate


@pytest.mark.parametrize("cause", ["threshold", "min_size"])
def test_a_plate_just_short_of_being_reported_is_drafted_first(tmp_path, scene, scene_box, detector, cause):
    _, _, width, height = detector.detect(scene)[0].box
    limit = {"threshold": 1, "min_size": 1.2 * (width * height) ** 0.5}[cause]
    first, *_ = pick(tmp_path, [("lane", lane(scene)), ("car", scene[..., 1])], **{cause: limit})
    assert first.path.name == "001-doubtful-car.jpg"
    assert max(iou(label.box, scene_box) for label in first.labels) > 0.7


def test_long_footage_keeps_its_rare_frames_and_spreads_the_rest(tmp_path, scene):
    lorry = [(str(x), lane(scene, x)) for x in range(0, 440, 10)]
    picked = pick(tmp_path, [("car", scene), *lorry], most=5, threshold=1)  # high, so that no lorry is doubtful
    names = [picture.path.stem.split("-")[2] for picture in picked]
    assert len(names) == 5 and "car" in names
    assert np.diff(sorted(int(name) for name in names if name != "car")).min() >= 50


def test_the_file_has_what_labelling_tools_require(tmp_path, scene):
    pick(tmp_path, [("car", scene)])
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert coco["images"][0].keys() == {"id", "file_name", "width", "height"}
    assert coco["annotations"][0].keys() == {"id", "image_id", "category_id", "bbox", "area", "segmentation", "iscrowd"}
    assert [(category["id"], category["name"]) for category in coco["categories"]] == [(1, "plate")]


def test_corrected_labels_are_never_replaced(tmp_path, scene):
    pick(tmp_path, [("car", scene)])
    with pytest.raises(lpd.OptionError, match="holds labels already"):
        FramePicker(tmp_path)


def test_the_least_size_that_a_detector_takes_can_be_drafted_too(tmp_path, scene):
    picker = FramePicker(tmp_path, min_size=8)
    picker.add("car", scene)
    assert "saved 1 frame" in picker.save()
