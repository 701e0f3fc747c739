"""The log, read back as a spreadsheet would read it."""

import csv
import threading
import time
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import pytest
from gate.passing import passage

from lpd import gate
from lpd.gate.spreadsheet import as_text


def rows(folder):
    tables = (csv.DictReader(path.read_text("utf-8-sig").splitlines()) for path in sorted(folder.glob("*.csv")))
    return [row for table in tables for row in table]


def summary(folder):
    return [(row["Plate"], row["Name"], row["Decision"], row["Reason"]) for row in rows(folder)]


def test_a_row_for_each_vehicle_as_soon_as_it_is_decided(tmp_path):
    log = gate.Log(tmp_path)
    log.put(passage("enter", 1))
    log.put(passage("deny", 1, reason="not read", guess="AB12"))
    log.put(passage("read", 2, "XK447TZ"))
    log.put(passage("deny", 2, "XK447TZ", reason="not listed"))
    assert summary(tmp_path) == [("AB12?", "", "deny", "not read"), ("XK447TZ", "", "deny", "not listed")]
    log.put(passage("open", 1, "AB123CD", name="Zoë, flat 2"))
    log.put(passage("read", 3, "CD456EF", name="Bob"))
    for track, text in enumerate(["AB123CD", "XK447TZ", "CD456EF", None], 1):
        log.put(passage("leave", track, text))
    assert summary(tmp_path) == [
        ("AB123CD", "Zoë, flat 2", "open", ""),
        ("XK447TZ", "", "deny", "not listed"),
        ("CD456EF", "Bob", "", ""),
        ("", "", "", ""),
    ]
    assert all(row["Camera"] == "entry" and Path(row["Picture"]).is_file() for row in rows(tmp_path))


def test_each_arrival_has_its_row(tmp_path):
    log = gate.Log(tmp_path)
    for kind in "open", "open", "deny", "leave":
        log.put(passage(kind, 1, "AB123CD", name="Alice", reason="blocked" if kind == "deny" else None))
    assert summary(tmp_path) == [("AB123CD", "Alice", "open", "")] * 2 + [("AB123CD", "Alice", "deny", "blocked")]


def test_days_and_times_are_local(tmp_path, monkeypatch):
    log = gate.Log(tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EAST-10")
        time.tzset()
        for hour in 13, 14:
            report = passage("leave", hour)
            report.event = report.event._replace(time=61.0)  # a minute after it was last seen
            report.clock = datetime(2027, 1, 2, hour, 31, tzinfo=timezone.utc)
            log.put(report)
    time.tzset()
    assert [row["Time"] for row in rows(tmp_path)] == ["2027-01-02 23:30:00", "2027-01-03 00:30:00"]
    assert sorted(path.name for path in tmp_path.glob("*.csv")) == ["lpd-2027-01-02.csv", "lpd-2027-01-03.csv"]


def test_cameras_share_a_folder(tmp_path):
    def lane(camera):
        log = gate.Log(tmp_path)
        for track in range(10):
            log.put(passage("deny", track, camera=camera, reason="not read"))
            log.put(passage("open", track, f"AB{track}", camera=camera, name="Alice"))

    lanes = [threading.Thread(target=lane, args=(camera,)) for camera in ("entry", "exit")]
    for action in threading.Thread.start, threading.Thread.join:
        list(map(action, lanes))
    assert sorted(summary(tmp_path)) == sorted([(f"AB{track}", "Alice", "open", "") for track in range(10)] * 2)


def test_a_split_row_and_a_picture_that_cannot_be_saved_cost_no_other(tmp_path):
    log = gate.Log(tmp_path, keep=0.001)
    log.put(passage("leave", 1, "AB1"))
    (path,) = tmp_path.glob("*.csv")
    path.write_bytes(path.read_bytes() + b"2027-01")
    log.put(report := passage("leave", 2, "AB2"))
    assert [row["Plate"] for row in rows(tmp_path)] == ["AB1", None, "AB2"] and "cannot save" in report.error


def test_only_days_that_are_wholly_past_the_limit_go(tmp_path):
    paths = [tmp_path / f"lpd-{date.today() - timedelta(days)}.csv" for days in (29, 30, 32)]
    paths += [tmp_path / "lpd-2001-01-01 copy.csv", tmp_path / "2001-01-01.csv"]
    for path in paths:
        path.touch()
    gate.Log(tmp_path, keep_days=30.5).tick()
    assert [path.exists() for path in paths] == [True, True, False, True, True]


@pytest.mark.parametrize(
    "cell",
    [
        "=1+1",
        "+A1",
        "-A1",
        "@SUM(A1)",
        "\t=A1",
        "#N/A",
        "0123",
        "445566",
        "12E3",
        "1/2",
        "MAR12",
        "1DEC",
        "3 March",
        "1OKT22",
        "7PM",
        "TRUE",
        "(5)",
        "$5",
        "50%",
        "١٢٣",
    ],
)
def test_what_a_spreadsheet_would_convert_is_marked_as_text(cell):
    assert as_text(cell) == "'" + cell.strip()


def test_other_cells_are_left_alone():
    cells = ["AB123CD", "7ABC123", "Zoë Müller", "May", "Flat 12", "O'Neil", "Smith; Jo", ""]
    assert list(map(as_text, cells)) == cells and as_text("Jo;=A1") == "Jo;'=A1"
