"""A spec's `follows`: a finished clustering takes over the numbers and names of an earlier one."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from dendrum.arrays import NOISE, SKIPPED, Labels
from dendrum.assignment.basis import Basis
from dendrum.assignment.layout import matched_columns
from dendrum.assignment.succession import succession
from dendrum.errors import InputError
from dendrum.evaluation.sampling import sample_groups
from dendrum.pipeline.clustering import Clustering
from dendrum.pipeline.stages import run
from dendrum.runtime import progress
from dendrum.tables.source import Source
from dendrum.tables.summary import MATRIX_KINDS, TableSummary
from dendrum.trees.partition import look_up

#: So many rows of each cluster tell its overlaps to within a few hundredths.
_ROWS_A_CLUSTER = 1000
#: The `details` that are lists by cluster, and those whose entries name their cluster.
_LISTS_BY_NUMBER = ("centres", "medoids")
_LISTS_OF_CLUSTERS = ("representatives", "clustering_features")


@dataclass(frozen=True)
class Earlier:
    basis: Basis
    #: Each cluster's present name, and the descriptions that users wrote.
    names: Mapping[int, str]
    descriptions: Mapping[int, str] = field(default_factory=dict)
    #: Its `details`, which say what numbers its own forerunners used.
    details: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, clustering: Clustering) -> "Earlier":
        if not isinstance(clustering, Clustering):
            raise InputError("`follows` must be what an earlier `dendrum.cluster` returned.", "/follows")
        return cls(clustering.basis, clustering.names_by_number, details=clustering.details)


def way_to_compare(earlier: TableSummary, columns: Collection[str], later: TableSummary) -> str:
    """How the later rows get an earlier label: by their "values", "ids" or "positions". InputError if in no way."""
    try:
        matched_columns(earlier, columns, later)
    except InputError as refusal:
        if earlier.id_column and later.id_column:
            return "ids"
        if earlier.kind not in MATRIX_KINDS:
            raise InputError(f"This table cannot follow that clustering. {refusal}", "/follows") from None
        if earlier.rows != later.rows:
            detail = "To follow the clustering of a matrix, both datasets need names for their rows, or the same rows."
            raise InputError(detail, "/follows") from None
        return "positions"
    return "values"


def run_following(source: Source, spec: Mapping[str, Any], earlier: Earlier) -> Clustering:
    way = way_to_compare(earlier.basis.source.summary, earlier.basis.transform.spans, source.summary)
    with progress.part(0.0, 0.95):
        result = run(source, spec)
    with progress.part(0.95, 1.0, "profile"):
        before, after = _labels_of_same_rows(way, earlier.basis, source, result)
    labels = earlier.basis.labels
    sizes = {number: size for number, size in enumerate(np.bincount(labels[labels >= 0]).tolist()) if size}
    unused = earlier.details.get("follows", {}).get("next_number", max(sizes, default=-1) + 1)
    numbers, changes = succession(before, after, sizes, result.sizes, unused)
    result = _renamed(_renumbered(result, numbers), earlier, changes["new"])
    warnings = result.warnings + ["No cluster matches one of the clustering that this follows."] * (not changes["kept"])
    return replace(result, details=result.details | {"follows": {"compared_by": way, **changes}}, warnings=warnings)


def _labels_of_same_rows(way: str, earlier: Basis, source: Source, result: Clustering) -> tuple[Labels, Labels]:
    if way == "positions":
        return earlier.labels, result.labels
    if way == "ids":
        by_id = dict(zip(earlier.source.row_names() or (), earlier.labels.tolist(), strict=True))
        return np.array([by_id.get(name, SKIPPED) for name in source.row_names() or ()], np.int32), result.labels

    from dendrum.assignment.model import Model

    rows = sample_groups(result.labels, 0, _ROWS_A_CLUSTER).rows
    if not len(rows):
        return result.labels[rows], result.labels[rows]
    try:
        placed = Model(replace(earlier, spec=earlier.spec | {"missing": "skip"})).assign(source, rows)
    except InputError as refusal:
        raise InputError(f"This table cannot follow that clustering. {refusal}", "/follows") from None
    # Every row is nearest to some cluster. One that is unlike them all speaks for a new cluster.
    return np.where(placed.unusual, NOISE, placed.labels), result.labels[rows]


def _renumbered(result: Clustering, numbers: list[int]) -> Clustering:
    def by_number(values: Sequence[Any], unused: Any = None) -> list[Any]:
        known = dict(zip(numbers, values, strict=True))
        return [known.get(number, unused) for number in range(max(numbers, default=-1) + 1)]

    def relabelled(entries: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        clusters = [one | {"cluster": numbers[one["cluster"]]} for one in entries if one["cluster"] != NOISE]
        return sorted(clusters, key=lambda one: one["cluster"]) + [one for one in entries if one["cluster"] == NOISE]

    details = dict(result.details)
    details |= {name: by_number(details[name]) for name in _LISTS_BY_NUMBER if name in details}
    details |= {name: relabelled(details[name]) for name in _LISTS_OF_CLUSTERS if name in details}
    indices = {
        name: index | {"by_cluster": by_number(index["by_cluster"])} if "by_cluster" in index else index
        for name, index in result.indices.items()
    }
    return replace(
        result,
        labels=look_up(np.array(numbers, np.int32), result.labels),
        sizes=by_number(result.sizes, 0),
        indices=indices,
        details=details,
        profiles=relabelled(result.profiles),
    )


def _renamed(result: Clustering, earlier: Earlier, new: list[int]) -> Clustering:
    """What the job itself would have written stays in the profile, as `generated_name` or `generated_description`."""
    profiles = [dict(profile) for profile in result.profiles]
    for profile in profiles:
        number = profile["cluster"]
        for name, texts in (("name", earlier.names), ("description", earlier.descriptions)):
            if number in texts:
                profile |= {name: texts[number], f"generated_{name}": profile[name]}
    taken = {profile["name"] for profile in profiles if profile["cluster"] not in new}
    for profile in profiles:
        if profile["cluster"] in new and profile["name"] in taken:
            profile["name"] += f" ({profile['cluster']})"
    return replace(result, profiles=profiles)
