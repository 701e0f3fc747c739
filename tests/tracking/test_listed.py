"""What a list changes in the tracker: faint plates are followed, and a name must not pass to another vehicle."""

import weakref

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
