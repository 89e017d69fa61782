"""The tables. A change here needs a migration in migrations/versions.

A time is Unix seconds on the database's clock. `serial` gives the order of creation, for the queue and for lists.
Each table also needs a line in `workspaces.py`, which says what a request may see of it.
"""

from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    select,
    text,
)

from dendrum.store.columns import Document, Now, Word

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pkey",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "uq": "%(table_name)s_%(column_0_name)s_key",
        "ix": "%(table_name)s_by_%(column_0_name)s",
    }
)


#: A parent is "waiting" while its children run. Clients see that as "running".
UNFINISHED = ("queued", "running", "waiting")
#: It holds all that is made without a key.
DEFAULT_WORKSPACE = "default"


def _inherited_workspace(context: Any) -> str:
    """A new row is in the workspace of the request that adds it. A worker's is in that of its dataset or job."""
    if workspace := context.execution_options.get("workspace"):
        return workspace
    values = context.get_current_parameters()
    for owners, column in ((datasets, "dataset_id"), (jobs, "job_id")):
        if values.get(column):
            return context.connection.scalar(select(owners.c.workspace).where(owners.c.id == values[column]))
    return DEFAULT_WORKSPACE


def _workspace() -> Column:
    return Column("workspace", Word, nullable=False, default=_inherited_workspace, server_default=DEFAULT_WORKSPACE)


def _partial_index(name: str, *columns: str, where: str) -> Index:
    return Index(name, *columns, sqlite_where=text(where), postgresql_where=text(where))


