"""A CSV file for each day, with a row for each vehicle, for someone who has only a spreadsheet."""

from __future__ import annotations

import fcntl
import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .._io.files import make_folder, write_atomically
from ..errors import Error, OptionError, check_positive, explain
from .pictures import Pictures
from .reports import PassageReport, Report
from .sinks import Sink, Turn
from .spreadsheet import as_text, encode_row
from .vehicles import Vehicle, Vehicles

_HEADINGS = "Time", "Camera", "Plate", "Name", "Decision", "Reason", "Picture"
_START = b"\xef\xbb\xbf" + encode_row(_HEADINGS)  # the mark tells Excel that it is UTF-8
_FILE_NAME = re.compile(r"lpd-(\d{4}-\d\d-\d\d)\.csv")
_SWEEP = 600  # seconds
_log = logging.getLogger(__name__)


class _Row(NamedTuple):
    time: datetime
    vehicle: Vehicle
    data: bytes


class Log(Sink):
    """A row is written at the decision, or else when the vehicle leaves. What is learnt later corrects it.

    Cameras may share the folder. A crop that no other sink has saved goes into `pictures` within it.
    """

    turn, wants_crops = Turn.RECORD, True

    def __init__(
        self, folder: str | os.PathLike[str], *, keep: float | None = None, keep_days: float | None = None
    ) -> None:
        check_positive(keep=keep, keep_days=keep_days)
        self._folder, self._keep, self._keep_days = make_folder(folder), keep, keep_days
        if not os.access(self._folder, os.W_OK):
            raise OptionError(f"cannot write to the log's folder {self._folder}")
        self._vehicles, self._next_sweep = Vehicles(), 0.0
        self._rows: dict[str, _Row] = {}  # of the vehicles in view, by track

    def put(self, report: Report) -> None:
        if not isinstance(report, PassageReport) or not (vehicle := self._vehicles.update(report)):
            return
        track, has_left = report.event.track, report.kind == "leave"
        old = self._rows.pop(track, None) if has_left else self._rows.get(track)
        if old and old.vehicle.decision == "open" and report.kind in ("open", "deny"):  # it backed away, and came again
            old = None
        if (old and old.vehicle == vehicle) or not (vehicle.decision or has_left):
            return
        seen = (report.clock or datetime.now()) - timedelta(seconds=report.event.time - report.event.last_seen)
        when = old.time if old and report.kind != "open" else seen.astimezone()
        cells = report.camera or report.source, *vehicle, self._picture(report)
        row = _Row(when, vehicle, encode_row([f"{when:%Y-%m-%d %H:%M:%S}", *map(as_text, cells)]))
        with self._locked():
            if not (old and self._correct(old, row)):
                self._append(row)
        if not has_left:
            self._rows[track] = row

    def tick(self) -> None:
        if self._keep_days and time.monotonic() >= self._next_sweep:
            self._next_sweep = time.monotonic() + _SWEEP
            try:
                self._expire((datetime.now() - timedelta(days=min(self._keep_days, 36500))).date())
            except OSError as error:
                _log.error("cannot delete %s", explain(error))

    @cached_property
    def _pictures(self) -> Pictures:
        return Pictures(crops=self._folder / "pictures", keep=self._keep, keep_days=self._keep_days)

    def _picture(self, report: PassageReport) -> str:
        """A picture that cannot be saved costs no row."""
        try:
            if report.crops and not report.crops[0].path:
                self._pictures.put(report)
        except (Error, OSError) as error:
            report.error = f"cannot save {explain(error)}"
        return "".join(os.path.abspath(crop.path) for crop in report.crops if crop.path)

    def _path(self, row: _Row) -> Path:
        return self._folder / f"lpd-{row.time:%Y-%m-%d}.csv"

    def _append(self, row: _Row) -> None:
        with open(self._path(row), "a+b") as file:
            size = file.tell()
            is_whole = size and os.pread(file.fileno(), 1, size - 1) == b"\n"  # a power cut may have split a row
            file.write((b"" if is_whole else b"\r\n" if size else _START) + row.data)
            file.flush()
            os.fsync(file.fileno())

    def _correct(self, old: _Row, new: _Row) -> bool:
        """Returns whether the new row took the old one's place, which a person's edit or a new day prevents."""
        path = self._path(new)
        before, found, after = (path.read_bytes() if path.exists() else b"").rpartition(old.data)
        if found:
            write_atomically(path, before + new.data + after)
        return bool(found)

    def _expire(self, oldest_kept: date) -> None:
        if (self._folder / "pictures").is_dir():
            self._pictures.tick()
        for path in self._folder.glob("lpd-*.csv"):
            if (named := _FILE_NAME.fullmatch(path.name)) and named[1] < oldest_kept.isoformat():
                path.unlink(missing_ok=True)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self._folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)
