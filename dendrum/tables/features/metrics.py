"""What each metric wants of its columns."""

#: Sums or maxima of differences, which depend on the columns' units.
SCALED_METRICS = ("euclidean", "manhattan", "chebyshev")
#: A row is a point, with a number in every column. A category is a 0/1 column.
COORDINATE_METRICS = (*SCALED_METRICS, "cosine", "correlation", "haversine")
#: Means over the columns that both rows have. A category is a code, and a gap may stay a gap.
CODED_METRICS = ("gower", "hamming")
#: These sum squares, so a column counts w times when its values are multiplied by the root of w.
SQUARED_METRICS = ("euclidean", "cosine")
#: The distances are the dataset itself. No spec names this metric.
STORED = "stored"

#: The types whose values are amounts: they can be scaled, and no coordinate stands for a missing one.
QUANTITY_TYPES = ("numeric", "ordinal", "date", "vector")


def weight_factor(weight: float, metric: str) -> float:
    """What a coordinate is multiplied by for its column to count `weight` times."""
    return weight**0.5 if metric in SQUARED_METRICS else weight
