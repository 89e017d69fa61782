"""PostgreSQL and Redis going away."""

import os
import signal
import struct
import time

import psycopg
import pytest

from dendrum.store import UnavailableError
from tests.support.faults import works
from tests.support.faults.phases import catch_in, in_each_phase, publishing_held, thaw
from tests.support.faults.rigs import PATIENCE
from tests.support.faults.servers import PostgreSQL, frozen
from tests.support.quick_set import beyond_the_quick_set
from tests.support.stacks import until


def assert_unavailable(rig, job_id):
    spec = {"dataset_id": "ds_any", **works.small().spec}
    for answer in (rig.client.get(f"/v1/jobs/{job_id}"), rig.client.post("/v1/clusterings", json=spec)):
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
    assert rig.client.get("/healthz").status_code == 200


def test_jobs_run_while_redis_is_frozen_flushed_and_dead(production):
    server, work = production.redis, works.small()
    with frozen(server.family()):
        production.succeeds(production.submit(work))
    submitted = [production.submit(work) for _ in range(5)]
    server.flush()
    server.stop(signal.SIGKILL)
    for job_id in [*submitted, production.submit(work)]:
        production.succeeds(job_id)
    server.start()


def test_postgresql_crashes_during_a_publish_and_is_away_for_longer_than_a_lease(production):
    production.dataset_of(works.small())
    with pytest.raises(psycopg.OperationalError), publishing_held(production) as wait_for_stalled:
        job_id = production.submit(works.small())
        wait_for_stalled(1)
        before = production.row(job_id)
        production.postgresql.stop(PostgreSQL.CRASH)
    assert_unavailable(production, job_id)
    assert production.client.get("/readyz").status_code == 503
    time.sleep(production.settings["lease_seconds"])
    production.postgresql.start()
    assert production.succeeds(job_id)["attempt"] == before.attempt


@in_each_phase(quick=["load"])
def test_postgresql_is_restarted(production, phase):
    job_id = catch_in(production, phase)
    production.postgresql.stop(PostgreSQL.SHUT_DOWN)
    thaw(production)
    assert_unavailable(production, job_id)
    production.postgresql.start()
    production.succeeds(job_id)


@beyond_the_quick_set
def test_postgresql_is_frozen(production):
    job_id = catch_in(production, "cluster")
    production.store.jobs.poll(job_id)
    with frozen(production.postgresql.family()):
        thaw(production)
        # This one has a connection at hand, and no ping to save it.
        with pytest.raises(UnavailableError):
            production.store.jobs.poll(job_id)
        assert_unavailable(production, job_id)
    production.succeeds(job_id)


@beyond_the_quick_set
def test_a_worker_can_be_stopped_while_postgresql_is_frozen(production):
    job_id = catch_in(production, "cluster")
    with frozen(production.postgresql.family()):
        thaw(production)
        assert production.stop_worker(production.workers[0], signal.SIGTERM) == 0
    production.start_worker()
    production.succeeds(job_id)


@beyond_the_quick_set
def test_a_client_that_froze_halfway_through_a_statement_loses_its_locks(production):
    job_id = catch_in(production, "cluster")
    connection = production.postgresql.connect()
    connection.execute("SET application_name = dendrum")
    connection.execute("SET idle_in_transaction_session_timeout = '15s'")
    connection.execute("UPDATE jobs SET fence = fence WHERE id = %s", [job_id])
    # A whole Parse message, and the start of a Bind.
    parse = b"\0SELECT 1\0\0\0"
    os.write(connection.fileno(), b"P" + struct.pack("!i", len(parse) + 4) + parse + b"B" + struct.pack("!i", 1000))
    killed, _ = production.workers[0], production.start_worker()
    production.stop_worker(killed, signal.SIGKILL)
    assert production.succeeds(job_id)["attempt"] > 1
    connection.close()


def test_postgresql_s_disk_is_full(production):
    job_id = catch_in(production, "cluster")
    with production.full_disk():
        thaw(production)
        answer = production.client.post("/v1/datasets", content=works.large().table)
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
        refusals = lambda: (production.folder / "postgresql.log").read_text().count("could not")  # noqa: E731
        seen = refusals()
        until(lambda: refusals() > seen or not production.postgresql.family(), PATIENCE)
    production.succeeds(job_id)
