"""The size of a pipe's buffer."""

from __future__ import annotations

import fcntl
import sys
from contextlib import suppress

_F_SETPIPE_SZ = 1031  # named in fcntl from Python 3.10


def resize_pipe(descriptor: int, size: int) -> None:
    """Does nothing where that cannot be done, as for a file."""
    if sys.platform == "linux":
        with suppress(OSError):
            fcntl.fcntl(descriptor, _F_SETPIPE_SZ, size)
