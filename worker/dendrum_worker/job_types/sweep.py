"""Cluster a dataset in many ways, and rank them. Children make the clusterings of some units each."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dendrum.runtime import progress
from dendrum.settings import Settings
from dendrum.store import Job, Store
from dendrum.store.sweeps import Held, SweepPart
from dendrum.sweeps import Sweep, SweepPlan, plan_sweep
from dendrum.sweeps.running import SweepRun
from dendrum.sweeps.units import Unit, seconds_to_run
from dendrum_worker.job_types.children import (
    MOST_CHILDREN,
    Children,
    Share,
    children_worth_having,
    problem_of,
    without_share,
)


def run(settings: Settings, store: Store, job: Job) -> Sweep[Any] | Children:
    source = store.datasets.source(job.dataset_id)
    planned = plan_sweep(source.summary, job.spec)
    sweep = SweepRun(source, planned)
    if children := store.parts.children(job.id):
        return _join(store, job, planned, sweep, children)
    # An attempt that died may have been crashed by one candidate, which must not take the others with it.
    count = (
        MOST_CHILDREN
        if job.attempt > 1
        else children_worth_having(store, settings, planned.cost.seconds, planned.to_begin)
    )
    shares = _dealt(planned, count)
    return _children(job, planned, shares) if len(shares) > 1 or job.attempt > 1 else sweep.whole()


def run_part(store: Store, job: Job) -> SweepPart:
    source = store.datasets.source(job.dataset_id)
    sweep = SweepRun(source, plan_sweep(source.summary, without_share(job)))
    return SweepPart(sweep.make(job.spec["share"]["units"]), sweep.errors, sweep.timings)


def _dealt(planned: SweepPlan, count: int) -> list[list[Unit]]:
    """The units in up to `count` shares of about equal length. The longest comes first, so that it starts first."""
    shares: list[list[Unit]] = [[] for _ in planned.units[:count]]
    loads = [0.0] * len(shares)
    for seconds, unit in sorted(((seconds_to_run(planned.plans_of(one)), one) for one in planned.units), reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(unit)
        loads[lightest] += seconds
    return shares


def _join(
    store: Store, job: Job, planned: SweepPlan, sweep: SweepRun, children: Sequence[Job]
) -> Sweep[Held] | Children:
    """The work of a child that failed is tried again in smaller pieces, until one candidate is to blame."""
    tried = [child.spec["share"]["units"] for child in children]
    failed = [(child, units) for child, units in zip(children, tried, strict=True) if child.state == "failed"]
    if untried := [piece for _, units in failed for piece in _pieces(units) if piece not in tried]:
        return _children(job, planned, untried)
    made: dict[int, Held] = {}
    for child, units in zip(children, tried, strict=True):
        if child.state == "succeeded":
            part = store.sweeps.part(child)
            made |= part.made
            sweep.errors |= part.errors
            sweep.timings |= {phase: sweep.timings.get(phase, 0.0) + took for phase, took in part.timings.items()}
        elif child.state == "cancelled" or not _pieces(units):
            sweep.errors |= {place: problem_of(child)["detail"] for unit in units for place in unit}
    with progress.part(0.93, 1.0):
        return sweep.conclude(made)


def _pieces(units: list[Unit]) -> list[list[Unit]]:
    if len(units) > 1:
        return [[unit] for unit in units]
    return [[[place]] for place in units[0]] if len(units[0]) > 1 else []


def _children(job: Job, planned: SweepPlan, shares: list[list[Unit]]) -> Children:
    def memory_for(share: Share) -> int:
        own = {place: planned.plans[place] for unit in share["units"] for place in unit}
        return replace(planned, plans=own).cost.memory_bytes

    return Children.of(job, [{"units": units} for units in shares], memory_for)
