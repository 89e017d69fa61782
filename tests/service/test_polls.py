"""The shortcut for plain polls must answer as the app does. A query string sends a poll the long way."""

import pytest

from tests.support.databases import fresh_postgresql, postgresql_outage
from tests.support.keys import bearer
from tests.support.stores import new_job, run_to_the_end, upload


def test_both_ways_give_the_same_answer(start):
    client, store = start()
    dataset = store.datasets.create(upload())
    run_to_the_end(store, new_job(dataset))
    store.jobs.submit(new_job(dataset, name="queued"))
    ours, theirs = (bearer(store.api_keys.create(workspace)[1]) for workspace in ("default", "other"))
    callers = [(ours, 200), (theirs, 404), (bearer("wrong"), 401), ({}, 401)]
    for job in store.jobs.page().items:
        for key, status in callers:
            headers = key | {"X-Request-ID": "chosen"}
            short, long = (client.get(f"/v1/jobs/{job.id}{query}", headers=headers) for query in ("", "?wait=0"))
            assert (short.status_code, short.content, short.headers) == (status, long.content, long.headers)


@pytest.mark.parametrize("status", [200, 404])
def test_a_poll_counts_once_against_the_rate(start, status):
    client, store = start(requests_per_minute=2)
    job_id = store.jobs.submit(new_job(store.datasets.create(upload()))).id if status == 200 else f"job_{0:020}"
    assert [client.get(f"/v1/jobs/{job_id}").status_code for _ in range(3)] == [status, status, 429]


def test_the_first_poll_after_an_outage_is_answered(start):
    with fresh_postgresql() as url:
        client, store = start(database_url=url)
        path = f"/v1/jobs/{store.jobs.submit(new_job(store.datasets.create(upload()))).id}"
        assert client.get(path).status_code == 200
        with postgresql_outage(url):
            pass
        assert client.get(path).status_code == 200
