"""python -m benchmarks.wide [library] [peers] [http] [cli] [--only PATTERN] [--longest SECONDS] [--save FILE]

The library takes each work on each of its tables at 200 rows, at the usual size and at ten times that. A peer takes
each of them at one size. HTTP takes each work at each size, and the command each work once, with the tables in turn.
Runs are printed to standard error as they end, and then a summary to standard output.
"""

import argparse
import json
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

import dendrum
from benchmarks.harness import PeerAbsentError
from benchmarks.suites.jobs import until_idle
from benchmarks.wide import peers
from benchmarks.wide.interfaces import Served, Timing, forecast, through_command, through_library, warm_library
from benchmarks.wide.isolation import PATIENCE_SECONDS, Isolated
from benchmarks.wide.summary import FIRST_JOB, FIRST_PLOT, Run, summary
from benchmarks.wide.works import ALL_TABLES, Work, works
from dendrum.warmup import fill_cache
from tests.support.stacks import Embedded

Runner = Callable[[str, int, Work], Timing]
#: fast_hdbscan takes over a minute the first time that it is used.
_SECONDS_TO_COMPILE = 300


def _attempt(run: Runner, table: str, rows: int, work: Work, longest: float) -> Timing:
    try:
        expected = forecast(table, rows, work)
        if expected.forecast_seconds > longest:
            return expected._replace(remark=f"Skipped, with a forecast of over {longest:g} s")
        return run(table, rows, work)
    except dendrum.InputError as refusal:
        print(refusal, file=sys.stderr)
        return Timing(remark="Refused")
    except Exception:
        traceback.print_exc()
        return Timing(remark="FAILED")


def _by_table(chosen: list[Work]) -> Iterator[tuple[str, Work]]:
    """Table by table, so that each is made once."""
    return ((table, work) for table in ALL_TABLES for work in chosen if table in work.tables)


def _library(chosen: list[Work], longest: float) -> Iterator[Run]:
    with closing(Isolated(warm_library)) as isolated:
        run = partial(isolated, through_library)
        for table, work in _by_table(chosen):
            for rows in ALL_TABLES[table].sizes:
                yield Run("library", work.name, table, rows, _attempt(run, table, rows, work, longest))


def _peers(chosen: list[Work], longest: float) -> Iterator[Run]:
    def run(table: str, rows: int, work: Work) -> Timing:
        ours = Timing(peer=peers.PEERS[work.name].name)
        try:
            isolated(peers.warm, work, seconds=_SECONDS_TO_COMPILE)
            ours = ours._replace(seconds=isolated(peers.our_seconds, table, rows, work))
            return ours._replace(peer_seconds=isolated(peers.peer_seconds, table, rows, work, seconds=longest))
        except TimeoutError:
            return ours._replace(remark=f"The peer was stopped after {longest:g} s" if ours.seconds else "FAILED")
        except (ImportError, PeerAbsentError):
            return ours._replace(remark="The peer is not installed")
        except Exception:
            traceback.print_exc()
            return ours._replace(remark="The peer failed" if ours.seconds else "FAILED")

    with closing(Isolated()) as isolated:
        for table, work in _by_table([work for work in chosen if work.name in peers.PEERS]):
            rows = peers.PEERS[work.name].rows * ALL_TABLES[table].usual_rows // 10_000
            yield Run("peers", work.name, table, rows, _attempt(run, table, rows, work, PATIENCE_SECONDS))


def _in_turn(part: str, run: Runner, work: Work, size: int, turn: int, longest: float) -> Run:
    """On the table whose turn it is, or on the next whose job is forecast to take half the longest time."""
    for step in range(len(work.tables)):
        table = work.tables[(turn + step) % len(work.tables)]
        rows = ALL_TABLES[table].sizes[size]
        if not (timing := _attempt(run, table, rows, work, longest / 2)).remark.startswith("Skipped"):
            break
    return Run(part, work.name, table, rows, timing)


def _http(chosen: list[Work], longest: float) -> Iterator[Run]:
    fill_cache()
    with tempfile.TemporaryDirectory() as folder, Embedded(Path(folder)) as stack:
        run = Served(stack)
        for name, fetch in ((FIRST_JOB, None), (FIRST_PLOT, "plots/scatter")):
            yield _in_turn("http", run, Work(name, {"algorithm": {"name": "agnes"}}, ("mixed",), fetch), 0, 0, longest)
        until_idle(stack)
        for size in range(3):
            for turn, work in enumerate(chosen, size):
                yield _in_turn("http", run, work, size, turn, longest)


def _cli(chosen: list[Work], longest: float) -> Iterator[Run]:
    fill_cache()
    with tempfile.TemporaryDirectory() as folder:
        # The command has plots only in its report.
        for turn, work in enumerate(work for work in chosen if not work.name.startswith("plot")):
            yield _in_turn("cli", partial(through_command, Path(folder)), work, turn % 3, turn, longest)


_PARTS = {"library": _library, "peers": _peers, "http": _http, "cli": _cli}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wide", description="Time whole jobs on awkward tables.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(_PARTS)}; by default all")
    parser.add_argument("--only", default="", help="a regular expression on 'work, table'")
    parser.add_argument(
        "--longest", type=float, default=3, help="skip a job whose forecast is more seconds, and stop a peer after them"
    )
    parser.add_argument("--save", type=argparse.FileType("w", 1), help="a file for all figures, as JSON lines")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(_PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    chosen = [
        replace(work, tables=tables)
        for work in works()
        if (tables := tuple(table for table in work.tables if re.search(arguments.only, f"{work.name}, {table}")))
    ]

    # So that the processes that it started end too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runs = []
    for part in arguments.parts or _PARTS:
        start = time.perf_counter()
        for run in _PARTS[part](chosen, arguments.longest):
            runs.append(run)
            print(run, file=sys.stderr)
            if arguments.save:
                print(json.dumps(run._asdict() | {"timing": run.timing._asdict()}), file=arguments.save)
        print(f"The part {part} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)
    print(summary(runs))
    return int(any(run.timing.remark == "FAILED" for run in runs))


if __name__ == "__main__":
    sys.exit(main())
