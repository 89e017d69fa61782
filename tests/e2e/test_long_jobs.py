"""Jobs that last long enough to be watched, waited for and cancelled."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from tests.support.stacks import until


@pytest.fixture(scope="module")
def haystack(stack):
    """Rows without structure in many columns, where no index spares a method its quadratic work."""
    rows = np.random.default_rng(0).integers(1000, size=(150_000, 24))
    return stack.upload(pl.DataFrame(rows).write_csv())


@pytest.fixture
def running(stack, haystack):
    """The path of a job that is in the middle of clustering."""
    path = f"/v1/jobs/{stack.submit(haystack, k=2, algorithm={'name': 'agnes', 'linkage': 'single'})['id']}"
    until(lambda: progress_of(stack, path)["phase"] == "cluster", seconds=200)
    yield path
    stack.client.post(f"{path}/cancel")


def progress_of(stack, path):
    job = stack.get(path)
    assert job["state"] in ("queued", "running"), job
    return job["progress"]


def test_progress_moves_and_a_cancel_frees_the_core(stack, penguins, running):
    fractions = set()

    def moved_twice():
        progress = progress_of(stack, running)
        assert progress["fraction"] >= max(fractions, default=0)
        if progress["phase"] == "cluster":
            fractions.add(progress["fraction"])
        return len(fractions) >= 3

    until(moved_twice, seconds=200)
    before = stack.cpu_seconds()
    time.sleep(0.5)
    after = stack.cpu_seconds()
    busiest = max(after, key=lambda process: after[process] - before.get(process, after[process]))

    assert stack.client.post(f"{running}/cancel").status_code == 200
    until(lambda: not busiest.is_running(), seconds=10)
    job = stack.get(running, wait=5)
    assert (job["state"], job["result"]) == ("cancelled", None)
    assert stack.cluster(penguins, k=2)["k"] == 2


def test_waiters_hold_nobody_up_and_are_released_when_the_job_ends(stack, running):
    started = time.monotonic()
    answer = stack.client.get(running, params={"wait": 0.3})
    assert time.monotonic() - started >= 0.3
    assert (answer.status_code, answer.json()["state"]) == (200, "running")
    assert int(answer.headers["Retry-After"]) >= 1

    with ThreadPoolExecutor(40) as pool:
        waiters = [pool.submit(stack.client.get, running, params={"wait": 60}) for _ in range(40)]
        time.sleep(0.5)
        assert stack.get(running)["state"] == "running"
        assert not any(waiter.done() for waiter in waiters)
        stack.client.post(f"{running}/cancel").raise_for_status()
        answers = [waiter.result(timeout=15) for waiter in waiters]
    assert {answer.json()["state"] for answer in answers} == {"cancelled"}
    assert not any("Retry-After" in answer.headers for answer in answers)
