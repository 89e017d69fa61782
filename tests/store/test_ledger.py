from concurrent.futures import ThreadPoolExecutor

import pytest

from dendrum.store import LostLeaseError
from dendrum.store.bundles import Draft
from dendrum.store.orphans import collect_orphans
from dendrum.store.problems import problem
from dendrum.store.publishing import publish_clustering
from dendrum.tables.chunks import CHUNK_BYTES
from tests.support.stores import claim_oldest, new_job, result, row_counts

EXPIRED = -1
ERROR = problem(500, "Crashed", "It crashed.")


def test_racing_workers_claim_each_job_once(store, dataset):
    submitted = [store.jobs.submit(new_job(dataset)).id for _ in range(30)]

    def claim_all(_):
        return [job_id for job_id in submitted if store.ledger.claim(60, job_id)]

    with ThreadPoolExecutor(6) as threads:
        claimed = [job_id for ids in threads.map(claim_all, range(6)) for job_id in ids]
    assert sorted(claimed) == sorted(submitted)


def test_a_claim_takes_the_job_that_it_names_once(store, dataset):
    ids = [store.jobs.submit(new_job(dataset)).id for _ in range(3)]
    assert store.ledger.claim(60, ids[1]).job.id == ids[1]
    assert store.ledger.claim(60, ids[1]) is None


@pytest.mark.parametrize("resumes", [False, True], ids=["new job", "resuming parent"])
def test_a_claim_that_is_undone_leaves_the_job_as_it_was(store, dataset, resumes):
    job_id = store.jobs.submit(new_job(dataset)).id
    if resumes:
        store.ledger.wait_for(claim_oldest(store).attempt, [new_job(dataset)])
        store.ledger.fail(claim_oldest(store).attempt, ERROR)
        store.ledger.resume_parents()
    before, (head,) = store.jobs.get(job_id), store.ledger.queue_heads(2**40)
    attempt = store.ledger.claim(60, job_id).attempt
    store.ledger.unclaim(attempt, head)
    assert (store.jobs.get(job_id), store.ledger.queue_heads(2**40)) == (before, [head])
    assert head.has_run == resumes
    assert store.ledger.claim(60, job_id).attempt.fence > attempt.fence


def test_a_heartbeat_keeps_the_lease_and_shows_progress(store, dataset):
    store.jobs.submit(new_job(dataset))
    claim = claim_oldest(store, EXPIRED)
    assert store.ledger.heartbeat(claim.attempt, 60, "cluster", 0.4)
    store.ledger.expire_leases(3)
    job = store.jobs.get(claim.job.id)
    assert (job.state, job.phase, job.fraction, job.attempt) == ("running", "cluster", 0.4, 1)


@pytest.mark.parametrize("ending", ["expire", "hand back"])
def test_an_old_attempt_can_write_nothing(store, dataset, ending):
    job = store.jobs.submit(new_job(dataset))
    old = claim_oldest(store, EXPIRED).attempt
    store.ledger.expire_leases(3) if ending == "expire" else store.ledger.hand_back(old)
    new = claim_oldest(store)
    before = row_counts(store)

    assert not store.ledger.heartbeat(old, 60, "cluster", 0.5)
    store.ledger.fail(old, ERROR)
    store.ledger.retry(old, 3)
    store.ledger.hand_back(old)
    for rows in (3, 2_000_000):
        with pytest.raises(LostLeaseError):
            publish_clustering(store.database, old, job, result(rows))
    with pytest.raises(LostLeaseError):
        store.ledger.wait_for(old, [new_job(dataset)])

    assert store.jobs.get(job.id) == new.job
    assert row_counts(store) == before
    assert new.job.attempt == (2 if ending == "expire" else 1)


def test_attempts_are_capped_and_a_hand_back_is_not_one(store, dataset):
    job_id = store.jobs.submit(new_job(dataset)).id
    for _ in range(4):
        store.ledger.hand_back(claim_oldest(store).attempt)
    store.ledger.retry(claim_oldest(store).attempt, 2)
    assert store.jobs.get(job_id).state == "queued"
    claim_oldest(store, EXPIRED)
    assert store.ledger.expire_leases(2) == {job_id: "failed"}
    job = store.jobs.get(job_id)
    assert (job.state, job.attempt, job.error["title"]) == ("failed", 2, "The worker was lost")


def test_the_chunks_of_a_dead_attempt_are_collected(store, dataset):
    store.jobs.submit(new_job(dataset))
    before = row_counts(store)
    Draft(store.database, "cl_1", claim_oldest(store, EXPIRED).attempt).add(bytes(CHUNK_BYTES))
    collect_orphans(store.database)
    assert row_counts(store)["chunks"] == before["chunks"] + 1
    store.ledger.expire_leases(3)
    claim_oldest(store)
    collect_orphans(store.database)
    assert row_counts(store) == before


def test_a_parent_waits_without_a_lease_and_runs_again_after_its_last_child(store, dataset):
    parent = store.jobs.submit(new_job(dataset)).id
    first = claim_oldest(store, EXPIRED)
    store.ledger.wait_for(first.attempt, [new_job(dataset)] * 2)
    store.ledger.expire_leases(1)
    for fraction in (0, 0.45):
        store.ledger.resume_parents()
        assert store.jobs.get(parent).fraction == pytest.approx(fraction)
        assert [job.id for job in store.jobs.page(state="running").items] == [parent]
        child = claim_oldest(store)
        assert child.job.parent_id == parent
        store.ledger.fail(child.attempt, ERROR)
    store.ledger.resume_parents()
    store.ledger.heartbeat(claim_oldest(store).attempt, 60, "load", 0.0)
    resumed = store.jobs.get(parent)
    assert (resumed.state, resumed.attempt, resumed.started_at) == ("running", 1, first.job.started_at)
    assert resumed.fraction == pytest.approx(0.9)


def test_cancelling_a_parent_cancels_its_children(store, dataset):
    parent = store.jobs.submit(new_job(dataset)).id
    store.ledger.wait_for(claim_oldest(store).attempt, [new_job(dataset)] * 2)
    running = claim_oldest(store)
    store.jobs.cancel(parent)
    assert [job.state for job in store.jobs.page(parent_id=parent).items] == ["cancelled"] * 2
    assert not store.ledger.heartbeat(running.attempt, 60, "cluster", 0.5)


def test_only_workers_that_keep_announcing_are_present(store):
    store.workers.announce("worker_1", 10, 60, "here")
    store.workers.announce("worker_2", 20, EXPIRED)
    assert store.workers.present() == [("worker_1", "here", 10)]
    store.workers.leave("worker_1")
    assert store.workers.present() == []


def test_a_worker_that_has_left_counts_for_a_while_and_the_last_ones_for_good(store):
    assert store.workers.largest(600) is None
    store.workers.announce("huge", 40, -5000)
    store.workers.announce("large", 30, -1000)
    assert store.workers.largest(600) == 30
    store.workers.announce("small", 10, 60)
    assert store.workers.largest(600) == 10
    store.workers.announce("restarting", 20, -5)
    assert store.workers.largest(600) == 20


def test_a_kill_that_follows_a_request_to_stop_costs_no_attempt(store, dataset):
    job = store.jobs.submit(new_job(dataset))
    store.ledger.heartbeat(claim_oldest(store).attempt, EXPIRED, "cluster", 0.5, stopping=True)
    assert store.ledger.expire_leases(max_attempts=1) == {job.id: "queued"}
    assert claim_oldest(store, EXPIRED).job.attempt == 1
    assert store.ledger.expire_leases(max_attempts=1) == {job.id: "failed"}
