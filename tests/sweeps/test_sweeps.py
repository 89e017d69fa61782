import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

import dendrum
from dendrum.algorithms.algorithm import Cost
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.algorithms.density import neighbor_lists, reachability
from dendrum.evaluation import sharing
from dendrum.pipeline import plan
from dendrum.runtime import progress
from dendrum.store.errors import LostLeaseError, NotFoundError, UnavailableError
from dendrum.sweeps import plan_sweep
from dendrum.tables.source import as_source
from tests.support import generated
from tests.support.shared import data_file
from tests.support.stacks import PENGUINS

TABLE = generated.measurements(0, 300)


@pytest.mark.parametrize(
    ("name", "k", "least"),
    [("penguins", 3, 0.95), ("votes", 2, 0.5), ("spiral", 3, 0.98), ("chainlink", 2, 0.99), ("chameleon-t8", 8, 0.8)],
)
def test_with_no_settings_the_best_is_what_a_person_would_pick(name, k, least):
    found = dendrum.sweep(data_file(f"{name}.csv"), truth="label")
    assert found.best.k == k
    assert found.best.indices["adjusted_rand"]["value"] >= least
    assert found.ranking["structure"]["found"]
    assert [item.rank for item in found.items] == list(range(1, len(found.items) + 1))


def test_shapes_beat_every_round_slicing():
    for points, truth in (
        make_circles(900, noise=0.05, factor=0.5, random_state=1),
        make_moons(900, noise=0.07, random_state=1),
    ):
        found = dendrum.sweep(points, ["agnes", "hdbscan"], k=range(2, 21), indices=[])
        assert adjusted_rand_score(truth, found.best.labels) > 0.95


def test_a_border_through_a_cluster_is_charged_for():
    x, y = np.random.default_rng(4).random((2, 1500))
    table = {"x": 6 * x, "y": y + 1.3 * (np.arange(1500) % 2), "along": np.arange(1500) % 2, "across": x // 0.5}
    given = [{"name": "given", "column": name} for name in ("across", "along")]
    along, across = dendrum.sweep(table, given, scale="none", indices=[]).items
    assert (along.algorithm["column"], along.parts["slicing"]) == ("along", 0)
    assert across.parts["slicing"] > 0.7


def test_noise_is_charged_for():
    trimming = {"name": "dbscan", "eps": 0.25, "min_points": 8}
    found = dendrum.sweep(generated.measurements(0), [trimming, "kmeans"], k=3, scale="standard")
    best, trimmed = found.items
    assert trimmed.clustering.indices["silhouette"]["value"] > best.clustering.indices["silhouette"]["value"]
    assert best.algorithm["name"] == "kmeans"
    assert "noise" in trimmed.reason


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name not in ("given", "rock")])
def test_a_candidate_is_what_its_spec_gives_alone(name):
    for item in dendrum.sweep(TABLE, [name], k=[4, 2]).items:
        alone = dendrum.cluster(TABLE, **item.clustering.spec)
        assert alone.labels.tolist() == item.clustering.labels.tolist()
        assert alone.names == item.clustering.names
        for index, score in json.loads(json.dumps(item.to_json(), allow_nan=False))["indices"].items():
            assert score["value"] == pytest.approx(alone.indices[index]["value"], rel=1e-10)


def test_one_tree_and_one_pass_serve_every_k(monkeypatch):
    calls = []

    def counted(function):
        return lambda *given: calls.append(function.__name__) or function(*given)

    monkeypatch.setitem(ALGORITHMS, "agnes", replace(ALGORITHMS["agnes"], run=counted(ALGORITHMS["agnes"].run)))
    for name in ("cluster_distances_of_each", "nearest_neighbors"):
        monkeypatch.setattr(sharing, name, counted(getattr(sharing, name)))
    fractions = []
    with progress.watch(lambda _, fraction: fractions.append(fraction)):
        found = dendrum.sweep(PENGUINS, ["agnes"], k=range(1, 9))
    assert calls == ["run", "cluster_distances_of_each", "nearest_neighbors"]
    assert len({item.clustering.tree for item in found.items}) == 1
    assert (found.best.k, fractions[-1]) == (3, pytest.approx(1))


@pytest.mark.parametrize("decimals", [1, 9], ids=["copies", "distinct"])
def test_one_neighbour_search_serves_the_density_candidates(monkeypatch, decimals):
    points, calls = make_moons(700, noise=0.08, random_state=0)[0].round(decimals), []
    for module, name in ((neighbor_lists, "search"), (reachability, "spanning_tree")):
        real = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, real=real, **k: calls.append(real.__name__) or real(*a, **k))
    algorithms = [
        {"name": "hdbscan", "min_cluster_size": [20, 50], "min_points": [5, 12]},
        {"name": "optics", "min_points": 12, "xi": 0.1},
        {"name": "snn", "neighbors": [10, 25]},
        {"name": "jarvis_patrick", "neighbors": 25},
    ]
    found = dendrum.sweep(points, algorithms, indices=[])
    assert calls == ["search", "spanning_tree", "spanning_tree"]
    for item in found.items:
        alone = dendrum.cluster(points, **item.clustering.spec)
        np.testing.assert_equal((alone.labels, alone.row_values), (item.clustering.labels, item.clustering.row_values))


