"""States of the service that a healthy running stack does not show."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import numpy as np

from dendrum_service.conventions.json import to_json
from tests.support.databases import fresh_postgresql, postgresql_outage
from tests.support.problems import problem
from tests.support.stacks import PENGUINS, until


def penguin_spec(client):
    dataset = client.post("/v1/datasets", content=PENGUINS.read_bytes()).json()
    return {"dataset_id": dataset["id"], "algorithm": {"name": "agnes"}}


def test_readiness_needs_the_tables_and_a_worker(start):
    client, store = start(migrate=False)
    assert client.get("/healthz").status_code == 200
    for path in ("/readyz", "/v1/jobs"):
        assert "dendrum migrate" in problem(client.get(path), 503)["detail"]
    store.schema.migrate()
    assert client.get("/v1/jobs").json() == {"items": [], "next": None}
    assert "No worker" in problem(client.get("/readyz"), 503)["detail"]
    store.workers.announce("worker", 2**30, seconds=60)
    assert client.get("/readyz").status_code == 200


def test_an_unreachable_database_is_a_503_that_does_not_name_it(start, tmp_path):
    client, _ = start(migrate=False, database_url=f"sqlite:///{tmp_path}/absent/private.db")
    answer = client.get("/v1/datasets")
    assert "private" not in str(problem(answer, 503))
    assert answer.headers["Retry-After"] == "1"


def test_a_job_waits_for_a_worker_and_can_be_cancelled_meanwhile(start):
    client, _ = start()
    answer = client.post("/v1/clusterings?wait=0.05", json=penguin_spec(client))
    assert (answer.status_code, answer.json()["state"], answer.headers["Retry-After"]) == (202, "queued", "1")
    assert client.post(f"{answer.headers['Location']}/cancel").json()["state"] == "cancelled"


def test_an_outage_during_the_wait_does_not_disown_an_accepted_job(start):
    with fresh_postgresql() as url, ThreadPoolExecutor(1) as thread:
        client, store = start(database_url=url)
        posted = thread.submit(client.post, "/v1/clusterings?wait=1.5", json=penguin_spec(client))
        (job,) = until(lambda: store.jobs.page().items)
        with postgresql_outage(url):
            answer = posted.result()
    assert (answer.status_code, answer.headers["Location"]) == (202, f"/v1/jobs/{job.id}")


def test_a_job_that_fits_no_worker_is_refused(start):
    client, store = start()
    spec = penguin_spec(client)
    needed = client.post("/v1/clusterings?dry_run=true", json=spec).json()["cost"]["memory_bytes"]
    store.workers.announce("small", needed, seconds=60)
    assert "memory" in problem(client.post("/v1/clusterings", json=spec), 422)["detail"]
    store.workers.announce("large", round(needed / 0.9), seconds=60)
    assert client.post("/v1/clusterings", json=spec).status_code == 202


def test_an_upload_past_the_limit_is_refused(start):
    client, _ = start(max_upload_bytes=1000)
    assert "1,000 bytes" in problem(client.post("/v1/datasets", content=PENGUINS.read_bytes()), 413)["detail"]
    assert client.post("/v1/datasets", content=b"a\n" * 500).status_code == 201


def test_a_mistyped_or_repeated_parameter_is_named(start):
    client, _ = start()
    assert "Did you mean dataset_id?" in problem(client.get("/v1/jobs?datasetid=1"), 422)["detail"]
    assert problem(client.get("/v1/jobs?tag=a&tag=b"), 422)["errors"][0]["parameter"] == "tag"


def test_a_column_with_a_comma_in_its_name_can_be_chosen(start):
    client, _ = start()
    path = client.post("/v1/datasets", content='a,b,"a,c"\n1,2,3\n4,5,6\n').headers["Location"] + "/rows"
    assert client.get(f"{path}?columns=b,a&limit=1").json() == {"rows": [{"b": 2, "a": 1}]}
    assert client.get(f"{path}?columns=b, a&limit=1").json() == {"rows": [{"b": 2, "a": 1}]}
    assert client.get(f"{path}?columns=a,c&columns=b&limit=1").json() == {"rows": [{"a,c": 3, "b": 2}]}
    assert problem(client.get(f"{path}?columns=z"), 422)["errors"][0]["parameter"] == "columns"


def test_the_algorithms_come_in_pages_with_their_schemas(start):
    client, _ = start()
    everything, first = client.get("/v1/algorithms").json()["items"], client.get("/v1/algorithms?limit=1").json()
    assert first["items"] + client.get(first["next"]).json()["items"] == everything[:2]
    assert "ward" in everything[0]["schema"]["properties"]["linkage"]["enum"]


def test_the_docs_need_no_network(start):
    client, _ = start()
    page = client.get("/docs", follow_redirects=True).raise_for_status().text
    links = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert any(link.endswith(".js") for link in links)
    assert all(link.startswith("/docs/") and client.get(link).status_code == 200 for link in links)
    assert "//" not in re.sub(r"\s// .*", "", page)


def test_json_has_null_for_what_is_not_finite_and_times_in_utc():
    value = [float("nan"), np.float64("inf"), np.array([1.5, -np.inf]), datetime(2020, 1, 2, tzinfo=UTC)]
    assert to_json(value) == b'[null,null,[1.5,null],"2020-01-02T00:00:00Z"]'
