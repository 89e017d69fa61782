import threading

import numpy as np
import pytest
from sqlalchemy import select, update

from dendrum import pipeline
from dendrum.store.expiry import expire
from dendrum.store.models import clusterings, datasets, jobs
from dendrum.store.publishing import publish_clustering
from tests.support.stacks import until
from tests.support.stores import claim_oldest


def clustered(client, store, **spec):
    """Runs the job by hand, for no worker does."""
    table = np.random.default_rng(0).random((200, 2)).round(4).tolist()
    dataset = client.post("/v1/datasets", json=[{"x": x, "y": y} for x, y in table]).json()
    client.post("/v1/clusterings", json={"dataset_id": dataset["id"], "k": 2, "indices": [], **spec})
    claim = claim_oldest(store)
    result = pipeline.run(store.datasets.source(dataset["id"]), claim.job.spec)
    publish_clustering(store.database, claim.attempt, claim.job, result)
    return f"/v1/clusterings/{store.jobs.get(claim.job.id).result['clustering_id']}/assign", dataset["id"]


def is_noted(store):
    return store.database.rows(select(clusterings.c.used_at))[0].used_at is not None


def test_rows_wait_for_no_writer_and_a_refused_note_is_made_later(start, monkeypatch):
    client, store = start()
    path, _ = clustered(client, store, algorithm="agnes")

    def assign():
        return client.post(path, json={"rows": [{"x": 0.5, "y": 0.5}]}).raise_for_status()

    monkeypatch.setattr("dendrum.store.sqlite._PATIENCE_SECONDS", 1)
    with store.database.writing():
        assign()
        (still_waiting,) = (thread for thread in threading.enumerate() if thread.name == "note of use")
        still_waiting.join()
    assert not is_noted(store)
    assign()
    until(lambda: is_noted(store))


def test_rows_need_no_worker(start):
    client, store = start()
    path, _ = clustered(client, store, algorithm="agnes")
    assert client.post(path, json={"rows": [{"x": 0.5, "y": 0.5}, {"x": 9, "y": 9}]}).json()["unusual"] == [False, True]


def test_a_clustering_beyond_the_cache_takes_only_jobs(start):
    client, store = start(assign_cache_bytes=1000)
    path, dataset_id = clustered(client, store, algorithm="agnes")
    refusal = client.post(path, json={"rows": [{"x": 0.5, "y": 0.5}]})
    assert (refusal.status_code, "DENDRUM_ASSIGN_CACHE_BYTES" in refusal.text) == (413, True)
    assert client.post(path, json={"dataset_id": dataset_id}).json()["type"] == "assignment"


@pytest.mark.parametrize("use", ["rows", "assignment", "follows", "queued for long", "none"])
def test_a_clustering_that_is_in_use_does_not_expire(start, use):
    client, store = start()
    path, old = clustered(client, store, algorithm="agnes")
    rows = [{"x": 0.5, "y": 0.5}, {"x": 0.1, "y": 0.9}, {"x": 0.2, "y": 0.3}]
    new = {"dataset_id": client.post("/v1/datasets", json=rows).json()["id"]}
    if use == "follows":
        spec = {"algorithm": "agnes", "k": 2, "follows": path.split("/")[3]}
        client.post("/v1/clusterings", json=new | spec).raise_for_status()
    elif use != "none":
        client.post(path, json={"rows": rows} if use == "rows" else new).raise_for_status()
    until(lambda: use == "none" or is_noted(store))
    with store.database.writing() as connection:
        connection.execute(update(datasets).values(created_at=0))
        if use == "queued for long":
            connection.execute(update(clusterings).values(used_at=0))
        else:
            connection.execute(update(jobs).values(state="succeeded"))
        connection.execute(update(jobs).values(finished_at=0))
    expire(store.database, 1)
    assert client.get(f"/v1/datasets/{old}").status_code == (404 if use == "none" else 200)
