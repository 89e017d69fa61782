"""Disjoint sets for kernels: `parents[i]` is i at a set's root."""

import numpy as np
from numpy.typing import NDArray

from dendrum.runtime.kernels import inlined


@inlined
def find_root(parents: NDArray[np.signedinteger], item: int) -> int:
    """The root of an item's set. It halves the path on its way."""
    place = np.uint64(item)
    for _ in range(len(parents)):
        grandparent = parents[np.uint64(parents[place])]
        if np.uint64(grandparent) == place:
            break
        parents[place] = grandparent
        place = np.uint64(grandparent)
    return parents[place]


@inlined
def unite(parents: NDArray[np.signedinteger], first: int, second: int) -> bool:
    """Join two sets, and say whether they were two. The lower root stays, so a parent is never above its child."""
    ours, theirs = find_root(parents, first), find_root(parents, second)
    parents[np.uint64(max(ours, theirs))] = min(ours, theirs)
    return ours != theirs
