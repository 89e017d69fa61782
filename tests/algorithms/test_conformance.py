"""The rules that every algorithm keeps. The catalogue drives them, so a new algorithm is held to them at once."""

import json
import subprocess
import sys
from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

import dendrum
from dendrum.algorithms.algorithm import METRICS
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.arrays import NOISE, SKIPPED
from dendrum.pipeline import recut
from dendrum.pipeline.planning import plan
from dendrum.runtime import progress
from dendrum.tables.source import as_source
from dendrum.tables.summary import KINDS
from dendrum.trees.newick import newick
from dendrum_cli.options import flag, request_of
from dendrum_cli.work import cluster as cluster_command
from tests.support.conformance import NAMES, ON_NUMBERS, TRUTH, WITH_K, WITH_TREES, at_extremes, blurred, flags, numbers
from tests.support.density import same_partition
from tests.support.stacks import PENGUINS
from tests.support.tables import uploaded

DEGENERATE = {
    "one row": [[1.0, 2.0]],
    "two rows": [[1.0, 2.0], [3.0, 5.0]],
    "three rows": [[1.0, 2.0], [3.0, 5.0], [9.0, 4.0]],
    "all equal": [[1.0, 2.0]] * 30,
    "all equal but one": [[1.0, 2.0]] * 30 + [[2.0, 3.0]],
    "a line": [[step, 2.0 * step] for step in range(30)],
    "a chain": [[step**2.0] for step in range(60)],
    "a simplex": np.eye(12) * 0.3,
    "huge": [[1e300, 1.0], [-1e300, 2.0], [1e299, 3.0], [0.0, 5.0]],
    "minute": [[1e-300, 0.0], [2e-300, 1e-300], [9e-300, 5e-300], [8e-300, 7e-300]],
}


def table_for(metric):
    if metric == "haversine":
        places = np.array([[-20.0, 180], [40, 10], [10, 260]])[TRUTH]
        return pd.DataFrame(places + np.random.default_rng(1).normal(size=places.shape), columns=["lat", "lon"])
    if metric == "gower":
        return numbers().assign(kind=np.array(["red", "green", "blue"])[TRUTH])
    return flags() if metric in ("hamming", "jaccard") else numbers()


def source_of(kind):
    if kind == "baskets":
        return uploaded("\n".join(",".join(row.index[row]) for _, row in flags().iterrows()), kind=kind)
    distances = cdist(numbers(), numbers())
    matrix = distances if kind == "distances" else 1 - distances / distances.max()
    return uploaded(pd.DataFrame(matrix).add_prefix("row").to_csv(index=False), kind=kind)


def run(name, table, k=3, **spec):
    cut = {"k": k} if name in WITH_K else {}
    return dendrum.cluster(table, name, **{"indices": [], **cut, **spec})


@cache
def usual(name, k):
    return run(name, blurred(name), k)


def check(result, rows):
    """What holds for every result."""
    labels = result.labels
    assert len(labels) == rows
    assert np.bincount(labels[labels >= 0]).tolist() == result.sizes == sorted(result.sizes, reverse=True)
    assert 0 not in result.sizes
    assert (result.noise_rows, result.skipped_rows) == ((labels == NOISE).sum(), (labels == SKIPPED).sum())
    assert [profile["cluster"] for profile in result.profiles] == [*range(result.k), *[NOISE] * (NOISE in labels)]
    assert all(len(values) == rows for values in result.row_values.values())
    stored = [result.spec, result.details, result.indices, result.profiles, result.warnings, result.transform]
    assert json.loads(json.dumps(stored, allow_nan=False)) == stored


def check_groups(result):
    check(result, len(TRUTH))
    assert adjusted_rand_score(TRUTH, result.labels) > 0.8


def check_refusal(name, table, fits, **spec):
    with pytest.raises(dendrum.InputError) as refusal:
        run(name, table, **spec)
    assert all(other in refusal.value.detail for other in NAMES if fits(ALGORITHMS[other]))


