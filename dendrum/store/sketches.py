"""What plots need of a stored clustering. A large table's sketch is stored with its labels."""

from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from sqlalchemy import Column, Row, select

from dendrum.arrays import NOISE
from dendrum.plots.sketch import Sketch, is_worth_storing
from dendrum.store.arrow import read_array, read_array_if_stored
from dendrum.store.bundles import Bundle
from dendrum.store.clusterings import Clusterings, StoredClustering
from dendrum.store.database import Database
from dendrum.store.datasets import Datasets
from dendrum.store.errors import NotFoundError
from dendrum.store.models import clusterings, clusters
from dendrum.store.trees import Trees

if TYPE_CHECKING:
    from dendrum.pipeline.clustering import Clustering

_PREFIX = "sketch_"


def sketch_arrays(result: "Clustering") -> dict[str, NDArray[Any]]:
    if result.source is None or not is_worth_storing(result.source.summary):
        return {}
    return {_PREFIX + name: array for name, array in result.sketch.to_arrays().items()}


class Sketches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, clustering: StoredClustering) -> Sketch:
        bundle = Bundle(self._database, "clustering", clustering.id)
        stored, transform = bundle.manifest["arrays"], Clusterings(self._database).transform(clustering.id)
        if arrays := {
            name.removeprefix(_PREFIX): read_array(bundle, name) for name in stored if name.startswith(_PREFIX)
        }:
            return Sketch.from_arrays(arrays, transform)
        source = Datasets(self._database).source(clustering.dataset_id)
        tree = Trees(self._database).load(clustering.tree_id) if clustering.tree_id else None
        return Sketch.of(clustering, source, transform, tree, partial(read_array_if_stored, bundle))

    def indices_by_k(self, clustering: StoredClustering) -> dict[int, dict[str, Any]]:
        """Of the clusterings that its job made with the same algorithm and parameters: several, in a sweep."""
        rows = self._database.rows(select(clusterings.c.summary).where(clusterings.c.job_id == clustering.job_id))
        alike = (row.summary for row in rows if row.summary["spec"]["algorithm"] == clustering.spec["algorithm"])
        return {summary["k"]: summary["indices"] for summary in alike}

    def profiles(self, clustering_id: str, numbers: Collection[int]) -> dict[int, dict[str, Any]]:
        """Of these clusters and the noise, as the job made them."""
        return {row.number: row.profile for row in self._rows(clustering_id, numbers, clusters.c.profile)}

    def namings(self, clustering_id: str, numbers: Collection[int]) -> dict[int, dict[str, Any]]:
        """Their present names and descriptions."""
        rows = self._rows(clustering_id, numbers, clusters.c.name, clusters.c.description)
        return {row.number: {"name": row.name, "description": row.description} for row in rows}

    def _rows(self, clustering_id: str, numbers: Collection[int], *columns: Column[Any]) -> list[Row[Any]]:
        which = (clusters.c.clustering_id == clustering_id, clusters.c.number.in_([*numbers, NOISE]))
        if rows := self._database.rows(select(clusters.c.number, *columns).where(*which).order_by(clusters.c.position)):
            return list(rows)
        raise NotFoundError("clustering", clustering_id)
