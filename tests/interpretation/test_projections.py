import json

import numpy as np
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

import dendrum
from dendrum.interpretation.projections.tsne_gradient import gradient
from tests.support.shared import data_file, reference_cases
from tests.support.tables import uploaded


def blobs(sizes, width=4):
    random = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return random.normal(0, 6, (len(sizes), width))[labels] + random.normal(size=(len(labels), width)), labels


def given(points, labels):
    table = pl.DataFrame(points).with_columns(label=labels)
    return dendrum.cluster(table, {"name": "given", "column": "label"}, scale="none", indices=[])


@pytest.mark.parametrize("width", [4, 600])
def test_pca_equals_scikit_learn(width):
    points, labels = blobs([60, 40, 20], width)
    found, peer = given(points, labels).project("pca"), PCA(2, svd_solver="full").fit(points)
    assert found["exact"]
    assert found["explained_variance"] == pytest.approx(peer.explained_variance_ratio_)
    np.testing.assert_allclose(found["loadings"], peer.components_.T, atol=1e-7)
    np.testing.assert_allclose(found["points"]["coordinates"], peer.transform(points), atol=1e-6)
    assert found["clusters"][1]["scores"] == pytest.approx(peer.transform(points)[labels == 1].mean(axis=0))


def test_a_matrix_is_scaled_to_the_components_of_its_points():
    points, _ = blobs([20, 10])
    found = dendrum.cluster(dendrum.read(cdist(points, points), kind="distances"), k=2).project("pca")
    np.testing.assert_allclose(np.abs(found["points"]["coordinates"]), np.abs(PCA(2).fit_transform(points)), atol=1e-7)


def test_a_sample_says_so_shows_small_clusters_and_is_not_swayed_by_them():
    points, labels = blobs([20_000, 8000, 60])
    found = given(points, labels).project("pca", sample_size=1000)
    assert not found["exact"] and "sample" in found["warnings"][0]
    assert labels[found["points"]["rows"]].tolist() == found["points"]["clusters"]
    assert found["points"]["clusters"].count(2) == 50
    assert found["explained_variance"] == pytest.approx(PCA(2).fit(points).explained_variance_ratio_, abs=0.01)


def test_factors_equal_r():
    result = dendrum.cluster(data_file("wine.csv"), k=3, scale="standard")
    table = pl.read_csv(data_file("wine.csv")).select(result.spec["columns"]).to_numpy()
    cases = [case for case in reference_cases("factanal") if case["params"]["rotation"] == "varimax"]
    assert cases
    for case in cases:
        found, expected = result.project("factor", factors=case["params"]["factors"]), case["values"]
        assert found["variables"] == expected["columns"]
        np.testing.assert_allclose(found["uniquenesses"], expected["uniquenesses"], atol=1e-4)
        np.testing.assert_allclose(found["loadings"], expected["loadings"], atol=1e-4)
        scores = (table - table.mean(0)) / table.std(0) @ np.linalg.solve(np.corrcoef(table.T), expected["loadings"])
        np.testing.assert_allclose(found["points"]["coordinates"], scores, atol=1e-3)


@pytest.mark.parametrize("rows", [4, 9, 64, 1100])
@pytest.mark.parametrize("spread", [1e-4, 5])
def test_the_gradient_of_tsne_is_near_that_over_all_pairs(rows, spread):
    points = spread * blobs([rows // 2, rows - rows // 2], 2)[0]
    affinities = sparse.random(rows, rows, 3 / rows, "csr", rng=0) / rows
    gaps = points[:, None] - points
    similarities = 1 / (1 + (gaps**2).sum(axis=2)) - np.eye(rows)
    pulls = np.einsum("ij,ijk->ik", affinities.toarray() * similarities, gaps)
    pushes = np.einsum("ij,ijk->ik", similarities**2 / similarities.sum(), gaps)
    assert np.linalg.norm(pulls - gradient(points, affinities) - pushes) < 0.03 * np.linalg.norm(pushes)


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "gower"])
def test_tsne_keeps_clusters_together(metric):
    result = dendrum.cluster(blobs([40, 30, 20], 8)[0], k=3, metric=metric)
    points = result.project("tsne")["points"]
    assert (
        KNeighborsClassifier().fit(points["coordinates"], result.labels).score(points["coordinates"], result.labels)
        == 1
    )
    assert result.project("tsne")["points"] == points


@pytest.mark.parametrize("method", ["pca", "tsne", "factor"])
@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("a\n1.5\n2\n3\n9\n9\n", "table"),
        ("a,b\n1.5,2\n2,1\n", "table"),
        ("a,b,c\n1e200,2e200,1\n2e200,4e200,5\n3e200,6e200,2\n9e200,18e200,2\n", "table"),
        ("a,b,c\nred,y,n\nblue,,y\nred,n,n\npink,y,y\nred,y,\n", "table"),
        ("lat,lon\n1,179\n2,-179\n50,3\n51,4\n", "table"),
        ("milk,bread\nmilk,eggs\nmilk,bread\nbeer,crisps\nbeer,nuts\n", "baskets"),
        (",a,b,c,d\na,0,1,5,6\nb,1,0,5,5\nc,5,5,0,2\nd,6,5,2,0\n", "distances"),
    ],
)
def test_any_table_gives_finite_points_or_a_reason(method, text, kind):
    result = dendrum.cluster(uploaded(text, kind=kind), k=2, indices=[])
    try:
        found = result.project(method)
    except dendrum.InputError as refusal:
        assert method != "pca" and refusal.pointer == "/method"
    else:
        assert len(json.loads(json.dumps(found, allow_nan=False))["points"]["rows"]) == len(result.labels)
