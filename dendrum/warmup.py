"""Compiling the kernels before a job needs them, or loading them from the cache, by running small jobs."""

from contextlib import suppress

import numpy as np
from scipy.sparse import csr_matrix

import dendrum
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.assignment.finders import GapsFinder, SetsFinder, SieveFinder
from dendrum.errors import InputError
from dendrum.geometry.extremes import greatest_within, least_between
from dendrum.geometry.space import Space
from dendrum.hierarchy import linkage
from dendrum.interpretation.projections.tsne_gradient import gradient
from dendrum.runtime.kernels import cache_folder, version_tag


def _table(rows: int, columns: int) -> np.ndarray:
    return np.random.default_rng(0).random((rows, columns))


def warm_default_path() -> None:
    """What a spec with no options needs on an ordinary table."""
    dendrum.cluster(_table(100, 3))
    # That table was small enough for an engine of its own.
    dendrum.cluster(_table(2100, 3), k=2, indices=[])


def warm_up() -> None:
    """Every kernel, the default path first."""
    warm_default_path()
    # Engines differ between a narrow table, on which the index prunes, a wide one, and one of flags.
    narrow, wide, flags = _table(1500, 2), _table(1100, 48), _table(300, 12) < 0.5
    for table in (narrow, _table(2100, 48), _table(2100, 24)):
        for method in ("ward", "average", "single", "centroid"):
            dendrum.cluster(table, algorithm={"name": "agnes", "linkage": method}, k=2, indices=[])
    linkage(narrow[:9])
    Space.coordinates(narrow, "cosine")
    space, labels = Space.coordinates(narrow), np.arange(len(narrow)) % 2
    least_between(space, labels)
    greatest_within(space, labels)
    for table in (narrow, wide, flags):
        for name in ALGORITHMS:
            # Not every algorithm takes every table.
            with suppress(InputError):
                dendrum.cluster(table, algorithm=name, indices=[])
    # Routes that only a parameter, or a table larger than these, would take.
    dendrum.cluster(_table(2100, 100), {"name": "hdbscan", "min_points": 2}, indices=[])
    chain = np.arange(1100.0).reshape(-1, 1) ** 2
    dendrum.cluster(chain, {"name": "agnes", "linkage": "average"}, k=2, indices=[])
    dendrum.cluster(narrow, {"name": "optics", "xi": 0.05}, indices=[])
    dendrum.cluster(flags, {"name": "rock", "sample_size": 50}, indices=[])
    for name in ("birch", "two_step"):
        dendrum.cluster(np.tile(narrow, (2, 1)), {"name": name, "max_subclusters": 100}, indices=[])
    gradient(narrow, csr_matrix((len(narrow), len(narrow))))
    dendrum.sweep(narrow[:300]).best.assign(narrow[:2] + 0.01)
    gappy = Space.gower(np.where(narrow < 0.1, np.nan, narrow), ["numeric"] * 2)
    for kind, rows in ((GapsFinder, gappy), (SetsFinder, Space.sets(flags)), (SieveFinder, Space.coordinates(wide))):
        kind(rows).nearest(rows.take([0]))


def fill_cache() -> None:
    """`warm_up`, unless this version has been through it on this processor."""
    done = cache_folder() / f"warm-{version_tag()}"
    if not done.exists():
        warm_up()
        done.touch()
