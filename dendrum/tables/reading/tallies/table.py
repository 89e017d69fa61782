"""What a table's batches have been so far."""

from dendrum.tables.reading.format import Batch
from dendrum.tables.reading.tallies.columns import Tally
from dendrum.tables.reading.tallies.correlations import Correlations
from dendrum.tables.reading.tallies.distinct_rows import DistinctRowTally


class TableTally:
    def __init__(self) -> None:
        self.rows = 0
        self.columns: list[Tally] = []
        self.distinct_rows = DistinctRowTally()
        self.correlations = Correlations()

    def add(self, batch: Batch, names: list[str]) -> None:
        self.columns += [Tally(first_row=self.rows) for _ in batch[len(self.columns) :]]
        for tally, column in zip(self.columns, batch, strict=True):
            tally.add(column)
        self.distinct_rows.add(batch, self.columns, names)
        self.correlations.add(batch)
        self.rows += len(batch[0])
