"""Control groups as Linux, Docker and systemd lay them out."""

import os

import pytest

from dendrum import InputError
from dendrum.runtime.allowance import usable_cores
from dendrum.runtime.threads import thread_count
from dendrum_worker.machine import PROCESS_BYTES, memory_for_jobs

GIB = 2**30
UNLIMITED_IN_V1 = 9223372036854771712

LAYOUTS = {
    "v2, in a container": ("0::/", {"memory.max": GIB, "cpu.max": "50000 100000"}),
    "v2, under a limited slice": (
        "0::/a.slice/b.service",
        {
            "a.slice/memory.max": GIB,
            "a.slice/b.service/memory.max": "max",
            "a.slice/cpu.max": "max 100000",
            "a.slice/b.service/cpu.max": "100000 100000",
        },
    ),
    "v1, in a container": (
        "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/",
        {"memory/memory.limit_in_bytes": GIB, "cpu/cpu.cfs_quota_us": 100000, "cpu/cpu.cfs_period_us": 100000},
    ),
    "v1, on the host": (
        "4:memory:/jobs\n2:cpu:/jobs",
        {
            "memory/memory.limit_in_bytes": UNLIMITED_IN_V1,
            "memory/jobs/memory.limit_in_bytes": GIB,
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100000,
            "cpu/jobs/cpu.cfs_quota_us": 1000,
            "cpu/jobs/cpu.cfs_period_us": 100000,
        },
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_container_s_limits_hold(tmp_path, layout):
    groups, limits = LAYOUTS[layout]
    files = {"proc/self/cgroup": groups} | {f"sys/fs/cgroup/{name}": value for name, value in limits.items()}
    for name, value in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{value}\n")
    assert memory_for_jobs(2, tmp_path) == GIB - 2 * PROCESS_BYTES
    assert usable_cores(tmp_path) == 1


def test_without_control_groups_the_machine_is_the_limit(tmp_path):
    assert memory_for_jobs(0, tmp_path) == os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def test_a_mistyped_number_of_threads_is_named(monkeypatch):
    monkeypatch.setenv("DENDRUM_THREADS", "all")
    with pytest.raises(InputError, match="DENDRUM_THREADS"):
        thread_count()
