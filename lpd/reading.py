"""The reader behind `lpd.read` and `Detector(read=...)`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from ._native import check, ffi, lib
from .errors import OptionError
from .model import READER, ModelSource, load_model, name_of, read_model
from .plates import Plate, with_text

if TYPE_CHECKING:
    from .listing import Allowed, Listing

_ALIKE = str.maketrans("OI", "01")


class Reader:
    """A reader model, and the core's workspaces for it. It can be shared between threads."""

    def __init__(self, model: ModelSource) -> None:
        self.data, self._name = read_model(model, (READER,)), name_of(model)
        self._model = load_model(self.data, self._name)
        self._idle = [self.new_workspace()]

    def read(self, image: Any, plates: list[Plate], allow: Allowed | None = None) -> list[Plate]:
        """The plates of an `lpd_image`, each with its text."""
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = self.new_workspace()
        text, read = ffi.new("lpd_text *"), list[Plate]()
        try:
            workspace.follow(allow)
            for plate in plates:
                check(lib.lpd_read_text(workspace.core, image, plate.corners, text))
                read.append(with_text(plate, text, workspace.listing, text.standing == lib.LPD_IN_FORCE))
            return read
        finally:
            self._idle.append(workspace)

    def new_workspace(self) -> Workspace:
        created = ffi.new("lpd_text_reader **")
        check(lib.lpd_text_reader_new(self._model, ffi.NULL, created), self._name)
        core = ffi.gc(created[0], lambda reader, _model=self._model: lib.lpd_text_reader_free(reader))
        return Workspace(core)


class Workspace:
    """An `lpd_text_reader *`, and the list that it matches with."""

    def __init__(self, core: Any) -> None:
        self.core = core
        self.listing: Listing | None = None

    def follow(self, allow: Allowed | None) -> None:
        """Takes up a change of the list, and the time of day."""
        listing = None if allow is None else allow.current()
        if listing:
            listing._set_clock()
        if listing is not self.listing:
            lib.lpd_text_reader_match_with(self.core, listing._list if listing else ffi.NULL)
            self.listing = listing


def checked_list(allow: Allowed | None) -> Allowed | None:
    if allow is not None and not hasattr(allow, "current"):
        raise OptionError(f"allow takes an lpd.gate.AllowList or an lpd.gate.Listing, not {allow!r:.60}")
    return allow


def plain_text(typed: str) -> str:
    """A plate as people type it, in capitals, without its separators or a leading Chinese province."""
    if typed.isascii() and typed.isalnum():
        return typed.upper()
    return re.sub("^[\u4e00-\u9fff](?=[A-Z])", "", re.sub(r"[\W_]", "", typed.upper()))


def text_key(typed: str) -> str:
    """Equal for two spellings of one plate. As in `lpd_text_same`, O is 0 and I is 1."""
    return plain_text(typed).translate(_ALIKE)
