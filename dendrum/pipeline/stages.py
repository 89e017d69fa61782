"""The stages of a run: load, cluster, evaluate, profile.

The API imports this package in order to plan, so the stages import their kernels when they run.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from dendrum.algorithms.algorithm import Outcome, Task
from dendrum.arrays import NOISE, SKIPPED, Floats, Ints, Labels
from dendrum.errors import InputError
from dendrum.evaluation.classes import read_classes
from dendrum.evaluation.names import EXTERNAL, INTERNAL
from dendrum.evaluation.score import Score
from dendrum.pipeline import forecast, remarks
from dendrum.pipeline.clustering import Clustering
from dendrum.pipeline.phases import spans, timed
from dendrum.pipeline.planning import Plan, plan, plan_recut
from dendrum.spec import Spec
from dendrum.tables.features import Prepared, prepare
from dendrum.tables.source import Source
from dendrum.trees import Partition, Tree
from dendrum.trees.partition import numbered

if TYPE_CHECKING:
    from dendrum.evaluation.sharing import SharedPasses


def run(source: Source, spec: Mapping[str, Any]) -> Clustering:
    planned = plan(source.summary, spec)
    return run_stages(source, planned, lambda task: run_algorithm(task, planned))


def run_algorithm(task: Task, planned: Plan) -> Outcome:
    if planned.algorithm.clusters_by == "tree" and task.k_is_auto:
        from dendrum.algorithms.choosing.auto_k import run_choosing_k

        return run_choosing_k(planned.algorithm, task, planned.parameters)
    return planned.algorithm.run(task, planned.parameters)


def recut(source: Source, spec: Mapping[str, Any], tree: Tree) -> Clustering:
    """A whole clustering from another cut of `tree`, which `run` made from this source. See `plan_recut`."""
    planned = plan_recut(source.summary, spec, tree)

    def take_tree(task: Task) -> Outcome:
        if not task.k_is_auto or tree.weighed:
            return Outcome(tree=tree)
        from dendrum.algorithms.choosing.auto_k import run_choosing_k

        # k is chosen as a run would choose it, which sees only the rows that take part.
        as_made = Outcome(tree=replace(tree, leaf_of_row=tree.leaf_of_row[task.prepared.rows]))
        return run_choosing_k(replace(planned.algorithm, run=lambda *_: as_made), task, planned.parameters)

    return run_stages(source, planned, take_tree)


def run_stages(
    source: Source,
    planned: Plan,
    find_clusters: Callable[[Task], Outcome],
    prepared: Prepared | None = None,
    shared: "SharedPasses | None" = None,
) -> Clustering:
    """A sweep gives `prepared` and `shared`, which its candidates have in common."""
    spec, features, span = planned.spec, planned.problem.features, _spans_by_phase(planned.seconds)
    timings: dict[str, float] = {}
    source = source.with_types(spec.get("types"))
    with timed(timings, "load", *span["load"]):
        prepared = prepared or prepare(source, features)
        task = Task(**vars(planned.problem), source=source, prepared=prepared)
    with timed(timings, "cluster", *span["cluster"]):
        outcome = find_clusters(task)
        tree, partition = tree_and_partition(task, outcome, spec)
        details = outcome.details | _cut_details(outcome, tree, partition)
    with timed(timings, "evaluate", *span["evaluate"]):
        indices, silhouettes = _evaluate(task, partition.labels, spec, shared)
    with timed(timings, "profile", *span["profile"]):
        profiles = _profile(task, outcome, partition, indices, silhouettes)

    noise_rows, skipped_rows = (int(np.count_nonzero(partition.labels == mark)) for mark in (NOISE, SKIPPED))
    used = spec | {"algorithm": spec["algorithm"] | outcome.parameters}
    warnings = [*planned.warnings, *prepared.warnings, *outcome.warnings]
    if spec.get("k") == "auto":
        # No number stands for a cut that set outliers aside, so that spec goes on saying "auto".
        if tree and outcome.labels is None and tree.suggestions[0].k != partition.k:
            warnings.append(remarks.on_outliers(tree, partition))
        elif outcome.labels is None or not noise_rows:
            used["k"] = partition.k
    return Clustering(
        k=partition.k,
        sizes=partition.sizes,
        noise_rows=noise_rows,
        skipped_rows=skipped_rows,
        labels=partition.labels,
        silhouettes=silhouettes,
        row_values={name: _over_table(task, values) for name, values in outcome.row_values.items()},
        tree=tree,
        spec=used,
        indices=indices,
        details={"distance_unit": prepared.distance_unit, "left_out": features.left_out, **details},
        warnings=warnings + remarks.on_balance(partition.sizes, noise_rows),
        profiles=profiles,
        transform=prepared.transform.to_json(),
        timings=timings,
        source=source,
        landmarks=outcome.landmarks and outcome.landmarks._replace(rows=prepared.rows[outcome.landmarks.rows]),
    )


def tree_and_partition(task: Task, outcome: Outcome, spec: Spec) -> tuple[Tree | None, Partition]:
    """Both over all rows of the table."""
    tree = outcome.tree
    if tree and len(tree.leaf_of_row) < task.summary.rows:
        tree = tree.among(task.prepared.rows, task.summary.rows)
    if outcome.labels is None:
        assert tree is not None, "An algorithm gives labels, a tree, or both."
        return tree, tree.cut(spec.get("k"), spec.get("height"))
    if (outcome.labels == SKIPPED).all():
        raise InputError("No row has both a label and the values that a distance needs.", "/algorithm")
    return tree, numbered(_over_table(task, outcome.labels, SKIPPED))


def _cut_details(outcome: Outcome, tree: Tree | None, partition: Partition) -> dict[str, Any]:
    if outcome.cut_details is None or tree is None:
        return {}
    return outcome.cut_details(partition.labels[tree.first_row_at_place[tree.layout.places]])


def _evaluate(
    task: Task, labels: Labels, spec: Spec, shared: "SharedPasses | None"
) -> tuple[dict[str, Score], Floats | None]:
    from dendrum.evaluation.indices import external_indices, internal_indices
    from dendrum.pipeline.streamed_indices import streamed_indices

    indices: dict[str, Score] = {}
    silhouettes = None
    if names := [name for name in spec["indices"] if name in INTERNAL]:
        held = labels[task.prepared.rows]
        if forecast.streams_indices(spec, task):
            indices, silhouettes = streamed_indices(task.prepared, held, names, task.seed)
        else:
            indices, silhouettes = internal_indices(task.space, held, names, spec["exact_indices"], task.seed, shared)
    if names := [name for name in spec["indices"] if name in EXTERNAL]:
        indices |= external_indices(read_classes(task.source, spec["truth"]).codes, labels, names)
    return indices, None if silhouettes is None else _over_table(task, silhouettes)


def _profile(
    task: Task, outcome: Outcome, partition: Partition, indices: dict[str, Score], silhouettes: Floats | None
) -> list[dict[str, Any]]:
    from dendrum.interpretation.profiles import describe_clusters

    details: dict[int, dict[str, Any]] = {}
    if outcome.labels is not None and outcome.cluster_details:
        clustered = outcome.labels >= 0
        groups: Ints = np.empty(partition.k, dtype=np.int64)
        groups[partition.labels[task.prepared.rows][clustered]] = outcome.labels[clustered]
        details = {
            cluster: dict(outcome.cluster_details.get(group, {})) for cluster, group in enumerate(groups.tolist())
        }
    for cluster, silhouette in enumerate(indices.get("silhouette", {}).get("by_cluster", [])):
        details.setdefault(cluster, {})["silhouette"] = silhouette
    return describe_clusters(task.prepared, partition, details, silhouettes)


def _over_table(task: Task, values: NDArray[Any], mark: int | None = None) -> NDArray[Any]:
    """Values of the rows that took part, spread over all rows of the table. The others get `mark`, NaN, 0 or ""."""
    if len(values) == task.summary.rows:
        return values
    spread = np.zeros(task.summary.rows, values.dtype)
    if mark is not None or values.dtype.kind == "f":
        spread[:] = np.nan if mark is None else mark
    spread[task.prepared.rows] = values
    return spread


def _spans_by_phase(forecasts: dict[str, float]) -> dict[str, tuple[float, float]]:
    # A forecast can be far off, so each phase has a sliver of the bar whatever its own.
    sliver = 0.03 * sum(forecasts.values())
    return dict(zip(forecasts, spans([seconds + sliver for seconds in forecasts.values()]), strict=True))
