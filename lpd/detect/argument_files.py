"""@FILE: arguments from a file, which keeps passwords out of the list of processes."""

from __future__ import annotations

import os
import re
import shlex

from ..errors import OptionError

MOST_BYTES = 1 << 22


def expand(arguments: list[str]) -> list[str]:
    """An argument after `--`, or one that is itself a file's name, stays as it is."""
    expanded: list[str] = []
    for argument in arguments:
        is_reference = argument.startswith("@") and "--" not in expanded and not os.path.exists(argument)
        expanded += _read(argument[1:]) if is_reference else [argument]
    return expanded


def _read(name: str) -> list[str]:
    try:
        with open(name, "rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise OptionError(f"@{name}: a file of arguments may have {MOST_BYTES >> 20} MB")
        if b"\0" in data:
            raise UnicodeError
        lines = data.decode("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise OptionError(f"@{name}: {getattr(error, 'strerror', 'it is not UTF-8 text')}") from None
    arguments = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            try:
                arguments += _split(line)
            except ValueError:
                raise OptionError(f"@{name}, line {number}: a quotation mark is not closed") from None
    return arguments


def _split(line: str) -> list[str]:
    """A line with an option is split into words. Any other is one argument, whatever it holds."""
    if not re.search(r"""^["']|(^|\s)--\w""", line):
        return [line]
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)
