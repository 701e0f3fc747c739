"""A second process, which prepares the next round while this one learns."""

from __future__ import annotations

import multiprocessing
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, Callable, TypeVar

T = TypeVar("T")
# In the second process, which inherits the pictures instead of being sent them.
_inherited: list[Callable[..., Any]] = []


def _work(*arguments: Any) -> Any:
    return _inherited[0](*arguments)


@contextmanager
def ahead(work: Callable[..., T]) -> Iterator[Callable[..., Future[T]]]:
    """Gives a function that starts `work` with its arguments."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _inherited.append, (work,)) as worker:
        yield partial(worker.submit, _work)
