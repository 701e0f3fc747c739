"""Everything that lpd raises on purpose."""

import math


class Error(Exception):
    """The base of lpd's errors. The message names the cause."""


class ModelError(Error):
    """A model is missing, damaged or too new."""


class OptionError(Error, ValueError):
    """A threshold, plate size, zone or instruction set makes no sense."""


class FrameError(Error, ValueError):
    """Pixels in memory have the wrong type, shape, length or size."""


class PictureError(Error):
    """A file cannot be read as a picture."""


class VideoError(Error):
    """A video file, stream or device cannot be read."""


class LabelError(Error):
    """A folder's labels are missing, wrong or ambiguous."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed. The detector is still usable."""


def check_positive(**values: object) -> None:
    """None stands for an option that was not given."""
    for name, value in values.items():
        if value is not None and not (isinstance(value, (int, float)) and 0 < value < math.inf):
            raise OptionError(f"{name} must be a positive number, not {value!r}")


def explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error) or "not enough memory"  # only MemoryError comes without words