def test_a_failing_candidate_fails_alone(monkeypatch):
    monkeypatch.setitem(ALGORITHMS, "pam", replace(ALGORITHMS["pam"], run=lambda task, parameters: 1 / 0))
    found = dendrum.sweep(TABLE, ["pam", {"name": "agnes", "k": [3, 5000]}], k=2)
    assert [(item.k, item.rank) for item in found.items] == [(3, 1), (2, None), (5000, None)]
    assert "ZeroDivisionError" in found.items[1].error
    assert "only 300 rows" in found.items[2].error


@pytest.mark.parametrize("error", [UnavailableError(), LostLeaseError(), NotFoundError("dataset", "ds_1")])
def test_an_error_of_the_store_fails_the_whole_sweep(monkeypatch, error):
    def fail(task, parameters):
        raise error

    monkeypatch.setitem(ALGORITHMS, "pam", replace(ALGORITHMS["pam"], run=fail))
    with pytest.raises(type(error)):
        dendrum.sweep(TABLE, ["pam", "agnes"], k=2)


def test_given_labels_compete_and_are_in_no_distance():
    table = TABLE.rename({"label": "segment"})
    found = dendrum.sweep(table, [{"name": "given", "column": "segment"}, "kmeans"], k=2)
    assert found.items[0].algorithm["name"] == "given"
    assert "segment" not in found.items[1].clustering.spec["columns"] + found.ranking["columns"]


@pytest.mark.parametrize("rows", [[0.0, 1], [0.0, 1, 5], [0.0] * 20 + [1], [0.0, 1] * 30])
def test_tiny_tables_and_copies(rows):
    found = dendrum.sweep(np.array(rows))
    assert not any("fault" in (item.error or "") for item in found.items)
    json.dumps([found.ranking, *(item.to_json() for item in found.items)], allow_nan=False)


@pytest.mark.parametrize(
    ("spec", "pointer"),
    [
        ({"algorithms": []}, "/algorithms"),
        ({"algorithms": ["agnes", {"name": "agnes", "linkage": ["ward", "nearest"]}]}, "/algorithms/1/linkage"),
        ({"algorithms": [{"name": "agnes", "linkage": []}]}, "/algorithms/0/linkage"),
        ({"algorithms": [{"name": "dbscan", "k": 3}]}, "/algorithms/0/k"),
        ({"algorithms": ["agnes", "pam"], "k": range(2, 150)}, "/algorithms"),
        ({"k": [2, "3"]}, "/k"),
        ({"k": 5000}, "/k"),
        ({"algorithm": "agnes"}, "/algorithm"),
    ],
)
def test_a_faulty_spec_is_refused_at_its_field(spec, pointer):
    with pytest.raises(dendrum.InputError) as refusal:
        dendrum.sweep(TABLE, **spec)
    assert refusal.value.pointer == pointer


def test_a_default_sweep_names_the_methods_that_it_left_out(monkeypatch):
    assert not dendrum.sweep(TABLE, k=3, indices=[], truth="label").warnings
    for name in ("agnes", "chameleon"):
        monkeypatch.setitem(ALGORITHMS, name, replace(ALGORITHMS[name], estimate=lambda *_: Cost(90.0, 0)))
    found = dendrum.sweep(TABLE, k=3, indices=[], truth="label")
    assert {item.algorithm["name"] for item in found.items} == {"kmeans", "birch"}
    assert "over 20 s were left out: agnes (90 s), chameleon (90 s)." in found.warnings[0]


def test_so_does_one_whose_values_of_k_leave_no_room():
    planned = plan_sweep(as_source(TABLE).summary, {"k": list(range(2, 90)), "truth": "label"})
    assert planned.spec["algorithms"] == [{"name": "kmeans"}, {"name": "agnes"}]
    assert "were left out: chameleon." in planned.warnings[0]


def test_a_plan_has_each_caveat_of_its_algorithms_once():
    summary = dendrum.read([["a", "b"], ["b", "c"], ["c", "d", "e"], ["e"]], kind="baskets").summary
    (caveat,) = plan(summary, {"algorithm": "agnes"}).caveats
    assert plan_sweep(summary, {"algorithms": ["pam", "agnes"], "k": [2, 3]}).warnings.count(caveat) == 1
