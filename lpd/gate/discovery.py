"""Home Assistant's MQTT discovery: a device for each camera."""

from __future__ import annotations

import json
import re
import zlib
from typing import Any

from .._native import __version__
from .vehicles import Vehicle

_LONGEST_STATE = 255  # Home Assistant's limit


def announcements(topic: str, camera: str | None) -> dict[str, bytes]:
    """The retained messages that describe a camera which publishes under `topic`."""
    # Only these letters may be in an id, so a checksum keeps two names apart that differ in others.
    device = f"{re.sub('[^A-Za-z0-9]+', '_', topic)}_{zlib.crc32(topic.encode()):08x}"
    about = {"identifiers": [device], "name": camera or "lpd", "model": "lpd", "sw_version": __version__}
    messages = {}
    for key, (platform, settings) in _entities(topic).items():
        settings.update(name=key.capitalize(), unique_id=f"{device}_{key}", device=about)
        settings.update(availability_topic=f"{topic}/availability")
        messages[f"homeassistant/{platform}/{device}/{key}/config"] = json.dumps(settings).encode()
    return messages


def vehicle_state(vehicle: Vehicle) -> dict[str, str]:
    state = {"plate": vehicle.plate, "name": vehicle.name, "decision": vehicle.decision, "reason": vehicle.reason}
    return {key: value[:_LONGEST_STATE] or "-" for key, value in state.items()}


def _entities(topic: str) -> dict[str, tuple[str, dict[str, Any]]]:
    def sensor(key: str, icon: str) -> tuple[str, dict[str, Any]]:
        template = f"{{{{ value_json.{key} }}}}"
        return "sensor", {"state_topic": f"{topic}/vehicle", "value_template": template, "icon": f"mdi:{icon}"}

    def health(kind: str, state: str) -> tuple[str, dict[str, Any]]:
        settings = {"state_topic": f"{topic}/status", "value_template": f"{{{{ {state} }}}}", "device_class": kind}
        return "binary_sensor", {**settings, "entity_category": "diagnostic"}

    return {
        "plate": sensor("plate", "car"),
        "name": sensor("name", "account"),
        "decision": sensor("decision", "boom-gate"),
        "reason": sensor("reason", "help-circle-outline"),
        "picture": ("image", {"image_topic": f"{topic}/picture", "content_type": "image/png"}),
        "camera": health("connectivity", "'ON' if value_json.up else 'OFF'"),
        "list": health("problem", "'ON' if 'list_error' in value_json else 'OFF' if 'listed' in value_json else None"),
    }
