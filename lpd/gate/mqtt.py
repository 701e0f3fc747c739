"""A message to an MQTT broker for each report, through paho-mqtt 1.5 or later."""

from __future__ import annotations

import json
import math
import os
import socket
import struct
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Callable
from urllib.parse import unquote

from .._io.addresses import split_url
from .._io.network import FAILURES, describe, tls_context
from ..errors import OptionError
from .backlog import Message
from .destinations import check_destination
from .discovery import announcements, vehicle_state
from .names import slug
from .publish import PATIENCE, BadLogin, Publisher, Unreached
from .reports import PassageReport, Report
from .vehicles import Vehicle, Vehicles

try:
    from paho.mqtt import client as paho
except ModuleNotFoundError:
    raise OptionError(
        "MQTT needs paho-mqtt: run `pip install paho-mqtt`, or on Debian `apt install python3-paho-mqtt`"
    ) from None

_KEEP_ALIVE = 20  # seconds; after one and a half times this, the broker sends the last will
_BAD_LOGIN = 4, 5, 134, 135  # a broker's answers, as MQTT 3 and paho-mqtt 2 number them


class Mqtt(Publisher):
    """Publishes under the URL's path and then the `camera`'s name. `discovery` makes it a Home Assistant device."""

    def __init__(self, url: str, camera: str | None = None, *, discovery: bool = False, ca: str | None = None) -> None:
        check_destination(url, ("mqtt", "mqtts"), "mqtt://user:password@host:1883/topic")
        parts = split_url(url)
        topic = (unquote(parts.path).strip("/") or "lpd") + (f"/{slug(camera)}" if camera else "")
        if {"+", "#", "\0"} & set(topic) or parts.fragment:
            raise OptionError("an MQTT topic cannot hold + or #")
        self._vehicles = Vehicles() if discovery else None
        super().__init__(url, Broker(url, topic, ca, announcements(topic, camera) if discovery else {}))

    def put(self, report: Report) -> None:
        super().put(report)
        vehicle = self._vehicles.update(report) if self._vehicles and isinstance(report, PassageReport) else None
        # One that has been shown is not shown again as it leaves, since the next may be there by then.
        if vehicle and (report.kind != "leave" or vehicle == Vehicle()):
            self._show(vehicle, report)

    def _show(self, vehicle: Vehicle, report: Report) -> None:
        message = Message("vehicle", json.dumps(vehicle_state(vehicle)).encode())
        if report.kind == "open":  # an automation may open on this as well
            message.is_pulse, message.deadline = True, report.deadline()
        self._add(message)
        for crop in report.crops:
            self._add(Message("picture", crop.png))


class Broker:
    """A publisher's channel. `retained` are messages, by topic, with which each connection starts."""

    def __init__(self, url: str, topic: str, ca: str | None, retained: Mapping[str, bytes]) -> None:
        self._url, self._topic, self._ca, self._retained = split_url(url), topic, ca, retained
        self._client: Any = None
        # With the same name, a new connection ends a dead one at once. Its will would otherwise come after "online".
        self._name = f"lpd-{os.urandom(8).hex()}"

    def send(self, message: Message | None) -> None:
        is_sound = is_sent = False
        try:
            self._make_ready(message)
            is_sound = True
            if message and message.crop:
                self._publish(f"{self._topic}/crop", message.crop)
            is_sent = True
            if message and message.is_urgent:
                # With QoS 0, a broker neither repeats it nor keeps it for a subscriber that is away.
                self._client.publish(f"{self._topic}/{message.topic}", message.body, 0)
                self._round_trip(message.deadline)
            elif message:
                self._publish(f"{self._topic}/{message.topic}", message.body)
        except FAILURES as error:
            self._drop()
            if message and is_sound and message.body_without_crop:  # the likely cause is a limit on size
                message.body, message.crop, message.body_without_crop = message.body_without_crop, b"", b""
            if is_sent:
                raise
            raise Unreached(describe(error)) from None

    def close(self) -> None:
        if self._client:
            self._publish(f"{self._topic}/availability", b"offline", retain=True)
            self._client.disconnect()

    def _make_ready(self, message: Message | None) -> None:
        """A dead connection must not use up a pulse's one try, nor a crop be blamed for it."""
        if not self._client:
            self._connect()
        self._serve(0)
        if message and (message.is_pulse or message.body_without_crop):
            self._round_trip(message.deadline)

    def _connect(self) -> None:
        url = self._url
        version: list[Any] = [paho.CallbackAPIVersion.VERSION2] if hasattr(paho, "CallbackAPIVersion") else []
        client = self._client = paho.Client(*version, client_id=self._name)  # type: ignore[misc]
        answers: list[Any] = []
        client.on_connect = lambda _client, _data, _flags, answer, *_: answers.append(answer)
        client.will_set(f"{self._topic}/availability", "offline", 1, retain=True)
        if url.username:
            client.username_pw_set(unquote(url.username), unquote(url.password or ""))
        if url.scheme == "mqtts":
            client.tls_set_context(tls_context(self._ca))
        client.connect(url.hostname or "", url.port or (8883 if url.scheme == "mqtts" else 1883), _KEEP_ALIVE)
        self._client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            self._wait(lambda: bool(answers))
        finally:
            if answers and answers[0] != 0:
                self._drop()
                kind = BadLogin if answers[0] in _BAD_LOGIN else ConnectionError
                raise kind(f"the broker refused: {paho.connack_string(answers[0]).rstrip('.')}")
        self._publish(f"{self._topic}/availability", b"online", retain=True)
        for topic, payload in self._retained.items():
            self._publish(topic, payload, retain=True)

    def _drop(self) -> None:
        """Without lingering, so that the system sends nothing late when the network returns."""
        if connection := self._client and self._client.socket():
            with suppress(OSError):
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            connection.close()
        self._client = None

    def _publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        receipt = self._client.publish(topic, payload, 1, retain)
        self._wait(lambda: not receipt.rc and receipt.is_published())

    def _round_trip(self, deadline: float) -> None:
        """Ending a subscription that does not exist gets an answer, and no subscriber sees it."""
        answers: list[Any] = []
        self._client.on_unsubscribe = lambda *answer: answers.append(answer)
        self._client.unsubscribe(self._topic)
        self._wait(lambda: bool(answers) and time.monotonic() < deadline, deadline)

    def _wait(self, is_done: Callable[[], bool], deadline: float = math.inf) -> None:
        deadline = min(deadline, time.monotonic() + 2 * PATIENCE)
        while not is_done():
            if time.monotonic() > deadline:
                raise TimeoutError("the broker does not answer")
            self._serve(0.1)

    def _serve(self, seconds: float) -> None:
        if not self._client.socket() or self._client.loop(seconds):
            raise ConnectionError("the broker closed the connection")
