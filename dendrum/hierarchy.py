"""AGNES with SciPy's signature, for a program that wants the linkage matrix and nothing else."""

import numpy as np
from numpy.typing import ArrayLike

from dendrum.algorithms.hierarchical.linkage import build_linkage
from dendrum.algorithms.hierarchical.linkage.rules import RULES
from dendrum.algorithms.hierarchical.linkage.tiny import tiny_linkage
from dendrum.arrays import Floats
from dendrum.errors import InputError
from dendrum.geometry.space import ANGULAR_METRICS, FORMS, Space

#: SciPy's names, and ours.
_METRICS = {"cityblock": "manhattan"} | {name: name for name in FORMS if name != "haversine"}


def linkage(y: ArrayLike, method: str = "single", metric: str = "euclidean") -> Floats:
    """What `scipy.cluster.hierarchy.linkage` returns for rows of coordinates. Nothing is scaled or skipped."""
    rows = np.ascontiguousarray(y, np.float64)
    if rows.ndim != 2 or not rows.size:
        raise InputError("y must hold rows of coordinates. For a square matrix of distances, use dendrum.cluster.")
    if method not in RULES:
        raise InputError(f"The method must be one of {', '.join(RULES)}, not {method!r}.")
    if metric not in _METRICS:
        raise InputError(f"The metric must be one of {', '.join(_METRICS)}, not {metric!r}.")
    if metric != "euclidean" and RULES[method].on_centroids:
        raise InputError(f"{method} linkage needs the Euclidean metric.")
    metric = _METRICS[metric]
    if (merges := tiny_linkage(rows, method, metric)) is not None:
        return merges
    _check_finite(rows)
    if metric in ANGULAR_METRICS:
        _check_directions(rows, metric)
    return build_linkage(Space.coordinates(rows, metric), method)


def _check_finite(rows: Floats) -> None:
    if not np.isfinite(rows).all():
        raise InputError(f"Row {np.isfinite(rows).all(axis=1).argmin()} has a value that is not finite.")


def _check_directions(rows: Floats, metric: str) -> None:
    has_direction = (rows != (0 if metric == "cosine" else rows[:, :1])).any(axis=1)
    if not has_direction.all():
        raise InputError(f"Row {has_direction.argmin()} has no direction, so it has no {metric} distance.")
