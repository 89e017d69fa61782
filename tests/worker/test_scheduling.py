"""The choice of the next job, on real queues."""

import time
from dataclasses import replace

import pytest

from dendrum.store import Store
from dendrum_worker.machine import MACHINE_BYTES, machine_id
from dendrum_worker.scheduling import Load, Scheduler
from dendrum_worker.slots import Slots
from tests.support.stores import claim_oldest, migrated_store, new_job, upload


class Queue:
    """A worker with 100 bytes and two slots for long jobs. Jobs go by their names."""

    def __init__(self, store: Store):
        self.store, self.scheduler = store, Scheduler(store.ledger, 2, 100)
        self.datasets, self.claims = {}, {}

    def add(self, name, lane, memory_bytes=1, workspace="a"):
        if workspace not in self.datasets:
            self.datasets[workspace] = self.store.within(workspace).datasets.create(upload())
        self.store.jobs.submit(new_job(self.datasets[workspace], name=name, lane=lane, memory_bytes=memory_bytes))

    def start(self, long=(), short=(), age=None):
        """The job that starts beside running ones of those sizes."""
        chosen = self.scheduler.choose(
            [Load("long", size) for size in long] + [Load("short", size) for size in short], age=age
        )
        if chosen is None:
            return None
        claim = self.store.ledger.claim(60, chosen.id)
        self.claims[claim.job.name] = claim
        return claim.job.name


@pytest.fixture
def queue(settings, monkeypatch):
    # Nothing sends heartbeats here.
    monkeypatch.setattr("dendrum.store.ledger._SILENCE_SECONDS", 3600)
    with migrated_store(settings.database_url) as store:
        yield Queue(store)


def test_lanes_and_memory(queue):
    queue.add("for a larger worker", "long", 91)
    queue.add("long", "long", 45)
    queue.add("short", "short", 5)
    assert [queue.start(long=[1, 1]), queue.start(long=[1, 1])] == ["short", None]
    assert queue.start(long=[50]) is None, "it would leave the short lane too little"
    assert [queue.start(long=[40]), queue.start()] == ["long", None]


def test_a_short_job_starts_beside_the_largest_long_one(queue):
    for name, lane, size in [("largest", "long", 90), ("next", "long", 1), ("short", "short", 10)]:
        queue.add(name, lane, size)
    assert [queue.start(), queue.start(long=[90]), queue.start(long=[90])] == ["largest", "short", None]
    assert not queue.scheduler.leaves_short_lane_open([Load("long", 90), Load("short", 10)])


def test_small_jobs_cannot_starve_a_large_one(queue):
    queue.add("large", "long", 90)
    queue.add("small and long", "long", workspace="b")
    for number in range(3):
        queue.add(f"small {number}", "short")
    assert queue.start(long=[10]) == "small 0", "the large job has to wait for the long one anyway"
    assert queue.start(short=[11]) is None
    assert queue.start() == "large"


def test_a_short_job_that_does_not_fit_keeps_its_turn_and_lets_smaller_ones_pass(queue):
    for name, lane, size in [("large", "short", 80), ("small", "short", 1), ("long", "long", 1)]:
        queue.add(name, lane, size)
    assert [queue.start(long=[50]), queue.start(long=[50]), queue.start()] == ["small", None, "large"]


def test_workspaces_take_turns_and_a_job_that_lost_its_worker_goes_first(queue):
    for workspace, count in (("a", 5), ("b", 2), ("c", 1)):
        for number in range(count):
            queue.add(f"{workspace}{number}", "long", workspace=workspace)
    assert [queue.start() for _ in range(4)] == ["a0", "b0", "c0", "a1"]
    queue.store.ledger.retry(queue.claims["a1"].attempt, 3)
    assert [queue.start() for _ in range(4)] == ["a1", "b1", "a2", "a3"]


def test_children_keep_their_parent_s_place_and_take_turns_with_other_workspaces(queue):
    for name, workspace in (("parent", "a"), ("later", "a"), ("b0", "b"), ("b1", "b")):
        queue.add(name, "long", workspace=workspace)
    assert queue.start() == "parent"
    children = [new_job(queue.datasets["a"], name=f"child {number}", lane="long") for number in range(2)]
    queue.store.ledger.wait_for(queue.claims["parent"].attempt, children)
    assert [queue.start() for _ in range(5)] == ["b0", "child 0", "b1", "child 1", "later"]


def test_a_child_does_not_pass_a_job_that_is_older_than_its_parent(queue):
    for name in ("older", "parent"):
        queue.add(name, "long")
    parent = next(job for job in queue.store.jobs.page().items if job.name == "parent")
    attempt = queue.store.ledger.claim(60, parent.id).attempt
    queue.store.ledger.wait_for(attempt, [new_job(queue.datasets["a"], name="child", lane="long")])
    assert [queue.start(), queue.start()] == ["older", "child"]


def test_a_new_worker_keeps_a_slot_for_a_job_that_it_has_not_heard_from_yet(queue):
    for name in ("first", "second"):
        queue.add(name, "long")
    queue.start()
    time.sleep(0.05)
    assert queue.start(long=[1], age=0.01) is None
    assert queue.start(long=[1], age=60) == "second"


def test_a_slot_is_kept_for_the_job_of_a_silent_worker(queue, monkeypatch):
    for name in ("first", "second"):
        queue.add(name, "long")
    queue.start()
    monkeypatch.setattr("dendrum.store.ledger._SILENCE_SECONDS", 0)
    time.sleep(0.01)
    assert queue.start(long=[1]) is None
    assert queue.start() == "second"


def test_a_worker_yields_memory_that_another_claimed_while_it_chose(queue, settings, monkeypatch):
    for name in ("theirs", "ours"):
        queue.add(name, "long", round(0.6 * MACHINE_BYTES))
    ledger = queue.store.ledger

    def claim_first(most_bytes):
        monkeypatch.delattr(ledger, "queue_heads")
        claim_oldest(queue.store, machine=machine_id())
        return ledger.queue_heads(most_bytes)

    monkeypatch.setattr(ledger, "queue_heads", claim_first)
    slots = Slots(replace(settings, worker_memory_bytes=MACHINE_BYTES, worker_slots=2), queue.store)
    try:
        slots.fill()
        states = {job.name: (job.state, bool(job.started_at)) for job in queue.store.jobs.page().items}
    finally:
        slots.stop(5)
    assert states == {"theirs": ("running", True), "ours": ("queued", False)}
