from marshmallow import Schema, fields
from werkzeug.exceptions import ServiceUnavailable

from dendrum_service.context import context
from dendrum_service.conventions.arguments import Blueprint

blueprint = Blueprint("health", __name__, description="For probes and load balancers.")


class HealthSchema(Schema):
    status = fields.String(required=True)


@blueprint.get("/healthz")
@blueprint.response(200, HealthSchema)
def check_alive() -> dict[str, str]:
    """Whether the API is alive"""
    return {"status": "alive"}


@blueprint.get("/readyz")
@blueprint.response(200, HealthSchema)
@blueprint.alt_response(503, "SERVICE_UNAVAILABLE")
def check_ready() -> dict[str, str]:
    """Whether the database answers and a worker can take a job"""
    context.store.schema.check()
    if not context.store.workers.present():
        raise ServiceUnavailable(
            "No worker is running, or all are stopping. Jobs are accepted, and wait for one: start `dendrum worker`."
        )
    return {"status": "ready"}
