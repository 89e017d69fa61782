import numpy as np
import pytest
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.algorithms.density.hdbscan import HDBSCAN
from dendrum.geometry.space import Space
from tests.support.density import coordinates, outcome, same_partition
from tests.support.spaces import METRICS, points, space_and_distances


def reference(table, least_size, min_points=None, metric="euclidean"):
    return cluster.HDBSCAN(min_cluster_size=least_size, min_samples=min_points, metric=metric, copy=True).fit(table)


def share_that_agrees(ours, theirs):
    pairs, counts = np.unique(np.column_stack([ours, theirs]), axis=0, return_counts=True)
    assert len(set(ours)) == len(set(theirs))
    return sum(counts[pairs[:, 0] == label].max() for label in set(ours)) / len(ours)


@pytest.mark.parametrize("least_size", [3, 10, 40])
@pytest.mark.parametrize("kind", [*METRICS, "stored"])
def test_equal_to_scikit_learn_where_no_edges_tie(kind, least_size):
    space, distances = space_and_distances(kind, 400)
    found = outcome(HDBSCAN, space, min_points=2, min_cluster_size=least_size)
    expected = reference(distances, least_size, 2, "precomputed")
    assert same_partition(found.labels, expected.labels_)
    assert found.row_values["membership"] == pytest.approx(expected.probabilities_, rel=1e-6)


@pytest.mark.parametrize("name", ["lsun.csv", "atom.csv", "chainlink.csv", "target.csv", "aggregation.csv"])
def test_equal_to_scikit_learn_but_for_rows_that_tie_between_clusters(name):
    values = coordinates(name)
    found = outcome(HDBSCAN, Space.coordinates(values), min_cluster_size=15)
    assert found.parameters["min_points"] == 15
    assert share_that_agrees(found.labels, reference(values, 15).labels_) > 0.99


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_wide_rows_on_their_matrix_equal_scikit_learn(metric):
    values = points("blobs", 300, 70)
    found = outcome(HDBSCAN, Space.coordinates(values, metric), min_cluster_size=8, min_points=2)
    expected = cluster.HDBSCAN(8, min_samples=2, metric=metric, algorithm="brute", copy=True).fit(values)
    assert same_partition(found.labels, expected.labels_)
    assert found.row_values["membership"] == pytest.approx(expected.probabilities_)


def test_copies_count_as_rows():
    values = np.repeat(points("blobs", 200, 3), np.random.default_rng(0).integers(1, 5, 200), axis=0)
    found = outcome(HDBSCAN, Space.coordinates(values), min_points=8, min_cluster_size=25)
    distances = np.linalg.norm(values[:, None] - values, axis=2)
    assert found.row_values["core_distance"] == pytest.approx(np.sort(distances)[:, 7])
    assert share_that_agrees(found.labels, reference(values, 25, 8).labels_) > 0.99


def test_touching_groups_stay_apart_beside_a_far_one():
    rng = np.random.default_rng(0)
    truth = rng.integers(4, size=1500)
    values = np.array([[0, 0], [4.5, 0], [9, 0], [200, 0]])[truth] + rng.normal(size=(1500, 2))
    result = dendrum.cluster(values, "hdbscan", scale="none", indices=[])
    assert adjusted_rand_score(truth[result.labels >= 0], result.labels[result.labels >= 0]) > 0.9
    for keeps, k in ((True, 4), (False, 2)):
        algorithm = result.spec["algorithm"] | {"keep_modes_apart": keeps}
        assert dendrum.cluster(values, algorithm, scale="none", indices=[]).k == k


def test_a_group_under_the_root_of_the_rows_is_found_beside_a_giant():
    values = np.random.default_rng(0).normal(size=(1000, 2))
    values[:25] = 10 + values[:25] / 2
    assert dendrum.cluster(values, "hdbscan", scale="none", indices=[]).sizes[1:] == [25]
