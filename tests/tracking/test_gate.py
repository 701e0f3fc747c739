"""A scene for each of the gate's rules, on passages alone.

A lane turns a distance into a place on the screen. A vehicle waits at distance 1, where its plate's size is 60.
"""

from dataclasses import dataclass, field

import numpy as np
import pytest

from lpd._native import ffi, lib

WIDTH, HEIGHT = 1280, 720
LANES = {  # from the distance, and the sizes across the lane, to x, y and size
    "facing": lambda d, a: (640 + 60 * a / d, 40 + 420 / d, 60 / d),
    "diagonal": lambda d, a: (200 + (600 + 35 * a) / d, 60 + (400 - 50 * a) / d, 60 / d),
    "across": lambda d, a: (1100 - 700 / d, 300 + 60 * a / d, 60 / d),
    "steep": lambda d, a: (640 + 60 * a, 820 - 260 * d, 60),
    "uphill": lambda d, a: (640 + 60 * a / d, 560 - 250 / d, 60 / d),
}
LISTED = {"text": "AB123CD", "standing": lib.LPD_IN_FORCE}
ALSO_LISTED = {"text": "XK447TZ", "standing": lib.LPD_IN_FORCE}
STRANGER = {"text": "ZZ999ZZ"}


@dataclass
class Plate:
    """`way` is (second, distance) or (second, distance, across). `changes` set other fields from some second on."""

    way: list
    text: str = ""
    standing: int = lib.LPD_UNLISTED
    sight: int = lib.LPD_SEEN
    confirmed: bool = True
    shift: tuple = (0, 0)  # on the screen, in sizes
    scale: tuple = (1, 1)
    slot: int = -1  # by default, one of its own
    changes: dict = field(default_factory=dict)

    def at(self, time):
        fields = dict(vars(self))
        for start, change in self.changes.items():
            fields.update(change if time >= start else {})
        return Plate(**fields)


def decisions(*plates, lane="facing", side="front", barrier=None, rate=10, jitter=0.02):
    """Each is (plate's number, "open" or the reason, second)."""
    rng, created, points = np.random.default_rng(0), ffi.new("lpd_gate **"), ffi.new("lpd_point[]", barrier or 0)
    zone = ffi.new("lpd_zone *", (points, len(points))) if barrier else ffi.NULL
    assert not lib.lpd_gate_new(getattr(lib, f"LPD_{side.upper()}"), zone, len(plates), created)
    gate, events, count = ffi.gc(created[0], lib.lpd_gate_free), ffi.new("const lpd_event **"), ffi.new("int32_t *")
    ways, rests, found = [np.array([(*point, 0)[:3] for point in plate.way]).T for plate in plates], {}, []
    for time in np.arange(0, max(way[0, -1] for way in ways), 1 / rate):
        slots = ffi.new("lpd_passage[]", len(plates))
        for number, (plate, way) in enumerate(zip((plate.at(time) for plate in plates), ways)):
            slot = slots[number if plate.slot < 0 else plate.slot]
            if not way[0, 0] <= time <= way[0, -1]:
                continue
            x, y, size = LANES[lane](*(np.interp(time, way[0], row) for row in way[1:]))
            if number not in rests or np.hypot(x - rests[number][0], y - rests[number][1]) > 0.35 * size:
                rests[number] = x, y, time
            x, y = (x, y) + size * (plate.shift + rng.normal(0, jitter, 2))
            width, height = size * np.multiply((2, 0.5), plate.scale) * np.exp(rng.normal(0, jitter, 2))
            slot.track, slot.sight, slot.still = number + 1, plate.sight, time - rests[number][2]
            slot.place, event = ((x, y), width, height), slot.event
            event.slot, event.passage, event.time, event.first_seen = number, plate.confirmed, time, way[0, 0]
            event.plate.box = x - width / 2, y - height / 2, width, height
            event.text.characters, event.text.standing = plate.text.encode(), plate.standing
        traffic = ffi.new("lpd_traffic *", (slots, len(slots), WIDTH, HEIGHT, 1 / rate))
        assert not lib.lpd_gate_update(gate, traffic, events, count)
        for event in events[0][0 : count[0]]:
            reason = ffi.string(lib.lpd_deny_reason(ffi.addressof(event))).decode()
            found.append((event.slot, "open" if event.kind == lib.LPD_OPEN else reason, time))
    return found


def between(first, last):
    return pytest.approx((first + last) / 2, abs=(last - first) / 2)


def opens(found):
    return [(number, time) for number, what, time in found if what == "open"]


