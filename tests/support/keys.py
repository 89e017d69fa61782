"""Keys for a running stack, made as `dendrum keys` makes them."""

import time
from contextlib import closing

import httpx

from dendrum.store import Store
from dendrum.store.api_keys import HELD_SECONDS
from tests.support.stacks import succeeded


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


def create_keys(database_url, *workspaces, read_only=False):
    """One for each workspace, known to every API process."""
    with closing(Store(database_url)) as store:
        keys = [store.api_keys.create(workspace, read_only=read_only)[1] for workspace in workspaces]
    time.sleep(HELD_SECONDS)
    return keys


def revoke_key(database_url, key):
    with closing(Store(database_url)) as store:
        store.api_keys.revoke(key)
    time.sleep(HELD_SECONDS)


def client_with(stack, key):
    return httpx.Client(base_url=stack.client.base_url, headers=bearer(key), timeout=90, trust_env=False)


def make_one_of_each(client):
    """The ids of a dataset and of each kind of thing that can be made from it."""

    def run(path, **body):
        job = succeeded(client, client.post(path, json=body).raise_for_status().json())
        return {"job_id": job["id"], **{name: id for name, id in job["result"].items() if name.endswith("_id")}}

    rows = [{"a": n % 3 * 10 + n / 50, "b": n % 3 + n % 7 / 9, "c": n % 5, "kind": "xyz"[n % 3]} for n in range(60)]
    dataset = {"dataset_id": client.post("/v1/datasets", json=rows).raise_for_status().json()["id"]}
    made = run("/v1/clusterings", **dataset, algorithm={"name": "agnes"}, k=3, tags=["shared"])
    sweep = run("/v1/sweeps", **dataset, algorithms=[{"name": "agnes", "linkage": ["ward", "average"]}], k=[2, 3])
    assignment = run(f"/v1/clusterings/{made['clustering_id']}/assign", **dataset)
    run(f"/v1/clusterings/{made['clustering_id']}/projections", method="pca")
    return assignment | sweep | made | dataset | {"parent_id": sweep["job_id"]}
