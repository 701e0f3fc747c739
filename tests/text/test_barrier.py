"""From frames to `open` and `deny`, in Python and in the command."""

import datetime
import json

import pytest
from text.signs import arrival

import lpd
from lpd.listing import Entry, Listing

ALICE = Entry("Alice", ("AB123CE",))


@pytest.fixture(scope="module")
def frames():
    return arrival("AB 123 CE")


def answers(frames, entry, gate="front", zones=(), times=1):
    tracker, events = lpd.Tracker(lpd.Detector(allow=Listing([entry]), zones=zones), gate=gate), []
    for _ in range(times):
        events += [e for number, frame in enumerate(frames) for e in tracker.update(frame, number / 10)]
        tracker.finish()
    return [(e.kind, e.name, e.plate.text, e.reason, e.known) for e in events if e.kind in ("open", "deny")]


def test_a_resident_gets_an_open_in_each_video(frames):
    assert answers(frames, ALICE, times=2) == [("open", "Alice", "AB123CE", None, None)] * 2
    assert answers(frames, ALICE, "rear") == answers(frames[::-1], ALICE) == []


@pytest.mark.parametrize(
    ("entry", "name", "reason"),
    [
        (Entry("Bob", ("XK447TZ",)), None, "not listed"),
        (ALICE._replace(blocked=True), "Alice", "blocked"),
        (ALICE._replace(last_date=datetime.date(2001, 1, 1)), "Alice", "outside its dates"),
    ],
)
def test_a_deny_says_why(frames, entry, name, reason):
    assert answers(frames, entry) == [("deny", name, "AB123CE", reason, None)]


@pytest.mark.parametrize(("top", "opens"), [(0.7, 1), (0.85, 0)])
def test_a_vehicle_is_seen_to_arrive_outside_the_barrier_zone(frames, top, opens):
    zone = lpd.Zone("barrier", [(0, top), (1, top), (1, 1), (0, 1)])
    assert len(answers(frames, ALICE, zones=[zone])) == opens


def test_a_gate_needs_a_list_and_a_side():
    with pytest.raises(lpd.OptionError, match="list"):
        lpd.Tracker(lpd.Detector(read=True), gate="front")
    with pytest.raises(lpd.OptionError, match="'front' or 'rear'"):
        lpd.Tracker(lpd.Detector(allow=Listing([ALICE])), gate=True)


def test_the_command_opens_by_name_and_without_known(python, tmp_path, frames):
    (tmp_path / "known.csv").write_text("Plate,Name\nab 123 ce,Alice\n")
    frames.tofile(tmp_path / "frames")
    command = "-m", "lpd.detect", "-", "--raw", "gray:480x360@10", "--gate", "front"
    with open(tmp_path / "frames", "rb") as stream:
        lines = map(json.loads, python(*command, "--allow", "known.csv", stdin=stream).stdout.splitlines())
    (line,) = (line for line in lines if line["event"] == "open")
    assert (line["name"], line["text"], "known" in line) == ("Alice", "AB123CE", False)
    assert "--gate needs --allow" in python(*command).stderr
