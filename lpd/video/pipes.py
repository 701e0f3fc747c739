"""What the operating system knows about a pipe."""

from __future__ import annotations

import fcntl
import select
import sys
from contextlib import suppress

_F_SETPIPE_SZ = 1031  # named in fcntl from Python 3.10


def resize_pipe(descriptor: int, size: int) -> None:
    """Does nothing where that cannot be done, as for a file."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(descriptor, _F_SETPIPE_SZ, size)


def has_no_reader(descriptor: int) -> bool:
    poll = select.poll()
    poll.register(descriptor, 0)
    return any(event & (select.POLLERR | select.POLLHUP) for _, event in poll.poll(0))
