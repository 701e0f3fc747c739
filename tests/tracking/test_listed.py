"""What a list changes in the tracker: faint plates are followed, and a name must not pass to another vehicle."""

import datetime
import math
import time
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

import lpd
from lpd.listing import Entry, Listing
from lpd.plates import ReadPlate

RESIDENT = "AB123CD"


def tracker(**options):
    return lpd.Tracker(lpd.Detector(threshold=0.7, allow=Listing([Entry("Al", (RESIDENT,))])), **options)


def plate(y, text, score=0.99):
    found = ReadPlate((200, y, 80, 20), ((200, y), (280, y), (280, y + 20), (200, y + 20)), 0, score)
    found.text = text
    return found


def frame(number):
    """Each differs all over from the last."""
    return np.full((360, 480), 60 + 100 * (number % 2), np.uint8)


def test_a_faint_box_that_matches_nothing_keeps_no_frame():
    following, kept = tracker(), []
    for number in range(5):
        tag = frame(number)
        kept.append(weakref.ref(tag))
        assert not following.update(tag, number / 10, tag=tag, plates=[plate(100, "ZZ999ZZ", 0.6)])
    del tag
    assert not any(reference() is not None for reference in kept)


def test_one_that_matches_has_its_pictures():
    following = tracker(crops=True)
    steps = (following.update(frame(n), n / 10, tag=n, plates=[plate(100, RESIDENT, 0.6)]) for n in range(2))
    events = [event for step in steps for event in step] + following.finish()
    assert [(e.kind, e.tag, e.crop.shape) for e in events] == [(k, 1, (20, 80)) for k in ("enter", "read", "leave")]


@pytest.mark.parametrize(("text", "expected"), [(RESIDENT, ["Al"]), ("", [])])
def test_after_a_break_in_the_video_only_a_plate_that_is_read_again_is_let_in(text, expected):
    """The resident is seen far off. After the break, some vehicle drives on from that spot."""
    following, events = tracker(gate="front"), []
    for number in range(30):
        seen = plate(100, RESIDENT) if number < 10 else plate(100 + 6 * (number - 10), text)
        events += following.update(frame(number), number / 10 + 20 * (number >= 10), plates=[seen])
    assert [event.name for event in events if event.kind == "open"] == expected


def waiting(following):
    """Until its plate is no longer read."""
    return [e for n in range(100) for e in following.update(frame(0), n / 10, plates=[plate(100, RESIDENT)])]


def test_hours_that_begin_apply_to_a_vehicle_that_waits(monkeypatch):
    cleaner = Entry("Al", (RESIDENT,), hours=(datetime.time(8), datetime.time(12)))
    following = lpd.Tracker(lpd.Detector(allow=Listing([cleaner])))
    monkeypatch.setattr(time, "localtime", datetime.datetime(2027, 3, 10, 7, 59).timetuple)
    assert not any(event.known for event in waiting(following))
    monkeypatch.setattr(time, "localtime", datetime.datetime(2027, 3, 10, 8).timetuple)
    assert [event.known for event in following.update(frame(0), 10, plates=[])] == ["Al"]


def test_a_list_that_changes_with_no_frame_after_it_leaves_no_stale_entry():
    al, bo = Entry("Al", (RESIDENT,)), Entry("Bo", ("XK447TZ",))
    allowed = SimpleNamespace(current=Listing([al, bo]).current)
    following = lpd.Tracker(lpd.Detector(allow=allowed))
    waiting(following)
    allowed.current = Listing([bo, al]).current
    with pytest.raises(lpd.FrameError):
        following.update(frame(0), math.nan)
    assert [event.plate.entry for event in following.finish()] == [al]
