"""A publisher's channel to an MQTT broker, through paho-mqtt 1.5 or later."""

from __future__ import annotations

import os
import time
from typing import Any, Callable
from urllib.parse import unquote, urlsplit

from .._io.network import tls_context
from ..errors import OptionError
from .names import slug
from .publish import PATIENCE, Message, Publisher

try:
    from paho.mqtt import client as paho
except ModuleNotFoundError:
    raise OptionError(
        "MQTT needs paho-mqtt: run `pip install paho-mqtt`, or on Debian `apt install python3-paho-mqtt`"
    ) from None

_KEEP_ALIVE = 20  # seconds; after one and a half times this, the broker sends the last will


class Mqtt(Publisher):
    def __init__(self, url: str, camera: str | None = None, *, ca: str | None = None) -> None:
        super().__init__(url, Broker(url, camera, ca))


class Broker:
    def __init__(self, url: str, camera: str | None, ca: str | None) -> None:
        self._url, self._ca = urlsplit(url), ca
        self._topic = (unquote(self._url.path).strip("/") or "lpd") + (f"/{slug(camera)}" if camera else "")
        if {"+", "#", "\0"} & set(self._topic) or self._url.fragment:
            raise OptionError("--publish: a topic cannot hold + or #")
        self._client: Any = None
        # With the same name, a new connection ends a dead one at once. Its will would otherwise come after "online".
        self._name = f"lpd-{os.urandom(8).hex()}"

    def send(self, message: Message | None) -> None:
        try:
            if not self._client:
                self._connect()
            self._serve(0)
            if message and message.crop:
                self._client.publish(f"{self._topic}/crop", message.crop, 1)
            if message:
                self._publish(message.kind, message.body)
        except BaseException:
            if self._client and self._client.socket():
                self._client.socket().close()
            self._client = None
            raise

    def close(self) -> None:
        if self._client:
            self._publish("availability", b"offline", retain=True)
            self._client.disconnect()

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
        try:
            self._wait(lambda: bool(answers))
        finally:
            if answers and answers[0] != 0:
                raise ConnectionError(f"the broker refused: {paho.connack_string(answers[0])}")
        self._publish("availability", b"online", retain=True)

    def _publish(self, subtopic: str, payload: bytes, retain: bool = False) -> None:
        receipt = self._client.publish(f"{self._topic}/{subtopic}", payload, 1, retain)
        self._wait(lambda: not receipt.rc and receipt.is_published())

    def _wait(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 4 * PATIENCE
        while not is_done():
            if time.monotonic() > deadline:
                raise TimeoutError("the broker does not answer")
            self._serve(0.5)

    def _serve(self, seconds: float) -> None:
        if not self._client.socket() or self._client.loop(seconds):
            raise ConnectionError("the broker closed the connection")
