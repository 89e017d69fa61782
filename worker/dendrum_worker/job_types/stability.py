"""Find how well a stored clustering's clusters survive resampling. Children take a stretch of the resamples each."""

from typing import Any

import numpy as np

from dendrum.evaluation.stability import Draws, summary_of
from dendrum.settings import Settings
from dendrum.store import Job, Store
from dendrum.store.parts import Part
from dendrum.sweeps.stability import StabilityPlan, draw_resamples, plan_stability
from dendrum.tables.source import Source
from dendrum_worker.job_types.children import Children, children_worth_having, even_shares, parts_of, without_share


def run(settings: Settings, store: Store, job: Job) -> dict[str, Any] | Children:
    clustering_id = job.spec["clustering_id"]
    source, planned = _plan(store, job)
    labels, resamples = store.clusterings.labels(clustering_id), planned.options["resamples"]
    if parts := parts_of(store, store.parts.children(job.id)):
        jaccards = np.concatenate([part.arrays["jaccards"] for part in parts])
        draws = Draws(jaccards, [refusal for part in parts for refusal in part.facts])
    elif (count := children_worth_having(store, settings, planned.cost.seconds, planned.clustering.to_begin)) > 1:
        # Resamples run one after another, so a few need as much memory as all.
        return Children.of(job, even_shares(resamples, count), lambda _: job.memory_bytes)
    else:
        draws = draw_resamples(source, planned, labels, range(resamples))
    return {"clustering_id": clustering_id, **summary_of(labels, draws)}


def run_part(store: Store, job: Job) -> Part:
    share, labels = job.spec["share"], store.clusterings.labels(job.spec["clustering_id"])
    draws = draw_resamples(*_plan(store, job), labels, range(share["start"], share["stop"]))
    return Part(draws.refusals, {"jaccards": draws.jaccards})


def _plan(store: Store, job: Job) -> tuple[Source, StabilityPlan]:
    options, source = without_share(job), store.datasets.source(job.dataset_id)
    clustering = store.clusterings.get(options.pop("clustering_id"))
    return source, plan_stability(source.summary, clustering.spec, options)
