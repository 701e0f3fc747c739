"""A passage's text is voted over its views, and tells vehicles apart."""

import json

import numpy as np
from text.signs import car, one_row

import lpd
from lpd.train.render import draw_road

FIRST, SECOND = "AB 123 CE", "XK 447 TZ"
EMPTY = draw_road(np.random.default_rng(0), 480, 360)


def driving(text, start=200, count=8, **options):
    return [car(one_row(text), start + 4 * step, **options)[0] for step in range(count)]


def events_of(frames, **options):
    tracker = lpd.Tracker(lpd.Detector(read=True), **options)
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


def test_one_odd_view_is_outvoted():
    frames = driving(FIRST, count=12)
    frames[0] = driving("AB 723 CE", count=1)[0]
    assert story(events_of(frames)) == [("read", "AB123CE"), ("leave", "AB123CE")]


def test_another_text_in_the_same_spot_is_another_passage():
    events = events_of(driving(FIRST) + driving(SECOND, 232, 12))
    assert story(events) == [("read", "AB123CE"), ("leave", "AB123CE"), ("read", "XK447TZ"), ("leave", "XK447TZ")]
    assert len({event.track for event in events}) == 2


def test_the_same_text_far_away_is_the_same_passage():
    frames = driving(FIRST, 90, size=44) + [EMPTY] * 5 + driving(FIRST, 330, size=70, seed=1)
    assert story(events_of(frames)) == [("read", "AB123CE"), ("leave", "AB123CE")]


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
