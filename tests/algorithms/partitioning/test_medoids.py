from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import dendrum
from dendrum.algorithms.partitioning import medoids, swaps
from dendrum.algorithms.partitioning.nearest import Points
from dendrum.geometry.space import Space
from tests.support.shared import data_file, reference_cases
from tests.support.spaces import points, space_and_distances

KINDS = ["euclidean", "manhattan", "cosine", "haversine", "gower_with_gaps", "jaccard", "stored"]


def cost(distances, rows, weights):
    return distances[:, rows].min(axis=1) @ weights


@pytest.mark.parametrize("k", [1, 2, 7])
@pytest.mark.parametrize("kind", KINDS)
def test_no_single_swap_improves_the_medoids(kind, k):
    space, distances = space_and_distances(kind, 61)
    rng = np.random.default_rng(0)
    weights = rng.integers(1, 4, 61)
    weighted = Points.of(space.formula, space.values, weights)
    for rows in (swaps.eager_swaps(weighted, np.arange(k), rng), swaps.build_and_swap(weighted, k)):
        assert len(set(rows)) == k
        found = cost(distances, rows, weights)
        assert swaps.priced(weighted, rows).cost * space.unit == pytest.approx(found)
        swapped = (np.where(np.arange(k) == place, row, rows) for place in range(k) for row in range(61))
        assert min(cost(distances, other, weights) for other in swapped) >= found * (1 - 1e-8)


@pytest.mark.parametrize("shape", ["uniform", "blobs", "heavy_tails"])
def test_the_build_and_swap_is_the_books(shape):
    values = points(shape, 300, 3)
    distances, rows = cdist(values, values), []
    for _ in range(6):
        rows.append(np.minimum(distances, distances[rows].min(axis=0, initial=np.inf)).sum(axis=1).argmin())
    while True:
        others = np.array([distances[np.delete(rows, place)].min(axis=0) for place in range(6)])
        totals = np.minimum(distances, others[:, None]).sum(axis=2)
        if totals.min() >= totals[0, rows[0]] * (1 - 1e-10):
            break
        place, row = np.unravel_index(totals.argmin(), totals.shape)
        rows[place] = row
    space = Space.coordinates(values)
    assert swaps.build_and_swap(Points.of(space.formula, space.values), 6).tolist() == rows


def test_only_the_best_medoids_are_proven_so():
    proofs = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        # With four groups for three medoids, or with close ones, local optima abound.
        values = rng.normal(0, 2 + 3 * seed, (3 + seed % 2, 2))[np.arange(10) % (3 + seed % 2)]
        values, weights = values + rng.normal(size=(10, 2)), rng.integers(1, 4, 10)
        space, distances = Space.coordinates(values), cdist(values, values)
        weighted = Points.of(space.formula, space.values, weights)
        costs = {rows: cost(distances, rows, weights) for rows in combinations(range(10), 3)}
        proven = [total for rows, total in costs.items() if swaps.are_optimal(weighted, np.array(rows))]
        assert proven == pytest.approx([min(costs.values())] * len(proven))
        proofs += len(proven)
    assert proofs >= 4


def test_candidates_that_are_priced_side_by_side_leave_no_swap_either():
    values = points("uniform", 1500, 2)
    space, distances = Space.coordinates(values), cdist(values, values)
    rows = swaps.eager_swaps(Points.of(space.formula, space.values), np.arange(5), np.random.default_rng(0))
    for place in range(5):
        others = distances[np.delete(rows, place)].min(axis=0)
        assert np.minimum(distances, others).sum(axis=1).argmin() == rows[place]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_screening_loses_no_swap(metric):
    rng = np.random.default_rng(0)
    values = rng.uniform(-10, 10, (20, 40))[np.arange(1200) % 20] + rng.normal(size=(1200, 40))
    space, distances = (
        Space.coordinates(values, metric),
        cdist(values, values, metric.replace("manhattan", "cityblock")),
    )
    # Two medoids start in one cluster, and none in another.
    everyone, start = Points.of(space.formula, space.values), np.r_[:19, 20]
    assert swaps.screening_pays(everyone, start)
    rows = swaps.eager_swaps(everyone, start, rng)
    for place in range(20):
        others = distances[np.delete(rows, place)].min(axis=0)
        assert np.minimum(distances, others).sum(axis=1).argmin() == rows[place]


