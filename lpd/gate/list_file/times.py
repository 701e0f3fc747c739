"""Dates, days and hours as people write them. What can be read in two ways is read in the stricter."""

from __future__ import annotations

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import NamedTuple, Optional

from . import words
from .table import Unclear

Days = Optional[frozenset[int]]
Hours = Optional[tuple[time, time]]
LONGEST_CELL = 200
MIDNIGHT = time()
DAY = timedelta(1)
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_CLOCK = r"(?:\d{4}|\d\d?(?:[:.hu]\d\d(?::\d\d)?)?)(?: ?(?:[ap]\.?m\b\.?|h\b|u\b))?"
_RANGE = re.compile(rf"(?<![\d:.])({_CLOCK}) ?(?:-|{words.THROUGH.pattern}) ?({_CLOCK})(?![\d:])")
_TIME_OF_DATE = re.compile(r"[t ,]+(\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?)(?:\.\d+)? ?(z|utc|[+-]\d\d:?\d\d)?$")
_ORDINAL = re.compile(r"(?<=\d)(st|nd|rd|th|er)\b|\b(of|de|del|г)\b|[年月日]")
_NUMERIC_DATE = re.compile(
    r"(?<![\d./-])(\d{4}([./-])\d\d?(\2\d\d?)?|(\d\d?[./-]){1,2}20\d\d|\d\d?/\d\d?/\d\d)(?![./-]?\d)"
)


def _by_beginning(names: list[str], shortest: int) -> dict[str, int]:
    """The index of each name, for every way to shorten it that fits no other."""
    found = [(name[:end], index) for index, name in enumerate(names) for end in range(shortest, len(name) + 1)]
    return {short: index for short, index in found if sum(name.startswith(short) for name in names) == 1}


_WEEKDAYS = [_by_beginning(names, 2) for names in words.WEEKDAYS]  # one for each language
_MONTHS = [_by_beginning(names, 3) for names in words.MONTHS]


class Moment(NamedTuple):
    """A date, a time of day, or both."""

    days: dict[str, date]  # each way to read it, by a name such as "dmy"
    clock: time | None = None


class Period(NamedTuple):
    first_date: date | None = None
    last_date: date | None = None
    days: Days = None
    hours: Hours = None


@lru_cache(4096)
def is_unlimited(cell: str) -> bool:
    return words.is_blank(cell) or bool(words.UNLIMITED.fullmatch(words.fold(cell)))


@lru_cache(4096)
def moment(cell: str) -> Moment:
    """Raises `Unclear`."""
    text = _simple(cell)
    with suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(_CLOCK, text) and not text.isdigit():
            return Moment({}, _clock(text))
        stamp = _TIME_OF_DATE.search(text)
        days, clock = _dates(text[: stamp.start()] if stamp else text), _clock(stamp[1]) if stamp else None
        if stamp and clock is not None and stamp[2] and len(days) == 1:
            zone = datetime.strptime(re.sub("z|utc", "+0000", stamp[2]), "%z").tzinfo
            local = datetime.combine(min(days.values()), clock, zone)
            local = local.astimezone() if local.year < 3000 else local
            days, clock = {"ymd": local.date()}, local.time()
        if days:
            return Moment(days, None if stamp and stamp[1].startswith(("23:59", "24:00")) and not stamp[2] else clock)
    raise Unclear(f"{cell[:40]!r} is not a date. Write one like 2027-12-31")


@lru_cache(4096)
def bound(cell: str, is_last: bool, order: str) -> tuple[datetime, str]:
    """When a first date begins or a last one is over, and what was in doubt."""
    days, clock = moment(cell)
    readings = {days[order]} if order in days else set(days.values())
    day = min(min(readings) if is_last else max(readings), date.max - 2 * DAY)
    doubt = f"{cell!r} could mean several days, and is read as {day}, the strictest. Write it like that"
    when = datetime.combine(day + DAY * (is_last and clock is None), clock or MIDNIGHT)
    return when, doubt if len(readings) > 1 else ""


def order_of(cells: Iterable[str]) -> str:
    """Such as "dmy", if some of a list's dates, like 31/12/2027, show their order and none shows another."""
    shown: set[str] = set()
    for cell in cells:
        with suppress(Unclear):
            if "." not in cell and len(days := moment(cell).days) == 1 and re.match(r"\d\d?[/-]\d", cell):
                shown.update(days)
    return shown.pop() if len(shown) == 1 else ""


