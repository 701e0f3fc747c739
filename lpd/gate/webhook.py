"""A POST for each report."""

from __future__ import annotations

from urllib.error import HTTPError

from .._io.network import Client, describe
from .publish import PATIENCE, Message, Publisher, Refusal

_TRY_AGAIN = 401, 403, 404, 408, 425, 429  # like the 500s, they are not about the line


class Webhook(Publisher):
    def __init__(self, url: str, *, ca: str | None = None) -> None:
        super().__init__(url, _Poster(url, ca))


class _Poster:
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
