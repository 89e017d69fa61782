"""All that a table's summary can settle: defaults, refusals and cost. The API runs this at submission."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from dendrum.algorithms.algorithm import Algorithm, Cost, Parameters, Problem
from dendrum.algorithms.catalogue import ALGORITHMS
from dendrum.algorithms.choosing.sizes import judged_rows, judging_cost
from dendrum.errors import InputError
from dendrum.evaluation.classes import check_classes
from dendrum.evaluation.names import EXTERNAL, INTERNAL
from dendrum.pipeline import forecast
from dendrum.spec import Spec, load_spec
from dendrum.tables.features import Features, resolve_features
from dendrum.tables.summary import TableSummary
from dendrum.trees import Tree
from dendrum.trees.partition import check_k


@dataclass(frozen=True)
class Plan:
    #: With every value that the summary settles.
    spec: Spec
    problem: Problem
    #: The forecast for each phase, in their order.
    seconds: dict[str, float]
    memory_bytes: int

    @property
    def cost(self) -> Cost:
        return Cost(sum(self.seconds.values()), self.memory_bytes)

    @property
    def to_begin(self) -> float:
        """The seconds in which a job reads, scales and indexes the rows, whatever it then does with them."""
        return 0.05 + 3 * self.seconds["load"]

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.spec["algorithm"]["name"]]

    @property
    def parameters(self) -> Parameters:
        return _parameters(self.spec)

    @property
    def caveats(self) -> list[str]:
        return self.algorithm.caveats(self.problem, self.parameters)

    @property
    def warnings(self) -> list[str]:
        """About how the table was read, its columns and the algorithm."""
        return [*self.problem.summary.warnings, *self.problem.features.warnings, *self.caveats]


def plan(summary: TableSummary, spec: Mapping[str, Any]) -> Plan:
    """Raises InputError for a spec that cannot work on this table."""
    spec = load_spec(spec)
    algorithm = ALGORITHMS[spec["algorithm"]["name"]]
    problem = _problem_for(algorithm, summary, spec)
    _check_fit(algorithm, problem)
    parameters = algorithm.settle(problem, _parameters(spec))
    _check_distances_have_a_unit(spec, algorithm, problem.features)
    if problem.k is not None:
        _check_k_against_summary(problem.k, problem)
    spec["algorithm"] |= parameters
    if algorithm.clusters_by == "own":
        del spec["k"]
    cost = algorithm.estimate(problem, parameters)
    if problem.k_is_auto and algorithm.clusters_by == "tree":
        features = problem.features
        judging = judging_cost(min(features.rows, judged_rows(features.width, features.metric)), features.width, 25)
        cost = Cost(cost.seconds + judging.seconds, max(cost.memory_bytes, judging.memory_bytes))
    return _costed(spec, problem, cost, algorithm.streams)


def plan_recut(summary: TableSummary, spec: Mapping[str, Any], tree: Tree) -> Plan:
    """`spec` is that of the clustering that made the tree, with another cut: see `with_cut`."""
    spec = load_spec(spec)
    tree.clusters_at(spec.get("k"), spec.get("height"))
    return _costed(spec, _problem(summary, spec), Cost(0.0, 100 * tree.leaves), streams=True)


def with_cut(spec: Spec, cut: Mapping[str, Any]) -> Spec:
    """The spec with the `k` or `height` of `cut` in place of its own."""
    return {field: value for field, value in spec.items() if field not in ("k", "height", "follows")} | dict(cut)


def _parameters(spec: Spec) -> Parameters:
    return {name: value for name, value in spec["algorithm"].items() if name != "name"}


def _problem(summary: TableSummary, spec: Spec, metrics: tuple[str, ...] = ()) -> Problem:
    summary = summary.with_types(spec.get("types"), "/types")
    if "truth" in spec:
        check_classes(summary, spec["truth"], "/truth")
    k = spec["k"] if isinstance(spec.get("k"), int) else None
    return Problem(summary, resolve_features(summary, spec, metrics), k, spec["seed"], height=spec.get("height"))


def _problem_for(algorithm: Algorithm, summary: TableSummary, spec: Spec) -> Problem:
    """Under `metric: auto`, a table that the algorithm's metrics refuse calls for another algorithm."""
    try:
        return _problem(summary, spec, algorithm.metrics)
    except InputError as refusal:
        if refusal.pointer != "/metric" or spec["metric"] != "auto":
            raise
        default = _problem(summary, spec).features.metric
        others = ", ".join(other.name for other in ALGORITHMS.values() if default in other.metrics)
        raise InputError(
            f"{algorithm.name} cannot take this table: {refusal} These algorithms take it: {others}.", "/algorithm/name"
        ) from None


def _costed(spec: Spec, problem: Problem, clustering: Cost, streams: bool) -> Plan:
    indices = list(dict.fromkeys(spec.get("indices", INTERNAL + EXTERNAL if "truth" in spec else INTERNAL)))
    spec = spec | problem.features.to_spec() | {"indices": indices}
    seconds = forecast.seconds_by_phase(spec, problem, clustering)
    memory_bytes = forecast.memory_bytes(spec, problem, clustering, streams)
    return Plan(spec, problem, seconds, memory_bytes)


def _check_fit(algorithm: Algorithm, problem: Problem) -> None:
    def those_that(fit: Callable[[Algorithm], bool]) -> str:
        return ", ".join(other.name for other in ALGORITHMS.values() if fit(other))

    kind, metric = problem.summary.kind, problem.features.metric
    if kind not in algorithm.data:
        others = those_that(lambda other: kind in other.data)
        raise InputError(f"{algorithm.name} takes no data of the kind {kind}. These do: {others}.", "/algorithm/name")
    if kind == "table" and metric not in algorithm.metrics:
        others = those_that(lambda other: metric in other.metrics)
        raise InputError(
            f"{algorithm.name} takes the metrics {', '.join(algorithm.metrics)}, and not {metric}. "
            f"These algorithms take {metric}: {others}.",
            "/metric",
        )


def _check_distances_have_a_unit(spec: Spec, algorithm: Algorithm, features: Features) -> None:
    distances = [name for name in algorithm.distance_parameters if name in spec["algorithm"]]
    distances += ["height"] * ("height" in spec)
    if distances and features.auto_rescales:
        raise InputError(
            f"`{distances[0]}` is a distance after scaling, and `scale: auto` would rescale this table. "
            'Set `scale`: "none" for your own units, or "standard" for standard deviations.',
            "/scale",
        )


def _check_k_against_summary(k: int, problem: Problem) -> None:
    """The summary bounds the number of distinct rows. The algorithm counts them."""
    rows, columns = problem.summary.rows, problem.features.columns
    if problem.most_distinct_rows < rows:
        is_exact = len(columns) == 1 and not columns[0].missing
        check_k(k, problem.most_distinct_rows, "distinct row" if is_exact else "possible distinct row")
    check_k(k, rows, "row")
