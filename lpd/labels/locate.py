"""Finds the picture that a label file means, wherever its tool put it."""

from __future__ import annotations

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path, PureWindowsPath

from .._io.addresses import is_picture_name
from .._io.pictures import is_picture
from ..errors import LabelError

_Clue = tuple[str, ...]  # its kind, then the parts of a path


def _key(name: str) -> str:
    """Windows ignores case, and macOS takes accents apart."""
    return unicodedata.normalize("NFC", name).casefold()


def _clues(path: Path) -> Iterator[_Clue]:
    folders = path.parent.parts
    yield from [("folder", *folders), ("name", path.name), ("name", path.stem)]
    for index, folder in enumerate(folders):
        yield from [("ends", *folders[index:]), ("starts", *folders[: index + 1]), ("word", folder)]


class _Namesakes:
    """Pictures that share a name, indexed so that telling a thousand apart takes no search."""

    def __init__(self) -> None:
        self.paths: list[Path] = []

    @cached_property
    def by_clue(self) -> dict[_Clue, _Namesakes]:
        groups: dict[_Clue, _Namesakes] = defaultdict(_Namesakes)
        for path in self.paths:
            for clue in set(_clues(path)):
                groups[clue].paths.append(path)
        return {clue: self if len(group.paths) == len(self.paths) else group for clue, group in groups.items()}

    def with_first(self, clues: Iterable[_Clue]) -> _Namesakes:
        """Those that fit the first clue that any of them fits."""
        return next((self.by_clue[clue] for clue in clues if clue in self.by_clue), self)

    def with_all(self, clues: Iterable[_Clue]) -> _Namesakes:
        """Those that fit every clue that any of them fits. Clues that disagree rule nothing out."""
        group = self
        for clue in filter(self.by_clue.__contains__, clues):
            if clue not in group.by_clue:
                return self
            group = group.by_clue[clue]
        return group


class PictureIndex:
    def __init__(self, files: Iterable[Path]) -> None:
        self._pictures: dict[str, _Namesakes] = defaultdict(_Namesakes)
        self._other_files: dict[str, list[Path]] = defaultdict(list)
        for path in files:
            for key in {_key(path.name), _key(path.stem)}:
                (self._pictures[key].paths if is_picture_name(path) else self._other_files[key]).append(path)

    def find(self, name: str, label_file: Path, place: str) -> Path | None:
        """`name` is a stem, a file name, or a path, perhaps on the computer where the labels were made."""
        *folders, base = PureWindowsPath(name).parts or ("",)  # it splits at both kinds of slash
        group = self._pictures[_key(base)]
        if not group.paths:  # its suffix may be an odd one
            group.paths += filter(is_picture, self._other_files.pop(_key(base), ()))
        if not group.paths:  # the path may lead out of the folder
            literal = label_file.parent / name
            return literal if folders and os.path.isfile(literal) else None
        if len(group.paths) > 1:
            home = label_file.parent.parts
            words = sorted({*home, *re.split(r"[_.-]", label_file.stem)})
            group = (
                group.with_first(("ends", *folders[start:]) for start in range(len(folders)))
                .with_first(("starts", *home[:length]) for length in range(len(home), 0, -1))
                .with_first([("folder", *label_file.parent.joinpath(*folders).parts)])
                .with_all(("word", word) for word in words)  # labels/val or instances_val.json, and images/val
                .with_first([("name", base)])
            )
        if len(group.paths) > 1:
            raise LabelError(f"{place}: {name!r} could be {group.paths[0]} or {group.paths[1]}: rename or move one")
        return group.paths[0]
