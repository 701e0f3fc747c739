"""A one-line count on standard error, when that is a terminal."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


def counted(items: Sequence[T], noun: str) -> Iterator[T]:
    """Yields the items. Call `clear` before printing to the terminal."""
    shown = len(items) > 1 and sys.stderr.isatty()
    try:
        for done, item in enumerate(items):
            if shown:
                print(f"\r{done}/{len(items)} {noun}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        clear()


def clear() -> None:
    if sys.stderr.isatty():
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
