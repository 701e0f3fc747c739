import gc
import math
import pickle
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._native import ffi
from lpd.evaluate import iou
from lpd.model import read_model
from lpd.plates import copy_plates

LEFT = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)]


@pytest.fixture(scope="module")
def two_cars(scene):
    return np.hstack([scene, scene])


def sides(plates, frame):
    return sorted("left" if plate.box[0] < frame.shape[1] / 2 else "right" for plate in plates)


def test_the_plate_is_found(rendered, scene, scene_box):
    (plate,) = lpd.detect(scene)
    assert iou(plate.box, scene_box) > 0.7
    assert np.abs(plate.corners - rendered[1]).max() < 0.15 * scene_box[2]
    assert lpd.Detector().threshold <= plate.score <= 1


def test_plates_are_unpacked_field_for_field():
    corners = [(5, 6), (7, 8), (9, 10), (11, 12)]
    plates = ffi.new("lpd_plate[]", [{}, {"box": (1, 2, 3, 4), "corners": corners, "angle": 13, "score": 0.5}])
    assert copy_plates(plates, 2)[1] == lpd.Plate((1, 2, 3, 4), tuple(corners), 13, 0.5)


def test_paths_images_and_arrays_agree(detector, scene, tmp_path):
    Image.fromarray(scene).save(tmp_path / "car.png")
    for source in tmp_path / "car.png", str(tmp_path / "car.png"), Image.fromarray(scene):
        assert lpd.detect(source) == detector.detect(scene) != []


def test_formats_agree(detector, scene):
    grey = scene[..., 1]
    rgb, neutral = np.dstack([grey] * 3), np.full_like(grey, 128)
    rgba, planar = np.dstack([rgb, neutral]), np.vstack([grey, neutral[::2]])
    frames = {"rgb": rgb, "bgr": rgb, "rgba": rgba, "bgra": rgba, "i420": planar, "nv12": planar}
    for format, frame in {**frames, "yuyv": np.dstack([grey, neutral])}.items():
        assert detector.detect(frame, format) == detector.detect(grey) != [], format


def test_views_agree_with_copies(detector, scene):
    for view in scene[::-1].copy()[::-1], scene[7:-2, 3:-8], scene[:, ::-1], scene[..., ::-1]:
        assert detector.detect(view) == detector.detect(view.copy())


def test_a_frame_is_not_copied(detector, scene):
    tracemalloc.start()
    detector.detect(scene[::-1, 5:], "bgr")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < scene.size / 20


def test_earlier_frames_and_errors_change_nothing(scene, two_cars):
    detector = lpd.Detector()
    first = detector.detect(scene)
    assert len(detector.detect(two_cars)) == 2
    with pytest.raises(lpd.FrameError):
        detector.detect(scene[:1])
    gc.collect()
    assert detector.detect(scene) == first


def test_threads_share_a_detector(detector, scene):
    frames = [scene[top:, 3 * top :] for top in range(8)] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detector.detect, frames)) == [detector.detect(frame) for frame in frames]


def test_other_threads_run_during_a_search(detector, scene):
    frame, searched, ready = np.tile(scene, (3, 3, 1)), [], threading.Event()

    def search():
        ready.set()
        searched.extend(detector.detect(frame) for _ in range(20))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)  # now a thread keeps the GIL until it gives it up
    try:
        thread = threading.Thread(target=search)
        thread.start()
        ready.wait()
        done_meanwhile = len(searched)
        thread.join()
    finally:
        sys.setswitchinterval(interval)
    assert done_meanwhile < len(searched) == 20


def test_a_pickle_carries_the_model_and_the_options(two_cars, tmp_path):
    (tmp_path / "site.lpd").write_bytes(read_model("cascade"))
    detector = lpd.Detector(tmp_path / "site.lpd", threshold=0.25, zones=iter([lpd.Zone("lane", np.array(LEFT))]))
    (tmp_path / "site.lpd").unlink()
    copy = pickle.loads(pickle.dumps(detector))
    assert (copy.method, copy.threshold, copy.zones) == ("cascade", 0.25, (lpd.Zone("lane", LEFT),))
    assert pickle.loads(pickle.dumps(copy.detect(two_cars))) == detector.detect(two_cars) != []
    assert pickle.loads(pickle.dumps(lpd.detect)) is lpd.detect


def test_zones(two_cars):
    assert sides(lpd.detect(two_cars), two_cars) == ["left", "right"]
    assert sides(lpd.detect(two_cars, zones=[lpd.Zone("in", LEFT)]), two_cars) == ["left"]
    assert sides(lpd.detect(two_cars, zones=[lpd.Zone("out", LEFT, exclude=True)]), two_cars) == ["right"]


