"""AGNES on small tables, beside whichever of fastcluster's two functions is the faster for the table"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from timeit import default_timer
from typing import Any

import numpy as np

from benchmarks.harness import Case, OwnTime
from benchmarks.linkage_cases import faster_function, linkage_case
from dendrum.algorithms.hierarchical.linkage.rules import RULES
from dendrum.arrays import Floats

_SECONDS_A_RUN = 0.02


def _in_a_loop(function: Callable[[Floats], Any], points: Floats) -> OwnTime:
    """The mean of many calls: a single one is so short that it would time the processor's cold caches.

    The rows come in several orders, or the processor would learn the branches of the one table by heart.
    """
    rng = np.random.default_rng(0)
    shuffles = [rng.permutation(points) for _ in range(max(1, 2000 // len(points)))]
    calls, start = 0, default_timer()
    while True:
        answer, calls = function(shuffles[calls % len(shuffles)]), calls + 1
        if (seconds := default_timer() - start) > _SECONDS_A_RUN:
            return OwnTime(answer, seconds / calls)


def cases() -> list[Case]:
    once = (
        linkage_case(linkage, rows, columns, faster_function(linkage, columns), goal=1)
        for rows in (50, 200, 500, 1000, 2000)
        for columns in (2, 16, 384)
        for linkage in RULES
    )
    return [replace(case, ours=partial(_in_a_loop, case.ours), peer=partial(_in_a_loop, case.peer)) for case in once]
