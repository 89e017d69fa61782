"""Real workers, real jobs and real signals. A worker takes seconds to start, so each test tells a whole story.

What follows a kill, a freeze or an outage is in tests/faults.
"""

import signal
import socket
import time
from contextlib import suppress
from functools import cache

import numpy as np
import polars as pl
import psutil
import pytest
from scipy.cluster.hierarchy import linkage

from dendrum.pipeline import with_cut
from dendrum_worker.machine import MACHINE_BYTES
from tests.support.stacks import alive, until
from tests.support.stores import migrated_store
from tests.support.workers import Fleet

SMALL = pl.DataFrame({"x": [0.5, 1.5, 3.0, 10.0, 12.5, 30.0], "y": [0.0, 0.2, 0.1, 0.3, 0.5, 0.4]})
WARD = {"algorithm": {"name": "agnes", "linkage": "ward"}, "k": 2, "scale": "none"}

only_embedded = pytest.mark.parametrize("settings", ["embedded"], indirect=True)
only_production = pytest.mark.parametrize("settings", ["production"], indirect=True)


@pytest.fixture
def fleet(settings):
    with migrated_store(settings.database_url) as store:
        fleet = Fleet(settings, store)
        yield fleet
        fleet.stop()


@cache
def noise():
    return pl.DataFrame(np.random.default_rng(0).integers(1000, size=(150_000, 32)))


def submit_long_job(fleet, dataset=None, **fields):
    """Minutes of work, for no index can prune uniform noise in 32 dimensions."""
    spec = WARD | {"algorithm": {"name": "agnes", "linkage": "single"}, "exact_indices": True}
    return fleet.submit(dataset or fleet.upload(noise()), spec, **{"lane": "long"} | fields)


def running(fleet, job_id, attempt=1):
    return fleet.job_when(job_id, lambda job: (job.state, job.attempt) == ("running", attempt))


def test_a_clustering_its_cut_and_an_error_share_one_subprocess(fleet):
    worker, store, dataset = fleet.start_worker(), fleet.store, fleet.upload(SMALL)
    job = fleet.ended(fleet.submit(dataset, WARD))
    assert (job.state, job.attempt, job.error) == ("succeeded", 1, None)
    assert store.workers.present()
    assert store.clusterings.labels(job.result["clustering_id"]).tolist() == [0, 0, 0, 0, 0, 1]
    tree_id = job.result["tree_id"]
    np.testing.assert_allclose(store.trees.load(tree_id).linkage, linkage(SMALL.to_numpy(), "ward"))
    processes = worker.compute_processes()

    failed = fleet.ended(fleet.submit(fleet.upload(pl.concat([SMALL] * 2)), WARD | {"k": 7}))
    assert (failed.state, failed.attempt, failed.error["status"]) == ("failed", 1, 422)
    assert "6 distinct rows" in failed.error["detail"]

    spec = with_cut(store.trees.get(tree_id).spec, {"k": 3})
    cut = fleet.ended(fleet.submit(dataset, spec, type="cut", tree_id=tree_id))
    assert cut.result["tree_id"] == tree_id
    assert store.clusterings.labels(cut.result["clustering_id"]).tolist() == [0, 0, 0, 1, 1, 2]
    assert alive(processes) == processes


@only_embedded
def test_a_long_job_moves_lets_short_ones_pass_and_dies_on_cancel(fleet):
    worker = fleet.start_worker()
    long_job = submit_long_job(fleet)
    seen = fleet.job_when(long_job, lambda job: job.phase == "cluster")
    fleet.job_when(long_job, lambda job: job.fraction > seen.fraction)

    dataset = fleet.upload(SMALL)
    next_long_job = fleet.submit(dataset, WARD, lane="long")
    assert fleet.ended(fleet.submit(dataset, WARD)).state == "succeeded"
    assert [fleet.store.jobs.get(job_id).state for job_id in (long_job, next_long_job)] == ["running", "queued"]

    processes = worker.compute_processes()
    fleet.store.jobs.cancel(long_job)
    until(lambda: len(alive(processes)) == len(processes) - 1)
    assert fleet.ended(next_long_job).state == "succeeded"
    assert fleet.store.jobs.get(long_job).state == "cancelled"


def busy_threads(worker):
    """How many threads of each subprocess want a core, leaving out idle subprocesses."""
    counts = []
    with suppress(psutil.NoSuchProcess):
        for process in worker.compute_processes():
            counts.append(sum(psutil.Process(one.id).status() == psutil.STATUS_RUNNING for one in process.threads()))
    return [count for count in counts if count]


@only_embedded
def test_jobs_share_a_worker_s_threads_and_memory(fleet, monkeypatch):
    monkeypatch.setenv("DENDRUM_THREADS", "4")
    dataset, gigabyte = fleet.upload(noise()), 10**9
    too_large, first, second = (submit_long_job(fleet, dataset, memory_bytes=n * gigabyte) for n in (9.5, 6, 6))
    worker = fleet.start_worker(worker_slots=2, worker_memory_bytes=10 * gigabyte, worker_absence_seconds=1)
    error = fleet.ended(too_large).error
    assert (error["status"], "Start a worker with 10.66 GB" in error["detail"]) == (507, True)

    fleet.job_when(first, lambda job: job.phase == "cluster")
    until(lambda: busy_threads(worker) == [4])
    assert fleet.store.jobs.get(second).state == "queued"
    fleet.store.jobs.cancel(second)
    third = submit_long_job(fleet, dataset, memory_bytes=2 * gigabyte)
    fleet.job_when(third, lambda job: job.phase == "cluster")
    until(lambda: busy_threads(worker) == [2, 2])


