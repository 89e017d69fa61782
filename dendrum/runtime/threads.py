"""One pool of threads for all kernels.

Numba's own `parallel=True` is not used: its OpenMP layer dies after a fork, and its other layer aborts when two
threads call it.
"""

import contextvars
import itertools
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from dendrum.runtime import progress
from dendrum.runtime.allowance import default_threads

Scalar = TypeVar("Scalar", bound=np.generic)

#: For passes that do next to nothing with each element.
LIGHT_BATCH = 2**16

_limit: int | None = None


def limit_threads(count: int | None) -> None:
    """Use `count` threads in this process from the next batch on, or with None the default. Any thread may call it."""
    global _limit
    _limit = count


def thread_count() -> int:
    return default_threads() if _limit is None else max(1, _limit)


@cache
def _pool() -> ThreadPoolExecutor:
    # Threads start only when they are needed, so the cap costs nothing.
    return ThreadPoolExecutor(max_workers=256, thread_name_prefix="kernel")


os.register_at_fork(after_in_child=_pool.cache_clear)


def in_parallel(work: Callable[[int, int], object], count: int, batch: int, *, report: bool = False) -> None:
    """Call `work(start, stop)` for each batch of `range(count)`, on all threads.

    So that no result depends on the number of threads, `batch` must not, unless any split gives the same result. The
    calling thread works too. Between batches it reports progress, if asked to, notices Ctrl-C, and calls in helpers if
    it may have more.
    """
    if count <= batch:
        if count:
            work(0, count)
        return
    starts = itertools.count(0, batch)
    helpers: list[Future[None]] = []
    seats = {0}
    failed = False

    def lead(start: int) -> None:
        if report:
            progress.report(start / count)
        if count - start > batch and len(seats) < (wanted := min(thread_count(), -((start - count) // batch))):
            for seat in set(range(wanted)) - seats:
                seats.add(seat)
                helpers.append(_pool().submit(contextvars.copy_context().run, take_batches, seat))

    # Were the two to name each other, their cycle would keep the arrays of `work` until the next garbage collection.
    def take_batches(seat: int, before_each: Callable[[int], None] | None = None) -> None:
        nonlocal failed
        try:
            while (seat == 0 or seat < thread_count()) and (start := next(starts)) < count and not failed:
                if before_each:
                    before_each(start)
                work(start, min(start + batch, count))
        except BaseException:
            failed = True
            raise
        seats.discard(seat)

    take_batches(0, lead)
    for helper in helpers:
        if not helper.cancel():
            helper.result()


def take_rows(array: NDArray[Scalar], rows: NDArray[np.int64]) -> NDArray[Scalar]:
    """`array[rows]` on all threads, which share the cache misses and the page faults. The rows must be in range."""
    taken = np.empty((len(rows), *array.shape[1:]), array.dtype)
    in_parallel(lambda start, stop: array.take(rows[start:stop], 0, taken[start:stop], "wrap"), len(rows), LIGHT_BATCH)
    return taken
