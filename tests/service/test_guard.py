"""Who is let in, and how much they get."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import numpy as np
import polars as pl
import pytest

from dendrum.errors import InputError
from dendrum.settings import Settings, embedded_urls
from dendrum_service.access import turns
from dendrum_service.app import create_app
from dendrum_service.context import context_of
from tests.support.databases import fresh_database, fresh_postgresql, postgresql_outage
from tests.support.keys import bearer
from tests.support.problems import problem
from tests.support.stacks import until

TABLE = b"a,b\n1,2\n3,5\n9,1\n"


@pytest.fixture(autouse=True)
def keys_are_read_each_time(monkeypatch):
    monkeypatch.setattr("dendrum_service.access.keyring.HELD_SECONDS", 0)


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, tmp_path):
    with fresh_database(request.param, tmp_path) as url:
        yield url


def new_key(store, workspace="default"):
    return bearer(store.api_keys.create(workspace)[1])


def spec_for(client, key):
    return {"dataset_id": client.post("/v1/datasets", content=TABLE, headers=key).json()["id"], "algorithm": "agnes"}


def refused(answer):
    assert int(answer.headers["Retry-After"]) >= 1
    return problem(answer, 429)["detail"]


def test_another_address_needs_a_key_before_any_exists(start):
    client, store = start(loopback=False)
    host = {"Host": "dendrum.example"}
    assert "dendrum keys create" in problem(client.get("/v1/jobs", headers=host), 401)["detail"]
    assert client.get("/healthz", headers=host).status_code == 200
    assert client.get("/v1/jobs", headers=host | new_key(store)).status_code == 200


def test_revoking_the_last_key_opens_nothing_even_after_a_restart(start):
    client, store = start()
    assert client.get("/v1/access").json()["key_id"] is None
    problem(client.get("/v1/jobs", headers=bearer("dendrum_of_another_server")), 401)
    store.api_keys.revoke(store.api_keys.create()[0].id)
    for client_ in (client, start()[0]):
        problem(client_.get("/v1/jobs"), 401)


def test_a_proxy_that_shows_only_in_its_protocol_needs_a_key_too(start, tmp_path):
    _, store = start()
    app = create_app(Settings(**embedded_urls(tmp_path)), lambda: None, loopback=True)
    get = partial(app.test_client().get, "/v1/jobs", environ_overrides={"SERVER_PROTOCOL": "HTTP/1.0"})
    with closing(context_of(app).store):
        assert get().status_code == 403
        assert get(headers=new_key(store)).status_code == 200


@pytest.mark.parametrize(
    "proxied",
    [
        {"Host": "dendrum.example"},
        {"X-Forwarded-For": "192.0.2.1"},
        {"Forwarded": "for=192.0.2.1"},
        {"X-Forwarded-Proto": "https"},
    ],
)
def test_a_proxy_in_front_of_loopback_works_only_with_keys(start, proxied):
    client, store = start()
    for path in ("/", "/v1/jobs"):
        problem(client.get(path, headers=proxied), 403)
    key = new_key(store)
    assert client.get("/", headers=proxied).status_code == 200
    problem(client.get("/v1/jobs", headers=proxied), 401)
    assert client.get("/v1/jobs", headers=proxied | key | {"Origin": "https://dendrum.example"}).status_code == 200


def test_a_long_poll_does_not_outlast_its_key(start):
    client, store = start()
    record, secret = store.api_keys.create()
    job = client.post("/v1/clusterings", json=spec_for(client, bearer(secret)), headers=bearer(secret)).json()
    threading.Timer(0.2, lambda: (store.api_keys.revoke(record.id), store.jobs.cancel(job["id"]))).start()
    problem(client.get(f"/v1/jobs/{job['id']}?wait=30", headers=bearer(secret)), 401)


def test_only_named_origins_are_let_in(start):
    client, store = start(cors_origins="HTTPS://App.example:443/, http://[::1]:3000")
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "authorization"}
    assert client.get("/v1/jobs", headers={"Origin": "http://[::1]:3000"}).status_code == 200
    problem(client.get("/v1/jobs", headers={"Origin": "https://pages.example"}), 403)
    new_key(store)
    answer = client.options("/v1/datasets", headers=asking | {"Origin": "https://app.example"}).raise_for_status()
    assert answer.headers["Access-Control-Allow-Headers"] == "authorization"
    answer = client.get("/v1/jobs", headers={"Origin": "https://app.example"})
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (401, "https://app.example")
    assert "Retry-After" in answer.headers["Access-Control-Expose-Headers"]
    for origin in ("https://app.example.org", "https://appxexample", "null"):
        answer = client.options("/v1/datasets", headers=asking | {"Origin": origin})
        assert "Access-Control-Allow-Origin" not in answer.headers


def test_any_origin_is_let_in_only_with_keys(start):
    client, store = start(cors_origins="*")
    page = {"Origin": "https://pages.example"}
    problem(client.get("/v1/jobs", headers=page), 403)
    assert client.get("/v1/jobs", headers=page | new_key(store)).headers["Access-Control-Allow-Origin"]
    with pytest.raises(InputError, match="DENDRUM_CORS_ORIGINS"):
        Settings(cors_origins="app.example")


def test_each_key_has_its_own_rates_and_waiting_as_told_is_enough(start):
    client, store = start(requests_per_minute=60, writes_per_minute=2)
    key = new_key(store)
    answers = [client.post("/v1/datasets", content=TABLE, headers=key) for _ in range(3)]
    assert answers[1].status_code == 201 and "DENDRUM_WRITES_PER_MINUTE" in refused(answers[2])
    answer = until(lambda: (got := client.get("/v1/jobs", headers=key)).is_error and got, pause=0)
    assert "DENDRUM_REQUESTS_PER_MINUTE" in refused(answer)
    assert client.get("/v1/jobs", headers=new_key(store)).status_code == 200
    time.sleep(int(answer.headers["Retry-After"]))
    assert client.get("/v1/jobs", headers=key).status_code == 200


def test_wrong_keys_are_slowed_and_lock_nobody_out(start):
    client, store = start(wrong_keys_per_minute=3)
    key = new_key(store)
    assert [client.get("/v1/jobs", headers=bearer(n)).status_code for n in range(5)] == [401, 401, 401, 429, 429]
    assert "DENDRUM_WRONG_KEYS_PER_MINUTE" in refused(client.get("/v1/jobs", headers=bearer(5)))
    assert client.get("/v1/jobs", headers=key).status_code == 200


def test_a_request_that_starts_a_job_counts_as_one_write(start):
    client, store = start(writes_per_minute=3)
    key = new_key(store)
    spec = spec_for(client, key)
    assert client.post("/v1/clusterings", json=spec, headers=key).status_code == 202
    assign = partial(client.post, "/v1/clusterings/cl_absent/assign", headers=key)
    assert assign(json={"dataset_id": spec["dataset_id"]}).status_code == 404
    assert "DENDRUM_WRITES_PER_MINUTE" in refused(assign(json={"dataset_id": spec["dataset_id"]}))
    assert assign(json={"rows": [{"a": 1, "b": 2}]}).status_code == 404


def test_the_queue_quota_holds_across_processes_and_threads(start, database_url):
    (client, store), (other, _) = (start(database_url=database_url, max_unfinished_jobs=3) for _ in range(2))
    key = new_key(store)
    spec = spec_for(client, key)

    def submit(number):
        headers = key | {"Idempotency-Key": str(number)}
        return (client, other)[number % 2].post("/v1/clusterings", json=spec, headers=headers)

    with ThreadPoolExecutor(12) as threads:
        answers = list(threads.map(submit, range(12)))
    taken = [number for number, answer in enumerate(answers) if answer.status_code == 202]
    assert len(taken) == 3 and all("unfinished jobs" in refused(answer) for answer in answers if answer.is_error)
    assert submit(taken[0]).json()["id"] == answers[taken[0]].json()["id"]
    neighbour = new_key(store, "neighbour")
    assert client.post("/v1/clusterings", json=spec_for(client, neighbour), headers=neighbour).status_code == 202
    store.jobs.cancel(answers[taken[0]].json()["id"])
    assert submit(12).status_code == 202


def test_the_storage_quota_holds_under_racing_uploads_and_deleting_frees_it(start, database_url):
    client, store = start(database_url=database_url, max_stored_bytes=100_000)
    key, file = new_key(store), io.BytesIO()
    pl.DataFrame(np.random.default_rng(0).random((2000, 2))).write_parquet(file)
    with ThreadPoolExecutor(8) as threads:
        answers = list(
            threads.map(lambda _: client.post("/v1/datasets", content=file.getvalue(), headers=key), range(8))
        )
    stored = [answer.headers["Location"] for answer in answers if answer.is_success]
    assert all("DENDRUM_MAX_STORED_BYTES" in refused(answer) for answer in answers if answer.is_error)
    used = client.get("/v1/access", headers=key).json()["stored_bytes"]["used"]
    assert stored and 100_000 - used / len(stored) < used <= 100_000
    assert client.post("/v1/datasets", content=file.getvalue(), headers=new_key(store, "neighbour")).is_success
    client.delete(stored[0], headers=key)
    assert client.post("/v1/datasets", content=file.getvalue(), headers=key).is_success


def test_an_upload_with_no_room_is_refused_unread(start):
    client, _ = start(max_stored_bytes=1000)
    assert "DENDRUM_MAX_STORED_BYTES" in refused(client.post("/v1/datasets", content=b"\0" * 2000))


def test_exports_take_turns_and_hold_up_neither_polls_nor_neighbours(start, monkeypatch):
    monkeypatch.setattr(turns, "MOST_PRESENT", 2)
    client, store = start(transfers_at_once=1)
    key, neighbour = new_key(store), new_key(store, "neighbour")
    rows, other_rows = (f"/v1/datasets/{spec_for(client, one)['dataset_id']}/rows" for one in (key, neighbour))
    assert client.get(f"{rows}?format=xlsx&columns=absent", headers=key).status_code == 422
    with ThreadPoolExecutor(2) as threads:
        with client.stream("GET", rows, headers=key):
            queued = [threads.submit(client.get, rows, headers=key) for _ in range(2)]
            (overflow,) = until(lambda: [one for one in queued if one.done()])
            assert "exports" in refused(overflow.result())
            assert client.get("/v1/jobs", headers=key).is_success
            assert client.get(f"{rows}?limit=5", headers=key).is_success
            assert client.get(other_rows, headers=neighbour).is_success
            assert sum(one.done() for one in queued) == 1
        assert sorted(one.result().status_code for one in queued) == [200, 429]


def test_while_the_database_is_away_no_key_is_judged(start):
    with fresh_postgresql() as url:
        client, store = start(database_url=url)
        key = new_key(store)
        assert client.get("/v1/jobs", headers=key).is_success
        with postgresql_outage(url):
            for path in ("/v1/jobs/job_1", "/v1/algorithms", "/readyz"):
                for headers in (key, bearer("wrong"), {}):
                    answer = client.get(path, headers=headers)
                    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")
            assert client.get("/healthz").is_success
        assert client.get("/v1/jobs", headers=key).is_success
