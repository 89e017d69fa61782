"""`dendrum serve`: the API and a worker as children of one process, on SQLite and a broker in a folder."""

import fcntl
import signal
import socket
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import IO

import click

from dendrum.settings import Settings, embedded_urls
from dendrum_cli.listening import listen, local_address, url_of
from dendrum_cli.processes import Child, stop_all
from dendrum_cli.stores import store_at
from dendrum_worker.machine import memory_for_jobs, memory_limit
from dendrum_worker.queue import empty_broker
from dendrum_worker.stopping import StopSignals

#: How long the API outlasts a drained job, whose client needs several requests to fetch the result.
_LINGER_SECONDS = 3.0
#: The API gives the requests that are under way 30 s, and then needs a moment to end.
_API_STOP_SECONDS = 32.0
#: Of the machine's memory, at most, for the API's caches.
_CACHES_SHARE = 1 / 8


def run_embedded(host: str, port: int, data_dir: Path) -> None:
    given, urls = _within_memory(), embedded_urls(data_dir)
    if given.database_url not in ("", urls["database_url"]):
        # `dendrum keys create` would put its key into that database, and leave this service open.
        raise click.ClickException(
            f"DENDRUM_DATABASE_URL is set, but `serve` keeps everything in {data_dir}, so `keys` and `backup` would "
            "work on another database. Unset it, or run `dendrum api` and `dendrum worker`, which use it."
        )
    with listen(host, port) as listener, _claim(data_dir):
        settings = replace(given, **urls)  # type: ignore[arg-type]
        with store_at(settings.database_url) as store:
            store.schema.migrate()
            store.workers.forget_all()
        empty_broker(settings.broker_url)
        _supervise(settings, listener, data_dir)


def _within_memory() -> Settings:
    """The environment's settings. Where it is silent, the API and the worker get shares of one machine's memory."""
    usual = Settings().cache_bytes
    scale = min(1.0, _CACHES_SHARE * memory_limit() / sum(usual.values()))
    settings = Settings.from_environment(defaults={name: round(scale * size) for name, size in usual.items()})
    # The processes are the API and one for each slot.
    left = memory_for_jobs(settings.worker_slots + 2, reserved=sum(settings.cache_bytes.values()))
    return replace(settings, worker_memory_bytes=settings.worker_memory_bytes or left)


def _claim(data_dir: Path) -> IO[str]:
    """Lock the folder until the returned file is closed, or this process dies."""
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (data_dir / "serve.lock").open("w")
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise click.ClickException(
            f"The folder {data_dir} is in use by another `dendrum serve`. Stop that one, or give another --data-dir."
        ) from None
    except OSError as error:
        raise click.ClickException(f"Cannot use the folder {data_dir}: {error.strerror}.") from None
    return lock


def _supervise(settings: Settings, listener: socket.socket, data_dir: Path) -> None:
    # After a terminal has closed, nobody could send a second signal. Under nohup it is no reason to stop.
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    signals = StopSignals(at_once=[signal.SIGQUIT, *hang_up])

    environment, descriptor = settings.to_environment(), listener.fileno()
    api = Child(["api", "--socket", str(descriptor)], environment, [descriptor])
    worker = Child(["worker"], environment)
    ready = False
    try:
        while not signals.asked:
            for child in (api, worker):
                child.restart_if_dead(settings.lease_seconds)
            if not ready and (ready := _is_ready(listener)):
                url = url_of(listener)
                click.echo(f"Dendrum is ready at {url}\n  API reference: {url}/docs\n  Data: {data_dir.resolve()}")
                click.echo("Press Ctrl-C to stop.")
            time.sleep(0.1 if ready else 0.02)
        # The API serves on while the last jobs end, so that they can be followed, fetched or cancelled.
        asked_at = time.monotonic()
        worker.send(signal.SIGTERM)
        while not signals.at_once and worker.is_alive(settings.lease_seconds):
            api.restart_if_dead(settings.lease_seconds)
            time.sleep(0.02)
        if not signals.at_once and _a_job_ended_since(asked_at, settings):
            _wait_while(lambda: not signals.at_once, _LINGER_SECONDS)
        api.send(signal.SIGTERM)
        _wait_while(lambda: not signals.at_once and api.is_alive(settings.lease_seconds), _API_STOP_SECONDS)
    finally:
        stop_all({api: signal.SIGTERM, worker: signal.SIGQUIT})


def _wait_while(condition: Callable[[], bool], most_seconds: float) -> None:
    deadline = time.monotonic() + most_seconds
    while condition() and time.monotonic() < deadline:
        time.sleep(0.02)


def _a_job_ended_since(moment: float, settings: Settings) -> bool:
    with store_at(settings.database_url) as store:
        return store.ledger.any_ended_within(time.monotonic() - moment)


def _is_ready(listener: socket.socket) -> bool:
    with closing(HTTPConnection(*local_address(listener), timeout=1)) as connection:
        try:
            connection.request("GET", "/readyz")
            answer = connection.getresponse()
            answer.read()
        except (OSError, HTTPException):
            return False
    return answer.status == 200
