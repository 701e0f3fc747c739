"""Finds, reads and loads model files."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, Union

from ._io.passwords import shown
from ._native import check, ffi, lib
from .errors import ModelError

ModelSource = Union[str, "os.PathLike[str]", bytes]
DEFAULT_MODEL, READER = "cascade", "reader"

_PACKAGE = Path(__file__).parent
# A wheel holds the models inside the package, and a checkout beside it.
_FOLDER = _PACKAGE / "models" if (_PACKAGE / "models").is_dir() else _PACKAGE.parent / "models"
SHIPPED_MODELS = tuple(sorted({path.stem for path in _FOLDER.glob("*.lpd")} - {READER}))  # those that locate plates


def read_model(source: ModelSource, suggested: tuple[str, ...] = SHIPPED_MODELS) -> bytes:
    """The bytes of a model given as a shipped one's name, a path, or bytes already."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        return bytes(source)
    if not isinstance(source, (str, os.PathLike)):
        raise ModelError(f"a model is a name, a path or a model file's bytes, not {type(source).__name__}")
    path = _FOLDER / f"{source}.lpd" if source in (*SHIPPED_MODELS, READER) else source
    try:
        with open(path, "rb") as file:
            return file.read(lib.LPD_MAX_MODEL_BYTES + 1)  # enough for the core to refuse a larger file
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        names = ", ".join(suggested)
        raise ModelError(f"{shown(str(source))}: {cause}. Give a model file or one of: {names}") from None


def name_of(source: ModelSource) -> str:
    """What messages call a model: nothing, if it came as bytes."""
    return "" if isinstance(source, (bytes, bytearray, memoryview)) else str(source)


def load_model(data: bytes, name: str = "") -> Any:
    """A checked `lpd_model *` that frees itself."""
    model = ffi.new("lpd_model **")
    check(lib.lpd_model_load(ffi.from_buffer(data), len(data), model), name)
    return ffi.gc(model[0], lib.lpd_model_free)
