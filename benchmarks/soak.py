"""python -m benchmarks.soak [--seed 1] [--jobs 1000] [--faults 100]

Submit jobs to an API and two workers on their own PostgreSQL and Redis, do them harm meanwhile, and then check every
job as the tests in tests/faults do. The seed fixes the jobs and the order of the faults, though not where each lands.
"""

import argparse
import random
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from functools import partial
from pathlib import Path

from sqlalchemy import select

from dendrum.settings import Settings
from dendrum.store.models import jobs
from tests.support.faults import works
from tests.support.faults.history import ENDED, read_history, seconds_to_run_again
from tests.support.faults.rigs import PATIENCE, ProductionRig, running_as
from tests.support.faults.servers import PostgreSQL, frozen, send
from tests.support.stacks import until

GOAL_SECONDS = 30


class Soak:
    def __init__(self, rig, seed):
        self.rig, self.random = rig, random.Random(seed)
        tables = [works.blobs(rows, 3, seed) for rows in (200, 500, 1500)]
        algorithms = [{"name": "agnes", "linkage": linkage} for linkage in ("ward", "average", "single")] + ["kmeans"]
        self.small = [works.Clustering(table, {"algorithm": one, "k": 4}) for table in tables for one in algorithms]
        #: It runs for long enough to be hit.
        self.target = works.ward(works.blobs(20_000, 3, seed))
        self.slowest_503 = 0.0
        self._thaws = {}

    def plan(self, count):
        """The faults by name, in their order. Each comes about as often as its weight says, in a hundred."""
        faults = {
            "subprocess killed": (9, partial(self._signal_subprocesses, signal.SIGKILL)),
            "subprocess crashed": (6, partial(self._signal_subprocesses, signal.SIGSEGV)),
            "worker killed": (9, partial(self._replace_worker, signal.SIGKILL)),
            "worker drained": (3, partial(self._replace_worker, signal.SIGTERM)),
            "worker stopped at once": (3, partial(self._replace_worker, signal.SIGQUIT)),
            "worker frozen": (5, self._freeze_worker),
            "API killed": (9, self._kill_api),
            "Redis killed": (7, self._kill_redis),
            "Redis flushed": (7, lambda _: self.rig.redis.flush()),
            "Redis frozen": (6, self._freeze_redis),
            "PostgreSQL restarted": (6, partial(self._restart_postgresql, PostgreSQL.SHUT_DOWN)),
            "PostgreSQL crashed": (6, partial(self._restart_postgresql, PostgreSQL.CRASH)),
            "PostgreSQL frozen": (2, self._freeze_postgresql),
            "disk full": (4, self._fill_disk),
            "job cancelled": (10, self.rig.cancel),
            "dataset deleted": (8, self.rig.delete_with_dataset),
        }
        hundred = [(name, fault) for name, (weight, fault) in faults.items() for _ in range(weight)]
        return self.random.sample(hundred * -(-count // len(hundred)), count)

    def run(self, job_count, plan):
        rig = self.rig
        for number, (name, fault) in enumerate(plan, 1):
            while len(rig.accepted) < job_count * number // len(plan) - 1:
                rig.submit(works.sweep() if self.random.random() < 0.02 else self.random.choice(self.small))
            own_dataset = rig.upload(self.target.table) if name == "dataset deleted" else None
            # A job is handed back at its next heartbeat, and the usual target may have ended by then.
            work = works.large() if name == "worker stopped at once" else self.target
            job_id, delay = rig.submit(work, own_dataset), self.random.uniform(0, 0.15)
            until(lambda job_id=job_id: rig.ask("GET", f"/v1/jobs/{job_id}").json()["started_at"], PATIENCE)
            time.sleep(delay)
            fault(job_id)
            print(f"{number:4} {name}", file=sys.stderr, flush=True)
        for thaw in self._thaws.values():
            thaw.join()

    def _worker_of(self, job_id):
        """That which has the job, unless it is frozen already."""
        awake = until(lambda: [one for one in self.rig.workers if not self._is_frozen(one)], PATIENCE)
        return max(awake, key=lambda worker: job_id in worker.log.read_text())

    def _is_frozen(self, victim):
        return victim in self._thaws and self._thaws[victim].is_alive()

    def _freeze(self, victim, seconds):
        family = victim.family()
        send(family, signal.SIGSTOP)
        self._thaws[victim] = threading.Timer(seconds, send, [family, signal.SIGCONT])
        self._thaws[victim].start()

    def _signal_subprocesses(self, number, job_id):
        send(running_as("compute", self._worker_of(job_id).family()), number)

    def _replace_worker(self, how, job_id):
        self.rig.stop_worker(self._worker_of(job_id), how)
        self.rig.start_worker()

    def _freeze_worker(self, job_id):
        """One at a time: with no worker awake, no job could run again."""
        until(lambda: not any(map(self._is_frozen, self.rig.workers)), PATIENCE)
        self._freeze(self._worker_of(job_id), Settings.lease_seconds + 3)

    def _kill_api(self, _):
        self.rig.kill_api()

    def _kill_redis(self, _):
        self.rig.redis.stop(signal.SIGKILL)
        self.rig.redis.start()

    def _freeze_redis(self, _):
        until(lambda: not self._is_frozen(self.rig.redis))
        self._freeze(self.rig.redis, 4)

    def _restart_postgresql(self, how, job_id):
        self.rig.postgresql.stop(how)
        self._expect_503("GET", f"/v1/jobs/{job_id}")
        time.sleep(0.5)
        self.rig.postgresql.start()

    def _freeze_postgresql(self, job_id):
        with frozen(self.rig.postgresql.family()):
            self._expect_503("GET", f"/v1/jobs/{job_id}")

    def _fill_disk(self, _):
        with self.rig.full_disk():
            # A small table may still find room that a delete has left.
            until(lambda: self.rig.client.post("/v1/datasets", content=works.large().table).status_code == 503)
            time.sleep(1)

    def _expect_503(self, method, path):
        began = time.monotonic()
        answer = self.rig.client.request(method, path)
        self.slowest_503 = max(self.slowest_503, time.monotonic() - began)
        assert (answer.status_code, answer.headers["Retry-After"]) == (503, "1")


def restart_of_a_long_job(rig):
    """Kill the only worker in the middle of a long job, while another is queued that could take its slot."""
    while len(rig.workers) > 1:
        rig.stop_worker(rig.workers[0], signal.SIGTERM)
    first, second = rig.submit(works.endless()), rig.submit(works.endless())
    rig.row_when(first, lambda row: row.phase == "cluster")
    killed_at = time.monotonic()
    rig.stop_worker(rig.workers[0], signal.SIGKILL)
    rig.start_worker()
    rig.row_when(first, lambda row: (row.state, row.attempt) == ("running", 2))
    seconds = time.monotonic() - killed_at
    for job_id in (second, first):
        rig.cancel(job_id)
    return seconds


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.soak", description=__doc__.partition("\n\n")[2])
    for name, default in (("seed", 1), ("jobs", 1000), ("faults", 100)):
        parser.add_argument(f"--{name}", type=int, default=default)
    arguments, began = parser.parse_args(), time.monotonic()
    logs = Path(tempfile.mkdtemp(prefix="dendrum-soak-"))
    print(f"Logs are in {logs}.", file=sys.stderr)
    # The one setting that is not the default makes even small sweeps fan out.
    with ProductionRig(logs, child_job_seconds=1e-6, drain_seconds=Settings.drain_seconds) as rig:
        rig.start_worker()
        soak = Soak(rig, arguments.seed)
        plan = soak.plan(arguments.faults)
        soak.run(arguments.jobs, plan)
        rig.audit()
        rows = rig.store.database.rows(select(jobs.c["state", "error", "parent_id"]).where(jobs.c.state.in_(ENDED)))
        waits = sorted(wait for one in read_history(rig.store.database).values() for wait in seconds_to_run_again(one))
        handed_back = sum(command.log.read_text().count("A job was handed back.") for command in rig.commands)
        accepted, deleted = len(rig.accepted), len(rig.deleted)
        long_job = restart_of_a_long_job(rig)
        rig.wait_for_the_collector()

    endings = Counter(row.error["title"] if row.error else row.state for row in rows if row.parent_id is None)
    longest = max(waits, default=0.0)
    print(f"Faults: {_listed(Counter(name for name, _ in plan))}.")
    print(f"Jobs: {accepted} accepted: {_listed(endings + Counter(deleted=deleted))}.")
    print(f"Child jobs: {sum(row.parent_id is not None for row in rows)}. Jobs handed back: {handed_back}.")
    print("None was lost, doubled or stuck, each result is the library's, and no chunk is orphaned.")
    print(f"Interrupted attempts: {len(waits)}. The longest from a last heartbeat to the next start: {longest:.1f} s.")
    print(f"A long job ran again {long_job:.1f} s after its only worker was killed. The goal is {GOAL_SECONDS} s.")
    print(f"The slowest 503 took {soak.slowest_503:.1f} s. The whole run took {time.monotonic() - began:.0f} s.")
    return int(max(longest, long_job) > GOAL_SECONDS)


def _listed(counts):
    return ", ".join(f"{count} {name}" for name, count in counts.most_common())


if __name__ == "__main__":
    sys.exit(main())
