"""AGNES by its definition."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist

ANY_METRIC = ["single", "complete", "average", "weighted"]
LINKAGES = [*ANY_METRIC, "ward", "centroid", "median"]


def costs_by_definition(shares, sizes, distances, method, points):
    weights, counts = np.array(list(shares.values())), np.array(list(sizes.values()))
    if method in ("average", "weighted"):
        costs = weights @ distances @ weights.T
    elif method in ("single", "complete"):
        extreme = np.minimum if method == "single" else np.maximum
        order, starts = np.nonzero(weights)[1], np.cumsum(counts) - counts
        costs = extreme.reduceat(extreme.reduceat(distances[np.ix_(order, order)], starts), starts, axis=1)
    else:
        costs = cdist(weights @ points, weights @ points)
        if method == "ward":
            costs *= np.sqrt(2 * np.outer(counts, counts) / np.add.outer(counts, counts))
    np.fill_diagonal(costs, np.inf)
    return costs


def assert_merges_closest_pairs(linkage, distances, method, points=None, every=1):
    """The naive twin. It follows the tree's own choices, since ties allow several, and checks each from scratch."""
    rows = len(distances)
    assert hierarchy.is_valid_linkage(linkage)
    shares = dict(enumerate(np.eye(rows)))
    sizes = dict.fromkeys(range(rows), 1)
    for step, (first, second, height, size) in enumerate(linkage):
        if step % every == 0:
            numbers, costs = list(shares), costs_by_definition(shares, sizes, distances, method, points)
            expected = pytest.approx(height, rel=1e-9, abs=1e-12 * distances.max())
            assert costs[numbers.index(first), numbers.index(second)] == expected
            assert costs.min() == expected
        assert size == sizes[first] + sizes[second]
        share = 0.5 if method in ("weighted", "median") else sizes[second] / size
        shares[rows + step] = (1 - share) * shares.pop(first) + share * shares.pop(second)
        del sizes[first], sizes[second]
        sizes[rows + step] = int(size)
