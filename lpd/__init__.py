"""Finds licence plates in pictures: `lpd.detect("gate.jpg")`."""

from typing import TYPE_CHECKING, Any

from ._native import __version__ as __version__
from .crops import crop
from .detect import detect
from .detector import Detector
from .errors import Error, FrameError, LabelError, ModelError, OptionError, OutOfMemoryError, PictureError, VideoError
from .located import read
from .plates import Plate
from .tracker import Event, Tracker
from .turning import turn
from .zones import Zone

if TYPE_CHECKING:
    from .video.watch import CameraEvent, watch

__all__ = [
    "CameraEvent",
    "Detector",
    "Error",
    "Event",
    "FrameError",
    "LabelError",
    "ModelError",
    "OptionError",
    "OutOfMemoryError",
    "PictureError",
    "Plate",
    "Tracker",
    "VideoError",
    "Zone",
    "crop",
    "detect",
    "read",
    "turn",
    "watch",
]


def __getattr__(name: str) -> Any:
    """Video costs nothing to those who search only pictures."""
    if name not in ("CameraEvent", "watch"):
        raise AttributeError(f"module 'lpd' has no attribute {name!r}")
    from .video import watch

    return getattr(watch, name)
