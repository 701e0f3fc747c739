"""Decides which of a set's classes are plates."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Iterable
from pathlib import Path

from ..errors import LabelError
from .drafts import Draft

_PLATE = re.compile(
    r"(?<!tem)plate|licen[cs]e|(?<![a-z])(lp|pe?lat|spz)(?![a-z])|pla[ck]a(?!rd)|plaque|patente|matr[ií]cula|targa"
    r"|kennzeichen|kenteken|nummer(plaat|plade|nschild|skylt)|immatriculation|rejestracyjn|platnomor|nopol|tnkb"
    r"|bi[eể]n.?s[oố]|[车車]牌|номер|번호판|ナンバー|پلاک|ทะเบียน",
    re.IGNORECASE,
)


def keep_plates(drafts: list[Draft], declared: Iterable[str], source: Path) -> list[Draft]:
    """Drops the marks of other classes. A set's only class is taken for plates, whatever its name."""
    used = {mark.kind for draft in drafts for mark in draft.marks}
    plates = {name for name in used.union(declared) if _PLATE.search(unicodedata.normalize("NFC", name))}
    if not plates and len(used) > 1:
        raise LabelError(
            f"{source}: cannot tell which of these classes are plates: {_listed(used)}. "
            "Put 'plate' in their names (for YOLO, in classes.txt or data.yaml)"
        )
    if plates and used - plates:
        warnings.warn(f"{source}: these classes are not taken for plates: {_listed(used - plates)}", stacklevel=2)
        for draft in drafts:
            draft.marks = [mark for mark in draft.marks if mark.kind in plates]
    return drafts


def _listed(names: set[str]) -> str:
    return ", ".join(map(repr, sorted(names)[:12])) + (", ..." if len(names) > 12 else "")
