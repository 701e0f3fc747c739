"""A passage's text is summed over its views, and tells vehicles apart."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from text.signs import car, one_row

import lpd
from lpd.listing import Entry, Listing
from lpd.plates import ReadPlate
from lpd.train.render import draw_road

FIRST, SECOND = "AB 123 CE", "XK 447 TZ"
EMPTY = draw_road(np.random.default_rng(0), 480, 360)


def driving(text, start=200, count=8, **options):
    return [car(one_row(text), start + 4 * step, **options)[0] for step in range(count)]


def events_of(frames, detector=None, **options):
    tracker = lpd.Tracker(detector or lpd.Detector(read=True), **options)
    return [e for number, frame in enumerate(frames) for e in tracker.update(frame, number / 10)] + tracker.finish()


def story(events):
    return [(event.kind, event.plate.text) for event in events if event.kind != "enter"]


def test_a_waiting_car_is_read_once_and_at_once():
    enter, read, leave = events_of(driving(FIRST, count=1) * 40, crops=True)
    assert story([read, leave]) == [("read", "AB123CE"), ("leave", "AB123CE")]
    assert enter.track == read.track == leave.track
    assert read.time < 0.5
    assert read.crop is not None


def test_a_plate_that_cannot_be_read_still_has_its_passage():
    cut = car(one_row(FIRST))[0][:, :285]
    assert story(events_of([cut] * 10)) == [("leave", None)]


def test_one_odd_view_is_outweighed():
    frames = driving(FIRST, count=12)
    frames[0] = driving("AB 723 CE", count=1)[0]
    assert story(events_of(frames)) == [("read", "AB123CE"), ("leave", "AB123CE")]


def test_another_text_in_the_same_spot_is_another_passage():
    events = events_of(driving(FIRST) + driving(SECOND, 232, 12))
    assert story(events) == [("read", "AB123CE"), ("leave", "AB123CE"), ("read", "XK447TZ"), ("leave", "XK447TZ")]
    assert len({event.track for event in events}) == 2


def test_but_not_one_that_is_doubted():
    doubtful = driving(SECOND, 232, 3)
    for number, frame in enumerate(doubtful):
        frame[230:290, 264 + 4 * number : 300 + 4 * number] = 30  # a post hides its end
    outline = car(one_row(SECOND), 232)[1]
    seen = lpd.read(doubtful[0], outline)
    assert seen.text is None and seen.guess.startswith("XK4")
    tracker, events = lpd.Tracker(lpd.Detector(read=True)), []
    for number, frame in enumerate(driving(FIRST) + doubtful):
        corners = np.add(outline, (4 * number - 32, 0))
        plate = lpd.Plate((*corners[0], *(corners[2] - corners[0])), corners.tolist(), 0, 1)
        events += tracker.update(frame, number / 2, plates=[plate])
    assert [event.kind for event in events] == ["enter", "read"]


def test_the_same_text_far_away_is_the_same_passage():
    frames = driving(FIRST, 90, size=44) + [EMPTY] * 5 + driving(FIRST, 330, size=70, seed=1)
    assert story(events_of(frames)) == [("read", "AB123CE"), ("leave", "AB123CE")]


def listing(*plates):
    return Listing([Entry(plate.lower(), (plate,)) for plate in plates])


def told(texts, *listed):
    """The reads of a plate that creeps forward and shows these texts, as frame, text and name; and its last text."""
    tracker, reads = lpd.Tracker(lpd.Detector(allow=listing(*listed))), []
    for number, text in enumerate(texts):
        picture, corners = car(one_row(FIRST)._replace(texts=()), 150 + 3 * number)
        plate = ReadPlate((*corners[0], *(corners[2] - corners[0])), corners.tolist(), 0, 1)
        plate.text = text
        events = tracker.update(picture, number / 2, plates=[plate])
        reads += [(number, event.plate.text, event.known) for event in events if event.kind == "read"]
    return reads, tracker.finish()[0].plate.text


def test_a_read_takes_two_views_but_a_last_text_only_one():
    assert told(["AB123CE", None, None, None]) == ([], "AB123CE")
    assert told(["AB123CE", None, None, "AB123CE"]) == ([(3, "AB123CE", None)], "AB123CE")


def test_a_match_takes_two_views():
    tracker = lpd.Tracker(lpd.Detector(threshold=1, allow=listing("AB123CE")))
    assert [bool(tracker.update(frame, n / 10)) for n, frame in enumerate(driving(FIRST, count=2))] == [False, True]


def test_views_that_disagree_give_no_text():
    assert told(["AB123CE", "AB128CE"] * 6) == ([], None)


def test_a_wrong_read_is_undone_and_a_passage_is_known_once():
    reads, last = told(["AB12"] * 12 + ["AB123CE"] * 12 + ["AB128CE"] * 12, "AB123CE", "AB128CE")
    assert [read[1:] for read in reads] == [("AB12", None), ("AB123CE", "ab123ce"), ("AB128CE", None)]
    assert last == "AB128CE"


def test_a_plate_that_stands_half_covered_is_admitted_once_it_is_clear():
    clear = driving(FIRST, count=1)[0]
    covered = clear.copy()
    covered[:, 222:] = 60
    events = events_of([covered] * 15 + [clear] * 60, lpd.Detector(allow=listing("AB123CE")))
    assert [event.known for event in events if event.known] == ["ab123ce"]


@pytest.mark.parametrize("moment", range(10, 15))
def test_a_standing_plate_is_read_again_whenever_it_changes(moment):
    (clear,) = driving(FIRST, count=1)
    snowy = clear.copy()
    snowy[250:270, 240:257], snowy[:, 262:] = 245, 20
    events = events_of([snowy] * moment + [clear] * 30, lpd.Detector(allow=listing("AB123CE")))
    assert [(e.plate.text, e.known) for e in events if e.kind == "read"] == [("AB123C", None), ("AB123CE", "ab123ce")]


def test_a_changed_list_applies_to_a_vehicle_that_waits():
    before, after, frame = listing("XK447TZ"), listing("AB123CE"), driving(FIRST, count=1)[0]
    allowed = SimpleNamespace(current=lambda: before)
    tracker = lpd.Tracker(lpd.Detector(allow=allowed))
    assert not any(event.known for number in range(100) for event in tracker.update(frame, number / 10))
    allowed.current = lambda: after
    assert [(event.kind, event.known) for event in tracker.update(frame, 10)] == [("read", "ab123ce")]
    assert not any(event.known for event in tracker.update(frame, 10.1) + tracker.finish())


@pytest.mark.parametrize(("listed", "expected"), [("AB123CE", ["enter", "read", "leave"]), ("XK447TZ", [])])
def test_weak_boxes_are_a_passage_if_they_match(listed, expected):
    assert [e.kind for e in events_of(driving(FIRST), lpd.Detector(threshold=1, allow=listing(listed)))] == expected


def test_the_command_names_a_known_plate_once(python, tmp_path):
    (tmp_path / "known.csv").write_text("Plate,Name\nab 123 ce,Alice\n")
    np.array(driving(FIRST) + driving(SECOND, 232, 12)).tofile(tmp_path / "frames")
    with open(tmp_path / "frames", "rb") as frames:
        arguments = "-", "--raw", "rgb:480x360@10", "--events", "--read", "--allow", "known.csv"
        lines = [json.loads(line) for line in python("-m", "lpd.detect", *arguments, stdin=frames).stdout.splitlines()]
    assert [(line["event"], line["text"], line.get("known")) for line in lines if "text" in line][1:3] == [
        ("read", "AB123CE", "Alice"),
        ("leave", "AB123CE", None),
    ]
    assert [line["text"] for line in lines if line["event"] == "read" and "known" not in line] == ["XK447TZ"]
