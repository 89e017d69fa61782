"""Processes that are killed, frozen, or short of memory."""

import json
import signal
import socket
from contextlib import suppress

import psutil
from sqlalchemy import update

from dendrum.store.bundles import UPLOAD_PATIENCE_SECONDS
from dendrum.store.models import bundles
from tests.support.faults import works
from tests.support.faults.phases import catch_in, in_each_phase, thaw
from tests.support.faults.rigs import PATIENCE
from tests.support.faults.servers import frozen, send
from tests.support.quick_set import beyond_the_quick_set
from tests.support.stacks import running_as, until


@in_each_phase(quick=["profile"])
def test_a_subprocess_is_killed(production, phase):
    job_id = catch_in(production, phase)
    send(production.computers(), signal.SIGKILL)
    assert production.succeeds(job_id)["attempt"] > 1

    def logged():
        records = [json.loads(line) for line in production.workers[0].log.read_text().splitlines() if job_id in line]
        return [record["message"] for record in records if record["job_id"] == job_id]

    until(lambda: logged()[-1] == "A job succeeded.")
    assert logged()[0] == "A job starts."
    assert "An attempt died, and its job is queued again." in logged()


@in_each_phase(quick=["store"])
def test_a_worker_is_killed(production, phase):
    job_id = catch_in(production, phase)
    killed, _ = production.workers[0], production.start_worker()
    production.stop_worker(killed, signal.SIGKILL)
    assert production.succeeds(job_id)["attempt"] > 1


@in_each_phase(quick=["load"])
def test_the_api_is_killed(production, phase):
    job_id = catch_in(production, phase)
    production.kill_api()
    thaw(production)
    production.succeeds(job_id)


@beyond_the_quick_set
def test_the_api_is_killed_during_an_upload(production):
    table = works.blobs(1_500_000, 4)
    production.wait_for_the_collector()
    before = production.ask("GET", "/v1/datasets").json()
    with socket.create_connection(("127.0.0.1", production.port)) as upload:
        head = f"POST /v1/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(table) + 1}\r\n\r\n"
        upload.sendall(head.encode() + table)
        until(production.orphans, PATIENCE)
        production.kill_api()
    assert production.ask("GET", "/v1/datasets").json() == before
    with production.store.database.writing() as connection:
        an_hour_ago = bundles.c.written_at - UPLOAD_PATIENCE_SECONDS
        connection.execute(update(bundles).where(bundles.c.state == "draft").values(written_at=an_hour_ago))
    production.wait_for_the_collector()


@in_each_phase(quick=["evaluate"])
def test_a_worker_is_frozen_past_its_lease_and_resumed(production, phase):
    job_id, sleeper = catch_in(production, phase), production.workers[0]
    supervisor, *children = sleeper.family()
    with frozen([supervisor]):
        production.start_worker()
        result = production.succeeds(job_id)
        # Its subprocess goes on, with nobody to stop it, until the fence does.
        send(children, signal.SIGCONT)
        until(lambda: all(map(_is_idle, running_as("compute", children))), PATIENCE)
    assert production.stop_worker(sleeper, signal.SIGTERM) == 0
    assert production.ended(job_id) == result
    assert result["attempt"] > 1


def _is_idle(process):
    return process.cpu_percent(0.3) == 0


def test_a_job_that_keeps_crashing_in_native_code_ends_in_a_clear_error(production):
    assert "Segmentation fault" in _error_after(production, signal.SIGSEGV)["detail"]


def test_a_job_that_the_kernel_keeps_killing_for_memory_ends_in_a_clear_error(production):
    error = _error_after(production, signal.SIGKILL)
    assert (error["status"], "out of memory" in error["detail"]) == (507, True)


def _error_after(rig, death):
    rig.dataset_of(works.large())
    job_id = rig.submit(works.large())
    rig.row_when(job_id, lambda row: send(rig.computers(), death) or row.finished_at)
    job = rig.ended(job_id)
    assert (job["state"], job["attempt"]) == ("failed", rig.settings["max_attempts"])
    return job["error"]


def test_a_job_whose_allocation_fails_ends_in_a_clear_error(production):
    """Average linkage in many columns wants a matrix of 250 MB."""
    work = works.Clustering(works.blobs(8000, 40), {"algorithm": {"name": "agnes", "linkage": "average"}, "k": 4})
    production.dataset_of(work)
    production.succeeds(production.submit(works.small()))
    with frozen(computers := production.computers()):
        job_id = production.submit(work)
        production.row_when(job_id, lambda row: row.state != "queued")
        _limit_memory(computers, lambda process: process.memory_info().data + 60 * 2**20)
    job = production.ended(job_id)
    _limit_memory(computers, lambda _: psutil.RLIM_INFINITY)
    assert (job["state"], job["error"]["status"]) == ("failed", 507)
    production.succeeds(production.submit(works.small()))


def _limit_memory(processes, limit_for):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.rlimit(psutil.RLIMIT_DATA, (limit_for(process), psutil.RLIM_INFINITY))