def _resource(name: str, *more: Column | Index) -> Table:
    return Table(
        name,
        metadata,
        Column("serial", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("id", Word, nullable=False, unique=True),
        Column("created_at", Double, nullable=False, default=Now()),
        _workspace(),
        *more,
        sqlite_autoincrement=True,
    )


def _part_of(table: str) -> ForeignKey:
    return ForeignKey(f"{table}.id", ondelete="CASCADE")


#: The chunks of one dataset, tree, clustering, assignment or part, whose id it shares.
bundles = Table(
    "bundles",
    metadata,
    Column("id", Word, primary_key=True),
    # draft, kept or discarded.
    Column("state", Word, nullable=False, index=True),
    Column("format", Integer, nullable=False),
    Column("manifest", Document),
    Column("written_at", Double, nullable=False, default=Now()),
    # The attempt that writes the draft. An upload has none.
    Column("job_id", Word),
    Column("fence", Integer),
    _workspace(),
    # Of the chunks written so far.
    Column("bytes", BigInteger, nullable=False, server_default="0"),
    Index(None, "workspace", "state", "bytes"),
)

chunks = Table(
    "chunks",
    metadata,
    Column("bundle_id", Word, ForeignKey("bundles.id"), primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("data", LargeBinary, nullable=False),
)

datasets = _resource(
    "datasets",
    Column("name", Document),
    Column("summary", Document, nullable=False),
    Index(None, "workspace", "serial"),
)

jobs = _resource(
    "jobs",
    Column("type", Word, nullable=False),
    Column("dataset_id", Word, _part_of("datasets"), nullable=False),
    # The tree that the job reads, which is kept until the job ends.
    Column("tree_id", Word),
    Column("parent_id", Word, _part_of("jobs")),
    Column("name", Document),
    Column("tags", Document, nullable=False),
    Column("spec", Document, nullable=False),
    Column("lane", Word, nullable=False),
    Column("memory_bytes", BigInteger, nullable=False),
    Column("state", Word, nullable=False, default="queued"),
    # The attempts that count towards the cap.
    Column("attempt", Integer, nullable=False, default=0),
    # Rises with every claim and never falls, so it tells each attempt from all others.
    Column("fence", Integer, nullable=False, default=0),
    Column("lease_until", Double),
    # The last heartbeat.
    Column("heard_at", Double),
    # Its worker had been told to stop by then, so a kill is the operator's doing and costs no attempt.
    Column("worker_stopping", Boolean),
    # Where it runs, or ran last. Workers on one machine share its memory.
    Column("machine", Word),
    Column("phase", Word, nullable=False, default="queued"),
    Column("fraction", Double, nullable=False, default=0.0),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("timings", Document),
    Column("result", Document),
    Column("error", Document),
    Index(None, "state", "serial"),
    Index("jobs_by_queue", "state", "workspace", "lane", "serial", "memory_bytes"),
    Index(None, "dataset_id", "serial"),
    _partial_index("jobs_by_parent_id", "parent_id", "serial", where="parent_id IS NOT NULL"),
    _partial_index("jobs_by_workspace", "workspace", "serial", where="parent_id IS NULL"),
    _partial_index("jobs_by_workspace_and_state", "workspace", "state", "serial", where="parent_id IS NULL"),
)

job_tags = Table(
    "job_tags",
    metadata,
    Column("digest", Word, primary_key=True),
    Column("job_id", Word, _part_of("jobs"), primary_key=True, index=True),
)

trees = _resource(
    "trees",
    Column("dataset_id", Word, _part_of("datasets"), nullable=False, index=True),
    Column("spec", Document, nullable=False),
    Column("attributes", Document, nullable=False),
)

clusterings = _resource(
    "clusterings",
    Column("dataset_id", Word, _part_of("datasets"), nullable=False),
    Column("job_id", Word, _part_of("jobs"), nullable=False, index=True),
    Column("tree_id", Word, ForeignKey("trees.id"), index=True),
    Column("name", Document),
    Column("tags", Document, nullable=False),
    Column("summary", Document, nullable=False),
    Column("transform", Document, nullable=False),
    # When rows were last assigned to it, or a job last needed it.
    Column("used_at", Double),
    Index(None, "dataset_id", "serial"),
    Index(None, "workspace", "serial"),
)

clusters = Table(
    "clusters",
    metadata,
    Column("clustering_id", Word, _part_of("clusterings"), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    # The place in the list of profiles, where noise comes last.
    Column("position", Integer, nullable=False),
    Column("name", Document),
    Column("description", Document),
    # As the job made it, with the generated name and description.
    Column("profile", Document, nullable=False),
    Index(None, "clustering_id", "position"),
)

#: A sweep's candidates are the clusterings of its job.
sweeps = _resource(
    "sweeps",
    Column("dataset_id", Word, _part_of("datasets"), nullable=False, index=True),
    Column("job_id", Word, _part_of("jobs"), nullable=False, index=True),
    Column("report", Document, nullable=False),
)

#: The rows of a dataset, placed in the clusters of some clustering. It outlives that clustering.
assignments = _resource(
    "assignments",
    Column("dataset_id", Word, _part_of("datasets"), nullable=False, index=True),
    Column("job_id", Word, _part_of("jobs"), nullable=False, index=True),
    Column("summary", Document, nullable=False),
)

projections = Table(
    "projections",
    metadata,
    Column("clustering_id", Word, _part_of("clusterings"), primary_key=True),
    Column("method", Word, primary_key=True),
    Column("job_id", Word, nullable=False),
    Column("content", Document, nullable=False),
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("digest", Word, primary_key=True),
    Column("fingerprint", Word, nullable=False),
    Column("dataset_id", Word, _part_of("datasets"), index=True),
    Column("job_id", Word, _part_of("jobs"), index=True),
)

#: A revoked key keeps its row, so that a service which has ever had a key never opens again.
api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Word, primary_key=True),
    Column("digest", Word, nullable=False, unique=True),
    Column("workspace", Word, nullable=False),
    Column("name", Document),
    Column("read_only", Boolean, nullable=False),
    Column("created_at", Double, nullable=False, default=Now()),
    Column("revoked_at", Double),
)

workers = Table(
    "workers",
    metadata,
    Column("id", Word, primary_key=True),
    Column("memory_bytes", BigInteger, nullable=False),
    Column("present_until", Double, nullable=False),
    Column("host", Document),
)
