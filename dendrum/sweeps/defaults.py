"""What a sweep tries when it is given only a table."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

from dendrum.sweeps.spec import MOST_CANDIDATES
from dendrum.tables.features import Features

#: An algorithm that is forecast to take longer gives way to the next of its kind.
_PATIENCE_SECONDS = 20


def default_algorithms(
    features: Features, ks: list[int | str], seconds: Callable[[str], float]
) -> tuple[list[dict[str, Any]], list[str]]:
    """One algorithm of each kind that suits the table, and warnings that name those which had to be left out.

    `seconds` is infinite for an algorithm that refuses the table.
    """
    kinds, seconds = _kinds(features, "auto" in ks), cache(seconds)
    chosen, slow = [], []
    for kind in kinds:
        for name in kind:
            if seconds(name) <= _PATIENCE_SECONDS:
                chosen.append(name)
                break
            if seconds(name) < math.inf:
                slow.append(name)
    chosen = chosen or [min(kinds[0] + kinds[1], key=seconds)]
    room, warnings = MOST_CANDIDATES // len(ks), []
    if forecasts := [f"{name} ({math.ceil(seconds(name)):,} s)" for name in slow if name not in chosen]:
        warnings.append(
            f"Methods that are forecast to take over {_PATIENCE_SECONDS} s were left out: {', '.join(forecasts)}. "
            "To try them, name them in `algorithms`."
        )
    if chosen[room:]:
        warnings.append(
            f"A sweep has at most {MOST_CANDIDATES} candidates, so these methods were left out: "
            f"{', '.join(chosen[room:])}. To try them, give fewer values of `k`."
        )
    return [{"name": name} for name in chosen[:room]], warnings


def _kinds(features: Features, k_is_open: bool) -> list[list[str]]:
    kinds = [["kmeans", "pam", "clara"] if features.has_coordinates else ["pam", "clara"], ["agnes", "birch"]]
    if not features.has_coordinates:
        kinds.append(["rock"])
    if any(column.type == "categorical" for column in features.columns):
        kinds.append(["two_step"])
    kinds.append(["chameleon"])
    if k_is_open:
        kinds.append(["hdbscan"])
    return kinds
