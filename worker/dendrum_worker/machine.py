"""What the machine, or the container, lets a worker use."""

import os
import socket
from pathlib import Path

from dendrum.runtime.allowance import memory_limits, numbers_in
from dendrum.store.columns import digest

#: A compute subprocess with its libraries and kernels loaded, and its share of the supervisor. No forecast counts it.
PROCESS_BYTES = 300 * 2**20

_ROOT = Path("/")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
MACHINE_BYTES = _PAGE_BYTES * os.sysconf("SC_PHYS_PAGES")


def machine_id() -> str:
    """The same for all workers under one kernel, even in containers, which each have a host name of their own."""
    boot_id = Path("/proc/sys/kernel/random/boot_id")
    return digest(boot_id.read_text() if boot_id.exists() else socket.gethostname())


def memory_limit(root: Path = _ROOT) -> int:
    return min([MACHINE_BYTES, *memory_limits(root)])


def memory_for_jobs(processes: int, root: Path = _ROOT, *, reserved: int = 0) -> int:
    limit = memory_limit(root)
    # In a very small container the spare processes may never start, so they do not get all of it.
    return max(limit - reserved - processes * PROCESS_BYTES, limit // 4)


def private_bytes(pid: int) -> int:
    """The memory that a process holds and no file backs. 0 where the system does not say."""
    match numbers_in(Path(f"/proc/{pid}/statm")):
        case [_, resident, shared, *_]:
            return (resident - shared) * _PAGE_BYTES
    return 0
