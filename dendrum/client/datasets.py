"""Tables on the server."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from dendrum.client.connection import Connection, route
from dendrum.client.errors import ClientError
from dendrum.client.frames import Frame, Frames, as_upload
from dendrum.client.resource import Resource


class Dataset(Resource):
    _collection = "datasets"
    _shown = ("name", "rows")

    name: str | None
    kind: str
    rows: int
    distinct_rows: int | None
    id_column: str | None
    #: Each has a `name`, a `type`, the number `missing`, and figures that suit the type.
    columns: list[dict[str, Any]]
    read_as: dict[str, Any]
    warnings: list[str]
    created_at: str

    @classmethod
    def upload(
        cls,
        connection: Connection,
        frames: Frames,
        table: Any,
        options: dict[str, Any],
        idempotency_key: str | None = None,
    ) -> Self:
        with as_upload(table, options) as (file, query):
            json = connection.call(
                "POST", route(cls._collection), query=query, file=file, idempotency_key=idempotency_key
            )
        dataset = cls(connection, frames.like(table), json)
        if dataset._frames.index is not None and len(dataset._frames.index) != dataset.rows:
            dataset._index_by_own_rows()
        return dataset

    def _index_by_own_rows(self) -> None:
        """For rows that are not the frame's, as when pairs became baskets: their ids, or else their numbers.

        As text, because pandas would line numbers up with the frame's own index, and so with the wrong rows.
        """
        import pandas as pd

        self._frames = Frames("pandas")
        ids = self.frame([self.id_column])[self.id_column] if self.id_column else range(self.rows)
        self._frames = Frames("pandas", pd.Index(ids).astype(str))

    def frame(self, columns: Sequence[str] | None = None, limit: int | None = None) -> Frame:
        """The rows, as they were sent."""
        return self._frame(self._route("rows"), columns=columns, limit=limit)

    def delete(self, *, cascade: bool = False) -> None:
        """With `cascade`, the jobs and results that use it go too. Without, they prevent it."""
        self._connection.call("DELETE", self._route(), query={"cascade": cascade})

    def discard(self) -> None:
        """Delete it if nothing uses it, and raise nothing: for an upload whose job was refused."""
        with suppress(ClientError):
            self.delete()
