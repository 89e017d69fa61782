"""Factor analysis by maximum likelihood on the correlations, with varimax rotation, as R's `factanal` does it."""

import numpy as np
from scipy.optimize import minimize

from dendrum.arrays import Floats
from dendrum.errors import InputError
from dendrum.interpretation.projections.design import Design, centred
from dendrum.interpretation.projections.layout import Layout
from dendrum.interpretation.projections.options import LEAST_FOR_FACTORS, MOST_FOR_FACTORS
from dendrum.runtime import progress
from dendrum.tables.summary import listed

_LEAST_UNIQUENESS = 0.005
_MOST_BY_DEFAULT = 10


def factor_analysis(design: Design, weights: Floats, count: int | None) -> Layout:
    usable = design.suits_factors
    values = centred(design.values[:, usable], weights)
    names = [name for name, used in zip(design.names, usable, strict=True) if used]
    width = len(names)
    if not LEAST_FOR_FACTORS <= width <= MOST_FOR_FACTORS:
        raise InputError(
            f"Factor analysis takes from {LEAST_FOR_FACTORS} to {MOST_FOR_FACTORS:,} variables that vary and are "
            f"amounts or have two values, and this clustering has {width:,}. Use pca or tsne.",
            "/method",
        )
    # More factors than these would have more parameters than there are correlations.
    most = max(factors for factors in range(1, width) if (width - factors) ** 2 >= width + factors)
    if count and count > most:
        raise InputError(f"{width} variables can settle at most {most} of the factors.", "/factors")

    values /= np.abs(values).max(axis=0)
    values /= np.sqrt(weights @ values**2)
    correlations = (values.T * weights) @ values
    count = count or int(np.clip((np.linalg.eigvalsh(correlations) > 1).sum(), 1, min(most, _MOST_BY_DEFAULT)))
    uniquenesses = _fit(correlations, count)
    loadings = _varimax(_loadings(correlations, uniquenesses, count)[0])
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0), kind="stable")]
    loadings *= np.where(loadings.sum(axis=0) < 0, -1, 1)
    # Thomson's regression scores, in the form that needs no inverse of the correlations, which may have none.
    scaled = loadings / uniquenesses[:, np.newaxis]
    scores = values @ scaled @ np.linalg.inv(np.eye(count) + loadings.T @ scaled)

    warnings = []
    if not usable.all():
        warnings.append("Constant columns, and categories of more than two values, are no part of the factors.")
    if bound := [name for name, own in zip(names, uniquenesses, strict=True) if own < 1.001 * _LEAST_UNIQUENESS]:
        warnings.append(f"The factors explain all of {listed(bound)} (a Heywood case). There may be too many.")
    explained = (loadings**2).mean(axis=0)
    return Layout(scores, {"factors": count}, explained, names, loadings, uniquenesses, tuple(warnings))


def _fit(correlations: Floats, count: int) -> Floats:
    """The uniquenesses. The best loadings follow from them, so they are all that is searched for."""

    def misfit(logs: Floats) -> tuple[float, Floats]:
        progress.report(0.5)
        uniquenesses = np.exp(logs)
        loadings, eigenvalues = _loadings(correlations, uniquenesses, count)
        value = (logs + 1 / uniquenesses).sum() + (np.log(eigenvalues) - eigenvalues + 1).sum()
        return value, ((loadings**2).sum(axis=1) + uniquenesses - 1) / uniquenesses

    width = len(correlations)
    start = (1 - count / (2 * width)) / np.diag(np.linalg.inv(correlations + 1e-9 * np.eye(width)))
    start, bounds = np.log(start.clip(_LEAST_UNIQUENESS, 1)), [(np.log(_LEAST_UNIQUENESS), 0)] * width
    options = {"ftol": 1e-13, "gtol": 1e-7, "maxiter": 500}
    return np.asarray(np.exp(minimize(misfit, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x))


def _loadings(correlations: Floats, uniquenesses: Floats, count: int) -> tuple[Floats, Floats]:
    roots = np.sqrt(uniquenesses)[:, np.newaxis]
    eigenvalues, vectors = np.linalg.eigh(correlations / roots / roots.T)
    eigenvalues = np.maximum(eigenvalues[::-1][:count], 1)
    return roots * vectors[:, ::-1][:, :count] * np.sqrt(eigenvalues - 1), eigenvalues


def _varimax(loadings: Floats) -> Floats:
    """With Kaiser's normalisation. It stops at the gain at which R stops, so the two agree beyond that gain."""
    unit_rows = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-300)
    rotation, criterion = np.eye(loadings.shape[1]), 0.0
    for _ in range(1000 if len(rotation) > 1 else 0):
        turned = unit_rows @ rotation
        left, gains, right = np.linalg.svd(unit_rows.T @ (turned**3 - turned * (turned**2).mean(axis=0)))
        rotation, before, criterion = left @ right, criterion, gains.sum()
        if criterion <= before * (1 + 1e-5):
            break
    return loadings @ rotation
