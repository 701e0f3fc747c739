"""What a passage's events add up to, for those who want one record of each vehicle."""

from __future__ import annotations

from typing import NamedTuple

from .reports import PassageReport


class Vehicle(NamedTuple):
    plate: str = ""  # a guess ends in "?"
    name: str = ""
    decision: str = ""  # "open" or "deny", once there is one
    reason: str = ""


class Vehicles:
    def __init__(self) -> None:
        self._in_view: dict[str, Vehicle] = {}

    def update(self, report: PassageReport) -> Vehicle | None:
        """The event's vehicle, if the event tells something new of it or is its `leave`."""
        event = report.event
        if event.kind not in ("read", "open", "deny", "leave"):
            return None
        old = vehicle = self._in_view.pop(event.track, Vehicle())
        if event.kind == "deny" and old.decision == "open":  # it backed away, and came again
            old = vehicle = Vehicle()
        text = event.plate.text
        if event.kind == "open":
            vehicle = Vehicle(text or "", event.name or "", "open")
        elif old.decision != "open":  # the record stays that of what the barrier opened for
            if text and text != old.plate:
                vehicle = vehicle._replace(plate=text, name="")
            vehicle = vehicle._replace(name=event.known or event.name or vehicle.name)
            if event.kind == "deny":
                plate = vehicle.plate or (f"{event.guess}?" if event.guess else "")
                vehicle = vehicle._replace(plate=plate, decision="deny", reason=event.reason or "")
        if event.kind != "leave":
            self._in_view[event.track] = vehicle
        return vehicle if vehicle != old or event.kind in ("open", "leave") else None
