"""Assign the rows of a dataset to the clusters of a clustering. Children take a stretch of the rows each."""

from dataclasses import replace
from functools import partial

from dendrum.assignment.placement import ARRAYS, Assignment, Notes, Placement, assignment_of
from dendrum.runtime import progress
from dendrum.settings import Settings
from dendrum.store import Job, Store
from dendrum.store.parts import Part
from dendrum.tables.source import Source
from dendrum_worker.job_types.children import Children, Share, children_worth_having, even_shares, parts_of


def run(settings: Settings, store: Store, job: Job) -> Assignment | Children:
    clustering_id, source = job.spec["clustering_id"], store.datasets.source(job.dataset_id)
    names, rows = store.clusterings.names(clustering_id), source.summary.rows
    forecast = store.assignments.forecast(clustering_id, rows)
    if parts := parts_of(store, store.parts.children(job.id)):
        placements = [Placement(**part.arrays, notes=Notes(**part.facts)) for part in parts]
    elif (count := children_worth_having(store, settings, forecast.to_place, forecast.to_begin)) > 1:
        return Children.of(job, even_shares(rows, count), partial(_memory_for, store, clustering_id))
    else:
        placements = [_place(store, job, source)]
    return replace(assignment_of(placements), cluster_names=names)


def run_part(store: Store, job: Job) -> Part:
    placed = _place(store, job, store.datasets.stretch(job.dataset_id, **job.spec["share"]))
    return Part(vars(placed.notes), {name: getattr(placed, name) for name in ARRAYS})


def _memory_for(store: Store, clustering_id: str, share: Share) -> int:
    return store.assignments.forecast(clustering_id, share["stop"] - share["start"]).memory_bytes


def _place(store: Store, job: Job, source: Source) -> Placement:
    from dendrum.assignment.model import Model

    with progress.part(0.0, 0.2, "load"):
        model = Model(store.assignments.basis(job.spec["clustering_id"]))
    with progress.part(0.2, 1.0, "assign"):
        return model.place(source)
