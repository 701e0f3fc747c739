"""Which of a table's columns holds what, by their headings and their cells."""

from __future__ import annotations

import re

from . import words
from .headings import NOTE_ROLES, PLATE_ROLES, Role, role_of
from .plates import likeness
from .table import Row, Unclear
from .times import is_schedule, looks_like_time

SAMPLE = 200  # cells of a column that show its kind
HOW_TO_HEAD = 'Head it "From", "Until", "Days", "Hours", "Active" or "Blocked", or like "Info: age" for no limit'
_STANDINGS = words.ADMITTING, words.BARRING, words.BLACK, words.PEOPLE


def header_score(row: Row) -> int:
    """How many of a row's cells are known as headings; 0 if it cannot be a header."""
    if row.fault or any(re.search(r"\d\d", cell) and likeness(cell) for cell in row.cells):
        return 0
    roles = [role_of(cell) for cell in row.cells if not words.is_blank(cell) and not re.search(r"\d\d", cell)]
    known = [role for role in roles if role is not Role.UNKNOWN]
    if row.is_comment and row.cells[0]:  # "# plate, name", but no sentence
        is_terse = all(len(cell.split()) <= 3 for cell in row.cells)
        return len(known) if is_terse and len(known) == len(row.cells) > 1 and set(known) & set(PLATE_ROLES) else 0
    plates = [cell for cell in row.cells if likeness(cell) == 2]
    # "ACTIVE 0/1" is a heading, but VAN4U2 only starts like one.
    if any(role_of(cell) is Role.UNKNOWN or re.search(r"\d[^\W\d]", cell) for cell in plates):
        return 0
    is_named = any(words.NAME.fullmatch(words.fold(cell)) for cell in row.cells)
    return len(known) if is_named or set(known) & set(PLATE_ROLES) or len(known) > 1 else 0


def _is_yes_or_no(cell: str) -> bool:
    return bool((text := words.fold(cell)) in ("x", "") or words.YES.fullmatch(text) or words.NO.fullmatch(text))


