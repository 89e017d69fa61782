"""Merging the closest pair, one at a time, on rows of a `cost_matrix`. It takes any space and any linkage.

The matrix has a fixed budget of cells. While the clusters are too many for it, it is a cache: the rows that will be
needed soon are computed in batches, and those of small clusters, which are cheap to compute again, make room.
"""

from typing import Protocol, Self

import numpy as np

from dendrum.algorithms.hierarchical.linkage.candidates import nearest_of, new_candidates, new_log
from dendrum.algorithms.hierarchical.linkage.cost_matrix import Matrix, adopt_rows, merge_closest
from dendrum.algorithms.hierarchical.linkage.merges import Merges
from dendrum.algorithms.hierarchical.linkage.rules import Rule
from dendrum.algorithms.hierarchical.linkage_cost import matrix_cells
from dendrum.arrays import Floats, Ints
from dendrum.geometry.distances import aligned_empty, pack
from dendrum.geometry.group_distances import CELLS_FOR_ONE_THREAD, Groups, all_group_distances, fill_rows
from dendrum.runtime import progress
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel


class Clusters(Protocol):
    rule: Rule
    masses: Floats
    #: One point of each cluster.
    rows: Ints

    def as_groups(self, living: Ints) -> Groups:
        """The points whose distances give the costs between these clusters."""

    def absorb(self, kept: Ints, gone: Ints, shares: Floats) -> None:
        """Make merges, in order. `shares` is the part of each merged cluster that `gone` makes up."""

    def only(self, clusters: Ints) -> Self:
        """These clusters, numbered from 0."""


def merge_all(clusters: Clusters, merges: Merges, nearest: tuple[Floats, Ints] | None = None) -> None:
    """`nearest` is what `rounds` knew of the clusters."""
    count = len(clusters.rows)
    cells = matrix_cells(len(merges.heights) + 1)
    fitting = int(cells**0.5) // WIDTH * WIDTH
    costs, partners = nearest or (np.zeros(count), np.full(count, -1))
    # Most of the time goes to the rows, and a pass costs about the same however many clusters share the points.
    passes = 1 + max(0, int(np.ceil(np.log2(count / fitting))))
    for number in range(passes if count > 1 else 0):
        left = 1 if number == passes - 1 else max(fitting, -(-count // 2))
        with progress.part(number / passes, (number + 1) / passes):
            run = _Run(clusters.only(np.arange(count)), costs, partners, count - left, cells)
            run.merge(merges)
        clusters, costs, partners = run.remaining()
        count = left
        del run


class _Run:
    """A number of merges on one matrix, whose columns keep their places."""

    def __init__(self, clusters: Clusters, costs: Floats, partners: Ints, merge_count: int, cells: int) -> None:
        self.clusters, self.log, self.done = clusters, new_log(merge_count), 0
        count = len(clusters.rows)
        everyone, padding = np.arange(count), (0, -count % WIDTH)
        self.candidates = new_candidates(np.pad(costs, padding, constant_values=np.inf), partners)
        masses = np.pad(clusters.masses, padding, constant_values=1.0)
        vacant = np.pad(np.zeros(count), padding, constant_values=np.inf)
        self.whole = count * len(masses) <= cells
        if self.whole:
            with progress.part(0.0, 0.9):
                rows, row_of = all_group_distances(clusters.as_groups(everyone), count), np.arange(count)
        else:
            rows, row_of = aligned_empty(max(4, cells // len(masses)), len(masses)), np.full(count, -1)
        self.matrix = Matrix(rows, row_of, np.zeros(count, np.int64), masses, vacant)
        if self.whole:
            self._adopt(everyone)

    def merge(self, merges: Merges) -> None:
        clusters, log = self.clusters, self.log
        while self.done < len(log.kept):
            start = self.done
            stop = min(start + 1024, len(log.kept))
            self.done = merge_closest(clusters.rule, self.matrix, self.candidates, log, start, stop)
            new = slice(start, self.done)
            merges.add(clusters.rows[log.kept[new]], clusters.rows[log.gone[new]], log.costs[new])
            clusters.absorb(log.kept[new], log.gone[new], log.shares[new])
            if not self.whole:
                if self.done < stop:
                    self._fetch()
                # The first searches of all clusters may come before any merge.
                progress.report(0.2 * np.mean(self.candidates.searched >= 0) + 0.8 * self.done / len(log.kept))

    def remaining(self) -> tuple[Clusters, Floats, Ints]:
        """The clusters that are left, with their costs and their partners where those still hold."""
        self.clusters.masses, living = self.matrix.masses, self._living()
        return self.clusters.only(living), *nearest_of(self.candidates, living)

    def _living(self) -> Ints:
        return np.flatnonzero(self.matrix.vacant == 0)

    def _fetch(self) -> None:
        """Compute the missing rows of the clusters with the least costs, and of their partners."""
        matrix, living = self.matrix, self._living()
        costs = self.candidates.costs[living]
        batch = min(len(living), max(1, min(256, len(matrix.cells) // 4)))
        limit = np.partition(costs, batch - 1)[batch - 1]
        soon = np.concatenate([living[costs < limit], living[costs == limit]])[:batch]
        partners = self.candidates.partners[soon]
        needed = np.union1d(soon, partners[(partners >= 0) & (matrix.vacant[partners] == 0)])
        wanted = needed[matrix.row_of[needed] < 0]

        held = np.flatnonzero(matrix.row_of >= 0)
        free = np.setdiff1d(np.arange(len(matrix.cells)), matrix.row_of[held], assume_unique=True)
        groups = self.clusters.as_groups(living)
        if len(free) < len(wanted):
            held = np.setdiff1d(held, needed, assume_unique=True)
            sizes = np.bincount(groups.of_point)[held]
            evicted = held[np.lexsort((-self.candidates.costs[held], sizes))[: len(wanted) - len(free)]]
            free = np.concatenate([free, matrix.row_of[evicted]])
            matrix.row_of[evicted] = -1
        matrix.row_of[wanted], matrix.known[wanted] = free[: len(wanted)], self.done
        fill_rows(groups, pack(groups.points), wanted, matrix.cells, matrix.row_of[wanted])
        self._adopt(wanted)

    def _adopt(self, clusters: Ints) -> None:
        def work(start: int, stop: int) -> None:
            adopt_rows(self.clusters.rule, self.matrix, self.candidates, clusters[start:stop], self.done)

        in_parallel(work, len(clusters), max(64, CELLS_FOR_ONE_THREAD // len(self.matrix.masses)))
