"""Finds the JPEGs of a multipart stream by their own markers, since cameras get its headers and boundaries wrong."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Callable

LARGEST = 1 << 26  # bytes of one picture
_START, _END = 0xD8, 0xD9
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")  # not those that stand within compressed data


def split_jpegs(read: Callable[[int], bytes]) -> Iterator[bytes]:
    """Each as soon as its last byte has come. One that is cut short is dropped."""
    data, position, is_within = bytearray(), 0, False
    while more := read(1 << 16):
        data += more
        while marker := _MARKER.search(data, position):
            start, end = marker.span()
            if data[end - 1] == _START:
                del data[:start]
                position, is_within = 2, True
            elif not is_within:
                position = end
            elif data[end - 1] == _END:
                yield bytes(data[:end])
                position, is_within = end, False
            elif len(data) < end + 2:
                position = start
                break
            else:  # a segment, which may hold a thumbnail with markers of its own
                position = end + int.from_bytes(data[end : end + 2], "big")
        else:
            position = max(position, len(data) - 1)
        if not is_within or len(data) > LARGEST:
            data, position, is_within = data[-1:], 0, False
