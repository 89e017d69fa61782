"""Things to put in a store, and a look at what is in it."""

import io
from contextlib import contextmanager

import numpy as np
from scipy.cluster.hierarchy import linkage
from sqlalchemy import func, select

from dendrum.pipeline.clustering import Clustering
from dendrum.store import NewJob, Store
from dendrum.store.models import jobs, metadata
from dendrum.store.publishing import publish_clustering
from dendrum.tables.reading import read_table
from dendrum.trees import Tree

#: What one database or the other refuses in a text column, a JSON column or an index.
AWKWARD_TEXT = "nul\x00 lone\ud800 '\"%_\\ 雲 " + "long" * 5000


@contextmanager
def migrated_store(url):
    store = Store(url)
    store.schema.migrate()
    try:
        yield store
    finally:
        store.close()


def clear(store):
    with store.database.writing() as connection:
        for table in reversed(metadata.sorted_tables):
            connection.execute(table.delete())


def row_counts(store):
    """The tables that hold anything."""
    counts = {
        name: store.database.rows(select(func.count()).select_from(t))[0][0] for name, t in metadata.tables.items()
    }
    return {name: count for name, count in counts.items() if count}


def upload(text="a\n0\n1\n10\n"):
    return read_table(io.BytesIO(text.encode()), filename="table.csv")


def new_job(dataset, **fields):
    return NewJob(
        **{"type": "clustering", "dataset_id": dataset.id, "spec": {}, "lane": "short", "memory_bytes": 1, **fields}
    )


def result(rows=3, **fields):
    """A clustering of 0, 1 and 10, whose labels are padded with noise to `rows`."""
    labels = np.full(rows, -1, dtype=np.int32)
    labels[:3] = [0, 0, 1]
    profiles = [
        {"cluster": n, "name": name, "description": "made"} for n, name in [(0, "low"), (1, "high"), (-1, "noise")]
    ]
    values = {
        "k": 2,
        "sizes": [2, 1],
        "noise_rows": rows - 3,
        "skipped_rows": 0,
        "labels": labels,
        "silhouettes": None,
        "row_values": {},
        "tree": Tree.build(linkage([[0], [1], [10]])),
        "spec": {"k": 2},
        "indices": {},
        "details": {},
        "warnings": [],
        "profiles": profiles,
        "transform": {},
        "timings": {"cluster": 0.5},
    }
    return Clustering(**values | fields)


def claim_oldest(store, lease_seconds=60, machine=None):
    """None if no job is queued."""
    oldest = store.database.rows(select(jobs.c.id).where(jobs.c.state == "queued").order_by(jobs.c.serial).limit(1))
    return store.ledger.claim(lease_seconds, oldest[0].id, machine) if oldest else None


def run_to_the_end(store, job, clustering=None):
    """Submit, claim and publish. Returns the job's result."""
    store.jobs.submit(job)
    claim = claim_oldest(store)
    publish_clustering(store.database, claim.attempt, claim.job, clustering or result())
    return store.jobs.get(claim.job.id).result
