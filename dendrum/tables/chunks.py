"""The size in which tables and arrays are stored. Both the reader and the store cut to it."""

CHUNK_BYTES = 4 << 20
