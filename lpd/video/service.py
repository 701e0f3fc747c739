"""Behaving as a service: systemd's readiness and watchdog, and stopping when told to."""

from __future__ import annotations

import os
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from .pipes import has_no_reader

GRACE = 3  # seconds for the last events to be written


class Service:
    """Within it, SIGTERM and SIGINT only set `stop`, so that open passages can still be closed."""

    def __enter__(self) -> Service:
        self.stop, self._next_beat = 0, 0.0
        self._period = min(int(os.environ.get("WATCHDOG_USEC", 10**6)) / 2e6, 0.5)
        handlers: dict[int, Any] = dict.fromkeys((signal.SIGTERM, signal.SIGINT), self._ask_to_stop)
        handlers[signal.SIGALRM] = _give_up
        self._handlers = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        _notify(b"READY=1")
        return self

    def __exit__(self, *_: object) -> None:
        signal.alarm(0)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def beat(self) -> None:
        """Call it from the loop whose hanging should bring a restart."""
        if time.monotonic() >= self._next_beat:
            self._next_beat = time.monotonic() + self._period / 2
            _notify(b"WATCHDOG=1")
            if has_no_reader(sys.stdout.fileno()):  # a quiet lane may write nothing for hours
                raise BrokenPipeError

    def _ask_to_stop(self, number: int, _frame: Any) -> None:
        self.stop = number
        signal.alarm(GRACE)


def _give_up(*_: object) -> None:
    raise BrokenPipeError  # whatever reads the output has stopped doing so


def _notify(message: bytes) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message, socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)
