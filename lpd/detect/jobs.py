"""--jobs: inputs searched by several processes, with their lines in order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from itertools import groupby
from typing import Any, Callable

from .._io.addresses import is_video_name
from ..errors import Error
from .inputs import Input
from .output import Record, Write

Search = Callable[[Input, Write], None]
_BATCH = 8  # pictures for one trip to a worker
_AHEAD = 4  # batches for each worker, which bounds the lines that wait for their turn
_search: Search


def search_in_parallel(search: Search, inputs: Sequence[Input], jobs: int) -> Generator[list[Record], None, None]:
    """Each input's lines."""
    batches = list(_batches(inputs, max(1, min(_BATCH, len(inputs) // (_AHEAD * jobs)))))
    pool = ProcessPoolExecutor(min(jobs, len(batches)), initializer=_start_worker, initargs=(search,))
    pending: deque[Any] = deque()
    try:
        for batch in batches:
            pending.append(pool.submit(_search_batch, batch))
            if len(pending) > _AHEAD * jobs:
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor:
        raise Error("a worker was killed, perhaps for want of memory: give fewer --jobs") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        pool.shutdown()


def _batches(inputs: Sequence[Input], size: int) -> Iterator[list[Input]]:
    for are_videos, group in groupby(inputs, lambda source: is_video_name(source.name)):
        run, step = list(group), 1 if are_videos else size
        yield from (run[start : start + step] for start in range(0, len(run), step))


def _start_worker(search: Search) -> None:
    global _search
    _search = search
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(multiprocessing.parent_process(),), daemon=True).start()


def _exit_with(parent: Any) -> None:
    parent.join()
    os._exit(1)


def _search_batch(batch: list[Input]) -> list[list[Record]]:
    lines: list[list[Record]] = [[] for _ in batch]
    for source, own in zip(batch, lines):
        _search(source, own.append)
    return lines
