"""Plates as people type them."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from ...reading import plain_text
from . import words
from .table import Unclear

LONGEST_CELL = 300
LONGEST_USUAL = 10  # more characters than this are likelier two plates than one
_USUAL = re.compile(r"(?=.*[0-9])(?=.*[A-Z])(?!\w{5} \w{5}$)[A-Z0-9](?:[ -]?[A-Z0-9]){2,9}")
_TYPED = re.compile(r"[^\W_]([\w .:·•∙・\u2010-\u2015\u2212/-]*[^\W_])?\.?")
_WRAPPING = re.compile(r"^'|^=\"|\"$|[\u200b-\u200f\u202a-\u202e\u2060\ufeff\xad]")  # spreadsheets' and editors' marks
_REMARK = re.compile(r"(?<=\S) ?(\([^()]*\)| #.*)")
_BETWEEN_PLATES = re.compile(r"[,;|\t&、]|\s(?:[/+]|and|or|und|oder|et|ou|en)\s")
_BETWEEN_OR_WITHIN = re.compile(r"[/\n]")
_SOMETHING_ELSE = re.compile(
    r"\d.*\s[A-Z][a-z]{2,}"  # a name after the plate
    r"|^\D*[a-z]\s\D*$|^[A-Z][a-z]{3,}\W+\d"  # words, or "Flat 12"
    r"|^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d+\.0)$|\d[Ee]\+\d"  # what a spreadsheet made of it
)


def plates_in(cell: str) -> list[str]:
    """The plates of a cell, each in A to Z and 0 to 9. Raises `Unclear`."""
    if _USUAL.fullmatch(cell):  # only for speed
        return [cell.replace(" ", "").replace("-", "")]
    if cell.startswith("#") or words.is_blank(cell):
        return []
    if "\ufffd" in cell:
        raise Unclear(f'{cell[:40]!r} has lost a letter. Save the list as "CSV UTF-8"')
    if len(cell) <= LONGEST_CELL:
        text = _REMARK.sub("", _WRAPPING.sub("", unicodedata.normalize("NFKC", cell)))
        parts = [part.strip() for part in _BETWEEN_PLATES.split(text) if part.strip()]
        found = [_one_or_several(part) for part in parts]
        if found and all(found) and text[0] not in ",;" and (len(parts) == 1 or all(map(_stands_alone, parts))):
            return [plate for plates in found for plate in plates]
    raise Unclear(
        f"{cell[:40]!r} is not a plate of 3 to 12 Latin letters and digits. Write one like AB-123-CD, or several like "
        "AB-123-CD / XK 447 TZ"
    )


def remarks_in(cell: str) -> list[str]:
    """As in "AB123 (the van)" and "AB123 # the van"."""
    return _REMARK.findall(cell[:LONGEST_CELL])


def likeness(cell: str) -> int:
    """2 for a cell that can hardly be anything but plates, 1 for one that may be, and 0."""
    try:
        plates = plates_in(cell)
    except Unclear:
        return 0
    if not plates or any(map(str.istitle, re.findall(r"[^\W\d]{3,}", _REMARK.sub("", cell)))):
        return 0
    return 2 if any(_is_whole(plate) and re.search(r"\d.*\d", plate) for plate in plates) else 1  # not BMW X5


def plates_named(text: str) -> set[str]:
    """All that might be meant as a plate in a text that is not understood."""
    pieces = re.split(r"[,;|\t&/\n\"()]", text[:LONGEST_CELL])
    runs = (re.findall(r"[^\W_]+", piece) for piece in pieces)
    found = (_spell("".join(run[i : i + n])) for run in runs for i in range(len(run)) for n in range(1, 6))
    return {plate for plate in found if plate}


def _one_or_several(text: str) -> list[str]:
    """Slashes, line breaks and spaces stand both between plates and within one. A fragment must never be listed."""
    whole = _spell(" ".join(text.split()))
    parts = [part.strip() for part in _BETWEEN_OR_WITHIN.split(text) if part.strip()]
    spaced = len(parts) == 1
    if spaced:
        parts = [part for part in text.split() if part not in "-\u2013"]
    if len(parts) > 1:
        plates = [_spell(part) for part in parts]
        is_long = len("".join(plates)) > LONGEST_USUAL
        if all(map(_is_whole, plates)):
            return plates if len("".join(plates)) > LONGEST_USUAL + 1 or not spaced else []
        if not spaced and is_long and all(plates) and all(map(_stands_alone, parts)):
            return plates
    return [whole] if whole else []


def _is_whole(plate: str) -> bool:
    return len(plate) >= 5 and not plate.isdigit() and not plate.isalpha()


def _stands_alone(typed: str) -> bool:
    """Beside another plate, so that it is no name and no part of that plate."""
    plate = plain_text(typed)
    return len(plate) >= 4 and (not plate.isalpha() or typed.isupper())


def _spell(typed: str) -> str:
    """Empty for what is no plate."""
    if not _TYPED.fullmatch(typed) or _SOMETHING_ELSE.search(typed):
        return ""
    plate = plain_text(typed)
    if not plate.isascii():
        plate = words.unaccented(plate)
        plate = "".join(map(_latin, plate)) if re.search("[0-9]", plate) else plate  # or it is a word
    if plate.isalpha():  # a sign on any van may read VISITOR
        folded = words.fold(typed)
        if any(kind.fullmatch(folded) for kind in (words.UNDECIDED, words.NOTHING, words.PEOPLE, words.REFUSING)):
            return ""
    return plate if re.fullmatch("[A-Z0-9]{3,12}", plate) else ""


@cache
def _latin(letter: str) -> str:
    """The Latin capital that looks the same, by Unicode's table of confusable characters."""
    if letter.isascii() or not letter.isupper():
        return letter
    from confusable_homoglyphs.confusables import confusables_data

    for alike in confusables_data.get(letter, ()):
        if (bare := words.unaccented(alike["c"])).isascii():
            return "I" if bare == "l" else bare  # the table files every upright stroke under l
    return letter
