import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.algorithms.partitioning import means
from dendrum.algorithms.partitioning.lloyd import lloyd
from dendrum.algorithms.partitioning.nearest import Points
from dendrum.arrays import NOISE
from dendrum.geometry.space import Space
from tests.support.shared import data_file
from tests.support.spaces import points

INITS = ["kmeans++", "hierarchical"]


def kmeans(table, init="kmeans++", **spec):
    return dendrum.cluster(table, {"name": "kmeans", "init": init}, **{"indices": [], **spec})


def centres_of(result):
    return pd.DataFrame(result.details["centres"]).to_numpy()


@pytest.mark.parametrize(("shape", "columns", "k"), [("uniform", 2, 13), ("blobs", 7, 9), ("heavy_tails", 20, 4)])
def test_skipping_distances_changes_no_step_of_lloyd(shape, columns, k):
    rng = np.random.default_rng(0)
    space, weights = Space.coordinates(points(shape, 701, columns)), rng.uniform(1, 3, 701)
    centres = space.values[:k]
    found = lloyd(Points.squared(space, weights), centres, rng, 12, 0.0)
    for _ in range(12):
        labels = cdist(space.values, centres).argmin(axis=1)
        centres = np.array([np.average(space.values[labels == c], 0, weights[labels == c]) for c in range(k)])
    assert found.centres == pytest.approx(centres)
    assert (found.labels == cdist(space.values, centres).argmin(axis=1)).all()


def test_relocation_drops_the_centres_that_are_least_missed():
    rng = np.random.default_rng(0)
    space, weights = Space.coordinates(points("uniform", 301, 3)), rng.uniform(1, 3, 301)
    centres = space.values[:12]
    kept = means._Search(Points.squared(space, weights), 5, 1, rng)._without_least_missed(centres)
    while len(centres) > 5:
        fewer = [np.delete(centres, gone, axis=0) for gone in range(len(centres))]
        centres = min(fewer, key=lambda rest: cdist(space.values, rest, "sqeuclidean").min(axis=1) @ weights)
    assert (kept == centres).all()


def test_starts_from_a_sample_miss_no_small_group(monkeypatch):
    monkeypatch.setattr(means, "_CACHED_CELLS", 0)
    truth = np.repeat(np.arange(6), [6000, 3000, 900, 30, 5, 2])
    values = 200 * np.eye(9)[truth] + np.random.default_rng(0).normal(size=(len(truth), 9))
    assert (kmeans(values, k=6, scale="none").labels == truth).all()


def test_a_centre_without_rows_is_moved():
    space = Space.coordinates([[0.0], [1], [10], [11]])
    found = lloyd(Points.squared(space), np.array([[0.0], [50], [60]]), np.random.default_rng(0), 10, 0.0)
    assert set(found.labels) == {0, 1, 2}


@pytest.mark.parametrize("init", INITS)
@pytest.mark.parametrize(("name", "k"), [("iris", 3), ("wine", 3), ("wdbc", 6), ("s1", 15), ("aggregation", 30)])
def test_no_worse_than_scikit_learn(init, name, k):
    values = pd.read_csv(data_file(f"{name}.csv")).drop(columns="label").to_numpy(float)
    result = kmeans(values, init, k=k, scale="none")
    distances = cdist(values, centres_of(result), "sqeuclidean")
    assert (distances.argmin(axis=1) == result.labels).all()
    assert result.details["inertia"] == pytest.approx(distances.min(axis=1).sum())
    assert result.details["inertia"] <= KMeans(k, n_init=10, random_state=0).fit(values).inertia_ * (1 + 1e-9)


@pytest.mark.parametrize("name", ["kmeans", "bfr"])
def test_a_few_far_rows_in_a_large_sorted_table_get_their_centre(name):
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2, 3], [50_000, 40_000, 30_000, 2])
    values = np.array([[0, 0], [20, 0], [0, 20], [5000, 5000]])[truth] + rng.normal(size=(len(truth), 2))
    result = dendrum.cluster(values, name, k=4, scale="none", indices=[])
    assert (result.labels == truth).all()
    assert centres_of(result) == pytest.approx(pd.DataFrame(values).groupby(truth).mean().to_numpy(), abs=1e-3)


