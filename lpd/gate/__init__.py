"""A gate service: a `Camera` gives reports, and sinks print, save, publish or act on them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..listing import Entry, Listing
    from .allow_list import AllowList
    from .camera import Camera
    from .lines import JsonLines
    from .log import Log
    from .mqtt import Mqtt
    from .pictures import Pictures
    from .relay import Relay
    from .reports import CameraReport, PassageReport, PlatesReport, Report
    from .sinks import Sink, Sinks
    from .webhook import Webhook

__all__ = [
    "AllowList",
    "Camera",
    "CameraReport",
    "Entry",
    "JsonLines",
    "Listing",
    "Log",
    "Mqtt",
    "PassageReport",
    "Pictures",
    "PlatesReport",
    "Relay",
    "Report",
    "Sink",
    "Sinks",
    "Webhook",
]
_MODULES = {
    "AllowList": "allow_list",
    "Camera": "camera",
    "CameraReport": "reports",
    "Entry": ".listing",
    "JsonLines": "lines",
    "Listing": ".listing",
    "Log": "log",
    "Mqtt": "mqtt",
    "PassageReport": "reports",
    "Pictures": "pictures",
    "PlatesReport": "reports",
    "Relay": "relay",
    "Report": "reports",
    "Sink": "sinks",
    "Sinks": "sinks",
    "Webhook": "webhook",
}


def __getattr__(name: str) -> Any:
    """Each part loads when it is named, since a small box has no memory for libraries that it does not use."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
