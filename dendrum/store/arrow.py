"""Tables and NumPy arrays as chunks: each chunk is one uncompressed Arrow IPC file."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dendrum.store.bundles import Bundle, Draft
from dendrum.tables.chunks import CHUNK_BYTES


def as_chunk(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_ipc(buffer, compression="uncompressed")
    return buffer.getvalue()


def read_frames(bundle: Bundle, positions: range, columns: list[str] | None = None) -> Iterator[pl.DataFrame]:
    for data in bundle.read(positions):
        yield pl.read_ipc(io.BytesIO(data), columns=columns)


def write_arrays(draft: Draft, arrays: Mapping[str, NDArray[Any]]) -> dict[str, Any]:
    """Write each array in C order as one column, and words as codes. Returns the manifest's entry for each."""
    entries = {}
    for name, array in arrays.items():
        values, first, coding = array.ravel(), draft.length, {}
        if array.dtype.kind == "U":
            words, codes = np.unique(values, return_inverse=True)
            values, coding = codes.astype(np.min_scalar_type(len(words))), {"words": words.tolist()}
        step = CHUNK_BYTES // values.itemsize
        for start in range(0, len(values), step):
            draft.add(as_chunk(pl.DataFrame({"values": values[start : start + step]})))
        entries[name] = {"dtype": values.dtype.name, "shape": array.shape, "chunks": [first, draft.length], **coding}
    return entries


def read_array(bundle: Bundle, name: str) -> NDArray[Any]:
    entry = bundle.manifest["arrays"][name]
    array = np.empty(entry["shape"], entry["dtype"])
    values, filled = array.reshape(-1), 0
    for frame in read_frames(bundle, range(*entry["chunks"])):
        values[filled : filled + frame.height] = frame.to_series().to_numpy()
        filled += frame.height
    return np.array(entry["words"])[array] if "words" in entry else array


def read_array_if_stored(bundle: Bundle, name: str) -> NDArray[Any] | None:
    return read_array(bundle, name) if name in bundle.manifest["arrays"] else None
