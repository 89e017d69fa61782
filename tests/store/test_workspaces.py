import pytest
from sqlalchemy import delete, func, select, update

from dendrum.store import NotFoundError, QuotaError, ReadOnlyError
from dendrum.store.expiry import expire
from dendrum.store.models import api_keys, chunks, datasets, jobs, metadata
from dendrum.store.quotas import Usage
from tests.support.stores import claim_oldest, new_job, row_counts, run_to_the_end, upload


def test_what_a_worker_makes_is_in_the_workspace_of_its_dataset(store):
    ours, theirs = store.within("ours"), store.within("theirs")
    dataset = ours.datasets.create(upload())
    made = run_to_the_end(store, new_job(dataset))
    assert list(ours.clusterings.labels(made["clustering_id"])) == [0, 0, 1]
    assert (
        Usage(ours.database).stored_bytes() == store.database.rows(select(func.sum(func.length(chunks.c.data))))[0][0]
    )
    for name in ("bundles", "datasets", "jobs", "trees", "clusterings", "clusters"):
        table = metadata.tables[name]
        assert len(ours.database.rows(select(table))) == row_counts(store)[name]
        assert theirs.database.rows(select(table.alias())) == []
        assert theirs.database.rows(select(func.count()).select_from(table)) == [(0,)]
        with theirs.database.writing() as connection:
            assert connection.execute(delete(table)).rowcount == 0
    with pytest.raises(NotFoundError):
        theirs.jobs.submit(new_job(dataset))


def test_a_workspace_cannot_read_what_no_rule_covers(store):
    with pytest.raises(TypeError, match="No rule"):
        store.within("ours").database.rows(select(select(jobs.c.id).subquery()))


def test_a_read_only_store_cannot_write(store, dataset):
    with pytest.raises(ReadOnlyError):
        store.within("default", read_only=True).datasets.delete(dataset.id)


def test_a_key_is_stored_only_as_its_hash(store):
    _, secret = store.api_keys.create()
    assert secret[8:] not in str(store.database.rows(select(api_keys)))


def test_children_stay_out_of_the_list_and_the_quota(store):
    ours = store.within("ours")
    job = new_job(ours.datasets.create(upload()))
    parent = ours.jobs.submit(job, most_unfinished=2)
    store.ledger.wait_for(claim_oldest(store).attempt, [job] * 3)
    assert [one.id for one in ours.jobs.page().items] == [parent.id]
    assert len(ours.jobs.page(parent_id=parent.id).items) == 3
    ours.jobs.submit(job, most_unfinished=2)
    with pytest.raises(QuotaError):
        ours.jobs.submit(job, most_unfinished=2)


def test_a_common_tag_is_found_like_a_rare_one(store, dataset, monkeypatch):
    ids = [store.jobs.submit(new_job(dataset, tags=[str(number % 2)])).id for number in range(6)]
    monkeypatch.setattr("dendrum.store.filters._FEW_JOBS", 2)
    assert [job.id for job in store.within("default").jobs.page(tag="1").items] == ids[::-2]
    assert store.within("theirs").jobs.page(tag="1").items == []


def test_only_what_is_old_and_unused_expires_and_only_when_asked(store):
    idle, recent, busy = (store.datasets.create(upload()) for _ in range(3))
    run_to_the_end(store, new_job(idle))
    with store.database.writing() as connection:
        connection.execute(update(datasets).values(created_at=0))
        connection.execute(update(jobs).values(finished_at=0))
    run_to_the_end(store, new_job(recent))
    store.jobs.submit(new_job(busy))
    new = store.datasets.create(upload())
    expire(store.database, 0)
    assert len(store.datasets.page().items) == 4
    expire(store.database, 1)
    assert [one.id for one in store.datasets.page().items] == [new.id, busy.id, recent.id]
    assert row_counts(store)["bundles"] == 5
