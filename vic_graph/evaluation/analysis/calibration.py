"""Learn from a finished run which strategy to use for a question, from its text alone."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.comparison import Folder
from vic_graph.evaluation.analysis.results import read_results
from vic_graph.evaluation.analysis.router_fitting import Example, cross_validated_routes, fit
from vic_graph.evaluation.analysis.statistics import Difference, Estimate, paired_difference, share
from vic_graph.evaluation.runs.folder import MANIFEST, Run, read_run
from vic_graph.router import VERSION, LearnedRouter, RoutedStrategy, features

_CHEAPEST_FIRST: tuple[RoutedStrategy, ...] = ("direct", "cot", "vic")


@dataclass(frozen=True)
class Performance:
    accuracy: Estimate
    calls: float


@dataclass(frozen=True)
class Calibration:
    router: LearnedRouter
    """What the file holds: learned routes, or one strategy where they did not prove better."""
    n: int
    fixed: dict[RoutedStrategy, Performance]
    best: RoutedStrategy
    """The most accurate fixed strategy."""
    routed: Performance
    """Cross-validated."""
    gain: Difference
    """Cross-validated routing against `best`."""


def calibrate(folder: Folder, out: Folder | None = None) -> Calibration:
    """Learn a router from a run with two or more of direct, cot and vic, and save it to `out`."""
    run = read_run(Path(folder))
    examples = _examples(run)
    always = {strategy: [strategy] * len(examples) for strategy in examples[0].correct}
    fixed = {strategy: _performance(examples, routes) for strategy, routes in always.items()}
    best = max(fixed, key=lambda strategy: fixed[strategy].accuracy.value)
    routes = cross_validated_routes(examples, run.model)
    groups, texts = [each.group for each in examples], [each.words for each in examples]
    # Equal questions are routed alike, so a gain must hold across texts as well as images.
    gain = min(
        (
            paired_difference(zip(by, _changes(examples, routes, best), strict=True))
            for by in (groups, texts)
        ),
        key=lambda difference: difference.interval[0],
    )
    if gain.verdict == "better":
        router = fit(examples, run.model)
    else:
        cheapest = next(s for s in always if not _is_worse(examples, always[s], best))
        router = LearnedRouter(version=VERSION, model=run.model, strategies=[cheapest])
    if out is not None:
        _save(router, Path(out))
    return Calibration(router, len(examples), fixed, best, _performance(examples, routes), gain)


def _examples(run: Run) -> list[Example]:
    """The questions that every strategy answered."""
    found = read_results(run)
    results = {
        name: found[name] for name in _CHEAPEST_FIRST if name in found and found[name].graded
    }
    if len(results) < 2:
        raise VicInputError(
            f"Calibration needs answers from two or more of direct, cot and vic, and {run.path} "
            f"has {', '.join(results) or 'none'}. Add the others with `vic eval --methods`."
        )
    examples = [
        Example(
            prompt=question.prompt,
            words=tuple(features(question.prompt)),
            group=question.group,
            correct={name: each.graded[id].correct for name, each in results.items()},
            calls={name: each.costs[id].calls for name, each in results.items()},
        )
        for id, question in run.questions.items()
        if all(id in each.graded for each in results.values())
    ]
    if not examples:
        raise VicInputError(
            f"No question in {run.path} was answered by all of {', '.join(results)}. "
            "Finish the run with the same `vic eval` command."
        )
    return examples


def _performance(examples: Sequence[Example], routes: Sequence[RoutedStrategy]) -> Performance:
    taken = list(zip(examples, routes, strict=True))
    return Performance(
        accuracy=share((each.group, each.correct[route]) for each, route in taken),
        calls=fmean(each.calls[route] for each, route in taken),
    )


def _changes(
    examples: Sequence[Example], routes: Sequence[RoutedStrategy], best: RoutedStrategy
) -> list[int]:
    return [e.correct[route] - e.correct[best] for e, route in zip(examples, routes, strict=True)]


def _is_worse(
    examples: Sequence[Example], routes: Sequence[RoutedStrategy], best: RoutedStrategy
) -> bool:
    changes = zip((e.group for e in examples), _changes(examples, routes, best), strict=True)
    # `best` is the luckiest of several, so some would look worse than it by chance alone.
    rivals = len(examples[0].correct) - 1
    return paired_difference(changes, comparisons=rivals).verdict == "worse"


def _save(router: LearnedRouter, path: Path) -> None:
    if path.suffix.lower() != ".json" or path.name == MANIFEST:
        raise VicInputError(f"Cannot write the router to {path}: use a name such as router.json.")
    content = json.dumps(router.model_dump(exclude_defaults=True), ensure_ascii=False)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content + "\n", encoding="utf-8")
    except OSError as error:
        raise VicInputError(f"Cannot write the router to {path}: {error.strerror}.") from error
