"""A clustering, arranged to take new rows. Building it reads the table once. It is then shared, and never changes."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.algorithms.landmarks import LabelledRows
from dendrum.arrays import NOISE, SKIPPED, Flags, Floats, Ints, Labels
from dendrum.assignment.basis import Basis
from dendrum.assignment.clustered import ChosenTargets, ClusteredRows, Labelled, Targets, encoded_rows
from dendrum.assignment.donors import MOST_DONORS, Donors
from dendrum.assignment.layout import Layout, check_takes_rows
from dendrum.assignment.new_rows import NewRows
from dendrum.assignment.placement import Assignment, Notes, Placement, assignment_of
from dendrum.errors import InputError
from dendrum.evaluation.sampling import sample_of
from dendrum.geometry import metric as forms
from dendrum.geometry.space import Space
from dendrum.runtime import progress
from dendrum.tables.features.frames import batch_rows, of_height
from dendrum.tables.features.metrics import CODED_METRICS, COORDINATE_METRICS, QUANTITY_TYPES
from dendrum.tables.features.missing import too_empty, without_direction
from dendrum.tables.picking import frames_at
from dendrum.tables.summary import listed

#: A coordinate is brought within this, so that its square is a number.
_FARTHEST = 1e150
#: A basket has one more word of bits, for the items that no clustered basket had.
_UNSEEN_BITS = 64
_CELLS_A_REPORT = 2**33


class Model:
    def __init__(self, basis: Basis) -> None:
        check_takes_rows(basis.source.summary)
        self._transform = transform = basis.transform
        self._layout = Layout(basis.source.summary, transform.encoders)
        self._of_baskets = basis.source.summary.kind == "baskets"
        self._refuses_gaps = basis.spec["missing"] == "error"
        self._radius, self._has_noise = basis.radius, basis.cores is not None
        self.bytes = basis.model_bytes

        rows = np.flatnonzero(basis.labels != SKIPPED)
        sampling = f"What is unusual is judged by a sample of {basis.held_rows:,} clustered rows."
        self._warnings = [sampling] if basis.held_rows < len(rows) else []
        rows = rows[sample_of(len(rows), basis.held_rows, 0)]
        values = encoded_rows(basis.source, transform, rows)
        has_coordinates = transform.metric in COORDINATE_METRICS
        self._donors = Donors(values[sample_of(len(rows), MOST_DONORS, 0)]) if has_coordinates else None
        space = transform.space(np.pad(values, ((0, 0), (0, 1))) if self._of_baskets else values)
        del values
        self._rows = ClusteredRows(space, basis.labels[rows])
        self.rule, self._targets = _own_rule(basis, space, rows)

    @property
    def cells_read(self) -> int:
        """Roughly, for one new row."""
        return self._rows.finder.cells_read

    def assign(self, table: Any, only: Ints | None = None) -> Assignment:
        """Of all the table's rows, or `only` of these, which rise."""
        return assignment_of([self.place(table, only)])

    def place(self, table: Any, only: Ints | None = None) -> Placement:
        notes = Notes(self.rule, self._warnings)
        new, parts, done = NewRows(self._layout, table, notes), [], 0
        height = min(batch_rows(self._transform.width), max(_CELLS_A_REPORT // self.cells_read, 256))
        for frame in of_height(new.frames() if only is None else frames_at(new.frames(), only), height):
            parts.append(self._place(frame))
            done += frame.height
            progress.report(done / (new.count if only is None else len(only)))
        labels, distances, unusual = map(np.concatenate, zip(*parts, strict=True))
        return Placement(labels, distances, unusual, notes)

    def _place(self, frame: pl.DataFrame) -> tuple[Labels, Floats, Flags]:
        values, usable = self._encoded(frame)
        labels, distances = np.full(frame.height, SKIPPED, np.int32), np.full(frame.height, np.nan)
        unusual = np.zeros(frame.height, bool)
        # One row with a gap would put all the others on Gower's slow formula.
        gappy = np.isnan(values).any(axis=1) if self._transform.metric in CODED_METRICS else np.zeros_like(usable)
        for part in (usable & ~gappy, usable & gappy):
            if part.any():
                labels[part], distances[part], unusual[part] = self._nearest(self._space(values[part]))
        if self._transform.metric == "gower":
            unusual |= usable & self._are_out_of_range(values)
        return labels, distances, unusual

    def _nearest(self, queries: Space) -> tuple[Labels, Floats, Flags]:
        of_row, to_row = self._rows.place(queries, only_to_judge=isinstance(self._targets, Targets | ChosenTargets))
        labels, to_target = self._targets.place(queries) if self._targets else (of_row, None)
        distances, unusual = to_row if to_target is None else to_target, self._rows.are_far(to_row)
        if self._radius is not None:
            labels = np.where(distances <= self._radius, labels, NOISE)
            unusual &= labels == NOISE
        elif self._has_noise and not self._targets:
            labels = np.where(unusual, NOISE, labels)
        if self._transform.metric == "jaccard":
            # With no item in common, every row is the nearest.
            labels, unusual = np.where(to_row < 1, labels, NOISE), unusual | (to_row >= 1)
        return np.where(self._rows.are_known(to_row), of_row, labels), distances, unusual

    def _encoded(self, frame: pl.DataFrame) -> tuple[Floats, Flags]:
        """The rows as numbers, and which of them have enough values to be placed."""
        transform = self._transform
        values = transform.encode(frame)
        if self._of_baskets:
            return self._with_unseen_items(values, frame.to_series())
        usable, gappy = np.ones(frame.height, bool), [one.name for one in frame.get_columns() if one.null_count()]
        if gappy and self._refuses_gaps:
            raise InputError(f"Values are missing in {listed(gappy)}, and the clustering has `missing: error`.")
        if gappy and not transform.imputes:
            # Beyond what the clustering itself would take, a row is placed if it has half its weight, as under Gower.
            types = {encoder.name: encoder.type for encoder in transform.encoders}
            usable = ~too_empty(frame, types, transform.weights, transform.metric)
            if transform.metric != "haversine":
                usable |= ~too_empty(frame, types, transform.weights, "gower")
        if transform.metric == "haversine" and (np.abs(values[:, 0]) > 90).any():
            raise InputError(f"Column {transform.encoders[0].name!r} is a latitude, and must be from -90 to 90.")
        if self._donors:
            self._donors.fill(values)
        return values, usable & ~without_direction(values, transform.metric)

    def _with_unseen_items(self, values: Floats, baskets: pl.Series) -> tuple[Floats, Flags]:
        """Such items match nothing, but count toward the size of the union."""
        sizes = baskets.list.len().fill_null(0).to_numpy().astype(np.int64)
        seen = np.unpackbits(values.view(np.uint8), axis=1).sum(axis=1, dtype=np.int64)
        unseen = Space.sets(np.arange(_UNSEEN_BITS) < (sizes - seen)[:, np.newaxis]).values
        return np.hstack([values, unseen]), (sizes > 0) | self._transform.imputes

    def _space(self, values: Floats) -> Space:
        form = self._rows.form
        if form.has_coordinates:
            with np.errstate(over="ignore"):
                return replace(form, values=form.like(values).values.clip(-_FARTHEST, _FARTHEST))
        space = self._transform.space(values)
        return replace(form, values=space.values) if form.formula.form == forms.GOWER_WITH_GAPS else space

    def _are_out_of_range(self, values: Floats) -> Flags:
        """Gower caps what one column adds, so its distance hides a wild value. The clustered ones are from 0 to 1."""
        spans = [self._transform.spans[one.name] for one in self._transform.encoders if one.type in QUANTITY_TYPES]
        amounts = np.hstack([values[:, :0], *(values[:, span] for span in spans)])
        return np.asarray(((amounts < -1) | (amounts > 2)).any(axis=1))


def _own_rule(basis: Basis, space: Space, rows: Ints) -> tuple[str, Targets | ChosenTargets | Labelled | None]:
    """What the method itself gives a row to. `space` holds the table's `rows`."""
    if landmarks := basis.landmarks:
        algorithm, labels = ALGORITHMS[basis.spec["algorithm"]["name"]], basis.labels[landmarks.rows]
        if algorithm.labeller:
            known = LabelledRows(
                space.take(rows.searchsorted(landmarks.rows)), labels, landmarks.extras, basis.spec["algorithm"]
            )
            return algorithm.assigns_by, Labelled(algorithm.labeller(known))
        if algorithm.chooser:
            choose = algorithm.chooser(landmarks, basis.transform)
            return algorithm.assigns_by, ChosenTargets(choose, landmarks.points, labels)
        return algorithm.assigns_by, Targets(landmarks.within(space), labels)
    if basis.medoids:
        medoids = np.sort(basis.medoids)
        return "medoid", Targets(space.take(rows.searchsorted(medoids)), basis.labels[medoids])
    if basis.radius is not None and basis.cores is not None and (cores := basis.cores[rows]).any():
        return "core_row", Targets(space.take(cores), basis.labels[rows[cores]])
    return "row", None
