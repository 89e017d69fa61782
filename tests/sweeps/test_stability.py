import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import dendrum
from dendrum.algorithms.catalogue import ALGORITHMS
from tests.support import generated


def naive_stability(points, labels, resamples):
    draws = []
    for resample in range(resamples):
        rows = np.unique(np.random.default_rng([0, resample]).integers(len(points), size=len(points)))
        again = hierarchy.fcluster(hierarchy.linkage(points[rows], "average"), 3, "maxclust")
        old, new = ([set(rows[of == cluster]) for cluster in np.unique(of)] for of in (labels[rows], again))
        draws.append([max(len(a & b) / len(a | b) for b in new) for a in old])
    return np.array(draws)


@pytest.mark.parametrize("as_matrix", [False, True])
def test_equal_to_a_naive_bootstrap(as_matrix):
    points = np.random.default_rng(3).random((120, 2))
    table = squareform(pdist(points)) if as_matrix else points
    result = dendrum.cluster(table, {"name": "agnes", "linkage": "average"}, k=3, scale="none")
    draws = naive_stability(points, result.labels, 15)
    clusters = dendrum.stability(table, result, resamples=15)["clusters"]
    assert [cluster["jaccard"] for cluster in clusters] == pytest.approx(draws.mean(axis=0))
    assert [cluster["dissolved"] for cluster in clusters] == (draws <= 0.5).sum(axis=0).tolist()


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name not in ("given", "rock")])
def test_real_groups_are_stable_under_every_algorithm(name):
    table = np.random.default_rng(0).normal(size=(300, 2)) + 20 * (np.arange(300)[:, None] % 3)
    result = dendrum.cluster(table, name, indices=[], **({} if ALGORITHMS[name].clusters_by == "own" else {"k": 3}))
    assert [cluster["verdict"] for cluster in dendrum.stability(table, result, resamples=3)["clusters"]] == [
        "stable"
    ] * 3


def test_refusals_name_their_cause():
    table = generated.measurements(0, 40)
    with pytest.raises(dendrum.InputError, match="Given labels"):
        dendrum.stability(table, dendrum.cluster(table, {"name": "given", "column": "label"}))
    with pytest.raises(dendrum.InputError, match="No resample"):
        dendrum.stability(table, dendrum.cluster(table, k=39), resamples=3)
