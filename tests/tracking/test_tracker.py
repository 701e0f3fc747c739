"""lpd.Tracker and its stages, on rendered video."""

import lanes
import numpy as np
import pytest
from PIL import Image, ImageFilter

import lpd
from lpd._native import ffi, lib
from lpd.frames import image_view
from lpd.train.render import demo_scene, draw_road


def grey(pixels):
    return np.array(Image.fromarray(pixels).convert("L"))


@pytest.fixture(scope="module")
def car(scene):
    return grey(scene)


@pytest.fixture(scope="module")
def road():
    return grey(draw_road(np.random.default_rng(0), 640, 480))


def play(frames, rate=10, detector=None, **options):
    tracker = lpd.Tracker(detector, **options)
    events = [event for index, frame in enumerate(frames) for event in tracker.update(frame, index / rate)]
    return events + tracker.finish()


def kinds(events):
    return [event.kind for event in events]


@pytest.mark.parametrize("kind", lanes.KINDS)
def test_each_passage_enters_and_leaves_once(kind, detector):
    passages, false = lanes.follow(lanes.clip(kind, 1, rate=10), detector)
    found = [passage for passage in passages if passage.findable is not None]
    assert found and not false
    assert all(passage.is_right and passage.entered[0] - passage.findable <= 3 for passage in found), passages


@pytest.mark.parametrize("rate", [4, 30])
def test_a_car_that_is_there_from_the_start_and_waits(car, scene_box, rate):
    enter, leave = play([car] * 20 * rate, rate)
    assert (enter.kind, leave.kind, leave.direction, leave.track) == ("enter", "leave", "still", enter.track)
    assert enter.time <= 3 / rate and lanes.shows(enter.plate, scene_box)
    assert (leave.first_seen, leave.last_seen) == (0, pytest.approx(20 - 1 / rate))


@pytest.mark.parametrize("rate", [4, 30])
@pytest.mark.parametrize("at", [6, 7])
def test_a_plate_in_one_frame_is_no_passage(car, road, rate, at):
    assert play([road] * at + [car] + [road] * 9, rate) == []


def test_a_car_that_returns_is_a_new_passage(car, road):
    events = play(([road] * 35 + [car] * 10) * 2)
    assert kinds(events) == ["enter", "leave"] * 2
    assert events[1].time - events[1].last_seen < 1.5


@pytest.mark.parametrize("gap", [0, 5])
def test_the_next_car_in_the_same_spot(detector, gap):
    rng = np.random.default_rng(5)
    frames = [np.full((360, 640), 110, np.uint8) for _ in range(3)]
    for frame in frames[:2]:
        car = lanes.Car(rng, [])
        car.side = 0
        car.draw(frame, lanes.STOP)
    events = play([frames[0]] * 20 + [frames[2]] * gap + [frames[1]] * 20)
    assert kinds(events) == ["enter", "leave"] * 2 and len({event.track for event in events}) == 2


