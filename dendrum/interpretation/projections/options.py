"""What a projection may be asked for, and what the table's summary can say of that."""

from collections.abc import Mapping
from typing import Any

from marshmallow import Schema, fields, validate

from dendrum.errors import InputError
from dendrum.fields import load_fields
from dendrum.tables.features import Transform

METHODS = ("pca", "tsne", "factor")
MOST_AXES = 20
#: The variables that factor analysis takes.
LEAST_FOR_FACTORS, MOST_FOR_FACTORS = 3, 1024


def _whole(least: int, most: int, description: str, **keywords: Any) -> fields.Integer:
    return fields.Integer(
        strict=True, validate=validate.Range(least, most), metadata={"description": description}, **keywords
    )


class ProjectionSchema(Schema):
    method = fields.String(required=True, validate=validate.OneOf(METHODS))
    sample_size = _whole(100, 100_000, "A larger table is sampled by cluster.", load_default=5000)
    seed = _whole(0, 2**32 - 1, "For the sample, and for t-SNE.", load_default=0)
    components = _whole(1, MOST_AXES, "For `pca`. The default is 2.")
    factors = _whole(1, MOST_AXES, "For `factor`. The default is the number of eigenvalues above 1, up to 10.")
    perplexity = fields.Float(validate=validate.Range(1, 200), metadata={"description": "For `tsne`. Default 30."})


def load_options(options: Mapping[str, Any], transform: Transform) -> dict[str, Any]:
    loaded = load_fields(options, ProjectionSchema)
    for name, method in (("components", "pca"), ("factors", "factor"), ("perplexity", "tsne")):
        if name in loaded and loaded["method"] != method:
            raise InputError(f"`{name}` is an option of {method} alone.", f"/{name}")
    if loaded["method"] == "factor" and not transform.encoders:
        raise InputError("A matrix of distances has no variables to find factors in. Use pca or tsne.", "/method")
    return loaded


def forecast(table_rows: int, transform: Transform, options: Mapping[str, Any]) -> tuple[float, int]:
    """Seconds and bytes."""
    rows = min(table_rows, options["sample_size"])
    width = sum(len(encoder.levels or ()) or encoder.width for encoder in transform.encoders) or table_rows
    seconds = 2e-8 * table_rows * min(width, 1000) + 1e-7 * rows * width + 4e-4 * rows * (options["method"] == "tsne")
    matrix = 0 if transform.encoders else 8 * table_rows**2
    return seconds, 2**27 + matrix + 48 * table_rows + rows * (40 * width + 200 * int(options.get("perplexity", 30)))
