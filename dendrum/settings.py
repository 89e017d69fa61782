"""What an operator can set for the API and the workers, through DENDRUM_* environment variables."""

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from dendrum.errors import InputError

ANY_ORIGIN = "*"
#: In the folder of `dendrum serve`.
DATABASE_FILE = "dendrum.db"


@dataclass(frozen=True)
class Settings:
    """Each field is read from the variable of its name: `lease_seconds` from DENDRUM_LEASE_SECONDS."""

    database_url: str = ""
    broker_url: str = ""
    #: How many long jobs a worker runs at once. It has one more slot, which only short jobs may take.
    worker_slots: int = 1
    #: The memory that a worker's jobs may need together. 0 stands for all that the machine or container has.
    worker_memory_bytes: int = 0
    #: A job whose worker has been silent for this long goes back to the queue.
    lease_seconds: float = 15.0
    #: A job fails when this many attempts have died.
    max_attempts: int = 3
    #: A job that is forecast to take at most this long is a short one.
    short_job_seconds: float = 5.0
    #: A job fails when one attempt has run for this long.
    job_time_limit_seconds: float = 86_400.0
    #: How long a worker that is told to stop lets its jobs go on, before it hands them back.
    drain_seconds: float = 86_400.0
    #: How often a worker looks for jobs whose wake-up was lost.
    poll_seconds: float = 0.5
    #: A worker that left this recently is expected back, so jobs that only it can hold are accepted, and wait.
    worker_absence_seconds: float = 600.0
    #: A job is shared out among child jobs only where each would work for at least this long.
    child_job_seconds: float = 2.0
    #: The largest file that the API takes.
    max_upload_bytes: int = 20 * 2**30
    #: What a file may unpack to, in bytes and in times its own size.
    max_unpacked_bytes: int = 64 * 2**30
    max_unpack_ratio: int = 300
    #: The same for a workbook, which is held in memory while it is read.
    max_workbook_bytes: int = 2**30
    max_rows: int = 200_000_000
    max_columns: int = 100_000
    max_cell_bytes: int = 2**20
    #: How deep one value of a JSON table may be nested.
    max_json_depth: int = 32
    #: The most cells that are in memory at once where a file cannot stream: a sheet, or pairs of basket and item.
    max_held_cells: int = 100_000_000
    #: The memory in which each API process keeps the trees that it has read.
    tree_cache_bytes: int = 512 * 2**20
    #: The same for the clusterings that it assigns rows to. A larger one takes new rows only as a job.
    assign_cache_bytes: int = 2**30
    #: The same for finished plots, and for what they are drawn from.
    plot_cache_bytes: int = 320 * 2**20
    #: The origins whose pages may call the API, parted by commas.
    cors_origins: str = ""
    #: For one workspace: its queued and running jobs, and the bytes of its tables and results.
    max_unfinished_jobs: int = 10_000
    max_stored_bytes: int = 2**40
    #: For one key, in each API process: all requests, and those that change something.
    requests_per_minute: int = 120_000
    writes_per_minute: int = 12_000
    #: For one address, in each API process.
    wrong_keys_per_minute: int = 300
    #: For one workspace, in each API process: how many uploads run at once; likewise exports, and plots.
    transfers_at_once: int = 4
    #: A dataset and all that was made from it are deleted so long after its last job or use. 0 stands for never.
    expire_after_days: float = 0.0

    def __post_init__(self) -> None:
        for origin in self.origins - {ANY_ORIGIN}:
            if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[a-z0-9_.:\[\]-]+", origin):
                raise InputError(f"DENDRUM_CORS_ORIGINS takes origins such as https://app.example, not {origin!r}.")

    @property
    def origins(self) -> frozenset[str]:
        """Those of `cors_origins`, as a browser spells them."""
        given = self.cors_origins.lower().replace(",", " ").split()
        return frozenset(re.sub(r"^(https://.*):443$|^(http://.*):80$", r"\1\2", text.rstrip("/")) for text in given)

    @property
    def cache_bytes(self) -> dict[str, int]:
        """The size of each of an API process's caches, by its field."""
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name.endswith("_cache_bytes")}

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ, defaults: Mapping[str, Any] = {}) -> Self:
        given = {field: environment.get(_variable(field.name), "").strip() for field in fields(cls)}
        parsed = {field.name: _parse(field.name, text, field.default) for field, text in given.items() if text}
        return cls(**{**defaults, **parsed})

    def to_environment(self) -> dict[str, str]:
        """The variables that give a child process these settings."""
        return {_variable(field.name): str(getattr(self, field.name)) for field in fields(self)}


def embedded_urls(data_dir: Path) -> dict[str, str]:
    """`database_url` and `broker_url` for a stack that keeps everything in one folder."""
    folder = data_dir.resolve()
    return {
        "database_url": sqlite_url(folder / DATABASE_FILE),
        "broker_url": (folder / "broker").as_uri().replace("file://", "filesystem://", 1),
    }


def sqlite_url(file: Path) -> str:
    return file.resolve().as_uri().replace("file://", "sqlite:///", 1)


def _variable(name: str) -> str:
    return f"DENDRUM_{name.upper()}"


def _parse(name: str, text: str, default: Any) -> Any:
    if isinstance(default, str):
        return text
    try:
        value = type(default)(text)
    except ValueError:
        value = math.nan
    if not (0 < value < math.inf or value == default):
        kind = "whole number" if isinstance(default, int) else "number"
        raise InputError(f"{_variable(name)} must be a {kind} above 0, not {text!r}.")
    return value
