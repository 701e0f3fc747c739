"""A scene for each of the tracker's rules, which fails without it.

Where the car changes from frame to frame, it is so that appearance cannot do the work of the rule under test.
"""

import numpy as np
import pytest

import lpd
from lpd.listing import Entry, Listing
from lpd.plates import ReadPlate


def covered(frame, left, right, shade=60):
    frame = frame.copy()
    frame[:, max(left, 0) : right] = shade
    return frame


def striped(frame):
    """Bands that hide a plate from the detector, and leave its upright strokes."""
    return frame // 4 + (np.arange(len(frame)) % 8 < 4).astype(np.uint8)[:, None] * 190


def wait_for_leave(lane, frames):
    leave = next(event for event in lane.play(frames) if event.kind == "leave")
    return round(leave.time - leave.last_seen, 3)


class TestOpening:
    @pytest.mark.parametrize(("rate", "frames", "passages"), [(25, 3, 1), (25, 2, 0), (10, 3, 1), (5, 2, 1), (2, 1, 0)])
    @pytest.mark.parametrize("start", [6, 7])
    def test_it_takes_three_frames_or_two_slow_ones(self, lane, start, rate, frames, passages):
        seen = [lane.show(0, 400 + 20 * i) for i in range(frames)]
        assert lane.count([lane.road] * start + seen + [lane.road] * 9, rate) == passages

    def test_a_repeated_frame_counts_once(self, lane):
        flickering = [covered(covered(lane.show(0), 0, 40, 50 * i), 900, 960, 50 * i) for i in range(5)]
        assert lane.count([lane.road] * 9 + flickering + [lane.road] * 9, 25) == 0

    @pytest.mark.parametrize("rate", [10, 30])
    def test_a_car_that_stands_from_the_start_enters_at_once(self, lane, rate):
        enter, _ = lane.play([lane.show(0)] * rate, rate)
        assert enter.time < 0.25

    @pytest.mark.parametrize(("frames", "passages"), [(5, 0), (10, 1)])
    def test_a_doubtful_plate_must_outlast_a_freeze(self, lane, frames, passages):
        assert lane.count([lane.road] + [lane.show(0, score=0.8)] * frames + [lane.road]) == passages

    def test_glimpses_far_apart_do_not_add_up(self, lane):
        assert lane.count(([lane.show(0)] + [lane.road] * 15) * 4) == 0

    def test_weak_boxes_do_not_confirm(self, lane):
        assert lane.count([lane.show(0, 400 + 9 * i, score=0.99 if i < 2 else 0.5) for i in range(20)], 25) == 0

    @pytest.mark.parametrize(("frames", "y", "passages"), [(7, 170, 1), (7, 110, 1), (10, 170, 2), (3, 40, 2)])
    def test_a_second_plate_on_a_vehicle_must_last(self, lane, frames, y, passages):
        car = [lane.show(0, 400 + 4 * i) for i in range(30)]
        car[10 : 10 + frames] = [lane.show(1, 440 + 4 * i, y, on=car[10 + i], bare=True) for i in range(frames)]
        assert lane.count(car) == passages

    @pytest.mark.parametrize(("score", "passages"), [(0.8, 1), (0.9, 2)])
    def test_a_marginal_box_opens_no_passage_beside_a_plate(self, lane, score, passages):
        car = [lane.show(0, 200 + 4 * i) for i in range(30)]
        lettered = [lane.show(1, 700 + 4 * i, 60, on=frame, bare=True, score=score) for i, frame in enumerate(car)]
        assert lane.count(car[:5] + lettered[5:]) == passages

    def test_the_next_car_need_not_wait_for_one_that_is_lost(self, lane):
        frames = [lane.show(0)] * 9 + [lane.road] * 9 + [lane.show(1, y=170 + 4 * i) for i in range(3)]
        assert lane.count(frames) == 2

    def test_two_plates_that_come_together_enter_together(self, lane):
        both = [lane.show(1, 400 + 9 * i, 170, on=lane.show(0, 400 + 9 * i), bare=True) for i in range(3)]
        assert lane.count(both) == 2


