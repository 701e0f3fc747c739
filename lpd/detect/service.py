"""Behaving as a service: systemd's readiness and watchdog, and stopping when told to."""

from __future__ import annotations

import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any

from .output import discard_output

GRACE = 2  # seconds for the last lines to be written


class Service:
    """Within it, SIGTERM and SIGINT only set `signal`, so that open passages can still be closed."""

    def __enter__(self) -> Service:
        self.signal, self._next_beat = 0, 0.0
        self._period = min(int(os.environ.get("WATCHDOG_USEC", 10**6)) / 2e6, 0.5)
        handlers: dict[int, Any] = dict.fromkeys((signal.SIGTERM, signal.SIGINT), self._ask_to_stop)
        handlers[signal.SIGALRM] = lambda *_: discard_output()  # which frees a blocked write
        self._handlers = {number: signal.signal(number, handler) for number, handler in handlers.items()}
        _notify(b"READY=1")
        return self

    def __exit__(self, *_: object) -> None:
        signal.alarm(0)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def must_stop(self) -> bool:
        """Call it from the loop whose hanging should bring a restart."""
        if time.monotonic() >= self._next_beat:
            self._next_beat = time.monotonic() + self._period / 2
            _notify(b"WATCHDOG=1")
            if _has_no_reader(sys.stdout.fileno()):  # a quiet lane may write nothing for hours
                self.signal = self.signal or signal.SIGPIPE
        return bool(self.signal)

    def _ask_to_stop(self, number: int, _frame: Any) -> None:
        self.signal = number
        signal.alarm(GRACE)


def _has_no_reader(descriptor: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, 0)
    return any(event & (select.POLLERR | select.POLLHUP) for _, event in poll.poll(0))


def _notify(message: bytes) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message, socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)
