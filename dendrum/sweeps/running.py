"""Running a sweep: cluster, evaluate and profile the candidates of each unit together, and at last rank them all."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from dendrum.algorithms.algorithm import Outcome, Task
from dendrum.algorithms.density.sharing import sharing
from dendrum.arrays import Labels
from dendrum.errors import InputError, StoreError
from dendrum.pipeline import Clustering, Plan, stages
from dendrum.pipeline.phases import spans, timed
from dendrum.runtime import progress
from dendrum.sweeps.planning import SweepPlan, none_works, plan_sweep
from dendrum.sweeps.result import Candidate, Made, Sweep
from dendrum.sweeps.units import Unit, neighbors_of, seconds_to_cluster, seconds_to_run, shares_pairs, tree_of
from dendrum.tables.features import Features, Prepared, prepare
from dendrum.tables.source import Source

log = logging.getLogger(__name__)
Item = TypeVar("Item")


class _Found(NamedTuple):
    plan: Plan
    prepared: Prepared
    outcome: Outcome
    #: With their final numbers, over the rows that take part.
    labels: Labels


def run_sweep(source: Source, spec: Mapping[str, Any]) -> Sweep[Clustering]:
    """Raises InputError only if no candidate works."""
    return SweepRun(source, plan_sweep(source.summary, spec)).whole()


class SweepRun:
    """A child job makes the clusterings of some units, and its parent concludes from all of them."""

    def __init__(self, source: Source, planned: SweepPlan) -> None:
        self._source, self._planned = source.with_types(planned.spec.get("types")), planned
        self._prepared: list[tuple[Features, Prepared]] = []
        #: Why each candidate failed that did, by its place.
        self.errors: dict[int, str] = {}
        self.timings: dict[str, float] = {}

    def whole(self) -> Sweep[Clustering]:
        with progress.part(0.0, 0.95):
            made = self.make(self._planned.units)
        with progress.part(0.95, 1.0):
            return self.conclude(made)

    def make(self, units: Sequence[Unit]) -> dict[int, Clustering]:
        with timed(self.timings, "load", 0.0, 0.03):
            self._prepare(self._planned.features)
        made: dict[int, Clustering] = {}
        with progress.part(0.03, 1.0):
            for unit in _in_turn(units, [seconds_to_run(self._planned.plans_of(unit)) for unit in units]):
                plans = self._planned.plans_of(unit)
                share = min(max(sum(seconds_to_cluster(plans)) / seconds_to_run(plans), 0.1), 0.9)
                lengths = [length for length in map(neighbors_of, plans) if length]
                with timed(self.timings, "cluster", 0.0, share), sharing(max(lengths) if len(lengths) > 1 else 0):
                    found = self._cluster(unit)
                with timed(self.timings, "evaluate", share, 1.0):
                    made |= self._finish(found)
        return made

    def conclude(self, made: Mapping[int, Made]) -> Sweep[Made]:
        from dendrum.sweeps.ranking import rank

        planned = self._planned
        failures: list[Candidate[Made]] = [
            Candidate(planned.specs[place]["algorithm"], planned.specs[place].get("k"), error=error)
            for place, error in sorted((planned.refusals | self.errors).items())
        ]
        if not made:
            raise none_works(failures[0].error)
        with timed(self.timings, "rank", 0.0, 1.0):
            prepared = self._prepare(planned.features)
            ranking = rank([made[place] for place in sorted(made)], prepared, planned.judged_rows, planned.spec["seed"])
        warnings = [*planned.warnings, *prepared.warnings, *ranking.warnings]
        if failures:
            warnings.append(f"{len(failures)} of the {len(planned.specs)} candidates failed. Each has its `error`.")
        items = ranking.candidates + failures
        return Sweep(items, ranking.explanation, ranking.facts, warnings, planned.spec, self.timings)

    def _prepare(self, features: Features) -> Prepared:
        """Most candidates have the sweep's own features. A method with a metric of its own has others."""
        for known, prepared in self._prepared:
            if known == features:
                return prepared
        self._prepared.append((features, prepare(self._source, features)))
        return self._prepared[-1][1]

    def _cluster(self, unit: Unit) -> dict[int, _Found]:
        found: dict[int, _Found] = {}
        trees: dict[str, Outcome] = {}
        for place in _in_turn(unit, seconds_to_cluster(self._planned.plans_of(unit))):
            planned = self._planned.plans[place]
            with self._alone(place):
                prepared, key = self._prepare(planned.problem.features), tree_of(planned)
                task = Task(**vars(planned.problem), source=self._source, prepared=prepared)
                outcome = _another_cut(trees[key], planned) if key in trees else None
                outcome = outcome or stages.run_algorithm(task, planned)
                tree, partition = stages.tree_and_partition(task, outcome, planned.spec)
                found[place] = _Found(planned, prepared, replace(outcome, tree=tree), partition.labels[prepared.rows])
                if key:
                    trees.setdefault(key, found[place].outcome)
        return found

    def _finish(self, found: dict[int, _Found]) -> dict[int, Clustering]:
        from dendrum.evaluation.sharing import SharedPasses

        passes = {
            prepared: SharedPasses(prepared.space, [one.labels for one in found.values() if one.prepared is prepared])
            for prepared in {one.prepared for one in found.values() if shares_pairs(one.plan)}
        }

        def finished(one: _Found) -> Clustering:
            shared = passes.get(one.prepared)
            return stages.run_stages(self._source, one.plan, lambda _: one.outcome, one.prepared, shared)

        made = {}
        for place in _in_turn(list(found)):
            with self._alone(place):
                made[place] = finished(found[place])
        return made

    @contextmanager
    def _alone(self, place: int) -> Iterator[None]:
        """What goes wrong in the block fails this candidate, and no other."""
        try:
            yield
        except InputError as error:
            self.errors[place] = error.detail
        except MemoryError:
            self.errors[place] = "It ran out of memory."
        except StoreError:
            raise  # It concerns the whole job, which may be tried again.
        except Exception as error:
            log.exception("A candidate failed.")
            self.errors[place] = f"It met a fault in Dendrum ({type(error).__name__}). The log has the traceback."


def _another_cut(first: Outcome, planned: Plan) -> Outcome | None:
    """The first outcome with this tree, without what was said of its own cut. None if the tree cannot serve."""
    if first.tree and first.labels is None:
        with suppress(InputError):
            first.tree.splits_at(planned.spec["k"])
            details = {name: value for name, value in first.details.items() if name not in ("k_scores", "structure")}
            return replace(first, details=details, warnings=[])
    return None


def _in_turn(items: Sequence[Item], seconds: Sequence[float] | None = None) -> Iterator[Item]:
    """Each item, within its share of the progress bar."""
    weights = [one + 1e-3 for one in seconds] if seconds else [1.0] * len(items)
    for item, span in zip(items, spans(weights), strict=True):
        with progress.part(*span):
            yield item
