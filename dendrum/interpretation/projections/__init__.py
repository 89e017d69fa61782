"""A clustering's rows on a few axes. Each method is imported when it runs, and only t-SNE loads kernels."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from dendrum.arrays import NOISE, SKIPPED, Labels
from dendrum.evaluation.sampling import GroupSample, sample_groups
from dendrum.geometry.space import Space
from dendrum.interpretation.projections.design import design_of
from dendrum.interpretation.projections.layout import Layout
from dendrum.interpretation.projections.options import load_options
from dendrum.tables.features import Transform
from dendrum.tables.picking import ids_at, rows_at
from dendrum.tables.source import Source

_AXIS_NAMES = {"pca": "PC", "tsne": "t-SNE ", "factor": "Factor "}
#: So many points show a small cluster as one.
_LEAST_A_CLUSTER = 50


def project(source: Source, transform: Transform, labels: Labels, options: Mapping[str, Any]) -> dict[str, Any]:
    """Plain JSON. `transform` and `labels` are those of a clustering of `source`."""
    options = load_options(options, transform)
    # Noise is a group too.
    groups, size = labels - NOISE, options["sample_size"]
    least = min(_LEAST_A_CLUSTER, size // (2 * np.count_nonzero(np.bincount(groups[groups >= 0]))))
    sample = sample_groups(groups, size, least, options["seed"])
    if len(sample.rows) < size // 2:
        # Clusters of a few rows each would all be rounded down to none.
        sample = sample_groups(np.minimum(groups, 0), size, 0, options["seed"])
    layout = _lay_out(source, transform, sample, options)

    rows, sampled, clusters = int(np.count_nonzero(labels != SKIPPED)), len(sample.rows), labels[sample.rows]
    warnings = list(layout.warnings)
    if sampled < rows:
        warnings.append(f"This comes from a sample by cluster: {sampled:,} of {rows:,} rows. See `sample_size`.")
    numbers, places, counts = np.unique(clusters, return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(places, axis / counts[places]) for axis in layout.coordinates.T])
    scores = [{"cluster": number, "scores": own} for number, own in zip(numbers.tolist(), means.tolist(), strict=True)]
    points = {"rows": sample.rows.tolist(), "clusters": clusters.tolist(), "coordinates": layout.coordinates.tolist()}
    ids = ids_at(source, sample.rows)
    arrays = {name: getattr(layout, name) for name in ("explained_variance", "loadings", "uniquenesses")}
    return {
        "method": options["method"],
        "options": options | layout.options,
        "exact": sampled == rows,
        "rows": rows,
        "sampled_rows": sampled,
        "warnings": warnings,
        "axes": [f"{_AXIS_NAMES[options['method']]}{axis + 1}" for axis in range(means.shape[1])],
        "variables": layout.variables or [],
        **{name: None if array is None else array.tolist() for name, array in arrays.items()},
        "clusters": sorted(scores, key=lambda one: one["cluster"] == NOISE),
        "points": points if ids is None else points | {"ids": ids},
    }


def _lay_out(source: Source, transform: Transform, sample: GroupSample, options: Mapping[str, Any]) -> Layout:
    from dendrum.interpretation.projections import pca

    method, weights, count = options["method"], sample.weights / sample.weights.sum(), options.get("components", 2)
    if transform.encoders:
        frame = rows_at(source.with_types(transform.types).batches(list(transform.spans)), sample.rows)
        design = design_of(frame, transform, as_compared=method != "factor")
        if method == "factor":
            from dendrum.interpretation.projections.factors import factor_analysis

            return factor_analysis(design, weights, options.get("factors"))
        flat = pca.principal_components(design, weights, count)
    else:
        matrix = source.distances()[np.ix_(sample.rows, sample.rows)]
        flat = pca.principal_coordinates(matrix, weights, count)
    if method == "pca":
        return flat

    from dendrum.interpretation.projections.tsne import tsne

    space = transform.space(transform.encode(frame)) if transform.encoders else Space.stored(matrix)
    return tsne(space, flat.coordinates, options.get("perplexity", 30.0), options["seed"])
