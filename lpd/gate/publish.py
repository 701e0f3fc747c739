"""Sends each report's line to a receiver, from threads of its own."""

from __future__ import annotations

import json
import logging
import threading
from contextlib import suppress
from time import monotonic
from typing import Protocol

from .._io.network import FAILURES, describe
from .._io.passwords import hide_secrets, origin
from ..video.feed import LOGIN_DELAYS
from .backlog import Backlog, Message
from .reports import LATEST, PassageReport, Report
from .sinks import Sink

PATIENCE = 5.0  # seconds for the queue to move at the end; a receiver has twice that to answer
_IDLE = 1.0  # seconds between looks at a connection that has nothing to send
_log = logging.getLogger(__name__)


class Unreached(Exception):
    """Nothing of the message went, so it may wait for as long as it takes."""


class BadLogin(Unreached):
    """Trying again soon, with any message, could lock the account."""


class Refusal(Exception):
    """Sending the message again would not help."""


class Channel(Protocol):
    def send(self, message: Message | None) -> None:
        """Returns once the message is acknowledged. None only keeps the connection up."""

    def close(self) -> None: ...


class Publisher(Sink):
    """`express` is a second channel, by which an `open` can pass a line that is slow to be answered."""

    wants_crops = True

    def __init__(self, url: str, channel: Channel, express: Channel | None = None) -> None:
        self._url, self._trouble, self._is_losing = url, "", False
        self._closed = self._has_given_up = False
        self._bad_logins, self._next_login, self._why_not_yet = 1, 0.0, ""  # a login that has worked starts from 0
        self._backlog, self._changed = Backlog(), threading.Condition()
        ways = [(channel, False)] + ([(express, True)] if express else [])
        self._threads = [threading.Thread(target=self._run, args=way, daemon=True) for way in ways]
        for thread in self._threads:
            thread.start()

    def put(self, report: Report) -> None:
        line = report.line()
        body = json.dumps(line).encode()
        if report.kind == "open":  # it goes without its crop, to be quick and to fit any limit
            message = Message("open", body, is_pulse=True, deadline=report.deadline())
        elif report.crops:
            crop = report.crops[0].png if isinstance(report, PassageReport) else b""
            message = Message(report.kind, json.dumps(report.line(with_png=True)).encode(), crop, body, "known" in line)
        else:
            message = Message(report.kind, body, is_pulse="known" in line)
        self._add(message)

    def counts(self) -> dict[str, int]:
        with self._changed:
            held_up = self._backlog.held_up(monotonic())
            return {"unpublished": self._backlog.lost + held_up, "backlog": held_up}

    def close(self, hurry: bool = False) -> None:
        """Waits for as long as the queue moves, or in a hurry for PATIENCE in all."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
            left = len(self._backlog)
            while not self._changed.wait_for(lambda: not self._backlog, PATIENCE):
                if hurry or left == (left := len(self._backlog)):
                    break
            self._has_given_up = True
            unsent, lost = len(self._backlog), self._backlog.lost
        self._threads[0].join(0 if unsent else PATIENCE)  # which takes leave of the receiver
        if unsent or lost:
            self.failed = True
            self._say(f"{unsent + lost} line(s) were lost")

    def _add(self, message: Message) -> None:
        with self._changed:
            self._is_losing &= bool(self._backlog)
            if not self._backlog.add(message, monotonic()) and not self._is_losing:
                self._is_losing = True
                self._say("too many lines are waiting, so the oldest are lost")
            self._changed.notify_all()

    def _run(self, channel: Channel, only_urgent: bool) -> None:
        while True:
            with self._changed:
                if self._has_given_up or (self._closed and not self._backlog):
                    break
                if self._closed and self._backlog.pause() is None and not only_urgent:
                    self._backlog.recall()
                message = self._backlog.take(monotonic(), only_urgent)
                if not message:
                    pause = self._backlog.pause(only_urgent)
                    if self._changed.wait(pause or _IDLE) or pause:
                        continue
            self._send(channel, message)
        with suppress(*FAILURES):
            channel.close()

    def _send(self, channel: Channel, message: Message | None) -> None:
        failure: Exception | None = None
        try:
            if message and monotonic() > message.deadline:
                raise Refusal(f"an open could not be sent within {LATEST:g} s")
            if monotonic() < self._next_login:
                raise Unreached(self._why_not_yet)
            channel.send(message)
        except (Unreached, Refusal, *FAILURES) as error:
            failure = error
        with self._changed:
            if isinstance(failure, BadLogin):
                failure = self._put_off_login(failure)
            is_kept = self._settle(message, failure) if message else True
            if failure:
                self._report(f"{'cannot publish, so lines wait' if is_kept else 'a line is lost'}: {describe(failure)}")
            elif message:
                self._bad_logins = 0
                self._report("")
            self._changed.notify_all()

    def _put_off_login(self, refusal: BadLogin) -> Unreached:
        delay = LOGIN_DELAYS[min(self._bad_logins, len(LOGIN_DELAYS) - 1)]
        self._bad_logins, self._next_login = self._bad_logins + 1, monotonic() + delay
        self._why_not_yet = f"{refusal}. Wrong logins can lock an account, so the next try is in {delay / 60:.0f} min"
        return Unreached(self._why_not_yet)

    def _settle(self, message: Message, failure: Exception | None) -> bool:
        """Returns whether it will be tried again."""
        if isinstance(failure, Unreached):
            self._backlog.put_back(message, monotonic())
            return True
        if failure and not isinstance(failure, Refusal):
            return self._backlog.failed(message, monotonic())
        self._backlog.done(message, is_delivered=not failure)
        return False

    def _report(self, trouble: str) -> None:
        if trouble != self._trouble:
            self._trouble = trouble
            self._say(trouble or "publishing again")

    def _say(self, text: str) -> None:
        _log.warning("%s: %s", origin(self._url), hide_secrets(text, self._url))
