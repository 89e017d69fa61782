"""The rows that meet each rule, counted for all rules at once.

The bounds of all conditions on an axis cut it into stretches. A stretch has a bit for each rule that allows it, and a
row meets the rules whose bits are set in all of its stretches.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dendrum.arrays import Ints, Labels
from dendrum.interpretation.conditions import Axis, Condition, Range
from dendrum.runtime import progress
from dendrum.runtime.threads import in_parallel

#: The bits of so many rows stay in the cache.
_BYTES_A_BATCH = 2**19
_BITS_OF_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8)[:, np.newaxis], axis=1).astype(np.int64)


class _Stretches(NamedTuple):
    #: Where each but the first starts.
    starts: np.ndarray
    #: [stretch, byte]
    allowed: NDArray[np.uint8]


def count_matches(rules: list[list[Condition]], frames: Iterable[pl.DataFrame], groups: Labels) -> tuple[Ints, Ints]:
    """The rows that meet each rule, and those of them that are in its cluster. Skipped rows do not count."""
    by_axis: dict[Axis, dict[int, Condition]] = defaultdict(dict)
    for cluster, rule in enumerate(rules):
        for condition in rule:
            by_axis[condition.axis][cluster] = condition
    stretches = {axis: _stretches_of(axis, conditions, len(rules)) for axis, conditions in by_axis.items()}
    with_conditions = np.packbits(np.array([len(rule) for rule in rules]) > 0)
    counts, done = np.zeros((2, len(rules)), np.int64), 0

    def count(values: dict[Axis, np.ndarray], here: Labels, found: list[Ints], start: int, stop: int) -> None:
        met = (here[start:stop, np.newaxis] >= 0) * with_conditions
        for axis, (starts, allowed) in stretches.items():
            met &= allowed.take(starts.searchsorted(values[axis][start:stop], "right"), axis=0)
        found.append(_tally(met, here[start:stop], len(rules)))

    for frame in frames if stretches else ():
        found: list[Ints] = []
        work = partial(count, {axis: axis.read(frame) for axis in stretches}, groups[done:], found)
        in_parallel(work, frame.height, _BYTES_A_BATCH // (len(with_conditions) + 16))
        counts, done = counts + sum(found), done + frame.height
        progress.report(done / len(groups))
    return counts[0], counts[1]


def _stretches_of(axis: Axis, conditions: dict[int, Condition], rules: int) -> _Stretches:
    firsts: Any
    if axis.categories is None:
        bounds = [(one.low, np.nextafter(one.high, np.inf)) for one in conditions.values() if isinstance(one, Range)]
        # A missing value sorts last, and so has a stretch of its own.
        firsts = np.unique([-np.inf, *np.ravel(bounds), np.nan])
    else:
        firsts = np.arange(-1, len(axis.categories))
    allowed = np.ones((len(firsts), rules), bool)
    for cluster, condition in conditions.items():
        allowed[:, cluster] = condition.holds(firsts)
    return _Stretches(firsts[1:], np.packbits(allowed, axis=1))


def _tally(met: NDArray[np.uint8], groups: Labels, rules: int) -> Ints:
    width, cells = met.shape[1], np.flatnonzero(met != 0)
    bytes_seen = np.bincount(cells % width * 256 + met.take(cells), minlength=256 * width).reshape(width, 256)
    rows = np.flatnonzero((groups >= 0) & (groups < rules))
    own = groups[rows]
    is_hit = met[rows, own >> 3] & (128 >> (own & 7)) != 0
    return np.stack([(bytes_seen @ _BITS_OF_BYTES).ravel()[:rules], np.bincount(own[is_hit], minlength=rules)])
