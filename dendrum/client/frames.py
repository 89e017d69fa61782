"""Tables on their way to the server, and back as the kind of frame that the caller uses."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal, Self, TypeAlias

from dendrum.client.connection import to_json
from dendrum.errors import InputError

Library: TypeAlias = Literal["pandas", "polars"]
#: A pandas or a polars frame, or series. Which one is known only when the program runs.
Frame: TypeAlias = Any
Series: TypeAlias = Any


@dataclass(frozen=True, eq=False)
class Frames:
    """How a dataset's rows are handed back."""

    library: Library
    #: A pandas index with an entry for each of the dataset's rows, so that answers line up with what was uploaded.
    index: Any = None

    def like(self, table: Any) -> Self:
        pandas, polars = sys.modules.get("pandas"), sys.modules.get("polars")
        if pandas and isinstance(table, pandas.DataFrame | pandas.Series):
            return type(self)("pandas", table.index)
        if polars and isinstance(table, polars.DataFrame | polars.LazyFrame | polars.Series):
            return type(self)("polars")
        return type(self)(self.library)

    def from_parquet(self, content: bytes, rows: Any = slice(None)) -> Frame:
        """`rows` are the places in the dataset of the file's rows, or the name of the column that has them."""
        if self.library == "polars":
            import polars as pl

            return pl.read_parquet(content)
        import pandas as pd
        import pyarrow as pa
        from pyarrow.parquet import ParquetFile

        # Labels are Int32. Left alone, pandas would turn them into floats when one row was skipped.
        nullable = {pa.int32(): pd.Int32Dtype()}
        frame = ParquetFile(pa.BufferReader(content)).read().to_pandas(types_mapper=nullable.get)
        if self.index is not None:
            # A `limit` leaves only the first of these rows.
            frame.index = self.index[frame[rows] if isinstance(rows, str) else rows][: len(frame)]
        return frame


@contextmanager
def as_upload(table: Any, options: dict[str, Any]) -> Iterator[tuple[tuple[str, IO[bytes]], dict[str, Any]]]:
    """A named file that can be read more than once, and the query that goes with it."""
    declared: dict[str, str] = {}
    file: IO[bytes]
    if isinstance(table, str | os.PathLike):
        path = Path(table)
        name, file = path.name, path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())
    elif isinstance(table, list | tuple):
        name, file = "table.json", io.BytesIO(to_json(table))
    else:
        name, (file, declared) = "table.parquet", _to_parquet(table)
    types = options.get("types") or {}
    if not isinstance(types, str):
        types = to_json(declared | dict(types)).decode() if declared or types else None
    with file:
        yield (name.encode(errors="replace").decode(), file), options | {"types": types}


def _to_parquet(table: Any) -> tuple[IO[bytes], dict[str, str]]:
    """The table as the library would read it, and the types that its dtypes state."""
    import polars as pl

    from dendrum.tables.reading import ReadOptions
    from dendrum.tables.reading.formats.in_memory import InMemory

    held = InMemory(table, ReadOptions())
    (columns,) = held.batches()
    names = [held.name_of(position) for position in range(len(columns))]
    if len(set(names)) < len(names):
        raise InputError(f"Two columns are named {max(names, key=names.count)!r}. Rename one of them.")
    file = io.BytesIO()
    frame = pl.DataFrame(dict(zip(names, columns, strict=True)))
    if held.names and held.names.count("") == 1:
        frame.columns = held.names  # A blank heading says that its column names the rows.
    frame.write_parquet(file, compression="lz4", statistics=False)
    declared = {names[position]: type for position, type in held.declared_types.items()}
    # With any stated type the server looks for no matrix, and a square frame with named rows may be one.
    may_be_matrix = held.declared_types == {0: "identifier"} and len(columns) == len(columns[0]) + 1
    return file, {} if may_be_matrix else declared
