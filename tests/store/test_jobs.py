import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event

from dendrum.errors import InputError
from dendrum.store import IdempotencyError, IdempotencyKey, NotFoundError
from tests.support.stores import AWKWARD_TEXT, claim_oldest, new_job, upload


def ids_of(page):
    return [job.id for job in page.items]


def test_a_job_keeps_whatever_it_was_given(store, dataset):
    spec = {"z": AWKWARD_TEXT, "a": float("inf"), "seed": 2**70}
    given = new_job(dataset, spec=spec, name=AWKWARD_TEXT, tags=[AWKWARD_TEXT] * 2, memory_bytes=10**30)
    job = store.jobs.get(store.jobs.submit(given).id)
    assert (job.name, job.tags, list(job.spec.items())) == (given.name, given.tags, list(spec.items()))
    assert (job.state, job.attempt, job.ended, job.started_at) == ("queued", 1, False, None)
    assert abs(job.created_at - datetime.now(UTC)) < timedelta(minutes=1)
    assert store.jobs.page(tag=AWKWARD_TEXT).items == [job]


def test_a_job_needs_its_dataset_and_its_tree(store, dataset):
    for fields in ({"dataset_id": "ds_absent"}, {"tree_id": "tree_absent"}):
        with pytest.raises(NotFoundError):
            store.jobs.submit(new_job(dataset, **fields))


def test_polling_and_watching_are_one_statement_each(store, dataset):
    queued, cancelled = (store.jobs.submit(new_job(dataset)).id for _ in range(2))
    store.jobs.cancel(cancelled)
    statements = []
    with store.database.reading() as connection:
        engine = connection.engine

    def count(*arguments):
        statements.append(arguments[2])

    event.listen(engine, "after_cursor_execute", count)
    store.jobs.get(queued)
    ended = store.jobs.ended_among([queued, cancelled, "job_gone"])
    event.remove(engine, "after_cursor_execute", count)
    assert ended == {cancelled, "job_gone"}
    assert len(statements) == 2


def test_pages_are_newest_first_and_new_jobs_do_not_shift_them(store, dataset):
    ids = [store.jobs.submit(new_job(dataset)).id for _ in range(4)]
    first = store.jobs.page(limit=2)
    store.jobs.submit(new_job(dataset))
    second = store.jobs.page(limit=2, cursor=first.next)
    assert ids_of(first) + ids_of(second) == ids[::-1]
    assert second.next is None


def test_a_cursor_holds_only_what_its_item_shows(store):
    ours, theirs = store.within("ours"), store.within("theirs")
    made = [one.datasets.create(upload()) for one in (theirs, ours, theirs, ours)]
    row_id, microseconds = ours.datasets.page(limit=1).next.split("-")
    assert (row_id, int(microseconds)) == (made[1].id, pytest.approx(made[1].created_at.timestamp() * 1e6, abs=3))


@pytest.mark.parametrize("deleted", [{3, 4}, {2}, {1, 2, 3}, {0, 1, 2}])
def test_deleting_between_pages_neither_skips_nor_repeats(store, deleted):
    ours = store.within("ours")
    ids = [time.sleep(0.002) or ours.datasets.create(upload()).id for _ in range(5)]
    cursor = ours.datasets.page(limit=2).next
    for place in deleted:
        ours.datasets.delete(ids[place])
    assert ids_of(ours.datasets.page(cursor=cursor)) == [ids[place] for place in (2, 1, 0) if place not in deleted]


@pytest.mark.parametrize("cursor", ["", "x", "-1", "7", "9" * 30, "\x00", "²"])
def test_a_bad_cursor_is_the_users_error(store, cursor):
    with pytest.raises(InputError, match="cursor"):
        store.jobs.page(cursor=cursor)


def test_filters_combine(store, dataset):
    other = store.datasets.create(upload())
    red = store.jobs.submit(new_job(dataset, tags=["red"])).id
    both = store.jobs.submit(new_job(other, tags=["red", "blue"])).id
    store.jobs.cancel(both)
    assert ids_of(store.jobs.page(tag="red")) == [both, red]
    assert ids_of(store.jobs.page(tag="red", state="queued")) == [red]
    assert ids_of(store.jobs.page(dataset_id=other.id)) == [both]
    assert ids_of(store.jobs.page(ids=[red, "\x00"])) == [red]
    assert ids_of(store.jobs.page(tag="re")) == ids_of(store.jobs.page(ids=[])) == []


def test_racing_submissions_under_one_key_make_one_job(store, dataset):
    with ThreadPoolExecutor(8) as threads:
        ids = set(threads.map(lambda _: store.jobs.submit(new_job(dataset), IdempotencyKey("k", "f")).id, range(16)))
    assert list(ids) == ids_of(store.jobs.page())
    with pytest.raises(IdempotencyError):
        store.jobs.cancel(ids.pop(), IdempotencyKey("k", "another request"))
    assert store.jobs.page(state="queued").items


def test_cancelling_twice_changes_nothing(store, dataset):
    job_id = store.jobs.submit(new_job(dataset)).id
    cancelled = store.jobs.cancel(job_id, IdempotencyKey("k", "f"))
    assert (cancelled.state, cancelled.ended) == ("cancelled", True)
    assert store.jobs.cancel(job_id) == store.jobs.cancel(job_id, IdempotencyKey("k", "f")) == cancelled
    assert claim_oldest(store) is None


def test_racing_polls_each_get_their_own_job_as_it_is_now(store, dataset):
    ours = store.within("default")
    ids = [store.jobs.submit(new_job(dataset, name=AWKWARD_TEXT, spec={"n": float("inf")})).id for _ in range(40)]

    def cancel_between_polls(job_id):
        assert ours.jobs.poll(job_id) == store.jobs.get(job_id)
        assert store.jobs.cancel(job_id) == ours.jobs.poll(job_id)
        for other, absent in ((store.within("theirs"), job_id), (ours, "\x00")):
            with pytest.raises(NotFoundError):
                other.jobs.poll(absent)

    with ThreadPoolExecutor(12) as threads:
        list(threads.map(cancel_between_polls, ids))
