import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.arrays import SKIPPED
from dendrum.pipeline import recut, with_cut
from dendrum.trees.newick import newick
from tests.support.shared import data_file, reference_cases

LINKAGES = ["single", "complete", "average", "weighted", "ward", "centroid", "median"]


def agnes(table, linkage, **spec):
    return dendrum.cluster(table, algorithm={"name": "agnes", "linkage": linkage}, **{"scale": "none", **spec})


def test_equal_to_r():
    for case in reference_cases("agnes"):
        table = pd.read_csv(data_file(case["data"])).drop(columns=["label", "country"], errors="ignore")
        result, expected = agnes(table, case["params"]["linkage"], k=2), case["values"]
        assert result.tree.heights == pytest.approx(expected["heights_sorted"], rel=1e-9)
        assert result.details["agglomerative_coefficient"] == pytest.approx(expected["agglomerative_coefficient"])
        assert adjusted_rand_score(expected["cuts"]["2"], result.labels) == 1
        for k, labels in expected["cuts"].items():
            assert adjusted_rand_score(labels, result.tree.cut(k=int(k)).labels) == 1


@pytest.mark.parametrize("linkage", LINKAGES)
class TestEveryLinkage:
    def test_a_cut_by_height_equals_scipy(self, linkage):
        points = np.random.default_rng(0).normal(size=(200, 3))
        expected = hierarchy.fcluster(hierarchy.linkage(points, linkage), 0.8, "distance")
        assert adjusted_rand_score(expected, agnes(points, linkage, height=0.8).labels) == 1

    def test_tied_heights_still_give_k_clusters(self, linkage):
        assert agnes(np.arange(4.0), linkage, k=2).k == 2

    def test_ties_everywhere_give_one_result_on_any_number_of_threads(self, linkage, monkeypatch):
        grid, results = np.indices((15, 15)).reshape(2, -1).T, []
        for threads in "124":
            monkeypatch.setenv("DENDRUM_THREADS", threads)
            result = agnes(grid, linkage, k=6)
            results.append((result.labels.tolist(), result.indices, result.profiles))
        assert hierarchy.is_valid_linkage(result.tree.linkage)
        assert results[0] == results[1] == results[2]

    def test_a_large_offset_changes_nothing(self, linkage):
        values = np.array([0.0, 1, 2, 50, 51, 52])
        plain, shifted = agnes(values, linkage, k=2), agnes(values + 1.7e12, linkage, k=2)
        assert shifted.labels.tolist() == plain.labels.tolist() == [0, 0, 0, 1, 1, 1]
        for name, score in plain.indices.items():
            assert shifted.indices[name]["value"] == pytest.approx(score["value"], rel=1e-12)
        assert shifted.profiles[0]["variables"]["column_0"]["std"] == 1

    @pytest.mark.parametrize("scale", ["auto", "none"])
    def test_units_change_no_default_result(self, linkage, scale):
        values = np.array([0, 0.01, 0.2, 0.21])
        for unit in (1e-200, 0.001, 1, 1000, 1e200):
            result = agnes(values * unit, linkage, scale=scale)
            assert result.labels.tolist() == [0, 0, 1, 1]
            assert result.names == ["Low column_0", "High column_0"]

    def test_equal_rows_are_never_parted(self, linkage):
        for table in (np.array([1, 1, 1, 9, 9, 9]), np.array([[1, 2], [9, 8]] * 3)):
            with pytest.raises(dendrum.InputError, match="only 2 distinct rows") as refusal:
                agnes(table, linkage, k=3)
            assert refusal.value.pointer == "/k"
        result = agnes(np.array([0, 0, 5, 9]), linkage, k=3)
        assert result.labels.tolist() == result.tree.cut(height=0).labels.tolist() == [0, 0, 1, 2]
        with pytest.raises(dendrum.InputError, match="only 3 distinct rows"):
            result.tree.cut(k=4)

    @pytest.mark.parametrize(("metric", "row"), [("cosine", [0, 0, 0]), ("correlation", [2, 2, 2])])
    def test_a_row_with_no_distance_is_skipped_by_name(self, linkage, metric, row):
        result = agnes([[1, 2, 3], [1, 2, 4], row, [9, 3, 1], [8, 3, 1]], linkage, metric=metric, k=2)
        assert result.labels.tolist() == [0, 0, SKIPPED, 1, 1]
        assert any("2" in warning for warning in result.warnings)


def test_falling_heights_are_cut_by_merge_order():
    result = agnes([[0, 0], [1, 0], [0.5, 0.9]], "centroid", k=2)
    assert result.labels.tolist() == [0, 0, 1]
    assert result.tree.describe()["monotonic"] is False


def test_a_deep_tree():
    tree = agnes(np.arange(3000.0) ** 2, "single", k=2).tree
    assert tree.cut(k=3).sizes == [2998, 1, 1]
    assert b"".join(newick(tree)).count(b"(") == 2999


@pytest.mark.parametrize("linkage", ["ward", "centroid", "median"])
@pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "gower", "hamming"])
def test_a_meaningless_pairing_names_the_linkages_that_fit(linkage, metric):
    with pytest.raises(dendrum.InputError, match="single, complete, average, weighted") as refusal:
        agnes(np.eye(3)[:, :2], linkage, metric=metric)
    assert refusal.value.pointer == "/algorithm/linkage"


def test_the_default_linkage_follows_the_metric():
    points = np.random.default_rng(0).normal(size=(20, 3))
    chosen = {m: dendrum.cluster(points, metric=m).spec["algorithm"]["linkage"] for m in ("cosine", "manhattan")}
    assert chosen == {"cosine": "ward", "manhattan": "average"}


def test_gower_rows_with_nothing_in_common_give_no_nan():
    table = pd.DataFrame({"a": ["p", None, "p", "q", "q"], "b": [None, "r", "r", "s", "s"]})
    result = dendrum.cluster(table, k=2)
    assert np.isfinite(result.tree.linkage).all()
    assert np.isfinite(result.silhouettes[result.labels >= 0]).all()


def test_an_infinite_value_is_missing_with_a_warning():
    result = dendrum.cluster(pd.DataFrame({"depth": [0, 1, np.inf, 10, 11.5]}), k=2)
    assert result.labels.tolist() == [0, 0, SKIPPED, 1, 1]
    assert any("depth" in warning for warning in result.warnings)


def test_ward_takes_baskets_as_unit_vectors_and_says_so():
    bought = np.random.default_rng(0).random((40, 300)) < np.linspace(0.1, 0.6, 40)[:, None]
    baskets = dendrum.read([[f"item {item}" for item in np.flatnonzero(row)] for row in bought], kind="baskets")
    result = dendrum.cluster(baskets, k=3)
    expected = hierarchy.linkage(bought / np.linalg.norm(bought, axis=1, keepdims=True), "ward")
    np.testing.assert_allclose(result.tree.linkage[:, 2], expected[:, 2])
    swept = [item.clustering for item in dendrum.sweep(baskets, ["agnes"], k=[2, 3]).items]
    another_cut = recut(baskets, with_cut(result.spec, {"k": 4}), result.tree)
    for one in (result, another_cut, *swept):
        assert any("unit vector" in warning for warning in one.warnings)
