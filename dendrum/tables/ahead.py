"""The stages of a stream, each on its own thread. polars, NumPy, sockets and the disk all work without the GIL."""

from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Iterable[Item], most: int = 2) -> Generator[Item, None, None]:
    """The same items, none of which may be None. Up to `most` are made while the caller works on this one.

    Closing it waits for the thread, so that none goes on reading a request that has been answered.
    """
    items = iter(items)
    # A small table is one item. A new thread would have polars compile each of its patterns again.
    if (item := next(items, None)) is None:
        return
    with ThreadPoolExecutor(1, "ahead") as thread:
        coming = deque(thread.submit(next, items, None) for _ in range(most))
        try:
            while item is not None:
                yield item
                item = coming.popleft().result()
                coming.append(thread.submit(next, items, None))
        finally:
            thread.shutdown(cancel_futures=True)
