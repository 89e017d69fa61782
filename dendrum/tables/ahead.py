"""The stages of a stream, each on its own thread. polars, NumPy, sockets and the disk all work without the GIL."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def ahead(items: Iterable[Item]) -> Generator[Item, None, None]:
    """The same items, none of which may be None. The next two are made while the caller works on this one.

    Closing it waits for the thread, so that none goes on reading a request that has been answered.
    """
    items = iter(items)
    # A small table is one item. A new thread would have polars compile each of its patterns again.
    if (first := next(items, None)) is None:
        return
    with ThreadPoolExecutor(1, "ahead") as thread:
        coming, after = thread.submit(next, items, None), thread.submit(next, items, None)
        try:
            yield first
            del first
            while (item := coming.result()) is not None:
                coming, after = after, thread.submit(next, items, None)
                yield item
        finally:
            coming.cancel()
            after.cancel()