class TestCourse:
    def test_an_unbroken_run_is_one_plate_whatever_it_looks_like(self, lane):
        assert lane.count([lane.show(i // 10) for i in range(30)]) == 1

    def test_a_box_on_a_part_of_the_plate_is_in_its_run(self, lane):
        whole, part = lane.show(0), lane.show(0)
        (x, y), pattern, score = whole.painted[0]
        part.painted = (((x + 52, y), pattern[:, 52:], score),)
        assert lane.count([whole] * 30 + [part] * 30) == 1

    def test_a_weak_score_continues_a_passage_and_starts_none(self, lane):
        weak, faint = lane.show(1, score=0.3), lane.show(2, score=0.1)
        assert lane.play([lane.show(0)] * 5 + [weak] * 20 + [faint] * 5)[-1].last_seen == 2.4
        assert lane.count([weak] * 20) == 0

    def test_so_does_a_plate_under_the_smallest_size(self, lane):
        small = [lane.show(i % 3, size=23) for i in range(70)]
        large = [lane.show(0, size=size) for size in (36, 36, 36, 36, 31, 27)]
        assert lane.play(large + small, min_size=32)[-1].last_seen == 7.5
        assert lane.count(small, min_size=32) == 0

    def test_a_weak_box_must_be_close_to_the_course(self, lane):
        here, aside = lane.show(0, size=40, bare=True), lane.show(1, 480, 190, size=30, bare=True)
        assert lane.play([here] * 3 + [aside] * 9, 4, min_size=33)[-1].last_seen == 0.5

    @pytest.mark.parametrize(
        "steps",
        [(0, 120, 120, 120, 120, 120), (0, 60, 120, 240, 400), (0, 120, 120, 120, 0, 0), (0, 8, 8, 8, 8, 60, 60, 60)],
        ids=["fast", "speeding up", "stopping dead", "starting off"],
    )
    def test_small_plates_at_five_frames_a_second(self, lane, steps):
        (_, leave) = lane.play([lane.show(i % 3, x, size=30) for i, x in enumerate(70 + np.cumsum(steps))], 5)
        assert (leave.first_seen, leave.last_seen) == (0, (len(steps) - 1) / 5)

    def test_a_fast_plate_may_turn(self, lane):
        way = [(70, 300), (190, 300), (370, 300), (600, 300), (820, 255)]
        assert lane.play([lane.show(i % 3, *at, size=30) for i, at in enumerate(way)], 5)[1].last_seen == 0.8

    def test_a_plate_of_another_size_is_another(self, lane):
        assert lane.count([lane.show(i // 15, 400 + 5 * i, size=70 if i < 15 else 24) for i in range(40)], 25) == 2

    @pytest.mark.parametrize(("frozen", "flicker"), [(4, 20), (15, 0)])
    def test_a_freeze_and_the_jump_after_it(self, lane, frozen, flicker):
        step = 300 / frozen
        before, after = [lane.show(0, 80 + step * i) for i in range(4)], 80 + step * (frozen + 4)
        repeats = [before[-1] - np.minimum(before[-1], flicker * (i % 2 == 0)) for i in range(frozen)]
        assert lane.count(before + repeats + [lane.show(1, after + step * i) for i in range(4)]) == 1

    @pytest.mark.parametrize(("step", "passages"), [(30, 1), (12, 2)])
    def test_a_moving_plate_coasts_behind_a_cover_for_a_second(self, lane, step, passages):
        frames = [covered(lane.show(int(x > 460), x, bare=True), 360, 560, 200) for x in range(100, 820, step)]
        assert lane.count([lane.road, *frames]) == passages

    def test_frames_that_arrive_in_bursts_give_no_wild_speed(self, lane):
        tracker, times = lane.tracker(), [i // 2 / 10 + i % 2 / 1e4 for i in range(24)]
        frames = [lane.road if 8 <= i < 18 else lane.show(int(i > 8), 300 + 9 * i, bare=True) for i in range(24)]
        assert [event.kind for pair in zip(frames, times) for event in tracker.update(*pair)] == ["enter"]

    def test_a_car_that_has_left_takes_no_followers_box(self, lane):
        first, second = ([lane.show(car, x, bare=True) for x in range(760, 940, 40)] for car in (0, 1))
        assert lane.count(first + [lane.road] * 6 + second[2:]) == 2

    @pytest.mark.parametrize("car", [0, 1], ids=["alike", "unlike"])
    def test_a_parked_car_takes_no_newcomers_box(self, lane, car):
        parked = lane.show(0, 200, bare=True)
        assert lane.count([parked] * 6 + [lane.show(car, 550, on=parked, bare=True)] * 3) == 2

    def test_a_passage_goes_before_a_tentative_track(self, lane):
        alone = lane.show(0, bare=True)
        both, between = lane.show(1, y=175, on=alone, bare=True), lane.show(2, y=208, bare=True)
        assert lane.count([alone] * 6 + [both] * 2 + [between] * 9) == 1

    def test_a_passage_leaves_a_neighbour_its_box(self, lane):
        both = lane.show(1, 480, 175, on=lane.show(0, bare=True), bare=True)
        frames = [lane.show(0, bare=True)] * 6 + [both] * 2 + [lane.show(1, 480, 175, bare=True)] * 9
        assert lane.count(frames) == 2

    @pytest.mark.parametrize("car", [0, 1], ids=["alike", "unlike"])
    def test_what_turns_up_behind_a_moving_plate_after_a_break_is_the_next_car(self, lane, car):
        tracker = lane.tracker()
        frames = [(i / 5, lane.show(0, 400 + 30 * i)) for i in range(6)]
        frames += [(2.2 + i / 5, lane.show(car, 450)) for i in range(6)]
        assert [event.kind for time, frame in frames for event in tracker.update(frame, time)].count("enter") == 2

    def test_a_car_that_stood_does_not_leap(self, lane):
        waiting = [lane.show(0) // 2 + i % 2 * 30 for i in range(15)]
        assert lane.count(waiting + [lane.show(1, 590)] * 9) == 2


class TestGaps:
    @pytest.mark.parametrize(("car", "passages"), [(0, 1), (1, 2)])
    def test_after_a_leap_appearance_decides(self, lane, car, passages):
        assert lane.count([lane.show(0, 300)] * 15 + [lane.show(car, 600, 200)] * 15) == passages

    @pytest.mark.parametrize("car", [0, 1], ids=["best", "last"])
    def test_the_best_look_and_the_last_both_count(self, lane, car):
        before = [lane.show(0, 300)] * 5 + [lane.show(1, 300) // 2] * 9
        assert lane.count(before + [lane.show(car, 600) // 2] * 9) == 1

    def test_a_plate_too_fast_for_any_gate_is_known_by_its_look(self, lane):
        assert lane.count([lane.road, *(lane.show(0, x, size=30) for x in (100, 330, 560, 790))], 5) == 1

    def test_a_passage_takes_its_plate_back_from_a_tentative_track(self, lane):
        assert lane.count([lane.show(0, 300)] * 15 + [lane.show(2, 600)] + [lane.show(0, 600)] * 9) == 1

    @pytest.mark.parametrize(("x", "passages"), [(320, 1), (840, 2)])
    def test_the_farther_the_more_alike(self, lane, x, passages):
        alike = lane.show(0, x, bare=True)
        alike[:, x + 17 :] = lane.show(2, x, bare=True)[:, x + 17 :]
        alike.painted = (((x - 43, 240), alike[240:259, x - 43 : x + 43], 0.99),)
        assert lane.count([lane.show(0, 200, bare=True)] * 15 + [lane.road] * 5 + [alike] * 9) == passages

    @pytest.mark.parametrize("gap", ["road", "black"])
    def test_the_next_car_in_the_same_spot(self, lane, gap):
        between = lane.road if gap == "road" else lane.road // 64
        events = lane.play([lane.show(0)] * 20 + [between] * 5 + [lane.show(1)] * 20)
        assert [event.kind for event in events] == ["enter", "leave"] * 2 and events[0].track != events[2].track

    def test_a_plate_that_is_not_found_is_followed_by_its_look(self, lane):
        faint = [striped(lane.show(0, 400 + 3 * i)) for i in range(5, 25)]
        (_, leave) = lane.play([lane.road] * 20 + [lane.show(0, 400 + 3 * i) for i in range(5)] + faint)
        assert leave.last_seen == 4.4

    @pytest.mark.parametrize("cover", ["person", "blackout", "glare"])
    def test_a_long_cover_of_a_car_that_was_there_from_the_start(self, lane, cover):
        car = lane.show(0)
        hidden = {"person": covered(car, 425, 535), "blackout": car // 64, "glare": car | 248}[cover]
        assert lane.count([car] * 10 + [hidden] * 300 + [car] * 10) == 1

    def test_a_lorry_hides_all_of_a_waiting_car(self, lane):
        car = lane.show(0)
        assert lane.count([lane.road] * 5 + [car] * 10 + [covered(car, 100, 900)] * 300 + [car] * 10) == 1

    def test_a_plate_whose_boxes_shrink_under_a_cover_still_stands(self, lane):
        car, hidden = lane.show(0, size=56), covered(lane.show(0, size=56), 100, 900)
        parts = [lane.show(1, x, size=size, bare=True) for x, size in ((495, 44), (508, 32))]
        assert lane.count([lane.road] + [car] * 15 + parts + [hidden] * 90 + [car] * 10) == 1

    def test_the_last_boxes_under_a_cover_do_not_spoil_the_look(self, lane):
        car, hidden = lane.show(0, size=56) // 4, covered(lane.show(0), 100, 900)
        part = lane.show(1, 502, size=44, bare=True)
        assert lane.count([lane.road] + [car] * 15 + [part] + [hidden] * 10 + [car] * 15) == 1

    def test_a_vehicle_is_followed_while_its_plate_is_blank(self, lane):
        way = range(200, 760, 7)
        frames = [lane.show(0, x) for x in way]
        for frame, x in list(zip(frames, way))[6:-9]:
            frame[235:265, x - 46 : x + 46] = 255
        assert lane.count(frames) == 1

    def test_a_plate_as_grey_as_the_road_behind_it_has_not_gone(self, lane):
        car = lane.show(0)
        hidden = car.copy()
        hidden[220:290, 415:545] = lane.road[220:290, 415:545]
        assert lane.count([lane.road] + [car] * 10 + [hidden] * 30 + [car] * 10) == 1

    def test_a_covered_plate_takes_no_box_elsewhere(self, lane):
        hidden = covered(lane.show(0), 425, 535)
        assert lane.count([lane.show(0)] * 5 + [hidden] * 9 + [lane.show(1, 480, 170, on=hidden, bare=True)] * 9) == 2

    def test_an_hour_of_standing(self, lane):
        (_, leave) = lane.play([lane.show(0)] * 1801, 0.5)
        assert (leave.first_seen, leave.last_seen, leave.direction) == (0, 3600, "still")


class TestParked:
    @staticmethod
    def stays(lane, frames):
        """Whether the first passage is at the parked plate, to the last frame."""
        events = lane.play(frames)
        leave = next(event for event in events if event.kind == "leave" and event.track == events[0].track)
        return (leave.last_seen, leave.direction) == ((len(frames) - 1) / 10, "still")

    @pytest.mark.parametrize("start", [0, 45], ids=["from the start", "on a known lane"])
    @pytest.mark.parametrize(("car", "first", "step"), [(0, 120, 12), (0, 300, 60), (1, 300, 60), (1, 390, 45)])
    def test_a_motorcycle_crosses_close_in_front(self, lane, car, first, step, start):
        parked = lane.show(0)
        crossing = [
            lane.show(car, x, 254, 44, covered(parked, x - 110, x + 110), True) for x in range(first, 860, step)
        ]
        assert self.stays(lane, [lane.road] * start + [parked] * 20 + crossing + [parked] * 20)

    def test_a_plate_that_the_search_misses_is_not_the_one_elsewhere(self, lane):
        parked = lane.show(0, 300)
        both = lane.show(0, 600, on=striped(parked), bare=True)
        assert self.stays(lane, [parked] * 20 + [both] * 9)

    def test_nor_is_it_the_one_ahead_on_its_old_course(self, lane):
        way = [lane.show(0, x, bare=True) for x in (*range(100, 300, 20), *[300] * 15)]
        events = lane.play(way + [lane.show(1, 600, on=striped(way[-1]), bare=True)] * 9)
        assert [event.kind for event in events].count("enter") == 2

    @pytest.mark.parametrize(("text", "opens"), [("AB123CD", 1), (None, 0)])
    def test_a_look_alike_elsewhere_is_not_admitted_on_its_text(self, lane, text, opens):
        tracker = lpd.Tracker(lpd.Detector(allow=Listing([Entry("Van", ("AB123CD",))])), gate="front")
        scene = [(lane.show(0, 300), "AB123CD")] * 15 + [(lane.road // 64, None)] * 5
        scene += [(lane.show(0, 600, y), text) for y in range(100, 300, 10)]
        kinds = []
        for number, (frame, its_text) in enumerate(scene):
            plates = [ReadPlate(*plate) for plate in frame.plates()]
            for plate in plates:
                plate.text = its_text
            kinds += [event.kind for event in tracker.update(frame, number / 10, plates=plates)]
        assert (kinds.count("enter"), kinds.count("open")) == (1, opens)

    def test_a_flash_may_change_its_look(self, lane):
        assert lane.count([lane.road] + [lane.show(0)] * 20 + [lane.show(0) | 248] + [lane.show(1)] * 20) == 1

    def test_its_boxes_shrink_slowly_under_a_cover(self, lane):
        parked, parts = lane.show(0, size=56), []
        (x, y), _, score = parked.painted[0]
        for hidden in range(4, 90, 4):
            parts.append(covered(parked, 100, x + hidden))
            parts[-1].painted = (
                ((x + hidden, y), np.asarray(parts[-1])[y : y + 26, x + hidden : x + 120 + hidden // 8], score),
            )
        assert self.stays(lane, [lane.road] + [parked] * 20 + parts + [covered(parked, 100, 900)] * 90 + [parked] * 9)


class TestClosing:
    def test_a_second_after_the_empty_lane_shows(self, lane):
        dimmer = (lane.road * 0.85).astype(np.uint8)
        assert 1 <= wait_for_leave(lane, [lane.road] * 5 + [lane.show(0)] * 60 + [dimmer] * 60) < 1.3

    def test_whatever_comes_next(self, lane):
        frames = [lane.road] + [lane.show(0)] * 10 + [lane.road] * 2 + [covered(lane.road, 100, 900)] * 30
        assert 1 <= wait_for_leave(lane, frames) < 1.3

    def test_the_lane_is_learnt_once_the_first_car_has_gone(self, lane):
        events = lane.play(([lane.show(0)] * 10 + [lane.road] * 110) * 2)
        waits = [event.time - event.last_seen for event in events if event.kind == "leave"]
        assert waits == pytest.approx([5, 1], abs=0.25)

    def test_a_second_after_it_heads_out_of_the_frame(self, lane):
        frames = [lane.show(0, y=250 + 25 * min(i, 7)) for i in range(70)]
        assert 1 <= wait_for_leave(lane, frames) < 1.3

    def test_the_scenery_beside_a_plate_does_not_hold_it_at_the_edge(self, lane):
        fence = np.tile(lane.show(5, size=120)[150:151], (360, 1))
        frames = [lane.show(0, y=y, on=fence, bare=True) for y in range(203, 340, 22)]
        assert 1 <= wait_for_leave(lane, frames + [lane.show(0, y=900, on=fence, bare=True)] * 70) < 1.3

    def test_two_minutes_under_a_cover(self, lane):
        frames = [lane.show(0)] * 10 + [covered(lane.show(0), 425, 535)] * 1300
        assert wait_for_leave(lane, frames) == pytest.approx(120, abs=0.3)

    def test_a_plate_on_the_edge_of_a_zone_stays(self, lane):
        zones = [lpd.Zone("left", [(0, 0), (0.5, 0), (0.5, 1), (0, 1)])]
        frames = [lane.show(i // 30, 474 if i // 30 != 1 else 485, bare=True) for i in range(90)]
        assert lane.count(frames, zones=zones) == 1

    def test_a_break_in_the_video_and_a_new_size_end_nothing(self, lane):
        tracker, car = lane.tracker(), lane.show(0, 700)
        larger = lane.show(1, 1050, 375, 60, on=np.full((540, 1440), 110, np.uint8))
        frames = [(i / 10, car) for i in range(5)] + [(40, lane.road)] + [(40.02 + i / 10, larger) for i in range(30)]
        assert [event.kind for time, frame in frames for event in tracker.update(frame, time)] == ["enter"]
