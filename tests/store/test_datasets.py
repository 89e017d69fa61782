from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest
from sqlalchemy import update

from dendrum.errors import InputError
from dendrum.settings import embedded_urls
from dendrum.store import ConflictError, IdempotencyError, IdempotencyKey, NotFoundError, SchemaError, UnavailableError
from dendrum.store.models import bundles
from dendrum.store.orphans import collect_orphans
from tests.support.stacks import until
from tests.support.stores import AWKWARD_TEXT, migrated_store, new_job, row_counts, run_to_the_end, upload


class LargeUpload:
    """Three full chunks. `midway` is called when two of them are in the store."""

    def __init__(self, store=None, midway=None):
        self.store, self.midway = store, midway
        self.reading = upload()

    def chunks(self):
        (small,) = self.reading.chunks()
        large = pl.DataFrame({small.columns[0]: np.arange(600_000.0)})
        yield from (large, large)
        if self.midway:
            until(lambda: row_counts(self.store) == {"bundles": 1, "chunks": 2})
            self.midway()
        yield large

    @property
    def summary(self):
        return self.reading.summary


def test_a_table_comes_back_as_it_was_sent(store):
    dataset = store.datasets.create(upload("size,kind\n1.5,x\n,y\n3,x\n"), AWKWARD_TEXT)
    assert store.datasets.get(dataset.id).name == AWKWARD_TEXT
    assert store.datasets.page().items == [dataset]
    source = store.datasets.source(dataset.id)
    assert source.load().to_dict(as_series=False) == {"size": [1.5, None, 3], "kind": ["x", "y", "x"]}
    assert source.load(["kind"]).columns == ["kind"]


def test_a_failed_upload_leaves_nothing(store):
    def fail():
        raise InputError("cut off")

    with pytest.raises(InputError, match="cut off"):
        store.datasets.create(LargeUpload(store, fail), key=IdempotencyKey("k", "f"))
    assert row_counts(store) == {}


def test_the_collector_spares_a_live_upload(store):
    dataset = store.datasets.create(LargeUpload(store, lambda: collect_orphans(store.database)))
    assert store.datasets.source(dataset.id).load().height == 1_800_000


def test_an_upload_that_stalls_is_collected_and_cannot_finish(store):
    def stall():
        with store.database.writing() as connection:
            connection.execute(update(bundles).values(written_at=0))
        collect_orphans(store.database)
        assert row_counts(store) == {}

    with pytest.raises(UnavailableError, match="stood still"):
        store.datasets.create(LargeUpload(store, stall))
    assert row_counts(store) == {}


def test_a_reader_is_told_of_a_delete_and_gets_no_short_table(store):
    dataset = store.datasets.create(LargeUpload())
    batches = store.datasets.source(dataset.id).batches()
    next(batches)
    store.datasets.delete(dataset.id)
    with pytest.raises(NotFoundError):
        next(batches)


def test_racing_uploads_under_one_key_make_one_dataset(store):
    key = IdempotencyKey(AWKWARD_TEXT, lambda: "the body's hash")
    with ThreadPoolExecutor(4) as threads:
        ids = set(threads.map(lambda _: store.datasets.create(LargeUpload(), key=key).id, range(4)))
    assert ids == {store.idempotency_keys.find(key)}
    assert row_counts(store) == {"datasets": 1, "bundles": 1, "chunks": 3, "idempotency_keys": 1}


def test_a_key_refuses_another_request_until_its_resource_is_deleted(store):
    first = store.datasets.create(upload(), key=IdempotencyKey("k", "one"))
    with pytest.raises(IdempotencyError):
        store.datasets.create(upload(), key=IdempotencyKey("k", "two"))
    store.datasets.delete(first.id)
    assert not store.idempotency_keys.is_used("k")
    assert store.datasets.create(upload(), key=IdempotencyKey("k", "two")).id != first.id


def test_a_dataset_in_use_goes_only_by_cascade(store, dataset):
    run_to_the_end(store, new_job(dataset, tags=["a"]))
    store.jobs.submit(new_job(dataset), IdempotencyKey("k", "f"))
    with pytest.raises(ConflictError, match="1 clustering and 1 unfinished job"):
        store.datasets.delete(dataset.id)
    store.datasets.delete(dataset.id, cascade=True)
    assert row_counts(store) == {}


def test_ended_jobs_do_not_hold_a_dataset(store, dataset):
    store.jobs.cancel(store.jobs.submit(new_job(dataset)).id)
    store.datasets.delete(dataset.id)
    assert row_counts(store) == {}


def test_a_delete_gives_the_disk_back(tmp_path):
    with migrated_store(embedded_urls(tmp_path)["database_url"]) as store:
        store.datasets.delete(store.datasets.create(LargeUpload()).id)
    assert (tmp_path / "dendrum.db").stat().st_size < 1_000_000


def test_chunks_of_a_later_format_are_refused(store, dataset):
    with store.database.writing() as connection:
        connection.execute(update(bundles).values(format=99))
    with pytest.raises(SchemaError, match="newer version"):
        store.datasets.source(dataset.id)


@pytest.mark.parametrize("identifier", [AWKWARD_TEXT, "", "ds_absent"], ids=["awkward", "empty", "absent"])
def test_any_unknown_id_is_not_found(store, identifier):
    datasets, jobs, clusterings, trees = store.datasets, store.jobs, store.clusterings, store.trees
    calls = [datasets.get, datasets.source, datasets.delete, jobs.get, jobs.cancel, trees.get, trees.load]
    for call in [*calls, clusterings.get, clusterings.labels, clusterings.clusters, clusterings.delete]:
        with pytest.raises(NotFoundError):
            call(identifier)
