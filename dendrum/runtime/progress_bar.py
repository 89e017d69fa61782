"""A job's progress, on a terminal."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from dendrum.runtime.progress import Listener

_PHASES = {
    "read": "Reading",
    "upload": "Uploading",
    "queued": "Queued",
    "load": "Preparing",
    "cluster": "Clustering",
    "evaluate": "Evaluating",
    "profile": "Naming",
    "store": "Storing",
    "write": "Writing",
}


@contextmanager
def progress_bar() -> Iterator[Listener | None]:
    """A bar on standard error that leaves no trace. None where that is no terminal, so that logs stay clean."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn("{task.description:<10}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=1.0)
        yield lambda phase, done: bar.update(task, description=_PHASES.get(phase, phase.capitalize()), completed=done)
