"""The few conditions that best tell a cluster from the other rows of a sample.

Conditions are added one at a time, and the earlier ones are then fitted again, since they may now be looser. At last
each gets round bounds.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dendrum.arrays import Floats, Ints
from dendrum.evaluation.sampling import GroupSample
from dendrum.interpretation.conditions import Among, Axis, Condition, Range, roundest
from dendrum.interpretation.rule_fitting import Binned, Draft, Trials, best_condition, starts_of_run

#: A cluster may have one more condition for each of these multiples of its rows that the table has.
_USUAL_CONDITIONS, _CROWDS = 3, (50, 150, 450)
_FEW_BINS, _MOST_BINS = 200, 1024
#: A cluster is tiny among so many times its rows.
_CROWDED = 20
#: The F1 that one more condition, or one more end of a range, must bring, and what a rounder number may cost.
_WORTH_A_CONDITION, _WORTH_AN_END, _WORTH_A_DIGIT = 0.015, 0.005, 0.002


class _Bins(NamedTuple):
    of_row: Ints
    #: The least and the greatest value in each.
    lows: Floats
    highs: Floats


class RuleSearch:
    def __init__(self, frame: pl.DataFrame, sample: GroupSample, axes: Sequence[Axis]) -> None:
        self._axes, self._rows = axes, float(sample.weights.sum())
        self._numbers = {axis: number for number, axis in enumerate(axes)}
        # Fine bins would fit the few sampled rows of each of many clusters, and not the cluster.
        is_thin = len(sample.rows) < min(self._rows, 100 * (sample.groups.max() + 1))
        bin_of_row, self._ends = np.empty((len(axes), frame.height), np.int32), []
        for axis, of_row in zip(axes, bin_of_row, strict=True):
            of_row[:], *ends = _bins_of(axis, frame, _FEW_BINS if is_thin else _MOST_BINS)
            self._ends.append(ends)
        bins = np.array([len(lows) for lows, _ in self._ends], np.int64)
        room = bins.max(initial=0) + 1
        self._binned = Binned(
            bin_of_row.T.copy(),
            np.argsort(bin_of_row, axis=1).astype(np.int32),
            np.array([np.bincount(of_row + 1, minlength=room + 1).cumsum() for of_row in bin_of_row]),
            np.array([np.bincount(of_row, sample.weights, room) for of_row in bin_of_row]),
            bins,
            np.array([axis.categories is None for axis in axes]),
            sample.weights,
        )

    def find(self, members: Ints, axes: Sequence[Axis]) -> list[Condition]:
        if not len(members) or not axes:
            return []
        size = hits = float(self._binned.weights[members].sum())
        matched, most = self._rows, _USUAL_CONDITIONS + sum(self._rows > crowd * size for crowd in _CROWDS)
        unused, room = [self._numbers[axis] for axis in axes], self._binned.totals.shape[1]
        rule = Draft(np.full(min(most, len(axes)), -1), np.zeros((most, room), bool))
        shape, candidates = (len(axes), room), np.empty_like(self._binned.rows[0])
        trials = Trials(np.empty(shape), np.empty(shape), np.zeros(shape, bool), candidates)

        def fit(place: int, tried: list[int], size: float, least: float = 0.0) -> tuple[float, float] | None:
            """Put the best condition in that place, if its F1 is over `least`. Returns its hits and matches."""
            before, rule.axes[place] = rule.axes[place], -1
            best, hits, matched = best_condition(self._binned, rule, members, size, np.array(tried), trials)
            if best < 0 or _f1(hits, matched, size) <= least:
                rule.axes[place] = before
                return None
            rule.axes[place], bins = tried[best], self._binned.bins[tried[best]]
            rule.allowed[place, :bins] = trials.chosen[best, :bins]
            return hits, matched

        for place in range(len(rule.axes)):
            # One condition cannot set a tiny cluster apart, and would chase a few of its rows. So coverage counts for
            # more until the last, and each condition does its part of the narrowing.
            crowding, left = matched / size, len(rule.axes) - place
            stressed = size * crowding ** (1 - 1 / left) if crowding > _CROWDED or left > _USUAL_CONDITIONS else size
            # A large cluster gets a rule even if "all rows" would score as well.
            least = _f1(hits, matched, stressed) * (1 + _WORTH_A_CONDITION) if place or 2 * size < matched else 0.0
            if _f1(hits, matched, size) >= 1 - _WORTH_A_CONDITION or not (found := fit(place, unused, stressed, least)):
                break
            hits, matched = found
            unused.remove(rule.axes[place])
            for earlier in range(place if stressed == size and place < _USUAL_CONDITIONS else 0):
                hits, matched = fit(earlier, [rule.axes[earlier]], size) or (hits, matched)

        conditions = []
        for place in np.flatnonzero(rule.axes >= 0).tolist():
            if found := fit(place, [rule.axes[place]], size):
                conditions.append(self._rounded(rule, place, trials, size, _f1(*found, size)))
            else:
                # The others have made it needless.
                rule.axes[place] = -1
        return conditions

    def _rounded(self, rule: Draft, place: int, trials: Trials, size: float, score: float) -> Condition:
        """The condition that was fitted last. The draft is brought into line with it."""
        axis, (lows, highs) = self._axes[rule.axes[place]], self._ends[rule.axes[place]]
        if axis.categories is not None:
            return Among(axis, rule.allowed[place, : len(lows) + 1].copy())

        def bound(last: int, end: int, nears: Floats, fars: Floats, step: int) -> tuple[float, float]:
            inner, outer, loss = starts_of_run(trials, last, end, size, _WORTH_A_DIGIT)
            if inner == end:
                return float(nears[end]), 0.0
            return roundest(float(fars[end if outer == end else outer + step]), float(nears[inner])), loss

        first, last = rule.allowed[place].nonzero()[0][[0, -1]].tolist()
        (low, low_loss), (high, high_loss) = (
            bound(last, 0, lows, highs, -1),
            bound(first, len(lows) - 1, highs, lows, 1),
        )
        if min(low_loss, high_loss) < _WORTH_AN_END * score:
            low, high = (-np.inf, high) if low_loss <= high_loss else (low, np.inf)
        rule.allowed[place, : len(lows)] = (lows >= low) & (highs <= high)
        return Range(axis, low, high)


def _bins_of(axis: Axis, frame: pl.DataFrame, most: int) -> _Bins:
    values = axis.read(frame)
    if axis.categories is not None:
        codes = np.arange(len(axis.categories), dtype=np.float64)
        return _Bins(values % (len(codes) + 1), codes, codes)
    known = np.sort(values[~np.isnan(values)])
    lows = np.unique(known if len(known) else [0.0])
    if len(lows) > most:
        lows = np.unique(known[:: len(known) // most])
    highs = known[np.append(np.searchsorted(known, lows[1:]), len(known)) - 1] if len(known) else lows
    return _Bins(np.where(np.isnan(values), len(lows), np.searchsorted(lows, values, "right") - 1), lows, highs)


def _f1(hits: float, matched: float, size: float) -> float:
    return 2 * hits / (matched + size)