@pytest.mark.parametrize("cover", ["person", "blackout", "glare"])
def test_a_long_cover_makes_no_second_passage(car, scene_box, cover):
    x, _, width, _ = map(int, scene_box)
    covered = {"person": car.copy(), "blackout": car // 64, "glare": car | 248}[cover]
    if cover == "person":
        covered[100:, x - 15 : x + width + 15] = 60
    assert kinds(play([car] * 10 + [covered] * 300 + [car] * 10)) == ["enter", "leave"]


def test_a_passage_survives_a_break_and_a_new_size(car):
    tracker, larger = lpd.Tracker(), np.array(Image.fromarray(car).resize((960, 720)))
    events = [e for i in range(5) for e in tracker.update(car, i / 10)]
    events += [e for i in range(30) for e in tracker.update(larger, 40 + i / 10)]
    assert kinds(events + tracker.finish()) == ["enter", "leave"]


@pytest.mark.parametrize(
    ("axis", "step", "direction"), [(1, -8, "left"), (1, 8, "right"), (0, -6, "up"), (0, 4, "down")]
)
def test_direction(car, axis, step, direction):
    assert play([np.roll(car, step * i, axis) for i in range(15)])[-1].direction == direction


def test_zones_name_and_silence_passages(car):
    top, bottom = [(0, 0), (1, 0), (1, 0.5), (0, 0.5)], [(0, 0.5), (1, 0.5), (1, 1), (0, 1)]
    both = lpd.Detector(zones=[lpd.Zone("far", top), lpd.Zone("near", bottom)])
    assert [event.zone for event in play([car] * 5, detector=both)] == ["near", "near"]
    for zones in ([lpd.Zone("far", top)], [lpd.Zone("near", bottom, exclude=True)]):
        assert play([car] * 5, detector=lpd.Detector(zones=zones)) == []


def test_leave_carries_the_sharpest_whole_view(car, scene_box):
    x, _, width, _ = scene_box
    soft = np.array(Image.fromarray(car).filter(ImageFilter.GaussianBlur(1.2)))
    step = round((640 - x - 0.85 * width) / 10)  # ten of these leave the plate cut by the edge
    frames = [np.roll(car if i in (4, 10) else soft, i * step, 1) for i in range(11)]
    _, leave = play(frames, 5, crops=True)
    assert leave.plate.box[0] == pytest.approx(x + 4 * step, abs=step / 2)
    assert leave.crop.shape[1] == pytest.approx(width, rel=0.15) and leave.crop.std() > 40


def test_ids_differ_between_trackers(car):
    assert len({play([car] * 4)[0].track for _ in range(3)}) == 3


@pytest.mark.parametrize("time", [float("nan"), float("inf"), 0.5, "bgr"])
def test_a_bad_time_is_refused_and_does_no_harm(car, time):
    tracker = lpd.Tracker()
    tracker.update(car, 1)
    with pytest.raises(lpd.FrameError, match="time"):
        tracker.update(car, time)
    assert kinds([event for i in range(4) for event in tracker.update(car, 1.1 + i / 10)]) == ["enter"]


def test_a_look_is_found_where_it_moved_to_and_not_on_another_plate(car, rendered):
    pose = ffi.new("lpd_pose *", lib.lpd_pose_of(rendered[1].tolist()))
    look = ffi.new("lpd_thumbnail *")
    lib.lpd_thumbnail_take(look, image_view(car)[0], pose)
    moved = np.roll(car // 2, (-4, 9), (0, 1))
    match = lib.lpd_thumbnail_find(look, image_view(moved)[0], pose)
    assert (match.centre.x - pose.centre.x, match.centre.y - pose.centre.y) == pytest.approx((9, -4), abs=1)
    other, (corners,) = demo_scene(np.random.default_rng(1))
    pose[0] = lib.lpd_pose_of(corners.tolist())
    assert match.whole > 0.8 and lib.lpd_thumbnail_find(look, image_view(other)[0], pose).whole < 0.7


def test_changes_ignore_noise_and_frame_what_moved(road):
    rng, changes, options = np.random.default_rng(0), ffi.new("lpd_changes *"), ffi.new("lpd_options *")
    kernels, regions = lib.lpd_kernels_named(ffi.NULL), ffi.new("lpd_box[]", lib.LPD_MAX_REGIONS)
    assert not lib.lpd_changes_start(changes, image_view(road)[0], (0, 0, 640, 480), 32, options)

    def update(frame):
        noisy = (frame + rng.normal(0, 6, frame.shape)).clip(0, 255).astype(np.uint8)
        return lib.lpd_changes_update(changes, kernels, image_view(noisy)[0])

    for _ in range(2):
        update(road)
        lib.lpd_changes_accept(changes, 1)
    assert update(road) == 0
    moved = road.copy()
    moved[320:384, 96:160] = moved[:32, 608:] = 0
    assert update(moved) == 5 and lib.lpd_changes_regions(changes, 2, regions) == 2
    assert [(box.x, box.y, box.width, box.height) for box in regions[0:2]] == [(606, -1, 36, 34), (94, 319, 68, 66)]
    lib.lpd_release(ffi.addressof(changes, "memory"))
