"""What all the runs come to, as Markdown."""

from collections import Counter
from collections.abc import Iterable, Iterator
from statistics import median
from typing import NamedTuple

from benchmarks.harness import as_row, as_time
from benchmarks.wide.interfaces import Timing
from benchmarks.wide.works import ALL_TABLES

#: Below this, a time says more about the machine than about the work, its growth or its forecast.
_NOTICEABLE_SECONDS = 0.5
_WORST = 5
FIRST_JOB, FIRST_PLOT = "first job after a start", "first plot after a start"


class Run(NamedTuple):
    part: str
    work: str
    table: str
    rows: int
    timing: Timing

    @property
    def name(self) -> str:
        return f"{self.work}, {self.rows:,} rows of {self.table}"

    def __str__(self) -> str:
        timing = self.timing
        said = [as_time(timing.seconds) if timing.seconds else ""]
        if timing.peer_seconds:
            said.append(f"{timing.peer}: {as_time(timing.peer_seconds)}")
        if timing.forecast_seconds:
            said.append(f"forecast {as_time(timing.forecast_seconds)}, {timing.forecast_megabytes:,.0f} MB")
        if timing.megabytes:
            said.append(f"peak {timing.megabytes:,.0f} MB")
        return as_row([self.part, self.name, *filter(None, [*said, timing.remark])])


def summary(runs: list[Run]) -> str:
    timed = [run for run in runs if run.timing.seconds]
    library = {(run.work, run.table, run.rows): run for run in timed if run.part == "library"}
    rows = [
        *_gaps([run for run in timed if run.timing.peer_seconds]),
        *_library(library),
        *_overheads([run for run in timed if run.part in ("http", "cli")], library),
        *_forecasts([run for run in library.values() if run.timing.forecast_seconds]),
        *_missing(runs),
    ]
    return "\n".join(["| | |", "|---|---|", *(as_row(list(row)) for row in rows)])


def _worst(figures: Iterable[tuple[float, str]], form: str = "{:.1f}x") -> str:
    """The greatest figures, each with what it is of."""
    worst = sorted(figures, reverse=True)[:_WORST]
    return "; ".join(f"{name}: {form.format(figure)}" for figure, name in worst) or "None"


def _gaps(runs: list[Run]) -> Iterator[tuple[str, str]]:
    if runs:
        ratios = [run.timing.peer_seconds / run.timing.seconds for run in runs]
        twice, under = sum(ratio >= 2 for ratio in ratios), sum(ratio < 1 for ratio in ratios)
        said = f"{median(ratios):.1f}x at the median of {len(runs)} pairs: {twice} at 2x or more, {under} under 1x"
        yield "The peer's time over ours", said
        slower = [
            (1 / ratio, f"{run.name} ({as_time(run.timing.seconds)})")
            for ratio, run in zip(ratios, runs, strict=True)
            if ratio < 1
        ]
        yield "Slowest beside the peer", _worst(slower)


def _library(runs: dict[tuple[str, str, int], Run]) -> Iterator[tuple[str, str]]:
    growths = [
        (large.timing.seconds / run.timing.seconds, large)
        for (work, table, rows), run in runs.items()
        if rows == ALL_TABLES[table].usual_rows and (large := runs.get((work, table, 10 * rows)))
    ]
    if growths:
        worst = _worst((growth, run.name) for growth, run in growths if run.timing.seconds > _NOTICEABLE_SECONDS)
        yield "Growth for ten times the rows", f"{median(one for one, _ in growths):.1f}x at the median. {worst}"
    small_jobs = [run for run in runs.values() if run.rows == 200 and run.timing.phases]
    others = [run for run in runs.values() if not run.timing.phases]
    for title, chosen in (("Slowest jobs of 200 rows", small_jobs), ("Slowest plots and exports", others)):
        if chosen:
            yield title, _worst(((run.timing.seconds, run.name) for run in chosen), "{:.2f} s")


def _overheads(runs: list[Run], library: dict[tuple[str, str, int], Run]) -> Iterator[tuple[str, str]]:
    for part, title in (("http", "HTTP"), ("cli", "The command")):
        added = [
            (run.timing.seconds - same.timing.seconds, run.name)
            for run in runs
            if run.part == part and (same := library.get((run.work, run.table, run.rows)))
        ]
        if added:
            usual = median(seconds for seconds, _ in added)
            yield f"{title} adds to the library", f"{usual:.2f} s at the median. {_worst(added, '{:.2f} s')}"
    for run in runs:
        if run.work in (FIRST_JOB, FIRST_PLOT):
            yield f"The {run.work}", as_time(run.timing.seconds)


def _forecasts(jobs: list[Run]) -> Iterator[tuple[str, str]]:
    if not jobs:
        return
    memory = [(job.timing.megabytes / job.timing.forecast_megabytes, job.name) for job in jobs]
    yield "Peak memory over its forecast", _worst(one for one in memory if one[0] > 1)
    ratios = [
        (job.timing.seconds / job.timing.forecast_seconds, job.name)
        for job in jobs
        if max(job.timing.seconds, job.timing.forecast_seconds) > _NOTICEABLE_SECONDS
    ]
    within = sum(1 / 3 <= ratio <= 3 for ratio, _ in ratios)
    yield "Time forecast within 3x", f"{within} of the {len(ratios)} jobs where either is over {_NOTICEABLE_SECONDS} s"
    yield "Forecast too low", _worst(one for one in ratios if one[0] > 3)
    yield "Forecast too high", _worst((1 / ratio, name) for ratio, name in ratios if ratio < 1 / 3)


def _missing(runs: list[Run]) -> Iterator[tuple[str, str]]:
    counts = Counter(run.part for run in runs if run.timing.seconds)
    yield "Timed", ", ".join(f"{count} in {part}" for part, count in counts.items())
    for remark in dict.fromkeys(run.timing.remark for run in runs if run.timing.remark):
        works = Counter(run.work for run in runs if run.timing.remark == remark)
        yield remark, f"{works.total()}: " + ", ".join(f"{work} ({count})" for work, count in works.most_common())
