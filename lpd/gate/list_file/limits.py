"""What a row's cells for status, dates, days and hours add up to."""

from __future__ import annotations

import re
from datetime import datetime
from functools import lru_cache

from . import words
from .columns import Columns
from .headings import LIMIT_ROLES, VERDICT_ROLES, Role
from .table import Row, Unclear
from .times import DAY, Days, Hours, Period, bound, is_unlimited, moment, order_of, periods, schedule


class MightBlock(Unclear):
    """The row may have been meant to block its plates, so no other row admits them."""


class Limits:
    """Of one table. Its methods raise `Unclear`."""

    def __init__(self, columns: Columns) -> None:
        self._columns, self.verdicts, self.all = columns, columns.having(*VERDICT_ROLES), columns.having(*LIMIT_ROLES)
        self._order = order_of({cell for at in columns.having(Role.FROM, Role.UNTIL) for cell in columns.cells[at]})
        self._values = {column: set(map(words.fold, set(columns.cells[column]))) for column in self.verdicts}
        # Where some rows are marked active, an empty cell says that its row is not.
        self._marked = {at for at in columns.having(Role.STATUS, Role.VERDICT) if any(map(_admits, self._values[at]))}
        self._blocks, self._periods = lru_cache(4096)(self._read_verdict), lru_cache(4096)(self._read_periods)

    def blocks(self, row: Row) -> bool:
        verdicts = sorted(self.verdicts, key=lambda column: not row.cell(column))  # a block counts before a gap
        return any(self._blocks(column, row.cell(column)) for column in verdicts)

    def periods(self, row: Row) -> tuple[list[Period], str]:
        """Also, what was read in the stricter of two ways."""
        return self._periods(tuple(map(row.cell, self.all)))

    def _read_verdict(self, column: int, cell: str) -> bool:
        role, title, text = self._columns.roles[column], self._columns.title(column), words.fold(cell)
        if words.is_mark(cell) or (role is Role.BLOCKED and re.search("[✗✘✖❌]", cell)):  # a cross may be a tick
            raise self._not_understood(column, cell)
        if words.is_blank(cell) and not (text and role is Role.STATUS):  # "Access: none"
            if column in self._marked:
                raise Unclear(f"{title} is empty, unlike in other rows")
            return False
        is_yes = words.YES.fullmatch(text) or (text == "x" and self._values[column] <= {"x", ""})
        if role is Role.BLOCKED:
            if is_yes or words.NO.fullmatch(text):
                return bool(is_yes)
        elif text and words.consists_of(text, words.ADMITTING, words.PEOPLE):
            return False
        if role is Role.STATUS and (is_yes or (words.UNLIMITED.fullmatch(text) and not words.NEVER.fullmatch(text))):
            return False
        if any(kind.fullmatch(text) for kind in (words.NO, words.REFUSING, words.NOTHING)):
            return True
        raise self._not_understood(column, cell)

    def _not_understood(self, column: int, cell: str) -> MightBlock:
        advice = '"yes" or "no"' if self._columns.roles[column] is Role.BLOCKED else '"active" or "blocked"'
        return MightBlock(f"{cell[:40]!r} in {self._columns.title(column)} is not understood. Write {advice}")

    def _read_periods(self, cells: tuple[str, ...]) -> tuple[list[Period], str]:
        given: dict[Role, list[str]] = {Role.FROM: [], Role.UNTIL: [], Role.DAYS: [], Role.HOURS: []}
        for column, cell in zip(self.all, cells):
            role = self._columns.roles[column]
            if role not in given:
                continue
            if words.is_mark(cell) or (role is not Role.UNTIL and words.NEVER.fullmatch(words.fold(cell))):
                raise Unclear(f"{self._columns.title(column)} says {cell[:40]!r}. For no limit, leave it empty")
            if not is_unlimited(cell):
                given[role].append(cell)
        firsts, start, doubt = self._bounds(given[Role.FROM], is_last=False)
        lasts, end, last_doubt = self._bounds(given[Role.UNTIL], is_last=True)
        first, last = max(firsts, default=None), min(lasts, default=None)
        if start or end:
            given[Role.HOURS].append(f"{start or '00:00'}-{end or '24:00'}")
            if last and "" < end < start and (not first or last - first > DAY):
                last -= DAY  # a guest who arrives at 15:00 and leaves at 10:00 has no last night
        found = _schedule(given[Role.DAYS], given[Role.HOURS])
        return [period for days, hours in found for period in periods(first, last, days, hours)], doubt or last_doubt

    def _bounds(self, cells: list[str], is_last: bool) -> tuple[list[datetime], str, str]:
        """The dates among the cells, a time of day that stands alone, and any doubt."""
        dated = [bound(cell, is_last, self._order) for cell in cells if moment(cell).days]
        clocks = [f"{moment(cell).clock:%H:%M}" for cell in cells if not moment(cell).days]
        clock = (min if is_last else max)(clocks, default="")
        return [when for when, _ in dated], clock, max((doubt for _, doubt in dated), default="")


def _admits(text: str) -> bool:
    return bool(text == "x" or words.YES.fullmatch(text) or words.ADMITTING.search(text))


def _schedule(days: list[str], hours: list[str]) -> list[tuple[Days, Hours]]:
    if any(re.fullmatch(r"[\d\s,-]+", cell) for cell in days):
        raise Unclear("days are not clear as numbers. Write them like Mon-Fri")
    cells = days + hours  # joined, two lists of days would admit on either's
    if sum(bool(re.search(r"\d", cell)) for cell in cells) > 1 or sum(any(dict(schedule(cell))) for cell in cells) > 1:
        raise Unclear("it has days or hours in several columns")
    return schedule(" ".join(cells))
