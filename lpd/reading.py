"""The reader behind `Detector(read=...)`."""

from __future__ import annotations

import re
from typing import Any

from ._native import check, ffi, lib
from .model import READER, ModelSource, load_model, name_of, read_model
from .plates import Plate, with_text

_ALIKE = str.maketrans("OI", "01")


class Reader:
    """A reader model and the core's workspaces for it. It can be shared between threads."""

    def __init__(self, model: ModelSource) -> None:
        self.data, self._name = read_model(model, (READER,)), name_of(model)
        self._model = load_model(self.data, self._name)
        self._idle = [self.new_workspace()]

    def read(self, image: Any, plates: list[Plate]) -> list[Plate]:
        """The plates of an `lpd_image`, each with its text."""
        try:
            reader = self._idle.pop()
        except IndexError:
            reader = self.new_workspace()
        text, read = ffi.new("lpd_text *"), []
        try:
            for plate in plates:
                check(lib.lpd_read_text(reader, image, plate.corners, text))
                read.append(with_text(plate, text))
            return read
        finally:
            self._idle.append(reader)

    def new_workspace(self) -> Any:
        """An `lpd_text_reader *` that frees itself, and keeps the model loaded until then."""
        created = ffi.new("lpd_text_reader **")
        check(lib.lpd_text_reader_new(self._model, ffi.NULL, created), self._name)
        return ffi.gc(created[0], lambda reader, _model=self._model: lib.lpd_text_reader_free(reader))


def plain_text(typed: str) -> str:
    """A plate as people type it, in capitals, without its separators or a leading Chinese province."""
    return re.sub("^[\u4e00-\u9fff](?=[A-Z])", "", re.sub(r"[\W_]", "", typed.upper()))


def text_key(typed: str) -> str:
    """Equal for two spellings of one plate. As in `lpd_text_same`, O is 0 and I is 1."""
    return plain_text(typed).translate(_ALIKE)