def check_copies_stay_together(result, table):
    labels = pd.Series(result.labels).groupby([column for _, column in pd.DataFrame(table).items()])
    assert labels.nunique().max() == 1


@pytest.mark.parametrize("name", NAMES)
class TestEveryAlgorithm:
    def test_needs_nothing_but_a_table(self, name):
        check_groups(dendrum.cluster(numbers() if name in ON_NUMBERS else flags(), name))

    @pytest.mark.parametrize("metric", METRICS)
    def test_takes_the_metrics_it_declares_and_names_others_for_the_rest(self, name, metric):
        if metric in ALGORITHMS[name].metrics:
            check_groups(run(name, table_for(metric), metric=metric))
        else:
            check_refusal(name, table_for(metric), lambda other: metric in other.metrics, metric=metric)

    @pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "table"])
    def test_takes_the_data_it_declares_and_names_others_for_the_rest(self, name, kind):
        if kind in ALGORITHMS[name].data:
            check_groups(run(name, source_of(kind)))
        else:
            check_refusal(name, source_of(kind), lambda other: kind in other.data)

    @pytest.mark.parametrize("tied", [False, True])
    def test_gives_one_result_on_any_number_of_threads(self, name, tied, monkeypatch):
        table = (
            np.indices((15, 15)).reshape(2, -1).T if tied and name in ON_NUMBERS else blurred(name, 3000 - 2700 * tied)
        )
        results = []
        for threads in "124":
            monkeypatch.setenv("DENDRUM_THREADS", threads)
            result = run(name, table, 5)
            results.append((result.labels.tolist(), result.spec, result.details))
        assert results[0] == results[1] == results[2]

    @pytest.mark.parametrize("k", [4, "auto"])
    def test_the_stored_spec_gives_the_same_labels(self, name, k):
        result = usual(name, k)
        check(result, 400)
        again = dendrum.cluster(blurred(name), **json.loads(json.dumps(result.spec)))
        assert again.labels.tolist() == result.labels.tolist()
        assert again.spec == result.spec

    def test_equal_rows_are_never_parted(self, name):
        rows = np.random.default_rng(3).zipf(1.3, 600) % 150
        table = blurred(name).iloc[rows].reset_index(drop=True)
        check_copies_stay_together(run(name, table, 8), table)

    def test_two_piles_of_copies_are_two_clusters(self, name):
        piles = np.repeat([0, 1], 50)
        table = 9.0 * piles if name in ON_NUMBERS else flags(piles, 0.0)
        assert run(name, table, "auto").labels.tolist() == piles.tolist()

    @pytest.mark.parametrize("k", [1, 2, "auto"])
    @pytest.mark.parametrize("shape", DEGENERATE)
    def test_a_degenerate_table_gives_a_result_or_a_clear_error(self, name, shape, k):
        table = np.array(DEGENERATE[shape]) if name in ON_NUMBERS else np.array(DEGENERATE[shape]) > 2
        try:
            result = run(name, table, k, scale="none")
        except dendrum.InputError as error:
            explanation = error.detail
        else:
            check(result, len(table))
            check_copies_stay_together(result, table)
            return
        assert len(explanation.split()) > 3

    def test_skipped_rows_change_nothing_for_the_others(self, name):
        holed = numbers() if name in ON_NUMBERS else flags().astype(float)
        holed.iloc[[0, 7, 179], 1:] = np.nan
        result = run(name, holed)
        check(result, len(holed))
        kept = result.labels != SKIPPED
        assert result.labels[kept].tolist() == run(name, holed[kept]).labels.tolist()

    def test_reports_progress_while_it_clusters(self, name):
        table, reports = blurred(name, 3000), []
        with progress.watch(lambda phase, fraction: reports.append((phase, fraction))):
            run(name, table)
        fractions = [fraction for _, fraction in reports]
        assert fractions == sorted(fractions)
        assert fractions[-1] == pytest.approx(1)
        # The pipeline itself reports the phase's two ends.
        assert len({fraction for phase, fraction in reports if phase == "cluster"}) > 2

    def test_forecasts_more_for_more_rows(self, name):
        small, large = (plan(as_source(blurred(name, rows)).summary, {"algorithm": name}) for rows in (400, 20_000))
        assert 0 < small.seconds["cluster"] < large.seconds["cluster"] < np.inf
        assert 0 < small.memory_bytes < large.memory_bytes

    def test_each_parameter_at_its_extremes_gives_a_result_or_a_clear_error(self, name):
        table = blurred(name, 40)
        for algorithm in at_extremes(name, 100):
            try:
                check(dendrum.cluster(table, algorithm, scale="none", indices=[]), len(table))
            except dendrum.InputError as error:
                if error.pointer is None:
                    pytest.fail(f"{algorithm} was refused without a pointer: {error}")

    def test_the_command_line_takes_each_parameter_at_its_extremes(self, name):
        for algorithm in at_extremes(name, 100):
            _, (parameter, value) = algorithm.items()
            switch = [flag(parameter if value else f"no_{parameter}")]
            arguments = switch if isinstance(value, bool) else [flag(parameter), str(value)]
            given = cluster_command.make_context("cluster", [str(PENGUINS), "-a", name, *arguments]).params
            request = request_of(given)
            assert (request.reading, request.spec) == ({}, {"algorithm": algorithm})

    def test_noise_is_no_cluster_of_the_silhouette(self, name):
        table = blurred(name, 200)
        result = run(name, table, indices=["silhouette"], **{"scale": "none"} if name in ON_NUMBERS else {})
        held, metric = result.labels >= 0, result.spec["metric"]
        if result.k > 1:
            expected = silhouette_score(table[held].to_numpy(), result.labels[held], metric=metric)
            assert result.indices["silhouette"]["value"] == pytest.approx(expected)
        else:
            assert result.indices["silhouette"]["value"] is None