@only_embedded
def test_a_job_that_outruns_the_short_lane_leaves_it(fleet):
    dataset = fleet.upload(noise())
    ids = [submit_long_job(fleet, dataset, lane="short") for _ in range(2)]
    fleet.start_worker(short_job_seconds=0.1)
    # One takes the free place for long jobs as it runs. The other has to queue for that place.
    until(lambda: any(fleet.store.jobs.get(job_id).lane == "long" for job_id in ids))
    fleet.job_when(fleet.submit(fleet.upload(SMALL), WARD), lambda job: job.started_at)
    jobs = map(fleet.store.jobs.get, ids)
    assert sorted((job.state, job.attempt) for job in jobs) == [("queued", 1), ("running", 1)]


@only_embedded
def test_the_time_limit_ends_a_job_and_a_worker_needs_no_broker(fleet):
    job_id = submit_long_job(fleet)
    with socket.socket() as closed_door:
        closed_door.bind(("127.0.0.1", 0))
        broker_url = f"redis://127.0.0.1:{closed_door.getsockname()[1]}"
        worker = fleet.start_worker(job_time_limit_seconds=1, broker_url=broker_url)
        job = fleet.ended(job_id)
        assert (job.state, job.attempt, job.error["status"]) == ("failed", 1, 504)
        assert "DENDRUM_JOB_TIME_LIMIT_SECONDS" in job.error["detail"]
        worker.terminate()
        assert worker.wait(60) == 0


@only_production
@pytest.mark.parametrize("drain", [{"drain_seconds": 0.1}, {}])
def test_a_worker_that_is_told_to_stop_drains_and_then_hands_its_jobs_back(fleet, tmp_path, drain):
    dataset, long_job = fleet.upload(SMALL), submit_long_job(fleet)
    short_job = fleet.submit(dataset, WARD)
    with (log := tmp_path / "worker.log").open("wb") as output:
        worker = fleet.start_worker(output, worker_slots=2, **drain)
    running(fleet, long_job)
    fleet.job_when(short_job, lambda job: job.started_at)
    children = until(worker.children)
    worker.terminate()
    until(lambda: "takes no more long jobs" in log.read_text())
    late_job = fleet.submit(dataset, WARD, lane="long")
    if not drain:
        assert fleet.ended(short_job).state == "succeeded"
        assert fleet.ended(fleet.submit(dataset, WARD)).state == "succeeded"
        until(lambda: not fleet.store.workers.present())
        fleet.store.workers.announce("small", 1, 0)
        assert fleet.store.workers.largest(60) > 1
        seen = running(fleet, long_job)
        fleet.job_when(long_job, lambda job: job.phase == "cluster" and job.fraction > seen.fraction)
        worker.send_signal(signal.SIGQUIT)
    assert worker.wait(60) == 0
    job = fleet.store.jobs.get(long_job)
    assert (job.state, job.attempt, fleet.store.workers.present()) == ("queued", 1, [])
    assert fleet.store.jobs.get(late_job).started_at is None
    assert not alive(children)


@only_embedded
def test_a_job_that_began_during_a_drain_cannot_prolong_it(fleet):
    dataset = fleet.upload(noise())
    long_job = submit_long_job(fleet, dataset)
    worker = fleet.start_worker(worker_slots=2, short_job_seconds=0.1)
    running(fleet, long_job)
    until(fleet.store.workers.present)
    worker.terminate()
    until(lambda: not fleet.store.workers.present())
    overrunning = submit_long_job(fleet, dataset, lane="short")
    fleet.job_when(overrunning, lambda job: (job.state, job.lane) == ("queued", "long"))
    fleet.store.jobs.cancel(long_job)
    assert worker.wait(60) == 0


@only_embedded
def test_a_worker_deletes_what_has_expired(fleet):
    fleet.upload(SMALL)
    time.sleep(0.01)
    fleet.start_worker(expire_after_days=1e-9)
    until(lambda: not fleet.store.datasets.page().items)


@only_production
def test_workers_on_one_machine_share_its_memory(fleet):
    dataset = fleet.upload(noise())
    large = [submit_long_job(fleet, dataset, memory_bytes=0.6 * MACHINE_BYTES) for _ in range(2)]
    for _ in range(2):
        fleet.start_worker(worker_memory_bytes=MACHINE_BYTES)

    def by_state():
        return {fleet.store.jobs.get(job_id).state: job_id for job_id in large}

    # Where both workers claim at once, either job may be the one that yields.
    until(lambda: len(fleet.store.workers.present()) == 2 and "running" in by_state())
    assert fleet.ended(fleet.submit(fleet.upload(SMALL), WARD, lane="short")).state == "succeeded"
    jobs = by_state()
    assert jobs.keys() == {"running", "queued"}
    fleet.store.jobs.cancel(jobs["running"])
    running(fleet, jobs["queued"])
