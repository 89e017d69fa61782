"""AGNES beside fastcluster and quitefastmst, for the suites that time it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from benchmarks import tables
from benchmarks.harness import Case
from dendrum import hierarchy
from dendrum.arrays import Floats

VECTOR, MATRIX, SPANNING_TREE = "fastcluster linkage_vector", "fastcluster linkage", "quitefastmst"


def heights_by_peer(peer: str, linkage: str, points: Floats) -> Floats:
    if peer == SPANNING_TREE:
        import quitefastmst

        return quitefastmst.mst_euclid(points)[0]
    import fastcluster

    function = fastcluster.linkage_vector if peer == VECTOR else fastcluster.linkage
    return function(points, linkage)[:, 2]


def faster_function(linkage: str, columns: int) -> str:
    """Whichever of fastcluster's two functions is the faster."""
    return VECTOR if linkage in ("single", "ward", "centroid", "median") and columns <= 16 else MATRIX


def same_heights(ours: Floats, theirs: Floats) -> bool:
    return bool(np.allclose(np.sort(ours), np.sort(theirs), rtol=1e-8, atol=1e-12))


def linkage_case(
    linkage: str,
    rows: int,
    columns: int,
    peer: str = "",
    *,
    table: Callable[[int, int], Floats] = tables.blobs,
    **goals: Any,
) -> Case:
    # Tied distances allow several right trees, which only single linkage gives the same heights.
    comparable = linkage == "single" or table not in (tables.grid, tables.chain)
    return Case(
        linkage.capitalize(),
        f"{rows:,} x {columns}" + ("" if table is tables.blobs else f", {table.__name__.replace('_', ' ')}"),
        partial(table, rows, columns),
        lambda points: hierarchy.linkage(points, linkage)[:, 2],
        peer,
        partial(heights_by_peer, peer, linkage) if peer else None,
        same_heights if comparable else None,
        **goals,
    )