@pytest.mark.parametrize("name", ON_NUMBERS)
class TestOnNumbers:
    @pytest.mark.parametrize("k", [4, "auto"])
    def test_each_columns_unit_is_irrelevant_by_default(self, name, k):
        rescaled = run(name, blurred(name) * [0.001, 1, 1000, 7], k)
        assert rescaled.labels.tolist() == usual(name, k).labels.tolist()

    @pytest.mark.parametrize("k", [4, "auto"])
    def test_unscaled_a_common_unit_or_an_offset_is_irrelevant(self, name, k):
        # Multiples of 2^-12 stay exact beside the offset.
        table = np.round(blurred(name) * 4096) / 4096
        expected = run(name, table, k, scale="none").labels.tolist()
        for changed in (table * 0.001, table * 1000, table + 1.7e12):
            assert run(name, changed, k, scale="none").labels.tolist() == expected


@pytest.mark.parametrize(
    ("name", "metric", "row"),
    [
        (name, metric, row)
        for metric, row in [("cosine", 0.0), ("correlation", 5.0), ("euclidean", np.inf)]
        for name in NAMES
        if metric in ALGORITHMS[name].metrics
    ],
)
def test_a_row_with_no_distance_is_skipped_with_a_warning(name, metric, row):
    table = numbers()
    table.iloc[137] = row
    result = run(name, table, metric=metric, scale="none")
    check_groups(result)
    assert np.flatnonzero(result.labels == SKIPPED).tolist() == [137]
    assert any("137" in warning for warning in result.warnings)


@pytest.mark.parametrize("name", [name for name in NAMES if "gower" in ALGORITHMS[name].metrics])
def test_gower_rows_with_nothing_in_common_give_no_nan(name):
    table = table_for("gower")[["a", "kind"]]
    table.loc[:4, "a"], table.loc[5:9, "kind"] = np.nan, None
    result = run(name, table, metric="gower")
    check(result, len(table))
    assert result.k > 1


@pytest.mark.parametrize("name", WITH_K)
def test_more_clusters_than_distinct_rows_are_refused(name):
    piles = np.repeat([0, 1], 3)
    with pytest.raises(dendrum.InputError, match="2 distinct rows"):
        run(name, numbers(piles, 0.0) if name in ON_NUMBERS else flags(piles, 0.0), 3)


