"""Fit the resolved features to a table's rows, and give those rows as engines take them: whole, or in batches."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from dendrum.arrays import Flags, Floats, Ints
from dendrum.errors import InputError
from dendrum.geometry.space import ANGULAR_METRICS, Space
from dendrum.runtime import progress
from dendrum.tables.features import missing
from dendrum.tables.features.features import Features
from dendrum.tables.features.fitting import fit_encoders
from dendrum.tables.features.frames import Frames, batch_rows
from dendrum.tables.features.metrics import STORED
from dendrum.tables.features.transform import Transform
from dendrum.tables.source import Source
from dendrum.tables.summary import listed


@dataclass(frozen=True, eq=False)
class Prepared:
    """The rows that take part. Only `space` holds them all, and it is made when first asked for."""

    #: With each column under the type that it is used as.
    source: Source
    features: Features
    transform: Transform
    #: The table's row for each row that takes part, rising. The others are skipped.
    rows: Ints
    #: About the rows. Those about the columns are `Features.warnings`.
    warnings: list[str]
    _frames: Frames

    @property
    def distance_unit(self) -> str:
        return self.features.distance_unit

    @cached_property
    def space(self) -> Space:
        if self.features.metric == STORED:
            return Space.stored(self.source.distances())
        values = np.empty((len(self.rows), self.transform.width))
        for places, frame in self._kept_frames():
            self.transform.encode(frame, out=values[places])
        self._frames.release()
        return self.transform.space(values)

    def batches(self, size: int | None = None) -> Iterator[Floats]:
        """The encoded rows, `size` at a time. The default depends on their width alone."""
        size = size or batch_rows(self.transform.width)
        batch = np.empty((0, 0))
        for places, frame in self._kept_frames():
            start = places.start
            while start < places.stop:
                if not (filled := start % size):
                    batch = np.empty((min(size, len(self.rows) - start), self.transform.width))
                count = min(len(batch) - filled, places.stop - start)
                self.transform.encode(frame.slice(start - places.start, count), out=batch[filled : filled + count])
                start += count
                if filled + count == len(batch):
                    yield batch

    def values_at(self, places: ArrayLike) -> Floats:
        """The encoded rows at these places in `rows`."""
        wanted, order = np.unique(self.rows[np.asarray(places)], return_inverse=True)
        values = np.empty((len(wanted), self.transform.width))
        for rows, frame in self._frames.batches(list(self.transform.spans), batch_rows(self.transform.width)):
            first, last = np.searchsorted(wanted, [rows.start, rows.stop])
            if last > first:
                self.transform.encode(frame[wanted[first:last] - rows.start], out=values[first:last])
        return values[order]

    def sample(self, places: ArrayLike) -> Space:
        """The rows at these places in `rows`."""
        if self.features.has_coordinates:
            return self.transform.space(self.values_at(places))
        return self.space.take(places)

    def batches_like(self, sample: Space, size: int | None = None) -> Iterator[Space]:
        """All the rows, in the form of what `sample` gave, so that distances between the two can be taken."""
        if self.features.has_coordinates:
            yield from map(sample.like, self.batches(size))
            return
        size = size or batch_rows(self.features.width)
        for start in range(0, len(self.rows), size):
            yield self.space.take(np.arange(start, min(start + size, len(self.rows))))

    def _kept_frames(self) -> Iterator[tuple[slice, pl.DataFrame]]:
        """Frames of the rows that take part, each after its places in `rows`."""
        for rows, frame in self._frames.batches(list(self.transform.spans), batch_rows(self.transform.width)):
            first, last = np.searchsorted(self.rows, [rows.start, rows.stop]).tolist()
            if last > first:
                is_whole = last - first == frame.height
                yield slice(first, last), frame if is_whole else frame[self.rows[first:last] - rows.start]


def prepare(source: Source, features: Features) -> Prepared:
    source = source.with_types({column.name: column.stated_type for column in features.columns})
    frames = Frames(source, features.columns)
    skipped, warnings = _find_gaps(frames, features)
    with progress.part(0.2, 0.9):
        fits = fit_encoders(frames, features, ~skipped if skipped.any() else None)
    if wild := [fit.encoder.name for fit in fits if fit.wild]:
        warnings.append(
            f"Values far beyond the rest count as nearer than they are, so that they do not set the scale: "
            f"{sum(fit.wild for fit in fits):,} in {listed(wild)}. Profiles show them unchanged. "
            "To turn this off, set `transform`."
        )
    encoders = tuple(fit.encoder for fit in fits)
    transform = Transform(features.metric, encoders, features.weights, features.missing == "impute")
    prepared = Prepared(source, features, transform, np.flatnonzero(~skipped), warnings, frames)
    return _with_directions(prepared) if features.metric in ANGULAR_METRICS else prepared


def _find_gaps(frames: Frames, features: Features) -> tuple[Flags, list[str]]:
    """The rows to skip for their missing values, and what to say of them."""
    metric, imputes = features.metric, features.missing == "impute"
    types = {column.name: column.type for column in features.columns}
    counts = dict.fromkeys(features.may_have_gaps, 0)
    skipped = np.zeros(features.rows, dtype=bool)
    for rows, frame in frames.batches(list(counts), batch_rows(features.width)):
        for name in counts:
            counts[name] += frame[name].null_count()
        if not imputes:
            skipped[rows] = missing.too_empty(frame, types, features.weights, metric)

    columns = [replace(column, missing=counts.get(column.name, 0)) for column in features.columns]
    missing.check_counts(features.rows, columns, metric, features.missing)
    if 2 * np.count_nonzero(skipped) > features.rows:
        raise missing.too_many_skipped(columns, metric)
    if skipped.any():
        return skipped, [f"Rows skipped for their missing values: {missing.row_numbers(skipped)}."]
    if imputes and features.kind == "table" and (gappy := [name for name, count in counts.items() if count]):
        return skipped, [f"Missing values were filled with the median or the most frequent value in {listed(gappy)}."]
    return skipped, []


def _with_directions(prepared: Prepared) -> Prepared:
    """Treat a row that has no direction like one with a missing value."""
    features, imputes = prepared.features, prepared.transform.imputes
    lacks = _lack_direction(prepared)
    if lacks.any():
        undefined = np.zeros(features.rows, dtype=bool)
        undefined[prepared.rows[lacks]] = True
        cause = missing.describe_undefined(undefined, features.metric)
        if features.missing == "error":
            raise InputError(f"{cause} Set `missing` to skip or impute, or choose another metric.", "/missing")
        if lacks.all() or (not imputes and 2 * np.count_nonzero(~lacks) < features.rows):
            raise InputError(f"Over half the rows would be skipped. {cause} Choose another metric.", "/metric")
        prepared.warnings.append(f"{cause} They were {'replaced by the most typical row' if imputes else 'skipped'}.")
    directed = replace(prepared, rows=prepared.rows[~lacks])
    if not imputes:
        return directed
    return replace(prepared, transform=replace(prepared.transform, stand_in=_most_typical(directed).tolist()))


def _lack_direction(prepared: Prepared) -> Flags:
    def under(transform: Transform, rows: Ints) -> Flags:
        batches = replace(prepared, transform=transform, rows=rows).batches()
        return np.concatenate([missing.without_direction(batch, transform.metric) for batch in batches])

    # Two columns clear nearly every row, so only the others are encoded in full.
    transform = prepared.transform
    lacks = under(replace(transform, encoders=transform.encoders[:2]), prepared.rows)
    if lacks.any() and len(transform.encoders) > 2:
        lacks[lacks.copy()] = under(transform, prepared.rows[lacks])
    return lacks


@np.errstate(over="ignore")
def _most_typical(prepared: Prepared) -> Floats:
    """The row nearest to the mean. The mean itself may have no direction either."""
    mean = sum((batch / len(prepared.rows)).sum(axis=0) for batch in prepared.batches())
    gaps = np.concatenate([np.abs(batch - mean).sum(axis=1) for batch in prepared.batches()])
    return np.asarray(prepared.values_at([gaps.argmin()])[0])
