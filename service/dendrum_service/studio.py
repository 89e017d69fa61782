"""Plots of stored clusterings: their sketches and finished images are cached, and drawn in another process."""

import weakref
from functools import partial
from typing import Any, NamedTuple

from dendrum.interpretation.projections import project
from dendrum.plots.gallery import Plots
from dendrum.plots.rendering import Renderer
from dendrum.plots.sketch import Sketch
from dendrum.plots.subject import Subject
from dendrum.store import Store
from dendrum.store.clusterings import StoredClustering
from dendrum.tables.summary import MATRIX_KINDS, TableSummary
from dendrum_service.cache import SizedCache
from dendrum_service.conventions.etags import etag_of

_BYTES_A_PROFILED_VARIABLE = 2000
#: A larger matrix of distances gets its principal coordinates from a job.
_MOST_MATRIX_ROWS = 1000


class _Material(NamedTuple):
    table: TableSummary
    sketch: Sketch
    profiles: dict[int, dict[str, Any]]
    indices_by_k: dict[int, dict[str, Any]]


class Studio:
    def __init__(self, store: Store, cache_bytes: int) -> None:
        self._store, self._renderer = store, Renderer()
        self._materials = SizedCache(cache_bytes * 4 // 5, _material_bytes)
        self._images: SizedCache[bytes] = SizedCache(cache_bytes // 5, len)
        weakref.finalize(self, self._renderer.close)

    def plots(self, clustering: StoredClustering) -> Plots:
        table, sketch, profiles, indices_by_k = self._materials.get(clustering.id, partial(self._gather, clustering))
        namings = self._store.sketches.namings(clustering.id, sketch.clusters)
        profiles = {number: profile | namings[number] for number, profile in profiles.items()}
        methods = list(self._store.projections.methods(clustering.id))
        if table.kind in MATRIX_KINDS and table.rows <= _MOST_MATRIX_ROWS:
            methods.append("pca")
        projections = {method: partial(self._projection, clustering, sketch, method) for method in methods}
        return Plots(Subject(clustering, table, sketch, profiles, projections, indices_by_k), self._render)

    def _gather(self, clustering: StoredClustering) -> _Material:
        sketch, table = self._store.sketches.load(clustering), self._store.datasets.get(clustering.dataset_id).summary
        profiles = self._store.sketches.profiles(clustering.id, sketch.clusters)
        return _Material(table, sketch, profiles, self._store.sketches.indices_by_k(clustering))

    def _projection(self, clustering: StoredClustering, sketch: Sketch, method: str) -> dict[str, Any]:
        if stored := self._store.projections.find(clustering.id, method):
            return stored
        source, labels = (
            self._store.datasets.source(clustering.dataset_id),
            self._store.clusterings.labels(clustering.id),
        )
        return project(source, sketch.transform, labels, {"method": method})

    def _render(self, spec: bytes, format: str) -> bytes:
        return self._images.get(format + etag_of(spec), partial(self._renderer, spec, format))


def _material_bytes(material: _Material) -> int:
    variables = sum(len(profile["variables"]) + 1 for profile in material.profiles.values())
    return 3 * int(material.sketch.frame.estimated_size()) + _BYTES_A_PROFILED_VARIABLE * variables + (1 << 19)
