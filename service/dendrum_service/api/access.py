from typing import Any

from marshmallow import Schema, fields

from dendrum.fields import about
from dendrum_service.context import caller, context
from dendrum_service.conventions.arguments import Blueprint

blueprint = Blueprint("access", __name__, url_prefix="/v1/access", description="What your key may do.")


class QuotaSchema(Schema):
    used = fields.Integer(required=True)
    limit = fields.Integer(required=True)


class AccessSchema(Schema):
    workspace = fields.String(required=True)
    key_id = fields.String(required=True, allow_none=True, metadata=about("Null on a service without keys."))
    read_only = fields.Boolean(required=True)
    unfinished_jobs = fields.Nested(QuotaSchema, required=True)
    stored_bytes = fields.Nested(QuotaSchema, required=True)


@blueprint.get("")
@blueprint.response(200, AccessSchema)
def get_access() -> dict[str, Any]:
    """Get your workspace, your rights and how much of each quota is used"""
    return {
        "workspace": caller.workspace,
        "key_id": caller.key_id,
        "read_only": caller.read_only,
        "unfinished_jobs": {"used": caller.usage.unfinished_jobs(), "limit": context.settings.max_unfinished_jobs},
        "stored_bytes": {"used": caller.usage.stored_bytes(), "limit": context.settings.max_stored_bytes},
    }
