"""The phases of a job: how long each took, and its stretch of the progress bar."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise

from dendrum.runtime import progress


def spans(weights: Sequence[float]) -> list[tuple[float, float]]:
    """The bar from 0 to 1, divided in these proportions."""
    stops = list(accumulate(weights))
    return list(pairwise([0.0, *(stop / stops[-1] for stop in stops)]))


@contextmanager
def timed(timings: dict[str, float], phase: str, start: float, stop: float) -> Iterator[None]:
    """Run the block within its span, and add its seconds to those of the phase."""
    started = time.perf_counter()
    with progress.part(start, stop, phase):
        yield
    timings[phase] = timings.get(phase, 0.0) + time.perf_counter() - started
