"""Deleting a dataset, which a user may ask for and expiry may do."""

from sqlalchemy import Connection, delete, func, select

from dendrum.store.bundles import discard
from dendrum.store.errors import ConflictError
from dendrum.store.models import UNFINISHED, assignments, clusterings, datasets, jobs, trees


def delete_dataset(connection: Connection, dataset_id: str) -> list[str]:
    """With all that was made from it. Hold its lock to delete, and `purge` the returned bundles after the commit."""
    deleted = [dataset_id]
    for table in (assignments, clusterings, trees):
        deleted += connection.scalars(delete(table).where(table.c.dataset_id == dataset_id).returning(table.c.id))
    connection.execute(delete(datasets).where(datasets.c.id == dataset_id))
    discard(connection, deleted)
    return deleted


def refuse_if_used(connection: Connection, dataset_id: str) -> None:
    users = {
        "clustering": select(func.count()).where(clusterings.c.dataset_id == dataset_id),
        "assignment": select(func.count()).where(assignments.c.dataset_id == dataset_id),
        "unfinished job": select(func.count()).where(
            jobs.c.dataset_id == dataset_id, jobs.c.state.in_(UNFINISHED), jobs.c.parent_id.is_(None)
        ),
    }
    counts = {noun: connection.execute(query).scalar_one() for noun, query in users.items()}
    if used_by := [f"{count} {noun}{'s' if count > 1 else ''}" for noun, count in counts.items() if count]:
        raise ConflictError(
            f"The dataset is used by {' and '.join(used_by)}. Add ?cascade=true to delete it with all that uses it."
        )