@lru_cache(4096)
def schedule(cell: str) -> list[tuple[Days, Hours]]:
    """Of "Mon-Fri 8:00-18:00, Sat 9:00-12:00" and the like. Raises `Unclear`."""
    pieces = _RANGE.split(_simple(cell))
    try:
        days = [_days(piece) for piece in pieces[::3]]
        hours = [_hours(start, end) for start, end in zip(pieces[1::3], pieces[2::3])]
        if not hours:
            return [(days[0], None)]
        if days[-1] and any(days[:-1]):
            raise ValueError
        for index in range(len(hours)):  # days hold until others are named, and may also come last
            days[index] = days[index] or days[index - 1]
        return list(zip(days, hours))
    except ValueError:
        raise Unclear(f"{cell[:40]!r} is not clear as days or hours. Write them like Mon-Fri and 08:00-18:00") from None


def periods(first: datetime | None, last: datetime | None, days: Days, hours: Hours) -> Iterator[Period]:
    """From `first` to just before `last`. A day that is only partly within them gets a period of its own."""
    first_day, last_day = first and first.date(), last and last.date()
    start, end = first.time() if first else MIDNIGHT, last.time() if last else MIDNIGHT
    if first and last and first >= last:
        raise Unclear("it ends before it starts")
    if hours and MIDNIGHT < hours[1] < hours[0] and end != MIDNIGHT:  # a night must not outlast the end
        yield from periods(first, last, days, (hours[0], MIDNIGHT))
        yield from periods(first, last, days and frozenset((day + 1) % 7 for day in days), (MIDNIGHT, hours[1]))
        return
    if first_day == last_day and first_day:
        yield from _part_of_day(first_day, start, end, days, hours)
        return
    if first_day and start != MIDNIGHT:
        yield from _part_of_day(first_day, start, MIDNIGHT, days, hours)
        first_day += DAY
    if last_day and end != MIDNIGHT:
        yield from _part_of_day(last_day, MIDNIGHT, end, days, hours)
    last_day = last_day and last_day - DAY
    if not (first_day and last_day and first_day > last_day):
        yield Period(first_day, last_day, days, hours)


def _part_of_day(day: date, start: time, end: time, days: Days, hours: Hours) -> Iterator[Period]:
    if hours:
        start, ends = max(start, hours[0]), [end, hours[1] if hours[1] > hours[0] else MIDNIGHT]
        end = min((clock for clock in ends if clock != MIDNIGHT), default=MIDNIGHT)
    if start < end or end == MIDNIGHT:
        yield Period(day, day, days, (start, end))


def looks_like_time(cell: str) -> bool:
    """Whether a cell that is under no heading for them is dates, days or hours."""
    if len(cell) < 3 or is_unlimited(cell) or (cell.isdigit() and not re.fullmatch(r"20\d{6}", cell)):
        return False
    if re.fullmatch(r"[^\W\d]{2,5}( [^\W\d]+)?", cell) and cell.lower().split()[0] not in _WEEKDAYS[0]:
        return False  # Sam and Fred are days too, in some language
    if _NUMERIC_DATE.search(cell) and not re.search(r"[^\W\d]{3}", cell):
        return True
    for read in (moment, schedule) if re.search(r":|\dh|[^\W\d]{2}", cell) else (moment,):
        with suppress(Unclear):
            return read(cell) != [(None, None)] and not re.fullmatch(r"\d+(\.\d+| ?[hHuU])", cell)
    return False


def is_schedule(cell: str) -> bool:
    with suppress(Unclear):
        return bool(schedule(cell))
    return False


def mentions_time(note: str) -> bool:
    """Whether a note has days, hours, or a word such as "from" before a date."""
    text = _simple(note)
    if any(not (start + end).isdigit() for start, end in _RANGE.findall(text) if "." not in start):
        return True
    if any(set(ends) <= days.keys() for ends in re.findall(r"\b(\w+) ?- ?(\w+)", text) for days in _WEEKDAYS):
        return True
    if any(word in days for word in re.findall(r"\w{6,}", text) for days in _WEEKDAYS):
        return True
    after = (text[word.end() :].lstrip(" :.") for word in words.BEFORE_A_DATE.finditer(text))
    return any(re.match(r"\d\d?[./:-]\d|20\d\d\b", t) or _month(re.sub(r"^[\d. ]*|\W.*", "", t)) for t in after)


