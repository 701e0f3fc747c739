"""The compiled core, and its statuses as exceptions."""

from __future__ import annotations

import os

from .errors import Error, FrameError, ModelError, OptionError, OutOfMemoryError

try:
    from ._core import ffi, lib
except ModuleNotFoundError as error:
    if error.name != "lpd._core":
        raise
    raise ImportError(
        f"lpd's C core is not built in {os.path.dirname(__file__)}. In a checkout, run `make` or `pip install -e .`; "
        "to use an installed lpd, start Python outside the checkout."
    ) from None

__all__ = ["check", "ffi", "lib"]
__version__: str = ffi.string(lib.lpd_version()).decode()

_ERRORS: dict[int, type[Error]] = {
    lib.LPD_ERROR_MEMORY: OutOfMemoryError,
    lib.LPD_ERROR_NOT_A_MODEL: ModelError,
    lib.LPD_ERROR_MODEL_NEWER: ModelError,
    lib.LPD_ERROR_MODEL_LENGTH: ModelError,
    lib.LPD_ERROR_MODEL_CHECKSUM: ModelError,
    lib.LPD_ERROR_MODEL_CONTENT: ModelError,
    lib.LPD_ERROR_NOT_A_LOCATOR: ModelError,
    lib.LPD_ERROR_NOT_A_READER: ModelError,
    lib.LPD_ERROR_FORMAT: FrameError,
    lib.LPD_ERROR_FRAME_SMALL: FrameError,
    lib.LPD_ERROR_FRAME_LARGE: FrameError,
    lib.LPD_ERROR_STRIDE: FrameError,
    lib.LPD_ERROR_NEEDS_COLOUR: FrameError,
    lib.LPD_ERROR_TIME: FrameError,
    lib.LPD_ERROR_SIGHTING: FrameError,
    lib.LPD_ERROR_THRESHOLD: OptionError,
    lib.LPD_ERROR_PLATE_SIZE: OptionError,
    lib.LPD_ERROR_ZONE: OptionError,
    lib.LPD_ERROR_ENTRY: OptionError,
    lib.LPD_ERROR_ISA: OptionError,
    lib.LPD_ERROR_ALL_EXCLUDED: OptionError,
}


def check(status: int, subject: str = "") -> None:
    """Raises the core's own message for any status but LPD_OK."""
    if status:
        message = ffi.string(lib.lpd_status_message(status)).decode()
        raise _ERRORS.get(status, Error)(f"{subject}: {message}" if subject else message)
