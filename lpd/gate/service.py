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

GRACE = 2  # seconds after a signal, at which an output that is blocked is given up


class Service:
    """Within it, SIGTERM and SIGINT only set `signal`, so that open passages can still be closed."""

    def __enter__(self) -> Service:
        self.signal, self._next_beat = 0, 0.0
        self._period = min(int(os.environ.get("WATCHDOG_USEC", 10**6)) / 2e6, 0.5)
        handlers: dict[int, Any] = dict.fromkeys((signal.SIGTERM, signal.SIGINT), self._ask_to_stop)
        handlers[signal.SIGALRM] = _free_blocked_output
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
            if _output_state() & (select.POLLERR | select.POLLHUP):  # a quiet lane may write nothing for hours
                self.signal = self.signal or signal.SIGPIPE
        return bool(self.signal)

    def exit_if_stopped(self, is_success: bool = True) -> None:
        """`is_success` says whether the work is of a kind that SIGTERM is the usual end of."""
        if self.signal:
            is_fault = self.signal == signal.SIGINT or (self.signal == signal.SIGTERM and not is_success)
            sys.exit(128 + self.signal if is_fault else 0)

    def _ask_to_stop(self, number: int, _frame: Any) -> None:
        self.signal = number
        signal.alarm(GRACE)


def _output_state() -> int:
    poll = select.poll()
    poll.register(sys.stdout.fileno(), select.POLLOUT)
    return sum(events for _, events in poll.poll(0))


def _free_blocked_output(*_: object) -> None:
    if _output_state():
        signal.alarm(GRACE)
    else:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def _notify(message: bytes) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.sendto(message, socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)
