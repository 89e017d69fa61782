"""The API under gunicorn."""

import json
import logging
import os
import resource
import shutil
import signal
import socket
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, request
from gunicorn import util
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger
from gunicorn.http.unreader import SocketUnreader

from dendrum.store.problems import problem
from dendrum_service.access.places import places_for
from dendrum_service.access.turns import MOST_THREADS
from dendrum_service.conventions.waiting import MOST_WAITERS

# A long poll holds a thread, as does a heavy request that waits for its turn. Other requests have threads besides.
_THREADS = places_for(MOST_WAITERS) + MOST_THREADS + 56
# gunicorn keeps alive only the connections that are left over once each thread has one.
_CONNECTIONS = _THREADS + 2000
_STALLED_CLIENT_SECONDS = 120
_DISCARD_SECONDS = 60


class _Server(BaseApplication):
    def __init__(self, make_app: Callable[[], Flask], options: dict[str, Any]) -> None:
        self._make_app = make_app
        self._options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self._options.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        app = self._make_app()
        app.wsgi_app = partial(_dropping_stalled_clients, app.wsgi_app)  # type: ignore[method-assign]
        app.after_request(_hear_client_out)
        return app


class _Log(Logger):
    """Sends gunicorn's records to our log, without the parts of a request that it quotes."""

    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        self.error_log.handlers.clear()
        self.error_log.propagate = True
        self.error_log.addFilter(_leave_out_request)


def _leave_out_request(record: logging.LogRecord) -> bool:
    """A URL can hold users' names, and a malformed header a key."""
    if str(record.msg).startswith("Invalid request from"):
        record.msg, record.args = "A request was not valid HTTP.", ()
    elif str(record.msg).startswith("Error handling request"):
        record.msg, record.args = "A request failed.", ()
    return True


def _write_problem(client: socket.socket, status: int, title: str, detail: str) -> None:
    """For a request that never reaches the app, such as one whose URL is too long."""
    body = json.dumps(problem(status, title, detail or title))
    head = f"HTTP/1.1 {status} {title}\r\nConnection: close\r\nContent-Type: application/problem+json\r\n"
    util.write_nonblock(client, f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())


def run_server(make_app: Callable[[], Flask], listener: socket.socket, processes: int = 1) -> None:
    """Serve on an open socket until SIGTERM or SIGINT.

    Each process makes its own app after the fork, since neither a database connection nor polars survives one.
    """
    # The usual soft limit is 1,024 open files. The database, the broker and uploads need some too.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, _CONNECTIONS + 512), hard))
    util.write_error = _write_problem  # gunicorn has no setting for its own error page, which is HTML.
    # What gunicorn receives beyond a read it copies again and again, so it receives less than an upload reads at once.
    SocketUnreader.max_body_chunk = 1 << 18
    # prometheus_client reads this when it is imported. It then counts in files, so that any process reports for all.
    counters = os.environ["PROMETHEUS_MULTIPROC_DIR"] = tempfile.mkdtemp(prefix="dendrum-metrics-")
    options = {
        "bind": f"fd://{listener.detach()}",
        "workers": processes,
        "worker_class": "gthread",
        "threads": _THREADS,
        "worker_connections": _CONNECTIONS,
        "keepalive": 75,  # Longer than a client or a load balancer keeps an idle connection, so that they close first.
        "limit_request_line": 8190,
        "control_socket_disable": True,
        "loglevel": "warning",
        "logger_class": _Log,
        "on_exit": lambda _: shutil.rmtree(counters, ignore_errors=True),
        "post_worker_init": _answer_waiters_on_stop,
    }
    _Server(make_app, options).run()


def _dropping_stalled_clients(app: WSGIApplication, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
    """gunicorn waits for ever on a client that stops sending or reading, which would cost a thread each time."""
    environ["gunicorn.socket"].settimeout(_STALLED_CLIENT_SECONDS)
    return app(environ, start)


def _hear_client_out(response: Response) -> Response:
    """After a refusal has been sent, read the rest of the body.

    Most clients send all of a body before they look for the answer. gunicorn would hang up on them, and they would
    report a broken connection in place of the refusal.
    """
    body = request.environ["wsgi.input"]

    def discard_body() -> None:
        deadline = time.monotonic() + _DISCARD_SECONDS
        with suppress(OSError):
            while time.monotonic() < deadline and body.read(2**16):
                pass

    if response.status_code >= 400:
        response.call_on_close(discard_body)
    return response


def _answer_waiters_on_stop(worker: Any) -> None:
    from dendrum_service.context import context_of  # It imports polars, which must wait for the fork.

    watcher = context_of(worker.wsgi).watcher

    def closing_first(stop: Callable[..., None]) -> Callable[..., None]:
        def handle(*arguments: Any) -> None:
            watcher.close()
            stop(*arguments)

        return handle

    signal.signal(signal.SIGTERM, closing_first(worker.handle_exit))
    signal.signal(signal.SIGQUIT, closing_first(worker.handle_quit))
    signal.signal(signal.SIGINT, closing_first(worker.handle_quit))
