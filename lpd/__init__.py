"""Finds licence plates in pictures: `lpd.detect("gate.jpg")`."""

from ._native import __version__ as __version__
from .crops import crop
from .detect import detect
from .detector import Detector
from .errors import Error, FrameError, LabelError, ModelError, OptionError, OutOfMemoryError, PictureError, VideoError
from .plates import Plate
from .tracker import Event, Tracker
from .zones import Zone

__all__ = [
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
]
