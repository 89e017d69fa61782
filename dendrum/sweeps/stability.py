"""Running a clustering's spec again on resamples of its rows, for its stability."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from marshmallow import Schema

from dendrum.algorithms.algorithm import Cost, Task
from dendrum.arrays import Ints, Labels
from dendrum.errors import InputError
from dendrum.evaluation.stability import Draws, draw, summary_of
from dendrum.fields import Whole
from dendrum.geometry.space import Space
from dendrum.pipeline import Plan, plan, stages
from dendrum.runtime import progress
from dendrum.spec import load_spec
from dendrum.tables.features import Prepared, prepare
from dendrum.tables.source import Source
from dendrum.tables.summary import TableSummary

_USUAL_RESAMPLES, _FEWEST_RESAMPLES = 100, 20
_PATIENCE_SECONDS = 60


class StabilitySchema(Schema):
    """How to resample."""

    resamples = Whole(
        2, 1000, metadata={"description": "By default 100, or as few as 20 where that would take over a minute."}
    )
    seed = Whole(0, 2**32 - 1, load_default=0, metadata={"description": "Of the resampling."})


class StabilityPlan(NamedTuple):
    clustering: Plan
    #: With its defaults.
    options: dict[str, Any]
    cost: Cost


def plan_stability(summary: TableSummary, spec: Mapping[str, Any], options: Mapping[str, Any]) -> StabilityPlan:
    """`spec` is the clustering's, with the values that were used."""
    settled, planned = load_spec(options, StabilitySchema), plan(summary, {**spec, "indices": []})
    if planned.algorithm.name == "given":
        raise InputError("Given labels are the same in every resample. Test the algorithm that made them instead.")
    seconds = 0.63 * planned.seconds["cluster"] + 0.002 + 1e-7 * summary.rows
    settled.setdefault("resamples", int(np.clip(_PATIENCE_SECONDS / seconds, _FEWEST_RESAMPLES, _USUAL_RESAMPLES)))
    cost = Cost(planned.seconds["load"] + settled["resamples"] * seconds, int(1.7 * planned.memory_bytes))
    return StabilityPlan(planned, settled, cost)


def run_stability(
    source: Source, spec: Mapping[str, Any], labels: Labels, options: Mapping[str, Any]
) -> dict[str, Any]:
    planned = plan_stability(source.summary, spec, options)
    if len(labels) != source.summary.rows:
        raise InputError(f"The table has {source.summary.rows:,} rows, and the clustering {len(labels):,}.")
    return summary_of(labels, draw_resamples(source, planned, labels, range(planned.options["resamples"])))


def draw_resamples(source: Source, stability: StabilityPlan, labels: Labels, resamples: range) -> Draws:
    """Each resample keeps the scaling of the whole table."""
    planned = stability.clustering
    source = source.with_types(planned.spec.get("types"))
    with progress.part(0.0, 0.02, "load"):
        whole = prepare(source, planned.problem.features)
    parts = {field.name: getattr(whole, field.name) for field in fields(whole) if field.name != "rows"}

    def recluster(places: Ints) -> Labels:
        resample = _Resample(**parts, rows=whole.rows[places], whole=whole, places=places)
        task = Task(**vars(planned.problem), source=source, prepared=resample)
        _, partition = stages.tree_and_partition(task, stages.run_algorithm(task, planned), planned.spec)
        return partition.labels[resample.rows]

    with progress.part(0.02, 1.0, "cluster"):
        return draw(labels[whole.rows], recluster, resamples, stability.options["seed"])


@dataclass(frozen=True, eq=False, kw_only=True)
class _Resample(Prepared):
    whole: Prepared
    places: Ints

    @cached_property
    def space(self) -> Space:
        return self.whole.space.take(self.places)
