"""The check of a URL that reports are sent to."""

from __future__ import annotations

from contextlib import suppress
from urllib.parse import urlsplit

from .._io.addresses import check_escaped
from .._io.passwords import shown
from ..errors import OptionError


def check_destination(url: str, schemes: tuple[str, ...], example: str) -> None:
    check_escaped(url)
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in schemes and parts.hostname and parts.port != 0:
            return
    raise OptionError(f"{shown(url)!r} is not like {example}")
