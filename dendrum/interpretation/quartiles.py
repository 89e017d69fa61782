"""The quartiles of each group, and of the whole table, from a sample that may be all of it."""

import numpy as np

from dendrum.arrays import Floats
from dendrum.evaluation.sampling import GroupSample, independent_generator


def quartiles_of(values: Floats, sample: GroupSample) -> Floats:
    """`values` are by column, then by sampled row. The answer is by column and group, with the whole table last."""
    # Small clusters were sampled more thickly, and are thinned again to stand for the table.
    evenly = independent_generator().random(len(sample.rows)) * sample.weights.max() < sample.weights
    return np.stack([_quartiles(values[:, rows]) for rows in (*sample.members(), evenly)], axis=1)


def _quartiles(values: Floats) -> Floats:
    """As NumPy's and R's default, passing over NaN. NumPy's `nanquantile` would take each column by itself."""
    ordered = np.sort(values, axis=1)
    places = np.maximum((~np.isnan(values)).sum(axis=1, keepdims=True) - 1, 0) * np.array([0.25, 0.5, 0.75])
    columns, part = np.arange(len(values))[:, np.newaxis], places % 1
    below, above = ordered[columns, places.astype(np.intp)], ordered[columns, np.ceil(places).astype(np.intp)]
    return np.where(below == above, below, below * (1 - part) + above * part)
