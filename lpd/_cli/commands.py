"""What lpd's commands have in common."""

from __future__ import annotations

import argparse
import io
import logging
import os
import signal
import sys
import warnings
from contextlib import suppress
from typing import Any, Callable, NoReturn

from .._io.passwords import hide_secrets
from ..errors import Error, ModelError, OptionError, explain
from ..model import DEFAULT_MODEL, SHIPPED_MODELS
from . import progress


def add_model_options(parser: argparse.ArgumentParser) -> None:
    names = ", ".join(SHIPPED_MODELS)
    parser.add_argument("--model", default=DEFAULT_MODEL, help=f"a model file or one of: {names} (default %(default)s)")
    parser.add_argument("--threshold", type=float, metavar="T", help="the least score, 0 to 1 (default: the model's)")
    parser.add_argument(
        "--min-size",
        type=float,
        metavar="PX",
        help="the smallest plate, as sqrt(width * height) (default: 2.5%% of the longer side, held between 16 and 32)",
    )
    parser.add_argument("--read", action="store_true", help="read each plate's letters and digits too")
    parser.add_argument("--reader", metavar="FILE", help="read with this model, in place of the shipped one")


class _Log(io.FileIO):
    """Standard error. A message that cannot be written, as on a full disk, is no reason to stop."""

    def write(self, data: Any) -> int:
        with suppress(OSError):
            super().write(data)
        return len(data)


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        progress.clear()
        sys.stderr.write(f"lpd: {record.getMessage()}\n")


def show_messages() -> None:
    """Sends what lpd logs to standard error."""
    logger = logging.getLogger("lpd")
    logger.handlers, logger.propagate = [_Messages()], False
    logger.setLevel(logging.INFO)


def run(main: Callable[[], int]) -> NoReturn:
    """Exits with what `main` returns, or with a message rather than a traceback."""
    # Python gives None for a stream that was closed, as by `2>&-`.
    sys.stdout = sys.stdout or open(os.devnull, "w")  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a folder's name need not fit the locale
    log = _Log(2, "w", closefd=False) if sys.stderr else _Log(os.devnull, "w")
    sys.stderr = io.TextIOWrapper(log, errors="backslashreplace", line_buffering=True)
    show_messages()
    warnings.filterwarnings("ignore", module=r"PIL\.")  # about metadata that we do not use
    warnings.showwarning = lambda message, *_, **__: print(f"lpd: warning: {message}", file=sys.stderr)
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        status = 0
    except KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except (Error, OSError, MemoryError) as error:
        print(f"lpd: {hide_secrets(explain(error), *sys.argv[1:])}", file=sys.stderr)
        status = 2 if isinstance(error, (ModelError, OptionError)) else 1
    try:
        sys.stdout.flush()
    except OSError:  # Python would fail again as it exits, and with a status of its own
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    sys.exit(status)
