"""From a sweep's spec to its candidates, from the table's summary alone. The API runs this at submission."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dendrum.algorithms.algorithm import Cost
from dendrum.algorithms.choosing.sizes import judged_rows, judging_cost
from dendrum.errors import InputError
from dendrum.evaluation.names import EXACT_ROWS
from dendrum.pipeline import Plan, plan
from dendrum.spec import Spec, load_spec
from dendrum.sweeps.defaults import default_algorithms
from dendrum.sweeps.spec import SweepSchema, counts_of
from dendrum.sweeps.units import Unit, neighbors_of, seconds_to_cluster, seconds_to_run, units_of
from dendrum.tables.features import Features, resolve_features
from dendrum.tables.summary import TableSummary

#: What stays of each candidate: labels, silhouettes, the terms of those, and the algorithm's own values.
_BYTES_A_CANDIDATE_ROW = 60
#: A tree with what it works out for cuts.
_BYTES_A_FAMILY_ROW = 90
#: The sums from each row to each cell, and to each cluster of one candidate.
_BYTES_OF_SHARED_PASS = 2 * 8 * 200
_BYTES_A_NEIGHBOR = 16


@dataclass(frozen=True)
class SweepPlan:
    #: With its algorithms.
    spec: Spec
    #: The scaling and metric in which every candidate is ranked.
    features: Features
    #: One for each candidate. By its place here, each has either a plan or the reason why it cannot run.
    specs: list[Spec]
    plans: dict[int, Plan]
    refusals: dict[int, str]
    #: About how the table was read, its columns, the algorithms, and the default ones that were left out.
    warnings: list[str]

    @cached_property
    def units(self) -> list[Unit]:
        return units_of(self.plans)

    def plans_of(self, unit: Unit) -> list[Plan]:
        return [self.plans[place] for place in unit]

    @property
    def to_begin(self) -> float:
        return max(plan.to_begin for plan in self.plans.values())

    @property
    def judged_rows(self) -> int:
        # The sample is twice that of `k: auto`, since thin shapes are at stake here.
        return min(self.features.rows, 2 * judged_rows(self.features.width, self.features.metric))

    @property
    def cost(self) -> Cost:
        plans = list(self.plans.values())
        rows, judging = self.features.rows, judging_cost(self.judged_rows, self.features.width, len(plans))
        kept = rows * (len(plans) * _BYTES_A_CANDIDATE_ROW + len(self.spec["algorithms"]) * _BYTES_A_FAMILY_ROW)
        shared = min(rows, EXACT_ROWS) * _BYTES_OF_SHARED_PASS
        shared += rows * max(map(neighbors_of, plans)) * _BYTES_A_NEIGHBOR
        memory = max(plan.memory_bytes for plan in plans) + kept + shared + judging.memory_bytes
        return Cost(plans[0].seconds["load"] + seconds_to_run(plans) + judging.seconds, memory)


def plan_sweep(summary: TableSummary, spec: Mapping[str, Any]) -> SweepPlan:
    """Raises InputError for a spec that is malformed, or of whose candidates none can work on this table."""
    spec = load_spec(spec, SweepSchema)
    common = {field: value for field, value in spec.items() if field not in ("algorithms", "k")}
    if given := [one["column"] for one in spec.get("algorithms", []) if one["name"] == "given"]:
        # Labels that compete must be no part of anyone's distance.
        given = [name for name in given if name in summary.names and name not in spec.get("columns", [])]
        common["exclude"] = list(dict.fromkeys([*spec.get("exclude", []), *given]))
    features = resolve_features(summary, common)

    def candidates(variant: dict[str, Any]) -> list[Spec]:
        algorithm = {name: value for name, value in variant.items() if name != "k"}
        # The lowest k goes first, since a method may bend its tree to reach a high one.
        ks = sorted(counts_of(variant, spec), key=lambda k: k if isinstance(k, int) else 0)
        return [common | {"algorithm": algorithm, "k": k} for k in ks]

    def seconds(name: str) -> float:
        plans, _ = _plan_each(summary, candidates({"name": name}))
        return sum(seconds_to_cluster(list(plans.values()))) if plans else math.inf

    omissions: list[str] = []
    if "algorithms" not in spec:
        ks = spec["k"] if isinstance(spec["k"], list) else ["auto"]
        spec["algorithms"], omissions = default_algorithms(features, ks, seconds)
    specs = [one for variant in spec["algorithms"] for one in candidates(variant)]
    plans, refusals = _plan_each(summary, specs)
    if not plans:
        raise none_works(refusals[0])
    reasons = {place: error.detail for place, error in refusals.items()}
    caveats = (warning for one in plans.values() for warning in one.caveats)
    warnings = [*summary.warnings, *features.warnings, *dict.fromkeys(caveats), *omissions]
    return SweepPlan(spec, features, specs, plans, reasons, warnings)


def none_works(first_error: object) -> InputError:
    pointer = getattr(first_error, "pointer", None) or ""
    return InputError(
        f"No candidate of the sweep works. The first fails thus: {first_error}",
        "/algorithms" if pointer.startswith("/algorithm") else pointer or None,
    )


def _plan_each(summary: TableSummary, specs: list[Spec]) -> tuple[dict[int, Plan], dict[int, InputError]]:
    plans, refusals = {}, {}
    for place, spec in enumerate(specs):
        try:
            plans[place] = plan(summary, spec)
        except InputError as error:
            refusals[place] = error
    return plans, refusals
