"""The embedded stack, where all writers share one SQLite file."""

import fcntl
import signal
import sqlite3
from contextlib import closing, contextmanager

import pytest

from dendrum.store.sqlite import RESERVE_BYTES
from tests.support.faults import works
from tests.support.faults.phases import catch_in, in_each_phase, thaw
from tests.support.faults.rigs import PATIENCE
from tests.support.faults.servers import send
from tests.support.quick_set import beyond_the_quick_set
from tests.support.stacks import alive, until


@in_each_phase(quick=["cluster"])
def test_serve_is_killed(embedded, phase):
    job_id = catch_in(embedded, phase)
    queued = [embedded.submit(works.small()) for _ in range(3 * (phase != "store"))]
    embedded.kill_serve()
    assert embedded.succeeds(job_id)["attempt"] > 1
    for other in queued:
        embedded.succeeds(other)


def test_the_disk_is_full(embedded):
    spare = embedded.upload(works.large().table)
    job_id = catch_in(embedded, "cluster")
    with embedded.full_disk():
        thaw(embedded)
        answer = embedded.client.post("/v1/datasets", content=works.large().table)
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
        assert embedded.client.delete(f"/v1/datasets/{spare}").status_code in (204, 503)
        assert embedded.client.get(f"/v1/jobs/{job_id}").status_code == 200
        until(lambda: embedded.row(job_id).phase == "store" or "cannot use" in embedded.serve.log.read_text(), PATIENCE)
    embedded.succeeds(job_id)


def test_on_a_disk_that_dendrum_has_filled_a_delete_makes_room(embedded):
    if not embedded.disk.mounted:
        pytest.skip("a tmpfs cannot be mounted here")
    table, work = works.large().table, works.small()
    spare, _ = embedded.upload(table), embedded.dataset_of(work)
    with embedded.disk.full(embedded.processes, leaving=RESERVE_BYTES - 2**18):
        assert "disk is full" in embedded.client.post("/v1/datasets", content=table).json()["detail"]
        job_id = embedded.submit(work)
        embedded.row_when(job_id, lambda row: row.phase == "store")
        assert embedded.client.delete(f"/v1/datasets/{spare}").status_code == 204
        embedded.succeeds(job_id)


@contextmanager
def writes_stalled(rig):
    """Whoever gets the next turn to write stays in it, since SQLite's own lock is taken."""
    with closing(sqlite3.connect(rig.data / "dendrum.db", isolation_level=None, timeout=PATIENCE)) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


def someone_is_writing(rig):
    with (rig.data / "dendrum.db-lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def test_a_subprocess_that_froze_while_writing_is_replaced(embedded):
    job_id, supervisor = catch_in(embedded, "cluster"), embedded.role("worker")
    # The supervisor stands still between two writes, so that the next writer is the subprocess.
    with embedded.store.database.writing():
        supervisor.suspend()
    with writes_stalled(embedded):
        thaw(embedded)
        until(lambda: someone_is_writing(embedded) or not alive([supervisor]), PATIENCE)
        send(embedded.computers(), signal.SIGSTOP)
    send([supervisor], signal.SIGCONT)
    embedded.succeeds(embedded.submit(works.small()))
    assert embedded.succeeds(job_id)["attempt"] > 1


@beyond_the_quick_set
def test_a_worker_that_froze_while_writing_is_replaced(embedded):
    embedded.succeeds(embedded.submit(works.small()))
    supervisor = embedded.role("worker")
    with writes_stalled(embedded):
        until(lambda: someone_is_writing(embedded), PATIENCE)
        supervisor.suspend()
    embedded.succeeds(embedded.submit(works.small()))
    assert not alive([supervisor])


@beyond_the_quick_set
def test_behind_a_writer_that_never_ends_reads_go_on_and_writes_get_503(embedded):
    spec = {"dataset_id": embedded.dataset_of(works.small()), **works.small().spec}
    with embedded.store.database.writing():
        assert embedded.client.get("/v1/jobs").status_code == 200
        answer = embedded.client.post("/v1/clusterings", json=spec)
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
    embedded.succeeds(embedded.submit(works.small()))
