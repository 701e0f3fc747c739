"""--publish: each line to an MQTT broker or an HTTP server, from a thread of its own."""

from __future__ import annotations

import base64
import json
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple, Protocol
from urllib.error import HTTPError

from .._io.network import FAILURES, Client, describe
from .._io.passwords import hide_secrets, origin
from .output import CROP_BYTES, Record

MOST_WAITING = 8_000_000  # bytes
PATIENCE = 5.0  # seconds for an answer, and for the queue to move at the end
_RETRY = 1.0  # seconds
_TRY_AGAIN = 401, 403, 404, 408, 425, 429  # like the 500s, they are not about the line


class Message(NamedTuple):
    kind: str  # the line's event, or "plates"
    body: bytes
    crop: bytes


class Refusal(Exception):
    """Sending the message again would not help."""


class Channel(Protocol):
    def send(self, message: Message | None) -> None:
        """Returns once the message is acknowledged. None only keeps the connection up."""

    def close(self) -> None: ...


class Webhook:
    def __init__(self, url: str, ca: str | None) -> None:
        self._client = Client(url, ca, False, 2 * PATIENCE, posts=True)

    def send(self, message: Message | None) -> None:
        try:
            if message:
                self._client.open(self._client.url, {"Content-Type": "application/json"}, message.body).close()
        except HTTPError as error:
            if error.code >= 500 or error.code in _TRY_AGAIN:
                raise
            raise Refusal(describe(error)) from None

    def close(self) -> None:
        pass


class Publisher:
    """Messages go one at a time, in order, until each is acknowledged. When too many wait, the oldest are lost."""

    def __init__(self, url: str, camera: str | None, ca: str | None) -> None:
        if url.lower().startswith("mqtt"):
            from .mqtt import Broker

            self._channel: Channel = Broker(url, camera, ca)
        else:
            self._channel = Webhook(url, ca)
        self._url, self.lost, self._trouble, self._is_losing = url, 0, "", False
        self._waiting: deque[Message] = deque()
        self._sending: Message | None = None
        self._bytes, self._closed, self._changed = 0, False, threading.Condition()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def put(self, record: Record) -> None:
        body = json.dumps(record, default=lambda crop: base64.b64encode(crop).decode()).encode()
        message = Message(record.get("event", "plates"), body, record.get(CROP_BYTES, b""))
        with self._changed:
            self._waiting.append(message)
            self._bytes += _size(message)
            while self._bytes > MOST_WAITING and len(self._waiting) > 1:
                self._bytes, self.lost = self._bytes - _size(self._waiting.popleft()), self.lost + 1
                if not self._is_losing:
                    self._is_losing = True
                    self._say("too many lines are waiting, so the oldest are lost")
            self._changed.notify()

    def close(self, hurry: bool) -> None:
        """Waits for as long as the queue moves, or in a hurry for PATIENCE in all."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        before = None
        while self._thread.is_alive() and before != (before := len(self._waiting)):
            self._thread.join(PATIENCE)
            if hurry:
                break
        self.lost += len(self._waiting) + bool(self._sending)
        if self.lost:
            self._say(f"{self.lost} line(s) were lost")

    def _run(self) -> None:
        while self._take():
            try:
                self._channel.send(self._sending)
                if self._trouble and self._sending:
                    self._report("")
                self._sending = None
            except Refusal as refusal:
                with self._changed:
                    self._sending, self.lost = None, self.lost + 1
                self._report(f"a line is lost: {refusal}")
            except FAILURES as error:
                self._report(f"cannot publish, so lines wait: {describe(error)}")
                time.sleep(_RETRY)
        with suppress(*FAILURES):
            self._channel.close()

    def _take(self) -> bool:
        """Returns whether to go on."""
        with self._changed:
            if not self._sending and self._changed.wait_for(lambda: self._waiting or self._closed, _RETRY):
                if not self._waiting:
                    return False
                self._sending = self._waiting.popleft()
                self._bytes -= _size(self._sending)
                self._is_losing &= bool(self._waiting)
            return True

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._say(trouble or "publishing again")

    def _say(self, text: str) -> None:
        sys.stderr.write(f"lpd: {origin(self._url)}: {hide_secrets(text, self._url)}\n")


def _size(message: Message) -> int:
    return len(message.body) + len(message.crop)
