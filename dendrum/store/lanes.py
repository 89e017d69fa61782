"""The two lanes, and the memory that keeps the short one open. The API and the workers must agree on it."""

from typing import Literal, TypeAlias, get_args

Lane: TypeAlias = Literal["short", "long"]
LANES = get_args(Lane)

#: The share of a worker's memory that long jobs may take, alone or together.
_LONG_SHARE = 0.9


def room_for_long_jobs(worker_bytes: int) -> int:
    """It bounds any one job, since a short one that overruns becomes a long one."""
    return round(worker_bytes * _LONG_SHARE)


def too_large(needed: int, worker_bytes: int) -> str:
    """Why a job cannot run, and what would work."""
    # One per cent more, so that the size is enough after it is rounded.
    enough = 1.01 * needed / _LONG_SHARE
    return (
        f"This job needs about {_size(needed)} of memory, and the largest worker can give one job "
        f"{_size(room_for_long_jobs(worker_bytes))}. Start a worker with {_size(enough)} for its jobs, or use fewer "
        "rows or columns, or an algorithm or linkage that needs less (?dry_run=true gives the cost)."
    )


def _size(count: float) -> str:
    return f"{count / 1e9:,.2f} GB" if count >= 999.5e6 else f"{count / 1e6:.3g} MB"