def arriving(until=8, across=0):
    return [(0, 3, across), (3, 1, across), (until, 1, across), (until + 1, 0.6, across)]


def queued(until=8.5):
    return [(2, 3), (4.5, 1.6), (until, 1.6), (until + 1.5, 1), (until + 5, 1)]


FROM_BEHIND = [(0, 0.7), (2, 1.6), (9, 1.6)]


class TestArriving:
    @pytest.mark.parametrize("rate", [3, 10, 30])
    @pytest.mark.parametrize("lane", LANES)
    def test_only_an_arriving_vehicle_gets_one_open(self, lane, rate):
        coming, going = Plate(arriving(), **LISTED), Plate([(0, 0.7), (1, 1), (2, 1), (5, 3)], **LISTED)
        for side, inward, outward in ("front", coming, going), ("rear", going, coming):
            assert decisions(inward, lane=lane, side=side, rate=rate) == [(0, "open", between(0.1, 3))]
            assert decisions(outward, lane=lane, side=side, rate=rate) == []

    def test_from_the_side_a_little_growth_and_a_little_descent_will_do(self):
        assert len(decisions(Plate([(0, 1.17, -3.5), (2, 1, 3)], **LISTED), jitter=0)) == 1

    def test_straight_towards_the_camera(self):
        growing = {time / 10: {"scale": (1.04**time,) * 2} for time in range(30)}
        assert opens(decisions(Plate([(0, 2), (4, 2)], **LISTED, changes=growing))) == [(0, between(1, 3))]

    @pytest.mark.parametrize("side", ["front", "rear"])
    @pytest.mark.parametrize("who", [LISTED, STRANGER])
    def test_a_parked_vehicle_is_at_most_told_why_however_its_boxes_jitter(self, who, side):
        found = decisions(Plate([(0, 1), (120, 1)], **who), side=side, jitter=0.06)
        assert found == ([(0, "not arriving", between(5, 5.2))] if who is LISTED else [])

    @pytest.mark.parametrize("way", [1, -1])
    def test_nor_does_one_that_crosses(self, way):
        assert decisions(Plate([(0, 1.2, -9 * way), (4, 1, 9 * way)], **LISTED), lane="steep") == []

    def test_bumps_to_the_camera_are_no_arrival(self):
        bumped = Plate([(0, 1), (12, 1)], **LISTED, changes={3: {"shift": (0, 1)}, 8: {"shift": (0, 2)}})
        assert decisions(bumped) == [(0, "not arriving", between(5, 5.2))]

    @pytest.mark.parametrize("side", ["front", "rear"])
    def test_nor_is_a_cover_that_comes_and_goes(self, side):
        shares = 1, 0.85, 0.7, 0.6, 0.7, 0.85, 1
        covers = {1 + i / 5: {"scale": (s, s), "shift": (1 - s, (s - 1) / 4)} for i, s in enumerate(shares)}
        assert decisions(Plate([(0, 1), (5, 1)], **LISTED, changes=covers), side=side, jitter=0) == []

    def test_nor_is_a_plate_that_the_frame_uncovers(self):
        corner = {
            i / 10: {"scale": (s, s), "shift": (640 / 60 - s, 260 / 60 - s / 4)}
            for i, s in enumerate([0.3, 0.5, 0.7, 1])
        }
        assert decisions(Plate([(0, 1), (1, 1)], **LISTED, changes=corner), jitter=0) == []

    def test_nor_is_the_arrival_of_the_last_plate_in_its_slot(self):
        assert decisions(Plate([(0, 3), (2.95, 1)]), Plate([(2.96, 1), (6, 1)], **LISTED, slot=0)) == []

    def test_a_track_that_is_no_passage_gets_nothing(self):
        assert decisions(Plate(arriving(), **LISTED, confirmed=False)) == []

    def test_only_in_the_barrier_zone(self):
        barrier = [(0.3, 0.6), (0.7, 0.6), (0.7, 0.8), (0.3, 0.8)]
        assert decisions(Plate(arriving(), **LISTED), barrier=barrier) == [(0, "open", between(2.8, 3.1))]
        assert decisions(Plate(arriving(across=7), **LISTED), Plate(arriving(across=-7)), barrier=barrier) == []


