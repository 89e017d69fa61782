from itertools import pairwise

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from sklearn.datasets import make_circles

from dendrum.evaluation import dbcv, within_clusters
from dendrum.geometry.space import Space
from tests.support.spaces import space_and_distances


def naive_validities(distances, labels, dimensions, trees):
    """The paper's steps. Spanning trees tie, so it takes the given ones, once it has seen that they are minimal."""
    cores, inner, sparseness = np.empty(len(labels)), [], []
    for cluster, (sources, targets) in enumerate(trees):
        rows = np.flatnonzero(labels == cluster)
        within = distances[np.ix_(rows, rows)] + np.diag(np.full(len(rows), np.inf))
        cores[rows] = ((within**-dimensions).sum(axis=1) / (len(rows) - 1)) ** (-1 / dimensions)
        rows = rows[np.argsort(cores[rows])]
        reach = np.maximum(distances[np.ix_(rows, rows)], np.maximum.outer(cores[rows], cores[rows]))
        assert reach[sources, targets].sum() == pytest.approx(minimum_spanning_tree(np.triu(reach, 1)).sum())
        is_inner = np.bincount(np.r_[sources, targets]) > 1
        inner.append(rows[is_inner])
        sparseness.append(reach[sources, targets][is_inner[sources] & is_inner[targets]].max())
    reach = np.maximum(distances, np.maximum.outer(cores, cores))
    separation = np.array([min(reach[np.ix_(a, b)].min() for b in inner if b is not a) for a in inner])
    return (separation - sparseness) / np.maximum(separation, sparseness)


@pytest.mark.parametrize("most_for_prim", [0, 80, 1000])
@pytest.mark.parametrize("kind", ["euclidean", "manhattan", "cosine", "haversine", "gower"])
def test_equal_to_the_definition(kind, most_for_prim, monkeypatch):
    space, distances = space_and_distances(kind, 250)
    labels = distances[:3].argmin(axis=0).astype(np.int32)
    forests, grow = [], dbcv.spanning_trees
    monkeypatch.setattr(within_clusters, "_MOST_ROWS_FOR_PRIM", most_for_prim)
    monkeypatch.setattr(dbcv, "spanning_trees", lambda *given: forests.append(grow(*given)) or forests[-1])
    found = dbcv.validities(space, labels)
    ends, starts = np.array(forests[0][:2]), np.cumsum([0, *np.bincount(labels)])
    trees = [ends[:, (start <= ends[0]) & (ends[0] < stop)] - start for start, stop in pairwise(starts)]
    assert found == pytest.approx(naive_validities(distances, labels, 2.0 if kind == "haversine" else 4.0, trees))


def test_it_prefers_rings_to_halves_in_any_order_of_rows():
    points, rings = make_circles(600, noise=0.03, factor=0.4, random_state=0)
    found = dbcv.validities(Space.coordinates(points), rings)
    assert found.min() > 0.3 > 0 > dbcv.validities(Space.coordinates(points), (points[:, 0] > 0).astype(int)).max()
    assert dbcv.validities(Space.coordinates(points[::-1]), rings[::-1]) == pytest.approx(found)


def test_many_columns_and_copies_keep_it_finite():
    labels = np.arange(200) % 2
    points = np.random.default_rng(0).normal(size=(200, 500)) + 3 * labels[:, None]
    found = dbcv.validities(Space.coordinates(points), labels)
    assert found.min() > 0.4
    assert dbcv.validities(Space.coordinates(np.tile(points, (2, 1))), np.tile(labels, 2)) == pytest.approx(found)


def test_lone_rows_pairs_and_clusters_of_copies():
    points = np.array([[0.0], [10], [11], [20], [20], [20]])
    # The pair's core distances and its one edge are 1, and its nearest other row is 9 away.
    found = dbcv.validities(Space.coordinates(points), np.array([0, 1, 1, 2, 2, 2]))
    assert found == pytest.approx([0, 8 / 9, 1])
