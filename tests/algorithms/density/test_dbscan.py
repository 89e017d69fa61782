import itertools
import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import cluster

import dendrum
from dendrum.algorithms.density import tabulating
from dendrum.algorithms.density.dbscan import DBSCAN
from dendrum.geometry.space import Space
from tests.support.density import coordinates, outcome, same_partition
from tests.support.shared import reference_cases
from tests.support.spaces import KINDS, points, space_and_distances


def test_equal_to_r():
    for case in reference_cases("dbscan"):
        given, expected = case["params"], np.array(case["values"]["labels"])
        space = Space.coordinates(coordinates(case["data"]))
        found = outcome(DBSCAN, space, eps=given["eps"], min_points=given["minPts"])
        core = found.row_values["role"] == "core"
        assert same_partition(found.labels[core], expected[core])
        assert np.array_equal(expected >= 0, found.labels >= 0 if given["borderPoints"] else core)


@pytest.mark.parametrize(("kind", "rows", "columns"), [*((kind, 500, 4) for kind in KINDS), ("euclidean", 2000, 2)])
def test_equal_to_scikit_learn_with_border_rows_at_their_nearest_core(kind, rows, columns):
    space, distances = space_and_distances(kind, rows, columns=columns)
    eps = np.quantile(distances, 6 / rows) * (1 + 1e-7) + 1e-12
    found = outcome(DBSCAN, space, eps=eps, min_points=6)
    expected = cluster.DBSCAN(eps=eps, min_samples=6, metric="precomputed").fit(distances)
    cores = expected.core_sample_indices_
    nearest = expected.labels_[cores[distances[:, cores].argmin(axis=1)]]
    assert same_partition(found.labels, np.where(expected.labels_ < 0, -1, nearest))
    assert np.array_equal(np.flatnonzero(found.row_values["role"] == "core"), cores)
    assert np.array_equal(found.row_values["density"], (distances <= eps).sum(axis=1))


@pytest.mark.parametrize("columns", [3, 70])
@pytest.mark.parametrize("min_points", [1, 4, 25, 180])
def test_copies_count_as_rows(min_points, columns):
    rng = np.random.default_rng(0)
    values = points("blobs", 60, columns)[rng.geometric(0.04, 180) % 60]
    distances = cdist(values, values)
    eps = np.quantile(distances, 0.1) * (1 + 1e-7)
    found = outcome(DBSCAN, Space.coordinates(values), eps=eps, min_points=min_points)
    expected = cluster.DBSCAN(eps=eps, min_samples=min_points, metric="precomputed").fit(distances)
    core = found.row_values["role"] == "core"
    assert np.array_equal(np.flatnonzero(core), expected.core_sample_indices_)
    assert same_partition(found.labels[core], expected.labels_[core])
    assert np.array_equal(found.labels < 0, expected.labels_ < 0)
    assert np.array_equal(found.row_values["density"], (distances <= eps).sum(axis=1))
    curve = np.sort(np.sort(distances)[:, max(min_points, 2) - 1])
    assert found.details["k_distances"]["distance"] == pytest.approx(curve)


def test_a_border_row_joins_its_nearest_core_in_any_order():
    parts = [[-0.6, -0.4, -0.2, 0.0], [0.95], [1.8, 2.0, 2.2, 2.4]]
    for order in itertools.permutations(parts):
        values = np.concatenate(order)
        result = dendrum.cluster(values, {"name": "dbscan", "eps": 1, "min_points": 4}, scale="none")
        assert same_partition(result.labels, (values > 0).astype(int))
        assert result.row_values["role"][values == 0.95] == "border"


def test_an_eps_that_spans_the_table_takes_linear_memory():
    space = Space.coordinates(points("blobs", 200_000, 2))
    tracemalloc.start()
    found = outcome(DBSCAN, space, eps=1000.0, min_points=5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.labels == 0).all()
    assert peak < 400 * len(space)


def test_the_default_eps_lies_on_the_k_distance_curve():
    space, distances = space_and_distances("manhattan", 150)
    found = outcome(DBSCAN, space)
    curve = found.details["k_distances"]
    assert curve["exact"]
    assert curve["distance"] == pytest.approx(np.sort(np.sort(distances)[:, found.parameters["min_points"] - 1]))
    assert pytest.approx(found.parameters["eps"]) in curve["distance"]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("algorithm", ["dbscan", "hdbscan", "optics"])
def test_a_matrix_of_wide_rows_changes_no_default(algorithm, metric, monkeypatch):
    values = points("blobs", 300, 70)
    from_matrix = dendrum.cluster(values, algorithm, metric=metric, indices=[])
    monkeypatch.setattr(tabulating, "is_worth_tabulating", lambda rows, columns: False)
    from_rows = dendrum.cluster(values, algorithm, metric=metric, indices=[])
    assert from_matrix.k > 1
    assert from_matrix.spec == from_rows.spec
    np.testing.assert_array_equal(from_matrix.labels, from_rows.labels)
