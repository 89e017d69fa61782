"""Jobs that fan out."""

import signal

from sqlalchemy import select

from dendrum.store.models import jobs
from tests.support.faults import works
from tests.support.faults.phases import publishing_held
from tests.support.faults.rigs import PATIENCE
from tests.support.faults.servers import send
from tests.support.quick_set import beyond_the_quick_set
from tests.support.stacks import until


def halfway(rig):
    """A sweep of which some children have left their parts and one is running. The subprocesses stand frozen."""
    for _ in range(20):
        job_id = rig.submit(works.sweep())
        children = select(jobs.c.state).where(jobs.c.parent_id == job_id)

        def is_halfway(children=children):
            return {"succeeded", "running"} <= {row.state for row in rig.store.database.rows(children)}

        until(lambda job_id=job_id: is_halfway() or rig.row(job_id).finished_at, PATIENCE, pause=0.002)
        send(rig.computers(), signal.SIGSTOP)
        if is_halfway():
            return job_id
        send(rig.computers(), signal.SIGCONT)
        rig.succeeds(job_id)
    raise AssertionError("No sweep was seen halfway.")


def test_children_are_killed_and_then_their_parent_as_it_publishes(production):
    job_id = halfway(production)
    with publishing_held(production) as wait_for_stalled:
        send(production.computers(), signal.SIGKILL)
        wait_for_stalled(1)
        send(production.computers(), signal.SIGKILL)
    assert production.succeeds(job_id)["attempt"] > 1


def test_a_cancelled_parent_leaves_neither_children_nor_parts(production):
    job_id = halfway(production)
    assert production.orphans(), "a part belongs to no result yet"
    assert production.cancel(job_id)["state"] == "cancelled"
    send(production.computers(), signal.SIGCONT)
    production.wait_for_the_collector()


@beyond_the_quick_set
def test_the_children_s_worker_is_killed(production):
    job_id = halfway(production)
    killed, _ = production.workers[0], production.start_worker()
    production.stop_worker(killed, signal.SIGKILL)
    production.succeeds(job_id)
