import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn import metrics

from dendrum.arrays import NOISE, SKIPPED
from dendrum.evaluation import cost, internal
from dendrum.evaluation.indices import internal_indices
from dendrum.evaluation.names import INTERNAL
from dendrum.geometry.space import Space
from tests.support.shared import data_file, reference_cases


def judge(points, labels, metric="euclidean", **options):
    space = Space.coordinates(np.reshape(points, (len(labels), -1)), metric)
    return internal_indices(space, np.array(labels, np.int32), INTERNAL, **options)


def values(scores):
    return {name: score["value"] for name, score in scores.indices.items()}


def blobs(rows, columns, k, seed=0):
    generator = np.random.default_rng(seed)
    labels = generator.permutation(np.arange(rows) % k)
    return generator.uniform(-3, 3, (k, columns))[labels] + generator.normal(size=(rows, columns)), labels


def naive_dunn(distances, labels):
    together = labels[:, None] == labels
    return distances[~together].min() / distances[together].max()


def naive_connectivity(distances, labels):
    nearest = np.argsort(distances + np.diag(np.full(len(labels), np.inf)), axis=1, kind="stable")[:, :10]
    return ((labels[nearest] != labels[:, None]) / np.arange(1, 11)).sum()


@pytest.fixture
def low_exact_limit(monkeypatch):
    monkeypatch.setattr(internal, "EXACT_ROWS", 1000)
    monkeypatch.setattr(cost, "_SAMPLE_WITH_INDEX", 300)
    monkeypatch.setattr(cost, "_MOST_SAMPLE", 300)


def test_equal_to_r():
    for case in reference_cases("indices"):
        table, expected = pd.read_csv(data_file(case["data"])), case["values"]
        scores = judge(table.drop(columns="label").to_numpy(), table["label"])
        got = values(scores)
        assert got["silhouette"] == pytest.approx(expected["silhouette_mean"], rel=1e-9)
        assert scores.indices["silhouette"]["by_cluster"] == pytest.approx(expected["silhouette_by_label"], rel=1e-9)
        assert scores.silhouettes[:20] == pytest.approx(expected["silhouette_first_20"], rel=1e-9)
        for name in ["dunn", "calinski_harabasz", *["connectivity"] * case["params"]["tie_free"]]:
            assert got[name] == pytest.approx(expected[name], rel=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "cosine", "correlation"])
