import json
import logging
import socket
import warnings

import pytest
from prometheus_client.parser import text_string_to_metric_families

from dendrum.logs import configure_logging
from tests.support.databases import fresh_urls, postgresql_outage
from tests.support.keys import bearer, create_keys
from tests.support.stacks import Production, until

PRIVATE = "privatetext"


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("monitoring")
    with fresh_urls("production", folder) as urls:
        stack = Production(folder, **urls)
        stack.environment["DENDRUM_LOG_LEVEL"] = "debug"
        with stack:
            stack.database_url = urls["database_url"]
            stack.key, stack.guest = create_keys(stack.database_url, "default", "guest")
            stack.client.headers.update(bearer(stack.key))
            yield stack


def metrics(stack):
    families = text_string_to_metric_families(stack.client.get("/metrics").raise_for_status().text)
    return {
        (one.name, *map(one.labels.get, sorted(one.labels))): one.value for kind in families for one in kind.samples
    }


def records(stack, role):
    return [json.loads(line) for line in (stack.folder / f"{role}.log").read_text().splitlines() if line[:1] == "{"]


def private_table(stack):
    rows = "\n".join(f"{n % 3 * 9 + n / 99},{PRIVATE}{n % 3}" for n in range(30))
    return stack.upload(f"{PRIVATE}_a,{PRIVATE}_b\n{rows}".encode(), name=PRIVATE)


def test_the_metrics_follow_requests_and_jobs(stack):
    before = metrics(stack)
    stack.cluster(private_table(stack), k=3)
    after = metrics(stack)
    uploads = ("dendrum_http_request_seconds_count", "POST", "/v1/datasets", "201")
    assert after[uploads] == before.get(uploads, 0) + 1
    assert after["dendrum_jobs", "succeeded"] == before["dendrum_jobs", "succeeded"] + 1
    assert after["dendrum_stored_bytes",] > before["dendrum_stored_bytes",]
    assert after["dendrum_workers",] == 1
    assert after["dendrum_queued_jobs", "short"] == after["dendrum_retried_jobs",] == 0


def test_only_the_default_workspace_reads_the_metrics(stack):
    assert stack.client.get("/metrics", headers=bearer(stack.guest)).status_code == 403
    assert stack.client.get("/metrics", headers={"Authorization": ""}).status_code == 401


def test_a_request_id_leads_to_the_job_and_the_job_to_its_worker(stack):
    spec = {"dataset_id": private_table(stack)["id"], "algorithm": {"name": "agnes"}}
    answer = stack.client.post("/v1/clusterings?wait=60", json=spec, headers={"X-Request-ID": "order-17"})
    assert answer.headers["X-Request-ID"] == "order-17"
    (line,) = [record for record in records(stack, "api") if record.get("request_id") == "order-17"]
    assert (line["message"], line["job_id"]) == ("POST /v1/clusterings 202", answer.json()["id"])
    until(lambda: sum(record.get("job_id") == line["job_id"] for record in records(stack, "worker")) >= 2)
    assert " " not in stack.client.get("/healthz", headers={"X-Request-ID": "two words"}).headers["X-Request-ID"]


def test_no_log_holds_a_key_or_a_users_text(stack):
    dataset = private_table(stack)
    clustering = stack.cluster(dataset, name=PRIVATE, tags=[PRIVATE], k=3)
    stack.client.patch(f"/v1/clusterings/{clustering['id']}/clusters/0", json={"name": PRIVATE})
    assert stack.submit(dataset, wait=60, algorithm={"name": "birch"}, columns=[f"{PRIVATE}_a"])["state"] == "succeeded"
    for path in (f"/{PRIVATE}", f"/v1/jobs/{stack.key}", f"/v1/jobs?tag={PRIVATE}", f"/v1/jobs?{PRIVATE}=1"):
        stack.client.get(path)
    stack.client.get("/v1/jobs", headers=bearer(PRIVATE))
    with socket.create_connection((stack.client.base_url.host, stack.client.base_url.port)) as connection:
        connection.sendall(f"GET /{PRIVATE} HTTP/1.1\r\nAuthorization Bearer {stack.key}\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    logs = "".join((stack.folder / f"{role}.log").read_text() for role in ("api", "worker"))
    assert "not valid HTTP" in logs
    assert PRIVATE not in logs + str(metrics(stack))
    assert stack.key[-20:] not in logs


def test_the_metrics_tell_of_an_outage(stack):
    with postgresql_outage(stack.database_url):
        answer = stack.client.get("/metrics")
    assert answer.status_code == 503


@pytest.mark.parametrize("form", ["json", "text"])
def test_an_exception_or_a_warning_is_logged_by_its_type_and_place(form, monkeypatch, capsys):
    monkeypatch.setenv("DENDRUM_LOG_FORMAT", form)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr("threading.excepthook", None)
    with warnings.catch_warnings(action="always"):
        configure_logging()
        warnings.warn(f"The column {PRIVATE} is constant.", RuntimeWarning, stacklevel=1)
    try:
        float(PRIVATE)
    except ValueError:
        logging.getLogger("dendrum").exception("It failed.", extra={"job_id": "job_1"})
    written = capsys.readouterr().err
    assert all(
        part in written for part in ("Traceback of ValueError", "test_monitoring.py", "job_1", "RuntimeWarning at")
    )
    assert PRIVATE not in written
