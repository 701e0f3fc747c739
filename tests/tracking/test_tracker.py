"""What lpd.Tracker reports, and what it takes."""

import threading
import weakref

import numpy as np
import pytest
from PIL import Image, ImageFilter

import lpd

LEFT, RIGHT = [(0, 0), (0.5, 0), (0.5, 1), (0, 1)], [(0.5, 0), (1, 0), (1, 1), (0.5, 1)]


def kinds(events):
    return [event.kind for event in events]


@pytest.mark.parametrize(
    ("step", "direction"),
    [
        ((-8, 0, 0), "left"),
        ((8, 0, 0), "right"),
        ((0, -6, 0), "up"),
        ((0, 4, 0), "down"),
        ((0, 0, 1), "nearer"),
        ((0, 0, -1), "farther"),
    ],
)
def test_direction(lane, step, direction):
    frames = [lane.show(0, *np.add((480, 250, 44), np.multiply(step, i))) for i in range(15)]
    assert lane.play(frames)[-1].direction == direction


def test_zones_name_and_silence_passages(lane):
    frames = [lane.show(0, 700)] * 5
    both = [lpd.Zone("out", LEFT), lpd.Zone("in", RIGHT)]
    assert [event.zone for event in lane.play(frames, zones=both)] == ["in", "in"]
    for zones in ([lpd.Zone("out", LEFT)], [lpd.Zone("in", RIGHT, exclude=True)]):
        assert lane.play(frames, zones=zones) == []


def test_enter_carries_its_own_crop_and_leave_the_sharpest_whole_one(lane):
    frames = [lane.show(0, 505 + 42 * i, size=56 if i == 10 else 48) for i in range(11)]  # the edge cuts the last
    for frame in frames[:4] + frames[5:10]:
        frame[...] = Image.fromarray(frame).filter(ImageFilter.GaussianBlur(1.2))
    enter, leave = lane.play(frames, 5, crops=True)
    assert (enter.tag, leave.tag) == (round(5 * enter.time), 4) and enter.tag < 4
    for event in (enter, leave):
        np.testing.assert_array_equal(event.crop, lpd.crop(frames[event.tag], event.plate))


@pytest.mark.parametrize(
    ("rival", "wins"),
    [({"size": 50}, True), ({"size": 50, "score": 0.8}, False), ({"size": 50, "x": 915}, False)],
    ids=["larger", "doubtful", "cut"],
)
def test_the_best_view(lane, rival, wins):
    frames = [lane.show(0, 880)] * 5 + [lane.show(0, **{"x": 890, **rival})]
    assert lane.play(frames)[-1].tag == (5 if wins else 0)


def test_a_view_that_is_barely_better_is_not_kept(lane):
    frames = [(lane.show(0, 400 + 20 * i) * gain).astype(np.uint8) for i, gain in enumerate([0.99, 0.99, 1, 1])]
    assert lane.play(frames)[-1].tag == 0


def test_tags_are_let_go(lane):
    tracker, tags = lane.tracker(), weakref.WeakSet()
    for i in range(30):
        tags.add(tag := threading.Event())
        tracker.update(lane.show(0, size=30 + i), i / 10, tag=tag)
    del tag
    assert len(tags) == 1
    tracker.finish()
    assert not tags


def test_a_handful_of_clearly_better_views(lane):
    frames = [lane.show(0, y=200, size=size) for size in np.geomspace(22, 220, 40)]
    frames = [(frame * gain).astype(np.uint8) for frame, gain in zip(frames, np.geomspace(0.2, 1, 40))]
    events = lane.play(frames, crops=True, updates=True)
    views = [event for event in events if event.kind == "view"]
    assert len(views) == 5 and all(b.crop.size > 1.1 * a.crop.size for a, b in zip(events, views))
    np.testing.assert_array_equal(views[-1].crop, lpd.crop(frames[views[-1].tag], views[-1].plate))
    assert kinds(lane.play(frames)) == ["enter", "leave"]


def test_a_stop_at_each_place_and_one_crossing(lane):
    way = [*range(200, 300, 20), *[300] * 30, *range(300, 470, 20), *[474, 486] * 15, *range(500, 700, 20)]
    zones = [lpd.Zone("out", LEFT), lpd.Zone("in", RIGHT)]
    events = lane.play([lane.show(0, x) for x in way], zones=zones, crops=True, updates=True)
    events = [event for event in events if event.kind != "view"]
    expected = [("enter", "out"), ("stop", "out"), ("zone", "in"), ("stop", "in"), ("leave", "out")]
    assert [(event.kind, event.zone) for event in events] == expected and len({event.track for event in events}) == 1
    assert events[1].time == pytest.approx(1.5, abs=0.15) and events[1].crop.std() > 20


