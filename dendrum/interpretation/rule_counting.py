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

from dendrum.arrays import Flags, Floats, Ints, Labels
from dendrum.interpretation.conditions import Axis, Condition, Range
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import kernel
from dendrum.runtime.threads import in_parallel

#: The bits of so many rows stay in the cache.
_BYTES_A_BATCH = 2**19


class _Stretches(NamedTuple):
    #: Where each starts, rising. The last stretch is that of NaN.
    starts: Floats
    #: [stretch, word of bits]
    allowed: Ints


def count_matches(rules: list[list[Condition]], frames: Iterable[pl.DataFrame], groups: Labels) -> tuple[Ints, Ints]:
    """The rows that meet each rule, and those of them that are in its cluster. Skipped rows do not count."""
    by_axis: dict[Axis, dict[int, Condition]] = defaultdict(dict)
    for cluster, rule in enumerate(rules):
        for condition in rule:
            by_axis[condition.axis][cluster] = condition
    stretches = {axis: _stretches_of(axis, conditions, len(rules)) for axis, conditions in by_axis.items()}
    with_conditions = _as_words(np.array([len(rule) for rule in rules]) > 0)
    counts, done = np.zeros((2, len(rules)), np.int64), 0

    def count(values: dict[Axis, np.ndarray], here: Labels, found: list[Ints], start: int, stop: int) -> None:
        met = (here[start:stop, np.newaxis] >= 0) * with_conditions
        for axis, (starts, allowed) in stretches.items():
            _narrow(met, values[axis][start:stop].astype(np.float64), starts, allowed, np.zeros(len(met), np.int64))
        found.append(tally := np.zeros_like(counts))
        _tally(met, here[start:stop].astype(np.int64), tally)

    for frame in frames if stretches else ():
        found: list[Ints] = []
        work = partial(count, {axis: axis.read(frame) for axis in stretches}, groups[done:], found)
        in_parallel(work, frame.height, _BYTES_A_BATCH // (with_conditions.nbytes + 16))
        counts, done = counts + sum(found), done + frame.height
        progress.report(done / len(groups))
    return counts[0], counts[1]


def _stretches_of(axis: Axis, conditions: dict[int, Condition], rules: int) -> _Stretches:
    firsts: Any
    if axis.categories is None:
        bounds = [(one.low, np.nextafter(one.high, np.inf)) for one in conditions.values() if isinstance(one, Range)]
        firsts = np.unique([-np.inf, *np.ravel(bounds), np.nan])
    else:
        firsts = np.arange(-1, len(axis.categories) + 1)
    allowed = np.ones((len(firsts), rules), bool)
    for cluster, condition in conditions.items():
        allowed[:, cluster] = condition.holds(firsts)
    return _Stretches(firsts.astype(np.float64), _as_words(allowed))


def _as_words(flags: Flags) -> Ints:
    padded = np.pad(flags, [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)])
    return np.packbits(padded, axis=-1, bitorder="little").view("<i8")


@kernel
def _narrow(met: Ints, values: Floats, starts: Floats, allowed: Ints, places: Ints) -> None:
    """Clear each row's bits of the rules that do not allow its value. `places` come as zeros."""
    # All rows take each step of the halving together, so that none waits for its last comparison.
    left = len(starts) - 1
    while left > 1:
        half = left // 2
        for row in range(len(values)):
            places[row] += half * (starts[np.uint64(places[row] + half)] <= values[row])
        left -= half
    for row in range(len(values)):
        stretch = np.uint64(len(starts) - 1 if np.isnan(values[row]) else places[row])
        for word in range(met.shape[1]):
            met[row, word] &= allowed[stretch, word]


@kernel
def _tally(met: Ints, groups: Ints, counts: Ints) -> None:
    for row, group in enumerate(groups):
        for word in range(met.shape[1]):
            # Unsigned, or taking 1 from the top bit alone would overflow.
            bits = np.uint64(met[row, word])
            while bits:
                rule = 64 * word + lanes.first_lane(np.int64(bits))
                counts[0, rule] += 1
                counts[1, rule] += rule == group
                bits &= bits - np.uint64(1)
