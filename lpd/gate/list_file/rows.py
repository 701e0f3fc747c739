"""What one row of a list says."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice

from ...listing import Entry
from . import words
from .columns import HOW_TO_HEAD, Columns
from .headings import NOTE_ROLES, Role
from .limits import Limits, MightBlock
from .plates import likeness, plates_in, plates_named, remarks_in
from .table import Row, Unclear
from .times import looks_like_time, mentions_time

_NOT_JUST_A_NAME = re.compile(r"\d[./:-]\d|[a-z]-[A-Z]|(?i:until|only|week|\bdeny|disabled)")


def barring_word(row: Row) -> str:
    found = words.BARRING.search(words.fold(" 0 ".join(row.cells)))  # no phrase runs from one cell into the next
    return found[0] if found else ""


def might_limit(note: str) -> bool:
    return bool(words.LIMITING.search(words.fold(note))) or mentions_time(note)


@lru_cache(4096)
def plainly_limits(cell: str) -> bool:
    """As "weekends only" and "until 1 May" do, even among addresses, where "Sunday Road" and "Till" do not."""
    text = words.fold(cell)
    if not words.LIMITING.search(text) or text in ("valid", "gültig", "till", "nur"):
        return False
    return mentions_time(cell) or words.consists_of(text, words.LIMITING)


class RowReader:
    """Turns a table's rows into entries. It adds to `remarks`, and to the `suspects` that bad rows may have blocked."""

    def __init__(self, columns: Columns, remarks: list[tuple[int, str]], suspects: set[str]) -> None:
        self.columns, self._remarks, self._suspects = columns, remarks, suspects
        self.plates, self.names = columns.having(Role.PLATE), columns.having(Role.NAME)
        self._spare, self._limits = columns.having(*NOTE_ROLES, Role.DETAIL), Limits(columns)
        worded = (at for at in columns.having(Role.UNKNOWN) if not all(map(str.isdigit, columns.cells[at])))
        # Taken for notes, the names Till and Nur would set limits.
        self._persons = self.names or [at for at in islice(worded, 1) if at < (len(columns.headings) or 3)]
        self._notes = [column for column in columns.having(*NOTE_ROLES) if column not in self._persons]
        self._details, self._kinds, self._records = map(columns.having, (Role.DETAIL, Role.KIND, Role.RECORD))
        self._owners = self._persons or [at for at in self._details if at == 0]  # a flat will do for a name
        self._owner, self._gone = Row(0, [], 0), ""  # the last row that had one, and the word that says they have left

    def entries(self, row: Row, blocked: bool = False) -> list[Entry]:
        """`blocked` is for a row that blocks whatever it says."""
        row = self._with_owner(row)
        try:
            if row.fault:
                raise MightBlock(row.fault)
            plates, is_whole = self._plates(row)
            if blocked or self._is_blocked(row):
                if not (plates and is_whole):
                    self._suspect(row)
                return [Entry(self._name(row), plates, blocked=True)] if plates else []
            if not plates:
                return []
            self._check_notes(row)
            periods, doubt = self._limits.periods(row)
        except Unclear as fault:
            self._remarks.append((row.line, f"left out: {fault}"))
            if isinstance(fault, MightBlock):
                self._suspect(row)
            return []
        if doubt:
            self._remarks.append((row.line, doubt))
        return [Entry(self._name(row), plates, *period) for period in periods]

    def may_be_cut(self, row: Row, above: Row | None) -> bool:
        """Whether a last line without a line break lacks cells that matter, by the row above."""
        if not above or row.width >= above.width:
            return False
        return row.width - 1 in self.plates or any(row.width <= column < above.width for column in self._limits.all)

    def _with_owner(self, row: Row) -> Row:
        """A further car may have a row without a name. To the right of the names, that is a row of merged cells."""
        owner, name = self._owner, list(map(row.cell, self._owners))
        if any(name) or row.follows_gap or not any(map(owner.cell, self._owners)):
            self._owner, self._gone = row, self._gone if name == list(map(owner.cell, self._owners)) else ""
        if self._owner is row or self._owners[0] > self.plates[0]:
            return row
        cells = [row.cell(column) for column in range(max(len(row.cells), len(owner.cells)))]
        for column, text in enumerate(map(words.fold, owner.cells)):
            overrides = words.BARRING.search(text) and column not in self._limits.all
            if column not in self.plates and not _is_about_one_car(text) and (overrides or not cells[column]):
                cells[column] = owner.cells[column]
        return row._replace(cells=cells)

    def _plates(self, row: Row) -> tuple[tuple[str, ...], bool]:
        """Also, whether those are all."""
        plates, faults = [], []
        for column in self.plates:
            try:
                plates += plates_in(row.cell(column))
            except Unclear as fault:
                faults.append(str(fault))
        if not plates and not faults and any(likeness(row.cell(at)) == 2 for at in self._notes + self._persons):
            faults.append(f"its plate is not in {self.columns.title(self.plates[0])}")
        self._remarks += [(row.line, fault) for fault in faults]
        return tuple(plates), not faults

    def _suspect(self, row: Row) -> None:
        """Its cells may be mistyped or out of place."""
        for column, cell in enumerate(row.cells):
            if column in self.plates or re.search(r"\d", cell):
                self._suspects.update(plates_named(cell))

    def _name(self, row: Row) -> str:
        if self.names:
            name = " ".join(map(row.cell, self.names))
        else:
            name = min(filter(None, map(row.cell, self._spare)), key=str.isdigit, default="")  # not a row's number
        return " ".join(name.split()) or " ".join(next(filter(None, map(row.cell, self.plates)), "").split())

    def _is_blocked(self, row: Row) -> bool:
        word = barring_word(row)
        if word and any(map(row.cell, self._owners)) and (gone := words.GONE.search(words.fold(" ".join(row.cells)))):
            self._gone = gone[0]
        if self._gone and not word:
            self._remarks.append((row.line, f"blocked, since a row of its owner's says {self._gone!r}"))
        elif word and not any(words.BARRING.search(words.fold(row.cell(column))) for column in self._limits.verdicts):
            self._remarks.append((row.line, f"blocked, since it says {word!r}"))
        if word or self._gone or self._limits.blocks(row):
            return True
        beyond = range(len(self.columns.headings) or len(row.cells), len(row.cells))
        if self._limits.all and any(row.cells[column] and column not in self.plates for column in beyond):
            raise MightBlock("it has more cells than there are headings. Put a cell that has a comma in quotes")
        return False

    def _check_notes(self, row: Row) -> None:
        notes = [
            *filter(None, map(row.cell, self._notes)),
            *(cell for cell in map(row.cell, self._records) if cell and not re.search(r"\d\d", cell)),
            *filter(plainly_limits, map(row.cell, self._details)),
            *filter(_NOT_JUST_A_NAME.search, map(row.cell, self._persons)),
        ]
        for column in self.plates + self._persons:
            notes += remarks_in(row.cell(column))
        for kind in filter(lambda cell: words.BLACK.match(words.fold(cell)), map(row.cell, self._kinds)):
            raise MightBlock(f'{kind[:40]!r} might be a black list. If it is a colour, head its column "Colour"')
        for note in notes:
            if fault := _fault_of_note(note):
                raise fault(f"{note[:40]!r} might keep it out. Give that a column of its own. {HOW_TO_HEAD}")


def _is_about_one_car(text: str) -> bool:
    rest = words.DISPOSED.sub("", text)  # "sold", but not "sold the flat"
    return rest != text and not words.BARRING.search(rest) and not words.PLACES.search(rest)


@lru_cache(4096)
def _fault_of_note(note: str) -> type[Unclear] | None:
    text = words.fold(note)
    if words.REFUSING.fullmatch(text) or (words.NO.fullmatch(text) and text[1:]):
        return MightBlock
    return Unclear if might_limit(note) or looks_like_time(note) else None
