"""Each cluster's most typical and most doubtful rows. They also name clusters that have no columns to go by."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dendrum.arrays import Floats, Ints, Labels
from dendrum.geometry.pairs import distance_matrix
from dendrum.geometry.space import ANGULAR_METRICS
from dendrum.interpretation.gathering import Gathered
from dendrum.interpretation.traits import Trait
from dendrum.interpretation.wording import shortened
from dendrum.tables.features import Prepared
from dendrum.tables.features.encoders import Encoder
from dendrum.tables.features.frames import batch_rows, of_height
from dendrum.tables.features.metrics import STORED
from dendrum.tables.picking import ids_at, rows_at
from dendrum.tables.source import Source
from dendrum.tables.summary import Column

_MOST_TYPICAL = 3
_MATRIX_BLOCK_ROWS = 128
#: Where rows have no mean, so many of a cluster are compared with each other.
_MOST_COMPARED = 1000


class Centrality(NamedTuple):
    #: How far each row is from the middle of its group. NaN for a row that was not looked at.
    remoteness: Floats
    #: Whether this is a matrix or has vectors, where every row is looked at.
    of_all_rows: bool
    #: For a matrix, each group's own fields; and the variables of vector columns.
    fields: list[dict[str, Any]]
    variables: dict[str, list[dict[str, Any]]]


def centrality(prepared: Prepared, gathered: Gathered, groups: Labels, sizes: list[int]) -> Centrality:
    features, variables, parts = prepared.features, {}, []
    if features.metric == STORED:
        remoteness, fields = within_matrix(prepared.space.formula.matrix, groups, len(sizes))
        return Centrality(remoteness, True, fields, {})
    for column in (column for column in features.columns if column.type == "vector"):
        by_direction = features.metric in ANGULAR_METRICS
        remoteness, variables[column.name] = within_vectors(prepared.source, column, groups, sizes, by_direction)
        parts.append(remoteness)
    remoteness = np.sum(parts, axis=0) if parts else within_sample(prepared, gathered, len(groups))
    return Centrality(remoteness, bool(parts), [{} for _ in sizes], variables)


def within_sample(prepared: Prepared, gathered: Gathered, rows: int) -> Floats:
    """The squared distance to the group's mean or, where there is no mean, the mean distance to its other rows."""
    transform, sample, remoteness = prepared.transform, gathered.sample, np.full(rows, np.nan)
    space = transform.space(transform.encode(gathered.frame))
    for members in sample.members():
        if space.has_coordinates:
            gaps = space.values[members] - space.values[members].mean(axis=0)
            remoteness[sample.rows[members]] = np.einsum("ij,ij->i", gaps, gaps)
        else:
            compared = members[:: -(-len(members) // _MOST_COMPARED)]
            remoteness[sample.rows[compared]] = distance_matrix(space.take(compared)).mean(axis=1)
    return remoteness


def within_matrix(matrix: Floats, groups: Labels, group_count: int) -> tuple[Floats, list[dict[str, Any]]]:
    """Each row's mean distance to the rest of its group, and how far apart each group's rows are."""
    remoteness, farthest = np.zeros(len(groups)), np.zeros(len(groups))
    fields = []
    for group in range(group_count):
        members = np.flatnonzero(groups == group)
        for start in range(0, len(members), _MATRIX_BLOCK_ROWS):
            rows = members[start : start + _MATRIX_BLOCK_ROWS]
            block = matrix[np.ix_(rows, members)]
            remoteness[rows], farthest[rows] = (block / max(len(members) - 1, 1)).sum(axis=1), block.max(axis=1)
        mean = float((remoteness[members] / len(members)).sum())
        fields.append({"mean_distance": mean, "diameter": float(farthest[members].max())})
    return remoteness, fields


@np.errstate(over="ignore", invalid="ignore")
def within_vectors(
    source: Source, column: Column, groups: Labels, sizes: list[int], by_direction: bool
) -> tuple[Floats, list[dict[str, Any]]]:
    """Each row's squared distance to the mean of its group, and the column's variable in each group's profile."""
    encoder = Encoder(column.name, "vector", column.width or 1, unit_length=by_direction)

    def batches() -> Iterator[tuple[Ints, Floats]]:
        """The rows that have a group and a vector, by group."""
        start = 0
        for frame in of_height(source.batches([column.name]), batch_rows(encoder.width)):
            vectors, here = encoder.read(frame.to_series()), groups[start : start + frame.height]
            rows = np.flatnonzero((here >= 0) & ~np.isnan(vectors[:, 0]))
            rows = rows[np.argsort(here[rows], kind="stable")]
            yield start + rows, vectors[rows]
            start += frame.height

    sums, counts = np.zeros((len(sizes), encoder.width)), np.zeros(len(sizes), dtype=np.int64)
    for rows, vectors in batches():
        present, starts, lengths = np.unique(groups[rows], return_index=True, return_counts=True)
        for group, start, length in zip(present, starts, lengths, strict=True):
            sums[group] += vectors[start : start + length].sum(axis=0)
        counts[present] += lengths
    means = np.nan_to_num(sums / counts[:, np.newaxis])

    remoteness, centres = np.full(len(groups), np.inf), encoder.convert(means)
    for rows, vectors in batches():
        gaps = encoder.convert(vectors) - centres[groups[rows]]
        remoteness[rows] = np.einsum("ij,ij->i", gaps, gaps)
    return remoteness, [
        {"mean": mean if count else None, "missing": size - count}
        for mean, count, size in zip(means.tolist(), counts.tolist(), sizes, strict=True)
    ]


def with_telling_rows(
    source: Source, central: Centrality, groups: Labels, sizes: list[int], silhouettes: Floats | None
) -> list[dict[str, Any]]:
    """Each group's fields, with its least remote rows and those of the lowest silhouette."""
    typical = _least(central.remoteness, groups, len(sizes))
    doubtful = [[] for _ in sizes] if silhouettes is None else _least(silhouettes, groups, len(sizes))
    rows = np.unique([row for chosen in (*typical, *doubtful) for row in chosen])
    names, ids = _row_names(source, rows), ids_at(source, rows)
    entries = {row: {"row": row, "name": names.get(row) or f"row {row}"} for row in rows.tolist()}
    for entry, own_id in zip(entries.values(), ids or (), strict=False):
        entry["id"] = own_id
    scores = {} if silhouettes is None else dict(zip(entries, silhouettes[rows].tolist(), strict=True))
    return [
        fields
        | {
            "typical_rows": [entries[row] for row in inner],
            "doubtful_rows": [entries[row] | {"silhouette": scores[row]} for row in outer],
        }
        for fields, inner, outer in zip(central.fields, typical, doubtful, strict=True)
    ]


def _least(values: Floats, groups: Labels, group_count: int) -> list[list[int]]:
    rows = np.flatnonzero(~np.isnan(values) & (groups >= 0))
    rows = rows[np.lexsort((values[rows], groups[rows]))]
    edges = np.searchsorted(groups[rows], np.arange(group_count + 1)).tolist()
    return [rows[start:stop][:_MOST_TYPICAL].tolist() for start, stop in pairwise(edges)]


def typical_trait(typical: list[dict[str, Any]], size: int, effect: float) -> Trait:
    names = [shortened(row["name"]) for row in typical]
    if size <= 2:
        return Trait(effect, "", " and ".join(names), False, " and ".join(names))
    return Trait(effect, "", f"around {names[0]}", True, f"the most typical are {'; '.join(names)}")


def _row_names(source: Source, rows: Ints) -> dict[int, str]:
    """A title or the text that was embedded says more than an id does."""
    summary = source.summary
    naming = [column for column in summary.columns if column.type == "text"]
    naming += [column for column in summary.columns if column.name == summary.id_column]
    if not naming:
        return {}
    column = naming[0]
    cells = rows_at(source.originals([column.name], spelled=True), rows).to_series().alias("")
    names = dict(zip(rows.tolist(), cells.cast(pl.String).str.strip_chars().str.head(200), strict=True))
    prefix = "" if column.holds == "text" else f"{shortened(column.name)} "
    return {row: prefix + name for row, name in names.items() if name}