@pytest.mark.parametrize(("columns", "k"), [(3, 2), (5, 40), (40, 5)])
def test_equal_to_scikit_learn_and_the_definitions(metric, columns, k):
    points, labels = blobs(300, columns, k)
    distances = squareform(pdist(points, metric.replace("manhattan", "cityblock")))
    scores = judge(points, labels, metric)
    assert scores.silhouettes == pytest.approx(metrics.silhouette_samples(distances, labels, metric="precomputed"))
    assert values(scores)["dunn"] == pytest.approx(naive_dunn(distances, labels), rel=1e-5)
    assert values(scores)["connectivity"] == pytest.approx(naive_connectivity(distances, labels))
    if metric == "euclidean":
        assert values(scores)["calinski_harabasz"] == pytest.approx(metrics.calinski_harabasz_score(points, labels))
        assert values(scores)["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(points, labels))


def test_each_index_says_which_way_is_better():
    directions = {name: score["better"] for name, score in judge(*blobs(50, 2, 2)).indices.items()}
    assert directions == dict.fromkeys(INTERNAL, "higher") | {"connectivity": "lower", "davies_bouldin": "lower"}


def test_a_lone_row_scores_zero():
    assert judge([0, 1, 10], [0, 0, 1]).silhouettes == pytest.approx([0.9, 8 / 9, 0])


def test_tied_neighbours_agree_between_coordinates_and_their_matrix():
    points = np.tile(np.indices((6, 6)).reshape(2, -1).T, (2, 1)).astype(float)
    labels = np.random.default_rng(0).integers(3, size=len(points)).astype(np.int32)
    distances = squareform(pdist(points))
    from_matrix = internal_indices(Space.stored(distances), labels, INTERNAL)
    for scores in (judge(points, labels), from_matrix):
        assert values(scores)["connectivity"] == pytest.approx(naive_connectivity(distances, labels))


def test_noise_is_no_cluster_and_its_share_is_stated():
    scores = judge([0, 1, 5, 10, 11, 7], [0, 0, NOISE, 1, 1, SKIPPED])
    without = values(judge([0, 1, 10, 11], [0, 0, 1, 1]))
    assert values(scores) == pytest.approx(without | {"dbcv": 0.8 * without["dbcv"]})
    assert scores.indices["silhouette"]["noise_share"] == 0.2
    assert np.isnan(scores.silhouettes).tolist() == [False, False, True, False, False, True]


@pytest.mark.parametrize(
    ("points", "labels", "without_value"),
    [
        ([0, 1, 2], [0, 0, 0], set(INTERNAL) - {"connectivity"}),
        ([0, 1, 2], [0, 1, 2], {"dunn", "calinski_harabasz"}),
        ([0.1, 0.1, 0.1, 9, 9], [0, 0, 0, 1, 1], {"dunn", "calinski_harabasz"}),
        ([4, 4, 4, 4], [0, 0, 1, 1], {"dunn", "calinski_harabasz", "davies_bouldin"}),
        ([-1e308, -1e308, 1e308, 1e308], [0, 1, 0, 1], {"silhouette", "davies_bouldin"}),
        ([0, 1], [NOISE, NOISE], set(INTERNAL)),
    ],
)
def test_an_undefined_index_has_a_reason(points, labels, without_value):
    indices = judge(points, labels).indices
    json.dumps(indices, allow_nan=False)
    assert {name for name, score in indices.items() if score["value"] is None and score["reason"]} == without_value


@pytest.mark.parametrize(("name", "k"), [("silhouette", 6), ("connectivity", 6), ("silhouette", 1100)])
def test_estimates_are_unbiased_and_their_standard_errors_honest(low_exact_limit, name, k):
    points, labels = blobs(4000, 2, k)
    space, labels = Space.coordinates(points), labels.astype(np.int32)
    truth = internal_indices(space, labels, [name], always_exact=True).indices[name]
    estimates = [internal_indices(space, labels, [name], seed=seed).indices[name] for seed in range(60)]
    errors = np.array([(score["value"] - truth["value"]) / score["standard_error"] for score in estimates])
    assert truth["exact"] and not any(score["exact"] for score in estimates)
    assert abs(errors.mean()) < 0.45
    assert 0.7 < errors.std() < 1.35


@pytest.mark.parametrize(("columns", "k", "offset"), [(2, 3, 0), (2, 60, 1e6), (12, 40, 0)])
def test_sampled_rows_have_their_exact_silhouettes(low_exact_limit, columns, k, offset):
    points, labels = blobs(3000, columns, k)
    found = judge(points + offset, labels).silhouettes
    scored = ~np.isnan(found)
    assert 200 < scored.sum() < 400
    assert found[scored] == pytest.approx(metrics.silhouette_samples(points, labels)[scored], abs=1e-6)


def test_a_sample_misses_no_cluster():
    points = np.r_[np.random.default_rng(0).normal(size=100_000), 50, 51]
    scores = judge(points, [0] * 100_000 + [1, 1])
    assert not scores.indices["silhouette"]["exact"]
    assert scores.indices["silhouette"]["by_cluster"][1] == pytest.approx(0.98, abs=0.001)
    assert not scores.indices["dbcv"]["exact"] and scores.indices["dbcv"]["standard_error"] >= 0
    assert values(scores)["dunn"] == pytest.approx((50 - points[:-2].max()) / np.ptp(points[:-2]))


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("k", [2, 50])
def test_dunn_of_a_large_table_equals_that_over_all_pairs(low_exact_limit, metric, k):
    points, labels = blobs(1020, 3, k)
    distances = squareform(pdist(points, metric.replace("manhattan", "cityblock")))
    assert values(judge(points, labels, metric))["dunn"] == pytest.approx(naive_dunn(distances, labels), rel=1e-5)


@pytest.mark.parametrize("seed", range(12))
def test_dunn_of_clusters_that_lie_apart_equals_that_over_all_pairs(low_exact_limit, seed):
    generator, labels = np.random.default_rng(seed), np.arange(1020) % 9
    spreads = generator.uniform(0.01, 2, (9, 1))[labels] * generator.standard_t(4, (1020, 2))
    points = generator.uniform(-100, 100, (9, 2))[labels] + spreads
    assert values(judge(points, labels))["dunn"] == pytest.approx(naive_dunn(squareform(pdist(points)), labels))


def test_dunn_is_never_estimated(low_exact_limit):
    points = np.random.default_rng(0).normal(size=(3000, 100))
    dunn = judge(points, np.arange(3000) % 2).indices["dunn"]
    assert dunn["value"] is None
    assert "exact_indices" in dunn["reason"]