def test_the_objective_is_that_of_r_or_better():
    for case in reference_cases("pam"):
        k, metric, expected = case["params"]["k"], case["params"]["metric"], case["values"]
        if metric == "gower":
            # R keeps the two nearly empty penguins, which a job skips.
            table = pd.read_csv(data_file(case["data"])).drop(columns="label")
            numbers = table.select_dtypes("number")
            codes = table.drop(columns=numbers.columns).apply(lambda column: column.factorize()[0]).replace(-1, np.nan)
            values = np.column_stack([numbers / (numbers.max() - numbers.min()), codes])
            space = Space.gower(values, ["numeric"] * numbers.shape[1] + ["nominal"] * codes.shape[1])
            rows = Points.of(space.formula, space.values)
            total = swaps.priced(rows, medoids.pam(rows, k, np.random.default_rng(0), 1, rows.size)).cost
        else:
            spec = {} if metric == "precomputed" else {"metric": metric, "scale": "none"}
            result = dendrum.cluster(data_file(case["data"]), {"name": "pam", "restarts": 1}, k=k, indices=[], **spec)
            total = result.details["total_distance"]
            assert result.details["objective"] == pytest.approx(total / len(result.labels))
            if total == pytest.approx(expected["total_distance"], rel=1e-9):
                assert sorted(result.details["medoids"]) == sorted(expected["medoids"])
        assert 0.9 * expected["total_distance"] < total <= expected["total_distance"] * (1 + 1e-9)


@pytest.mark.parametrize("algorithm", ["pam", {"name": "clara", "sample_size": 60}])
def test_looking_distances_up_gives_the_same_medoids(monkeypatch, algorithm):
    values = points("blobs", 200, 60)
    looked_up = dendrum.cluster(values, algorithm, k=7, indices=[]).details["medoids"]
    monkeypatch.setattr("dendrum.algorithms.partitioning.cost.matrix_rows", lambda *_: 0)
    assert dendrum.cluster(values, algorithm, k=7, indices=[]).details["medoids"] == looked_up


@pytest.mark.parametrize("name", ["pam", "clara", "clarans"])
class TestEveryMethod:
    def test_no_cluster_is_empty(self, name):
        assert dendrum.cluster([0.0, 0, 5, 9], name, k=3, scale="none").labels.tolist() == [0, 0, 1, 2]

    def test_medoids_are_numbered_as_in_the_upload(self, name):
        result = dendrum.cluster([np.nan, 50, 51, 52, np.nan, 0, 1, 2, 1], name, k=2)
        assert result.details["medoids"] == [6, 2] == [profile["medoid"] for profile in result.profiles]

    def test_nearly_empty_rows_are_no_medoids(self, name):
        result = dendrum.cluster(data_file("penguins.csv"), name, k=5, metric="gower", indices=[])
        assert not {3, 271} & set(result.details["medoids"])
        assert result.labels[result.details["medoids"]].tolist() == list(range(5))

    def test_auto_works_from_distances_alone(self, name):
        assert dendrum.cluster(data_file("votes.csv"), name, indices=[]).k == 2


@pytest.mark.parametrize("name", ["clara", "clarans"])
def test_the_approximations_come_close_to_pam(name):
    values = points("blobs", 5000, 4)
    exact, rough = (dendrum.cluster(values, one, k=5, scale="none", indices=[]).details for one in ("pam", name))
    assert rough["total_distance"] == pytest.approx(cdist(values, values[rough["medoids"]]).min(axis=1).sum())
    assert rough["objective"] <= 1.02 * exact["objective"]


def test_a_sample_must_hold_more_than_the_medoids():
    with pytest.raises(dendrum.InputError, match="more than k"):
        dendrum.cluster(points("blobs", 50, 2), {"name": "clara", "sample_size": 4}, k=4)