class Columns:
    """Raises `Unclear` if the plates' column is."""

    def __init__(self, headings: list[str], rows: list[Row]) -> None:
        self.headings = headings
        self.doubts: list[str] = []
        self.refusals: list[str] = []  # one for each column that might restrict, and is not understood
        rows = [row for row in rows if not row.is_comment and not row.fault]
        if headings or any(len(row.cells) > 1 for row in rows):
            rows = [row for row in rows if len(row.cells) > 1 or likeness(row.cells[0])] or rows  # less the titles
        width = max([len(headings), *(len(row.cells) for row in rows)])
        self.cells: list[list[str]] = [[] for _ in range(width)]
        for row in rows:
            for cells, cell in zip(self.cells, row.cells):
                if cell:
                    cells.append(cell)
        self.roles = [role_of(heading) for heading in headings] + [Role.UNKNOWN] * (width - len(headings))
        self._row_count = len(rows)
        is_foreign = bool(headings) and set(self.roles) == {Role.UNKNOWN}
        plates = self._plate_columns()
        for column, role in enumerate(self.roles):
            if column in plates:
                self.roles[column] = Role.PLATE
            elif role in (*PLATE_ROLES, Role.UNKNOWN, Role.KIND, Role.OTHER_LIMIT):
                self.roles[column] = self._role_by_cells(column)
            elif role in (Role.DETAIL, Role.NAME):  # "Permit date", or "Resident: no"
                self._refuse(column, self._plain_limits(column))
            elif role is Role.RECORD and (cells := self._sample(column)) and all(map(_is_yes_or_no, cells)):
                self.roles[column] = Role.STATUS
            elif role is Role.STATUS and self._has_schedules(column):  # "Access"
                self.roles[column] = Role.HOURS
        if is_foreign:
            texts = {column: "".join(self._sample(column)) for column in self.having(Role.UNKNOWN)}
            worded = [self.title(column) for column, text in texts.items() if re.search(r"[^\W\d]{2}", text)]
            if len(worded) > 1:  # one is the names
                self.refusals.append(f"no heading is understood, so {worded[1]} might set a limit. {HOW_TO_HEAD}")

    def having(self, *roles: Role) -> list[int]:
        return [column for column, role in enumerate(self.roles) if role in roles]

    def title(self, column: int) -> str:
        return repr(self._heading(column)[:40]) if self._heading(column) else f"column {column + 1}"

    def _heading(self, column: int) -> str:
        return self.headings[column] if column < len(self.headings) else ""

    def _sample(self, column: int) -> list[str]:
        cells = self.cells[column]
        return [cell for cell in cells[:: len(cells) // SAMPLE + 1] if words.is_mark(cell) or not words.is_blank(cell)]

    def _likeness(self, column: int) -> int:
        """That of half of its cells, or more."""
        values = sorted(map(likeness, self._sample(column)))
        return values[len(values) // 2] if values else 0

    def _plain_limits(self, column: int) -> list[str]:
        sample = self._sample(column)
        are_answers = all(cell.isalpha() and _is_yes_or_no(cell) for cell in sample) and any(c[1:] for c in sample)
        return sample if are_answers or all(re.search(r"20\d\d", c) and looks_like_time(c) for c in sample) else []

    def _refuse(self, column: int, limits: list[str]) -> None:
        for cell in limits[:1]:
            self.refusals.append(f"{self.title(column)} has {cell[:40]!r}, which might set a limit. {HOW_TO_HEAD}")

    def _has_schedules(self, column: int) -> bool:
        sample = self._sample(column)
        return all(map(is_schedule, sample)) and any("-" in cell or looks_like_time(cell) for cell in sample)

    def _plate_columns(self) -> list[int]:
        headed = self.having(Role.PLATE) or self.having(Role.REGISTRATION)
        if not headed:
            best = self._likeliest_column()
            headed = [] if best is None else [best]
        others = [column for column in self.having(*PLATE_ROLES) if column not in headed]
        if len(headed) == 1:  # or "Car 2" may be the make that goes with "Plate 2"
            headed += [column for column in others if self._is_further_car(column, headed[0])]
        while headed and headed[-1] + 1 < len(self.roles) and self.headings:  # one heading over several columns
            if self._heading(headed[-1] + 1) or self._likeness(headed[-1] + 1) < 2:
                break
            headed.append(headed[-1] + 1)
        return headed

    def _is_further_car(self, column: int, first: int) -> bool:
        heading, first_heading = self._heading(column), self._heading(first)
        if re.sub(r"[\W\d]", "", heading) == re.sub(r"[\W\d]", "", first_heading):
            return True
        is_numbered = bool(re.search(r"\d", heading) or words.ANOTHER.search(words.fold(heading)))  # "Second car"
        return is_numbered and "1" not in heading and self._likeness(column) == 2

    def _likeliest_column(self) -> int | None:
        vehicles = self.having(Role.VEHICLE)
        if not any(self.cells):
            return vehicles[0] if vehicles else None
        candidates = [column for column in vehicles if self._likeness(column)]
        if not any(self._likeness(column) == 2 for column in candidates):
            candidates += self.having(Role.UNKNOWN)
        best = max(map(self._likeness, candidates), default=0)
        if not best and vehicles and len(self.roles) == 1:
            return 0
        alike = [column for column in candidates if best and self._likeness(column) == best]
        first = max(alike, key=lambda column: len(self.cells[column]), default=None)
        if first is None:
            raise Unclear('no column holds plates. Write each line like AB-123-CD,Name, or head their column "Plate"')
        # One stray cell in a long list makes no column.
        rivals = [column for column in alike if len(self.cells[column]) > 1 or len(self.cells[first]) <= 2]
        rivals = [c for c in rivals if c != first and not (c in vehicles and self._is_further_car(c, first))]
        if rivals:
            either = f"in {self.title(first)} or in {self.title(rivals[0])}"
            raise Unclear(f'the plates could be {either}. Head each column of plates "Plate"')
        return first

    def _role_by_cells(self, column: int) -> Role:
        sample, role = self._sample(column), self.roles[column]
        folded = [words.fold(cell) for cell in sample]
        if (self.headings and not self._heading(column)) or (len(sample) == 1 < self._row_count and not self.headings):
            return Role.UNKNOWN  # stray cells cost only their rows
        verdicts = sum(bool(words.ADMITTING.fullmatch(text) or words.BARRING.fullmatch(text)) for text in folded)
        if 2 * verdicts > len(sample) and role is not Role.OTHER_LIMIT:
            return Role.VERDICT
        if role is Role.OTHER_LIMIT or (self.headings and self._has_schedules(column)):
            limits = [cell for cell, text in zip(sample, folded) if not words.UNLIMITED.fullmatch(text)]
        elif all(map(_is_yes_or_no, folded)):
            limits = [] if set(folded) == {"1"} and len(self.cells[column]) == self._row_count else sample  # a count
        else:
            limits = [cell for cell in sample if looks_like_time(cell) and (self.headings or not cell.isalpha())]
            limits = limits if 2 * len(limits) > len(sample) else []
        self._refuse(column, limits)
        if role is Role.UNKNOWN and self.headings and self._likeness(column) == 2:
            self.doubts.append(f'{self.title(column)} is not taken for plates. If it has some, head it "Plate"')
        if role is Role.UNKNOWN and all(words.consists_of(text, *_STANDINGS) for text in folded):  # so no colours
            return Role.KIND
        return role if role in NOTE_ROLES else Role.DETAIL
