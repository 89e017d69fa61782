"""A streaming job's indices on a table too large to hold. Those of the held table are the answer."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

from dendrum.arrays import NOISE
from dendrum.evaluation import internal
from dendrum.evaluation.indices import internal_indices
from dendrum.evaluation.names import INTERNAL
from dendrum.pipeline import forecast, plan, recut, run
from dendrum.pipeline.streamed_indices import streamed_indices
from dendrum.tables.features import Prepared, prepare
from dendrum.tables.source import as_source


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(forecast, "_BYTES_FOR_BATCHES", 200_000)


def points(rows, columns=3):
    random = np.random.default_rng(1)
    return random.normal(size=(rows, columns)) + 3 * random.integers(3, size=(rows, 1))


@pytest.mark.parametrize(
    ("metric", "k", "decimals"), [("euclidean", 4, 9), ("euclidean", 4, 0), ("cosine", 3, 9), ("euclidean", 1100, 9)]
)
def test_batches_give_the_indices_of_the_held_table(monkeypatch, metric, k, decimals):
    monkeypatch.setattr(internal, "EXACT_ROWS", 0)
    values = points(6000).round(decimals)
    values = values[np.argsort(values[:, 0])]
    labels = (np.arange(6000) * k // 6000).astype(np.int32)
    labels[::97], labels[1] = NOISE, k
    source = as_source(values)
    spec = {"algorithm": "birch", "metric": metric, "scale": "none"}
    prepared = prepare(source, plan(source.summary, spec).problem.features)
    streamed = streamed_indices(prepared, labels, INTERNAL, 5)
    assert "space" not in vars(prepared)
    held = internal_indices(prepared.space, labels, INTERNAL, seed=5)
    for name in set(INTERNAL) - {"dunn"}:
        assert streamed.indices[name] == {key: pytest.approx(value) for key, value in held.indices[name].items()}
    np.testing.assert_allclose(streamed.silhouettes, held.silhouettes, atol=1e-12)


@pytest.mark.parametrize("name", ["birch", "two_step", "cure", "bfr"])
def test_the_default_spec_never_holds_a_large_table(monkeypatch, name):
    monkeypatch.setattr(forecast, "EXACT_ROWS", 0)
    monkeypatch.setattr(forecast, "_MOST_HELD_BYTES", 0)
    monkeypatch.setattr(Prepared, "space", property(lambda _: pytest.fail("The rows were loaded.")))
    source = as_source(values := points(3000))
    result = run(source, {"algorithm": name, "k": 3, "scale": "none"})
    indices = result.indices
    assert indices["calinski_harabasz"]["value"] == pytest.approx(calinski_harabasz_score(values, result.labels))
    assert indices["davies_bouldin"]["value"] == pytest.approx(davies_bouldin_score(values, result.labels))
    assert {name for name in INTERNAL if not indices[name]["exact"]} == {"silhouette", "connectivity", "dbcv"}
    assert "does not hold" in indices["dunn"]["reason"]
    if result.tree:
        assert recut(source, result.spec, result.tree).indices == indices
        assert recut(source, result.spec | {"k": 1}, result.tree).indices["connectivity"]["value"] == 0


def planned(rows, columns, **spec):
    return plan(replace(as_source(points(100, columns)).summary, rows=rows), {"algorithm": "birch", **spec})


@pytest.mark.parametrize(
    ("rows", "columns", "spec", "streams"),
    [
        (10**6, 16, {}, False),
        (50_000, 1000, {}, False),
        (2 * 10**6, 16, {}, True),
        (2 * 10**6, 16, {"exact_indices": True}, False),
        (2 * 10**6, 16, {"algorithm": "kmeans"}, False),
    ],
)
def test_the_spec_and_the_shape_decide(rows, columns, spec, streams):
    one = planned(rows, columns, **spec)
    assert forecast.streams_indices(one.spec, one.problem) == streams


def test_the_forecast_leaves_the_table_out():
    assert planned(10**7, 64).memory_bytes < 10**7 * 64 * 8 / 3
