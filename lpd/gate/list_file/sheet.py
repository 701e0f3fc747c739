"""A whole list: its titles, tables and sections."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from ...listing import Entry
from ...reading import text_key
from . import words
from .columns import Columns, header_score
from .headings import LIMIT_ROLES, PLATE_ROLES, VERDICT_ROLES, Role, role_of
from .plates import likeness
from .rows import RowReader, barring_word, might_limit, plainly_limits
from .table import Row, Unclear, split_rows

MOST_TITLE_ROWS = 20
MOST_TABLES = 1000
_HOW_TO_TITLE = ', in case it limits them. Put "Allowed" before a title, "-" for no plate, and times in columns'
_ADMITTED = words.PEOPLE, words.ADMITTING


class Sheet:
    """The entries of a file's lines. `earlier` are those that it had before. Raises `Unclear`."""

    def __init__(self, lines: list[str], earlier: Sequence[str] = ()) -> None:
        rows = split_rows(lines)
        self.entries: list[Entry] = []
        self.unsettled: list[Entry] = []  # they count unless the last line goes on
        self.sources: dict[str, None] = {}  # the columns that were taken, in words
        self.refusals: list[str] = []  # if there are any, the entries may admit too much
        self.remarks: list[tuple[int, str]] = []  # for the list's keeper, by line
        self._suspects: set[str] = set()
        self._last_row, end = rows[-1] if rows else None, lines[-1]
        self._is_open = bool(end.strip(" \t,;|"))
        self._was_longer = self._is_open and end not in earlier and any(line.startswith(end) for line in earlier)
        self._is_shut = False  # by the title of this section
        start = _first_header(rows)
        titles = rows[: start or 0]
        for number, (header, body) in enumerate(_tables(rows[start or 0 :], start is not None)):
            if number == MOST_TABLES:
                raise Unclear(f"a list may have {MOST_TABLES:,} rows of headings")
            self._read_table(header, body, [] if number else titles)
        if suspects := set(map(text_key, self._suspects)):
            listed = [entry for entry in self.entries + self.unsettled if not entry.blocked]
            named = [(entry.name, plate) for entry in listed for plate in entry.plates if text_key(plate) in suspects]
            self.entries += [Entry(name, (plate,), blocked=True) for name, plate in named]

    def _read_table(self, header: Row | None, rows: list[Row], titles: list[Row]) -> None:
        columns = Columns(header.cells if header else [], rows)
        reader = RowReader(columns, self.remarks, self._suspects)
        self.refusals += columns.refusals
        if not reader.plates:
            if faulty := next((row for row in rows if row.fault and not row.is_comment), None):
                raise Unclear(f"line {faulty.line}: {faulty.fault}")
            return
        self.remarks += [(header.line if header else 0, doubt) for doubt in columns.doubts]
        for column, role in enumerate(columns.roles):
            if role in (Role.PLATE, Role.NAME, *LIMIT_ROLES):
                kind = "status" if role in VERDICT_ROLES else role.name.lower()
                self.sources.setdefault(f"{kind}: {columns.title(column)}")
        has_verdicts = bool(columns.having(*VERDICT_ROLES))  # a title may then only explain that column
        for title in titles:
            if title.is_comment:
                if not has_verdicts:
                    self._read_comment(title)
            elif any(likeness(title.cell(column)) == 2 for column in reader.plates) and len(title.cells) > 1:
                self.remarks.append((title.line, "left out: it stands above the headings"))
                self.entries += reader.entries(title, blocked=True) if barring_word(title) else []
            elif not self._is_shut and (not has_verdicts or _starts_barring(words.fold(" ".join(title.cells)))):
                self._start_section(title, must_be_known=False)
        usual = {_shape(row.cells[0]) for row in rows if any(row.cells[1:])} | {_shape("Ann Lee")}
        for above, row, below in zip([header, *rows], rows, [*rows[1:], None]):
            if row.is_comment:
                if below and not below.is_comment:  # or its rows are commented out too
                    self._read_comment(row)
            elif not self._is_title(row, below, reader, usual):
                self._read_row(row, above, reader)
            elif row is not self._last_row:
                self._start_section(row, must_be_known=bool(header or self.entries or row.cells[-1][-1] == ":"))

    def _read_row(self, row: Row, above: Row | None, reader: RowReader) -> None:
        if any(re.match(r"#\s*[^\W\d]", row.cell(column)) for column in reader.names):  # commented out there
            return
        entries = reader.entries(row, self._is_shut)
        if self._is_open and row is self._last_row and entries and not entries[0].blocked:
            if self._was_longer or reader.may_be_cut(row, above):
                self.remarks.append((row.line, "left out: it may be cut short. If it is not, add a line break"))
                return
            if row.width - 1 not in reader.names or row.width < len(reader.columns.roles):
                self.unsettled = entries
                return
        self.entries += entries

    def _read_comment(self, row: Row) -> None:
        """One such as "# blocked cars" is a title."""
        text = re.sub(r"\b(the|these|following|below|are|list|of)\b", "", words.fold(" ".join(row.cells))).strip()
        kinds = words.BARRING, words.ADMITTING, words.PEOPLE, words.VEHICLE, words.PLATE
        is_bare = text and words.consists_of(text, *kinds) and (barring_word(row) or row.follows_gap)
        cell = row.cells[0]
        is_set_apart = len(row.cells) == 1 and (row.follows_gap or cell.endswith(":")) and not _has_plate(cell)
        shuts = words.BARRING.match(text.removeprefix("do ")) or plainly_limits(cell)
        if is_bare or (is_set_apart and shuts):
            self._start_section(row, must_be_known=False)

    @staticmethod
    def _is_title(row: Row, below: Row | None, reader: RowReader, usual: set[object]) -> bool:
        """As "Visitors" is. In any language, so is a row of one cell that is unlike the `usual` first cells."""
        filled = [(column, cell) for column, cell in enumerate(row.cells) if cell]
        column, cell = filled[0]
        if len(filled) > 1 and not words.BARRING.match(words.fold(cell)):
            return False
        if row.fault or any(likeness(cell) == 2 for _, cell in filled) or _has_plate(cell):
            return False
        text = words.fold(cell)
        if len(filled) > 1:  # "Blocked,since March" is a title, and "sold,Ann" is not
            return row.follows_gap or cell.isupper() or bool(words.PLATE.search(text) or words.VEHICLE.search(text))
        if not text or words.is_blank(cell) or words.UNDECIDED.fullmatch(text):
            return False
        if column in reader.plates and re.search(r"\d", cell) and likeness(cell):
            return False
        if barring_word(row) or words.REFUSING.fullmatch(text):
            return row.follows_gap or column not in reader.names or _starts_barring(text)
        if cell[0] in "-=*[" or cell[-1] == ":" or might_limit(cell) or words.consists_of(text, *_ADMITTED):
            return True
        if column in reader.plates:  # unless it is a plate of letters alone
            return row.follows_gap or not (len(reader.columns.roles) == 1 and cell.isascii() and likeness(cell))
        if column in reader.names and below and not below.cell(column):  # an owner, above their cars
            return False
        return row.follows_gap or (column == 0 and _shape(cell) not in usual)

    def _start_section(self, row: Row, must_be_known: bool) -> None:
        title = " ".join(filter(None, row.cells))
        text = words.fold(title)
        bars = bool(barring_word(row) or words.REFUSING.fullmatch(text))
        self._is_shut = bars or might_limit(title) or (must_be_known and not _is_harmless(text))
        if self._is_shut:
            self.remarks.append((row.line, f"the rows under {title[:40]!r} are blocked{'' if bars else _HOW_TO_TITLE}"))