class TestOnce:
    @pytest.mark.parametrize(("back", "times"), [(1.05, 1), (1.4, 2)])
    def test_again_only_after_backing_away(self, back, times):
        way = [(0, 3), (3, 1), (6, 1), (7, back), (8, back), (9, 1), (12, 1)]
        assert len(decisions(Plate(way, **LISTED))) == len(decisions(Plate(way, **STRANGER))) == times

    @pytest.mark.parametrize(("gap", "times"), [(2, 1), (8, 2)])
    def test_a_plate_that_was_only_lost_is_the_same_arrival(self, gap, times):
        halves = [(0, 3), (2, 2)], [(2 + gap, 1.8), (4 + gap, 1)]
        assert len(decisions(*(Plate(way, **LISTED) for way in halves))) == times

    def test_one_that_drove_out_of_sight_may_come_again_in_the_same_passage(self):
        way = [(0, 0.7), (3, 3), (15, 3), (15.01, 0.7), (18, 3)]
        again = Plate(way, **LISTED, changes={3: {"sight": lib.LPD_COVERED}, 15.05: {"sight": lib.LPD_SEEN}})
        assert opens(decisions(again, side="rear")) == [(0, between(0, 2)), (0, between(15, 17))]

    @pytest.mark.parametrize("second", [LISTED, ALSO_LISTED, STRANGER, {}])
    @pytest.mark.parametrize("shift", [(0, 0.7), (0, 1.5), (0, -1.5), (1.9, 0)])
    def test_two_plates_on_a_vehicle(self, second, shift):
        found = decisions(Plate(arriving(), **LISTED), Plate(arriving(), **second, shift=shift))
        assert [what for _, what, _ in found] == ["open"]

    def test_whatever_the_last_plates_in_their_slots_did(self):
        earlier, way = [Plate([(0, 3), (2, end)]) for end in (1, 2.5)], [(2.5, 3), (5, 1), (6, 1)]
        both = Plate(way, **LISTED, slot=0), Plate(way, **ALSO_LISTED, shift=(0, 0.7), slot=1)
        assert len(decisions(*earlier, *both)) == 1

    def test_lettering_that_can_give_no_deny_withholds_none(self):
        found = decisions(Plate(arriving()), Plate(arriving(), "VAN", shift=(2.5, 0), confirmed=False))
        assert found == [(0, "not read", between(3, 6))]

    def test_two_plates_get_one_deny_and_the_clearer_gives_it(self):
        found = decisions(
            Plate(arriving(), shift=(2.5, 0)), Plate(arriving(), **STRANGER), Plate(arriving(), "VAN", shift=(-2.5, 0))
        )
        assert found == [(1, "not listed", between(3, 6))]


