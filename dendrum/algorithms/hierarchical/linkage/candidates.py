"""The books of the engines that merge one pair at a time. Time is counted in merges."""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.linkage.rules import Rule, merged_mass
from dendrum.arrays import Floats, Ints
from dendrum.runtime.kernels import inlined

#: Costs this close count as tied. Otherwise, where all are equal but for rounding, every merge makes all search again.
TIE = 1 + 1e-14


class Candidates(NamedTuple):
    #: By cluster: its nearest at its last search, and that cost. If the partner has changed, the cost is a lower bound.
    costs: Floats
    partners: Ints
    #: When it last searched, and when it last took part in a merge.
    searched: Ints
    changed: Ints


class Log(NamedTuple):
    """By merge: the cluster whose number stays, the other, the cost, both masses before it, and the other's share."""

    kept: Ints
    gone: Ints
    costs: Floats
    kept_masses: Floats
    gone_masses: Floats
    shares: Floats


def new_candidates(costs: Floats, partners: Ints) -> Candidates:
    """A partner of -1 is not known yet."""
    return Candidates(costs, partners, np.where(partners < 0, -1, 0), np.zeros_like(partners))


def nearest_of(candidates: Candidates, living: Ints) -> tuple[Floats, Ints]:
    """The costs of the clusters that are left, and their partners' places among them, or -1 where those are stale."""
    numbers = np.full(len(candidates.partners), -1)
    numbers[living] = np.arange(len(living))
    partners = candidates.partners[living]
    stale = candidates.changed[partners] > candidates.searched[living]
    return candidates.costs[living], np.where(stale, -1, numbers[partners])


def new_log(merges: int) -> Log:
    return Log(*np.empty((2, merges), np.int64), *np.empty((4, merges)))


@inlined
def is_stale(candidates: Candidates, cluster: int) -> bool:
    return candidates.changed[candidates.partners[cluster]] > candidates.searched[cluster]


@inlined
def record(rule: Rule, candidates: Candidates, masses: Floats, log: Log, merge: int, kept: int) -> None:
    """Note that a cluster absorbs its partner."""
    gone = candidates.partners[kept]
    log.kept[merge], log.gone[merge], log.costs[merge] = kept, gone, candidates.costs[kept]
    log.kept_masses[merge], log.gone_masses[merge] = masses[kept], masses[gone]
    log.shares[merge] = masses[gone] / (masses[kept] + masses[gone])
    masses[kept] = merged_mass(rule, masses[kept], masses[gone])
    candidates.changed[kept] = candidates.changed[gone] = merge + 1
