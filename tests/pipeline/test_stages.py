import dataclasses
import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from marshmallow import Schema

import dendrum
from dendrum.algorithms.algorithm import METRICS, Algorithm, Cost, Outcome
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.arrays import NOISE, SKIPPED
from dendrum.fields import Number
from dendrum.pipeline import plan_recut, recut, run, with_cut
from dendrum.runtime import progress
from dendrum.tables.source import as_source
from tests.support.quick_set import of_which

PENGUINS = Path(__file__).parents[2] / "examples" / "penguins.csv"


def as_json(result, *left_out):
    plain = {"k", "sizes", "noise_rows", "skipped_rows", "spec", "indices", "details", "warnings", "profiles"}
    return json.dumps({name: getattr(result, name) for name in sorted(plain - set(left_out))}, allow_nan=False)


def test_penguins_from_a_file_and_from_frames():
    truth = pd.read_csv(PENGUINS).columns[-1]
    tables = (PENGUINS, pd.read_csv(PENGUINS), pl.read_csv(PENGUINS))
    result, *others = (dendrum.cluster(table, k=3, truth=truth) for table in tables)
    assert result.indices["adjusted_rand"]["value"] > 0.9
    assert np.flatnonzero(result.labels == SKIPPED).tolist() == [3, 271]
    assert np.nanmean(result.silhouettes) == pytest.approx(result.indices["silhouette"]["value"])
    assert result.profiles[1]["silhouette"] == pytest.approx(result.silhouettes[result.labels == 1].mean())
    assert result.tree.cut(k=3).labels.tolist() == result.labels.tolist()
    assert all(as_json(other) == as_json(result) for other in others)


@pytest.mark.parametrize("cut", [{"k": 5}, {"height": 9.0}, {"k": "auto"}])
def test_a_recut_equals_a_run_with_that_cut(cut):
    source = as_source(PENGUINS)
    first = run(source, {"algorithm": "agnes", "k": 2})
    spec = with_cut(first.spec, cut)
    assert as_json(recut(source, spec, first.tree), "details") == as_json(run(source, spec), "details")
    with pytest.raises(dendrum.InputError, match="342 distinct rows"):
        plan_recut(source.summary, with_cut(first.spec, {"k": 343}), first.tree)


def test_only_the_indices_asked_for_are_computed():
    assert list(dendrum.cluster(PENGUINS, indices=["dunn", "dunn"]).indices) == ["dunn"]
    result = dendrum.cluster(PENGUINS, indices=[])
    assert (result.indices, result.silhouettes) == ({}, None)


def test_progress_goes_through_the_phases_to_the_end():
    reports = []
    with progress.watch(lambda phase, fraction: reports.append((phase, fraction))):
        result = dendrum.cluster(PENGUINS)
    phases = list(dict.fromkeys(phase for phase, _ in reports if phase != "compile"))
    assert phases == list(result.timings) == ["load", "cluster", "evaluate", "profile"]
    assert reports[-1][1] == pytest.approx(1)


def test_an_algorithm_is_one_entry_of_the_catalogue(monkeypatch):
    def by_sign(task, parameters):
        values = task.space.values[:, 0]
        return Outcome(
            labels=np.where(values == 0, NOISE, values > 0).astype(np.int32),
            parameters={"eps": 0.5},
            row_values={"size": np.abs(values)},
            details={"passes": 1},
            cluster_details={1: {"sign": "plus"}},
            warnings=["A word."],
        )

    algorithm = Algorithm(
        name="sign",
        title="Sign",
        use_when="Never.",
        parameters=Schema.from_dict({"eps": Number()}),
        clusters_by="own",
        metrics=("euclidean",),
        distance_parameters=("eps",),
        estimate=lambda problem, parameters: Cost(0, 0),
        run=by_sign,
    )
    monkeypatch.setitem(ALGORITHMS, "sign", algorithm)
    table = {"value": [-1, None, 0, 2, 3]}
    result = dendrum.cluster(table, algorithm="sign", scale="none")
    assert result.labels.tolist() == [1, SKIPPED, NOISE, 0, 0]
    np.testing.assert_array_equal(result.row_values["size"], [1, np.nan, 0, 2, 3])
    assert (result.spec["algorithm"]["eps"], result.details["passes"], result.profiles[0]["sign"]) == (0.5, 1, "plus")
    assert "A word." in result.warnings
    assert list(algorithm.describe()["schema"]["properties"]) == ["name", "eps"]
    with pytest.raises(dendrum.InputError, match="take manhattan: agnes"):
        dendrum.cluster(table, algorithm="sign", metric="manhattan")
    with pytest.raises(dendrum.InputError, match="`eps` is a distance"):
        dendrum.cluster(table, algorithm={"name": "sign", "eps": 1})
    monkeypatch.setitem(ALGORITHMS, "sign", dataclasses.replace(algorithm, data=("baskets",)))
    with pytest.raises(dendrum.InputError, match="These do: agnes"):
        dendrum.cluster(table, algorithm="sign")


CELLS = {
    "small": [0, 1, 2, 3.5, None],
    "*": [-1e150, 0, 1e150, 1e-300],
    "^flag$": [True, False, None],
    "group": ["one", "two", "-1", None],
    "count": [0, 1],
    "same": [5],
}
CHOICES = {
    "algorithm": [{"name": "agnes", "linkage": "single"}, {"name": "given", "column": "group"}],
    "k": [1, 2, 3],
    "height": [0, 0.5],
    "metric": METRICS,
    "scale": ["none", "standard", "minmax", "robust"],
    "transform": ["log", {"small": "log"}],
    "missing": ["impute", "error"],
    "truth": ["group", "^flag$", "small"],
    "columns": [["small"], ["group", "count"], ["same"]],
    "exclude": [["*"], ["group"]],
    "weights": [{"small": 0}, {"count": 3}],
    "types": [{"count": "asymmetric"}, {"small": "categorical"}, {"small": "ordinal"}],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", of_which(range(6), quick=range(2)))
def test_any_small_table_and_spec_give_a_sound_result_or_a_clear_error(seed):
    chance, results = random.Random(seed), 0
    for _ in range(100):
        rows = chance.choice([1, 2, 3, 5, 12, 30])
        table = {name: chance.choices(cells, k=rows) for name, cells in CELLS.items() if chance.random() < 0.85}
        spec = {field: chance.choice(options) for field, options in CHOICES.items() if chance.random() < 0.2}
        try:
            result = dendrum.cluster(table, **spec)
        except dendrum.InputError:
            continue
        results += 1
        assert sum(result.sizes) + result.noise_rows + result.skipped_rows == rows
        assert len(set(result.names)) == result.k == spec.get("k", result.k)
        again = dendrum.cluster(table, **json.loads(as_json(result))["spec"])
        assert again.labels.tolist() == result.labels.tolist(), (table, spec)
    assert results > 20
