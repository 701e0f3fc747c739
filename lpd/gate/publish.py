"""--publish: each line to an MQTT broker or an HTTP server, from a thread of its own."""

from __future__ import annotations

import json
import logging
import threading
import time
from collections import deque
from contextlib import suppress
from typing import NamedTuple, Protocol

from .._io.network import FAILURES, describe
from .._io.passwords import hide_secrets, origin
from .reports import PassageReport, Report
from .sinks import Sink

MOST_WAITING = 8_000_000  # bytes
PATIENCE = 5.0  # seconds for an answer, and for the queue to move at the end
_RETRY = 1.0  # seconds
_log = logging.getLogger(__name__)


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


class Publisher(Sink):
    """Messages go one at a time, in order, until each is acknowledged. When too many wait, the oldest are lost."""

    wants_crops = True

    def __init__(self, url: str, channel: Channel) -> None:
        self._channel = channel
        self._url, self.lost, self._trouble, self._is_losing = url, 0, "", False
        self._waiting: deque[Message] = deque()
        self._sending: Message | None = None
        self._bytes, self._closed, self._changed = 0, False, threading.Condition()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def counts(self) -> dict[str, int]:
        return {"unpublished": self.lost}

    def put(self, report: Report) -> None:
        crop = report.crops[0].png if isinstance(report, PassageReport) and report.crops else b""
        message = Message(report.kind, json.dumps(report.line(with_png=True)).encode(), crop)
        with self._changed:
            self._waiting.append(message)
            self._bytes += _size(message)
            while self._bytes > MOST_WAITING and len(self._waiting) > 1:
                self._bytes, self.lost = self._bytes - _size(self._waiting.popleft()), self.lost + 1
                if not self._is_losing:
                    self._is_losing = True
                    self._say("too many lines are waiting, so the oldest are lost")
            self._changed.notify()

    def close(self, hurry: bool = False) -> None:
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
            self.failed = True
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
        _log.warning("%s: %s", origin(self._url), hide_secrets(text, self._url))


def _size(message: Message) -> int:
    return len(message.body) + len(message.crop)