@pytest.mark.parametrize("name", [name for name in WITH_K if name in ON_NUMBERS])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([0, 0.01, 0.2, 0.21], [0, 0, 1, 1]),
        (1.7e12 + np.array([0, 1, 2, 50, 51, 52]), [0, 0, 0, 1, 1, 1]),
        ([0, 0, 5, 9], [0, 0, 1, 2]),
    ],
)
def test_plain_groups_of_a_few_rows_are_found(name, values, expected):
    assert run(name, np.array(values), max(expected) + 1, scale="none").labels.tolist() == expected


@pytest.mark.parametrize("name", [name for name in WITH_K if name in ON_NUMBERS])
def test_neither_ties_nor_far_pieces_change_the_number_of_clusters(name):
    assert run(name, np.arange(4.0), 2, scale="none").k == 2
    pieces = np.arange(200) % 5
    result = run(name, 1000 * 2.3 ** pieces[:, None] + np.random.default_rng(0).normal(size=(200, 2)), 2, scale="none")
    assert result.k == 2
    check_copies_stay_together(result, pieces)


@pytest.mark.parametrize("name", NAMES)
def test_a_deep_tree_needs_no_recursion(name):
    """Each row is nearest to the one before it. As sets, each shares all its items but one with that."""
    steps = np.arange(3000)
    if name in ON_NUMBERS:
        result = run(name, steps**2.0, 2, scale="none")
    else:
        baskets = (",".join(f"item{step + place}" for place in range(6)) for step in steps)
        result = run(name, uploaded("\n".join(baskets), kind="baskets"), 2)
    check(result, len(steps))
    if name in WITH_TREES:
        assert result.tree.cut(7).k == 7
        assert b"".join(newick(result.tree)).count(b",") >= result.tree.leaves - 1
        assert result.plot("dendrogram").spec


@pytest.mark.parametrize("name", [name for name in ON_NUMBERS if name not in WITH_K or name in ("agnes", "diana")])
def test_the_order_of_the_rows_decides_nothing_where_no_sample_or_start_is_drawn(name):
    order = np.random.default_rng(4).permutation(400)
    shuffled = run(name, blurred(name).iloc[order].reset_index(drop=True), 4)
    assert same_partition(shuffled.labels, usual(name, 4).labels[order])


@pytest.mark.parametrize("name", [name for name in ON_NUMBERS if "distances" in ALGORITHMS[name].data])
def test_tied_coordinates_and_their_matrix_agree(name):
    """The matrix is uploaded with no kind, and must be known by its shape."""
    grid = np.indices((6, 6)).reshape(2, -1).T
    table = np.concatenate([grid, grid + 9, grid[:10]]).astype(float)
    matrix = uploaded(pd.DataFrame(cdist(table, table, "cityblock")).add_prefix("row").to_csv(index=False))
    assert run(name, matrix, 2).labels.tolist() == run(name, table, 2, metric="manhattan", scale="none").labels.tolist()


@pytest.mark.parametrize("name", [name for name in WITH_K if "gower" in ALGORITHMS[name].metrics])
def test_nearly_empty_rows_stand_for_no_cluster(name):
    result = run(name, uploaded(PENGUINS.read_text()), 5, metric="gower")
    assert not {3, 271} & set(result.details.get("medoids", ()))
    assert min(result.sizes) > 2


@pytest.mark.parametrize("k", [4, "auto"])
@pytest.mark.parametrize("name", WITH_TREES)
def test_cutting_the_tree_as_the_job_did_gives_the_jobs_labels(name, k):
    result = usual(name, k)
    assert result.tree.cut(k=result.spec["k"]).labels.tolist() == result.labels.tolist()
    assert recut(as_source(blurred(name)), result.spec, result.tree).labels.tolist() == result.labels.tolist()


def test_the_catalogue_loads_no_kernel():
    """The API process plans every job, and must start fast."""
    script = (
        "import sys; from dendrum.algorithms.catalogue import ALGORITHMS;"
        "[one.describe() for one in ALGORITHMS.values()]; sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
