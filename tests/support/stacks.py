"""Whole running services, started by the `dendrum` command as a user would start them."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

PENGUINS = Path(__file__).resolve().parents[2] / "examples" / "penguins.csv"
DENDRUM = [sys.executable, "-m", "dendrum_cli"]


def until(condition, seconds=120, pause=0.02):
    """The first true value of `condition()`. The usual limit allows for an empty kernel cache."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(pause)
    return value


def alive(processes):
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def running_as(word, processes):
    found = []
    for process in alive(processes):
        with suppress(psutil.NoSuchProcess):
            if word in process.cmdline():
                found.append(process)
    return found


def ended(client, job):
    """The job as the API shows it, once it has ended."""
    while job["state"] in ("queued", "running"):
        job = client.get(f"/v1/jobs/{job['id']}?wait=60").raise_for_status().json()
    return job


def succeeded(client, job):
    job = ended(client, job)
    assert job["state"] == "succeeded", job["error"]
    return job


def clean_environment():
    """Without the addresses of a real service that the person running the tests may have set."""
    return {name: value for name, value in os.environ.items() if not re.fullmatch(r"DENDRUM_\w+_URL", name)}


class Command:
    """A running `dendrum` command, with its output in a file."""

    def __init__(self, arguments, log, environment=None):
        self.log = log
        if log.exists():
            # That of the run before a restart is kept, to be searched for tracebacks too.
            log.rename(log.with_stem(f"{log.stem}-{time.time_ns()}"))
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [*DENDRUM, *map(str, arguments)],
                # A test that leaves a long job running does not wait for it.
                env=clean_environment() | {"DENDRUM_DRAIN_SECONDS": "2"} | (environment or {}),
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    def url(self):
        def printed():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"Dendrum .* at (http://[\d.:]+)", self.log.read_text())

        return until(printed)[1]

    def family(self):
        """The process and all its descendants."""
        if self.process.poll() is not None:
            return []
        root = psutil.Process(self.process.pid)
        return [root, *root.children(recursive=True)]

    def stop(self, how=signal.SIGTERM, seconds=20):
        """Signal the command, and check that all its processes end."""
        family = self.family()
        self.process.send_signal(how)
        try:
            status = self.process.wait(seconds)
            until(lambda: not alive(family), seconds / 4)
        finally:
            for process in alive(family):
                print("Still there:", process.as_dict(["cmdline", "status", "num_threads"]))
                process.kill()
        return status


class Stack:
    """An API with a worker. `client` talks to it, and follows it across a restart."""

    def __init__(self, folder):
        self.folder = folder
        self.commands = []
        self.client = httpx.Client(timeout=90, trust_env=False)

    def launch(self):
        """Start the commands, with the one that serves HTTP first."""
        raise NotImplementedError

    def start(self):
        self.commands = self.launch()
        self.client.base_url = self.commands[0].url()
        until(lambda: self.client.get("/readyz").status_code == 200)

    def disconnect(self):
        self.client.close()
        self.client = httpx.Client(base_url=self.client.base_url, timeout=90, trust_env=False)

    def stop(self):
        self.disconnect()
        while self.commands:
            self.commands.pop().stop()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def cpu_seconds(self):
        """Each live process's use of the processor so far."""
        seconds = {}
        for command in self.commands:
            for process in command.family():
                with suppress(psutil.NoSuchProcess):
                    seconds[process] = sum(process.cpu_times()[:2])
        return seconds

    def get(self, path, **query):
        return self.client.get(path, params=query or None).raise_for_status().json()

    def upload(self, content, **query):
        answer = self.client.post("/v1/datasets", content=content, params=query)
        assert answer.status_code == 201, answer.text
        return answer.json()

    def submit(self, dataset, wait=0, **spec):
        body = {"dataset_id": dataset["id"], "algorithm": {"name": "agnes"}, **spec}
        answer = self.client.post("/v1/clusterings", json=body, params={"wait": wait})
        assert answer.status_code == 202, answer.text
        return answer.json()

    def finish(self, job):
        """The clustering that a job makes."""
        return self.get(f"/v1/clusterings/{succeeded(self.client, job)['result']['clustering_id']}")

    def cluster(self, dataset, **spec):
        return self.finish(self.submit(dataset, **spec))


class Embedded(Stack):
    """`dendrum serve`: SQLite and the filesystem broker."""

    def launch(self):
        return [Command(["serve", "--port", 0, "--data-dir", self.folder / "data"], self.folder / "serve.log")]


class Production(Stack):
    """`dendrum migrate`, `api` and `worker`, on PostgreSQL and Redis."""

    def __init__(self, folder, database_url, broker_url):
        super().__init__(folder)
        self.environment = {"DENDRUM_DATABASE_URL": database_url, "DENDRUM_BROKER_URL": broker_url}

    def launch(self):
        subprocess.run([*DENDRUM, "migrate"], env=clean_environment() | self.environment, check=True)
        return [
            Command(["api", "--port", 0], self.folder / "api.log", self.environment),
            Command(["worker"], self.folder / "worker.log", self.environment),
        ]
