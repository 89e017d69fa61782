import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.base import clone, is_clusterer
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.exceptions import NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import dendrum
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.estimator import Clusterer

X, y = make_blobs(150, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)


def test_it_clones_unfitted():
    model = Clusterer(parameters={"linkage": "average"}, k=4, column_transform="none").fit(X)
    twin = clone(model)
    assert is_clusterer(twin)
    assert twin.get_params() == model.get_params()
    with pytest.raises(NotFittedError):
        twin.predict(X)


def test_a_pipeline_agrees_with_scikit_learns_own():
    ours = make_pipeline(MinMaxScaler(), Clusterer(parameters={"linkage": "complete"}, k=7, scale="none"))
    theirs = make_pipeline(MinMaxScaler(), AgglomerativeClustering(7, linkage="complete"))
    assert adjusted_rand_score(ours.fit_predict(X), theirs.fit_predict(X)) == 1
    assert ours.predict(X + 1e-9).tolist() == ours[-1].labels_.tolist()
    assert pickle.loads(pickle.dumps(ours)).predict(X).tolist() == ours[-1].labels_.tolist()
    with pytest.raises(ValueError, match="features"):
        ours[-1].predict(X[:, :1])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("step", [PCA(4), TruncatedSVD(4), PCA(4).set_output(transform="pandas")])
def test_components_are_not_scaled_again(step, dtype):
    points = make_blobs(200, 12, centers=2, random_state=0)[0].astype(dtype)
    model = make_pipeline(step, Clusterer(k=5)).fit(points)
    assert adjusted_rand_score(model[-1].labels_, AgglomerativeClustering(5).fit_predict(step.transform(points))) == 1


def test_other_centred_columns_are_scaled():
    points = np.random.default_rng(0).normal(size=(500, 2)) * [100, 1]
    assert Clusterer(k=2).fit(points - points.mean(axis=0)).clustering_.spec["scale"] == "standard"


def test_a_grid_search_finds_k():
    search = GridSearchCV(Clusterer(), {"k": np.arange(2, 5)}, scoring="adjusted_rand_score", cv=2).fit(X, y)
    assert search.best_estimator_.n_clusters_ == 3


def test_it_takes_categories_and_gaps(penguins):
    model = Clusterer(k=3).fit(penguins)
    assert model.labels_.tolist() == dendrum.cluster(penguins, k=3).labels.tolist()
    assert model.predict(penguins.head(3)).tolist() == model.labels_[:3].tolist()
    assert model.feature_names_in_.tolist() == penguins.columns.tolist()


@pytest.mark.parametrize("name", [name for name, found in ALGORITHMS.items() if found.clusters_by == "tree"])
def test_every_tree_goes_into_scipy(name):
    baskets = [[f"{group}{item}" for item in range(6) if item != row % 6] for row, group in enumerate(y)]
    table = dendrum.read(baskets, kind="baskets") if name == "rock" else X
    tree = dendrum.cluster(table, name, k=3, indices=[]).tree
    assert len(hierarchy.dendrogram(tree.linkage, no_plot=True)["leaves"]) == tree.leaves
    inside = tree.leaf_of_row >= 0
    by_row = hierarchy.fcluster(tree.linkage, 3, "maxclust")[tree.leaf_of_row[inside]]
    assert adjusted_rand_score(by_row, y[inside]) > 0.9


def test_it_never_gives_fewer_labels_than_rows():
    pairs = pd.DataFrame({"order_id": np.arange(40) // 2, "product": ["milk", "tea", "jam", "tea"] * 10})
    with pytest.raises(dendrum.InputError, match="40 rows, which were read as 20"):
        Clusterer(k=2).fit(pairs)