def _shape(cell: str) -> object:
    """What tells the names in a column, or the flats, from a title among them."""
    return () if re.search(r"\d", cell) else (cell.isupper(), " " in cell, cell.rpartition(" ")[2][:1].isupper())


def _starts_barring(text: str) -> bool:
    return bool(words.BARRING.match(text) or words.REFUSING.fullmatch(text))


def _has_plate(text: str) -> bool:
    """As "AB 123 CD is stolen" has, which blocks no rows below it."""
    starts_so = re.match(r"(?!20\d\d )([A-Z]{1,3}[ -]?){0,2}\d", text)
    return bool(starts_so) or any(likeness(word) == 2 for word in re.findall(r"\w+", text[:100]))


def _is_harmless(title: str) -> bool:
    if words.NEGATION.match(title) or re.search(r"\b(ex|old|past|previous|waiting)\b", title):
        return False
    kinds = *_ADMITTED, words.PLACES
    return any(kind.search(title) for kind in kinds) or words.consists_of(title, words.VEHICLE, words.PLATE)


def _first_header(rows: list[Row]) -> int | None:
    """Its index. Titles may stand above it."""
    best, found, has_plates = 0, None, False
    is_table = any(len(row.cells) > 1 and not row.is_comment for row in rows[: MOST_TITLE_ROWS + 1])
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        score = header_score(row)
        if score and is_table and len(row.cells) == 1 and not words.PLATE.fullmatch(words.fold(row.cells[0])):
            score = 0  # "Residents' cars"
        if score and score >= best and (not has_plates or _is_later_header(row)):
            best, found = score, index
        elif not row.is_comment and any(likeness(cell) == 2 for cell in row.cells):
            if found is not None:
                break
            has_plates = True
    return 0 if found is None and _is_foreign_header(rows[:2]) else found


def _is_foreign_header(rows: list[Row]) -> bool:
    """Whether the first of two rows is only words, with one above each cell of the second."""
    if len(rows) < 2 or rows[0].is_comment or len(rows[0].cells) < max(len(rows[1].cells), 2):
        return False
    cells = rows[0].cells
    if any(words.is_blank(cell) or words.UNDECIDED.fullmatch(words.fold(cell)) or likeness(cell) for cell in cells):
        return False
    return all(re.fullmatch(r"\D{2,}", cell) for cell in cells) and 2 in map(likeness, rows[1].cells)


def _is_later_header(row: Row) -> bool:
    """It takes more than the first, since "awaiting plate,New tenant" is none."""
    if len(row.cells) < 2 or row.is_comment or any(re.search(r"\d\d", cell) for cell in row.cells):
        return False
    headed = [words.fold(cell) for cell in row.cells if role_of(cell) in PLATE_ROLES[:2] and not words.is_blank(cell)]
    bare = words.PLATE, words.REGISTRATION, words.VEHICLE, words.DETAIL
    is_plain = any(row.follows_gap or words.consists_of(text.rstrip("123"), *bare) for text in headed)
    return is_plain and header_score(row) > 1


def _tables(rows: list[Row], is_headed: bool) -> Iterator[tuple[Row | None, list[Row]]]:
    """Each header, and the rows up to the next."""
    header, start = (rows[0], 1) if is_headed else (None, 0)
    for index in range(start, len(rows)):
        if _is_later_header(rows[index]) or (header and rows[index].cells == header.cells):
            yield header, rows[start:index]
            header, start = rows[index], index + 1
    yield header, rows[start:]
