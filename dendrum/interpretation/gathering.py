"""The one pass over the table that profiles stand on: exact sums and counts, and a sample for all else."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dendrum.arrays import Labels
from dendrum.evaluation.sampling import GroupSample, sample_groups
from dendrum.interpretation.moments import GroupMoments, MomentSums
from dendrum.interpretation.shares import CategoryCounts, Shares
from dendrum.runtime import progress
from dendrum.tables.features import Prepared
from dendrum.tables.features.encoders import Encoder
from dendrum.tables.features.frames import batch_rows, of_height
from dendrum.tables.features.metrics import QUANTITY_TYPES
from dendrum.tables.picking import rows_in
from dendrum.tables.summary import Column

AMOUNT_TYPES = ("numeric", "ordinal", "date")

_SAMPLE_CELLS = 1 << 22
_LEAST_SAMPLE, _MOST_SAMPLE = 2000, 20_000
#: The rows sampled of a small cluster, as far as the number of clusters and of columns allows.
_LEAST_A_GROUP, _USUAL_A_GROUP, _ENOUGH_A_GROUP = 20, 64, 1000


class Gathered(NamedTuple):
    moments: GroupMoments
    #: The same, but of the transformed values where the distance used those. A few huge values drown no trait here.
    telling: GroupMoments
    shares: dict[str, Shares]
    sample: GroupSample
    #: The sampled rows: the amounts in their order, and then the other columns but for vectors.
    frame: pl.DataFrame


def gather(
    prepared: Prepared, columns: Sequence[Column], bent: Mapping[str, Encoder], groups: Labels, group_count: int
) -> Gathered:
    amounts = [column for column in columns if column.type in AMOUNT_TYPES]
    ends = np.array([[column.min or 0, column.max or 0] for column in amounts]).reshape(-1, 2)
    bent_places = [place for place, column in enumerate(amounts) if column.name in bent]
    encoders = [bent[amounts[place].name] for place in bent_places]
    bent_ends = [encoder.convert(ends[at] * encoder.shrink) for at, encoder in zip(bent_places, encoders, strict=True)]
    sums = MomentSums(group_count, np.abs(np.vstack([ends, *bent_ends])).max(axis=1))
    counts = {
        column.name: CategoryCounts(group_count)
        for column in columns
        if column.type not in QUANTITY_TYPES or (column.type == "ordinal" and column.levels)
    }
    names = list(dict.fromkeys([*(column.name for column in amounts), *counts]))
    affordable = max(_SAMPLE_CELLS // max(len(names), prepared.features.width), _LEAST_SAMPLE)
    size, least = min(affordable, _MOST_SAMPLE), min(max(affordable // group_count, _LEAST_A_GROUP), _USUAL_A_GROUP)
    sample = sample_groups(groups, size, min(max(size // group_count, least), _ENOUGH_A_GROUP))
    start, pieces = 0, []
    for batch in of_height(prepared.source.batches(names) if names else (), batch_rows(len(names))):
        here = groups[start : start + batch.height]
        for place, series in enumerate(batch.get_columns()[: len(amounts)]):
            sums.add(place, series.to_numpy(), here)
        for place, encoder in enumerate(encoders, len(amounts)):
            sums.add(place, encoder.convert(encoder.read(batch[encoder.name])), here)
        for name, counted in counts.items():
            cells = batch[name].alias("")
            counted.add(cells.cast(pl.Int64) if cells.dtype == pl.Float64 else cells, here)
        pieces.append(rows_in(batch, start, sample.rows))
        start += batch.height
        progress.report(start / len(groups))

    everything, telling = sums.moments(), np.arange(len(amounts))
    telling[bent_places] = len(amounts) + np.arange(len(encoders))
    return Gathered(
        GroupMoments(*(part[:, : len(amounts)] for part in everything)),
        GroupMoments(*(part[:, telling] for part in everything)),
        {name: counted.shares() for name, counted in counts.items()},
        sample,
        pl.concat(pieces, rechunk=True) if pieces else pl.DataFrame(),
    )
