"""Storing a job's result. The arrays go first, as drafts; one guarded transaction then makes all of it visible."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from sqlalchemy import Connection, Table, insert, update

from dendrum.assignment.placement import ARRAYS, Assignment
from dendrum.store.arrow import write_arrays
from dendrum.store.bundles import Draft, purge
from dendrum.store.columns import new_id
from dendrum.store.database import Database
from dendrum.store.jobs import Job
from dendrum.store.ledger import Attempt, succeed
from dendrum.store.models import assignments, clusterings, clusters, jobs, trees
from dendrum.store.parts import adopt_parts
from dendrum.store.sketches import sketch_arrays

if TYPE_CHECKING:
    from dendrum.pipeline.clustering import Clustering
    from dendrum.trees import Tree


class Written(NamedTuple):
    """A clustering whose arrays are in the store, and all that its rows there will need. It is plain JSON."""

    id: str
    tree_id: str | None
    #: None where the tree is no new one.
    tree_attributes: dict[str, Any] | None
    summary: dict[str, Any]
    transform: dict[str, Any]
    profiles: list[dict[str, Any]]


def publish_clustering(database: Database, attempt: Attempt, job: Job, result: "Clustering") -> None:
    with Publication(database, attempt, job) as publication:
        ids = publication.include(publication.write(result))
        with publication.succeeding(ids, result.spec, result.timings):
            pass


def publish_answer(database: Database, attempt: Attempt, job: Job, result: dict[str, Any]) -> None:
    """For a result that is small enough to be the job's own."""
    with succeeding(database, attempt, job, result=result):
        pass


def publish_assignment(database: Database, attempt: Attempt, job: Job, result: Assignment) -> None:
    summary = {
        "clustering_id": job.spec["clustering_id"],
        "rule": result.rule,
        "warnings": result.warnings,
        "cluster_names": list(result.cluster_names.items()),
    }
    with Draft(database, new_id("as"), attempt) as draft:
        arrays = write_arrays(draft, {name: getattr(result, name) for name in ARRAYS})
        outcome = {"assignment_id": draft.id, "unusual_rows": int(result.unusual.sum()), "warnings": result.warnings}
        with succeeding(database, attempt, job, result=outcome) as connection:
            draft.keep(connection, {"kind": "assignment", "arrays": arrays})
            row = {"id": draft.id, "dataset_id": job.dataset_id, "job_id": job.id, "summary": summary}
            connection.execute(insert(assignments), row)


@contextmanager
def succeeding(database: Database, attempt: Attempt, job: Job, **outcome: Any) -> Iterator[Connection]:
    """The guarded transaction that ends a job, to which the caller can add rows. Its children's parts go with it."""
    with database.writing() as connection:
        succeed(connection, attempt, job.dataset_id, **outcome)
        yield connection
        parts = adopt_parts(connection, job.id)
    purge(database, parts)


class Publication(ExitStack):
    """The clusterings that end a job. All become visible at once, or LostLeaseError is raised and nothing is left."""

    def __init__(self, database: Database, attempt: Attempt, job: Job) -> None:
        super().__init__()
        #: Each with its manifest.
        self.drafts: list[tuple[Draft, dict[str, Any]]] = []
        self._database, self._attempt, self._job = database, attempt, job
        self._began = time.perf_counter()
        self._rows: dict[Table, list[dict[str, Any]]] = {trees: [], clusterings: [], clusters: []}
        self._trees: dict[Tree, tuple[str, dict[str, Any]]] = {}

    def write(self, result: "Clustering") -> Written:
        """Write its arrays. Cuts of one tree share it, as does a cut of the job's own tree."""
        arrays = result.row_arrays
        landmarks = result.landmarks.to_arrays() if result.landmarks else {}
        arrays |= {f"landmark_{name}": array for name, array in landmarks.items()} | sketch_arrays(result)
        clustering_id = self._write("cl", arrays, kind="clustering", row_values=list(result.row_values))
        tree_id, attributes = self._job.tree_id, None
        if result.tree and not tree_id:
            tree_id, attributes = self._write_tree(result.tree)
        return Written(clustering_id, tree_id, attributes, result.summary, result.transform, result.profiles)

    def include(self, one: Written) -> dict[str, Any]:
        """Make it part of the result, whether this job wrote it or a child did. Returns its ids."""
        job = self._job
        if one.tree_attributes is not None and all(row["id"] != one.tree_id for row in self._rows[trees]):
            tree = {"spec": one.summary["spec"], "attributes": one.tree_attributes}
            self._rows[trees].append({"id": one.tree_id, "dataset_id": job.dataset_id, **tree})
        origin = {"dataset_id": job.dataset_id, "job_id": job.id, "name": job.name, "tags": job.tags}
        content = {"tree_id": one.tree_id, "summary": one.summary, "transform": one.transform}
        self._rows[clusterings].append({"id": one.id, **origin, **content})
        self._rows[clusters] += _cluster_rows(one)
        return {"clustering_id": one.id, "tree_id": one.tree_id}

    @contextmanager
    def succeeding(
        self, result: dict[str, Any], spec: dict[str, Any], timings: dict[str, float]
    ) -> Iterator[Connection]:
        with succeeding(self._database, self._attempt, self._job, result=result, spec=spec) as connection:
            for draft, manifest in self.drafts:
                draft.keep(connection, manifest)
            for table, rows in self._rows.items():
                if rows:
                    connection.execute(insert(table), rows)
            yield connection
            timings = timings | {"store": round(time.perf_counter() - self._began, 4)}
            connection.execute(update(jobs).where(jobs.c.id == self._job.id).values(timings=timings))

    def _write_tree(self, tree: "Tree") -> tuple[str, dict[str, Any]]:
        if tree not in self._trees:
            arrays, attributes = tree.to_arrays()
            self._trees[tree] = self._write("tree", arrays, kind="tree"), attributes
        return self._trees[tree]

    def _write(self, prefix: str, arrays: dict[str, Any], **manifest: Any) -> str:
        draft = self.enter_context(Draft(self._database, new_id(prefix), self._attempt))
        self.drafts.append((draft, manifest | {"arrays": write_arrays(draft, arrays)}))
        return draft.id


def _cluster_rows(clustering: Written) -> list[dict[str, object]]:
    return [
        {
            "clustering_id": clustering.id,
            "number": profile["cluster"],
            "position": position,
            "name": profile["name"],
            "description": profile.get("description"),
            "profile": profile,
        }
        for position, profile in enumerate(clustering.profiles)
    ]
