"""Two-Step: BIRCH for numbers and categories together, with a distance from a likelihood and a rule that picks k.

Chiu, Fang, Chen, Wang and Jeris, "A robust and scalable clustering algorithm for mixed type attributes in large
database environment" (2001), as in SPSS. The time is linear in the rows, and quadratic in the subclusters. Where this
departs from SPSS, docs/algorithms/streaming.md says how and why.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from marshmallow import Schema

from dendrum.algorithms.algorithm import Algorithm, Cost, Outcome, Parameters, Problem, Task
from dendrum.algorithms.hierarchical.streaming import limits
from dendrum.algorithms.hierarchical.streaming.criterion import ByK, criterion_by_k, past_nested_groups, scores_of_cuts
from dendrum.algorithms.landmarks import Landmarks, some_rows_of_unions
from dendrum.arrays import Floats, Ints
from dendrum.errors import InputError
from dendrum.fields import Choice, Whole
from dendrum.runtime import progress
from dendrum.tables.summary import FLAG_TYPES
from dendrum.trees import Tree
from dendrum.trees.partition import check_k

if TYPE_CHECKING:
    from dendrum.algorithms.hierarchical.streaming.labelling import Stream
    from dendrum.algorithms.hierarchical.streaming.likelihood import Layout
    from dendrum.algorithms.hierarchical.streaming.moments import Moments
    from dendrum.geometry.space import Space
    from dendrum.tables.features import Transform

_SUBCLUSTERS, _SUBCLUSTERS_A_CLUSTER, _MOST_SUBCLUSTERS = 512, 8, 8192
#: Regrouping starts from this many clusters more than can be asked for. It takes time in the square of their number.
_SPARE_CLUSTERS, _MOST_CLUSTERS_REGROUPED = 5, 64
#: SPSS's limit of k, and the one that follows it if the choice reaches it.
_MAX_K, _RAISED_MAX_K = 15, _MOST_CLUSTERS_REGROUPED - _SPARE_CLUSTERS
#: The least and the most that the mixture criterion adds to a cluster's variance, as shares of the column's.
_VARIANCE_FLOORS = (0.002, 0.25)
#: Two rows of different levels cost 2 ln 2 to merge, as do two that are the root of 12 standard deviations apart.
_LEVEL_VALUE = math.sqrt(6)


class TwoStepParameters(Schema):
    max_k = Whole(
        1, 1000, metadata={"description": "The most clusters that `k: auto` considers. By default 15, and then 59."}
    )
    criterion = Choice(("bic", "aic"), metadata={"description": "What bounds k under `k: auto`. By default bic."})
    max_subclusters = Whole(
        2, _MOST_SUBCLUSTERS, metadata={"description": "The most subclusters that the first step may leave."}
    )


def settle(problem: Problem, parameters: Parameters) -> Parameters:
    if problem.features.weights:
        raise InputError(
            "two_step weighs each column by its likelihood, and takes no weights. Leave them out, or use birch.",
            "/weights",
        )
    wanted = _SUBCLUSTERS_A_CLUSTER * (problem.k or parameters.get("max_k", _MAX_K))
    room = min(max(_SUBCLUSTERS, wanted), _MOST_SUBCLUSTERS)
    settled: Parameters = {"criterion": "bic", "max_subclusters": room} | parameters
    limits.check_room_for_k(problem, "max_subclusters", settled["max_subclusters"])
    return settled


def estimate(problem: Problem, parameters: Parameters) -> Cost:
    rows, width = problem.summary.rows, problem.features.width
    subclusters = min(rows, parameters["max_subclusters"])
    building = limits.cf_tree_cost(rows, width, subclusters, limits.BRANCHING_FACTOR)
    looked_at = 3 * (problem.k or 5) + subclusters / (problem.k or 5)
    labelling = rows * (2 * width * limits.SECONDS_TO_READ_A_CELL + looked_at * (width + 4) * 4e-11)
    merging = subclusters**2 * (width + 32) * 1e-9
    return Cost(building.seconds + merging + labelling, building.memory_bytes + 9 * subclusters**2)


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.hierarchical.streaming import labelling, likelihood, subcluster_trees
    from dendrum.algorithms.hierarchical.streaming.cf_tree import CFTree
    from dendrum.geometry.space import Space

    layout = _layout(task.prepared.transform)
    with progress.part(0.0, 0.1):
        form, stream, scaling = _standardised(task, layout)

    with progress.part(0.1, 0.55):
        cf_tree = CFTree(
            form.values.shape[1], 0.0, limits.BRANCHING_FACTOR, min(parameters["max_subclusters"], stream.rows)
        )
        for _, batch in stream.batches():
            cf_tree.add(batch.values)
        subclusters = cf_tree.subclusters
        distinct = Space.coordinates(subclusters.means).distinct
        subclusters = subclusters.pooled(distinct.of_row.astype(np.int32))
        check_k(task.k or 1, len(subclusters.counts), "subcluster" if cf_tree.threshold else "distinct row")

    with progress.part(0.55, 0.6):
        for max_k in [parameters["max_k"]] if "max_k" in parameters else [_MAX_K, _RAISED_MAX_K]:
            weighted, by_k = _cluster_subclusters(task, subclusters, layout, parameters["criterion"], max_k)
            clusters = weighted.cut("auto") if task.k_is_auto else weighted.cut(task.k, task.height)
            if not (is_capped := task.k_is_auto and clusters.labels.max() + 1 == max_k):
                break

    with progress.part(0.6, 1.0):
        pooled = subclusters.pooled(clusters.labels)
        closest = likelihood.closest_of(pooled, layout)
        leaves = Space(form.metric, subclusters.means, form.formula)
        leaf_of_row = labelling.label(stream, labelling.nearest_within(leaves, clusters.labels, closest))

    # Before `with_rows`, which renumbers the leaves in place.
    rows = some_rows_of_unions(leaf_of_row, clusters.labels)
    moments = pooled.take(np.flatnonzero(rows >= 0))
    means = moments.means / scaling.factors + scaling.centres
    landmarks = Landmarks(means, rows[rows >= 0], scaling._asdict() | moments._asdict())
    tree = subcluster_trees.with_rows(weighted, leaf_of_row, np.bincount(leaf_of_row, minlength=len(leaves)) > 0)
    return Outcome(
        tree=tree,
        labels=subcluster_trees.labels_at_pinned_k(weighted, tree) if task.k_is_auto else None,
        details={"subclusters": tree.leaves, "criterion_by_k": by_k.to_json(max_k)},
        parameters={"max_k": max_k},
        warnings=[f"`k: auto` stopped at `max_k`, {max_k}. There may be more groups: raise it."] if is_capped else [],
        landmarks=landmarks,
    )


def _cluster_subclusters(
    task: Task, subclusters: Moments, layout: Layout, criterion: str, max_k: int
) -> tuple[Tree, ByK]:
    from dendrum.algorithms.hierarchical.streaming.likelihood import build_linkage, total_cost
    from dendrum.algorithms.hierarchical.streaming.regrouping import Mixture
    from dendrum.algorithms.hierarchical.streaming.subcluster_trees import weighted_tree

    counts, k = subclusters.counts, task.k
    penalty = _penalty(layout, int(counts.sum()), criterion)
    mixture = Mixture.of(subclusters, layout, penalty, _variance_floors(task)[layout.numeric])
    with progress.part(0.0, 0.5):
        linkage = build_linkage(subclusters, layout, np.zeros(len(counts), np.int64))
    start = min(max(k or 1, max_k) + _SPARE_CLUSTERS, len(counts))
    if start <= _MOST_CLUSTERS_REGROUPED:
        groups = mixture.regrouped(weighted_tree(linkage, counts).cut(start).labels, k or 1)
        max_k = min(max_k, int(groups.max()) + 1)
        with progress.part(0.5, 1.0):
            linkage = build_linkage(subclusters, layout, groups)

    tree = weighted_tree(linkage, counts, size_weighted=True)
    cost_of_one = total_cost(subclusters.pooled(np.zeros(len(counts), np.int32)), layout)
    by_k = criterion_by_k(linkage[::-1, 2], cost_of_one, penalty)
    scores = past_nested_groups(
        scores_of_cuts(by_k, max_k), lambda k: mixture.gain_of_split(tree.cut(k).labels, tree.cut(k + 1).labels), max_k
    )
    return replace(tree, scores=scores[::-1].copy()), by_k


def _layout(transform: Transform) -> Layout:
    from dendrum.algorithms.hierarchical.streaming.likelihood import Layout

    numeric: list[int] = []
    flags: list[int] = []
    categories: list[range] = []
    for column in transform.encoders:
        span = transform.spans[column.name]
        if column.type == "categorical":
            categories.append(range(span.start, span.stop))
        else:
            (flags if column.type in FLAG_TYPES else numeric).extend(range(span.start, span.stop))
    levels = [level for category in categories for level in category]
    category_of_level = [number for number, category in enumerate(categories) for _ in category]
    ints = partial(np.array, dtype=np.int64)
    return Layout(ints(numeric), ints(levels), ints(category_of_level), ints(flags), _LEVEL_VALUE)


class _Scaling(NamedTuple):
    centres: Floats
    factors: Floats

    def apply(self, values: Floats) -> Floats:
        shifted = values - self.centres if self.centres.any() else values
        return shifted * self.factors if (self.factors != 1).any() else shifted


def _variance_floors(task: Task) -> Floats:
    """By encoded column: half its squared step, so that the values of a rating or a count do not pass for groups."""
    spans = task.prepared.transform.spans
    steps = np.zeros(max(span.stop for span in spans.values()))
    for column in task.features.columns:
        extent = math.sqrt(12)
        if column.type == "numeric" and column.std and column.min is not None and column.max is not None:
            extent = column.max / column.std - column.min / column.std
        steps[spans[column.name]] = extent / max((column.distinct or task.summary.rows) - 1, 1)
    return np.clip(steps**2 / 2, *_VARIANCE_FLOORS)


def _standardised(task: Task, layout: Layout) -> tuple[Space, Stream, _Scaling]:
    """The rows with numbers of variance 1, whatever the spec's scale, and with `level_value` for a level."""
    from dendrum.algorithms.hierarchical.streaming.labelling import Stream, label_and_measure
    from dendrum.geometry.space import Space

    prepared = task.prepared
    first = Space.coordinates(next(prepared.batches(1024)))
    width, numeric = first.values.shape[1], layout.numeric
    centres, factors = np.zeros(width), np.full(width, layout.level_value)
    factors[numeric] = 1.0
    # A column with a transform of its own need not have variance 1 under any scale.
    if (task.features.scale != "standard" or task.features.transforms) and len(numeric):
        stream = Stream(len(prepared.rows), lambda: prepared.batches_like(first))
        _, whole = label_and_measure(stream, lambda batch: np.zeros(len(batch), np.int64), first.values[:1])
        spreads = np.sqrt(whole.deviations[0] / stream.rows) * first.unit
        if not np.isfinite(spreads).all():
            raise InputError('The variances pass the range of floating point. Set `scale` to "standard".', "/scale")
        centres[numeric] = (whole.means[0] * first.unit + first.offsets)[numeric]
        factors[numeric] = 1 / np.where(spreads > 0, spreads, 1.0)[numeric]

    scaling = _Scaling(centres, factors)

    def read() -> Iterator[Space]:
        return (Space(first.metric, scaling.apply(values), first.formula) for values in prepared.batches())

    return first, Stream(len(prepared.rows), read), scaling


