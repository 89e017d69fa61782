"""A table like a given one, but with no groups in it.

Shuffling each column would keep a grid's groups, and those of a single column, and would lose the correlations that
make even one cloud look divisible. So each column keeps its range and skew but has its valleys filled, and the columns
are tied together by a Gaussian copula.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from dendrum.algorithms.choosing.samples import mid_ranks
from dendrum.arrays import Floats
from dendrum.geometry import metric as forms
from dendrum.geometry.space import Space

_BINS = 24
#: A column with no more values than this holds categories, flags or ratings, whose gaps are no valleys.
_MOST_LEVELS = 12
#: The rows beyond this share at either end stay as they are, so that one stray does not stretch the filling.
_TAIL = 0.004


def without_groups(space: Space, rng: np.random.Generator) -> Space:
    """For any space but one of stored distances."""
    if space.formula.form == forms.JACCARD:
        members = np.unpackbits(space.values.view(np.uint8), axis=1)
        return Space.sets(rng.permuted(members[:, members.any(axis=0) | (np.arange(members.shape[1]) == 0)], axis=0))
    ordered = np.sort(space.values, axis=0)
    ranks = _correlated_normals(space.values, rng).argsort(axis=0).argsort(axis=0)
    for column in ordered.T:
        _fill_valleys(column[: np.count_nonzero(~np.isnan(column))], rng)
    values = np.take_along_axis(ordered, ranks, axis=0)
    if space.metric in ("cosine", "correlation", "haversine"):
        values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-300)
    return replace(space, values=np.ascontiguousarray(values))


def _correlated_normals(values: Floats, rng: np.random.Generator) -> Floats:
    """Draws with the correlations of the columns' normal scores."""
    rows, columns = values.shape
    scores = ndtri(mid_ranks(values)).T
    scores -= scores.mean(axis=1, keepdims=True)
    if columns > rows:
        return rng.normal(size=(rows, rows)) @ scores.T
    variances, directions = np.linalg.eigh(scores @ scores.T)
    # The symmetric root does not depend on the signs that the directions happen to get.
    return rng.normal(size=(rows, columns)) @ (directions * np.sqrt(np.maximum(variances, 0)) @ directions.T)


def _fill_valleys(ordered: Floats, rng: np.random.Generator) -> None:
    """Draw the rising values again, in place, from their histogram with every dip filled to its lower rim."""
    if np.count_nonzero(np.diff(ordered)) < _MOST_LEVELS:
        return
    tail = int(_TAIL * len(ordered))
    body = ordered[tail : len(ordered) - tail]
    if body[0] == body[-1]:
        return
    places = (body - body[0]) / (body[-1] - body[0])
    counts = np.bincount(np.minimum(places * _BINS, _BINS - 1).astype(np.int64))
    filled = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    shares = np.append(0, np.cumsum(filled)) / filled.sum()
    body[:] = np.interp(np.sort(rng.random(len(body))), shares, np.linspace(body[0], body[-1], _BINS + 1))
