"""Keeps the passwords in URLs out of output and logs."""

from __future__ import annotations

import os
import re

_SECRETS = (
    # After the user's name, up to the last @, whatever it holds. The :// may be mistyped, but --raw's @25 is no host.
    r"(?s)(://[^:/]*:|^(?!.*://)[^:]*:(?!.*@[\d.]{,6}$))(.*)(?=@)",
    # A setting that cameras take in a path or query.
    r"(?i)((?:pass\w*|pwd?|loginpas|token|secret|auth|key|[?&]p)=)((?:(?!_channel=)[^&])*)",
)


def is_address(name: str) -> bool:
    """Whether a name is no file's, and looks like a URL, even a mistyped one."""
    return ("://" in name or shown(name) != name) and not os.path.exists(name)


def shown(name: str) -> str:
    """A name that the user gave, fit for output and logs."""
    for pattern in _patterns(name):
        name = re.sub(pattern, r"\1***", name)
    return name


def origin(url: str) -> str:
    """Only the scheme, host and port, since a webhook's path or user name is often its secret."""
    return re.sub(r"(?s)(?<=://)(?:.*@)?([^/?#]*).*", r"\1", url, count=1)


def hide_secrets(text: str, *names: str) -> str:
    """Takes the names' secrets out of a message, which may quote them decoded or in pieces."""
    from urllib.parse import unquote

    secrets = [match[2] for name in names for pattern in _patterns(name) for match in re.finditer(pattern, name)]
    pieces = {piece for secret in secrets for piece in (secret, unquote(secret), *re.split(r"[][/\\?#@:]", secret))}
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", text)
    return text


def _patterns(name: str) -> tuple[str, ...]:
    may_be_url = "://" in name or (re.search("[:?]", name) and not os.path.exists(name))
    return _SECRETS if may_be_url else ()
