"""Each algorithm of the catalogue, watched and cancelled in a real worker."""

from contextlib import suppress
from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest

from dendrum import InputError
from dendrum.pipeline import plan
from dendrum.tables.source import as_source
from tests.support.conformance import NAMES, ON_NUMBERS, WITH_K, at_extremes
from tests.support.quick_set import of_which
from tests.support.stacks import until

#: An algorithm sees no difference between the stacks.
pytestmark = pytest.mark.parametrize("stack", ["embedded"], indirect=True, scope="package")

#: A job must outlast a few heartbeats, even if its forecast is three times too high.
LEAST_SECONDS = 5


@cache
def haystack(on_numbers):
    """Rows without structure."""
    rows = np.random.default_rng(0).integers(1000, size=(20_000, 256))
    return pl.DataFrame(rows if on_numbers else rows < 400)


@cache
def summary_of(on_numbers):
    return as_source(haystack(on_numbers)).summary


@pytest.fixture(scope="module")
def datasets(stack):
    return {on_numbers: stack.upload(haystack(on_numbers).write_csv()) for on_numbers in (True, False)}


def long_spec(name):
    """Of the specs that last long enough, the quickest. If none does, the slowest."""
    timed = []
    algorithms = [{"name": name}, *(one for most in (200, 2000, 15_000) for one in at_extremes(name, most))]
    for algorithm, cut in product(algorithms, [{"k": 100}, {"k": 2000}] if name in WITH_K else [{}]):
        spec = {"algorithm": algorithm, "indices": [], "scale": "none", **cut}
        with suppress(InputError):
            timed.append((plan(summary_of(name in ON_NUMBERS), spec).seconds["cluster"], spec))
    return min(timed, key=lambda pair: (pair[0] < LEAST_SECONDS, abs(pair[0] - LEAST_SECONDS)))[1]


@pytest.mark.parametrize("name", of_which(NAMES, quick=["agnes", "birch", "hdbscan"]))
def test_progress_moves_until_a_cancel_ends_the_job(stack, datasets, name):
    path = f"/v1/jobs/{stack.submit(datasets[name in ON_NUMBERS], **long_spec(name))['id']}"
    fractions = set()

    def has_moved():
        job = stack.get(path)
        assert job["state"] in ("queued", "running"), job
        if job["progress"]["phase"] == "cluster":
            fractions.add(job["progress"]["fraction"])
        return len(fractions) > 1

    try:
        until(has_moved, seconds=200, pause=0.1)
    finally:
        stack.client.post(f"{path}/cancel")
    job = stack.get(path, wait=10)
    assert (job["state"], job["result"]) == ("cancelled", None)
