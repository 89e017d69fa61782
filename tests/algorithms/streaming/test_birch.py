import numpy as np
import polars as pl
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, pdist
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.algorithms.hierarchical.streaming.cf_tree import CFTree
from tests.support.shared import data_file


def birch(table, k=None, spec=None, **parameters):
    cut = {} if k is None else {"k": k}
    return dendrum.cluster(table, {"name": "birch", **parameters}, scale="none", indices=[], **cut, **(spec or {}))


def diameter(points):
    return np.sqrt(np.mean(pdist(points) ** 2)) if len(points) > 1 else 0.0


def naive_subclusters(points, threshold, branching):
    """A CF tree of nested lists that keeps every row, and computes all else from the definitions."""

    def rows(entry):
        return [entry] if isinstance(entry, int) else [row for child in entry for row in rows(child)]

    def means(node):
        return np.array([points[rows(entry)].mean(axis=0) for entry in node])

    def halves(node):
        squares = cdist(means(node), means(node), "sqeuclidean")
        first, second = np.unravel_index(squares.argmax(), squares.shape)
        lead, fewest = squares[first] - squares[second], max(2, len(node) // 4)
        order = np.argsort(lead, kind="stable")
        staying = np.clip((lead <= 0).sum(), fewest, len(node) - fewest)
        return [[node[entry] for entry in sorted(side)] for side in np.split(order, [staying])]

    def insert(node, levels, row):
        gaps = np.linalg.norm(means(node) - points[row], axis=1)
        nearest = gaps.argmin()
        if levels > 1:
            insert(node[nearest], levels - 1, row)
            if len(node[nearest]) > branching:
                node[nearest], sibling = halves(node[nearest])
                node.append(sibling)
        elif max(gaps[nearest], diameter(points[[*node[nearest], row]])) <= threshold:
            node[nearest].append(row)
        else:
            node.append([row])

    root, levels = [[0]], 1
    for row in range(1, len(points)):
        insert(root, levels, row)
        if len(root) > branching:
            root, levels = halves(root), levels + 1
    for _ in range(levels - 1):
        root = [entry for node in root for entry in node]
    return sorted(root)


@pytest.mark.parametrize(
    ("columns", "threshold", "branching"), [(1, 0.05, 3), (2, 0.4, 4), (2, 0.3, 8), (5, 1.5, 7), (9, 3.0, 20)]
)
def test_the_cf_tree_equals_its_naive_twin(columns, threshold, branching):
    points = np.random.default_rng(columns).normal(size=(300, columns))
    tree = CFTree(columns, threshold, branching, len(points))
    tree.add(points)
    groups = [points[rows] for rows in naive_subclusters(points, threshold, branching)]
    assert branching < len(groups) < len(points)
    assert tree.subclusters.counts.tolist() == [len(group) for group in groups]
    np.testing.assert_allclose(tree.subclusters.means, [group.mean(axis=0) for group in groups], atol=1e-12)
    np.testing.assert_allclose(tree.subclusters.deviations, [len(group) * group.var(axis=0) for group in groups])


@pytest.mark.parametrize("most", [2, 5, 100])
def test_rebuilds_lose_nothing_and_do_not_depend_on_the_batches(most):
    points = np.random.default_rng(0).standard_t(3, size=(5000, 3))
    whole, pieces = CFTree(3, 0.0, 5, most), CFTree(3, 0.0, 5, most)
    whole.add(points)
    for piece in np.array_split(points, 37):
        pieces.add(piece)
    for ours, theirs in zip(whole.subclusters, pieces.subclusters, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    counts, _, deviations = whole.subclusters
    assert most / 2 <= len(counts) <= most
    assert (2 * deviations.sum(axis=1) <= whole.threshold**2 * (counts - 1) * (1 + 1e-9)).all()
    everything = whole.subclusters.pooled(np.zeros(len(counts), np.int32))
    np.testing.assert_allclose(np.ravel(everything[1:]), [*points.mean(axis=0), *5000 * points.var(axis=0)])


def test_it_reports_the_classic_clustering_feature():
    result = birch([[3, 4], [2, 6], [4, 5], [4, 7], [3, 8]], 1)
    assert result.details["clustering_features"] == [
        {"cluster": 0, "n": 5, "ls": pytest.approx([16, 30]), "ss": pytest.approx([54, 190])}
    ]


@pytest.mark.parametrize("passes", [0, 1, 3])
def test_features_and_cuts_are_those_of_the_labels(passes):
    points = np.random.default_rng(0).normal(size=(3000, 2)) + 1000
    result = birch(points, 7, max_subclusters=60, refine_passes=passes)
    np.testing.assert_array_equal(result.tree.cut(7).labels, result.labels)
    for feature in result.details["clustering_features"]:
        members = points[result.labels == feature["cluster"]]
        assert feature["n"] == len(members)
        np.testing.assert_allclose([feature["ls"], feature["ss"]], [members.sum(axis=0), (members**2).sum(axis=0)])


@pytest.mark.parametrize("method", ["ward", "average", "single"])
def test_a_table_that_fits_gets_the_exact_tree(method):
    points = np.random.default_rng(1).normal(size=(200, 3))
    result = birch(points, 4, linkage=method, refine_passes=0)
    np.testing.assert_allclose(result.tree.heights, linkage(points, method)[:, 2])


@pytest.mark.parametrize(("rows", "k"), [(400, 6), (1500, 2)])
def test_refining_is_lloyds_step_from_the_clusters(rows, k):
    points = np.random.default_rng(2).random((rows, 2))
    labels = birch(points, k, refine_passes=0, max_subclusters=rows).labels
    for passes in (1, 2):
        labels = cdist(points, [points[labels == cluster].mean(axis=0) for cluster in range(k)]).argmin(axis=1)
        assert adjusted_rand_score(labels, birch(points, k, refine_passes=passes, max_subclusters=rows).labels) == 1


def test_a_threshold_is_in_the_metrics_unit_and_says_when_it_grew():
    # A tenth of a degree along the equator is 11 km.
    places = {"lat": [0.0, 0.0, 0.01, 0.01], "lon": [0.0, 0.1, 5.0, 5.1]}
    assert [birch(places, 1, threshold=km).details["subclusters"] for km in (11, 11.2)] == [4, 2]
    grown = birch(places, 1, threshold=1, max_subclusters=2)
    assert grown.details["threshold"] == pytest.approx(11.2, rel=0.03)
    assert any("threshold grew" in warning for warning in grown.warnings)


def test_it_is_no_worse_than_exact_ward_on_birch1():
    table = pl.read_csv(data_file("birch1.csv")).sample(fraction=1, shuffle=True, seed=0)
    ours, ward = (
        dendrum.cluster(table, name, k=100, truth="label", indices=["adjusted_rand"]).indices["adjusted_rand"]["value"]
        for name in ("birch", "agnes")
    )
    assert ours >= ward


def test_a_large_tree_keeps_hundreds_of_clusters_apart():
    rng = np.random.default_rng(0)
    truth = rng.integers(350, size=25_000)
    result = birch(rng.uniform(-20, 20, (350, 8))[truth] + rng.normal(size=(len(truth), 8)), 350)
    assert result.details["rebuilds"]
    assert adjusted_rand_score(truth, result.labels) > 0.999
