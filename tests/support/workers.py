"""Real worker processes on a fresh stack, without the API."""

import io
import os
import sys
from contextlib import suppress
from dataclasses import replace

import psutil

from dendrum.spec import load_spec
from dendrum.tables.reading import read_table
from dendrum_worker.queue import wake_up_sender
from tests.support.stacks import running_as, until
from tests.support.stores import new_job

_RUN_WORKER = """
import logging
from dendrum.settings import Settings
from dendrum_worker.worker import run_worker
logging.basicConfig(level="INFO")
run_worker(Settings.from_environment())
"""


class Worker(psutil.Popen):
    def __init__(self, settings, log=None):
        super().__init__([sys.executable, "-c", _RUN_WORKER], env=os.environ | settings.to_environment(), stderr=log)

    def compute_processes(self):
        """The first is that of the first slot, unless it has been replaced."""
        return sorted(running_as("compute", self.children()), key=lambda child: child.create_time())


class Fleet:
    def __init__(self, settings, store):
        self.settings, self.store = settings, store
        self.wake_up = wake_up_sender(settings.broker_url)
        self._workers = []

    def start_worker(self, log=None, **changes):
        self._workers.append(Worker(replace(self.settings, **changes), log))
        return self._workers[-1]

    def stop(self):
        for worker in self._workers:
            with suppress(psutil.NoSuchProcess):
                worker.kill()
            worker.wait()

    def upload(self, frame):
        return self.store.datasets.create(read_table(io.BytesIO(frame.write_csv().encode()), filename="table.csv"))

    def submit(self, dataset, spec, **fields):
        job = self.store.jobs.submit(new_job(dataset, spec=load_spec(spec), **fields))
        self.wake_up()
        return job.id

    def job_when(self, job_id, condition):
        return until(lambda: condition(job := self.store.jobs.get(job_id)) and job)

    def ended(self, job_id):
        return self.job_when(job_id, lambda job: job.ended)
