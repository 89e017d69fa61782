"""A production stack whose processes share no folder, as on different hosts."""

import subprocess
from contextlib import chdir

from dendrum.store import Store
from tests.support.stacks import DENDRUM, Command, Production, clean_environment, ended, until


class Hosts(Production):
    """Each process has its own working folder and TMPDIR. Only the cache of compiled kernels is common."""

    def __init__(self, folder, workers, environment, **urls):
        super().__init__(folder, **urls)
        self.environment |= environment
        self.store, self._workers = Store(urls["database_url"]), workers

    def launch(self):
        subprocess.run([*DENDRUM, "migrate"], env=clean_environment() | self.environment, check=True)
        workers = [self._on_own_host(f"worker-{number}", "worker") for number in range(self._workers)]
        return [self._on_own_host("api", "api", "--port", 0), *workers]

    def start(self):
        super().start()
        until(lambda: len(self.store.workers.present()) == self._workers)

    def stop(self):
        self.store.close()
        super().stop()

    def _on_own_host(self, name, *arguments):
        host = self.folder / name
        host.mkdir()
        with chdir(host):
            return Command(arguments, self.folder / f"{name}.log", self.environment | {"TMPDIR": str(host)})

    def run(self, path, **body):
        """The job that a POST starts, once it has ended."""
        return self.ended(self.client.post(path, json=body).raise_for_status().json())

    def ended(self, job):
        return ended(self.client, job)
