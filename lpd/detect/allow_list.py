"""The plates that --allow lists, as people type them or save them from a spreadsheet."""

from __future__ import annotations

import csv
import io
import json
import re
import sys
import unicodedata
from pathlib import Path

from ..errors import OptionError
from ..listing import Entry, Listing
from ..reading import plain_text, text_key

Row = tuple[int, list[str]]  # its line's number, and its cells
MOST_BYTES = 4 << 20
_PLATE_HEADING = re.compile(
    r"\b(plates?|licen[cs]e|reg|rego|registration|vrm|vrn|kennzeichen|kenteken|immatriculation|matr[ií]cula|placa|"
    r"plaque|targa|plaka|patente)\b|(number|licen[cs]e)plate|plate(number|no)|^(number|text|vehicle n\w+)\.?$",
    re.IGNORECASE,
)
_NAME_HEADING = re.compile(r"\b(name|owner|driver|resident|holder|naam|nom|nombre|nome)\b", re.IGNORECASE)
_NAME_AFTER_PLATE = re.compile(r"\d.*\s[A-Z][a-z]{2,}|[,;|\t]")


class AllowList:
    """Follows its file. A change that cannot be read leaves the last good list in force."""

    def __init__(self, path: Path) -> None:
        self.path, self._version = path, _version(path)
        self._names = read_list(path)

    def current(self) -> Listing:
        names = self._names
        self.refresh()
        if names is not self._names or not hasattr(self, "_listing"):
            self._listing = Listing(Entry(name, (text,)) for text, name in self._names.items())
        return self._listing

    def name_of(self, text: str) -> str | None:
        return self._names.get(text_key(text))

    def refresh(self) -> None:
        version = _version(self.path)
        if version != self._version:
            self._version = version
            try:
                self._names = read_list(self.path)
                print(f"lpd: {self.path} now lists {len(self._names)} plate(s)", file=sys.stderr)
            except OptionError as error:
                print(f"lpd: {error}. The last good list, of {len(self._names)} plate(s), stays", file=sys.stderr)


def _version(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def read_list(path: Path) -> dict[str, str]:
    """The name for each plate's `text_key`: where there is none, the plate as it was typed."""
    rows = _rows(_text(path), path)
    width = max((len(cells) for _, cells in rows), default=0)
    rows = [(line, cells + [""] * (width - len(cells))) for line, cells in rows]
    headings, rows = _split_header(rows)
    if not rows:
        return {}
    titled = [i for i, heading in enumerate(headings) if _PLATE_HEADING.search(heading.replace("_", " "))]
    plates = max(titled or range(width), key=lambda i: sum(_likeness(cells[i]) for _, cells in rows))
    others = [i for i in range(width) if i != plates]
    named = [i for i in others if headings and _NAME_HEADING.search(headings[i].replace("_", " "))]
    names: dict[str, str] = {}
    for line, cells in rows:
        plate = cells[plates]
        if _likeness(plate):
            rest = sorted((cells[i] for i in others if cells[i]), key=str.isdigit)  # a row's number is no name
            name = " ".join(cells[i] for i in named).strip() if named else "".join(rest[:1])
            names.setdefault(text_key(unicodedata.normalize("NFKC", plate)), name or plate)
        elif plate or any(_likeness(cell) > 2 for cell in cells):
            raise OptionError(
                f"{path}:{line}: {plate[:40]!r} is not a plate of 3 to 12 Latin letters and digits. "
                "Write each line like AB-123-CD,Name"
            )
    return names


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise OptionError(f"{path}: {getattr(error, 'strerror', error)}") from None
    if len(data) > MOST_BYTES:
        raise OptionError(f"{path}: a list of plates may have {MOST_BYTES >> 20} MB")
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise OptionError(f'{path}: not Unicode text. In a spreadsheet, save it as "CSV UTF-8"')
    return text


def _rows(text: str, path: Path) -> list[Row]:
    lines = [re.sub(r"^\s*(#\s|#\w|sep=).*", "", line) for line in io.StringIO(text, newline=None)]
    unquoted = [re.sub('"[^"]*"', "", line) for line in lines]
    separator = max("\t;,|", key=lambda mark: sum(mark in line.rstrip() for line in unquoted))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        rows = [(reader.line_num, [" ".join(cell.split()) for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise OptionError(f"{path}:{reader.line_num}: not a table of plates and names: {error}") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _split_header(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The headings, if there are any, and the rows after them. A sheet's title may stand above them."""
    for index, (_, cells) in enumerate(rows[:4]):
        if any(cells[1:]) or len(cells) == 1:
            return (cells, rows[index + 1 :]) if _is_header(cells) else ([], rows)
    return (rows[0][1], rows[1:]) if rows and _is_header(rows[0][1]) else ([], rows)


def _is_header(cells: list[str]) -> bool:
    if any(_likeness(cell) > 2 for cell in cells):
        return False
    titles = [cell.replace("_", " ") for cell in cells if not re.search(r"\d", cell)]
    return any(_PLATE_HEADING.search(title) or _NAME_HEADING.fullmatch(title) for title in titles)


def _likeness(cell: str) -> float:
    """0 for what cannot be a plate. Words such as "Flat 12" come next, then letters alone, digits alone, and both."""
    text = plain_text(unicodedata.normalize("NFKC", cell))
    if not re.fullmatch("[A-Z0-9]{3,12}", text) or _NAME_AFTER_PLATE.search(cell):
        return 0
    if re.search("[A-Z][a-z]{2}", cell):
        return 0.5
    return 1 if text.isalpha() else 2 if text.isdigit() else 3
