"""Jobs that are shared out among two real workers give what the library gives, and leave nothing behind."""

import json
import os

import numpy as np
import polars as pl
import pytest
from sqlalchemy import select

import dendrum
from dendrum.store.models import assignments, bundles, clusterings, datasets, trees
from dendrum.store.orphans import collect_orphans
from tests.support import generated
from tests.support.databases import fresh_urls
from tests.support.hosts import Hosts
from tests.support.stacks import until

#: DENCLUE loads this module when it runs, and nothing else in these tests does.
CRASH_IN_DENCLUE = """
import os, signal, sys
def crash(event, given):
    if event == "import" and given[0].endswith("density.hills"):
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(crash)
"""


@pytest.fixture(scope="module")
def hosts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hosts")
    (folder / "sitecustomize.py").write_text(CRASH_IN_DENCLUE)
    environment = {
        "DENDRUM_CHILD_JOB_SECONDS": "0.01",
        "DENDRUM_MAX_ATTEMPTS": "2",
        "PYTHONPATH": os.pathsep.join([str(folder), os.environ.get("PYTHONPATH", "")]),
    }
    with fresh_urls("production", folder) as urls, Hosts(folder, 2, environment, **urls) as stack:
        yield stack


@pytest.fixture(scope="module")
def table(hosts):
    file = hosts.folder / "table.csv"
    generated.measurements(0, 2000).write_csv(file)
    return file


@pytest.fixture(scope="module")
def dataset(hosts, table):
    return hosts.upload(table.read_bytes())


def children(hosts, job):
    return hosts.store.parts.children(job["id"])


def stray_bundles(hosts):
    def ids(table):
        return {row.id for row in hosts.store.database.rows(select(table.c.id))}

    return ids(bundles).difference(*map(ids, (datasets, clusterings, trees, assignments)))


def plain(value):
    return json.loads(json.dumps(value))


def test_a_sweep(hosts, table, dataset):
    algorithms = ["kmeans", {"name": "agnes", "linkage": ["ward", "average"]}, "hdbscan"]
    # With internal indices, so small a sweep would be one unit.
    spec = {"algorithms": algorithms, "k": [3, 2, 5000], "truth": "label", "indices": ["adjusted_rand"]}
    job, alone = hosts.run("/v1/sweeps", dataset_id=dataset["id"], **spec), dendrum.sweep(table, **spec)
    sweep = hosts.get(f"/v1/sweeps/{job['result']['sweep_id']}")
    assert len(children(hosts, job)) > 1
    assert all(child.memory_bytes < hosts.store.jobs.get(job["id"]).memory_bytes for child in children(hosts, job))
    assert (job["attempt"], sweep["explanation"], sweep["ranking"]) == (1, alone.explanation, plain(alone.ranking))
    tree_ids = {item.pop("tree_id") for item in sweep["items"]}
    assert len(tree_ids - {None}) == 2
    for item, expected in zip(sweep["items"], alone.items, strict=True):
        if clustering_id := item.pop("clustering_id"):
            assert hosts.get(f"/v1/clusterings/{clustering_id}/labels")["labels"] == expected.clustering.labels.tolist()
            assert hosts.store.clusterings.clusters(clustering_id).items == plain(expected.clustering.profiles)
        assert item == plain(expected.to_json())
    until(lambda: not stray_bundles(hosts), 5)


def test_stability_on_both_workers(hosts, table, dataset):
    clustering = hosts.cluster(dataset, k=5)
    job = hosts.run(f"/v1/clusterings/{clustering['id']}/stability", resamples=100, seed=4)
    alone = dendrum.stability(table, dendrum.cluster(table, k=5), resamples=100, seed=4)
    assert job["result"] == {"clustering_id": clustering["id"], **alone}
    for log in hosts.folder.glob("worker-*.log"):
        assert any(child.id in log.read_text() for child in children(hosts, job))
    assert not [one for one in hosts.get("/v1/jobs")["items"] if one["type"].endswith("_part")]
    until(lambda: not stray_bundles(hosts), 5)


def test_an_assignment_of_several_chunks_with_gaps_and_words(hosts, table, dataset):
    new, file = generated.measurements(1, 200_000), hosts.folder / "new.csv"
    spoilt = new["age"].cast(pl.String).scatter([5, 199_000], ["old", "young"])
    gaps = {name: new[name].scatter([7, 150_000], None) for name in new.columns if name not in ("age", "label")}
    new.with_columns(spoilt, **gaps).write_csv(file)
    clustering = hosts.cluster(dataset, k=3)
    job = hosts.run(f"/v1/clusterings/{clustering['id']}/assign", dataset_id=hosts.upload(file.read_bytes())["id"])
    placed, alone = (
        hosts.store.assignments.load(job["result"]["assignment_id"]),
        dendrum.cluster(table, k=3).assign(file),
    )
    assert len(children(hosts, job)) > 1
    assert all(child.memory_bytes < hosts.store.jobs.get(job["id"]).memory_bytes for child in children(hosts, job))
    assert len(alone.warnings) == 2
    np.testing.assert_equal(vars(placed), vars(alone))
    until(lambda: not stray_bundles(hosts), 5)


def test_a_parent_fails_as_its_child_does(hosts, dataset):
    clustering = hosts.cluster(dataset, k=3, missing="error")
    new = generated.measurements(1, 50_000)
    new = hosts.upload(new.with_columns(new["age"].scatter(49_000, None)).write_csv().encode())
    job = hosts.run(f"/v1/clusterings/{clustering['id']}/assign", dataset_id=new["id"])
    assert {child.state for child in children(hosts, job)} == {"succeeded", "failed"}
    assert (job["error"]["status"], "missing in" in job["error"]["detail"]) == (422, True)
    collect_orphans(hosts.store.database)
    assert not stray_bundles(hosts)


@pytest.mark.parametrize("ending", ["cancel", "delete"])
def test_progress_moves_and_an_early_end_takes_what_the_children_left(hosts, ending):
    dataset = hosts.upload(generated.measurements(2, 20_000).write_csv().encode())
    spec = {"dataset_id": dataset["id"], "algorithms": ["kmeans"], "k": list(range(2, 150)), "indices": []}
    job = hosts.client.post("/v1/sweeps", json=spec).json()
    until(lambda: 0 < hosts.get(f"/v1/jobs/{job['id']}")["progress"]["fraction"] < 0.9 and stray_bundles(hosts))
    if ending == "cancel":
        hosts.client.post(f"/v1/jobs/{job['id']}/cancel").raise_for_status()
    else:
        hosts.client.delete(f"/v1/datasets/{dataset['id']}?cascade=true").raise_for_status()
    assert {child.ended for child in children(hosts, job)} == ({True} if ending == "cancel" else set())
    assert not stray_bundles(hosts)


def test_a_candidate_that_kills_its_process_fails_alone(hosts, dataset):
    job = hosts.run("/v1/sweeps", dataset_id=dataset["id"], algorithms=["agnes", "denclue"], k=3, indices=[])
    best, crashed = hosts.get(f"/v1/sweeps/{job['result']['sweep_id']}")["items"]
    assert (best["k"], best["error"], crashed["algorithm"]["name"]) == (3, None, "denclue")
    assert "was killed" in crashed["error"]
