"""A line of JSON for each report."""

from __future__ import annotations

import json
import logging
import os
import sys
from typing import IO, Any

from .reports import Report
from .sinks import OutputError, Sink

_log = logging.getLogger(__name__)


class JsonLines(Sink):
    """Writes to an open file, by default standard output. A full disk ends the run only if it is `essential`."""

    def __init__(self, file: IO[Any] | None = None, *, essential: bool = True) -> None:
        self._file, self._is_essential, self.has_no_reader = file or sys.stdout, essential, False

    def put(self, report: Report) -> None:
        line = json.dumps(report.line()).encode() + b"\n"
        try:
            while line:
                line = line[os.write(self._file.fileno(), line) :]
        except BrokenPipeError:  # the closing events are still to be saved and published
            self.has_no_reader = True
        except OSError as error:
            if self._is_essential:
                raise OutputError(f"cannot write the lines: {error.strerror}") from None
            if not self.failed:
                _log.error("cannot write the lines, but the other outputs go on: %s", error.strerror)
            self.failed = True
