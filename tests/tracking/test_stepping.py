"""The C tracker on given boxes and texts alone: no detector, no reader and no pixels."""

import math

import pytest

from lpd._native import ffi, lib


def sighting(x, text=None, score=0.99, width=86):
    plate = lib.lpd_plate_from_box((x, 200, width, 19), score)
    return plate, ffi.new("char[]", text.encode()) if text else ffi.NULL


class Stepped:
    def __init__(self, tracks=8):
        created, self.frames = ffi.new("lpd_tracker **"), 0
        assert not lib.lpd_tracker_new_with(ffi.NULL, ffi.NULL, tracks, created)
        self.tracker, self.image = (
            ffi.gc(created[0], lib.lpd_tracker_free),
            ffi.new("lpd_image *", (ffi.NULL, 960, 360)),
        )
        self.events, self.count = ffi.new("const lpd_event **"), ffi.new("int32_t *")

    def step(self, given):
        self.frames += 1
        return lib.lpd_tracker_step(
            self.tracker, self.image, self.frames / 10, given, len(given), self.events, self.count
        )

    def play(self, frames):
        names, story = {lib.LPD_ENTER: "enter", lib.LPD_READ: "read", lib.LPD_LEAVE: "leave"}, []
        for given in frames:
            assert not self.step(given)
            for event in self.events[0][0 : self.count[0]]:
                if event.kind in names:
                    story.append((names[event.kind], event.passage))
                    story += [ffi.string(event.text.characters).decode()] * (event.kind == lib.LPD_READ)
        return story


def test_a_run_of_boxes_is_a_passage_with_its_text():
    frames = [[sighting(100 + 9 * i, "AB123CD")] for i in range(20)] + [[]] * 60
    assert Stepped().play(frames) == [("enter", 1), ("read", 1), "AB123CD", ("leave", 1)]


def test_another_text_parts_a_run():
    frames = [[sighting(100, "AB123CD" if i < 10 else "XK447TZ")] for i in range(30)]
    assert Stepped().play(frames) == [
        ("enter", 1),
        ("read", 1),
        "AB123CD",
        ("leave", 1),
        ("enter", 2),
        ("read", 2),
        "XK447TZ",
    ]


@pytest.mark.parametrize(("text", "passages"), [("AB123CD", 1), (None, 2)])
def test_only_its_text_carries_a_plate_over_a_gap(text, passages):
    story = Stepped().play([[sighting(100, text)]] * 10 + [[]] * 20 + [[sighting(600, text)]] * 10)
    assert sum(item[0] == "enter" for item in story) == passages


def test_no_more_are_followed_than_there_are_tracks():
    stepped = Stepped(tracks=2)
    assert stepped.play([[sighting(x) for x in (0, 300, 600)]] * 5) == [("enter", 1), ("enter", 2)]
    assert lib.lpd_tracker_unfollowed(stepped.tracker) == 1


@pytest.mark.parametrize("tracks", [0, lib.LPD_MAX_TRACKS + 1])
def test_an_impossible_number_of_tracks_is_refused(tracks):
    assert lib.lpd_tracker_new_with(ffi.NULL, ffi.NULL, tracks, ffi.new("lpd_tracker **")) == lib.LPD_ERROR_TRACKS


@pytest.mark.parametrize(
    "fault", [{"x": math.nan}, {"x": 1e9}, {"width": 0}, {"score": 2}, {"text": "ab 1"}, {"text": "A" * 16}]
)
def test_an_unsound_plate_is_refused(fault):
    assert Stepped().step([sighting(**{"x": 100, **fault})]) == lib.LPD_ERROR_SIGHTING


def test_it_cannot_search():
    stepped = Stepped()
    status = lib.lpd_tracker_update(stepped.tracker, stepped.image, 0, stepped.events, stepped.count)
    assert status == lib.LPD_ERROR_NOT_A_LOCATOR
