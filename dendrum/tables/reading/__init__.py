"""Bytes to stored chunks and a summary, in one pass and in bounded memory.

One of the `formats` gives batches of columns and knows nothing of types. `packing` finds the numbers in their text.
`layouts` brings matrices and baskets into one form each, and takes out totals. The `tallies` see every batch, and
`inference` decides the types from them once the file has ended.
"""

from dendrum.tables.reading.options import Limits, ReadOptions, ReadOptionsSchema, load_options
from dendrum.tables.reading.reader import Reading, read_table

__all__ = ["Limits", "ReadOptions", "ReadOptionsSchema", "Reading", "load_options", "read_table"]
