"""`dendrum.cluster` as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

import dendrum
from dendrum.arrays import Labels
from dendrum.errors import InputError


class Clusterer(ClusterMixin, BaseEstimator):
    """The arguments are the fields of a spec. It takes numbers, categories and gaps, with no encoding beforehand.

    `parameters` are the algorithm's own. `column_transform` is the spec's `transform`, a name that would make
    scikit-learn take this for a transformer. Only the `indices` that are named are computed.

    After `fit`, `labels_` has -1 for noise and -2 for a row that was skipped, `n_clusters_` counts the clusters,
    `linkage_` is SciPy's matrix if the algorithm builds a tree, and `clustering_` is the whole result.
    """

    def __init__(
        self,
        algorithm: str | Mapping[str, Any] = "agnes",
        *,
        parameters: Mapping[str, Any] | None = None,
        k: int | Literal["auto"] = "auto",
        height: float | None = None,
        columns: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        types: Mapping[str, str] | None = None,
        metric: str = "auto",
        scale: str = "auto",
        column_transform: str | Mapping[str, str] | None = None,
        weights: Mapping[str, float] | None = None,
        missing: str = "skip",
        indices: Sequence[str] = (),
        seed: int = 0,
    ) -> None:
        self.algorithm = algorithm
        self.parameters = parameters
        self.k = k
        self.height = height
        self.columns = columns
        self.exclude = exclude
        self.types = types
        self.metric = metric
        self.scale = scale
        self.column_transform = column_transform
        self.weights = weights
        self.missing = missing
        self.indices = indices
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        spec = self.get_params(deep=False)
        algorithm = spec.pop("algorithm")
        named = {"name": algorithm} if isinstance(algorithm, str) else algorithm
        spec["algorithm"] = {**named, **(spec.pop("parameters") or {})}
        spec["transform"] = spec.pop("column_transform")
        if self.scale == "auto" and _are_components(X):
            spec["scale"] = "none"
        self.clustering_ = dendrum.cluster(X, **spec)
        validate_data(self, X, skip_check_array=True)
        self.labels_ = _one_for_each_row(self.clustering_.labels, X)
        self.n_clusters_ = self.clustering_.k
        self.linkage_ = self.clustering_.tree.linkage if self.clustering_.tree else None
        return self

    def predict(self, X: Any) -> Labels:
        """The clusters of new rows, as from `Clustering.assign`."""
        check_is_fitted(self)
        validate_data(self, X, reset=False, skip_check_array=True)
        return _one_for_each_row(self.clustering_.assign(X).labels, X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.categorical = tags.input_tags.string = True
        return tags


def _one_for_each_row(labels: Labels, X: Any) -> Labels:
    """scikit-learn pairs labels with rows by their places."""
    rows = len(X) if isinstance(X, list) else getattr(X, "shape", labels.shape)[0]
    if rows != len(labels):
        raise InputError(
            f"X has {rows:,} rows, which were read as {len(labels):,}: pairs of basket and item become one row a "
            "basket, and a header is no row. Pass one row for each thing to label, or use dendrum.cluster."
        )
    return labels


def _are_components(X: Any) -> bool:
    """Whether the columns come from a step such as PCA: at right angles, and the longest first.

    Scaled again, the last component, which is mostly noise, would count as much as the first.
    """
    if not hasattr(X, "__array__") or len(getattr(X, "shape", ())) != 2:
        return False
    values = np.asarray(X)
    if values.dtype.kind != "f" or not 1 < values.shape[1] < len(values) or not (values[:, 1] < 0).any():
        return False
    # The first few show it. TruncatedSVD does not centre, so the angles are taken about zero.
    leading = values[:, :5].astype(np.float64)
    with np.errstate(all="ignore"):
        lengths = np.linalg.norm(leading, axis=0)
        cosines = leading.T @ leading / np.outer(lengths, lengths) - np.eye(len(lengths))
    # Unrelated columns have cosines of about 1 over the root of the rows.
    return bool(np.abs(cosines).max() < 1e-3 / np.sqrt(len(values)) + 1e-6 and (np.diff(lengths) < 0).all())
