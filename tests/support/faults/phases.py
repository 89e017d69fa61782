"""Catching a job in a chosen phase, from outside."""

import signal
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
from sqlalchemy import select

from dendrum.store.models import bundles
from tests.support.faults import works
from tests.support.faults.history import ENDED
from tests.support.faults.rigs import PATIENCE
from tests.support.faults.servers import send
from tests.support.quick_set import of_which
from tests.support.stacks import until

PHASES = ("load", "cluster", "evaluate", "profile", "store")


def catch_in(rig, phase):
    """A job whose subprocess now stands frozen in that phase. In "store", some of its chunks are written.

    A job that slips past is left to end, and another takes its place.
    """
    work = works.large()
    rig.dataset_of(work)
    if phase == "load":
        send(until(rig.computers, PATIENCE), signal.SIGSTOP)
    for tries in range(1, 20):
        job_id = rig.submit(work)
        if _catch_storing(rig, job_id) if phase == "store" else _catch_computing(rig, job_id, phase, tries):
            return job_id
        thaw(rig)
        rig.succeeds(job_id)
    raise AssertionError(f"No job was seen in the phase {phase}.")


def thaw(rig):
    send(rig.computers(), signal.SIGCONT)


@contextmanager
def publishing_held(rig):
    """On PostgreSQL, stall the transaction that publishes a clustering, after it has taken its locks.

    Gives a function that waits until so many transactions are stalled.
    """

    def wait_for_stalled(count):
        query = "SELECT count(DISTINCT pid) FROM pg_locks WHERE NOT granted AND pid = ANY(%s)"
        others = "SELECT pid FROM pg_stat_activity WHERE query NOT LIKE '%SET%heard_at=%'"

        def stalled():
            connection.execute("SELECT pg_stat_clear_snapshot()")
            # A heartbeat waits for the job's row too, and is not counted.
            pids = [pid for (pid,) in connection.execute(others)]
            return connection.execute(query, [pids]).fetchone()[0] >= count

        until(stalled, PATIENCE)

    with rig.postgresql.connect() as connection:
        connection.execute("LOCK TABLE clusters IN SHARE MODE")
        yield wait_for_stalled


def _catch_storing(rig, job_id):
    drafts = select(bundles.c.id).where(bundles.c.job_id == job_id, bundles.c.state == "draft")
    rig.row_when(job_id, lambda row: row.phase in PHASES[1:] or row.state in ENDED)
    computers = rig.computers()
    until(lambda: rig.store.database.rows(drafts) or rig.row(job_id).state in ENDED, PATIENCE, pause=0.001)
    send(computers, signal.SIGSTOP)
    return bool(rig.store.database.rows(drafts))


def _catch_computing(rig, job_id, phase, tries):
    """Only a heartbeat shows the phase. So the job runs in steps, and stands still after each until one has come."""
    # On a fast machine, the phase before the wanted one may pass between two heartbeats.
    wanted, from_afar = PHASES.index(phase), tries > 2
    before = PHASES[min(wanted, 1) if from_afar else max(wanted - 1, min(wanted, 1)) :]
    rig.row_when(job_id, lambda row: row.phase in before or row.state in ENDED)
    computers = rig.computers()
    while True:
        send(computers, signal.SIGSTOP)
        row = _after_a_heartbeat(rig, job_id)
        if row.state in ENDED or row.phase in PHASES[wanted:]:
            return (row.state, row.phase) == ("running", phase)
        send(computers, signal.SIGCONT)
        _let_run(computers, 0.04 / tries)


def _after_a_heartbeat(rig, job_id):
    """A subprocess that froze while it was writing holds the heartbeat up, so the wait has an end."""
    last, deadline = rig.row(job_id).heard_at, time.monotonic() + 1
    return rig.row_when(job_id, lambda row: row.heard_at != last or row.state in ENDED or time.monotonic() > deadline)


def _let_run(processes, cpu_seconds):
    def used():
        with suppress(psutil.NoSuchProcess):
            return sum(sum(process.cpu_times()[:2]) for process in processes)
        return float("inf")

    goal, deadline = used() + cpu_seconds, time.monotonic() + 1
    until(lambda: used() >= goal or time.monotonic() > deadline, pause=0.002)


def in_each_phase(*, quick):
    return pytest.mark.parametrize("phase", of_which(PHASES, quick=quick))
