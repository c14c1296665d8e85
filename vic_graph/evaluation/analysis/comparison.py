"""Which methods may be compared, how they differ, and which is better."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.results import (
    Folder,
    Results,
    asks_the_same,
    changes,
    read_results,
)
from vic_graph.evaluation.analysis.scores import (
    MethodSummary,
    Scores,
    commonest_guesses,
    scores_of,
    summarize_method,
)
from vic_graph.evaluation.analysis.statistics import Difference, paired_difference
from vic_graph.evaluation.datasets import BENCHMARKS
from vic_graph.evaluation.runs.folder import Run, read_run
from vic_graph.evaluation.runs.methods import plans

Differing = dict[str, tuple[Any, Any]]
"""What differs, with the method's value and the reference's."""


@dataclass(frozen=True)
class Comparison:
    method: MethodSummary
    reference: MethodSummary
    difference: Difference
    corrected_for: int
    """How many comparisons with this reference are read together."""

    @property
    def differing(self) -> Differing:
        pair = self.method, self.reference
        found = _differing(self.method.definition, self.reference.definition)
        shared = self.method.run.questions.keys() & self.reference.run.questions.keys()
        own, theirs = ([each.run.questions[id].chain for id in shared] for each in pair)
        if own != theirs and any(plans(each.definition.get("strategy")) for each in pair):
            found["the rows' own plans"] = sum(map(bool, own)), sum(map(bool, theirs))
        return found


@dataclass(frozen=True)
class RunSummary:
    run: Run
    label: str
    methods: list[MethodSummary]
    guesses: Results
    """Always giving the commonest gold answer of each kind."""
    comparable: list[MethodSummary]
    """Its own methods, then those of the runs with the same data and grading."""
    comparisons: list[Comparison]
    """Against the run's reference."""
    excluded: dict[str, list[str]]
    """The runs, and the `direct`s, that it would be unfair to compare with, and what differs."""

    @cached_property
    def metric_names(self) -> list[str]:
        """The benchmark's headline first."""
        names = (name for method in self.methods for name in method.scores.metrics)
        return list(dict.fromkeys([BENCHMARKS[self.run.benchmark].headline, "accuracy", *names]))

    @cached_property
    def commonest(self) -> list[str]:
        return sorted({guess.graded.extracted or "" for guess in self.guesses})

    @cached_property
    def baseline(self) -> Scores:
        return scores_of(self.run.benchmark, self.guesses)


def compare_runs(*folders: Folder, against: str | None = None) -> list[RunSummary]:
    given = [Path(folder).expanduser() for folder in folders]
    paths = list({path.resolve(): path for path in given}.values())
    if not paths:
        raise VicInputError("Name at least one folder that `vic eval --out` wrote.")
    names = [path.resolve().name for path in paths]
    labels = names if len(set(names)) == len(names) else [str(path) for path in paths]
    runs = dict(zip(labels, map(_read_known_run, paths), strict=True))
    methods = {
        label: [
            summarize_method(run, name, f"{label}/{name}" if len(runs) > 1 else name, results)
            for name, results in read_results(run).items()
        ]
        for label, run in runs.items()
    }
    everyone = [method for each in methods.values() for method in each]
    if against is not None and not any(against in (m.name, m.label) for m in everyone):
        raise VicInputError(
            f"There is no method {against!r} to compare against. "
            f"Choose from {', '.join(method.label for method in everyone)}."
        )
    return [_summarize(label, runs, methods, against) for label in runs]


def compare(methods: Iterable[MethodSummary], reference: MethodSummary) -> list[Comparison]:
    """Each of a run's methods against a reference, on the questions that both answered."""
    paired = {
        method: found
        for method in methods
        if method is not reference and (found := changes(method.results, reference.results))
    }
    return [
        Comparison(
            method, reference, paired_difference(found, comparisons=len(paired)), len(paired)
        )
        for method, found in paired.items()
    ]


def _read_known_run(path: Path) -> Run:
    run = read_run(path)
    if run.benchmark not in BENCHMARKS:
        raise VicInputError(
            f"{run.path} is a run of {run.benchmark!r}, which this version does not know. "
            "Upgrade vic-graph."
        )
    return run


def _summarize(
    label: str,
    runs: Mapping[str, Run],
    methods: Mapping[str, list[MethodSummary]],
    against: str | None,
) -> RunSummary:
    run, own = runs[label], methods[label]
    obstacles = {
        name: _obstacles(run, other)
        for name, other in runs.items()
        if other is not run and other.benchmark == run.benchmark
    }
    comparable = own + [m for name in obstacles if not obstacles[name] for m in methods[name]]
    named = [
        method for method in comparable if (against or "direct") in (method.name, method.label)
    ]
    if against is None and "direct" not in run.methods:
        obstacles |= {direct.label: _unlike_own_direct(run, direct) for direct in named}
        named = [direct for direct in named if not obstacles[direct.label]]
    elif against and len(own) == 1:  # With another planner, its baseline is in the main folder.
        named = [m for m in named if m.run.model == run.model and m.run.methods[1:]] or named
    # A guess is not put to a scorer, and nobody would guess a whole object.
    guesses = commonest_guesses(
        question
        for id, question in run.questions.items()
        if not (run.scorer or question.expected.fields)
        and any(id in method.results.outcomes for method in own)
    )
    return RunSummary(
        run=run,
        label=label,
        methods=own,
        guesses=guesses,
        comparable=comparable,
        comparisons=compare(own, (named or own)[0]) if own else [],
        excluded={name: found for name, found in obstacles.items() if found},
    )


def _obstacles(one: Run, other: Run) -> list[str]:
    """What differs so that no verdict of one run can be set against the other's."""
    shared = one.questions.keys() & other.questions.keys()
    same_data = shared and all(
        asks_the_same(one.questions[id], other.questions[id])
        # Predictions can be scored without their images.
        and len({one.all_images[id], other.all_images[id]} - {()}) < 2
        for id in shared
    )
    return [*_differing(one.grading, other.grading), *([] if same_data else ["data"])]


def _unlike_own_direct(run: Run, direct: MethodSummary) -> list[str]:
    """Unasked, a run with a model borrows only the `direct` that it would have had itself."""
    if all("predictions" in definition for definition in run.definitions.values()):
        return []
    return list(_differing(run.direct_definition, direct.definition))


def _differing(own: Mapping[str, Any], theirs: Mapping[str, Any]) -> Differing:
    pairs = {key: (own.get(key), theirs.get(key)) for key in {**own, **theirs}}
    return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}
