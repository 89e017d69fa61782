"""The cores and the memory that this process may use. A container sees all of its host's, whatever its limits."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from dendrum.errors import InputError

_ROOT = Path("/")


def default_threads() -> int:
    """DENDRUM_THREADS, or else the cores that this process may use."""
    given = os.environ.get("DENDRUM_THREADS")
    try:
        return max(1, int(given)) if given else usable_cores()
    except ValueError:
        raise InputError(f"DENDRUM_THREADS must be a whole number, not {given!r}.") from None


@cache
def usable_cores(root: Path = _ROOT) -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for group in _control_groups("cpu", root):
        match numbers_in(group / "cpu.max") or numbers_in(group / "cpu.cfs_quota_us", group / "cpu.cfs_period_us"):
            case [quota, period] if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def memory_limits(root: Path = _ROOT) -> list[int]:
    """In bytes, those of the control groups that this process is in."""
    files = ("memory.max", "memory.limit_in_bytes")
    return [limit for group in _control_groups("memory", root) for file in files for limit in numbers_in(group / file)]


def numbers_in(*files: Path) -> list[int]:
    """Empty where there is no limit: the file is then absent, or says "max"."""
    try:
        return [int(word) for file in files for word in file.read_text().split()]
    except (OSError, ValueError):
        return []


def _control_groups(controller: str, root: Path) -> Iterator[Path]:
    """The folders of this process's group and of those above it, whose limits all hold, in cgroup v1 and v2.

    A container may see its own group as the top folder, and then only that one exists.
    """
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                top, group = root / "sys/fs/cgroup" / (controller if controllers else ""), Path(path.lstrip("/"))
                yield from (top / folder for folder in (group, *group.parents))