class TestFirst:
    @pytest.mark.parametrize("ahead", [STRANGER, {}], ids=["stranger", "unread"])
    @pytest.mark.parametrize("lane", LANES)
    def test_the_next_in_line_waits_its_turn(self, lane, ahead):
        for way in arriving(), [(0, 1), (8, 1), (9, 0.6)]:
            assert opens(decisions(Plate(way, **ahead), Plate(queued(), **LISTED), lane=lane)) == [(1, between(8, 11))]

    def test_two_residents_and_then_a_stranger(self):
        second = [*queued(), (14.5, 0.6)]
        third = [(6, 3), (8, 2.4), (9, 2.4), (10.5, 1.6), (14, 1.6), (15.5, 1), (20, 1)]
        found = decisions(Plate(arriving(), **LISTED), Plate(second, **ALSO_LISTED), Plate(third, **STRANGER))
        assert found == [(0, "open", between(0, 3)), (1, "open", between(8, 11)), (2, "not listed", between(15, 18.5))]

    def test_seen_from_behind(self):
        ahead, behind = (
            Plate([(0, 1.8), (6, 1.8), (7, 3)], **STRANGER),
            [(1, 0.7), (2, 1), (6.5, 1), (8, 1.8), (9, 1.8)],
        )
        assert opens(decisions(ahead, Plate(behind, **LISTED), side="rear")) == [(1, between(6.5, 8))]

    @pytest.mark.parametrize(("lane", "ahead"), [("facing", {}), ("facing", STRANGER), ("steep", STRANGER)])
    def test_a_convoy_is_not_one_vehicle(self, lane, ahead):
        first, second = ([(0, 2.3 + gap), (2, 1 + gap), (6, 1 + gap)] for gap in (0, 0.6))
        assert opens(decisions(Plate(first, **ahead), Plate(second, **LISTED), lane=lane)) == []

    @pytest.mark.parametrize("sight", [lib.LPD_COVERED, lib.LPD_LOST])
    def test_a_vehicle_whose_plate_is_hidden_is_still_ahead(self, sight):
        hidden = Plate([(0, 3), (2, 1), (8, 1)], changes={3.5: {"sight": sight}})
        assert opens(decisions(hidden, Plate(queued(20), **LISTED))) == [(1, between(20, 21.5))]

    def test_however_long_it_stands_hidden(self):
        hidden = Plate([(0, 3), (2, 1), (25, 1)], changes={4: {"sight": lib.LPD_COVERED}})
        assert opens(decisions(hidden, Plate([(18, 3), (21, 1.6), (25, 1.6)], **LISTED))) == []

    @pytest.mark.parametrize(("ahead", "time"), [(ALSO_LISTED, 5), (STRANGER, 13)])
    def test_one_that_drove_out_of_sight_holds_the_next_only_if_it_was_not_let_in(self, ahead, time):
        far = Plate([(0, 0.7), (3, 3), (30, 3)], **ahead, changes={3: {"sight": lib.LPD_COVERED}})
        found = decisions(far, Plate([(4.5, 0.7), (15, 2)], **LISTED), side="rear")
        assert opens(found)[-1] == (1, between(time, time + 1.2))

    def test_one_that_has_gone_is_not(self):
        gone = Plate([(0, 1), (9, 1)], changes={6: {"sight": lib.LPD_GONE}})
        assert opens(decisions(gone, Plate(queued(20), **LISTED))) == [(1, between(5.9, 6.2))]

    def test_a_new_track_is_ahead_until_it_fails_to_become_a_passage(self):
        doubtful = Plate([(0.9, 1), (8, 1)], confirmed=False)
        assert opens(decisions(doubtful, Plate([(1, 2.5), (2, 1.5), (8, 1.5)], **LISTED))) == [(1, between(1.8, 2.1))]

    @pytest.mark.parametrize("lane", LANES)
    def test_but_one_that_arrived_by_itself_stays_ahead(self, lane):
        marginal = Plate(arriving(), confirmed=False)
        assert opens(decisions(marginal, Plate(queued(), **LISTED), lane=lane)) == [(1, between(8, 11))]

    def test_also_if_they_came_into_view_together(self):
        marginal, behind = Plate([(0, 2), (2, 1), (8, 1)], confirmed=False), [(0, 3), (1, 3), (3, 1.6), (8, 1.6)]
        assert decisions(marginal, Plate(behind, **LISTED)) == []

    def test_unlike_marginal_lettering(self):
        way = [(0, 0.7), (1.5, 1.3), (9, 1.3)]
        lettering = Plate(way, shift=(0.5, -4), confirmed=False)
        assert opens(decisions(lettering, Plate(way, **LISTED), side="rear")) == [(1, between(0, 1.2))]

    @pytest.mark.parametrize("lane", ["facing", "diagonal", "steep", "uphill"])
    def test_one_parked_beside_the_lane_is_not_ahead(self, lane):
        parked = Plate([(0, 0.8, -6.5), (9, 0.8, -6.5)], **STRANGER)
        assert decisions(parked, Plate(arriving(), **LISTED), lane=lane) == [(1, "open", between(0, 3))]

    def test_nor_is_one_far_off_that_lines_up_with_it(self):
        parked = Plate([(0, 0.8), (9, 0.8)], **STRANGER, scale=(0.3, 0.3))
        assert decisions(parked, Plate(arriving(), **LISTED), lane="across") == [(1, "open", between(0, 3))]

    def test_nor_is_one_beyond_the_barrier_zone(self):
        barrier, parked = [(0, 0.35), (1, 0.35), (1, 1), (0, 1)], Plate([(0, 2.5), (9, 2.5)], **STRANGER)
        assert len(decisions(parked, Plate(FROM_BEHIND, **LISTED), side="rear", barrier=barrier)) == 1
        assert decisions(parked, Plate(FROM_BEHIND, **LISTED), side="rear") == [(1, "not first", between(6, 7.2))]

    @pytest.mark.parametrize("text", ["", "PLUMBER", "0800123456"])
    @pytest.mark.parametrize("way", [FROM_BEHIND, [(0, 0.7), (3, 2.5)]], ids=["stopping", "rolling"])
    def test_nor_is_its_own_lettering(self, text, way):
        found = decisions(Plate(way, text, shift=(0.5, -4)), Plate(way, **LISTED), side="rear")
        assert found == [(1, "open", between(0, 3))]


