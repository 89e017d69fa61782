"""What would make a job that needs too much memory fit."""

from bisect import bisect_right

from dendrum.errors import InputError
from dendrum.pipeline.planning import Plan


def lighter_parameters(planned: Plan, memory_bytes: int) -> str:
    """A sentence to add to a refusal, or nothing if no one parameter is the cause."""
    ways = [f"`{name}` at {value:,} or less" for name, value in values_that_fit(planned, memory_bytes).items()]
    return f" It would fit with {', or '.join(ways)}." if ways else ""


def values_that_fit(planned: Plan, memory_bytes: int) -> dict[str, int]:
    """For each whole-number parameter that is enough to lower alone, the greatest value at which the job fits."""
    algorithm, problem, parameters = planned.algorithm, planned.problem, planned.parameters
    room = memory_bytes - planned.memory_bytes + algorithm.estimate(problem, parameters).memory_bytes

    def greatest(name: str, least: int) -> int | None:
        values = range(least, parameters[name])
        fitting = bisect_right(
            values, room, key=lambda value: algorithm.estimate(problem, parameters | {name: value}).memory_bytes
        )
        try:
            return algorithm.settle(problem, parameters | {name: values[fitting - 1]})[name] if fitting else None
        except InputError:
            return None

    schemas = algorithm.json_schema()["properties"]
    found = {
        name: greatest(name, schemas[name]["minimum"]) for name in parameters if schemas[name]["type"] == "integer"
    }
    return {name: value for name, value in found.items() if value is not None}