def _simple(cell: str) -> str:
    text = words.unaccented(cell[: LONGEST_CELL + 1].lower().lstrip("'"))
    return "?" if len(cell) > LONGEST_CELL else re.sub("[\u2010-\u2015\u2212~]", "-", " ".join(text.split()))


def _month(word: str) -> int | None:
    return next((months[word] + 1 for months in _MONTHS if word in months), None)


def _dates(text: str) -> dict[str, date]:
    if re.fullmatch(r"[3-7]\d{4}", text):
        return {"ymd": _SPREADSHEET_EPOCH + int(text) * DAY}
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", _ORDINAL.sub(" ", text))
    parts = re.findall(r"\d+|[^\d\s,./-]+", text)
    if len(parts) == 4 and any(parts[0] in days for days in _WEEKDAYS):
        del parts[0]
    years = [part for part in parts if re.fullmatch(r"20\d\d", part)]
    if len(parts) == 2 and years and (month := _dates(f"1.{parts[parts[0] in years]}.{years[0]}")):
        first = month["dmy"]
        return {"first": first, "last": first.replace(day=monthrange(first.year, first.month)[1])}
    if len(parts) != 3:
        return {}
    if len(parts[0]) == 4 and parts[0].isdigit():
        orders = ["ymd"]
    elif not parts[0].isdigit():
        orders = ["mdy"]
    elif not parts[1].isdigit() or "." in text:
        orders = ["dmy"]
    else:
        orders = ["dmy", "mdy", "ymd"] if "-" in text and len(parts[2]) == 2 else ["dmy", "mdy"]
    dates = {}
    for order in orders:
        year, month, day = (parts[order.index(field)] for field in "ymd")
        with suppress(ValueError):
            if len(year) == 2 or (len(year) == 4 and int(year) >= 1900):
                dates[order] = date(int(year) + 2000 * (len(year) == 2), _month(month) or int(month), int(day))
    return dates


def _clock(text: str) -> time:
    numbers = re.findall(r"\d\d?", text)
    hour, minute = int(numbers[0]), int(numbers[1]) if numbers[1:] else 0
    if "m" in text:
        if not 1 <= hour <= 12:
            raise ValueError
        hour = hour % 12 + 12 * ("p" in text)
    return MIDNIGHT if (hour, minute) == (24, 0) else time(hour, minute)


def _hours(start_text: str, end_text: str) -> Hours:
    start, end = _clock(start_text), _clock(end_text)
    if start == MIDNIGHT and end in (MIDNIGHT, time(23, 59)):
        return None
    by_twelve = "m" in start_text, "m" in end_text
    # "9-5" would run through the night, and "1-5pm" start in it.
    if start == end or by_twelve == (True, False) or (by_twelve == (False, True) and start.hour + 12 <= end.hour):
        raise ValueError
    if not any(by_twelve) and MIDNIGHT < end < start < time(13):
        raise ValueError
    return start, end


def _days(text: str) -> Days:
    """None if it names none. Short names, such as "di", count only if all languages that know them all agree."""
    text = words.THROUGH.sub(lambda word: "do" if word[0] == "do" else "-", text.replace("t/m", "-"))  # also Thursday
    text = words.FILLER.sub(" ", text.replace("-feira", ""))
    if is_unlimited(text):
        return frozenset(range(7)) if words.fold(text) else None
    text = words.WEEKEND.sub("sat-sun", words.WORKDAYS.sub("mon-fri", text))
    spans = [span.split("-") for span in re.findall(r"[^\s,;:/&+.|]+", re.sub(r"\.? ?- ?", "-", text))]
    readings = set()
    for days in _WEEKDAYS:
        if all(len(span) <= 2 and set(span) <= days.keys() for span in spans):
            pairs = [(days[span[0]], days[span[-1]]) for span in spans]
            readings.add(frozenset((first + i) % 7 for first, last in pairs for i in range((last - first) % 7 + 1)))
    if len(readings) != 1:
        raise ValueError
    return readings.pop()
