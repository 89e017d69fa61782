"""The sweep over all pairs that gives every row's mean distance to every cluster, in linear memory.

The rows are sorted by cluster and cut into *segments*, none of which spans two clusters. Each segment meets those
after it once, and the distances count for both sides. A row thus sees the clusters in order, and needs only a running
sum for the current one.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dendrum.arrays import Flags, Floats, Ints, Labels
from dendrum.geometry.distances import QUAD, aligned_empty, blocks_per_stretch, finish, pack, to_block
from dendrum.geometry.group_distances import LEAST, MEAN, all_point_distances
from dendrum.geometry.metric import Metric
from dendrum.geometry.space import Space
from dendrum.runtime import lanes, progress
from dendrum.runtime.kernels import kernel
from dendrum.runtime.lanes import WIDTH
from dendrum.runtime.threads import in_parallel


class ClusterDistances(NamedTuple):
    #: Each scored row's mean distance to the other rows of its cluster, or 0 when it is alone.
    own: Floats
    #: Its least mean distance to another cluster.
    other: Floats
    least_between: float
    greatest_within: float


class _Layout(NamedTuple):
    """The sorted rows. Each cluster is filled up to whole blocks with copies of its last row, which weigh nothing."""

    metric: Metric
    blocks: Floats
    weights: Floats
    #: Where each segment starts, and where the last one stops.
    segment_starts: Ints


class Queries(NamedTuple):
    """A whole number of quads."""

    points: Floats
    weights: Floats


class _Sums(NamedTuple):
    #: [segment, query]
    of_queries: Floats
    #: By slot: the distances from the queries, added to what is there.
    of_slots: Floats
    #: [segment, least or greatest]
    extremes: Floats


def distance_matrix(space: Space) -> Floats:
    """All distances, as a square matrix."""
    matrix = all_point_distances(space.formula, space.values, MEAN)[: len(space), : len(space)] * space.unit
    np.fill_diagonal(matrix, 0.0)
    return matrix


def tabulated(space: Space) -> Space:
    """The same distances to the last bit, each computed once and then read from a matrix."""
    stored = Space.stored(all_point_distances(space.formula, space.values, LEAST)).take(np.arange(len(space)))
    return replace(stored, formula=stored.formula._replace(finish=space.formula.finish), unit=space.unit)


def cluster_distances(
    space: Space, labels: Labels | Ints, rows: Ints | None = None, rivals: Flags | None = None
) -> ClusterDistances:
    """The terms of the silhouette and of Dunn's index, for labels that run from 0 to k - 1.

    With `rows`, only those are scored, still against all rows, and the two extremes are NaN. `rivals` can then
    mark, by cluster and scored row, the only clusters that a row needs to meet: its own, and any that may be nearest.
    """
    sweep = Sweep(space, labels)
    own, other, least, greatest = sweep.all_rows() if rows is None else sweep.some_rows(rows, rivals)
    peers = sweep.sizes[labels if rows is None else labels[rows]] - 1
    own = np.where(peers > 0, own, 0.0) / np.maximum(peers, 1)
    return ClusterDistances(own * space.unit, other * space.unit, least * space.unit, greatest * space.unit)


class Sweep:
    def __init__(self, space: Space, labels: Labels | Ints) -> None:
        self.space, self.labels = space, labels
        self.sizes = np.bincount(labels)
        padded = -(-self.sizes // WIDTH) * WIDTH
        self.cluster_starts = np.concatenate([[0], np.cumsum(padded)])
        cluster_of_slot = np.repeat(np.arange(len(padded)), padded)
        rank = np.arange(len(cluster_of_slot)) - self.cluster_starts[cluster_of_slot]
        size = self.sizes[cluster_of_slot]
        first_sorted = (np.cumsum(self.sizes) - self.sizes)[cluster_of_slot]
        self.row_of_slot = np.argsort(labels, kind="stable")[first_sorted + np.minimum(rank, size - 1)]
        self.points = space.values.take(self.row_of_slot, axis=0)
        # A segment's rows stay in the second-level cache while it meets the others.
        self.segment_rows = min(1024, max(64, 2**15 // space.values.shape[1] // WIDTH * WIDTH))
        starts = np.flatnonzero(rank % self.segment_rows == 0)
        self.cluster_of_segment = cluster_of_slot[starts]
        self.first_segments = np.flatnonzero(rank[starts] == 0)
        weights = (rank < size).astype(np.float64)
        self.layout = _Layout(space.formula, pack(self.points), weights, np.append(starts, len(rank)))

    @cached_property
    def slot_of_row(self) -> Ints:
        slots, real = np.empty(len(self.labels), np.int64), np.flatnonzero(self.layout.weights)
        slots[self.row_of_slot[real]] = real
        return slots

    def all_rows(self) -> tuple[Floats, Floats, float, float]:
        starts, slots = self.layout.segment_starts, len(self.points)
        running = aligned_empty(slots)
        running[:] = 0.0
        own, other = np.empty(slots), np.full(slots, np.inf)
        least, greatest = np.inf, 0.0
        for segment, cluster in enumerate(self.cluster_of_segment):
            progress.report(1 - (1 - starts[segment] / slots) ** 2)
            here, cluster_stop = slice(starts[segment], starts[segment + 1]), self.cluster_starts[cluster + 1]
            own[here] = running[here]
            sums = self.meet(Queries(self.points[here], self.layout.weights[here]), segment, running)
            firsts = np.concatenate([[segment], self.first_segments[cluster + 1 :]])
            by_cluster = np.add.reduceat(sums.of_queries, firsts)
            own[here] += by_cluster[0]
            means = by_cluster[1:] / self.sizes[cluster + 1 :, None]
            other[here] = np.minimum(other[here], means.min(axis=0, initial=np.inf))
            within = self.cluster_of_segment[segment:] == cluster
            least = sums.extremes[segment:, 0][~within].min(initial=least)
            greatest = sums.extremes[segment:, 1][within].max(initial=greatest)
            if here.stop == cluster_stop:
                later = slice(cluster_stop, None)
                np.minimum(other[later], running[later] / self.sizes[cluster], out=other[later])
                running[later] = 0.0
        return own[self.slot_of_row], other[self.slot_of_row], least, greatest

    def some_rows(self, rows: Ints, rivals: Flags | None) -> tuple[Floats, Floats, float, float]:
        own, other, unused = np.empty(len(rows)), np.full(len(rows), np.inf), np.zeros(len(self.points))
        edges = np.append(self.first_segments, len(self.cluster_of_segment))
        # Places among the rows, and the run of clusters that they meet.
        runs = [(np.arange(len(rows)), 0, len(self.sizes))]
        if rivals is not None:
            runs = [(np.flatnonzero(meets), cluster, cluster + 1) for cluster, meets in enumerate(rivals)]
        meetings = [
            (places[start : start + self.segment_rows], first, stop)
            for places, first, stop in runs
            for start in range(0, len(places), self.segment_rows)
        ]
        for done, (here, first, stop) in enumerate(meetings):
            progress.report(done / len(meetings))
            points = self.space.values.take(np.pad(rows[here], (0, -len(here) % QUAD), mode="edge"), axis=0)
            sums = self.meet(Queries(points, np.zeros(len(points))), int(edges[first]), unused, edges[stop])
            by_cluster = np.add.reduceat(sums.of_queries[: edges[stop], : len(here)], edges[first:stop])
            labels = self.labels[rows[here]]
            at_home = np.flatnonzero((first <= labels) & (labels < stop))
            own_cells = labels[at_home] - first, at_home
            own[here[at_home]] = by_cluster[own_cells]
            by_cluster[own_cells] = np.inf
            other[here] = np.minimum(other[here], (by_cluster / self.sizes[first:stop, None]).min(axis=0))
        return own, other, np.nan, np.nan

    def meet(self, queries: Queries, first_segment: int, running: Floats, stop_segment: int | None = None) -> _Sums:
        count = len(self.cluster_of_segment)
        sums = _Sums(np.zeros((count, len(queries.points))), running, np.empty((count, 2)))

        def work(start: int, stop: int) -> None:
            _add_distances(self.layout, queries, first_segment + start, first_segment + stop, sums)

        # Many small segments go to a thread together, or the calls would cost more than the distances.
        pairs_a_segment = len(queries.points) * len(self.points) // count
        batch = max(1, 2**23 // (pairs_a_segment * (self.points.shape[1] + 8)))
        in_parallel(work, int(stop_segment or count) - first_segment, batch)
        return sums


@kernel
def _add_distances(layout: _Layout, queries: Queries, first_segment: int, last_segment: int, sums: _Sums) -> None:
    stretch = blocks_per_stretch(layout.blocks)
    for segment in range(first_segment, last_segment):
        least, greatest = lanes.filled(np.inf, 0.0), lanes.filled(0.0, 0.0)
        stop = layout.segment_starts[segment + 1] // WIDTH
        for first_block in range(layout.segment_starts[segment] // WIDTH, stop, stretch):
            for first in range(0, len(queries.points), QUAD):
                rows = (first, first + 1, first + 2, first + 3)
                totals = lanes.filled(0.0, lanes.spread(queries.points, rows, 0))
                for block in range(first_block, min(first_block + stretch, stop)):
                    distances = finish(
                        layout.metric, to_block(layout.metric, queries.points, rows, layout.blocks, block)
                    )
                    totals = lanes.multiply_add(distances, lanes.load(layout.weights, block * WIDTH), totals)
                    of_slots = lanes.load(sums.of_slots, block * WIDTH)
                    groups = lanes.groups_of(distances)
                    for member in range(QUAD):
                        of_slots = lanes.multiply_add(
                            groups[member], queries.weights[np.uint64(first + member)], of_slots
                        )
                        least, greatest = lanes.minimum(least, groups[member]), lanes.maximum(greatest, groups[member])
                    lanes.store(sums.of_slots, block * WIDTH, of_slots)
                groups = lanes.groups_of(totals)
                for member in range(QUAD):
                    sums.of_queries[segment, first + member] += lanes.total(groups[member])
        sums.extremes[segment, 0], sums.extremes[segment, 1] = lanes.least(least), lanes.greatest(greatest)
