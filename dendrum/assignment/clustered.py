"""The clustered rows, as far as new ones are compared with them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dendrum.arrays import NOISE, Flags, Floats, Ints, Labels
from dendrum.assignment.finders import IndexedFinder, finder_for
from dendrum.assignment.finders.finder import Doubt, Nearest
from dendrum.geometry import metric as forms
from dendrum.geometry.space import Space
from dendrum.geometry.within import reduced_radius
from dendrum.tables.features import Transform
from dendrum.tables.features.frames import batch_rows, of_height
from dendrum.tables.picking import frames_at
from dendrum.tables.source import Source

_MOST_PROBES, _LEAST_PROBES, _CELLS_FOR_PROBES = 2000, 200, 2**30
_ROUNDING = 1e-9


def encoded_rows(source: Source, transform: Transform, rows: Ints) -> Floats:
    values, start = np.empty((len(rows), transform.width)), 0
    batches = source.with_types(transform.types).batches(list(transform.spans))
    for frame in of_height(frames_at(batches, rows), batch_rows(transform.width)):
        transform.encode(frame, out=values[start : start + frame.height])
        start += frame.height
    return values


class Targets:
    """Points with labels."""

    def __init__(self, space: Space, labels: Labels) -> None:
        self.finder, self._labels = finder_for(space), labels

    def place(self, queries: Space) -> tuple[Labels, Floats]:
        """The label of each query's nearest point, and its distance."""
        return self._at(self.finder.nearest(queries))

    def _at(self, nearest: Nearest) -> tuple[Labels, Floats]:
        return self._labels[nearest.rows], nearest.distances


class ChosenTargets(NamedTuple):
    """Euclidean points with labels, among which the method chooses by its own rule."""

    choose: Callable[[Floats], Ints]
    points: Floats
    labels: Labels

    @np.errstate(over="ignore")
    def place(self, queries: Space) -> tuple[Labels, Floats]:
        values = queries.values * queries.unit + queries.offsets
        chosen = self.choose(values)
        return self.labels[chosen], np.linalg.norm(values - self.points[chosen], axis=1)


class Labelled(NamedTuple):
    """A method's own rule that goes by no single point, and so has no distance."""

    label: Callable[[Space], Labels]

    def place(self, queries: Space) -> tuple[Labels, None]:
        return self.label(queries), None


class ClusteredRows(Targets):
    def __init__(self, space: Space, labels: Labels) -> None:
        firsts = space.distinct.first_rows
        if len(firsts) < len(space):
            space, labels = space.take(firsts), labels[firsts]
        super().__init__(space, labels)
        #: The space without its rows, which the finder has.
        self.form = replace(space, values=space.values[:1].copy())
        self._limit = self._usual_limit(space, labels)
        self._doubt = Doubt(*(reduced_radius(space, share * self._limit) for share in (_ROUNDING, 1.0)))

    def place(self, queries: Space, *, only_to_judge: bool = False) -> tuple[Labels, Floats]:
        """With `only_to_judge`, a row that is neither known nor far may get a row that is near, and not the nearest."""
        nearest = self.finder.near_enough(queries, self._doubt) if only_to_judge else self.finder.nearest(queries)
        if self.form.formula.form == forms.GOWER_WITH_GAPS:
            assert isinstance(self.finder, IndexedFinder)
            equal = self.finder.equal_rows(queries)
            nearest.rows[equal >= 0], nearest.distances[equal >= 0] = equal[equal >= 0], 0.0
        return self._at(nearest)

    def are_known(self, distances: Floats) -> Flags:
        """Whether these are the distances of rows that equal a clustered one."""
        return distances <= _ROUNDING * self._limit

    def are_far(self, distances: Floats) -> Flags:
        return distances > (1 + _ROUNDING) * self._limit

    def _usual_limit(self, space: Space, labels: Labels) -> float:
        """How far a row can lie from all others and not stand out.

        That is as far past the 99th percentile of the clustered rows' own such distances as that is past their median.
        A multiple of either would flag nothing in many dimensions, where all distances are much alike.
        """
        if len(space) < 2:
            return 0.0
        members = np.flatnonzero(labels != NOISE) if (labels != NOISE).any() else np.arange(len(labels))
        count = min(max(_CELLS_FOR_PROBES // self.finder.cells_read, _LEAST_PROBES), _MOST_PROBES, len(members))
        probes = np.random.default_rng(0).choice(members, count, replace=False)
        median, high = np.quantile(self.finder.nearest(space.take(probes), probes).distances, [0.5, 0.99])
        return float(2 * high - median)
