"""Samples of rows, plain or by cluster, and the estimates that follow from them."""

from typing import NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints, Labels


def independent_generator(seed: int = 0) -> np.random.Generator:
    """For draws by row. A table made with `default_rng(seed)` itself would have its own values decide its sample."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(0xD3D,)))


def sample_of(rows: int, size: int, rng: np.random.Generator | int) -> Ints:
    """Rising row numbers: all of them, if there are no more than `size`. `rng` may be a seed."""
    return np.arange(rows) if rows <= size else np.sort(np.random.default_rng(rng).choice(rows, size, replace=False))


class GroupSample(NamedTuple):
    #: Rising.
    rows: Ints
    groups: Labels
    #: How many of its group's rows each stands for.
    weights: Floats

    def members(self) -> list[Ints]:
        """Each group's places in the sample."""
        return np.split(np.argsort(self.groups, kind="stable"), np.cumsum(np.bincount(self.groups))[:-1])

    def mean(self, values: Floats) -> tuple[float, float]:
        """The unbiased estimate of the mean over all rows, and its standard error. Every group must have rows."""
        taken, sizes = np.bincount(self.groups), np.bincount(self.groups, self.weights)
        means = np.bincount(self.groups, values) / taken
        variances = np.bincount(self.groups, (values - means[self.groups]) ** 2) / np.maximum(taken - 1, 1)
        shares = sizes / sizes.sum()
        variance = np.sum(shares**2 * variances / taken * (1 - taken / sizes))
        return float(np.sum(shares * means)), float(np.sqrt(variance))


def sample_as_one_group(rows: int, count: int, seed: int) -> GroupSample:
    chosen = sample_of(rows, count, seed)
    return GroupSample(chosen, np.zeros(len(chosen), np.int32), np.full(len(chosen), rows / len(chosen)))


def sample_groups(groups: Labels, count: int, least: int, seed: int = 0) -> GroupSample:
    """About `count` rows in proportion to the groups' sizes, and `least` of each. A negative group is passed over."""
    rows = np.flatnonzero(groups >= 0)
    held = groups[rows]
    sizes = np.bincount(held)
    quotas = np.minimum(np.maximum(count * sizes // len(rows), least), sizes)
    if (quotas < sizes).any():
        # Chance thins the rows to a few more than are needed, so that only those are shuffled and sorted.
        generator, chances = independent_generator(seed), (1.2 * quotas + 40) / np.maximum(sizes, 1)
        rows = generator.permutation(rows[generator.random(len(rows)) < chances[held]])
        rows = rows[np.argsort(groups[rows], kind="stable")]
        held = groups[rows]
        rows = np.sort(rows[np.arange(len(rows)) - np.searchsorted(held, held) < quotas[held]])
        held = groups[rows]
    return GroupSample(rows, held, sizes[held] / np.bincount(held)[held])
