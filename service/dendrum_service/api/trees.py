from typing import Any

import numpy as np
import polars as pl
from flask import Response
from marshmallow import Schema, fields, validate

from dendrum import pipeline
from dendrum.fields import about
from dendrum.interpretation.outliers import OutlierOptions, list_outliers
from dendrum.spec import ClusterCountField, CutSchema, Spec
from dendrum.store import NewJob
from dendrum.tables.export import MEDIA_TYPES, encode
from dendrum.trees import Tree
from dendrum.trees.newick import newick
from dendrum_service.admission import JobAnswer, admit, start_job
from dendrum_service.api.jobs import JobSchema, WaitQuery
from dendrum_service.context import context, store
from dendrum_service.conventions import bulk
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.schemas import Moment, OpenSchema

blueprint = Blueprint("trees", __name__, url_prefix="/v1/trees", description="Hierarchies, which can be cut again.")


class _ClusterCountText(ClusterCountField):
    def _deserialize(self, value: Any, attr: str | None, data: Any, **kwargs: Any) -> int | str:
        is_number = value.isdecimal() and len(value) < 20
        return super()._deserialize(int(value) if is_number else value, attr, data, **kwargs)


class CutQuery(bulk.FormatQuery):
    k = _ClusterCountText("The number of clusters. Give either this or `height`.")
    height = fields.Float(validate=validate.Range(min=0), metadata=about("Undo the merges above this distance."))


class LinkageQuery(Schema):
    format = fields.String(load_default="json", validate=validate.OneOf([*MEDIA_TYPES, "newick"]))


class SuggestionSchema(OpenSchema):
    k = fields.Integer(required=True)
    score = fields.Float(required=True, allow_none=True)


class TreeSchema(OpenSchema):
    id = fields.String(required=True)
    dataset_id = fields.String(required=True)
    created_at = Moment(required=True)
    leaves = fields.Integer(required=True)
    rows = fields.Integer(required=True, metadata=about("The rows that are in a leaf: all but the skipped ones."))
    max_k = fields.Integer(required=True, metadata=about("The most clusters that a cut can give."))
    min_k = fields.Integer(required=True, metadata=about("The fewest clusters that a cut can give."))
    min_cluster_size = fields.Integer(required=True, metadata=about("Smaller branches are noise in every cut."))
    forest_merges = fields.Integer(required=True, metadata=about("How many of the last merges only complete a forest."))
    height_kind = fields.String(required=True)
    monotonic = fields.Boolean(required=True)
    coefficient = fields.Float(required=True, allow_none=True)
    suggested_k = fields.List(fields.Nested(SuggestionSchema), required=True, metadata=about("Best first."))


class LinkageSchema(Schema):
    linkage = fields.List(fields.List(fields.Float()), required=True, metadata=about("[a, b, height, size] a merge."))
    leaf_of_row = fields.List(
        fields.Integer(allow_none=True), metadata=about("Absent when leaf i is row i. null for a skipped row.")
    )


class PartitionSchema(bulk.LabelsSchema):
    k = fields.Integer(required=True)
    sizes = fields.List(fields.Integer(), required=True)


class OutlierSchema(OpenSchema):
    row = fields.Integer(required=True)
    id = fields.Raw(allow_none=True, metadata=about("If the dataset has an `id_column`."))
    height = fields.Float(required=True, metadata=about("Where its branch joins more rows than `max_size`."))
    size = fields.Integer(required=True, metadata=about("The rows of that branch."))
    score = fields.Float(required=True, allow_none=True, metadata=about("1 is usual. Null if heights are ranks."))


class OutliersSchema(OpenSchema):
    max_size = fields.Integer(required=True)
    height_kind = fields.String(required=True)
    noise_rows = fields.Integer(required=True, metadata=about("Rows that the algorithm kept out of the tree."))
    items = fields.List(fields.Nested(OutlierSchema), required=True)
    next = fields.String(required=True, allow_none=True)


@blueprint.get("/<tree_id>")
@blueprint.response(200, TreeSchema)
def get_tree(tree_id: str) -> dict[str, Any]:
    """Get a tree's shape, and the cuts that it suggests"""
    stored = store.trees.get(tree_id)
    identity = {"id": tree_id, "dataset_id": stored.dataset_id, "created_at": stored.created_at}
    with context.turn("computations"):
        return identity | context.tree(tree_id).describe()


@blueprint.get("/<tree_id>/linkage")
@blueprint.query(LinkageQuery)
@bulk.bulk_response(blueprint, LinkageSchema, "newick")
def get_linkage(tree_id: str, format: str) -> Response:
    """Download the merges, in SciPy's form or as Newick"""
    dataset_id = store.trees.get(tree_id).dataset_id

    def body() -> bulk.Body:
        tree = context.tree(tree_id)
        if format == "newick":
            return newick(tree, store.datasets.source(dataset_id).row_names())
        bulk.check_fit(format, tree.leaves - 1)
        return _linkage_body(tree, format)

    return bulk.streamed(f"{tree_id}-linkage", format, body)


def _linkage_body(tree: Tree, format: str) -> bulk.Body:
    if format != "json":
        columns = {"a": pl.Int64, "b": pl.Int64, "height": pl.Float64, "size": pl.Int64}
        merges = pl.DataFrame(tree.linkage, schema=list(columns), orient="row").cast(pl.Schema(columns))
        return encode(merges.iter_slices(8 * bulk.PIECE_ROWS) if merges.height else [merges], format)
    lists = {"linkage": map(np.ascontiguousarray, bulk.pieces(tree.linkage))}
    if not np.array_equal(tree.leaf_of_row, np.arange(tree.leaves)):
        return bulk.json_lists({**lists, "leaf_of_row": bulk.label_pieces(tree.leaf_of_row)})
    return bulk.json_lists(lists)


@blueprint.get("/<tree_id>/cut")
@blueprint.query(CutQuery)
@bulk.bulk_response(blueprint, PartitionSchema)
def cut_tree(tree_id: str, format: str, **cut: Any) -> Response:
    """Cut the tree at once, and store nothing"""
    dataset_id = store.trees.get(tree_id).dataset_id

    def body() -> bulk.Body:
        partition = context.tree(tree_id).cut(**cut)
        facts = {"k": partition.k, "sizes": partition.sizes}
        return bulk.labels_body(partition.labels, store.datasets.source(dataset_id), format, facts)

    return bulk.streamed(f"{tree_id}-cut", format, body)


@blueprint.get("/<tree_id>/outliers")
@blueprint.query(OutlierOptions)
@blueprint.response(200, OutliersSchema)
def get_outliers(tree_id: str, **options: int) -> dict[str, Any]:
    """Rank the rows that join late and alone"""
    source = store.datasets.source(store.trees.get(tree_id).dataset_id)
    with context.turn("computations"):
        return list_outliers(context.tree(tree_id), source, options) | {"next": None}


@blueprint.post("/<tree_id>/cuts")
@blueprint.query(WaitQuery)
@blueprint.arguments(CutSchema, example={"k": 4})
@blueprint.response(202, JobSchema)
def create_cut(cut: Spec, tree_id: str, wait: float) -> JobAnswer:
    """Keep a cut as a clustering, with indices and profiles"""

    def describe() -> NewJob:
        stored = store.trees.get(tree_id)
        spec = pipeline.with_cut(stored.spec, cut)
        plan = pipeline.plan_recut(store.datasets.get(stored.dataset_id).summary, spec, context.tree(tree_id))
        return admit(plan.cost, spec, type="cut", dataset_id=stored.dataset_id, tree_id=tree_id)

    return start_job(describe, wait)
