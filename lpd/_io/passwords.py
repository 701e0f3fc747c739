"""Keeps the secrets in URLs out of output and logs, by showing only what is known to be harmless."""

from __future__ import annotations

import os
import re

# A URL whose :// is missing or mistyped has a login or a query. The @25 of --raw is no host.
_MISTYPED = r"(?s)[^:]*:(?!.*@[\d.]{,6}$).*@|[^?]*\?\w+="
_PARTS = r"(?s)(?P<scheme>[^:/@]*://|(?:rtsps?|https?)[:/]+|)(?:(?P<login>.*)@)?(?P<host>[^/?#]*)(?P<rest>.*)"
_USER = r"[A-Za-z][a-z._-]{0,15}\d{0,2}"
_HOST = r"\[[\w:.%]*\]?|[^:]*"
_WORD = (
    r"(?:[A-Z]{1,6}|[A-Z]?[a-z]{1,16})\d{0,4}(?:[A-Z][a-z]{2,12}\d{0,3}|ch\d+){0,3}"  # h264Preview
    r"|\d{0,8}|\d{1,4}(?:x\d+|[a-z]{1,3})"  # 101, 640x480 or 720p
)
_SETTING = (
    r"(?i)action|cam(era)?|ch(annel|n)?|cmd|codec|compression|format|fps|height|mode|profile|proto|quality|rate|"
    r"res(olution)?|size|src|stream|subtype|transport(mode)?|type|unicast|user(name)?|usr|videocodec|width"
)


def is_address(name: str) -> bool:
    """Whether a name is no file's, and looks like a URL, even a mistyped one."""
    return bool("://" in name or re.match(_MISTYPED, name)) and not os.path.exists(name)


def shown(name: str) -> str:
    """A name that the user gave, fit for output and logs."""
    return _censor(name)[0]


def origin(url: str) -> str:
    """Only the scheme, host and port, since a webhook's path or user name is often its secret."""
    parts = _split(shown(url))
    return parts["scheme"] + _censor_host(parts["host"], [])


def hide_secrets(text: str, *names: str) -> str:
    """Takes the names' secrets out of a message, which may quote them decoded or in pieces."""
    from urllib.parse import unquote

    secrets: list[str] = []
    for name in filter(is_address, names):
        harmless, hidden = _censor(name)
        text, secrets = text.replace(name, harmless), secrets + hidden
    pieces = {piece for secret in secrets for piece in (secret, unquote(secret), *re.split(r"[][/\\?#@: ]", secret))}
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", text)
    return text


def _split(url: str) -> re.Match[str]:
    parts = re.fullmatch(_PARTS, url)
    assert parts  # each part may be empty
    return parts


def _censor(name: str) -> tuple[str, list[str]]:
    """What may be shown, and the secrets that a message might quote."""
    if not is_address(name):
        return name, []
    parts, login = _split(name), ""
    secrets: list[str] = []
    if parts["login"] is not None:
        if re.match(r"[^/?#:]*(:\d+)?[/?].*=", parts["login"], re.DOTALL):  # the @ may be in a setting's value
            host = re.split("[/?]", parts["login"])[0].partition(":")[0]
            return f"{parts['scheme']}{host}***", [parts["login"].rpartition("=")[2], parts["host"]]
        user, _, password = parts["login"].partition(":")
        is_named = password and re.fullmatch(_USER, user)  # alone, it is a token
        login, secrets = f"{user}:***@" if is_named else "***@", [password] if is_named else [user, password]
    host, rest = _censor_host(parts["host"], secrets), _censor_rest(parts["rest"], secrets)
    return parts["scheme"] + login + host + rest, secrets


def _censor_host(text: str, secrets: list[str]) -> str:
    """What stands for the port may be the start of a password that was cut at a space."""
    host, port = re.split(f"^({_HOST})", text, maxsplit=1)[1:]
    if re.fullmatch(r"(:\d{0,5})?", port):
        return text
    secrets.append(port[1:])
    return f"{host}:***"


def _censor_rest(text: str, secrets: list[str]) -> str:
    """A path's words and numbers stay, and the settings that choose a stream."""

    def hide(secret: str) -> str:
        if len(secret) > 3:  # a message's own numbers must survive
            secrets.append(secret)
        return "***" * bool(secret)

    def is_words(part: str) -> bool:
        return all(re.fullmatch(_WORD, word) for word in re.split(r"[._-]|%20| |(?<=\d)T(?=\d)", part))

    def setting(part: str) -> str:
        key, equals, value = part.partition("=")
        if not equals or not re.fullmatch(r"[\w.-]{1,24}", key):
            return hide(part)
        is_harmless = re.fullmatch(_SETTING, key) and is_words(value)
        return part if is_harmless else f"{key}={hide(value)}"

    # Some cameras take their settings in the path, as in /user=admin_password=x_channel=1.
    path, settings = re.split(r"(?s)((?:[?#]|(?<=/)[^/?#=]*=).*|)$", text, maxsplit=1)[:2]
    path = "/".join(part if is_words(part) else hide(part) for part in path.split("/"))
    pieces = re.split(r"(^[?#]|&|_(?=(?:password|channel|stream)=))", settings)
    return path + "".join(piece if index % 2 else setting(piece) for index, piece in enumerate(pieces))