class TestDenying:
    @pytest.mark.parametrize(
        ("text", "standing", "reason"),
        [
            ("", lib.LPD_UNLISTED, "not read"),
            ("AB123CD", lib.LPD_UNLISTED, "not listed"),
            ("AB123CD", lib.LPD_BLOCKED, "blocked"),
            ("AB123CD", lib.LPD_OUTSIDE_DATES, "outside its dates"),
            ("AB123CD", lib.LPD_OUTSIDE_HOURS, "outside its hours"),
        ],
    )
    def test_one_deny_with_its_reason(self, text, standing, reason):
        assert decisions(Plate(arriving(30), text, standing)) == [(0, reason, between(3.5, 6))]

    @pytest.mark.parametrize(
        ("who", "answer"), [(LISTED, "open"), ({**LISTED, "standing": lib.LPD_BLOCKED}, "blocked")]
    )
    def test_one_that_was_there_at_the_start_is_told_so_and_may_still_move_up(self, who, answer):
        found = decisions(Plate([(0, 1.5), (20, 1.5), (21.5, 1), (30, 1)], **who))
        assert found == [(0, "not arriving", between(5, 5.2)), (0, answer, between(20, 23.2))]

    @pytest.mark.parametrize(("who", "answer"), [(LISTED, "open"), (STRANGER, "not listed"), ({}, "not read")])
    def test_one_that_a_sign_holds_is_told_so_and_the_sign_is_not(self, who, answer):
        found = decisions(Plate([(0, 1), (20, 1)], "STOP"), Plate([(2, 3), (4.5, 1.6), (25, 1.6)], **who))
        assert found == [(1, "not first", between(9, 9.7)), (1, answer, between(20, 20.2))]

    def test_one_in_a_queue_is_told_nothing_and_nor_is_one_that_drove_off(self):
        assert len(decisions(Plate(arriving(30), **ALSO_LISTED), Plate(queued(30)[:3], **LISTED))) == 1
        assert decisions(Plate([(0, 1), (2, 2), (30, 2)], **LISTED)) == []

    def test_two_plates_that_stand_together_are_told_once(self):
        way = [(0, 1), (9, 1)]
        assert len(decisions(Plate(way, **LISTED), Plate(way, **LISTED, shift=(1.9, 0)))) == 1

    def test_one_that_does_not_wait_gets_none(self):
        assert decisions(Plate(arriving(3.5), **STRANGER)) == []

    @pytest.mark.parametrize(("time", "whats"), [(30, ["not listed", "open"]), (700, ["not listed"])])
    def test_the_list_may_change_while_it_waits_but_not_once_it_is_parked(self, time, whats):
        plate = Plate(arriving(time + 2)[:-1], **STRANGER, changes={time: {"standing": lib.LPD_IN_FORCE}})
        assert [what for _, what, _ in decisions(plate, rate=2)] == whats

    def test_but_not_for_one_that_has_turned_back_or_is_hidden(self):
        back = Plate([(0, 3), (3, 1), (4, 1), (6, 2), (9, 2)], **STRANGER, changes={7: LISTED})
        hidden = Plate(arriving(), **STRANGER, changes={6: {"sight": lib.LPD_COVERED}, 7: LISTED})
        assert opens(decisions(back)) == opens(decisions(hidden)) == []

    def test_one_that_has_begun_to_back_away_is_let_in_only_once_it_stands(self):
        way = [(0, 3), (3, 1), (4, 1), (4.5, 1.08), (9, 1.08)]
        assert opens(decisions(Plate(way, **STRANGER, changes={4.6: LISTED}))) == [(0, between(6, 7))]

    def test_one_that_stood_hidden_for_long_still_waits(self):
        changes = {6: {"sight": lib.LPD_COVERED}, 20: {"sight": lib.LPD_SEEN, **LISTED}}
        assert opens(decisions(Plate(arriving(22), **STRANGER, changes=changes))) == [(0, between(19.9, 20.2))]

    def test_none_follows_an_open(self):
        assert len(decisions(Plate(arriving(), **LISTED, changes={4: {"standing": lib.LPD_BLOCKED}}))) == 1


def test_a_gate_refuses_more_tracks_than_it_has_and_a_zone_that_is_none():
    created, line = ffi.new("lpd_gate **"), ffi.new("lpd_point[]", [(0, 0), (1, 1)])
    assert lib.lpd_gate_new(lib.LPD_FRONT, ffi.new("lpd_zone *", (line, 2)), 1, created) == lib.LPD_ERROR_ZONE
    assert lib.lpd_gate_new(lib.LPD_FRONT, ffi.NULL, 0, created) == lib.LPD_ERROR_TRACKS
    assert not lib.lpd_gate_new(lib.LPD_FRONT, ffi.NULL, 1, created)
    slots, out = ffi.new("lpd_passage[2]"), (ffi.new("const lpd_event **"), ffi.new("int32_t *"))
    assert lib.lpd_gate_update(created[0], ffi.new("lpd_traffic *", (slots, 2)), *out) == lib.LPD_ERROR_TRACKS
    lib.lpd_gate_free(created[0])
