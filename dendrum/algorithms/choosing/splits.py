"""Whether two groups of rows are clearly two, however close they lie beside the table's other groups."""

import numpy as np

from dendrum.algorithms.choosing.samples import stepped_columns
from dendrum.arrays import Floats

#: Halving one bell curve leaves means this many standard deviations apart, and halving an even spread this many.
_HALVED_BELL, _HALVED_SPREAD = 2.7, 3.5
_LEAST_ROWS = 10
#: The share of the margins for luck that is kept where other evidence speaks for the split too.
_CAUTION_IF_BACKED = 0.3


def are_clearly_apart(first: Floats, second: Floats, is_backed: bool = False) -> bool:
    """Along Fisher's discriminant, in the columns that are measurements there."""
    caution = _CAUTION_IF_BACKED if is_backed else 1.0
    rows = min(len(first), len(second))
    if rows < _LEAST_ROWS:
        return False
    measured = ~stepped_columns(np.concatenate([first, second]))
    if not 0 < np.count_nonzero(measured) < rows:
        return False
    first, second = first[:, measured], second[:, measured]
    deviations = np.concatenate([first - first.mean(axis=0), second - second.mean(axis=0)])
    # With few rows a column, some direction parts any two groups. So the covariance is shrunk, and the bar is raised.
    freedom = first.shape[1] * (1 / len(first) + 1 / len(second)) / 4
    covariance = deviations.T @ deviations / len(deviations)
    covariance[np.diag_indices_from(covariance)] += freedom * covariance.diagonal().mean() + 1e-200
    direction = np.linalg.solve(covariance, second.mean(axis=0) - first.mean(axis=0))
    ours, theirs = first @ direction, second @ direction
    luck = caution / np.sqrt(rows)
    bar = max(_HALVED_BELL + 4 * np.sqrt(freedom) + 3 * luck, _HALVED_SPREAD + 2.5 * luck)
    apart = theirs.mean() - ours.mean() > bar * (ours.std() + theirs.std()) / 2
    # The halves of a ring lie apart along one direction too.
    return bool(apart) and _has_valley(ours, theirs, caution) and not _is_hollow(first) and not _is_hollow(second)


def _has_valley(ours: Floats, theirs: Floats, caution: float) -> bool:
    """Whether the thinnest stretch between the two means holds fewer rows than luck would leave of an even spread."""
    places = (np.concatenate([ours, theirs]) - ours.mean()) / (theirs.mean() - ours.mean())
    first, *between, second = (np.count_nonzero(np.abs(places - at) < 1 / 6) for at in (0, 1 / 3, 1 / 2, 2 / 3, 1))
    if_even = (first + second) / 2
    return bool(min(between) < if_even - 3 * caution * np.sqrt(if_even))


def _is_hollow(points: Floats) -> bool:
    """Whether the mean lies further from the rows than they lie from each other."""
    probes = points[:: len(points) // 32 + 1]
    spacing = np.median([np.partition(np.linalg.norm(points - probe, axis=1), 4)[4] for probe in probes])
    return bool(np.linalg.norm(points - points.mean(axis=0), axis=1).min() > 2 * spacing)