def test_sizes_and_threshold(scene):
    (plate,) = lpd.detect(scene)
    size = math.sqrt(plate.box[2] * plate.box[3])
    assert len(lpd.detect(scene, min_size=size / 2, max_size=size * 2)) == 1
    assert lpd.detect(scene, min_size=size * 2) == lpd.detect(scene, max_size=size / 2) == []
    assert plate in lpd.detect(scene, threshold=plate.score / 2)
    assert all(found.score == 1 for found in lpd.detect(scene, threshold=1))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"threshold": math.nan}, "threshold"),
        ({"threshold": 50}, "threshold"),
        ({"threshold": "0.5"}, "threshold must be a number"),
        ({"min_size": [20, 10]}, "min_size must be a number"),
        ({"min_size": -1}, "size"),
        ({"min_size": 50, "max_size": 40}, "size"),
        ({"max_size": math.nan}, "size"),
        ({"zones": [LEFT]}, "lpd.Zone"),
        ({"zones": lpd.Zone("lane", LEFT)}, "list of lpd.Zone"),
        ({"zones": [lpd.Zone("nothing", [])]}, "zone"),
        ({"zones": [lpd.Zone("line", [(0, 0), (0.5, 0.5), (1, 1)])]}, "zone"),
        ({"zones": [lpd.Zone("lane", LEFT), lpd.Zone("all", [(0, 0), (1, 0), (1, 1), (0, 1)], True)]}, "nothing"),
        ({"zones": [lpd.Zone("pixels", [(0, 0), (640, 0), (640, 480)])]}, "fractions"),
    ],
)
def test_bad_options(scene, options, cause):
    with pytest.raises(lpd.OptionError, match=cause):
        lpd.detect(scene, **options)


def test_corners_out_of_order_are_refused():
    with pytest.raises(lpd.OptionError, match="in order"):
        lpd.Detector(zones=[lpd.Zone("lane", [(0.3, 0), (0.7, 0), (0, 1), (1, 1)])])


def test_a_zone_may_be_concave_or_repeat_a_point(two_cars):
    notched = [(0, 0), (0.2, 0), (0.25, 0.1), (0.3, 0), (0.5, 0), (0.5, 1), (0.5, 1), (0, 1), (0, 0)]
    assert sides(lpd.detect(two_cars, zones=[lpd.Zone("in", notched)]), two_cars) == ["left"]


def test_zone_points_are_pairs():
    with pytest.raises(lpd.OptionError, match=r"'lane'.*pairs"):
        lpd.Zone("lane", [0, 0, 1, 1])


def test_a_changed_model_file_is_read_again(scene, tmp_path):
    good, path = read_model("cascade"), tmp_path / "site.lpd"
    path.write_bytes(good)
    assert lpd.detect(scene, model=path) == lpd.detect(scene, model=good) == lpd.detect(scene)
    flipped = good[:99] + bytes([good[99] ^ 1]) + good[100:]
    for damaged, cause in (b"", "not an lpd model"), (good[:-1], "cut off"), (flipped, "checksum"):
        path.write_bytes(damaged)
        with pytest.raises(lpd.ModelError, match=rf"site\.lpd: .*{cause}"):
            lpd.detect(scene, model=path)


@pytest.mark.parametrize(("model", "cause"), [("cascades", "No such file.*one of: cascade"), (3, "not int")])
def test_unknown_models(model, cause):
    with pytest.raises(lpd.ModelError, match=cause):
        lpd.Detector(model)


def test_the_environment_picks_the_instruction_set(detector, scene, monkeypatch):
    monkeypatch.setenv("LPD_ISA", "scalar")
    scalar = lpd.Detector()
    assert scalar.isa == "scalar"
    assert scalar.detect(scene) == detector.detect(scene)
    monkeypatch.setenv("LPD_ISA", "mmx")
    with pytest.raises(lpd.OptionError, match="instruction set"):
        lpd.Detector()


def test_arrays_need_neither_pillow_nor_the_trainer(python):
    script = "import sys, numpy, lpd; lpd.detect(numpy.zeros((99, 99), 'uint8')); print(*sys.modules)"
    modules = set(python("-c", script).stdout.split())
    assert "lpd._core" in modules
    assert not modules & {"PIL", "lpd.train", "torch", "sklearn"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_detector_survives_running_out_of_memory(python, scene, tmp_path):
    np.save(tmp_path / "car.npy", scene)
    script = """
import resource, numpy, lpd
car, huge, detector = numpy.load("car.npy"), numpy.zeros((16384, 16384), "uint8"), lpd.Detector(min_size=8)
before = detector.detect(car)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**24, resource.getrlimit(resource.RLIMIT_AS)[1]))
for frame in huge, huge.T:
    try:
        detector.detect(frame)
    except lpd.OutOfMemoryError:
        print(detector.detect(car) == before != [])
"""
    assert python("-c", script).stdout.split() == ["True", "True"]


def test_a_model_outlives_its_detector_in_a_garbage_cycle(python):
    script = "import gc, lpd\nfor _ in range(5): d = lpd.Detector(); d.cycle = d; del d; gc.collect()"
    assert (
        python("-c", script, env={"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}).returncode
        == 0
    )


def test_a_blank_panel_is_no_plate(detector):
    for left in range(0, 440, 10):
        frame = np.full((480, 640), 90, np.uint8)
        frame[100:400, left : left + 200] = 220
        assert detector.detect(frame) == []
