from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import inspect, text

from dendrum.errors import InputError
from dendrum.settings import Settings, embedded_urls
from dendrum.store import SchemaError, Store, UnavailableError
from dendrum.store.errors import reason_to_log
from dendrum.store.models import metadata
from dendrum.store.schema import REVISION, migrations_folder
from tests.support.stores import migrated_store


def test_the_migrations_give_the_models_schema(store):
    with store.database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        # Alembic does not compare primary keys.
        for name, table in metadata.tables.items():
            assert (
                inspect(connection).get_pk_constraint(name)["constrained_columns"] == table.primary_key.columns.keys()
            )


def test_the_known_revision_is_the_last_migration():
    assert ScriptDirectory(str(migrations_folder())).get_heads() == [REVISION]


def test_a_new_database_asks_to_be_migrated_and_a_newer_one_is_refused(empty_url):
    store = Store(empty_url)
    with pytest.raises(SchemaError, match="dendrum migrate"):
        store.schema.check()
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: store.schema.migrate(), range(3)))
    store.schema.check()

    with store.database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    for step in (store.schema.check, store.schema.migrate):
        with pytest.raises(SchemaError, match="newer version"):
            step()
    store.close()


def test_a_transaction_that_raises_leaves_nothing(store):
    store.workers.announce("worker_1", 2**40, 60)
    with pytest.raises(KeyError), store.database.writing() as connection:
        connection.execute(text("DELETE FROM workers"))
        raise KeyError
    assert store.workers.largest(0) == 2**40


def test_any_folder_name_can_hold_the_database(tmp_path):
    folder = tmp_path / "my data?#%41 é"
    with migrated_store(embedded_urls(folder)["database_url"]):
        assert (folder / "dendrum.db").exists()


def test_a_database_that_cannot_be_reached_is_unavailable(tmp_path):
    for url in (f"sqlite:///{tmp_path}/absent/dendrum.db", f"postgresql:///dendrum?host={tmp_path}"):
        with pytest.raises(UnavailableError):
            Store(url).jobs.get("job_1")


@pytest.mark.parametrize("empty_url", ["postgresql"], indirect=True)
def test_an_internal_error_in_a_direct_query_is_unavailable_and_logged_without_its_detail(empty_url):
    failing = "DO $$ BEGIN RAISE internal_error USING MESSAGE = 'broken', DETAIL = 'a cell'; END $$"
    with migrated_store(empty_url) as store, pytest.raises(UnavailableError) as caught:
        store.database.direct_rows(failing, None)
    assert reason_to_log(caught.value) == "broken"


@pytest.mark.parametrize("url", ["", "nonsense", "mysql://host/name", "sqlite://"])
def test_an_unusable_url_names_the_variable(url):
    with pytest.raises(InputError, match="DENDRUM_DATABASE_URL"):
        Store(url)


def test_settings_pass_through_the_environment():
    settings = Settings(database_url="sqlite:///a.db", lease_seconds=2.5, worker_slots=3)
    assert Settings.from_environment(settings.to_environment()) == settings


@pytest.mark.parametrize("value", ["two", "0", "-1", "1.5"])
def test_a_bad_setting_names_its_variable(value):
    with pytest.raises(InputError, match="DENDRUM_WORKER_SLOTS"):
        Settings.from_environment({"DENDRUM_WORKER_SLOTS": value})
