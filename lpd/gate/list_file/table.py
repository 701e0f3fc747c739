"""A list's file as rows of cells."""

from __future__ import annotations

import csv
import json
import re
from pathlib import Path
from typing import NamedTuple

from ...errors import OptionError

MOST_BYTES = 32 << 20
MOST_LINES = 500_000
MOST_CELLS = 256
MOST_LINES_IN_A_ROW = 20
_COMMENT = re.compile(r"\s*(#|//|-- )[\s#/]*")


class Unclear(Exception):
    """Says what is wrong with a cell, a row or a table, and how to mend it."""


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at the end
    width: int  # with them
    follows_gap: bool = False
    is_comment: bool = False
    fault: str = ""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


def read_lines(path: Path) -> list[str]:
    """The last is empty if the file ends with a line break."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except (OSError, ValueError) as error:
        raise OptionError(f"{path}: {getattr(error, 'strerror', error)}") from None
    text = data.decode(json.detect_encoding(data), "replace").replace("\r\n", "\n").replace("\r", "\n")
    if len(data) > MOST_BYTES or text.count("\n") > MOST_LINES:
        raise OptionError(f"{path}: a list of plates may have {MOST_BYTES >> 20} MB and {MOST_LINES:,} lines")
    if "\0" in text:
        raise OptionError(f'{path}: not text. In a spreadsheet, save it as "CSV UTF-8"')
    return text.split("\n")


def split_rows(lines: list[str]) -> list[Row]:
    """Those that are not empty."""
    separator, rows, start, follows_gap = _separator(lines), [], 0, False
    while start < len(lines):
        line, taken, fault = lines[start], 1, ""
        cells = line.split(separator)
        if '"' in line and not _COMMENT.match(line):
            reader = csv.reader(
                (
                    re.sub(rf'" +(?=[{separator}]|$)', '"', part) + "\n"
                    for part in lines[start : start + MOST_LINES_IN_A_ROW]
                ),
                delimiter=separator,
                skipinitialspace=True,
                strict=True,
            )
            try:
                cells, taken = next(reader), reader.line_num
            except csv.Error:  # the rows that an open quote would swallow are still read
                fault = "its quotation marks do not pair up"
        width, cells = len(cells), [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MOST_CELLS:
            cells, fault = cells[:MOST_CELLS], f"a row may have {MOST_CELLS} cells"
        if cells and not line.startswith("sep="):
            if comment := _COMMENT.match(cells[0]) or re.match(";+ *", cells[0]):
                cells[0] = cells[0][comment.end() :]
            rows.append(Row(start + 1, cells, width, follows_gap, bool(comment), fault))
        start, follows_gap = start + taken, not cells
    if sum(row.follows_gap for row in rows) >= max(len(rows) - 1, 3):  # double spacing parts nothing
        return [row._replace(follows_gap=False) for row in rows]
    return rows


def _separator(lines: list[str]) -> str:
    sample = "\n".join(line for line in lines[:1000] if not _COMMENT.match(line) or line.lstrip()[1:2] in "\t;,|")
    unquoted = re.sub('"[^"]{0,1000}"', "x", sample).split("\n")
    return max("\t;,|", key=lambda mark: sum(mark in line.rstrip() for line in unquoted))
