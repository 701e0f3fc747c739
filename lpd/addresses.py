"""Tells cameras and videos from pictures by name, and keeps passwords out of what is shown."""

from __future__ import annotations

import os
import re
from pathlib import Path

from .pictures import is_picture_name

STANDARD_INPUT = "-"
_VIDEO_NAME = r"(?is).*\.(mp4|m4v|mov|mkv|webm|avi|m2?ts|ts|mpe?g|flv|wmv|asf|3gp|ogv|dav|h?26[45]|hevc|mjpe?g|y4m)"
_VIDEO_START = rb"(?s)....ftyp(?!hei|mif|msf|avi)|\x1aE\xdf\xa3|RIFF....AVI |YUV4MPEG2"
# After the user's name, up to the last @, whatever it holds; or a setting that cameras take in a path or query.
_SECRETS = (
    r"(?s)(://[^:/]*:)(.*)(?=@)",
    r"(?i)((?:pass\w*|pwd?|loginpas|token|secret|auth|key|[?&]p)=)((?:(?!_channel=)[^&])*)",
)


def is_url(name: str) -> bool:
    return bool(re.match(r"(?i)(rtsps?|https?)://", name))


def is_other_url(name: str) -> bool:
    return "://" in name and not is_url(name) and not os.path.exists(name)


def is_device(name: str) -> bool:
    """By name, since a camera that is unplugged now may come back."""
    return any(path.startswith(("/dev/video", "/dev/v4l/")) for path in (name, os.path.realpath(name)))


def is_video(name: str) -> bool:
    if name == STANDARD_INPUT or is_url(name):
        return True
    if is_picture_name(Path(name)) or is_other_url(name):
        return False
    if re.fullmatch(_VIDEO_NAME, name):
        return True
    if not (os.path.isfile(name) and os.access(name, os.R_OK)):
        return is_device(name)
    with open(name, "rb") as file:
        return bool(re.match(_VIDEO_START, file.read(16)))


def shown(name: str) -> str:
    """An input's name, fit for output and logs."""
    for pattern in _SECRETS if "://" in name else ():
        name = re.sub(pattern, r"\1***", name)
    return name


def hide_secrets(text: str, name: str) -> str:
    """Takes a URL's secrets out of another program's message, which may quote them decoded or in pieces."""
    from urllib.parse import unquote

    secrets = [match[2] for pattern in _SECRETS for match in re.finditer(pattern, name)] if "://" in name else []
    pieces = {piece for secret in secrets for piece in (secret, unquote(secret), *re.split("[/?#@:]", secret))}
    for piece in sorted(filter(None, pieces), key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(piece)}(?![^\W_])", "***", text)
    return text
