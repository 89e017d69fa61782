"""Rows as named columns of numbers with no gaps, scaled as the clustering scaled them, whatever its metric."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from dendrum.arrays import Flags, Floats
from dendrum.geometry.space import ANGULAR_METRICS
from dendrum.tables.features import Transform
from dendrum.tables.features.encoders import Encoder
from dendrum.tables.features.metrics import COORDINATE_METRICS
from dendrum.tables.summary import ITEMS

#: Baskets are described by so many of their commonest items.
_MOST_ITEMS = 500


class Design(NamedTuple):
    values: Floats
    names: list[str]
    #: False for the 0/1 columns of a category, but for one of two: together they always add up to 1.
    is_free: Flags

    @property
    def suits_factors(self) -> Flags:
        return np.asarray(self.is_free & (self.values != self.values[0]).any(axis=0))


def design_of(frame: pl.DataFrame, transform: Transform, *, as_compared: bool) -> Design:
    """With `as_compared`, rows are where the metric puts them: on the globe, or at length 1."""
    first, metric = transform.encoders[0], transform.metric
    if first.type == ITEMS:
        members = first.read_baskets(frame[first.name])
        common = np.argsort(-members.sum(axis=0), kind="stable")[:_MOST_ITEMS]
        names = [(first.levels or [])[item] for item in common]
        return Design(members[:, common].astype(np.float64), names, np.ones(len(names), dtype=bool))
    values = (transform if metric in COORDINATE_METRICS else replace(transform, metric="euclidean")).encode(frame)
    gaps = np.isnan(values)
    if gaps.any():
        values = np.where(gaps, np.nansum(values, axis=0) / np.maximum((~gaps).sum(axis=0), 1), values)
    named = [pair for encoder in transform.encoders for pair in _coordinates(encoder)]
    if as_compared and metric in (*ANGULAR_METRICS, "haversine"):
        space = transform.space(values)
        values = space.values * space.unit
        named = [(axis, True) for axis in "xyz"] if metric == "haversine" else named
    return Design(values, [name for name, _ in named], np.array([is_free for _, is_free in named]))


def _coordinates(encoder: Encoder) -> list[tuple[str, bool]]:
    if encoder.type == "categorical":
        levels = encoder.levels or []
        return [(f"{encoder.name} = {level}", len(levels) == 2 and level == levels[1]) for level in levels]
    if encoder.type == "vector":
        return [(f"{encoder.name}[{place}]", True) for place in range(encoder.width)]
    return [(encoder.name, True)]


def centred(values: Floats, weights: Floats) -> Floats:
    """The weights add up to 1. A constant column comes out as exactly 0."""
    values = values - values[0]
    return np.asarray(values - weights @ values)
