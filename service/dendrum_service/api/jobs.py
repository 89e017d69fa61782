from typing import Any

from marshmallow import Schema, fields, validate
from webargs.fields import DelimitedList

from dendrum.fields import about
from dendrum.store import Job, Page
from dendrum.store.jobs import STATES
from dendrum.store.parts import collect_parts
from dendrum_service.admission import JobAnswer, after_waiting
from dendrum_service.context import store
from dendrum_service.conventions.arguments import Blueprint
from dendrum_service.conventions.idempotency import idempotency_key_for
from dendrum_service.conventions.pages import PageQuery, page_of
from dendrum_service.conventions.problems import ProblemSchema
from dendrum_service.conventions.schemas import Moment, OpenSchema, SpecUsed

blueprint = Blueprint("jobs", __name__, url_prefix="/v1/jobs", description="Work that is queued, running or over.")

_STATES = validate.OneOf(STATES)
#: More would not fit the longest request line that gunicorn reads, 8,190 bytes.
_MOST_IDS = 250


class WaitQuery(Schema):
    wait = fields.Float(
        load_default=0,
        validate=validate.Range(0, 60),
        metadata=about("Hold the answer until the job ends, for at most so many seconds."),
    )


class JobsQuery(PageQuery):
    ids = DelimitedList(fields.String(), validate=validate.Length(max=_MOST_IDS))
    tag = fields.String()
    state = fields.String(validate=_STATES)
    dataset_id = fields.String()
    parent_id = fields.String(metadata=about("List the children of this job, which are otherwise left out."))


class ProgressSchema(Schema):
    phase = fields.String(required=True)
    fraction = fields.Float(required=True, metadata=about("Of the whole job, from 0 to 1."))


class JobResultSchema(OpenSchema):
    clustering_id = fields.String()
    sweep_id = fields.String()
    tree_id = fields.String(allow_none=True)
    assignment_id = fields.String()


class JobSchema(Schema):
    id = fields.String(required=True)
    type = fields.String(
        required=True,
        metadata=about(
            "`clustering`, `cut`, `sweep`, `stability`, `assignment`, `projection`, or a child's `..._part`."
        ),
    )
    name = fields.String(required=True, allow_none=True)
    tags = fields.List(fields.String(), required=True)
    dataset_id = fields.String(required=True)
    parent_id = fields.String(required=True, allow_none=True, metadata=about("Of a child job."))
    spec = SpecUsed(required=True, metadata=about("As submitted; once the job succeeds, with the values used."))
    state = fields.String(required=True, validate=_STATES)
    attempt = fields.Integer(required=True)
    progress = fields.Nested(ProgressSchema, required=True)
    created_at = Moment(required=True)
    started_at = Moment(required=True, allow_none=True)
    finished_at = Moment(required=True, allow_none=True)
    timings = fields.Dict(fields.String(), fields.Float(), required=True, metadata=about("Seconds, by phase."))
    result = fields.Nested(JobResultSchema, required=True, allow_none=True)
    error = fields.Nested(ProblemSchema, required=True, allow_none=True)

    def dump(self, obj: Job, *, many: bool | None = None) -> dict[str, Any]:
        """By hand, since a pass through the fields would be a fifth of a poll's work."""
        shown = {name: getattr(obj, name, None) for name in self.fields}
        shown["spec"] = {"dataset_id": obj.dataset_id, **obj.spec}
        shown["progress"] = {"phase": obj.phase, "fraction": obj.fraction}
        return shown


JOB = JobSchema()


@blueprint.get("")
@blueprint.query(JobsQuery)
@blueprint.response(200, page_of(JobSchema))
def list_jobs(**query: Any) -> Page[Job]:
    """List jobs, newest first"""
    return store.jobs.page(**query)


@blueprint.get("/<job_id>")
@blueprint.query(WaitQuery)
@blueprint.response(200, JobSchema)
def get_job(job_id: str, wait: float) -> JobAnswer:
    """Poll a job, or wait for it"""
    return after_waiting(store.jobs.poll(job_id), wait)


@blueprint.post("/<job_id>/cancel")
@blueprint.query(WaitQuery)
@blueprint.response(200, JobSchema)
def cancel_job(job_id: str, wait: float) -> JobAnswer:
    """Cancel a job

    A job that has already ended stays as it is: read `state`.
    """
    job = store.jobs.cancel(job_id, idempotency_key_for())
    if store.jobs.page(parent_id=job_id, limit=1).items:
        collect_parts(store.database)
    return after_waiting(job, wait)
