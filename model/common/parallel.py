"""Running blocks of work on all cores, with progress and cancelling."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from sapwood.model.common.progress import Progress, silent

Task = TypeVar("Task")
Result = TypeVar("Result")
CORES = min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def runs(count: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def in_parallel(
    work: Callable[[Task], Result], tasks: Sequence[Task], progress: Progress = silent
) -> Iterator[Result]:
    """Results in order. Only a few tasks run ahead, which bounds both memory and the wait on cancelling."""
    progress(0)
    if len(tasks) < 2:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(CORES)
    pending: deque[Future[Result]] = deque(pool.submit(work, task) for task in tasks[: 2 * CORES])
    try:
        for done in range(len(tasks)):
            result = pending.popleft().result()
            pending.extend(pool.submit(work, task) for task in tasks[done + 2 * CORES : done + 2 * CORES + 1])
            progress((done + 1) / len(tasks))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)


def run_all(work: Callable[[Task], object], tasks: Sequence[Task], progress: Progress = silent) -> None:
    deque(in_parallel(work, tasks, progress), maxlen=0)
