"""Whole services to do harm to, which keep account of every job that they accept."""

import secrets
import signal
from contextlib import ExitStack, suppress

import httpx
import psutil
from sqlalchemy import func, select

from dendrum.settings import embedded_urls
from dendrum.store import Store
from dendrum.store.models import bundles, clusterings, jobs, metadata
from tests.support.faults.history import ENDED, read_history, record_history
from tests.support.faults.servers import Disk, PostgreSQL, Redis, free_port, send
from tests.support.stacks import Command, alive, running_as, until

#: How long any one condition may take. It allows for a loaded machine and an empty kernel cache.
PATIENCE = 240


class Rig(ExitStack):
    """`settings` are those of `Settings`. Logs go to `folder`, and the database to a disk of its own."""

    def __init__(self, folder, **settings):
        super().__init__()
        self.folder, self.settings = folder, settings
        #: The work of each job that got a 202, and the jobs that were then deleted with their dataset.
        self.accepted, self.deleted = {}, set()
        self.commands, self._datasets, self._audited = [], {}, set()
        self.port = free_port()
        self.client = httpx.Client(base_url=f"http://127.0.0.1:{self.port}", timeout=PATIENCE, trust_env=False)

    def __enter__(self):
        try:
            self.disk = Disk()
            self.callback(self.disk.remove)
            self.store = Store(self._start_servers())
            self.callback(self.store.close)
            self.store.schema.migrate()
            record_history(self.store.database)
            self.callback(self._kill_all)
            self.enter_context(self.client)
            self._start_roles()
            self.ask("GET", "/readyz")
        except BaseException:
            self.close()
            raise
        return self

    def _start_servers(self):
        """Returns the database's URL."""
        raise NotImplementedError

    def _start_roles(self):
        raise NotImplementedError

    def _kill_all(self):
        family = self.processes()
        send(family, signal.SIGKILL)
        for command in self.commands:
            command.process.wait()
        until(lambda: not alive(family))

    def run(self, *arguments, **settings):
        variables = {f"DENDRUM_{name.upper()}": str(value) for name, value in (self.settings | settings).items()}
        self.commands.append(Command(arguments, self.folder / f"{len(self.commands)}-{arguments[0]}.log", variables))
        return self.commands[-1]

    def processes(self):
        return [process for command in self.commands for process in command.family()]

    def computers(self):
        """The compute subprocesses of all workers, once they have tied themselves to them and so have a second thread.

        One that was frozen sooner would outlast its worker until it was thawed.
        """
        found = []
        for process in running_as("compute", self.processes()):
            with suppress(psutil.NoSuchProcess):
                found += [process] * (process.num_threads() > 1)
        return found

    def ask(self, method, path, **request):
        """As a good client does: the same request again, until the service is there to answer it."""
        headers = {"Idempotency-Key": secrets.token_hex(8)} if method == "POST" else {}

        def answer():
            with suppress(httpx.TransportError):
                response = self.client.request(method, path, headers=headers, **request)
                assert response.status_code != 500, response.text
                if response.status_code != 503:
                    return response
                assert int(response.headers["Retry-After"]) >= 1
            return None

        return until(answer, PATIENCE, pause=0.1)

    def upload(self, table):
        return self.ask("POST", "/v1/datasets", content=table).raise_for_status().json()["id"]

    def dataset_of(self, work):
        """One that all jobs on that table share."""
        if work.table not in self._datasets:
            self._datasets[work.table] = self.upload(work.table)
        return self._datasets[work.table]

    def submit(self, work, dataset_id=None):
        answer = self.ask("POST", work.route, json={"dataset_id": dataset_id or self.dataset_of(work), **work.spec})
        assert answer.status_code == 202, answer.text
        self.accepted[answer.json()["id"]] = work
        return answer.json()["id"]

    def cancel(self, job_id):
        return self.ask("POST", f"/v1/jobs/{job_id}/cancel").raise_for_status().json()

    def delete_with_dataset(self, job_id):
        dataset_id = self.row(job_id).dataset_id
        self.deleted.add(job_id)
        self.ask("DELETE", f"/v1/datasets/{dataset_id}?cascade=true").raise_for_status()

    def row(self, job_id):
        return self.store.database.rows(select(jobs).where(jobs.c.id == job_id))[0]

    def row_when(self, job_id, condition):
        return until(lambda: condition(row := self.row(job_id)) and row, PATIENCE)

    def ended(self, job_id):
        """The job as the API shows it, once it has ended."""

        def job_if_ended():
            job = self.ask("GET", f"/v1/jobs/{job_id}?wait=10").raise_for_status().json()
            return job["state"] in ENDED and job

        return until(job_if_ended, PATIENCE)

    def succeeds(self, job_id):
        job = self.ended(job_id)
        assert job["state"] == "succeeded", job["error"]
        return job

    def orphans(self):
        """The bundles, and so the chunks, that belong to no dataset, tree or result."""
        owners = [table for table in metadata.sorted_tables if "serial" in table.c]
        query = select(bundles.c.id, bundles.c.state).where(*(bundles.c.id.not_in(select(t.c.id)) for t in owners))
        return self.store.database.rows(query)

    def audit(self):
        """Each accepted job must have ended once, with the library's result or a clear error, and no other exist."""
        ended = {job_id: self.ended(job_id) for job_id in self.accepted.keys() - self.deleted - self._audited}
        self._audited |= ended.keys()
        history, rows = read_history(self.store.database), self.store.database.rows
        for job_id, changes in history.items():
            assert not any(change.old in ENDED for change in changes), f"{job_id} went on after its end: {changes}"
        for job_id, job in ended.items():
            assert [change.new for change in history[job_id] if change.new in ENDED] == [job["state"]]
            self._check_outcome(job)
        stored = {row.id for row in rows(select(jobs.c.id).where(jobs.c.parent_id.is_(None)))}
        assert stored == self.accepted.keys() - self.deleted
        assert rows(select(func.count()).where(jobs.c.state.not_in(ENDED)))[0][0] == 0

    def _check_outcome(self, job):
        made = self.store.database.rows(select(clusterings.c.id).where(clusterings.c.job_id == job["id"]))
        results = sorted(self._whole_result(row.id) for row in made)
        assert results == (self.accepted[job["id"]].labels if job["state"] == "succeeded" else []), job
        if job["state"] == "failed":
            assert job["error"]["title"] not in ("", "Internal error") and job["error"]["detail"], job

    def _whole_result(self, clustering_id):
        """Its labels, after a look at its other parts."""
        clustering = self.store.clusterings.get(clustering_id)
        labels = self.ask("GET", f"/v1/clusterings/{clustering_id}/labels").raise_for_status().json()["labels"]
        assert self.store.clusterings.names(clustering_id).keys() >= set(labels) - {-1}
        if clustering.tree_id is not None:
            assert len(self.store.trees.load(clustering.tree_id).leaf_of_row) == len(labels)
        return labels

    def wait_for_the_collector(self):
        until(lambda: not self.orphans(), PATIENCE, pause=0.2)


