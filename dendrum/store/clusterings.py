"""Stored clusterings: their summaries, their arrays of one value a row, and their clusters."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

import polars as pl
from numpy.typing import NDArray
from sqlalchemy import BigInteger, Row, bindparam, delete, literal, select, update

from dendrum.arrays import Floats, Labels
from dendrum.store.arrow import read_array, read_array_if_stored
from dendrum.store.bundles import Bundle, discard, purge
from dendrum.store.columns import as_datetime
from dendrum.store.database import Database
from dendrum.store.errors import NotFoundError
from dendrum.store.filters import of_dataset, with_tag
from dendrum.store.locks import lock_dataset
from dendrum.store.models import clusterings, clusters
from dendrum.store.orphans import delete_tree_if_unused
from dendrum.store.pages import Page, by_position, newest_first
from dendrum.tables.export import shown_values
from dendrum.tables.features import Transform

_WITHOUT_TRANSFORM = select(*(column for column in clusterings.c if column.name != "transform"))
_NAMES = (
    select(clusters.c.number, clusters.c.name)
    .where(clusters.c.clustering_id == bindparam("id"))
    .order_by(clusters.c.position)
)


@dataclass(frozen=True)
class StoredClustering:
    id: str
    dataset_id: str
    job_id: str
    tree_id: str | None
    name: str | None
    tags: list[str]
    created_at: datetime
    spec: dict[str, Any]
    k: int
    sizes: list[int]
    noise_rows: int
    skipped_rows: int
    indices: dict[str, Any]
    details: dict[str, Any]
    warnings: list[str]

    @classmethod
    def from_row(cls, row: Row[Any]) -> Self:
        created_at = as_datetime(row.created_at)
        return cls(row.id, row.dataset_id, row.job_id, row.tree_id, row.name, row.tags, created_at, **row.summary)


class Clusterings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, clustering_id: str) -> StoredClustering:
        for row in self._database.rows(_WITHOUT_TRANSFORM.where(clusterings.c.id == clustering_id)):
            return StoredClustering.from_row(row)
        raise NotFoundError("clustering", clustering_id)

    def page(
        self, *, dataset_id: str | None = None, tag: str | None = None, cursor: str | None = None, limit: int = 100
    ) -> Page[StoredClustering]:
        """Newest first."""
        query = _WITHOUT_TRANSFORM
        if dataset_id is not None:
            query = of_dataset(self._database, query, clusterings.c.dataset_id, dataset_id)
        if tag is not None:
            query = with_tag(self._database, query, clusterings.c.job_id, tag)
        return newest_first(self._database, clusterings, query, StoredClustering.from_row, cursor=cursor, limit=limit)

    def transform(self, clustering_id: str) -> Transform:
        for row in self._database.rows(select(clusterings.c.transform).where(clusterings.c.id == clustering_id)):
            return Transform.from_json(row.transform)
        raise NotFoundError("clustering", clustering_id)

    def labels(self, clustering_id: str) -> Labels:
        return read_array(Bundle(self._database, "clustering", clustering_id), "labels")

    def silhouettes(self, clustering_id: str) -> Floats | None:
        """NaN for a row that was not scored. None if no row was."""
        return self.row_values(clustering_id, "silhouettes")

    def row_values(self, clustering_id: str, name: str) -> NDArray[Any] | None:
        return read_array_if_stored(Bundle(self._database, "clustering", clustering_id), name)

    def shown_row_values(self, clustering_id: str) -> dict[str, pl.Series]:
        bundle = Bundle(self._database, "clustering", clustering_id)
        return shown_values(bundle.manifest["row_values"], lambda name: read_array(bundle, name))

    def clusters(self, clustering_id: str, *, cursor: str | None = None, limit: int = 100) -> Page[dict[str, Any]]:
        """The profiles by number, with noise last, under their present names."""
        query = select(clusters).where(clusters.c.clustering_id == clustering_id)
        page = by_position(self._database, clusters.c.position, query, _profile, cursor=cursor, limit=limit)
        if not page.items:
            self.get(clustering_id)
        return page

    def names(self, clustering_id: str) -> dict[int, str]:
        """Each cluster's present name by its number, that of noise (-1) included. It takes one quick query."""
        if rows := self._database.rows(_NAMES, id=clustering_id):
            return {row.number: row.name for row in rows}
        raise NotFoundError("clustering", clustering_id)

    def own_descriptions(self, clustering_id: str) -> dict[int, str]:
        """Those that users wrote."""
        rows = self._database.rows(select(clusters).where(clusters.c.clustering_id == clustering_id))
        generated = (row.profile.get("generated_description", row.profile["description"]) for row in rows)
        return {
            row.number: row.description for row, text in zip(rows, generated, strict=True) if row.description != text
        }

    def cluster(self, clustering_id: str, number: int) -> dict[str, Any]:
        return _profile(self._cluster_row(clustering_id, number))

    def rename(self, clustering_id: str, number: int, changes: Mapping[str, str | None]) -> dict[str, Any]:
        """Change a cluster's "name" or "description", and return its profile. None brings back the generated text."""
        generated = self._cluster_row(clustering_id, number).profile
        own = {field: generated.get(f"generated_{field}", generated.get(field)) for field in changes}
        values = {field: own[field] if text is None else text for field, text in changes.items()}
        if values:
            which = (clusters.c.clustering_id == clustering_id, clusters.c.number == number)
            with self._database.writing() as connection:
                connection.execute(update(clusters).where(*which).values(values))
        return self.cluster(clustering_id, number)

    def delete(self, clustering_id: str) -> None:
        """Its tree goes too, unless another cut shares it. Its job stays, as a record."""
        clustering = self.get(clustering_id)
        with self._database.writing() as connection:
            lock_dataset(connection, clustering.dataset_id, to_delete=True)
            if not connection.execute(delete(clusterings).where(clusterings.c.id == clustering_id)).rowcount:
                raise NotFoundError("clustering", clustering_id)
            discard(connection, [clustering_id])
            if clustering.tree_id is not None:
                delete_tree_if_unused(connection, clustering.tree_id)
        purge(self._database, [bundle_id for bundle_id in (clustering_id, clustering.tree_id) if bundle_id])

    def _cluster_row(self, clustering_id: str, number: int) -> Row[Any]:
        if abs(number) < 2**63:
            which = (clusters.c.clustering_id == clustering_id, clusters.c.number == literal(number, BigInteger))
            for row in self._database.rows(select(clusters).where(*which)):
                return row
        self.get(clustering_id)
        raise NotFoundError("cluster", number)


def _profile(row: Row[Any]) -> dict[str, Any]:
    return row.profile | {"name": row.name, "description": row.description}
