"""The best condition to add to a rule, on a sample whose values are sorted into bins.

A condition is a choice among the bins of one axis. Best is by F1, the harmonic mean of precision and coverage.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dendrum.arrays import Flags, Floats, Ints
from dendrum.runtime.kernels import inlined, kernel

_MOST_LISTED = 4


class Binned(NamedTuple):
    #: [row, axis]. The bin past an axis's last is for missing values, and no condition allows it.
    bin_of_row: NDArray[np.int32]
    #: For each axis, the rows by bin, where each bin's begin, and each bin's weight.
    rows: NDArray[np.int32]
    starts: Ints
    totals: Floats
    #: By axis.
    bins: Ints
    is_ordered: Flags
    weights: Floats


class Draft(NamedTuple):
    """A rule. A place whose axis is -1 holds no condition."""

    axes: Ints
    #: [place, bin]
    allowed: Flags


class Trials(NamedTuple):
    """[tried axis, bin]: the weight that meets the rule, of the cluster and of all rows, and the best bins."""

    hits: Floats
    totals: Floats
    chosen: Flags
    #: Room for all rows of the sample.
    candidates: NDArray[np.int32]


@inlined
def _add_those_that_meet(
    binned: Binned, rule: Draft, known: int, rows: NDArray[np.int32], axes: Ints, sums: Floats
) -> None:
    """The rows already meet the condition in the place `known`. They are overwritten."""
    count = np.uint64(len(rows))
    # One condition at a time and with no branch, since whether a row meets it cannot be predicted.
    for place in range(len(rule.axes)):
        if rule.axes[place] >= 0 and place != known:
            axis, kept = np.uint64(rule.axes[place]), np.uint64(0)
            for at in range(count):
                row = rows[kept] = rows[at]
                kept += np.uint64(rule.allowed[place, np.uint32(binned.bin_of_row[np.uint32(row), axis])])
            count = kept
    for at in range(count):
        row = rows[at]
        for trial in range(len(axes)):
            bin = binned.bin_of_row[np.uint32(row), np.uint64(axes[trial])]
            sums[trial, np.uint32(bin)] += binned.weights[np.uint32(row)]


@inlined
def _tally(binned: Binned, rule: Draft, members: Ints, axes: Ints, trials: Trials) -> None:
    """Only the rows that meet the narrowest condition are looked at."""
    narrowest, fewest = -1, len(binned.weights) + 1
    for place in range(len(rule.axes)):
        axis = rule.axes[place]
        if axis >= 0:
            count = 0
            for bin in range(binned.bins[axis]):
                count += rule.allowed[place, bin] * (binned.starts[axis, bin + 1] - binned.starts[axis, bin])
            if count < fewest:
                narrowest, fewest = place, count
    for trial in range(len(axes)):
        for bin in range(binned.bins[axes[trial]] + 1):
            trials.hits[trial, bin] = 0.0
            trials.totals[trial, bin] = binned.totals[axes[trial], bin] if narrowest < 0 else 0.0
    for at, row in enumerate(members):
        trials.candidates[at] = row
    _add_those_that_meet(binned, rule, -1, trials.candidates[: len(members)], axes, trials.hits)
    if narrowest >= 0:
        axis, count = rule.axes[narrowest], 0
        for bin in range(binned.bins[axis]):
            if rule.allowed[narrowest, bin]:
                for row in binned.rows[axis, binned.starts[axis, bin] : binned.starts[axis, bin + 1]]:
                    trials.candidates[np.uint64(count)], count = row, count + 1
        _add_those_that_meet(binned, rule, narrowest, trials.candidates[:count], axes, trials.totals)


@inlined
def _gain(trials: Trials, trial: int, bin: int, score: float) -> float:
    return 2 * trials.hits[trial, bin] - score * trials.totals[trial, bin]


@inlined
def _choose_run(trials: Trials, trial: int, bins: int, score: float) -> None:
    best, first, last, running, start = 0.0, 0, -1, 0.0, 0
    for bin in range(bins):
        if running <= 0:
            running, start = 0.0, bin
        running += _gain(trials, trial, bin, score)
        if running > best:
            best, first, last = running, start, bin
    for bin in range(bins):
        trials.chosen[trial, bin] = first <= bin <= last


@inlined
def _choose_few(trials: Trials, trial: int, bins: int, score: float, taking: bool) -> float:
    """Take the few bins that gain most, or leave out the few that lose most. Returns the gain."""
    sign, gain = 1.0 if taking else -1.0, 0.0
    for bin in range(bins):
        trials.chosen[trial, bin] = not taking
    for _ in range(_MOST_LISTED):
        best, greatest = -1, 0.0
        for bin in range(bins):
            if trials.chosen[trial, bin] != taking and sign * _gain(trials, trial, bin, score) > greatest:
                best, greatest = bin, sign * _gain(trials, trial, bin, score)
        if best >= 0:
            trials.chosen[trial, best] = taking
    for bin in range(bins):
        gain += trials.chosen[trial, bin] * _gain(trials, trial, bin, score)
    return gain


@inlined
def _weights(trials: Trials, trial: int, bins: int, of_all: bool) -> tuple[float, float]:
    hits = matched = 0.0
    for bin in range(bins):
        if of_all or trials.chosen[trial, bin]:
            hits, matched = hits + trials.hits[trial, bin], matched + trials.totals[trial, bin]
    return hits, matched


@kernel
def best_condition(
    binned: Binned, rule: Draft, members: Ints, size: float, axes: Ints, trials: Trials
) -> tuple[int, float, float]:
    """Its place among `axes`, or -1 if none narrows the rule; and the weights of the hits and of all matches."""
    _tally(binned, rule, members, axes, trials)
    best, best_score = (-1, 0.0, 0.0), 0.0
    for trial in range(len(axes)):
        bins = binned.bins[axes[trial]]
        hits, matched = _weights(trials, trial, bins, True)
        everything, score, before = matched, 2 * hits / (matched + size), -1.0
        # For a given F1 the best bins are plain to see, and they give a higher F1: Dinkelbach's method.
        while score > before + 1e-3 * score:
            if binned.is_ordered[axes[trial]]:
                _choose_run(trials, trial, bins, score)
            elif _choose_few(trials, trial, bins, score, True) * (1 + 1e-9) >= _choose_few(
                trials, trial, bins, score, False
            ):
                _choose_few(trials, trial, bins, score, True)
            hits, matched = _weights(trials, trial, bins, False)
            before, score = score, 2 * hits / (matched + size)
        if matched < everything and score > best_score:
            best, best_score = (trial, hits, matched), score
    return best


@kernel
def starts_of_run(trials: Trials, last: int, end: int, size: float, tolerance: float) -> tuple[int, int, float]:
    """Where the first trial's run can start if it ends at `last`, going outwards as far as the bin `end`.

    Returns the innermost and the outermost start that are within `tolerance` of the best F1, and what that F1 would
    lose if the run went all the way.
    """
    step = 1 if end >= last else -1
    best, best_score, score, hits, matched = last, 0.0, 0.0, 0.0, size
    for bin in range(last, end + step, step):
        hits, matched = hits + trials.hits[0, bin], matched + trials.totals[0, bin]
        score = 2 * hits / matched
        if score >= best_score:
            best, best_score = bin, score
    inner, outer, hits, matched = last, end, 0.0, size
    for bin in range(last, end + step, step):
        hits, matched = hits + trials.hits[0, bin], matched + trials.totals[0, bin]
        if 2 * hits / matched < best_score * (1 - tolerance):
            if (best - bin) * step < 0:
                outer = bin - step
                break
            inner = bin + step
    return inner, outer, best_score - score
