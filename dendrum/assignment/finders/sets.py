"""The nearest set by Jaccard's distance, through a list of the rows that have each item.

A query goes through its items from the rarest. A row that it has not met yet lacks all the earlier ones, which bounds
what the two can share; and each list is in order of size, so that bound rules out a list's ends, and soon whole lists.
"""

from typing import NamedTuple

import numpy as np
from numba import int64
from numba.extending import intrinsic
from numpy.typing import NDArray

from dendrum.arrays import Ints
from dendrum.assignment.finders.finder import Doubt, Finder, Nearest, offer, searched
from dendrum.geometry.space import Space
from dendrum.runtime.kernels import inlined, kernel

_ONE = np.uint64(1)


class _Lists(NamedTuple):
    #: By slot, in order of size: the row, its bits and its size.
    rows: Ints
    words: NDArray[np.uint64]
    sizes: NDArray[np.int32]
    #: The slots that have each item, rising, and where each item's begin.
    slots: NDArray[np.int32]
    starts: Ints
    #: The items, rarest first.
    items: Ints


class SetsFinder(Finder):
    def __init__(self, space: Space) -> None:
        words = space.values.view(np.uint64)
        sizes = np.bitwise_count(words).sum(axis=1, dtype=np.int32)
        rows = np.argsort(sizes, kind="stable")
        words, counts = words[rows], np.zeros(64 * words.shape[1], np.int64)
        _list_slots(words, counts, np.empty(0, np.int32))
        starts, slots = np.append(0, np.cumsum(counts)), np.empty(counts.sum(), np.int32)
        _list_slots(words, starts[:-1].copy(), slots)
        self._lists = _Lists(rows, words, sizes[rows], slots, starts, np.argsort(counts, kind="stable"))
        self.cells_read = max(words.size // 8, 1)

    def nearest(self, queries: Space, own_rows: Ints | None = None) -> Nearest:
        return self._searched(queries, own_rows, 0.0)

    def near_enough(self, queries: Space, doubt: Doubt) -> Nearest:
        # A row at 1 shares nothing, and that must hold for all rows before it is said.
        return self._searched(queries, None, min(doubt.usual, np.nextafter(1.0, 0.0)))

    def _searched(self, queries: Space, own_rows: Ints | None, enough: float) -> Nearest:
        words = queries.values.view(np.uint64)
        return searched(queries, own_rows, lambda *batch: _search(self._lists, words, enough, *batch))


@intrinsic
def _bit_count(_, word):  # type: ignore[no-untyped-def]
    return int64(word), lambda context, builder, signature, values: builder.ctpop(values[0])


@kernel
def _list_slots(words: NDArray[np.uint64], ends: Ints, slots: NDArray[np.int32]) -> None:
    """Add each slot to the lists of its items. With no room for them, only count."""
    for slot in range(len(words)):
        for place in range(words.shape[1]):
            word = words[slot, place]
            while word:
                item = 64 * place + _bit_count(~word & (word - _ONE))
                word &= word - _ONE
                if len(slots):
                    slots[ends[item]] = slot
                ends[item] += 1


@inlined
def _distance(shared: int, size: int, other_size: int) -> float:
    either = size + other_size - shared
    return (either - shared) / max(either, 1)


@inlined
def _least_distance(size: int, left: int, other_size: int) -> float:
    """To a row that can share only `left` of the query's items. It is least for a row of just those."""
    return _distance(min(left, other_size), size, other_size)


@inlined
def _go_through(
    lists: _Lists, queries: NDArray[np.uint64], nearest: Nearest, query: int, item: int, size: int, left: int
) -> None:
    first, last = lists.starts[item], lists.starts[item + 1]
    low, high = first, last
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if lists.sizes[lists.slots[middle]] < left else (low, middle)
    for start, stop, step in ((low, last, 1), (low - 1, first - 1, -1)):
        known_size, needed = -1, 0
        for place in range(start, stop, step):
            slot = np.uint32(lists.slots[place])
            if lists.sizes[slot] != known_size:
                known_size, needed = lists.sizes[slot], 0
                if _least_distance(size, left, known_size) > nearest.distances[query]:
                    break
            shared = 0
            for word in range(queries.shape[1]):
                shared += _bit_count(queries[query, word] & lists.words[slot, word])
            if shared >= needed:
                distance = _distance(shared, size, known_size)
                offer(nearest, query, lists.rows[slot], distance)
                if distance > nearest.distances[query]:
                    needed = shared + 1


@kernel
def _search(lists: _Lists, queries: NDArray[np.uint64], enough: float, nearest: Nearest, start: int, stop: int) -> None:
    """A query ends after the list that gives it a row near `enough`. An equal row is in its first list."""
    for query in range(start, stop):
        size = 0
        for word in range(queries.shape[1]):
            size += _bit_count(queries[query, word])
        # Rows that share nothing are all at 1, so the first stands for them. Only two empty sets are at 0.
        offer(nearest, query, 1 if nearest.skipped[query] == 0 else 0, 1.0)
        for slot in range(min(2, len(lists.rows))):
            if size == 0 and lists.sizes[slot] == 0:
                offer(nearest, query, lists.rows[slot], 0.0)
        left = size
        for item in lists.items:
            if queries[query, item >> 6] >> np.uint64(item & 63) & _ONE:
                if _least_distance(size, left, left) > nearest.distances[query]:
                    break
                _go_through(lists, queries, nearest, query, item, size, left)
                left -= 1
                if nearest.distances[query] <= enough:
                    break
