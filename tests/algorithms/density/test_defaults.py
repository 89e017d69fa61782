"""What all six methods promise when they are given no parameters."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum import InputError
from dendrum.arrays import SKIPPED
from tests.support.density import same_partition
from tests.support.shared import data_file
from tests.support.spaces import points

NAMES = ["jarvis_patrick", "snn", "dbscan", "optics", "hdbscan", "denclue"]
every_method = pytest.mark.parametrize("name", NAMES)


def cluster(table, algorithm):
    return dendrum.cluster(table, algorithm, scale="none", indices=[])


@every_method
@pytest.mark.parametrize("columns", [2, 16, 384])
def test_blobs_are_found(name, columns):
    rng = np.random.default_rng(1)
    truth = rng.integers(4, size=800)
    centres = np.array([[0, 0], [0, 10], [10, 0], [10, 10]]) if columns == 2 else rng.uniform(-10, 10, (4, columns))
    result = cluster(centres[truth] + rng.normal(size=(800, columns)), name)
    assert adjusted_rand_score(truth, result.labels) > 0.8


@pytest.mark.parametrize("name", NAMES[1:])
def test_shapes_in_noise_are_found(name):
    table = pd.read_csv(data_file("chameleon-t4.csv")).sample(frac=1, random_state=1)
    truth = table.pop("label").to_numpy()
    result = cluster(table, name)
    assert adjusted_rand_score(truth[truth >= 0], result.labels[truth >= 0]) > 0.9
    assert len(json.dumps(result.details, allow_nan=False)) < 60_000


@every_method
@pytest.mark.parametrize("shape", ["blobs", "grid", "copies", "heavy_tails"])
def test_neither_units_nor_threads_nor_the_stored_spec_change_the_labels(name, shape, monkeypatch):
    values = points(shape, 900, 2)
    result = cluster(values, name)
    monkeypatch.setenv("DENDRUM_THREADS", "3")
    assert np.array_equal(cluster(values / 1024, name).labels, result.labels)
    assert np.array_equal(cluster(values, result.spec["algorithm"]).labels, result.labels)


@every_method
@pytest.mark.parametrize("counts", [(50, 50), (30, 70), (40, 40, 40)])
def test_heaps_of_copies_are_a_cluster_each(name, counts):
    values = np.repeat([0, 9, 14][: len(counts)], counts)
    assert same_partition(cluster(values.astype(float), name).labels, values)


@every_method
def test_two_triples_far_from_zero(name):
    assert cluster(np.array([0.0, 1, 2, 50, 51, 52]) + 1.7e12, name).labels.tolist() == [0, 0, 0, 1, 1, 1]


@every_method
def test_rounded_values_do_not_fall_apart(name):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=20_000)
    values = np.round(2 * (12 * truth[:, None] + rng.normal(size=(20_000, 2))))
    assert adjusted_rand_score(truth, cluster(values, name).labels) > 0.9


@every_method
@pytest.mark.parametrize("values", [[1.0, 2], [1.0, 2, 9], [1.0, 1, 1, 1, 2]])
def test_tiny_tables_have_a_result_that_reruns(name, values):
    result = cluster(np.array(values), name)
    assert np.array_equal(cluster(np.array(values), result.spec["algorithm"]).labels, result.labels)


@pytest.mark.parametrize("name", NAMES[1:])
def test_roles_follow_the_labels_past_a_skipped_row(name):
    values = points("heavy_tails", 300, 2)
    values[7, 0] = np.nan
    result = cluster(values, name)
    assert result.labels[7] == SKIPPED
    assert np.array_equal(result.row_values["role"] == "noise", result.labels == -1)


@pytest.mark.parametrize(
    ("algorithm", "words"),
    [
        ({"name": "dbscan", "min_points": 51}, "50 at most"),
        ({"name": "hdbscan", "min_cluster_size": 51}, "50 at most"),
        ({"name": "snn", "neighbors": 50}, "49 at most"),
        ({"name": "jarvis_patrick", "neighbors": 5, "min_shared": 6}, "more than `neighbors`"),
        ({"name": "optics", "xi": 0.1, "eps": 1}, "Give one"),
        ({"name": "optics", "max_eps": 1, "eps": 2}, "more than `max_eps`"),
    ],
)
def test_parameters_that_cannot_work_are_refused(algorithm, words):
    with pytest.raises(InputError, match=words):
        cluster(points("blobs", 50, 2), algorithm)


@pytest.mark.parametrize(("name", "radius"), [("dbscan", "eps"), ("optics", "eps"), ("denclue", "bandwidth")])
def test_extreme_radii(name, radius):
    values = points("blobs", 50, 2)
    assert cluster(values, {"name": name, radius: 1e308}).sizes == [50]
    assert max(cluster(values, {"name": name, radius: 1e-308}).sizes, default=1) == 1


def touching_groups(rows, columns, seed=0):
    """Three bell-shaped groups, five standard deviations from each other."""
    rng = np.random.default_rng(seed)
    truth = rng.integers(3, size=rows)
    return 5 / np.sqrt(2) * np.eye(3, columns)[truth] + rng.normal(size=(rows, columns)), truth


@pytest.mark.parametrize("name", ["dbscan", "optics"])
@pytest.mark.parametrize(("rows", "columns"), [(600, 3), (3000, 6), (12_000, 4)])
def test_the_default_eps_parts_groups_that_the_knee_would_join(name, rows, columns):
    values, truth = touching_groups(rows, columns)
    result = cluster(values, name)
    at_knee = cluster(values, result.spec["algorithm"] | {"eps": result.details["eps_trials"]["eps"][0]})
    assert at_knee.sizes[0] > 0.5 * rows
    held = result.labels >= 0
    assert held.mean() > 0.55
    assert adjusted_rand_score(truth[held], result.labels[held]) > 0.9


@pytest.mark.parametrize("shape", [(3000, 2), (3000, 8), (500, 64)])
@pytest.mark.parametrize("draw", ["normal", "uniform"])
@pytest.mark.parametrize("name", ["dbscan", "optics", "hdbscan"])
def test_one_plain_cloud_is_one_cluster(name, draw, shape):
    values = getattr(np.random.default_rng(5), draw)(size=shape)
    values[0] = 40
    result = cluster(values, name)
    assert result.sizes[0] > 0.9 * len(values)
    assert result.labels[0] == -1
    assert np.array_equal(cluster(values, result.spec["algorithm"]).labels, result.labels)


@pytest.mark.parametrize("name", ["dbscan", "optics", "hdbscan", "denclue"])
@pytest.mark.parametrize("distinct", [60, 400])
def test_unevenly_repeated_rows_are_no_clusters_of_their_own(name, distinct):
    rng = np.random.default_rng(7)
    truth = np.arange(distinct) % 3
    values = 10 * np.eye(3)[truth] + rng.normal(size=(distinct, 3))
    rows = np.repeat(np.arange(distinct), np.ceil(rng.lognormal(2, 1.3, distinct)).astype(int))
    result = cluster(values[rows], name)
    assert adjusted_rand_score(truth[rows], result.labels) > 0.85
    assert np.array_equal(cluster(values[rows], result.spec["algorithm"]).labels, result.labels)


@pytest.mark.parametrize("name", ["dbscan", "hdbscan"])
def test_a_shallow_valley_among_rounded_values_is_kept(name):
    table = pd.read_csv(data_file("flame.csv"))
    truth = table.pop("label").to_numpy()
    assert adjusted_rand_score(truth, cluster(table, name).labels) > 0.55