class EmbeddedRig(Rig):
    """`dendrum serve`."""

    def _start_servers(self):
        self.data = self.disk.folder / "data"
        return embedded_urls(self.data)["database_url"]

    def _start_roles(self):
        self.serve = self.run("serve", "--port", self.port, "--data-dir", self.data)

    def kill_serve(self):
        """Only `serve` itself gets the signal. When all its processes have gone, another starts."""
        self.serve.stop(signal.SIGKILL, seconds=PATIENCE)
        self._start_roles()

    def role(self, name):
        return running_as(name, psutil.Process(self.serve.process.pid).children())[0]

    def full_disk(self):
        return self.disk.full(self.processes)


class ProductionRig(Rig):
    """An API and one worker to begin with, on their own PostgreSQL and Redis."""

    def audit(self):
        # A full disk may end PostgreSQL a moment after it has room again.
        self.postgresql.start()
        super().audit()

    def _start_servers(self):
        self.postgresql = PostgreSQL(self.disk.folder / "postgresql", self.folder / "postgresql.log")
        self.redis = Redis(self.folder, self.folder / "redis.log")
        for server in (self.postgresql, self.redis):
            self.callback(server.kill)
            server.start()
        self.settings |= {"database_url": self.postgresql.url, "broker_url": self.redis.url}
        return self.postgresql.url

    def _start_roles(self):
        self.api, self.workers = self.run("api", "--port", self.port), []
        self.start_worker()

    def start_worker(self, **settings):
        self.workers.append(self.run("worker", **settings))
        return self.workers[-1]

    def stop_worker(self, worker, how):
        """Only the supervisor gets the signal. Returns its exit status, when all its processes have gone."""
        self.workers.remove(worker)
        return worker.stop(how, seconds=PATIENCE)

    def kill_api(self):
        """And start another."""
        family = self.api.family()
        send(family, signal.SIGKILL)
        self.api.process.wait()
        until(lambda: not alive(family))
        self.api = self.run("api", "--port", self.port)

    def full_disk(self):
        with ExitStack() as stack:
            # With no room for its log, PostgreSQL ends.
            stack.callback(self.postgresql.start)
            stack.enter_context(self.disk.full(self.postgresql.family))
            return stack.pop_all()
