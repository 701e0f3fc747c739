"""HTTP for FFmpeg. Python makes every request, since FFmpeg checks no certificate for a playlist's segments."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any
from urllib.error import HTTPError

from .._io.network import FAILURES, Client, describe
from ..errors import VideoError
from .source import STALL, LoginRefused, Source

_CLAIMED_LENGTH = 10**9  # some cameras claim a length this large for an endless stream


def explained(error: BaseException) -> VideoError:
    is_refusal = isinstance(error, HTTPError) and error.code == 401
    return LoginRefused() if is_refusal else VideoError(describe(error, insecure_helps=True))


class Site:
    """One camera or server. An exception cannot cross FFmpeg, so a failed read ends its file and is kept here."""

    def __init__(self, source: Source) -> None:
        self.client = Client(source.name, source.ca, source.insecure, STALL)
        self.failure: VideoError | None = None

    def open_part(self, url: str, _flags: int, options: Mapping[str, str]) -> Any:
        """A playlist or a segment."""
        return Download(self, url, int(options.get("offset", 0)))


class Download:
    """A URL as a file, which can seek if it is a recording."""

    def __init__(self, site: Site, url: str, position: int = 0) -> None:
        self._site, self.name, self._position = site, url, position
        self._response: Any = None
        self._offset, self.size = -1, 0  # where the response has got to; and the length of a recording

    def start(self) -> tuple[str, bytes]:
        """Its media type and first bytes."""
        self._request()
        headers, self.name = self._response.headers, self._response.url
        kind, length = headers.get_content_type(), self._response.length or 0
        is_stored = length < _CLAIMED_LENGTH or "ETag" in headers or "Last-Modified" in headers
        self.size = length if is_stored and not kind.startswith("multipart") else 0
        return kind, self._response.peek(16)

    def read(self, size: int) -> bytes:
        try:
            if 0 < self.size <= self._position or isinstance(self._site.failure, LoginRefused):
                return b""
            if self._offset != self._position:
                self._request()
            data: bytes = self._response.read1(size)
            if not data and self._response.length:
                raise ConnectionError("the download is cut off")
        except FAILURES as error:
            self._site.failure = explained(error)
            return b""
        self._offset = self._position = self._position + len(data)
        return data

    def seekable(self) -> bool:
        return bool(self.size)

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def tell(self) -> int:
        return self._position

    def close(self) -> None:
        if self._response:
            self._response.close()

    def _request(self) -> None:
        self.close()
        self._response = self._site.client.open(
            self.name, {"Range": f"bytes={self._position}-"} if self._position else {}
        )
        self._offset = self._position if self._response.status == 206 else 0
        while skipped := self._response.read(min(self._position - self._offset, 1 << 20)):  # a server without ranges
            self._offset += len(skipped)
