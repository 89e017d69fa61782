"""Which cuts of the tree `k: auto` should prefer."""

import math

import numpy as np

from dendrum.algorithms.hierarchical.chameleon.hierarchy import Hierarchy
from dendrum.arrays import Flags, Floats, Ints
from dendrum.trees.suggestions import LEAST_SHARE, MOST_PILES, gap_weight

#: The most that one merge can say for or against its undoing, and the most that a run of them can say against.
_ONE_VOTE, _MOST_AGAINST = 0.3, 0.8
#: A branch of strays has under `LEAST_SHARE` of the rows, within these bounds.
_STRAY_ROWS = (3, 20)


def score_cuts(hierarchy: Hierarchy, linkage: Floats, part_sizes: Ints) -> Floats:
    """For each merge, and then each join of the graph's pieces, the score of the cut just before it.

    A good cut undoes merges that are more distinct than chance, and all of them stand out from those that it keeps.
    """
    merges, rows = hierarchy.merges[::-1], len(hierarchy.parts)
    joins, scores = len(linkage) - len(merges), np.full(len(linkage), -math.inf)
    if hierarchy.accepted is not None:
        scores[hierarchy.accepted : hierarchy.accepted + 1] = 1.0
        return scores
    if len(part_sizes) == rows <= min(MOST_PILES, part_sizes.sum() / 2):
        scores[:1] = 1.0
        return scores

    # From here on, arrays run from the root down.
    strays = _sheds_strays(linkage, part_sizes)[::-1]
    separations = np.array([merge.separation for merge in merges])
    separations = np.append(np.full(joins, separations.max(initial=1.0)), separations)
    strongest_kept = np.append(np.maximum.accumulate(np.where(strays, 0.0, separations)[::-1])[::-1], 0.0)[1:]
    ratios = np.minimum.accumulate(separations) / np.where(strongest_kept > 0, strongest_kept, math.inf)
    gaps = np.log(np.maximum(ratios, 1.0))

    votes = np.append(np.full(joins, math.inf), np.log([merge.over_chance for merge in merges]))
    support = np.cumsum(np.where(strays, 0.0, votes.clip(-_ONE_VOTE, _ONE_VOTE)))
    # Many groups that all overlap have no merge above chance, and yet a clear gap below the last of them.
    support = np.maximum(support, np.maximum.accumulate(support) - _MOST_AGAINST)

    # Among the first merges of small parts, gaps come by chance.
    judged = max(joins, min(int(2 * math.sqrt(rows)), 2 * len(scores) // 3), 1)
    scores[:judged] = (gaps * gap_weight(np.arange(len(scores)) + 2, rows) + support)[:judged]
    if not strays[:judged].all():
        scores[strays] = -math.inf
    return scores[::-1].copy()


def _sheds_strays(linkage: Floats, part_sizes: Ints) -> Flags:
    """For each merge, whether one side is too small to say anything about the number of clusters."""
    sides, sizes = linkage[:, :2].astype(np.int64), part_sizes.tolist()
    for first, second in sides.tolist():
        sizes.append(sizes[first] + sizes[second])
    return np.array(sizes)[sides].min(axis=1) < np.clip(LEAST_SHARE * part_sizes.sum(), *_STRAY_ROWS)
