"""What a list's headings mean."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from . import words
from .times import looks_like_time

LONGEST_HEADING = 80


class Role(Enum):
    PLATE = auto()
    REGISTRATION = auto()  # the plates, unless a surer heading has them
    VEHICLE = auto()  # the same, but it may as well hold makes
    NAME = auto()
    FROM = auto()
    UNTIL = auto()
    DAYS = auto()
    HOURS = auto()
    STATUS = auto()  # "yes" admits
    BLOCKED = auto()  # "yes" blocks
    VERDICT = auto()  # "Allow or block": "yes" says nothing
    NOTE = auto()
    DETAIL = auto()  # such as a flat or a permit, which restricts nothing unless its cells are dates, or yes and no
    KIND = auto()  # a note that sorts vehicles, perhaps into a black and a white list
    RECORD = auto()  # a note whose dates set no limit, such as "Registered"
    IRRELEVANT = auto()  # whatever its cells are
    OTHER_LIMIT = auto()  # known to restrict, in a way that lpd cannot follow
    UNKNOWN = auto()


PLATE_ROLES = Role.PLATE, Role.REGISTRATION, Role.VEHICLE
VERDICT_ROLES = Role.STATUS, Role.BLOCKED, Role.VERDICT
NOTE_ROLES = Role.NOTE, Role.KIND, Role.UNKNOWN
LIMIT_ROLES = Role.FROM, Role.UNTIL, Role.DAYS, Role.HOURS, *VERDICT_ROLES

# The first that is found in a heading decides: "Plate expiry" holds dates, and "Owner's phone" no names.
_BY_WORD = [
    (words.UNTIL, Role.UNTIL),
    (words.FEATURE, Role.IRRELEVANT),
    (words.RECORD, Role.RECORD),
    (words.FROM, Role.FROM),
    (words.STATUS, Role.STATUS),
    (words.DAYS, Role.DAYS),
    (words.HOURS, Role.HOURS),
    (words.ABOUT_A_PLATE, Role.DETAIL),
    (words.KIND, Role.KIND),
    (words.VEHICLE_ID, Role.VEHICLE),
    (words.PLATE, Role.PLATE),
    (words.REGISTRATION, Role.REGISTRATION),
    (words.ADMITTING, Role.STATUS),
    (words.DETAIL, Role.DETAIL),
    (words.PLACES, Role.DETAIL),
    (words.OTHER_LIMIT, Role.OTHER_LIMIT),
    (words.NAME, Role.NAME),
    (words.ACCESS, Role.STATUS),
    (words.VEHICLE, Role.VEHICLE),
    (words.NOTE, Role.NOTE),
]


@lru_cache(1024)
def role_of(heading: str) -> Role:
    if len(heading) > LONGEST_HEADING:
        return Role.UNKNOWN
    text = words.fold(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d])(?=\d)", " ", heading))
    text = text.removeprefix("current ")
    if words.NOTE.match(text) or text.endswith(" by"):
        return Role.IRRELEVANT if text.startswith("info ") else Role.NOTE
    if re.search(r"\b0 (black|block) ?list 1 (white|allow)", text):  # as cameras export it
        return Role.STATUS
    if role := _verdict_role(text):
        return role
    bare = words.fold(re.sub(r"\(.*|\[.*", "", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading)))  # less "(yyyy-mm-dd)"
    bare = words.VALIDITY.sub("", re.sub(r"\b[aà] partir\b", "", bare)).strip()
    for short, role in (words.SHORT_FROM, Role.FROM), (words.SHORT_UNTIL, Role.UNTIL):
        if short.fullmatch(bare) and not words.RECORD.fullmatch(text):  # "Since" alone only informs
            return role
    role = next((role for vocabulary, role in _BY_WORD if vocabulary.search(text)), Role.UNKNOWN)
    is_day = role is Role.UNKNOWN and text.isalpha() and looks_like_time(text)
    is_reversed = role in (Role.DAYS, Role.HOURS) and words.EXCEPTING.search(text)
    if is_day or is_reversed or (role is Role.STATUS and words.NEGATION.match(text)):
        return Role.OTHER_LIMIT
    last = text.rpartition(" ")[2]  # "Car owner"
    return Role.NAME if role in PLATE_ROLES and words.NAME.fullmatch(last) and not words.PLATE.search(last) else role


def _verdict_role(text: str) -> Role | None:
    """For a heading that speaks of blocking."""
    barring = words.BARRING.search(text) or re.fullmatch("ban|deny|disabled?|left", text)
    if not barring and not re.search(r"\b(allow|white)\w* (or )?(block|black|deny)", text):
        return None
    rest = words.BARRING.sub("", text)
    if words.NEGATION.match(rest):
        return Role.OTHER_LIMIT
    return Role.VERDICT if words.ADMITTING.search(rest) else Role.BLOCKED
