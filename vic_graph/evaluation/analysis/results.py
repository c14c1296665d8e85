"""A run's rows as what statistics need: each method's grades and costs, without the text."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from statistics import fmean
from typing import Any, NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.costs import Cost, Meter
from vic_graph.evaluation.grading.objects import is_empty
from vic_graph.evaluation.grading.verdicts import is_near_miss
from vic_graph.evaluation.questions import Graded, Question, graded_from_json
from vic_graph.evaluation.runs.folder import ResultRow, Run
from vic_graph.trace import RATING_DOUBTS

Folder = str | os.PathLike[str]
_GRADED_BY = attrgetter("prompt", "expected", "answers")
_UNRATED = -3


class Rating(NamedTuple):
    """An answer, or a field of a typed one."""

    group: str
    """Its image, with the image's copies and any that the benchmark pairs with it."""
    rank: float
    """Its confidence, or a number under 0 if no threshold accepts it."""
    correct: bool
    is_near_miss: bool = False
    """Whether it is a name that is graded right, though some letter or digit is not."""
    path: str | None = None

    @property
    def is_exact(self) -> bool:
        return self.correct and not self.is_near_miss


@dataclass(frozen=True, slots=True)
class Outcome:
    """One graded reply. Without a trace, as for scored predictions, only its grade is known."""

    graded: Graded
    repeat: int
    cost: Cost | None = None
    confidence: float | None = None
    unsure: bool | None = None
    """None where it was not checked."""
    warnings: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    rank: float = _UNRATED
    field_ranks: Mapping[str, float] = field(default_factory=dict)

    @property
    def is_unchecked(self) -> bool:
        return self.confidence is None and not self.unsure


@dataclass
class Results:
    """One method's results by question id. A question that failed is neither right nor wrong."""

    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)
    """One for each repeat that was answered."""
    failures: Counter[str] = field(default_factory=Counter)
    groups: Mapping[str, str] = field(default_factory=dict)
    """By question id, for `Rating.group`."""

    def __iter__(self) -> Iterator[Outcome]:
        return (outcome for repeats in self.outcomes.values() for outcome in repeats)

    @cached_property
    def graded(self) -> dict[str, Graded]:
        """The first repeat to be answered."""
        return {id: repeats[0].graded for id, repeats in self.outcomes.items()}

    @cached_property
    def by_repeat(self) -> list[list[Graded]]:
        repeats: dict[int, list[Graded]] = {}
        for outcome in self:
            repeats.setdefault(outcome.repeat, []).append(outcome.graded)
        return list(repeats.values())

    @cached_property
    def right(self) -> dict[str, float]:
        """The share of each question's repeats that were right."""
        return {id: fmean(o.graded.correct for o in each) for id, each in self.outcomes.items()}

    @cached_property
    def calls(self) -> dict[str, float]:
        """The mean over each question's repeats, where its cost is known."""
        known = {id: [o.cost.calls for o in each if o.cost] for id, each in self.outcomes.items()}
        return {id: fmean(calls) for id, calls in known.items() if calls}

    @cached_property
    def is_rated_by_field(self) -> bool:
        return any(each.field_ranks and each.graded.fields for each in self)

    @cached_property
    def ratings(self) -> list[Rating]:
        """Every answer, or of a typed run each field that is not rightly empty.

        There are none if confidence was off.
        """
        ranks = (rank for each in self for rank in (each.rank, *each.field_ranks.values()))
        if all(rank == _UNRATED for rank in ranks):
            return []
        return [rating for each in self for rating in self._ratings_of(each)]

    def _ratings_of(self, outcome: Outcome) -> Iterator[Rating]:
        graded = outcome.graded
        group = self.groups[graded.question.id]
        if not self.is_rated_by_field:
            yield Rating(group, outcome.rank, graded.correct, is_near_miss(graded))
            return
        gold = json.loads(graded.question.answer) if graded.fields else {}
        for path, correct in graded.fields.items():
            if not (correct and is_empty(gold[path])):
                rank = outcome.field_ranks.get(path, _UNRATED)
                yield Rating(group, rank, correct, path=path)


def read_results(run: Run) -> dict[str, Results]:
    groups = _groups_with_copies(run)
    results = {method: Results(groups=groups) for method in run.methods}
    for row, outcome in read_outcomes(run):
        if outcome is None:
            results[row["method"]].failures[row["id"]] += 1
        else:
            results[row["method"]].outcomes.setdefault(row["id"], []).append(outcome)
    return results


def _groups_with_copies(run: Run) -> dict[str, str]:
    """Each question's group, where groups that hold the same picture are joined."""
    joined = DisjointSet(question.group for question in run.questions.values())
    first_group: dict[tuple[str, ...], str] = {}
    for id, question in run.questions.items():
        if images := run.all_images[id]:
            joined.merge(first_group.setdefault(images, question.group), question.group)
    return {id: joined[question.group] for id, question in run.questions.items()}


def read_outcomes(run: Run) -> Iterator[tuple[ResultRow, Outcome | None]]:
    """Each row with its outcome, which is None for an error."""
    meters: dict[tuple[str, int], Meter] = {}
    for row in run.rows():
        question, method = run.questions.get(row["id"]), row["method"]
        # A run that is still going may have grown since it was opened.
        if question is None or method not in run.methods:
            continue
        if (key := (method, row.get("repeat", 0))) not in meters:
            meters[key] = Meter(run.definitions[method])
        try:
            yield row, None if "error" in row else _outcome(row, question, meters[key])
        except (AttributeError, KeyError, TypeError) as error:
            raise VicInputError(
                f"The run folder {run.path} is damaged: the {method} result for question "
                f"{question.id!r} cannot be read ({error!r}). Delete that line and run it again."
            ) from error


def _outcome(row: ResultRow, question: Question, meter: Meter) -> Outcome:
    graded, repeat = graded_from_json(question, row), row.get("repeat", 0)
    if not (trace := row.get("trace")):
        return Outcome(graded, repeat)
    return Outcome(
        graded,
        repeat,
        cost=meter.charge(question.prompt, trace) if "calls" in trace else None,
        confidence=trace.get("confidence"),
        unsure=None if "unrated" in trace.get("doubts", ()) else trace.get("unsure"),
        warnings=tuple(trace.get("warnings", ())),
        models=tuple({call["model"] for call in trace.get("calls", ())}),
        rank=rank(trace),
        field_ranks={path: rank(each) for path, each in trace.get("fields", {}).items()},
    )


def rank(traced: Mapping[str, Any]) -> float:
    """Where an answer's or a field's trace stands, from the surest down to the unrated."""
    if (confidence := traced.get("confidence")) is None:
        return _UNRATED
    return float(confidence) - 2 * any(d not in RATING_DOUBTS for d in traced.get("doubts", ()))


def changes(method: Results, reference: Results) -> list[tuple[str, float]]:
    """For `paired_difference`: (group, change) of each question that both answered."""
    return [
        (graded.question.group, method.right[id] - reference.right[id])
        for id, graded in method.graded.items()
        if (other := reference.graded.get(id)) and asks_the_same(graded.question, other.question)
    ]


def asks_the_same(one: Question, other: Question) -> bool:
    """Whether an equal reply to each would get an equal verdict."""
    return one is other or _GRADED_BY(one) == _GRADED_BY(other)
