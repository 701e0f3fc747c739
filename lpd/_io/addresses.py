"""Tells cameras and videos from pictures by name."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import OptionError
from .passwords import is_address, origin

if TYPE_CHECKING:
    from urllib.parse import SplitResult

STANDARD_INPUT = "-"
OTHER_URL = "no such file, and a URL must start with rtsp://, rtsps://, http:// or https://"
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
_PICTURE_NAME = re.compile(r"\.(jpe?g|jpe|jfif|mpo|png|bmp|gif|tiff?|webp|p[gpn]m|jp2|avif|hei[cf]|hif)", re.IGNORECASE)
_VIDEO_NAME = r"(?is).*\.(mp4|m4v|mov|mkv|webm|avi|m2?ts|ts|mpe?g|flv|wmv|asf|3gp|ogv|dav|h?26[45]|hevc|mjpe?g|y4m)"
_VIDEO_START = rb"(?s)....ftyp(?!hei|mif|msf|avi)|\x1aE\xdf\xa3|RIFF....AVI |YUV4MPEG2"


def is_url(name: str) -> bool:
    return bool(re.match(r"(?i)(rtsps?|https?)://", name))


def is_other_url(name: str) -> bool:
    """One that lpd cannot open: of another kind, or mistyped."""
    return is_address(name) and not is_url(name)


def split_url(url: str) -> SplitResult:
    """Its login may hold any character but / ? and #. Raises OptionError."""
    from urllib.parse import quote, urlsplit

    if re.match(r"\w+://(?!\[)[^/?#@]*:\d*[^\d/?#@][^/?#@]*[/?#].*@", url):  # the user's name would be the host
        raise OptionError("in a URL's password, write / as %2F, ? as %3F and # as %23")
    with suppress(ValueError):
        parts = urlsplit(_LOGIN.sub(lambda login: quote(login[0], "%:@"), url, count=1))
        if parts.hostname and parts.port != 0:
            return parts
    raise OptionError(f"{origin(url)}: the host or port is not like camera:554, 192.168.1.9 or [fe80::9]:554")


def without_login(url: str) -> str:
    return _LOGIN.sub("", url, count=1)


def check_unbroken(arguments: list[str]) -> None:
    """A space in a password parts its URL into arguments, which messages would quote."""
    joined = "\0".join("--" if os.path.exists(argument) else argument for argument in arguments)
    if re.search(r"://[^\0/@:]+:[^\0/@]*(\0(?!--|\w+://)[^\0@]*)+@", joined):
        raise OptionError("in a URL's password, write a space as %20")


def is_device(name: str) -> bool:
    """By name, since a camera that is unplugged now may come back."""
    return any(path.startswith(("/dev/video", "/dev/v4l/")) for path in (name, os.path.realpath(name)))


def is_picture_name(path: Path) -> bool:
    return bool(_PICTURE_NAME.fullmatch(path.suffix))


def is_video_name(name: str) -> bool:
    return bool(re.fullmatch(_VIDEO_NAME, name))


def is_video(name: str) -> bool:
    if name == STANDARD_INPUT or is_url(name):
        return True
    if is_picture_name(Path(name)) or is_other_url(name):
        return False
    if is_video_name(name):
        return True
    if not (os.path.isfile(name) and os.access(name, os.R_OK)):
        return is_device(name)
    with open(name, "rb") as file:
        return bool(re.match(_VIDEO_START, file.read(16)))
