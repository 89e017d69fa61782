"""What the views share: the caller and its store, the way to the workers, and the caches."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, cast

from flask import Flask, current_app, request
from werkzeug.local import LocalProxy

from dendrum.assignment.layout import check_takes_rows
from dendrum.errors import TooLargeError
from dendrum.settings import Settings
from dendrum.store import Store
from dendrum.store.expiry import Uses
from dendrum.trees import Tree
from dendrum_service.access import turns
from dendrum_service.access.guard import CALLER, Guard
from dendrum_service.access.keyring import Caller, Keyring
from dendrum_service.cache import SizedCache
from dendrum_service.conventions.waiting import JobWatcher
from dendrum_service.studio import Studio

if TYPE_CHECKING:
    from dendrum.assignment.model import Model

# What a tree works out and keeps on its first cut, beyond its stored arrays.
_DERIVED_BYTES_PER_ROW = 56


class Context:
    def __init__(self, settings: Settings, wake_up: Callable[[], None], *, loopback: bool) -> None:
        self.settings = settings
        self.wake_up = wake_up
        #: It sees all workspaces, so it is for the service's own needs. Users' resources come from `store` below.
        self.store = Store(settings.database_url)
        self.guard = Guard(Keyring(self.store, loopback=loopback), settings)
        self._turns = {kind: turns.Turns(kind, settings.transfers_at_once) for kind in turns.KINDS}
        self.watcher = JobWatcher(self.store.jobs.ended_among)
        self.uses = Uses(self.store.database)
        self._trees = SizedCache(settings.tree_cache_bytes, _tree_bytes)
        self._models: SizedCache[Model] = SizedCache(settings.assign_cache_bytes, lambda model: model.bytes)
        self.studio = Studio(self.store, settings.plot_cache_bytes)

    def turn(self, kind: str) -> AbstractContextManager[None]:
        """Wait until the caller may do heavy work of one of `turns.KINDS`."""
        return self._turns[kind].take(caller.workspace)

    def tree(self, tree_id: str) -> Tree:
        """The cache does not hear of deletions, so ask the store whether the tree exists before calling this."""
        return self._trees.get(f"{caller.workspace}/{tree_id}", lambda: store.trees.load(tree_id))

    def model(self, clustering_id: str) -> "Model":
        """As for a tree, ask the store first."""
        return self._models.get(f"{caller.workspace}/{clustering_id}", lambda: self._build_model(clustering_id))

    def _build_model(self, clustering_id: str) -> "Model":
        basis = store.assignments.basis(clustering_id)
        check_takes_rows(basis.source.summary)
        if basis.model_bytes > self.settings.assign_cache_bytes:
            raise TooLargeError(
                f"To answer at once, the API would hold {basis.model_bytes:,} bytes of this clustering, which is more "
                "than DENDRUM_ASSIGN_CACHE_BYTES. Raise that, or upload the rows and send their dataset_id."
            )
        # An API that assigns nothing never loads the kernels.
        from dendrum.assignment.model import Model

        return Model(basis)


def _tree_bytes(tree: Tree) -> int:
    arrays, _ = tree.to_arrays()
    return sum(array.nbytes for array in arrays.values()) + _DERIVED_BYTES_PER_ROW * len(tree.leaf_of_row)


def context_of(app: Flask) -> Context:
    return app.extensions["dendrum"]


#: Those of the app that is serving the present request.
context = cast(Context, LocalProxy(lambda: context_of(current_app)))
#: Who sent the present request, and the store as they see it. A route that is open to all has neither.
caller = cast(Caller, LocalProxy(lambda: request.environ[CALLER]))
store = cast(Store, LocalProxy(lambda: request.environ[CALLER].store))
