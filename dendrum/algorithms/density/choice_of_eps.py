"""The default `eps` of DBSCAN and OPTICS: the knee of the k-distance curve, or less if that joins groups that touch."""

from typing import Any, NamedTuple

import numpy as np

from dendrum.algorithms.density import curves
from dendrum.algorithms.density.modes import Modes, find_modes
from dendrum.algorithms.density.parameters import spacing_of_copies
from dendrum.algorithms.density.piles import Piles
from dendrum.algorithms.density.regions import DenseRegions, dense_regions
from dendrum.arrays import NOISE, Floats, Labels
from dendrum.evaluation.contingency import Contingency
from dendrum.evaluation.external import adjusted_rand
from dendrum.runtime import progress

#: The shares of the knee's core rows that the trials keep core.
_CORE_SHARES = np.linspace(0.94, 0.34, 11)
#: A lower radius makes more noise, so it must agree with the modes better by this much.
_CLEAR_GAIN = 0.05


class Cut(NamedTuple):
    eps: float
    regions: DenseRegions
    details: dict[str, Any]


def cut_at_eps(piles: Piles, eps: float | None, min_points: int, seed: int, most: float = np.inf) -> Cut:
    """DBSCAN at the given `eps`, or else at a chosen one of at `most` that."""
    # A choice is made on the distinct rows, so that one much repeated row cannot pull it to 0.
    rows = np.arange(len(piles.space)) if eps is None else piles.of_row
    with progress.part(0.0, 0.1):
        # With one point every row is core, and what matters is the way to its nearest other row.
        rank = min(max(min_points, 2), len(piles.of_row))
        distances = curves.k_distances(piles.space, rank, rows, seed, counts=piles.counts)
    details = {"k_distances": curves.rising_curve(distances, "distance", len(rows))}
    if eps is not None:
        with progress.part(0.1, 1.0):
            return Cut(eps, dense_regions(piles, eps, min_points), details)

    with progress.part(0.1, 0.15):
        least, modes = spacing_of_copies(piles, seed), find_modes(piles, seed)
    knee = min(max(curves.knee(distances) * curves.PAST_THE_RIM, least), most)
    with progress.part(0.15, 0.7 if modes else 1.0):
        at_knee = Cut(knee, dense_regions(piles, knee, min_points), details)
    if modes is None:
        return at_knee
    lower = np.quantile(distances, _CORE_SHARES * np.mean(distances <= knee), method="lower") * curves.PAST_THE_RIM
    with progress.part(0.7, 1.0):
        return _lowered(piles, at_knee, np.unique(lower[(least <= lower) & (lower < knee)])[::-1], min_points, modes)


def _lowered(piles: Piles, at_knee: Cut, radii: Floats, min_points: int, modes: Modes) -> Cut:
    """The cut that agrees best with the modes, among the knee's and those at the falling `radii`."""
    best = cut = at_knee
    tried, agreements = [cut.eps], [_agreement(modes, cut.regions.labels[modes.piles])]
    to_beat = agreements[0] + _CLEAR_GAIN
    for done, eps in enumerate(radii.tolist()):
        if _best_below(modes, cut.regions.labels[modes.piles]) <= to_beat:
            break
        with progress.part(0.7 * done / len(radii), 0.7 * (done + 1) / len(radii)):
            # Most of a run goes into counting neighbours past `min_points`, which a trial does not need.
            cut = cut._replace(eps=eps, regions=dense_regions(piles, eps, min_points, most_counted=2))
        tried.append(eps)
        agreements.append(_agreement(modes, cut.regions.labels[modes.piles]))
        if agreements[-1] > to_beat:
            best, to_beat = cut, agreements[-1]
    if best is not at_knee:
        with progress.part(0.7, 1.0):
            best = best._replace(regions=dense_regions(piles, best.eps, min_points))
    return best._replace(details=best.details | {"eps_trials": {"eps": tried, "agreement": agreements}})


def _agreement(modes: Modes, labels: Labels) -> float:
    """Each row of noise stands alone, or a group that is all noise would pass for found."""
    apart = np.where(labels == NOISE, labels.max() + 1 + np.arange(len(labels), dtype=np.int32), labels)
    return float(adjusted_rand(Contingency.of(modes.groups, apart))["value"])


def _best_below(modes: Modes, labels: Labels) -> float:
    """A lower radius only parts clusters and adds noise. At best it parts them just where the modes do."""
    parted = np.unique(labels.astype(np.int64) * len(labels) + modes.groups, return_inverse=True)[1]
    return _agreement(modes, np.where(labels == NOISE, NOISE, parted).astype(np.int32))
