"""The internal indices of a table that is too large to hold, from passes over its batches.

The samples and the formulas are those of a table that is held. Only Dunn's index is lost.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from dendrum.arrays import NOISE, Floats, Ints, Labels
from dendrum.evaluation.cost import connectivity_sample_size
from dendrum.evaluation.indices import InternalScores
from dendrum.evaluation.internal import InternalIndices
from dendrum.evaluation.names import CONNECTIVITY_NEIGHBORS
from dendrum.evaluation.sampling import sample_as_one_group
from dendrum.evaluation.scatter import Scatter, _add_deviations, _add_lengths
from dendrum.evaluation.score import Score, estimated, undefined, with_direction
from dendrum.geometry import pairs
from dendrum.geometry.distances import QUAD
from dendrum.geometry.neighbors import nearest_among
from dendrum.geometry.space import Space
from dendrum.pipeline.forecast import STREAMED_SEARCH_COLUMNS, streamed_batch_rows
from dendrum.runtime import progress
from dendrum.tables.features import Prepared


def streamed_indices(prepared: Prepared, labels: Labels, names: Sequence[str], seed: int) -> InternalScores:
    """As `internal_indices`, for rows that have coordinates."""
    judge, indices = _StreamedIndices(prepared, labels, seed), {}
    noise_rows = int(np.count_nonzero(labels == NOISE))
    for done, name in enumerate(names):
        with progress.part(done / len(names), (done + 1) / len(names)), np.errstate(over="ignore", invalid="ignore"):
            score = getattr(judge, name)()
        if not math.isfinite(score["value"] or 0):
            score = undefined("It passes the range of floating point.")
        if noise_rows:
            score["noise_share"] = noise_rows / len(labels)
        indices[name] = with_direction(name, score)
    if "silhouette" not in names or judge.row_silhouettes is None:
        return InternalScores(indices, None)
    silhouettes = np.full(len(labels), np.nan)
    silhouettes[judge.clustered] = judge.row_silhouettes
    return InternalScores(indices, silhouettes)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Unheld(Space):
    """A space whose `values` have no rows. It reads those that are taken from it."""

    prepared: Prepared

    def take(self, rows: ArrayLike) -> Space:
        return self.prepared.sample(rows)


class _StreamedIndices(InternalIndices):
    def __init__(self, prepared: Prepared, labels: Labels, seed: int) -> None:
        form = prepared.transform.space(next(prepared.batches(1)))
        super().__init__(replace(form, values=np.empty((len(labels), 0))), labels, False, seed)
        self._prepared = prepared if self._whole else replace(prepared, rows=prepared.rows[self.clustered])
        self._space = _Unheld(form.metric, form.values[:0], form.formula, prepared=self._prepared)
        self._exact = False

    def dunn(self) -> Score:
        if len(self._sizes) < 2:
            return super().dunn()
        return undefined(
            "It is made of extremes, which a sample misses, and a method that streams does not hold so large a table. "
            "Set exact_indices to compute it."
        )

    def connectivity(self) -> Score:
        if len(self._sizes) < 2:
            return super().connectivity()
        rows, columns = len(self._labels), self._space.values.shape[1]
        size = connectivity_sample_size(rows, columns, columns <= STREAMED_SEARCH_COLUMNS)
        sample = sample_as_one_group(rows, size, self._seed)
        strangers = self._labels[self._neighbors(sample.rows)] != self._labels[sample.rows, None]
        mean, error = sample.mean((strangers / np.arange(1, strangers.shape[1] + 1)).sum(axis=1))
        return estimated(rows * mean, rows * max(error, 1 / len(sample.rows)), len(sample.rows))

    def _neighbors(self, rows: Ints) -> Ints:
        """The nearest other rows of each. The sorts are stable, so that a tie goes to the lower row."""
        queries, kept = self._prepared.sample(rows), CONNECTIVITY_NEIGHBORS + 1
        distances, nearest = np.empty((len(rows), 0)), np.empty((len(rows), 0), np.int64)
        for start, batch, _ in self._batches_like(queries):
            # A search reports its own end, which is not that of the pass.
            with progress.part(0.0, 0.0):
                found = nearest_among(batch, queries, min(kept, len(batch)))
            distances, nearest = np.hstack([distances, found.distances]), np.hstack([nearest, start + found.rows])
            best = np.argsort(distances, axis=1, kind="stable")[:, :kept]
            distances, nearest = np.take_along_axis(distances, best, 1), np.take_along_axis(nearest, best, 1)
        itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
        return np.take_along_axis(nearest, itself_last[:, :-1], 1)

    @cached_property
    def _distances(self) -> pairs.ClusterDistances:
        rows, scored = self._scored_rows, self._scored_space
        points = np.pad(scored.values, ((0, -len(scored) % QUAD), (0, 0)), mode="edge")
        queries, sums = pairs.Queries(points, np.zeros(len(points))), np.zeros((len(self._sizes), len(scored)))
        for _, batch, labels in self._batches_like(scored):
            present, numbers = np.unique(labels, return_inverse=True)
            sweep = pairs.Sweep(batch, numbers)
            by_segment = sweep.meet(queries, 0, np.zeros(len(sweep.points))).of_queries
            sums[present] += np.add.reduceat(by_segment[:, : len(scored)], sweep.first_segments)
        at_home = self._labels[rows], np.arange(len(scored))
        own = sums[at_home] / np.maximum(self._sizes[self._labels[rows]] - 1, 1)
        sums[at_home] = np.inf
        other = (sums / self._sizes[:, None]).min(axis=0)
        return pairs.ClusterDistances(own * scored.unit, other * scored.unit, np.nan, np.nan)

    @cached_property
    def _scatter(self) -> Scatter:
        """Without each row's length."""
        sizes, form = self._sizes, self._scored_space
        anchors: Floats = np.zeros((len(sizes), form.values.shape[1]))
        shifts, radii, squares = np.zeros_like(anchors), np.zeros(len(sizes)), np.zeros(len(sizes))
        unseen = np.ones(len(sizes), bool)
        with progress.part(0.0, 0.5):
            for _, batch, labels in self._batches_like(form):
                new = np.flatnonzero(unseen[labels])
                anchors[labels[new]], unseen[labels[new]] = batch.values[new], False
                _add_deviations(batch.values, labels, anchors, shifts)
        shifts /= sizes[:, None]
        with progress.part(0.5, 1.0):
            for _, batch, labels in self._batches_like(form):
                _add_lengths(batch.values, labels, anchors, shifts, lengths := np.empty(len(labels)), squares)
                radii += np.bincount(labels, lengths, len(sizes)) / sizes
        means = anchors - anchors[0] + shifts
        between = (sizes[:, None] * (means - np.average(means, axis=0, weights=sizes)) ** 2).sum()
        return Scatter(anchors[0], means, np.empty(0), radii, float(between), float(squares.sum()))

    @cached_property
    def _scored_space(self) -> Space:
        assert self._sample is not None
        return self._prepared.sample(self._sample.rows)

    def _batches_like(self, form: Space) -> Iterator[tuple[int, Space, Labels]]:
        """Each after the place of its first row, and before its labels."""
        start = 0
        for batch in self._prepared.batches_like(form, streamed_batch_rows(self._prepared.features.width)):
            yield start, batch, self._labels[start : start + len(batch)]
            start += len(batch)
            progress.report(start / len(self._labels))
