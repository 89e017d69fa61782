"""Bringing a database to the tables that this version needs."""

from pathlib import Path

from sqlalchemy import Connection, inspect, text

from dendrum.store.database import Database
from dendrum.store.errors import SchemaError

#: The last migration. Knowing it spares a start the import of Alembic; a test keeps it true.
REVISION = "0003"

#: Any number will do, so long as every Dendrum takes the same advisory lock.
_MIGRATION_LOCK = 0x64656E64


def migrations_folder() -> Path:
    """Inside the package in a wheel, and at the project's root in a checkout."""
    here = Path(__file__).parent
    return here / "migrations" if (here / "migrations").is_dir() else here.parents[1] / "migrations"


class Schema:
    def __init__(self, database: Database) -> None:
        self._database = database

    def check(self) -> None:
        """Raise UnavailableError unless the database answers, and SchemaError unless it is migrated."""
        with self._database.reading() as connection:
            found = known_revision(connection)
        if found != REVISION:
            raise SchemaError("The database is not set up for this version of Dendrum. Run `dendrum migrate`.")

    def migrate(self) -> None:
        """Apply the missing migrations, all or none. Several processes may call this at once."""
        self._database.create_file()
        with self._database.writing(slow=True) as connection:
            if not self._database.is_sqlite:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            if known_revision(connection) != REVISION:
                upgrade(connection)


def known_revision(connection: Connection) -> str | None:
    """None for a database that Dendrum has never used. SchemaError for one that a newer version has."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    found = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if found is not None and found > REVISION:
        raise SchemaError(f"The database is at revision {found}, from a newer version of Dendrum. Upgrade Dendrum.")
    return found


def upgrade(connection: Connection, revision: str = REVISION) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(migrations_folder()).replace("%", "%%"))
    command.upgrade(config, revision)
