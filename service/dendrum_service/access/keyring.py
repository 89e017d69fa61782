"""The valid keys, as one API process holds them. Checking a key, right or wrong, costs no query."""

import math
import threading
import time
from copy import copy
from typing import NamedTuple

from dendrum.store import SchemaError, Store, UnavailableError
from dendrum.store.api_keys import HELD_SECONDS, ApiKey
from dendrum.store.columns import digest
from dendrum.store.models import DEFAULT_WORKSPACE
from dendrum.store.quotas import Usage

_PATIENCE_SECONDS = 5.0


class Caller(NamedTuple):
    #: None on a service that has never had a key.
    key: ApiKey | None
    workspace: str
    #: It sees that workspace and no other.
    store: Store
    usage: Usage

    @property
    def key_id(self) -> str | None:
        return self.key.id if self.key else None

    @property
    def read_only(self) -> bool:
        return self.key is not None and self.key.read_only


class Keyring:
    def __init__(self, store: Store, *, loopback: bool) -> None:
        self._store = store
        self._stores: dict[tuple[str, bool], Store] = {}
        self._callers: dict[str, Caller] = {}
        #: The caller who shows no key. None once keys are required, and for good.
        self.keyless = self._caller(None) if loopback else None
        self._changes: int | None = None
        self._fresh_until = -math.inf
        self._failure: tuple[float, Exception] | None = None
        self._lock = threading.Lock()

    def find(self, secret: str) -> Caller | None:
        return self._callers.get(digest(secret))

    def refresh(self) -> None:
        """Call this first. It raises while the database is away or not migrated, since a key may have been revoked."""
        asked = time.monotonic()
        if asked < self._fresh_until:
            return
        if not self._lock.acquire(timeout=_PATIENCE_SECONDS):
            raise UnavailableError("The database does not answer. Try again shortly.")
        try:
            # Those who queued behind one attempt share its end, and do not each wait for a dead database in turn.
            if self._failure and asked < self._failure[0]:
                raise copy(self._failure[1])
            if asked >= self._fresh_until:
                self._attempt()
        finally:
            self._lock.release()

    def _attempt(self) -> None:
        began = time.monotonic()
        try:
            self._read()
        except (SchemaError, UnavailableError) as error:
            self._failure = time.monotonic(), error
            raise
        self._fresh_until = began + HELD_SECONDS

    def _read(self) -> None:
        if self._changes is None:
            self._store.schema.check()  # The API may well start before the migration.
        changes = self._store.api_keys.changes()
        if changes != self._changes:
            if changes:
                self.keyless = None
            self._callers = {hashed: self._caller(key) for hashed, key in self._store.api_keys.valid().items()}
            self._changes = changes

    def _caller(self, key: ApiKey | None) -> Caller:
        workspace, read_only = rights = (key.workspace, key.read_only) if key else (DEFAULT_WORKSPACE, False)
        if rights not in self._stores:
            self._stores[rights] = self._store.within(workspace, read_only=read_only)
        return Caller(key, workspace, self._stores[rights], Usage(self._stores[rights].database))
