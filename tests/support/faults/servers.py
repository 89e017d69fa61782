"""A PostgreSQL, a Redis and a disk of one's own, which may be killed, frozen and filled."""

import errno
import os
import pwd
import random
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import psycopg
import redis

from tests.support.shared import missing
from tests.support.stacks import until

#: A tmpfs takes only the memory that its files need.
_ROOMY_BYTES = 8 * 2**30


def free_port():
    """Below the ports that the system hands out, so that nothing takes it while its server is down."""
    while True:
        port = random.SystemRandom().randrange(20_000, 30_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


@contextmanager
def frozen(processes):
    send(processes, signal.SIGSTOP)
    try:
        yield
    finally:
        send(processes, signal.SIGCONT)


class Disk:
    """A tmpfs where mounting is allowed, and else a folder.

    It is small only while it is to be full. PostgreSQL does not start on a disk that a long run has filled by itself.
    """

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="dendrum-faults-"))
        mount = ["mount", "-t", "tmpfs", "-o", f"size={_ROOMY_BYTES}", "tmpfs", self.folder]
        self.mounted = subprocess.run(mount, capture_output=True).returncode == 0
        self.folder.chmod(0o755)

    def remove(self):
        if self.mounted:
            subprocess.run(["umount", "--lazy", self.folder], check=True)
        shutil.rmtree(self.folder)

    @contextmanager
    def full(self, writers, leaving=0):
        """Without a tmpfs, the processes that `writers()` gives get a limit on the size of files."""
        if self.mounted:
            self._fill(leaving)
        else:
            _limit_files(writers(), 2**20)
        try:
            yield
        finally:
            if self.mounted:
                (self.folder / "ballast").unlink()
                self._resize(_ROOMY_BYTES)
            else:
                _limit_files(writers(), "unlimited")

    def _resize(self, size):
        subprocess.run(["mount", "-o", f"remount,size={size}", self.folder], check=True)

    def _fill(self, leaving):
        self._resize(shutil.disk_usage(self.folder).used + leaving + 64 * 2**20)
        with (self.folder / "ballast").open("wb", buffering=0) as ballast:
            try:
                while True:
                    ballast.write(bytes(2**22))
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            ballast.truncate(ballast.tell() - leaving)


def _limit_files(processes, size):
    """As each process's own user, since root in a container may not set another's limits."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            owner = {"user": process.uids().real, "group": process.gids().real}
            subprocess.run(["prlimit", f"--fsize={size}:", f"--pid={process.pid}"], capture_output=True, **owner)


class _Server:
    CRASH = signal.SIGKILL

    def __init__(self, command, log, **options):
        self._command, self._log, self._options = list(map(str, command)), log, options
        self._process = None

    def answers(self):
        raise NotImplementedError

    def start(self):
        """Return when it answers. If it is running already, that is all."""

        def is_up():
            # PostgreSQL does not start while a process of its last life is still ending.
            if self._process is None or self._process.poll() is not None:
                with self._log.open("ab") as log:
                    self._process = subprocess.Popen(self._command, stdout=log, stderr=log, **self._options)
            return self.answers()

        try:
            until(is_up, pause=0.1)
        except AssertionError:
            raise AssertionError(f"It did not start. Its log ends:\n{self._log.read_text()[-2000:]}") from None

    def family(self):
        if self._process is None or self._process.poll() is not None:
            return []
        root = psutil.Process(self._process.pid)
        return [root, *root.children()]

    def kill(self):
        """For good. PostgreSQL removes its shared memory only if it gets a moment to."""
        family = self.family()
        with suppress(subprocess.TimeoutExpired):
            self.stop(self.CRASH, seconds=5)
        send(family, signal.SIGKILL)

    def stop(self, how, seconds=60):
        if family := self.family():
            send(family, signal.SIGCONT)
            self._process.send_signal(how)
            self._process.wait(seconds)


class PostgreSQL(_Server):
    #: The signals for a shutdown, and for an end as in a crash, after which it must recover.
    SHUT_DOWN, CRASH = signal.SIGINT, signal.SIGQUIT

    def __init__(self, folder, log):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = shutil.which("initdb") or (installed and installed[-1])
        if not initdb:
            missing("PostgreSQL's programs are absent: put initdb on PATH")
        folder.mkdir(mode=0o700)
        owner = {}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            owner = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
        port, user = free_port(), f"faults_{secrets.token_hex(4)}"
        create = [initdb, "--no-sync", "--auth=trust", "--no-locale", "-E", "UTF8", "-U", user, folder]
        subprocess.run(create, check=True, capture_output=True, cwd=folder, **owner)
        self.url = f"postgresql://{user}@127.0.0.1:{port}/postgres"
        options = ["-p", port, "-h", "127.0.0.1", "-k", "", "-c", "max_wal_size=64MB", "-c", "min_wal_size=32MB"]
        super().__init__(
            [Path(initdb).resolve().with_name("postgres"), "-D", folder, *options], log, cwd=folder, **owner
        )

    def connect(self):
        return psycopg.connect(self.url, connect_timeout=10)

    def answers(self):
        with suppress(psycopg.OperationalError), self.connect():
            return True
        return False


class Redis(_Server):
    def __init__(self, folder, log):
        if not shutil.which("redis-server"):
            missing("redis-server is absent")
        # With the password, no command can reach another server by mistake.
        port, password = free_port(), secrets.token_hex(8)
        self.url = f"redis://:{password}@127.0.0.1:{port}/0"
        options = ["--port", port, "--bind", "127.0.0.1", "--save", "", "--requirepass", password]
        super().__init__(["redis-server", *options], log, cwd=folder)

    def answers(self):
        with suppress(redis.RedisError), redis.Redis.from_url(self.url, retry=None) as server:
            return server.ping()
        return False

    def pushes(self):
        """How many messages have been sent since it started."""
        with redis.Redis.from_url(self.url) as server:
            return server.info("commandstats").get("cmdstat_lpush", {"calls": 0})["calls"]

    def flush(self):
        with redis.Redis.from_url(self.url) as server:
            server.flushall()
