"""DENCLUE: every row climbs a Gaussian kernel density, and the rows that reach the same peak are a cluster.

Hinneburg and Gabriel, DENCLUE 2.0: Fast Clustering Based on Kernel Density Estimation (2007). Peaks under `min_density`
are noise. A long cluster has many small peaks, so hills that a high pass connects are joined. On a large table a
weighted sample carries the density and does the climbing, and the result says so.
"""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from marshmallow import Schema, validate

from dendrum.algorithms.algorithm import METRICS_WITH_MEANS, Algorithm, Outcome, Parameters, Task
from dendrum.algorithms.density import cost, curves
from dendrum.algorithms.density.piles import is_a_handful_of_piles, piles_of
from dendrum.algorithms.density.roles import renumbered, roles
from dendrum.algorithms.landmarks import LabelledRows, Landmarks, some_rows
from dendrum.arrays import NOISE, Labels
from dendrum.evaluation.sampling import sample_of
from dendrum.fields import Number
from dendrum.geometry.space import ANGULAR_METRICS, Space
from dendrum.runtime import progress

#: The default bandwidth, as a share of the distance within which a typical row has the square root of all rows.
_BANDWIDTH_SHARE = 0.5
#: The default `min_density`, as a share of the median density.
_NOISE_SHARE = 0.2
#: In the units of the points, which lie near 1. The square of a bandwidth must be a normal float.
_NARROWEST, _WIDEST = 1e-140, 1e140


class DenclueParameters(Schema):
    bandwidth = Number(
        validate=validate.Range(min=0, min_inclusive=False),
        metadata={"description": "The standard deviation of the kernel. By default from the k-distance curve."},
    )
    min_density = Number(
        validate=validate.Range(min=0),
        metadata={
            "description": "The density, in rows, under which a peak and its rows are noise. A row right at the peak "
            "counts 1. By default a fifth of the median density."
        },
    )


def _bandwidth_and_curve(task: Task) -> tuple[float, Parameters]:
    from dendrum.algorithms.density.attractors import MOST_EXACT

    distinct = task.space.distinct.first_rows
    sample = task.space.take(distinct[sample_of(len(distinct), MOST_EXACT, task.seed)])
    rank = min(len(sample), max(2, math.isqrt(len(sample))))
    distances = curves.k_distances(sample, rank, np.arange(len(sample)), task.seed, most=512)
    typical = float(np.median(distances)) or 1.0
    # One less a cosine grows as the square of the straight line that the kernel measures.
    share = _BANDWIDTH_SHARE**2 if task.space.metric in ANGULAR_METRICS else _BANDWIDTH_SHARE
    if is_a_handful_of_piles(task.space):
        typical, share = float(distances[0]) or 1.0, share**3
    return share * typical, curves.rising_curve(distances, "distance", len(distinct))


def run(task: Task, parameters: Parameters) -> Outcome:
    from dendrum.algorithms.density import attractors
    from dendrum.algorithms.density.hills import climb, landscape_of
    from dendrum.algorithms.density.ridges import ranges_of
    from dendrum.geometry.within import reduced_radius

    bandwidth, details = parameters.get("bandwidth"), {}
    if bandwidth is None:
        with progress.part(0.0, 0.05):
            bandwidth, details["k_distances"] = _bandwidth_and_curve(task)
    width = float(np.clip(math.sqrt(reduced_radius(task.space, bandwidth)), _NARROWEST, _WIDEST))
    piles = piles_of(task.space)
    with progress.part(0.05, 0.35):
        straight = piles._replace(space=piles.space.with_chords())
        points, weights, point_of_row = attractors.representatives(straight, width * task.space.unit, task.seed)
    landscape = landscape_of(points, weights, width**2)
    with progress.part(0.35, 0.9):
        climbs = climb(landscape, points.values)
    density = climbs.first_densities[point_of_row]
    rising = np.sort(density)
    # Copies raise a density without bound, so the typical one is taken over the distinct rows.
    usual = _NOISE_SHARE * float(np.median(density[task.space.distinct.first_rows]))
    min_density = parameters.get("min_density", usual)

    hills, peaks = attractors.hills_of(points, landscape, climbs), climbs.last_densities
    with progress.part(0.9, 1.0):
        summits = ranges_of(points, landscape, climbs, hills, min_density, len(piles.space) < len(task.space))
    clusters = renumbered(np.where(peaks[summits] >= min_density, summits, NOISE))
    labels = clusters[point_of_row]
    exact = len(points) == len(piles.space)
    return Outcome(
        labels=labels,
        parameters={"bandwidth": bandwidth, "min_density": min_density},
        row_values={"role": roles(labels, density >= min_density), "density": density},
        details={
            "exact": exact,
            "density_points": len(points),
            "densities": curves.rising_curve(rising, "density", len(rising)) | {"exact": exact},
            **details,
        },
        cluster_details={
            int(clusters[summit]): {"peak_density": float(peaks[summit])}
            for summit in np.unique(summits[clusters != NOISE])
        },
        landmarks=Landmarks.of_rows(
            some_rows(point_of_row, len(points)),
            places=points.values,
            weights=weights.astype(np.float64),
            peaks=climbs.places,
            width=np.array([width]),
        ),
    )


def labeller(known: LabelledRows) -> Callable[[Space], Labels]:
    """A new row climbs the same density, and joins the points whose climbs ended nearest to its own."""
    from dendrum.algorithms.density.hills import climb, landscape_of
    from dendrum.geometry.neighbors import nearest_among

    points, peaks = (replace(known.space.with_chords(), values=known.extras[name]) for name in ("places", "peaks"))
    landscape = landscape_of(points, known.extras["weights"].astype(np.int64), known.extras["width"][0] ** 2)

    def label(rows: Space) -> Labels:
        climbs = climb(landscape, rows.values)
        nearest = nearest_among(peaks, replace(peaks, values=climbs.places)).rows[:, 0]
        is_dense = (climbs.last_densities >= known.parameters["min_density"]) & (climbs.last_densities > 0)
        return np.where(is_dense, known.labels[nearest], NOISE)

    return label


DENCLUE = Algorithm(
    name="denclue",
    title="DENCLUE",
    use_when=(
        "Clusters as the peaks of a smooth density: it parts groups that touch or overlap, where the other density "
        "methods join them. It needs numeric columns."
    ),
    parameters=DenclueParameters,
    clusters_by="own",
    data=("table",),
    metrics=METRICS_WITH_MEANS,
    distance_parameters=("bandwidth",),
    estimate=cost.denclue,
    run=run,
    assigns_by="attractor",
    labeller=labeller,
)
