"""What assigning needs of a stored clustering, and the stored assignments of whole datasets."""

from dataclasses import dataclass
from functools import partial

from sqlalchemy import delete, select

from dendrum.algorithms.landmarks import Landmarks
from dendrum.assignment.basis import Basis
from dendrum.assignment.cost import Forecast, forecast
from dendrum.assignment.placement import ARRAYS, Assignment
from dendrum.store.arrow import read_array, read_array_if_stored
from dendrum.store.bundles import Bundle, discard, purge
from dendrum.store.clusterings import Clusterings
from dendrum.store.database import Database
from dendrum.store.datasets import Datasets
from dendrum.store.errors import NotFoundError
from dendrum.store.locks import lock_dataset
from dendrum.store.models import assignments


@dataclass(frozen=True)
class StoredAssignment:
    dataset_id: str
    clustering_id: str
    rule: str
    warnings: list[str]
    #: As they were when the job ran.
    cluster_names: dict[int, str]


class Assignments:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._clusterings = Clusterings(database)

    def basis(self, clustering_id: str) -> Basis:
        clustering = self._clusterings.get(clustering_id)
        bundle = Bundle(self._database, "clustering", clustering_id)
        names = [name for name in bundle.manifest["arrays"] if name.startswith("landmark_")]
        landmarks = {name.removeprefix("landmark_"): read_array(bundle, name) for name in names}
        return Basis.of(
            Datasets(self._database).source(clustering.dataset_id),
            clustering.spec,
            clustering.details,
            self._clusterings.transform(clustering_id),
            Landmarks.from_arrays(landmarks) if landmarks else None,
            partial(read_array_if_stored, bundle),
        )

    def forecast(self, clustering_id: str, new_rows: int) -> Forecast:
        stored = Bundle(self._database, "clustering", clustering_id).manifest["arrays"]
        (rows,), transform = stored["labels"]["shape"], self._clusterings.transform(clustering_id)
        has_landmarks = "landmark_points" in stored and stored["landmark_points"]["shape"][0] > 0
        return forecast(rows, new_rows, transform, has_landmarks=has_landmarks)

    def get(self, assignment_id: str) -> StoredAssignment:
        for row in self._database.rows(select(assignments).where(assignments.c.id == assignment_id)):
            return StoredAssignment(
                row.dataset_id, **row.summary | {"cluster_names": dict(row.summary["cluster_names"])}
            )
        raise NotFoundError("assignment", assignment_id)

    def load(self, assignment_id: str) -> Assignment:
        stored, bundle = self.get(assignment_id), Bundle(self._database, "assignment", assignment_id)
        labels, distances, unusual = (read_array(bundle, name) for name in ARRAYS)
        return Assignment(labels, distances, unusual, stored.rule, stored.warnings, stored.cluster_names)

    def delete(self, assignment_id: str) -> None:
        dataset_id = self.get(assignment_id).dataset_id
        with self._database.writing() as connection:
            lock_dataset(connection, dataset_id, to_delete=True)
            connection.execute(delete(assignments).where(assignments.c.id == assignment_id))
            discard(connection, [assignment_id])
        purge(self._database, [assignment_id])
