"""Opens the barrier: a pulse on a pin, or a request to a relay on the network, for each `open`."""

from __future__ import annotations

import logging
import re
import threading
import time
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from .._io.addresses import split_url
from .._io.passwords import hide_secrets, origin
from ..errors import OptionError
from .destinations import check_destination
from .reports import LATEST, Report
from .sinks import Sink, Turn

PULSE, GAP = 0.5, 0.2  # seconds for which a pin is on, and then off before it can be on again
_log = logging.getLogger(__name__)


class Relay(Sink):
    """`address` is gpio:17, gpio:17:low for a board that switches on at a low level, or a URL to GET.

    Each `open` is tried once, at once, on a thread of its own.
    """

    turn = Turn.ACT

    def __init__(self, address: str, *, ca: str | None = None) -> None:
        pin = re.fullmatch(r"(?i)gpio:([0-9]{1,4})(:low)?", address)
        self._switch = _Pin(int(pin[1]), is_low=bool(pin[2])) if pin else _Request(address, ca)
        self._address, self._failures = address, 0
        self._threads: list[threading.Thread] = []

    def put(self, report: Report) -> None:
        if report.kind == "open":
            thread = threading.Thread(target=self._open, args=(report.deadline(),), daemon=True)
            thread.start()
            self._threads = [thread, *filter(threading.Thread.is_alive, self._threads)]

    def counts(self) -> dict[str, int]:
        return {"relay_failures": self._failures}

    def close(self, hurry: bool = False) -> None:
        end = time.monotonic() + LATEST + PULSE + GAP
        try:
            for thread in self._threads:
                thread.join(max(end - time.monotonic(), 0))
        finally:
            self._switch.close()

    def _open(self, deadline: float) -> None:
        try:
            self._switch.pulse(deadline)
        except Exception as error:  # each library of pins has errors of its own
            self.failed, self._failures = True, self._failures + 1
            _log.error("%s: the relay failed: %s", origin(self._address), hide_secrets(str(error), self._address))


class _Pin:
    def __init__(self, number: int, is_low: bool) -> None:
        try:
            import gpiozero
        except ModuleNotFoundError:
            advice = "run `apt install python3-gpiozero`, or `pip install gpiozero lgpio`"
            raise OptionError(f"a relay on a pin needs gpiozero: {advice}") from None
        try:
            self._output: Any = gpiozero.OutputDevice(number, active_high=not is_low, initial_value=False)
        except Exception as error:
            advice = "It must be free, the user in the group gpio, and the working folder writable"
            raise OptionError(f"cannot use pin {number}: {str(error).rstrip('.!')}. {advice}") from None
        self._in_use = threading.Lock()

    def pulse(self, deadline: float) -> None:
        with self._in_use:
            if time.monotonic() > deadline:
                raise TimeoutError("it is too late")
            try:
                self._output.on()
                time.sleep(PULSE)
            finally:
                self._output.off()
            time.sleep(GAP)

    def close(self) -> None:
        if not self._output.closed:
            self._output.off()
            self._output.close()


class _Request:
    def __init__(self, url: str, ca: str | None) -> None:
        from .._io import network  # a pin needs no OpenSSL in memory

        check_destination(url, ("http", "https"), "gpio:17, or http://host/relay/0?turn=on&timer=1")
        self._network, self._new_client = network, partial(network.Client, url, ca, False, LATEST, posts=True)
        # The first vehicle must not wait for what a request loads. A relay with a password may ask for Digest.
        self._new_client()
        for module in ["encodings.idna"] + ["httpx"] * bool(split_url(url).password):
            with suppress(ImportError):
                import_module(module)

    def pulse(self, deadline: float) -> None:
        client = self._new_client()
        try:
            client.open(client.url, {}, deadline=deadline).close()
        except self._network.FAILURES as error:
            raise ConnectionError(self._network.describe(error)) from None

    def close(self) -> None:
        pass
