"""The list of who may come in, as a file that its keeper edits."""

from __future__ import annotations

import logging
import math
import os
from contextlib import suppress
from pathlib import Path
from time import monotonic
from typing import NamedTuple

from ..errors import OptionError
from ..listing import Entry, Listing, count_plates
from .list_file.plates import plates_in, plates_named
from .list_file.rows import barring_word
from .list_file.sheet import Sheet
from .list_file.table import MOST_LINES, Row, Unclear, read_lines, split_rows

SETTLING_SECONDS = 2.0  # a file that has stood still for this long is no longer being written
MOST_REMARKS = 20
_log = logging.getLogger(__name__)


class _State(NamedTuple):
    version: tuple[int, ...]
    lines: list[str]  # the file at its fullest, by which a cut is known
    entries: list[Entry]
    listing: Listing
    settles: float = math.inf  # when `listing` gives way to one of just `entries`
    error: str | None = None
    retries: float = math.inf  # when a file that did not open is tried again, since a lock or a fault may pass


class AllowList:
    """Follows its file. Raises `OptionError` if that cannot be read at the start; later, the last good list stays."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        version, lines = self._version(), read_lines(self.path)
        sheet = self._accepted(self._sheet(lines, []))
        entries = sheet.entries + sheet.unsettled
        self._state = _State(version, lines, entries, Listing(entries))

    @property
    def error(self) -> str | None:
        """Why the file's latest change could not be read, if so."""
        return self._state.error

    def current(self) -> Listing:
        """The same object until the list changes."""
        state, version = self._state, self._version()  # one assignment changes all, so threads need no lock
        if version != state.version or monotonic() >= state.retries:
            state = self._state = self._changed(state, version)
        elif monotonic() >= state.settles:
            state = self._state = state._replace(listing=Listing(state.entries), settles=math.inf)
        return state.listing

    def _version(self) -> tuple[int, ...]:
        try:
            status = self.path.stat()
        except (OSError, ValueError):
            return ()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

    def _changed(self, old: _State, version: tuple[int, ...]) -> _State:
        lines: list[str] = []
        sheet = None
        try:
            lines = read_lines(self.path)
            sheet = self._sheet(lines, old.lines)
            self._accepted(sheet)
        except OptionError as error:
            retries = monotonic() + SETTLING_SECONDS if isinstance(error.__context__, OSError) else math.inf
            if (version, str(error)) == (old.version, old.error):
                return old._replace(retries=retries)
            entries = list(old.listing.entries)
            entries = _still_given(entries, sheet) if sheet else _still_named(entries, split_rows(lines))
            _log.error("%s. The last good list stays, with %s", error, _count(entries))
            return _State(version, old.lines, entries, Listing(entries), error=str(error), retries=retries)
        # More may be on its way: the rest of the last line, or the rows that blocked.
        blocked = {plate for entry in sheet.entries if entry.blocked for plate in entry.plates}
        lifted = [entry for entry in old.listing.entries if entry.blocked and not blocked.issuperset(entry.plates)]
        settles = monotonic() + SETTLING_SECONDS if lifted or sheet.unsettled else math.inf
        fullest = old.lines if "\n".join(old.lines).startswith("\n".join(lines)) else lines
        return _State(version, fullest, sheet.entries + sheet.unsettled, Listing(sheet.entries + lifted), settles)

    def _sheet(self, lines: list[str], earlier: list[str]) -> Sheet:
        try:
            return Sheet(lines, earlier)
        except Unclear as fault:
            raise OptionError(f"{self.path}: {fault}") from None

    def _accepted(self, sheet: Sheet) -> Sheet:
        """Says what was taken."""
        if sum(len(entry.plates) for entry in sheet.entries + sheet.unsettled) > MOST_LINES:
            raise OptionError(f"{self.path}: a list may have {MOST_LINES:,} plates")
        if sheet.refusals:
            raise OptionError(f"{self.path}: {sheet.refusals[0]}")
        for line, remark in sheet.remarks[:MOST_REMARKS]:
            _log.warning("%s%s: %s", self.path, f":{line}" if line else "", remark)
        if len(sheet.remarks) > MOST_REMARKS:
            _log.warning("%s: and %d more such rows", self.path, len(sheet.remarks) - MOST_REMARKS)
        sources = f" ({'; '.join(sheet.sources)})" if sheet.sources else ""
        _log.info("%s: %s%s", self.path, _count(sheet.entries + sheet.unsettled), sources)
        return sheet


def _still_given(entries: list[Entry], refused: Sheet) -> list[Entry]:
    """Less what an edit took out, blocked or changed, though it also made a column unclear."""
    read = refused.entries + refused.unsettled
    given = {(plate, entry[2:]) for entry in read for plate in entry.plates}
    kept = [e._replace(plates=tuple(p for p in e.plates if e.blocked or (p, e[2:]) in given)) for e in entries]
    return list(dict.fromkeys(kept + [entry for entry in read if entry.blocked]))


def _still_named(entries: list[Entry], rows: list[Row]) -> list[Entry]:
    """Less the plates that an edit took out or barred, though it left no telling which column has them."""
    named: set[str] = set()
    barred: set[str] = set()
    for row in rows:
        if row.is_comment:
            continue
        if barring_word(row):
            barred.update(*map(plates_named, row.cells))
        for cell in row.cells:
            with suppress(Unclear):
                named.update(plates_in(cell))
    if not any(plate in named or plate in barred for entry in entries for plate in entry.plates):
        return entries  # it is some other file
    named -= barred
    return [entry for entry in entries if entry.blocked or named.issuperset(entry.plates)]


def _count(entries: list[Entry]) -> str:
    listed, blocked = count_plates(entries)
    return f"{listed} plate(s)" + (f", and {blocked} blocked" if blocked else "")
