"""Each request's id, its line in the log, and its count in the metrics."""

import logging
import random
import re
import time
from functools import cache
from wsgiref.types import WSGIEnvironment

from flask import Flask, Response, g, request
from prometheus_client import Histogram

from dendrum.logs import log_context
from dendrum.store.columns import ID_PATTERN
from dendrum_service.access.guard import CALLER

log = logging.getLogger(__name__)

HEADER = "X-Request-ID"
_CLIENTS_ID = re.compile(r"[0-9A-Za-z._=:-]{1,128}")
_RESOURCE_ID = re.compile(rf"/({ID_PATTERN})(?=/|$)")

REQUESTS = Histogram(
    "dendrum_http_request_seconds",
    "Requests, by the time until their answer starts. A long poll counts its wait.",
    ["method", "route", "status"],
    buckets=(0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60),
    registry=None,
)


def monitor(app: Flask) -> None:
    """Call it before any other hook is added, so that it sees what they refuse and what they change."""
    app.before_request(_begin)
    app.after_request(_end)


def name_request(environ: WSGIEnvironment) -> str:
    """Its id, which this thread's records now carry."""
    given = environ.get("HTTP_X_REQUEST_ID", "")
    # An id is no secret, and `secrets` would give up the GIL for a system call.
    request_id = given if _CLIENTS_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
    log_context.set({"request_id": request_id})
    return request_id


def record(environ: WSGIEnvironment, method: str, route: str, status: int, seconds: float, location: str = "") -> None:
    _series(method, route, status).observe(seconds)
    # Polls would drown all else.
    is_poll = route == "/readyz" or (status < 400 and method in ("GET", "HEAD"))
    level = logging.DEBUG if is_poll else logging.INFO
    if log.isEnabledFor(level):
        found = _RESOURCE_ID.findall(f"{environ['PATH_INFO']}/{location}")
        about = {"job_id" if one.startswith("job_") else "resource_id": one for one in found}
        if caller := environ.get(CALLER):
            about |= {"key_id": caller.key_id, "workspace": caller.workspace}
        about |= {"client": environ.get("REMOTE_ADDR")}
        log.log(level, "%s %s %d", method, route, status, extra={"seconds": round(seconds, 4), **about})


def _begin() -> None:
    g.began_at, g.request_id = time.perf_counter(), name_request(request.environ)


def _end(response: Response) -> Response:
    response.headers.add(HEADER, g.request_id)
    # The route's pattern, since a path or a method that matches none is whatever the client typed.
    method, route = (request.method, rule.rule) if (rule := request.url_rule) else ("other", "other")
    seconds = time.perf_counter() - g.began_at
    record(request.environ, method, route, response.status_code, seconds, response.location or "")
    return response


@cache
def _series(method: str, route: str, status: int) -> Histogram:
    return REQUESTS.labels(method, route, status)
