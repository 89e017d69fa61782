"""The internal indices of a table that is too large to hold, from passes over its batches.

The samples and the formulas are those of a table that is held. Only Dunn's index is lost.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from dendrum.arrays import Floats, Ints, Labels
from dendrum.evaluation.indices import InternalScores, scores_by
from dendrum.evaluation.internal import InternalIndices
from dendrum.evaluation.score import Score, undefined
from dendrum.geometry import pairs
from dendrum.geometry.distances import QUAD
from dendrum.geometry.neighbors import nearest_among
from dendrum.geometry.space import Space
from dendrum.pipeline.forecast import STREAMED_SEARCH_COLUMNS, streamed_batch_rows
from dendrum.runtime import progress
from dendrum.tables.features import Prepared


def streamed_indices(prepared: Prepared, labels: Labels, names: Sequence[str], seed: int) -> InternalScores:
    """As `internal_indices`, for rows that have coordinates."""
    return scores_by(_StreamedIndices(prepared, labels, seed), labels, names)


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

    @cached_property
    def _tree_prunes(self) -> bool:
        return self._space.values.shape[1] <= STREAMED_SEARCH_COLUMNS

    def _neighbors_of(self, rows: Ints, count: int) -> Ints:
        """The sorts are stable, so that a tie goes to the lower row."""
        queries, kept = self._prepared.sample(rows), count + 1
        distances, nearest = np.empty((len(rows), 0)), np.empty((len(rows), 0), np.int64)
        for its_rows, batch in self._batches_like(queries):
            # A search reports its own end, which is not that of the pass.
            with progress.part(0.0, 0.0):
                found = nearest_among(batch, queries, min(kept, len(batch)))
            distances = np.hstack([distances, found.distances])
            nearest = np.hstack([nearest, its_rows.start + found.rows])
            best = np.argsort(distances, axis=1, kind="stable")[:, :kept]
            distances, nearest = np.take_along_axis(distances, best, 1), np.take_along_axis(nearest, best, 1)
        itself_last = np.argsort(nearest == rows[:, None], axis=1, kind="stable")
        return np.take_along_axis(nearest, itself_last[:, :-1], 1)

    @cached_property
    def _distances(self) -> pairs.ClusterDistances:
        rows, scored = self._scored_rows, self._scored_space
        points = np.pad(scored.values, ((0, -len(scored) % QUAD), (0, 0)), mode="edge")
        queries, sums = pairs.Queries(points, np.zeros(len(points))), np.zeros((len(self._sizes), len(scored)))
        for its_rows, batch in self._batches_like(scored):
            present, numbers = np.unique(self._labels[its_rows], return_inverse=True)
            sweep = pairs.Sweep(batch, numbers)
            by_segment = sweep.meet(queries, 0, np.zeros(len(sweep.points))).of_queries
            sums[present] += np.add.reduceat(by_segment[:, : len(scored)], sweep.first_segments)
        at_home = self._labels[rows], np.arange(len(scored))
        own = sums[at_home] / np.maximum(self._sizes[self._labels[rows]] - 1, 1)
        sums[at_home] = np.inf
        other = (sums / self._sizes[:, None]).min(axis=0)
        return pairs.ClusterDistances(own * scored.unit, other * scored.unit, np.nan, np.nan)

    def _batches_of_points(self) -> Iterator[tuple[slice, Floats]]:
        return ((rows, batch.values) for rows, batch in self._batches_like(self._scored_space))

    @cached_property
    def _scored_space(self) -> Space:
        assert self._sample is not None
        return self._prepared.sample(self._sample.rows)

    def _batches_like(self, form: Space) -> Iterator[tuple[slice, Space]]:
        rows = slice(0, 0)
        for batch in self._prepared.batches_like(form, streamed_batch_rows(self._prepared.features.width)):
            rows = slice(rows.stop, rows.stop + len(batch))
            yield rows, batch
            progress.report(rows.stop / len(self._labels))
