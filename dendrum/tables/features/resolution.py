"""Every "auto" of a spec's features, settled from the table's summary alone."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from dendrum.errors import InputError
from dendrum.tables.features.features import Features, effective_weights
from dendrum.tables.features.metrics import QUANTITY_TYPES, SCALED_METRICS, STORED
from dendrum.tables.features.missing import check_counts
from dendrum.tables.features.selection import CONSTANT, algorithm_field, check_names, select_columns
from dendrum.tables.features.tails import default_transform
from dendrum.tables.summary import ITEMS, MATRIX_KINDS, NUMBER_TYPES, Column, TableSummary, listed

LATITUDES = ("lat", "latitude")
LONGITUDES = ("lon", "lng", "long", "longitude")
#: The axes that PCA and its kin write, whose unequal spreads are their point.
_COMPONENT = re.compile(r"(?i)(pca?|(kernel|incremental)pca|(truncated)?svd|umap|t-?sne|mds|isomap|comp)[ ._]?\d+")


def resolve_features(summary: TableSummary, spec: Mapping[str, Any], metrics: Collection[str] = ()) -> Features:
    """Settle `types`, `columns`, `exclude`, `truth`, `metric`, `scale`, `transform`, `weights` and `missing`.

    `metrics` are those that the algorithm takes. If the table's default is not among them, "auto" is one that is.
    """
    summary = summary.with_types(spec.get("types"), "/types")
    check_names(summary, spec)
    if summary.kind in MATRIX_KINDS:
        return _of_matrix(summary, spec)
    metric = spec.get("metric", "auto")
    columns, left_out = select_columns(summary, spec)
    asked_scale = spec.get("scale", "auto")
    asked_transform = spec.get("transform", "auto" if asked_scale == "auto" else "none")
    weights = _weights(spec, left_out)
    if metric == "auto":
        keeps_degrees = asked_scale in ("auto", "none") and asked_transform in ("auto", "none") and not weights
        candidates = _default_metrics(columns, keeps_degrees)
        metric = next((candidate for candidate in candidates if candidate in metrics), candidates[0])
        if metric != candidates[0]:
            return resolve_features(summary, {**spec, "metric": metric})
    if metric == "haversine":
        columns = _latitude_first(columns)
    elif metric == "jaccard":
        # Of yes and no, as in a vote or a survey, either answer is something to have in common.
        columns = [column.as_type("categorical") if _is_answer(column) else column for column in columns]
    _check_metric(metric, columns, weights)

    types = {column.type for column in columns}
    are_measurements = types != {"vector"} and not types.isdisjoint(QUANTITY_TYPES)
    are_measurements = are_measurements and not _are_coordinates(columns, left_out)
    scale = asked_scale
    if scale == "auto":
        scale = "standard" if are_measurements and metric in SCALED_METRICS else "none"
    is_scaled = metric == "gower" or scale != "none"
    has_defaults = are_measurements and (is_scaled or metric in SCALED_METRICS)
    defaults = {c.name: default_transform(c, summary.rows, is_scaled) for c in columns} if has_defaults else {}
    transforms, by_default = _transforms(asked_transform, columns, defaults)
    if metric in ("haversine", "jaccard") and (scale != "none" or transforms):
        blamed = "scale" if scale != "none" else "transform"
        raise InputError(f"The {metric} metric takes the values as they are. Set `{blamed}` to none.", f"/{blamed}")

    weighs = asked_scale == "auto" and scale != "none"
    stated_weights = (_default_weights(columns, metric, spec) if weighs else {}) | dict(spec.get("weights", {}))
    missing = spec.get("missing", "skip")
    check_counts(summary.rows, columns, metric, missing)
    auto_rescales = asked_scale == "auto" and (scale != "none" or (by_default and metric != "gower"))
    retyped = {*spec.get("types", ()), *(c.name for c in columns if c.type != summary.column(c.name).type)}
    gappy = tuple(column.name for column in columns if column.missing or column.name in retyped)
    return Features(
        summary.kind,
        summary.rows,
        tuple(columns),
        metric,
        scale,
        transforms,
        stated_weights,
        missing,
        left_out,
        auto_rescales,
        gappy,
        tuple(c.name for c in columns if c.missing_codes and spec.get("types", {}).get(c.name) in NUMBER_TYPES),
    )


def _of_matrix(summary: TableSummary, spec: Mapping[str, Any]) -> Features:
    for name in ("columns", "exclude", "types", "weights", "metric", "scale", "transform"):
        if spec.get(name) and spec[name] not in ("auto", "none"):
            raise InputError(
                f"This dataset is a matrix of {summary.kind}, which are used as they are. Leave `{name}` out, "
                "or upload it with kind=table to cluster its rows as measurements.",
                f"/{name}",
            )
    return Features(summary.kind, summary.rows, (), STORED)


def _is_answer(column: Column) -> bool:
    return column.type == "boolean" and column.holds == "text" and not column.ticked


def _default_weights(columns: list[Column], metric: str, spec: Mapping[str, Any]) -> dict[str, float]:
    """What a table of numbers and categories says twice counts once."""
    # Two-Step weighs each column by its likelihood.
    if metric not in ("euclidean", "manhattan") or algorithm_field(spec, "name") == "two_step":
        return {}
    # Two categories make two 0/1 columns that say the same. Halved, they count as yes and no would.
    halved = {column.name: 0.5 for column in columns if column.type == "categorical" and column.distinct == 2}
    return halved | _weights_of_twins(columns) if any(column.is_qualitative for column in columns) else {}


def _weights_of_twins(columns: list[Column]) -> dict[str, float]:
    """Two numbers that follow each other and no third are one thing measured twice, such as length and mass.

    Where more columns move together, it is usually the groups that move them, so those keep their weight.
    """
    numeric = {column.name: column.correlated or {} for column in columns if column.type == "numeric"}
    partners = {name: [other for other in others if other in numeric] for name, others in numeric.items()}
    return {
        name: round(1 / (1 + numeric[name][others[0]]), 2)
        for name, others in partners.items()
        if len(others) == 1 and partners[others[0]] == [name]
    }


def _weights(spec: Mapping[str, Any], left_out: dict[str, str]) -> dict[str, float]:
    weights = effective_weights(spec.get("weights", {}))
    for name in weights:
        if name in left_out:
            raise InputError(
                f"Column {name!r} has a weight, but is left out of the distance: it is {left_out[name]}.", "/weights"
            )
    return weights


def _default_metrics(columns: list[Column], keeps_degrees: bool) -> tuple[str, ...]:
    """Those that suit the columns, best first."""
    types = [column.type for column in columns]
    if ITEMS in types:
        return ("jaccard",)
    if set(types) == {"vector"}:
        return "cosine", "euclidean"
    # Answers on a scale are measurements, whether a survey wrote them as numbers or as words.
    if {"numeric", "date", "vector"}.isdisjoint(types) and 2 * types.count("ordinal") <= len(types):
        return "gower", "euclidean", "jaccard"
    if keeps_degrees and len(columns) == 2:
        latitude, longitude = _latitude_first(columns)
        is_named = latitude.name.casefold() in LATITUDES and longitude.name.casefold() in LONGITUDES
        if is_named and _within(latitude, 90) and _within(longitude, 360):
            return "haversine", "euclidean"
    return "euclidean", "gower", "jaccard"


def _latitude_first(columns: list[Column]) -> list[Column]:
    def place(column: Column) -> int:
        return (column.name.casefold() in LONGITUDES) - (column.name.casefold() in LATITUDES)

    return sorted(columns, key=place)


def _within(column: Column, limit: float) -> bool:
    return column.type == "numeric" and -limit <= (column.min or 0) and (column.max or 0) <= limit


def _are_coordinates(columns: list[Column], left_out: dict[str, str]) -> bool:
    # Points along a line are still coordinates, though their other axis is left out.
    names = [column.name for column in columns]
    names += [name for name, reason in left_out.items() if reason == CONSTANT and name.casefold() in ("x", "y")]
    is_numeric = all(column.type == "numeric" for column in columns)
    are_axes = sorted(name.casefold() for name in names) in (["x", "y"], ["x", "y", "z"])
    return is_numeric and (are_axes or all(map(_COMPONENT.fullmatch, names)))


def _check_metric(metric: str, columns: list[Column], weights: dict[str, float]) -> None:
    if any(column.type == ITEMS for column in columns) and (metric != "jaccard" or len(columns) > 1):
        blamed = "/metric" if metric != "jaccard" else "/columns"
        raise InputError("Baskets are compared by their items alone, under the jaccard metric.", blamed)
    if weights and metric in ("haversine", "correlation", "jaccard"):
        raise InputError(f"The {metric} metric takes no weights. Leave them out, or choose another.", "/weights")
    if metric == "haversine":
        if len(columns) != 2:
            names = listed([column.name for column in columns])
            raise InputError(
                f"haversine takes a latitude and a longitude, not {names}. Name them in `columns`.", "/metric"
            )
        for column, role, limit in zip(columns, ("latitude", "longitude"), (90, 360), strict=True):
            if not _within(column, limit):
                raise InputError(
                    f"Column {column.name!r} is no {role}: it must hold degrees from -{limit} to {limit}.", "/metric"
                )
    elif metric == "jaccard":
        if numbers := [column.name for column in columns if column.type in QUANTITY_TYPES and not column.binary]:
            raise InputError(
                f"jaccard takes categories, booleans and columns of 0 and 1, not {listed(numbers)}. "
                "Exclude those, or use gower.",
                "/metric",
            )
    elif metric == "correlation" and len(columns) == 1 and columns[0].type not in ("categorical", "vector"):
        raise InputError("correlation needs at least two columns. Choose another metric.", "/metric")


def _transforms(
    asked: str | Mapping[str, str], columns: list[Column], defaults: dict[str, str]
) -> tuple[dict[str, str], bool]:
    """Each column's transform, and whether "auto" chose any of them."""
    amounts = {column.name: column for column in columns if column.type in ("numeric", "date")}
    if not isinstance(asked, Mapping):
        asked = {name: asked for name, column in amounts.items() if asked != "log" or column.type == "numeric"}
    for name, how in asked.items():
        if how not in ("auto", "none") and (name not in amounts or (how == "log" and amounts[name].type == "date")):
            raise InputError(
                f"Column {name!r} is not a numeric column of the distance, so it takes no {how}.", "/transform"
            )
        if how == "log" and (amounts[name].min or 0) < 0:
            raise InputError(
                f"Column {name!r} has negative values, which have no log. Set `transform` by column, or to tame.",
                "/transform",
            )
    chosen = {name: asked.get(name, "none") for name in amounts}
    chosen = {name: defaults.get(name, "none") if how == "auto" else how for name, how in chosen.items()}
    used = {name: how for name, how in chosen.items() if how != "none"}
    return used, any(asked[name] == "auto" for name in used)