class TestMisses:
    @staticmethod
    def drive_by(lane, plate, wait=0):
        frames = [lane.show(0, x, size=56) for x in (*range(-200, 480, 60), *range(480, 1200, 60))]
        if not plate:
            for frame, x in zip(frames, (*range(-200, 480, 60), *range(480, 1200, 60))):
                frame[225:275, max(x - 75, 0) : max(x + 75, 0)] = 40
        return frames[:12] + frames[12:13] * wait + frames[12:] + [lane.road] * 20

    @pytest.mark.parametrize("wait", [0, 150])
    def test_each_vehicle_without_a_plate_is_one(self, lane, wait):
        frames = [lane.road] * 5 + self.drive_by(lane, False, wait) * 2
        first, second = lane.play(frames, crops=True, updates=True)
        assert kinds([first, second]) == ["miss"] * 2 and first.track != second.track
        assert first.first_seen <= first.tag / 10 <= first.last_seen < first.time < second.first_seen
        assert (first.plate.score, first.crop) == (0, None) and (frames[first.tag] != lane.road).mean() > 0.1
        assert lane.play(frames) == []

    def test_a_passage_is_none(self, lane):
        events = lane.play([lane.road] * 5 + self.drive_by(lane, True), updates=True)
        assert "enter" in kinds(events) and "miss" not in kinds(events)

    def test_nor_is_a_light_an_exposure_or_something_small(self, lane):
        light = [lane.road // 2] * 20 + [lane.road] * 20
        exposure = [(lane.road * gain).astype(np.uint8) for gain in (0.9, 1, 0.85, 0.95, 0.85, *[1] * 20)]
        cat = [lane.road.copy() for _ in range(20)]
        for index, frame in enumerate(cat):
            frame[300:330, 40 * index :][:, :50] = 255
        assert lane.play([lane.road] * 5 + light + exposure + cat + [lane.road] * 20, updates=True) == []

    def test_what_stays_becomes_scenery(self, lane):
        arrival = self.drive_by(lane, False)[:13]
        parked, passing = arrival[-1], [np.roll(arrival[-1], 0) for _ in range(9)]
        for index, frame in enumerate(passing):
            frame[:, 100 * index :][:, :200] = 255
        frames = [lane.road] * 5 + arrival + [parked] * 700 + passing + [parked] * 20
        (miss,) = lane.play(frames, updates=True)
        assert miss.first_seen > 70


def test_ids_differ_between_trackers(lane):
    assert len({lane.play([lane.show(0)] * 4)[0].track for _ in range(3)}) == 3


@pytest.mark.parametrize("time", [float("nan"), float("inf"), "bgr"])
def test_a_bad_time_is_refused_and_does_no_harm(lane, time):
    tracker, car = lane.tracker(), lane.show(0)
    tracker.update(car, 1)
    with pytest.raises(lpd.FrameError, match="time"):
        tracker.update(car, time)
    assert kinds([event for i in range(4) for event in tracker.update(car, 1.1 + i / 10)]) == ["enter"]


@pytest.mark.parametrize("pace", [0.1, 0], ids=["reset", "stuck at 0"])
def test_the_clock_may_jump_back(lane, pace):
    frames = [lane.road] * 5 + ([lane.show(0)] * 20 + [lane.road] * 20) * 2
    times, tracker = [500 + i / 10 if i < 15 else pace * (i - 15) for i in range(len(frames))], lane.tracker()
    events = [(i, event) for i, frame in enumerate(frames) for event in tracker.update(frame, times[i])]
    assert [event.kind for _, event in events] == ["enter", "leave"] * 2
    assert [i for i, _ in events] == pytest.approx([7, 35, 47, 75], abs=1)
    assert all(event.first_seen <= event.last_seen <= event.time == times[i] for i, event in events)


def test_a_clock_that_sticks_after_a_burst_still_runs(lane):
    tracker = lane.tracker()
    frames = [lane.road] + [lane.show(0)] * 30 + [lane.road] * 110
    assert kinds([e for i, frame in enumerate(frames) for e in tracker.update(frame, min(i, 1) * 1e-6)]) == [
        "enter",
        "leave",
    ]


def test_threads_take_turns(lane):
    tracker, events, car = lane.tracker(crops=True), [], lane.show(0)
    frames = [car, lane.show(0, 720, 375, 60, on=np.full((540, 1440), 110, np.uint8))]

    def feed(frame):
        events.extend([event for i in range(40) for event in tracker.update(frame, i / 10)])

    threads = [threading.Thread(target=feed, args=[frame]) for frame in frames]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert kinds(events + tracker.finish()) == ["enter", "leave"]


def test_too_many_plates_are_reported(lane):
    tracker, frame, events = lane.tracker(), np.full((960, 1536), 90, np.uint8), []
    with pytest.warns(RuntimeWarning, match="more than 64 plates"):
        for index in range(70):
            frame = lane.show(index, 96 + index % 8 * 192, 48 + index // 8 * 96, on=frame, bare=True)
            events += tracker.update(frame, index / 50)
    assert tracker.unfollowed > 0
    with pytest.warns(RuntimeWarning):
        events += [event for i in range(2, 6) for event in tracker.update(frame, i)]
    assert kinds(events) == ["enter"] * 64
