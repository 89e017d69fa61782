"""Which cuts a tree speaks for: those where the splits that are made are much stronger than the splits that remain."""

import math
from typing import Any, NamedTuple

import numpy as np

from dendrum.arrays import Floats, Ints
from dendrum.trees.cut_rule import clusters_by_splits

#: A cluster with a smaller share of the rows is a group of outliers.
LEAST_SHARE = 0.005
#: From this many rows up, splitting off one row is no sign of groups.
_ROWS_WITH_STRAYS = 20
#: With no more distinct rows than this, each *pile* of copies may be a cluster. More are a grid of measurements.
MOST_PILES = 10


class Suggestion(NamedTuple):
    #: The k to ask for. It counts the groups of outliers, unless the tree's own rule makes noise of them.
    k: int
    score: float
    #: The clusters of that cut that have `least_size` rows or more.
    clusters: int
    least_size: int

    def to_json(self) -> dict[str, Any]:
        return {"k": self.k, "score": self.score, "clusters": self.clusters}


def best_scored(ks: Ints, scores: Floats, least_size: int) -> list[Suggestion]:
    """The best of the cuts at `ks`, by a score that the method gave. A score that is not finite rules its cut out."""
    finite = np.flatnonzero(np.isfinite(scores))
    best = finite[np.argsort(-scores[finite], kind="stable")]
    listed = [(int(ks[place]), float(scores[place])) for place in best] or [(int(ks[0]), 0.0)]
    return [Suggestion(k, score, k, least_size) for k, score in listed]


def suggest(heights: Floats, first_rows: Ints, second_rows: Ints, size_weighted: bool) -> list[Suggestion]:
    """The best cuts, best first. The arrays give each split's height and the rows on its sides, from the root down."""
    if not heights.any():
        return [Suggestion(1, 0.0, 1, 1)]
    rows = int(first_rows[0] + second_rows[0])
    least_size = math.ceil(LEAST_SHARE * rows)
    splits = np.flatnonzero(np.minimum(first_rows, second_rows) >= max(least_size, 1 + (rows >= _ROWS_WITH_STRAYS)))
    if len(splits) == 0:
        least_size, splits = 1, np.arange(len(heights))
    splits = splits[: int(2 * math.sqrt(rows))]
    scores, clusters = _gap_scores(heights, first_rows, second_rows, size_weighted, splits, least_size)
    best = np.argsort(-scores, kind="stable")
    return [Suggestion(int(splits[i]) + 2, float(scores[i]), int(clusters[i]), least_size) for i in best]


def score_cuts(
    heights: Floats, first_rows: Ints, second_rows: Ints, size_weighted: bool, undone: Ints, least_size: int
) -> Floats:
    """As `suggest`, for the cuts that a tree's own rule allows: those that undo these rising numbers of merges."""
    scores = np.full(len(undone), -np.inf)
    judged = np.flatnonzero(undone)[: int(2 * math.sqrt(first_rows[0] + second_rows[0]))]
    if heights.any():
        scores[judged], _ = _gap_scores(heights, first_rows, second_rows, size_weighted, undone[judged] - 1, least_size)
    return scores


def _gap_scores(
    heights: Floats, first_rows: Ints, second_rows: Ints, size_weighted: bool, splits: Ints, least_size: int
) -> tuple[Floats, Ints]:
    """The score and the number of clusters of the cut that ends with each of `splits`."""
    rows, smaller_sides = int(first_rows[0] + second_rows[0]), np.minimum(first_rows, second_rows)
    strengths = heights / heights.max()
    if not size_weighted:
        # A split of many rows from many says more than one of the same height that trims an edge.
        strengths = strengths * np.sqrt(np.sqrt(first_rows * second_rows / (first_rows + second_rows)))
    weakest_made = np.minimum.accumulate(strengths[splits])

    # What remains is judged by smaller splits too: were it not, the end of the splits that count would look like a
    # gap. Only those that shed a few strays are passed over.
    telling = np.union1d(np.flatnonzero(4 * smaller_sides >= least_size)[: 100 * len(splits)], splits)
    strongest_left = np.append(np.maximum.accumulate(strengths[telling][::-1])[::-1], [0.0, 0.0])
    following = np.searchsorted(telling, splits, side="right")
    next_split, second_next = strongest_left[following], strongest_left[following + 1]
    remaining = np.sqrt(next_split * np.where(second_next > 0, second_next, next_split))

    made = slice(splits[-1] + 1)
    clusters = clusters_by_splits(rows, first_rows[made], second_rows[made], least_size)[splits + 1]

    # Where nothing remains to be split, there is no ratio to take. A few piles of copies count as a gap of two.
    piles = (clusters <= MOST_PILES) & (2 * clusters <= rows)
    gaps = np.where(piles, 2.0, 1.0)
    np.divide(weakest_made, remaining, out=gaps, where=remaining > 0)
    return np.log(np.maximum(gaps, 1.0)) * gap_weight(clusters, rows), clusters


def gap_weight(clusters: Ints, rows: int) -> Floats:
    """Gaps that come by chance narrow as k grows, and widen again once clusters have under about 20 rows."""
    return (clusters / (1 + (clusters / max(rows / 20, 4)) ** 2)) ** 0.4
