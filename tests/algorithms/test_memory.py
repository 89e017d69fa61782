"""Every algorithm's memory, by size and by parameter: the forecast is linear or names what fits, and it holds."""

import tracemalloc
from functools import cache

import numpy as np
import polars as pl
import pytest

from dendrum import InputError
from dendrum.algorithms.algorithm import Task
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.pipeline import plan, run
from dendrum.pipeline.advice import lighter_parameters, values_that_fit
from dendrum.pipeline.stages import run_algorithm
from dendrum.tables.features import prepare
from dendrum.tables.source import as_source
from tests.support.conformance import NAMES, ON_NUMBERS, WITH_K, at_extremes

LARGE, SMALL, TINY = 200_000, 3000, 600
#: The matrix of that many rows would take 80 times as much.
SMALL_WORKER = 2 * 10**9


@cache
def source(on_numbers, rows):
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=(rows, 1))
    if on_numbers:
        return as_source(6.0 * groups + rng.normal(size=(rows, 2)))
    return as_source((np.arange(30) // 10 == groups) ^ (rng.random((rows, 30)) < 0.1))


def job(algorithm, rows):
    name = algorithm["name"]
    spec = {"algorithm": algorithm, "indices": [], "scale": "none"} | ({"k": 3} if name in WITH_K else {})
    return source(name in ON_NUMBERS, rows), spec


def planned(algorithm, rows):
    table, spec = job(algorithm, rows)
    return plan(table.summary, spec)


def check_peak(algorithm, rows):
    return check_peak_of(*job(algorithm, rows))


def check_peak_of(table, spec):
    """Kernels allocate nothing, so the trace has all that an algorithm holds."""
    forecast = plan(table.summary, spec)
    tracemalloc.start()
    try:
        task = Task(**vars(forecast.problem), source=table, prepared=prepare(table, forecast.problem.features))
        outcome = run_algorithm(task, forecast)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < forecast.memory_bytes, spec
    return outcome


@pytest.fixture
def name(request):
    """With its modules and kernels loaded, which is no part of a job's memory."""
    run(*job({"name": request.param}, 1500))
    return request.param


@pytest.mark.parametrize("name", NAMES, indirect=True)
class TestEveryAlgorithm:
    def test_by_size_the_forecast_is_linear_and_holds(self, name):
        algorithm, rows = {"name": name}, LARGE
        assert planned(algorithm, rows).memory_bytes < min(
            2.1 * planned(algorithm, rows // 2).memory_bytes, SMALL_WORKER
        )
        while planned(algorithm, rows).seconds["cluster"] > 0.3:
            rows //= 2
        check_peak(algorithm, rows)

    def test_no_parameter_outgrows_a_worker_unless_the_refusal_says_what_fits(self, name):
        for algorithm in at_extremes(name, LARGE):
            try:
                forecast = planned(algorithm, LARGE)
            except InputError as refusal:
                explanation = refusal.detail
            else:
                if forecast.memory_bytes > SMALL_WORKER:
                    fitting = values_that_fit(forecast, SMALL_WORKER)
                    ((parameter, value),) = ((key, fitting[key]) for key in algorithm if key != "name")
                    assert f"`{parameter}` at {value:,} or less" in lighter_parameters(forecast, SMALL_WORKER)
                    fits, exceeds = (planned(algorithm | {parameter: value + more}, LARGE) for more in (0, 1))
                    assert fits.memory_bytes <= SMALL_WORKER < exceeds.memory_bytes
                continue
            assert list(algorithm)[1] in explanation

    def test_the_forecast_holds_at_each_extreme(self, name):
        """On the most rows that are quick. A parameter that only repeats the work is quick on none."""
        for pair in zip(at_extremes(name, SMALL - 1), at_extremes(name, TINY - 1), strict=True):
            try:
                for algorithm, rows in zip(pair, (SMALL, TINY), strict=True):
                    if planned(algorithm, rows).seconds["cluster"] < 0.3:
                        check_peak(algorithm, rows)
                        break
            except InputError as refusal:
                if refusal.pointer is None:
                    raise


@pytest.mark.parametrize(
    ("name", "radius"),
    [(name, radius) for name in NAMES for radius in ALGORITHMS[name].distance_parameters],
    indirect=["name"],
)
def test_a_radius_that_spans_a_large_table_stores_no_neighbourhood(name, radius):
    try:
        outcome = check_peak({"name": name, radius: 1e6}, LARGE)
    except InputError as refusal:
        explanation = refusal.detail
    else:
        assert radius == "max_eps" or not outcome.labels.any()
        return
    assert "1 subcluster" in explanation


@pytest.mark.parametrize("kind", ["numbers", "baskets"])
@pytest.mark.parametrize("name", ["pam", "clara", "dbscan", "hdbscan", "optics"], indirect=True)
def test_the_forecast_holds_where_wide_rows_get_a_matrix(name, kind):
    rng = np.random.default_rng(0)
    if kind == "numbers":
        table = as_source(rng.normal(size=(2000, 64)))
    else:
        baskets = [[f"item {item}" for item in row] for row in rng.integers(4500, size=(2000, 12))]
        table = as_source(pl.DataFrame({"items": baskets}))
    algorithm = {"name": name} | ({"sample_size": 2000, "samples": 1} if name == "clara" else {})
    check_peak_of(table, {"algorithm": algorithm, "indices": []} | ({"k": 3} if name in WITH_K else {}))
