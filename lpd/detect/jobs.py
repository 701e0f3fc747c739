"""--jobs: inputs searched by several processes, with their lines in order."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, wait
from itertools import groupby, islice
from typing import Any, Callable, NamedTuple

from .._cli.commands import show_messages
from .._io.addresses import is_video_name
from ..errors import Error
from ..gate.reports import Report
from ..gate.sinks import Sink, Sinks
from .inputs import Input
from .search import Search

_BATCH = 8  # pictures for one trip to a worker
_AHEAD = 4  # batches for each worker, which bounds the lines that wait for their turn
_LAST_WAIT = 10  # seconds for workers that were told to stop


class Work(NamedTuple):
    search: Search
    pictures: list[Sink]  # a worker saves its own, since pixels are not sent back
    wants_crops: bool  # whether encoded crops are


_work: Work
_stopping: Any


def search_in_parallel(
    work: Work, inputs: Sequence[Input], jobs: int, stop: Callable[[], object]
) -> Generator[list[Report], None, None]:
    """Each input's reports. Once `stop()` is true, the workers close their open passages and give what they have."""
    batches = list(_batches(inputs, max(1, min(_BATCH, len(inputs) // (_AHEAD * jobs)))))
    stopping, deadline = multiprocessing.RawValue("b"), float("inf")
    # A fork server would die of a signal to the whole group, and the pool would take its workers for dead.
    context = multiprocessing.get_context("fork" if multiprocessing.get_start_method() == "fork" else "spawn")
    pool = ProcessPoolExecutor(min(jobs, len(batches)), context, _start_worker, (work, stopping))
    submitted = (pool.submit(_search_batch, batch) for batch in batches)
    try:
        pending: deque[Future[list[list[Report]]]] = deque(islice(submitted, _AHEAD * jobs))
        while pending:
            if stop() and not stopping.value:
                stopping.value, deadline = True, time.monotonic() + _LAST_WAIT
            if wait([pending[0]], 0.1).done:
                pending.extend(islice(submitted, 0 if stopping.value else 1))
                yield from pending.popleft().result()
            elif time.monotonic() > deadline:
                pending.popleft()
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


def _start_worker(work: Work, stopping: Any) -> None:
    global _work, _stopping
    _work, _stopping = work, stopping
    show_messages()
    for number in signal.SIGINT, signal.SIGTERM:  # a terminal and systemd send them to every process
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(multiprocessing.parent_process(),), daemon=True).start()


def _exit_with(parent: Any) -> None:
    parent.join()
    os._exit(1)


class _Collector(Sink):
    def __init__(self) -> None:
        self.reports: list[Report] = []
        self.wants_crops = _work.wants_crops

    def put(self, report: Report) -> None:
        self.reports.append(report)
        report.detach(with_png=self.wants_crops)


def _search_batch(batch: list[Input]) -> list[list[Report]]:
    results = []
    for source in batch:
        if not _stopping.value:
            collector = _Collector()
            _work.search(source, Sinks([*_work.pictures, collector], logs=False), lambda: _stopping.value)
            results.append(collector.reports)
    return results
