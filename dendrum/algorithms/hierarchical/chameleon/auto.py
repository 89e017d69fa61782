"""The `auto` variant: merge the basins of the density, the least separated pair first.

It keeps the paper's two questions, and answers them without a bisection:

- Relative interconnectivity: the weight of the seam between two clusters, over their *width*. A
  cluster's width is the weight of the seams that it grew across, so a long strip or a ring is no easier to cut than a
  short one, while a thin bridge is.
- Relative closeness: it falls where the seam is sparser than the sparser cluster (a valley), and where the two
  clusters differ in density (a step), as a dense group inside a sparse one does.

The separation is a soft threshold on the two, times a power of the size. Where there is no gap it stays low, so
three far rows can outrank the halves of a ring, while a chance gap around a few rows of noise cannot.
"""

from typing import NamedTuple

import numpy as np

from dendrum.algorithms.hierarchical.chameleon.basins import Seams, estimate_density, find_basins, find_seams
from dendrum.algorithms.hierarchical.chameleon.hierarchy import Hierarchy, Merge
from dendrum.arrays import Floats, Ints
from dendrum.geometry.neighbors import Neighbors
from dendrum.runtime import progress

#: A basin's width, as a multiple of its inner weight over the root of its rows.
_BASIN_WIDTH = 0.3
#: A merged cluster's width lies this far from the mean of its sides' widths toward the greater.
_WIDER_SIDE = 0.25
#: A seam is measured against the narrower side's width. Between sides of one size, the wider side has this much say,
#: or a thin arc would seem better joined to a blob that it grazes than to its own other half.
_WIDER_SAY = 0.6
_WIDTH_POWER = 1.1
#: What a difference in level takes off the logarithm of the closeness.
_VALLEY, _STEP = 1.4, 1.7
#: The gap at which two clusters begin to count as distinct, and how sharply they do.
_LEAST_GAP, _SHARPNESS = 1.0, 0.43
_SIZE_POWER = 0.4
#: By chance, large clusters are seldom more distinct than 1, and clusters of this many rows than 2.
_ROWS_TO_TELL = 15
#: A round makes one merge for every so many clusters, so the last merges are made one by one.
_CLUSTERS_PER_MERGE = 40


class _Clusters(NamedTuple):
    """By part. Only the entries of the part that stands for a cluster are kept up."""

    sizes: Floats
    level_sums: Floats
    widths: Floats


def build_hierarchy(neighbors: Neighbors, copies: Ints, partitions: int, alpha: float) -> Hierarchy:
    density = estimate_density(neighbors, copies)
    parts = find_basins(neighbors, density, partitions)
    with progress.part(0.1, 0.6):
        seams, inner_weights = find_seams(neighbors, density, parts)
    widths = 1 + _BASIN_WIDTH * inner_weights / np.sqrt(np.bincount(parts))
    sizes, level_sums = (np.bincount(parts, values).astype(np.float64) for values in (copies, copies * density.levels))
    clusters = _Clusters(sizes, level_sums, widths)
    with progress.part(0.6, 1.0):
        return Hierarchy(parts, _merge_all(clusters, seams, alpha))


def _judge(clusters: _Clusters, seams: Seams, alpha: float) -> Floats:
    """For each seam: the figures of a `Merge`."""
    sides = np.stack([seams.first, seams.second])
    sizes = clusters.sizes[sides]
    levels = clusters.level_sums[sides] / sizes
    valley = seams.weighted_levels / seams.weights - np.maximum(*levels)
    log_closeness = -_VALLEY * valley - _STEP * np.abs(levels[0] - levels[1])
    widths = clusters.widths[sides]
    narrower, balance = np.minimum(*widths), np.sqrt(np.minimum(*sizes) / np.maximum(*sizes))
    expected = narrower**_WIDTH_POWER * (np.maximum(*widths) / narrower) ** (_WIDER_SAY * balance)
    interconnectivity = seams.weights / expected
    gap = -np.log(interconnectivity) - alpha * log_closeness
    distinctness = np.logaddexp(0.0, np.maximum(_SHARPNESS * (gap - _LEAST_GAP), -100.0))
    size = 2 / (1 / sizes[0] + 1 / sizes[1])
    separation, over_chance = distinctness * size**_SIZE_POWER, distinctness / (1 + _ROWS_TO_TELL / size)
    return np.column_stack([separation, over_chance, interconnectivity, np.exp(np.minimum(log_closeness, 100.0))])


def _merge_all(clusters: _Clusters, seams: Seams, alpha: float) -> list[Merge]:
    count = len(clusters.sizes)
    merges: list[Merge] = []
    verdicts = _judge(clusters, seams, alpha)
    while len(verdicts):
        progress.report(len(merges) / count)
        wanted = min(max(1, (count - len(merges)) // _CLUSTERS_PER_MERGE), len(verdicts))
        separations = verdicts[:, 0]
        weakest = np.flatnonzero(separations <= np.partition(separations, wanted - 1)[wanted - 1])
        weakest = weakest[np.argsort(separations[weakest], kind="stable")[:wanted]]
        owners, changed = np.arange(count), np.zeros(count, dtype=bool)
        for seam in weakest.tolist():
            kept, absorbed = int(seams.first[seam]), int(seams.second[seam])
            if clusters.sizes[kept] < clusters.sizes[absorbed]:
                kept, absorbed = absorbed, kept
            # A verdict rests mostly on the smaller side, so it still holds once the larger side has grown.
            if not changed[absorbed] and owners[kept] == kept:
                _absorb(clusters, kept, absorbed, seams.weights[seam])
                owners[absorbed], changed[kept], changed[absorbed] = kept, True, True
                merges.append(Merge(kept, absorbed, *verdicts[seam].tolist()))

        stale = changed[seams.first] | changed[seams.second]
        renewed = seams.take(stale)
        renewed = renewed._replace(first=owners[renewed.first], second=owners[renewed.second])
        renewed = renewed.take(renewed.first != renewed.second).summed(count)
        fresh = np.flatnonzero(~stale)
        seams = Seams._make(map(np.concatenate, zip(seams.take(fresh), renewed, strict=True)))
        verdicts = np.concatenate([verdicts.take(fresh, axis=0), _judge(clusters, renewed, alpha)])
    return merges


def _absorb(clusters: _Clusters, kept: int, absorbed: int, seam_weight: float) -> None:
    sizes, level_sums, widths = clusters
    size = sizes[kept] + sizes[absorbed]
    mean_width = (sizes[kept] * widths[kept] + sizes[absorbed] * widths[absorbed]) / size
    width = mean_width + _WIDER_SIDE * (max(widths[kept], widths[absorbed]) - mean_width)
    sizes[kept], widths[kept] = size, max(width, seam_weight)
    level_sums[kept] += level_sums[absorbed]
