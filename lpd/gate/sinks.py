"""The interface of all that a gate does with its reports."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

from ..errors import Error, explain
from .reports import Report

_log = logging.getLogger(__name__)


class Turn(IntEnum):
    """When a sink gets a report: no disk delays the barrier, and a line names the pictures that were saved."""

    ACT = 0
    SAVE = 1
    TELL = 2
    RECORD = 3


class Sink:
    """Override `put`. It is called between frames, so it must not wait long."""

    turn = Turn.TELL
    wants_crops = False  # whether events must carry one
    wants_misses = False  # whether to look for vehicles that show no plate
    failed = False  # whether it has lost something

    def put(self, report: Report) -> None:
        raise NotImplementedError

    def tick(self) -> None:
        """Called several times a second, whether or not there are reports."""

    def counts(self) -> dict[str, int]:
        """What it adds to each `status`."""
        return {}

    def close(self, hurry: bool = False) -> None:
        """Finishes what is pending. `hurry` is set when the program is being stopped."""


class OutputError(OSError):
    """It ends the run, where a sink's other errors go into the report."""


class Sinks:
    """Gives each report to every sink. As a context manager, it closes them."""

    def __init__(self, sinks: Iterable[Sink] = (), *, logs: bool = True) -> None:
        self._logs = logs  # whether reports' errors are logged here, and not by whoever they are passed on to
        self._sinks, self._saw_error = sorted(sinks, key=lambda sink: sink.turn), False
        self.wants_crops = any(sink.wants_crops for sink in self._sinks)
        self.wants_misses = any(sink.wants_misses for sink in self._sinks)

    @property
    def failed(self) -> bool:
        """Whether a report had an error, or a sink lost something."""
        return self._saw_error or any(sink.failed for sink in self._sinks)

    def put(self, *reports: Report) -> None:
        """Each sink gets all of them before the next gets any."""
        for report in reports:
            if report.kind == "status":
                totals: Counter[str] = Counter()
                for sink in self._sinks:
                    totals.update(sink.counts())
                report.more.update(totals)
        for sink in self._sinks:
            for report in reports:
                if sink.turn == Turn.SAVE or not report.is_quiet:
                    _put(sink, report)
        for report in reports:
            if report.error and (self._logs or report.is_quiet):
                self._saw_error |= not report.is_quiet
                _log.error("%s: %s", report.source, report.error)

    def tick(self) -> None:
        for sink in self._sinks:
            sink.tick()

    def __enter__(self) -> Sinks:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        for sink in self._sinks:
            sink.close(hurry=error is not None)


def _put(sink: Sink, report: Report) -> None:
    try:
        sink.put(report)
    except OutputError:
        raise
    except (Error, OSError, MemoryError) as error:
        report.error = "cannot save " * isinstance(error, OSError) + explain(error)