def test_centres_are_in_the_users_units_and_in_the_profiles():
    table = pd.DataFrame({"age": [20, 22, 24, 60, 62.0], "income": [1e9 + 1, 1e9 + 2, 1e9 + 3, 1e9 + 50, 1e9 + 60]})
    result = kmeans(table, k=2, weights={"age": 3})
    expected = [{"age": 22, "income": 1e9 + 2}, {"age": 61, "income": 1e9 + 55}]
    assert result.details["centres"] == [pytest.approx(centre, rel=1e-12) for centre in expected]
    assert [profile["centre"] for profile in result.profiles] == result.details["centres"]


def test_a_centre_on_the_date_line_stays_there():
    table = pd.DataFrame({"lon": [179, -179, 179, -179, 10, 12.0], "lat": [1, 1, -1, -1, 50, 50.0]})
    first, second = kmeans(table, k=2).details["centres"]
    assert (first["lat"], abs(first["lon"])) == pytest.approx((0, 180), abs=1e-9)
    assert second["lon"] == pytest.approx(11)


def test_too_few_iterations_are_reported():
    result = dendrum.cluster(points("uniform", 3000, 6), {"name": "kmeans", "max_iterations": 1}, k=30, indices=[])
    assert not result.details["converged"]
    assert any("max_iterations" in warning for warning in result.warnings)


@pytest.mark.parametrize(("name", "k"), [("s1", 15), ("unbalance", 8), ("ruspini", 4)])
@pytest.mark.parametrize("algorithm", ["kmeans", "clara", "bfr"])
def test_auto_finds_the_true_k(algorithm, name, k):
    assert dendrum.cluster(data_file(f"{name}.csv"), algorithm, indices=[]).k == k


def test_outliers_do_not_count_toward_auto_and_the_stored_spec_finds_them_again():
    rng = np.random.default_rng(0)
    truth = np.repeat([0, 1, 2, NOISE], [500, 400, 300, 2])
    values = np.array([[0, 0], [20, 0], [0, 20], [900, 900]])[truth] + rng.normal(size=(len(truth), 2))
    result = kmeans(values, scale="none")
    assert (result.labels == truth).all()
    assert len(result.details["centres"]) == 3
    assert (dendrum.cluster(values, **result.spec).labels == truth).all()


class TestDefaultSpec:
    def test_penguins(self):
        result = kmeans(data_file("penguins.csv"), k=3, truth="label", indices=["adjusted_rand"])
        assert result.indices["adjusted_rand"]["value"] > 0.88

    def test_customers_with_heavy_tails_and_huge_accounts(self):
        rng = np.random.default_rng(0)
        truth = rng.integers(4, size=3000)
        spend = np.exp(np.array([[2, 2, 5], [5, 2, 2], [2, 5, 2], [5, 5, 5]])[truth] + rng.normal(0, 0.6, (3000, 3)))
        spend[:5] *= 500
        assert adjusted_rand_score(truth, kmeans(spend, k=4).labels) > 0.9

    def test_embeddings_with_strays(self):
        rng = np.random.default_rng(0)
        truth = rng.integers(8, size=2000)
        vectors = rng.normal(size=(8, 96))[truth] + rng.normal(0, 1.2, (2000, 96))
        vectors[:20] = rng.normal(size=(20, 96))
        result = kmeans(vectors * rng.uniform(0.2, 5, (2000, 1)), k=8, metric="cosine")
        assert adjusted_rand_score(truth[20:], result.labels[20:]) > 0.9


@pytest.mark.parametrize("algorithm", [{"name": "kmeans", "restarts": 2}, "bfr"])
def test_distinct_rows_that_cost_nothing_leave_no_place_to_relocate_to(algorithm):
    result = dendrum.cluster(np.array([[0.0], [1e-200], [1.0]]), algorithm, k=2, scale="none", indices=[])
    assert result.labels.tolist() == [0, 0, 1]
