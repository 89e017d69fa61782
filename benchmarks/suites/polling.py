"""Polling and listing, with keys, a busy worker and 100,000 jobs. Polls are timed by wrk's rate"""

import re
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import httpx
import polars as pl

from benchmarks import tables
from benchmarks.harness import Case, OwnTime
from benchmarks.history import add_history
from benchmarks.suites.jobs import until_idle
from tests.support.databases import fresh_urls
from tests.support.keys import bearer, create_keys
from tests.support.stacks import PENGUINS, Embedded, Production, Stack, until

_JOBS, _POLLED, _CONNECTIONS, _LONG_POLLS = 100_000, 1000, 32, 200
_SAMPLES = 9
_ENDLESS = {"algorithm": "kmeans", "k": 20, "exact_indices": True}
_LISTS = ("jobs", "jobs?state=failed", "jobs?tag=rare", "jobs?tag=all", "jobs?tag=old", "clusterings?tag=old")


class _Service(NamedTuple):
    stack: Stack
    #: For wrk: it asks for one of the newest jobs at random.
    script: Path
    table: dict[str, Any]


class _Medians(NamedTuple):
    ours: OwnTime
    bare: OwnTime


def _start(kind: str, cleanup: ExitStack) -> _Service:
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
    urls = cleanup.enter_context(fresh_urls(kind, folder / "data"))
    stack = cleanup.enter_context(Embedded(folder) if kind == "embedded" else Production(folder, **urls))
    stack.client.headers.update(bearer(*create_keys(urls["database_url"], "default")))
    first = stack.cluster(stack.upload(PENGUINS.read_bytes()), k=3)
    ids = add_history(urls["database_url"], first["job_id"], _JOBS)[-_POLLED:]
    paths = ", ".join(f'"/v1/jobs/{job_id}"' for job_id in ids)
    script = folder / "poll.lua"
    script.write_text(
        f"paths = {{{paths}}}\nrequest = function() return wrk.format(nil, paths[math.random(#paths)]) end"
    )
    until_idle(stack)
    table = stack.upload(pl.DataFrame(tables.blobs(400_000, 16)).write_csv().encode())
    jobs = [stack.submit(table, **_ENDLESS) for _ in range(50)]
    until(lambda: stack.get(f"/v1/jobs/{jobs[0]['id']}")["progress"]["phase"] == "evaluate")
    return _Service(stack, script, table)


def _rate(service: _Service, url: str) -> float:
    key = service.stack.client.headers["Authorization"]
    options = ("-t1", f"-c{_CONNECTIONS}", "-d1s", "-H", f"Authorization: {key}")
    report = subprocess.check_output(["wrk", *options, "-s", service.script, url], text=True)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", report)[0])


@contextmanager
def _bare_route() -> Iterator[str]:
    # In a session of its own like the service, since Linux shares the processor out by session.
    command = [sys.executable, "-m", "benchmarks.bare_server"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as server:
        try:
            url = server.stdout.readline().strip()
            httpx.get(url, trust_env=False, timeout=60)
            yield url
        finally:
            server.terminate()


@contextmanager
def _long_polls(service: _Service, count: int) -> Iterator[None]:
    """They wait for a job of their own, whose cancel ends them."""
    stack = service.stack
    job_id = stack.submit(service.table, **_ENDLESS)["id"]
    request = (
        f"GET /v1/jobs/{job_id}?wait=60 HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: {stack.client.headers['Authorization']}\r\n\r\n"
    )
    with ExitStack() as cleanup:
        address = stack.client.base_url.host, stack.client.base_url.port
        waiting = [cleanup.enter_context(socket.create_connection(address)) for _ in range(count)]
        for connection in waiting:
            connection.sendall(request.encode())
        yield
        assert not select.select(waiting, [], [], 0)[0], "A long poll was not held."
        stack.client.post(f"/v1/jobs/{job_id}/cancel")
        assert all(connection.recv(12) == b"HTTP/1.1 200" for connection in waiting)


def _race(service: Callable[[], _Service], long_polls: int) -> _Medians:
    """Either rate can vary twofold within seconds, so the sides take short turns. The first pair only warms up."""
    with _bare_route() as bare, _long_polls(service(), long_polls):
        urls = str(service().stack.client.base_url), bare
        pairs = [[_rate(service(), url) for url in urls] for _ in range(1 + _SAMPLES)]
    assert service().stack.get("/v1/jobs", state="running")["items"], "The worker is not busy."
    return _Medians(*(OwnTime(None, 1000 / median(side)) for side in zip(*pairs[1:], strict=True)))


def _list(path: str, service: _Service) -> None:
    assert service.stack.get(f"/v1/{path}")["items"]


def cases() -> Iterator[Case]:
    if not shutil.which("wrk"):
        print("wrk is not installed, so this suite is skipped.")
        return
    for kind, database in (("embedded", "SQLite"), ("production", "PostgreSQL")):
        with ExitStack() as cleanup:
            service = cache(partial(_start, kind, cleanup))
            for work, long_polls in (("1,000 polls", 0), (f"1,000 polls, {_LONG_POLLS} long polls open", _LONG_POLLS)):
                race = partial(_race, service, long_polls)
                yield Case(work, database, race, attrgetter("ours"), "A bare Flask route", attrgetter("bare"), goal=0.5)
            for path in _LISTS:
                yield Case(f"GET /v1/{path}", database, service, partial(_list, path))
