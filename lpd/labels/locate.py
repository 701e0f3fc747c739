"""Finds the picture that a label file means, wherever its tool put it."""

from __future__ import annotations

import operator
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from ..errors import LabelError


def _key(name: str) -> str:
    """Windows ignores case, and macOS takes accents apart."""
    return unicodedata.normalize("NFC", name).casefold()


class PictureIndex:
    def __init__(self, pictures: Iterable[Path]) -> None:
        self._paths: dict[str, list[Path]] = defaultdict(list)
        for path in pictures:
            self._paths[_key(path.name)].append(path)
            self._paths[_key(path.stem)].append(path)

    def find(self, name: str, label_file: Path, place: str) -> Path | None:
        """`name` is a stem, a file name, or a path, perhaps on the computer where the labels were made."""
        *folders, base = PureWindowsPath(name).parts or ("",)  # it splits at both kinds of slash
        candidates = self._paths.get(_key(base), [])
        if not candidates:  # the path may lead out of the folder
            literal = label_file.parent / name
            return literal if folders and os.path.isfile(literal) else None
        if len(candidates) == 1:
            return candidates[0]
        words = {*label_file.parts, *re.split(r"[_.-]", label_file.stem)}

        def closeness(path: Path) -> tuple[int, ...]:
            return (
                _shared(folders[::-1], path.parent.parts[::-1]),
                _shared(label_file.parent.parts, path.parent.parts),
                path.parent == label_file.parent.joinpath(*folders),
                len(words.intersection(path.parent.parts)),  # labels/val or instances_val.json, and images/val
                base in (path.name, path.stem),
            )

        best, second = sorted(candidates, key=closeness, reverse=True)[:2]
        if closeness(best) == closeness(second):
            raise LabelError(f"{place}: {name!r} could be {best} or {second}: rename or move one")
        return best


def _shared(first: Iterable[str], second: Iterable[str]) -> int:
    return sum(1 for _ in takewhile(bool, map(operator.eq, first, second)))
