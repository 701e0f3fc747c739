"""Rows of CSV whose cells a spreadsheet shows as they are."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence

_FORMULA_STARTS = tuple("=+-@#'＝＋－＠")
_TRUTHS = "true|false|wahr|falsch|vrai|faux"
_MONTHS = "jan|ene|gen|f[eé][bv]|m[aä]r|mr[zt]|a[bpv]r|m[ae][yig]|ju[nil]|giu|lug|aug|ago|se[pt]|o[ck]t|nov|d[eéi][cz]"
# What may stand among digits, in English and its neighbours, and still be taken for a number, a time or a date.
_NUMBER_WORD = re.compile(rf"(?i)[etapr]|[ap]m|({_MONTHS})([etylnrs]|r?uary|ch|il|ust|t?ember|ober)?")


def as_text(cell: str) -> str:
    """An apostrophe goes before what a spreadsheet would take for a formula, a number or a date."""
    cell = re.sub(r';(?=[\s"]*[=+\-@])', ";'", " ".join(cell.split()))  # some countries' Excel splits at ";"
    is_number = re.search(r"\d", cell) and all(map(_NUMBER_WORD.fullmatch, re.findall(r"[^\W\d_]+", cell)))
    is_value = is_number or re.fullmatch(_TRUTHS, cell.lower())
    return f"'{cell}" if is_value or cell.startswith(_FORMULA_STARTS) else cell


def encode_row(cells: Sequence[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerow(cells)
    return text.getvalue().encode(errors="backslashreplace")
