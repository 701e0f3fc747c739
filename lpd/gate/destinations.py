"""The check of a URL that reports are sent to."""

from __future__ import annotations

from .._io.addresses import split_url
from .._io.passwords import origin
from ..errors import OptionError


def check_destination(url: str, schemes: tuple[str, ...], example: str) -> None:
    if url.lower().partition("://")[0] not in schemes:
        raise OptionError(f"{origin(url)!r} is not like {example}")
    split_url(url)
