"""A table's summary, from the tallies of its columns: their names and types, and the one that labels the rows."""

from dataclasses import replace

from dendrum.tables.reading.format import Format
from dendrum.tables.reading.inference.column_types import Inference, shown_date_order
from dendrum.tables.reading.inference.identifiers import count_row_numbers
from dendrum.tables.reading.tallies.columns import Tally
from dendrum.tables.reading.tallies.table import TableTally
from dendrum.tables.summary import Column, TableSummary

_MOST_WARNINGS = 100


def summarise(format: Format, table: TableTally) -> TableSummary:
    options, tallies, rows = format.options, table.columns, table.rows
    warnings, read_as = list(format.warnings), dict(format.read_as)
    all_headers: list[str | None] = [*format.names] if format.names else [None] * len(tallies)
    # A column with no name and no cell is a margin of the sheet.
    positions = [at for at, tally in enumerate(tallies) if all_headers[at] or not tally.is_empty] or [0]
    if len(positions) < len(tallies):
        read_as["empty_columns"] = len(tallies) - len(positions)
    headers = [all_headers[position] for position in positions]
    names = _distinct_names(headers, warnings)
    date_orders = set(map(shown_date_order, tallies)) - {None}
    date_order = date_orders.pop() if len(date_orders) == 1 else None
    row_numbers = count_row_numbers(headers, [tallies[at] for at in positions], is_text_file=format.is_all_text)
    columns, labels = [], []
    for place, (position, name, header) in enumerate(zip(positions, names, headers, strict=True)):
        among = place if len(names) > 1 else None
        inference = Inference(
            name, header, tallies[position], options, among, date_order, format.kind == "table", place < row_numbers
        )
        column, remarks = inference.column(format.declared_types.get(position))
        columns.append(replace(column, shift=position - place))
        warnings += remarks
        if column.type == "identifier" and tallies[position].tells_rows_apart and not _repeats_our_numbers(inference):
            labels.append((not inference.has_id_name, column.holds != "text", place))
    if any(column.is_qualitative for column in columns):
        correlated = table.correlations.by_column(dict(zip(positions, columns, strict=True)))
        columns = [replace(column, correlated=correlated.get(column.name)) for column in columns]
    if len(warnings) > _MOST_WARNINGS:
        warnings[_MOST_WARNINGS:] = [f"There are {len(warnings) - _MOST_WARNINGS:,} more warnings."]
    id_column = options.id_column or (names[min(labels)[-1]] if labels else None)
    read_as |= {"kind": format.kind, **_readings_of_cells(columns, [tallies[at] for at in positions])}
    unused = {at for at, column in zip(positions, columns, strict=True) if column.type in ("identifier", "text")}
    distinct_rows = table.distinct_rows.estimate(rows, unused)
    summary = TableSummary(format.kind, rows, tuple(columns), id_column, read_as, tuple(warnings), distinct_rows)
    for name in [*options.types, *filter(None, [options.id_column])]:
        summary.position(name)
    return summary


def _repeats_our_numbers(inference: Inference) -> bool:
    numbers = inference.tally.numbers
    return numbers.counts_up and numbers.min == 0 and not inference.has_id_name


def _readings_of_cells(columns: list[Column], tallies: list[Tally]) -> dict[str, dict]:
    """What `read_as` says of single columns."""
    dates = {
        column.name: column.dates
        for column, tally in zip(columns, tallies, strict=True)
        if column.type == "date" and (tally.dates.doubt or shown_date_order(tally) or column.dates == "serial")
    }
    missing = {column.name: said for column in columns if (said := column.missing_codes or _missing_words(column))}
    return {key: value for key, value in (("dates", dates), ("missing", missing)) if value}


def _missing_words(column: Column) -> list[str]:
    return [word for word, category in (column.aliases or {}).items() if category is None]


def _distinct_names(headers: list[str | None], warnings: list[str]) -> list[str]:
    taken = set(headers)
    names: dict[str, None] = {}
    for position, header in enumerate(headers):
        name = header
        if not name or name in names:
            name = f"{header or 'column'}_{position}"
            while name in taken:
                name += "_"
            taken.add(name)
            if header:
                warnings.append(f"The name {header!r} is repeated, so column {position} is called {name!r}.")
        names[name] = None
    return list(names)
