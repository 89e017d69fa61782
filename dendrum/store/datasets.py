"""Datasets: an upload's chunks and its summary. A dataset never changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import accumulate
from typing import Any, Protocol, Self

import polars as pl
from sqlalchemy import Row, insert, select

from dendrum.store.arrow import as_chunk, read_frames
from dendrum.store.bundles import Bundle, Draft, purge
from dendrum.store.columns import as_datetime, new_id
from dendrum.store.database import Database
from dendrum.store.deleting import delete_dataset, refuse_if_used
from dendrum.store.errors import NotFoundError
from dendrum.store.idempotency import IdempotencyKey, ReplayedError, bind_idempotency_key
from dendrum.store.locks import lock_dataset
from dendrum.store.models import datasets
from dendrum.store.pages import Page, newest_first
from dendrum.store.parts import collect_parts
from dendrum.store.quotas import Usage, check_storage, lock_workspace
from dendrum.tables.ahead import ahead
from dendrum.tables.source import Source
from dendrum.tables.summary import TableSummary

#: Enough to keep the reader busy while the database waits for its disk.
_CHUNKS_AHEAD = 8


class Upload(Protocol):
    """What `dendrum.tables.reading.read_table` returns."""

    def chunks(self) -> Iterable[pl.DataFrame]: ...

    @property
    def summary(self) -> TableSummary:
        """Ready once the chunks have been read."""


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str | None
    created_at: datetime
    summary: TableSummary

    @classmethod
    def from_row(cls, row: Row[Any]) -> Self:
        return cls(row.id, row.name, as_datetime(row.created_at), TableSummary.from_json(row.summary))


class Datasets:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._usage = Usage(database)

    def create(
        self, upload: Upload, name: str | None = None, key: IdempotencyKey | None = None, most_bytes: int | None = None
    ) -> Dataset:
        """Store the upload, or return the dataset that this key already made. If anything raises, nothing is left.

        `most_bytes` is the workspace's quota.
        """
        try:
            with Draft(self._database, new_id("ds")) as draft:
                chunk_rows: list[int] = []
                for chunk, rows in ahead(((as_chunk(one), one.height) for one in upload.chunks()), _CHUNKS_AHEAD):
                    if most_bytes is not None and chunk_rows:
                        self._usage.check_room(0, most_bytes)
                    draft.add(chunk)
                    chunk_rows.append(rows)
                values = {"id": draft.id, "name": name, "summary": upload.summary.to_json()}
                key = key and key.settled()
                with self._database.writing() as connection:
                    lock_workspace(connection)
                    row = connection.execute(insert(datasets).returning(datasets), values).one()
                    bind_idempotency_key(connection, key, dataset_id=draft.id)
                    draft.keep(connection, {"kind": "dataset", "chunk_rows": chunk_rows})
                    if most_bytes is not None:
                        check_storage(connection, most_bytes)
        except ReplayedError as replayed:
            return self.get(replayed.resource_id)
        return Dataset.from_row(row)

    def get(self, dataset_id: str) -> Dataset:
        for row in self._database.rows(select(datasets).where(datasets.c.id == dataset_id)):
            return Dataset.from_row(row)
        raise NotFoundError("dataset", dataset_id)

    def page(self, *, cursor: str | None = None, limit: int = 100) -> Page[Dataset]:
        """Newest first."""
        return newest_first(self._database, datasets, select(datasets), Dataset.from_row, cursor=cursor, limit=limit)

    def source(self, dataset_id: str) -> Source:
        """The table. It holds one chunk in memory at a time, and no connection in between."""
        bundle = Bundle(self._database, "dataset", dataset_id)

        def read_chunks(columns: list[str] | None) -> Iterator[pl.DataFrame]:
            return read_frames(bundle, range(len(bundle.manifest["chunk_rows"])), columns)

        return Source(self.get(dataset_id).summary, read_chunks)

    def stretch(self, dataset_id: str, start: int, stop: int) -> Source:
        """These rows of a dataset, under the types of the whole. Only the chunks that hold them are read."""
        bundle = Bundle(self._database, "dataset", dataset_id)
        edges = [0, *accumulate(bundle.manifest["chunk_rows"])]
        chunks = range(bisect_right(edges, start) - 1, bisect_left(edges, stop))

        def read_chunks(columns: list[str] | None) -> Iterator[pl.DataFrame]:
            for chunk, frame in zip(chunks, read_frames(bundle, chunks, columns), strict=True):
                yield frame[max(start - edges[chunk], 0) : stop - edges[chunk]]

        return Source(replace(self.get(dataset_id).summary, rows=stop - start, distinct_rows=None), read_chunks)

    def delete(self, dataset_id: str, *, cascade: bool = False) -> None:
        """Delete the dataset and its jobs. ConflictError while results or unfinished jobs use it, unless `cascade`."""
        with self._database.writing() as connection:
            if not lock_dataset(connection, dataset_id, to_delete=True):
                raise NotFoundError("dataset", dataset_id)
            if not cascade:
                refuse_if_used(connection, dataset_id)
            deleted = delete_dataset(connection, dataset_id)
        purge(self._database, deleted)
        collect_parts(self._database)
