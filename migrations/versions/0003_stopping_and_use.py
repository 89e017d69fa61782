"""Whether a job's worker is stopping, and when a clustering was last used."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("worker_stopping", sa.Boolean))
    op.add_column("clusterings", sa.Column("used_at", sa.Double))
