"""`k: auto`: the number of clusters that Ward's tree of a sample speaks for."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dendrum.algorithms.algorithm import Outcome
from dendrum.algorithms.choosing.auto_k import choose_k
from dendrum.algorithms.choosing.judge import plain_tree
from dendrum.algorithms.choosing.samples import embedded
from dendrum.algorithms.choosing.sizes import judged_rows
from dendrum.algorithms.partitioning.sample_sizes import EMBEDDED_ROWS, tree_rows
from dendrum.arrays import NOISE, Flags
from dendrum.evaluation.sampling import sample_of
from dendrum.geometry.space import Space
from dendrum.runtime import progress
from dendrum.trees.partition import look_up, numbered
from dendrum.trees.suggestions import LEAST_SHARE

_MOST_REFITS = 3


def partitioned(space: Space, k: int | None, seed: int, fit: Callable[[int], Outcome], per_cluster: str) -> Outcome:
    """The outcome of `fit` at `k`, or at the k that `space`, or the sample that it is, speaks for.

    `fit` gives labels from 0 and `cluster_details`. Their entries `per_cluster` are listed in `details` too, in the
    order of the clusters' final numbers.
    """
    outcome = fit(k) if k else _with_best_k(space, seed, fit)
    assert outcome.labels is not None
    partition = numbered(outcome.labels)
    group_of = np.empty(partition.k + 1, dtype=np.int64)
    group_of[partition.labels] = outcome.labels
    listed = [outcome.cluster_details[group][per_cluster] for group in group_of[:-1].tolist()]
    return replace(outcome, details={f"{per_cluster}s": listed, **outcome.details})


def _with_best_k(space: Space, seed: int, fit: Callable[[int], Outcome]) -> Outcome:
    """Outliers can take centres for themselves. Those do not count, so k is raised until the others are enough."""
    with progress.part(0.0, 0.2):
        sample = _euclidean_sample(space, np.random.default_rng(seed))
        size = judged_rows(sample.values.shape[1], sample.metric)
        suggestions, details, warnings = choose_k(plain_tree(sample), sample.take, size, seed)
    wanted = k = suggestions[0].clusters
    with progress.part(0.2, 0.9):
        chosen = outcome = fit(k)
    for refits in range(_MOST_REFITS + 1):
        assert outcome.labels is not None
        is_small = np.bincount(outcome.labels) < math.ceil(LEAST_SHARE * len(outcome.labels))
        lacking = wanted - int(np.count_nonzero(~is_small))
        if lacking <= 0:
            chosen = _without_outliers(outcome, is_small, k)
            break
        k = max(k + lacking * 2**refits, suggestions[0].k)
        if refits == _MOST_REFITS or k > len(space.distinct.counts):
            break
        with progress.part(0.9, 1.0):
            outcome = fit(k)
    return replace(chosen, details=chosen.details | details, warnings=chosen.warnings + warnings)


def _without_outliers(outcome: Outcome, is_small: Flags, k: int) -> Outcome:
    assert outcome.labels is not None
    if not is_small.any():
        return outcome
    labels = look_up(np.where(is_small, NOISE, np.arange(len(is_small))).astype(np.int32), outcome.labels)
    count = np.count_nonzero(labels == NOISE)
    warning = (
        f"Groups of under {LEAST_SHARE:.1%} of the rows do not count toward k, so their rows ({count:,}) are outliers, "
        f"labelled as noise (-1). To keep them as clusters, ask for k = {k}."
    )
    return replace(outcome, labels=labels, warnings=[*outcome.warnings, warning])


def _euclidean_sample(space: Space, rng: np.random.Generator) -> Space:
    if space.has_coordinates:
        return Space.coordinates(space.values[sample_of(len(space), tree_rows(space.values.shape[1]), rng)])
    return embedded(space.take(sample_of(len(space), EMBEDDED_ROWS, rng)))