def chooser(landmarks: Landmarks, transform: Transform) -> Callable[[Floats], Ints]:
    """New rows go by the likelihood too."""
    from dendrum.algorithms.hierarchical.streaming.likelihood import closest_of
    from dendrum.algorithms.hierarchical.streaming.moments import Moments
    from dendrum.geometry.space import Space

    scaling = _Scaling(*(landmarks.extras[name] for name in _Scaling._fields))
    closest = closest_of(Moments(*(landmarks.extras[name] for name in Moments._fields)), _layout(transform))
    form = Space.coordinates(landmarks.points)
    return lambda values: closest(replace(form, values=scaling.apply(values)))


def _penalty(layout: Layout, rows: int, criterion: str) -> float:
    """For the free parameters of one cluster: a mean and a variance a number, and all shares but one a category."""
    shares = len(layout.levels) - len(set(layout.category_of_level.tolist())) + len(layout.flags)
    return (2 * len(layout.numeric) + shares) * (math.log(rows) if criterion == "bic" else 2.0)


TWO_STEP = Algorithm(
    name="two_step",
    title="Two-Step",
    use_when=(
        "Segments in a table of any length that mixes numbers and categories, as in SPSS. It picks k by an "
        "information criterion. Categories weigh heavily, so leave out those that should not define a segment."
    ),
    parameters=TwoStepParameters,
    clusters_by="tree",
    data=("table",),
    metrics=("euclidean",),
    streams=True,
    settle=settle,
    estimate=estimate,
    run=run,
    assigns_by="likelihood",
    chooser=chooser,
)
