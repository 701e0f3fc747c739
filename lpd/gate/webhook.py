"""A POST for each report."""

from __future__ import annotations

import socket
from urllib.error import HTTPError, URLError

from .._io.network import Client, describe
from .backlog import Message
from .destinations import check_destination
from .publish import PATIENCE, BadLogin, Publisher, Refusal, Unreached

_TRY_AGAIN = 403, 404, 408, 425, 429  # like the 500s, they need not be about the line


class Webhook(Publisher):
    def __init__(self, url: str, *, ca: str | None = None) -> None:
        check_destination(url, ("http", "https"), "https://user:password@host/path, or mqtt://host for a broker")
        super().__init__(url, _Poster(url, ca), express=_Poster(url, ca))


class _Poster:
    def __init__(self, url: str, ca: str | None) -> None:
        self._client = Client(url, ca, False, 2 * PATIENCE, posts=True)

    def send(self, message: Message | None) -> None:
        try:
            if message:
                headers = {"Content-Type": "application/json"}
                self._client.open(self._client.url, headers, message.body, message.deadline).close()
        except HTTPError as error:
            if error.code == 401:
                raise BadLogin(describe(error)) from None
            if error.code >= 500 or error.code in _TRY_AGAIN:
                raise
            raise Refusal(describe(error)) from None
        except URLError as error:
            if isinstance(error.reason, (BrokenPipeError, ConnectionResetError)):  # as when it finds a body too large
                raise
            raise Unreached(describe(error)) from None
        except socket.timeout:
            raise Refusal("the server took it, but did not answer") from None

    def close(self) -> None:
        pass
