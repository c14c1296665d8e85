"""Learn from a finished run: `adaptive`'s threshold, and which strategy suits which question."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.results import Folder, Results, read_results
from vic_graph.evaluation.analysis.router_fitting import Example, cross_validated_routes, fit
from vic_graph.evaluation.analysis.statistics import Difference, paired_difference, share
from vic_graph.evaluation.analysis.thresholds import Performance, Threshold, fit_thresholds
from vic_graph.evaluation.runs.folder import MANIFEST, Run, read_run
from vic_graph.router import VERSION, LearnedRouter, features
from vic_graph.settings import Strategy
from vic_graph.strategies import ROUTABLE


@dataclass(frozen=True)
class Calibration:
    """Of a run with fewer than two strategies to route between, only `thresholds` is set."""

    router: LearnedRouter | None = None
    """What the file holds: learned routes, or one strategy where they did not prove better."""
    n: int = 0
    fixed: dict[Strategy, Performance] = field(default_factory=dict)
    best: Strategy | None = None
    """The most accurate fixed strategy."""
    routed: Performance | None = None
    """Cross-validated."""
    gain: Difference | None = None
    """Cross-validated routing against `best`."""
    thresholds: dict[str, Threshold] = field(default_factory=dict)
    """For each `adaptive` method of the run, by name."""


def calibrate(folder: Folder, out: Folder | None = None) -> Calibration:
    """Recommend `sure_above` from a run's `adaptive`, and learn a router from its other methods.

    `sure_above` is when to go deeper. For which answers to accept, see `choose_threshold`.
    The router needs two or more of the strategies that it may pick. It is saved to `out`.
    """
    run = read_run(Path(folder).expanduser())
    results = read_results(run)
    thresholds = fit_thresholds(run, results.get("direct"))
    routable = {
        name: results[name]
        for name in ROUTABLE
        if run.definitions.get(name, {}).get("strategy") == name and results[name].calls
    }
    examples = _examples(run, routable) if len(routable) > 1 else []
    if examples:
        return _with_router(run, examples, thresholds, out)
    if thresholds and out is None:
        return Calibration(thresholds=thresholds)
    if len(routable) > 1:
        raise VicInputError(
            f"No question in {run.path} was answered by all of {', '.join(routable)}. "
            "Finish the run with the same `vic eval` command."
        )
    advice = "Leave out --out to get sure_above" if thresholds else "For sure_above, add adaptive"
    raise VicInputError(
        f"A router needs answers from two or more of {', '.join(ROUTABLE)}, and {run.path} has "
        f"{', '.join(routable) or 'none'}. Add the others with `vic eval --methods`. {advice}. "
        "For the confidence from which to accept answers, use --accuracy 0.95."
    )


def _with_router(
    run: Run, examples: Sequence[Example], thresholds: dict[str, Threshold], out: Folder | None
) -> Calibration:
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
    routed = _performance(examples, routes)
    return Calibration(router, len(examples), fixed, best, routed, gain, thresholds)


def _examples(run: Run, results: Mapping[Strategy, Results]) -> list[Example]:
    """The questions that every strategy answered."""
    return [
        Example(
            prompt=question.prompt,
            words=tuple(features(question.prompt)),
            group=question.group,
            correct={name: each.right[id] for name, each in results.items()},
            calls={name: each.calls[id] for name, each in results.items()},
        )
        for id, question in run.questions.items()
        if all(id in each.calls for each in results.values())
    ]


def _performance(examples: Sequence[Example], routes: Sequence[Strategy]) -> Performance:
    taken = list(zip(examples, routes, strict=True))
    return Performance(
        accuracy=share((each.group, each.correct[route]) for each, route in taken),
        calls=fmean(each.calls[route] for each, route in taken),
    )


def _changes(
    examples: Sequence[Example], routes: Sequence[Strategy], best: Strategy
) -> list[float]:
    return [e.correct[route] - e.correct[best] for e, route in zip(examples, routes, strict=True)]


def _is_worse(examples: Sequence[Example], routes: Sequence[Strategy], best: Strategy) -> bool:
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
