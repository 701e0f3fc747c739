"""The known plates, as the core matches them."""

from __future__ import annotations

import datetime
import struct
import time
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from ._native import check, ffi, lib
from .errors import OptionError
from .reading import plain_text, text_key

_LPD_ENTRY = struct.Struct(f"{lib.LPD_MAX_TEXT + 1}siihhBBxx")


class Entry(NamedTuple):
    """Who may come in, and when, in local time. A plate may be in several: a block wins, and else any in force."""

    name: str
    plates: tuple[str, ...]
    first_date: datetime.date | None = None
    last_date: datetime.date | None = None
    days: frozenset[int] | None = None  # 0 is Monday
    hours: tuple[datetime.time, datetime.time] | None = None  # over midnight, they count for the day that they start on
    blocked: bool = False


class Listing:
    """Entries that never change. It can be shared between threads, and pickled."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = tuple(entries)
        if any(isinstance(entry.plates, str) for entry in self.entries):
            raise OptionError('an entry\'s plates are a list of texts, such as ["AB123CD"]')
        self._owners = [entry for entry in self.entries for _ in entry.plates]  # by the core's index
        records = ffi.from_buffer("lpd_entry[]", b"".join(map(_records, self.entries)))
        created = ffi.new("lpd_list **")
        check(lib.lpd_list_new(records, len(records), created))
        self._list = ffi.gc(created[0], lambda listed, _records=records: lib.lpd_list_free(listed))

    def current(self) -> Listing:
        return self

    @cached_property
    def _listed(self) -> int:
        return count_plates(self.entries)[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return Listing, (self.entries,)

    def _set_clock(self) -> None:
        now = time.localtime()
        lib.lpd_list_set_clock(self._list, _number(datetime.date(*now[:3])), 60 * now.tm_hour + now.tm_min)


class Allowed(Protocol):
    """What `Detector(allow=...)` takes. It is asked before each frame."""

    def current(self) -> Listing: ...


def count_plates(entries: Sequence[Entry]) -> tuple[int, int]:
    """How many are listed and not blocked, and how many are blocked."""
    blocked = {text_key(plate) for entry in entries if entry.blocked for plate in entry.plates}
    return len({text_key(plate) for entry in entries for plate in entry.plates} - blocked), len(blocked)


def _records(entry: Entry) -> bytes:
    if entry.days is not None and not (entry.days and set(entry.days) <= set(range(7))):
        raise OptionError(f"the days of {entry.name!r} must be some of 0 to 6, or None for every day")
    minutes = [60 * hour.hour + hour.minute for hour in entry.hours] if entry.hours else (0, 0)
    days = sum(1 << day for day in set(entry.days or ()))
    rules = _number(entry.first_date), _number(entry.last_date), *minutes, days, bool(entry.blocked)
    return b"".join([_LPD_ENTRY.pack(_spelt(plate), *rules) for plate in entry.plates])


def _spelt(plate: str) -> bytes:
    text = plain_text(plate)
    if not (text.isascii() and lib.LPD_MIN_TEXT <= len(text) <= lib.LPD_MAX_TEXT):
        raise OptionError(
            f"{plate!r} is not a plate of {lib.LPD_MIN_TEXT} to {lib.LPD_MAX_TEXT} Latin letters and digits"
        )
    return text.encode()


def _number(date: datetime.date | None) -> int:
    return 10000 * date.year + 100 * date.month + date.day if date else 0
