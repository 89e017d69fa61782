"""The closest pair across clusters and the farthest pair within one: exact, without a look at all pairs.

How much a tree prunes here depends on the labels too: a ring has no short cut to its diameter. Each search therefore
tries a sample first, and gives None if the rest would pass its `budget`, in rough processor cycles.
"""

import math

import numpy as np

from dendrum.arrays import Floats, Ints, Labels
from dendrum.geometry.distances import finished
from dendrum.geometry.index import EVERYWHERE, Index, Walk, advance, build_index, descend, new_walk, root, to_children
from dendrum.geometry.search import STEP_COST, make_rules, nothing_found, search, walks_pay
from dendrum.geometry.space import Space
from dendrum.runtime import lanes
from dendrum.runtime.kernels import kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel, take_rows

#: About a second of one core.
BRIEF = 3e9
_SAMPLE_STEP = 128


def least_between(
    space: Space, labels: Labels | Ints, budget: float = math.inf, clearances: Floats | None = None
) -> float | None:
    """The least distance between two rows with different labels. There must be two labels.

    No two such rows may be nearer than the lesser of their `clearances`, which are reduced distances.
    """
    index = space.index
    rules, walking = make_rules(index, groups=labels[index.rows].astype(np.int64)), walks_pay(index)
    least, work = EVERYWHERE, 0
    clearances = np.zeros(len(space)) if clearances is None else clearances[index.rows]
    # Each sample's answer is the radius of the next, so that most rows stop near the root.
    for step in (32 * _SAMPLE_STEP, _SAMPLE_STEP, _SAMPLE_STEP, 1):
        if step == 1 and _cost(space, work * _SAMPLE_STEP) > budget:
            return None
        queries = np.flatnonzero(clearances <= least)[::step]
        found = nothing_found(len(queries), 1, least)
        work = search(index, rules, queries, found, walking=walking)
        least = found.costs.min()
    return float(finished(space.formula, np.array([least]), space.unit)[0])


def greatest_within(space: Space, labels: Labels | Ints, budget: float = math.inf) -> float | None:
    """The greatest distance between two rows with the same label. The space must have boxes."""
    order = np.argsort(labels, kind="stable")
    greatest = 0.0
    for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        if len(rows) == 1:
            continue
        index = build_index(take_rows(space.values, rows), space.formula)
        # The rows that are extreme in some column give a good bound before the others start.
        seeds = np.unique([index.points.argmin(axis=0), index.points.argmax(axis=0)])[:16]
        greatest, _ = _farthest(index, seeds, greatest, new_walk())
        sample = np.arange(0, len(rows), _SAMPLE_STEP)
        greatest, steps = _farthest(index, sample, greatest, new_walk())
        budget -= _cost(space, steps * STEP_COST * len(rows) / len(sample))
        if budget < 0:
            return None
        greatest = _diameter_above(index, greatest)
    return float(finished(space.formula, np.array([greatest]), space.unit)[0])


def _cost(space: Space, blocks: float) -> float:
    return blocks * (space.values.shape[1] + 6)


def _diameter_above(index: Index, known: float) -> float:
    """The reduced diameter of the index's points, or `known` if that is greater."""
    bounds = [known]

    def work(start: int, stop: int) -> None:
        bounds.append(_farthest(index, np.arange(start, stop), max(bounds), new_walk())[0])

    in_parallel(work, len(index.rows), 4096)
    return max(bounds)


@kernel
def _farthest(index: Index, slots: Ints, greatest: float, walk: Walk) -> tuple[float, int]:
    """A walk goes to the least bound first, so it runs on negated distances here. Also returns the steps taken."""
    steps = 0
    for slot in slots:
        depth, number = -1, root(index)
        while number >= 0:
            steps += 1
            vacant = lanes.load(index.vacant, number * WIDTH)
            negated = lanes.where_equal(vacant, 0.0, 0.0 - to_children(index, index.points, slot, number, True), np.inf)
            if number < len(index.blocks):
                greatest = max(greatest, -lanes.least(negated))
            else:
                depth = descend(walk, depth, number, lanes.where_less(negated, -greatest, negated, np.inf))
            depth, number, _ = advance(index, walk, depth, -greatest)
    return greatest, steps
