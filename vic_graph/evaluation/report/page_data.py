"""What the page's scripts are given: the figures both as numbers and in words."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

from vic_graph.evaluation.analysis.acceptance import Tally, acceptance
from vic_graph.evaluation.analysis.comparison import Comparison, RunSummary, compare
from vic_graph.evaluation.analysis.scores import MethodSummary, Scores
from vic_graph.evaluation.analysis.statistics import Estimate
from vic_graph.evaluation.grading.currencies import golds_as_written
from vic_graph.evaluation.questions import Question
from vic_graph.evaluation.report import wording

_ACCURACY = 0.95


def run_data(summary: RunSummary) -> dict[str, Any]:
    run = summary.run
    comparisons = defaultdict(list)
    for reference in summary.comparable:
        for each in compare(summary.methods, reference):
            comparisons[each.method].append(_comparison(each))
    rated = sum(bool(method.results.ratings) for method in summary.methods)
    return {
        "label": summary.label,
        "benchmark": run.benchmark,
        "setting": wording.setting(summary),
        "cautions": wording.cautions(summary),
        "legend": wording.legend(summary),
        "reference": next((each.reference.label for each in summary.comparisons), None),
        "comparable": [method.label for method in summary.comparable],
        "metricNames": [wording.metric_name(name) for name in summary.metric_names],
        "costNames": wording.COST_NAMES,
        "fields": list(wording.fields(summary).items()),
        "methods": [_method(m, rated) | {"comparisons": comparisons[m]} for m in summary.methods],
        "baseline": {"name": wording.BASELINE, **_scores(summary.baseline)},
        "questions": [_question(each, run.all_images[id]) for id, each in run.questions.items()],
    }


def _question(question: Question, images: tuple[str, ...]) -> dict[str, Any]:
    return {
        "id": question.id,
        "text": question.text,
        "prompt": question.prompt,
        "answers": golds_as_written(question),
        "kind": question.expected.kind,
        "fields": [path for path, _ in question.expected.fields],
        "categories": question.categories,
        "group": question.group,
        "extra": list(question.extra.items()),
        "images": images,
    }


def _scores(scores: Scores) -> dict[str, Any]:
    return {
        "metrics": {
            wording.metric_name(name): _estimate(name, estimate)
            for name, estimate in scores.metrics.items()
        },
        "fields": [(path, asdict(estimate)) for path, estimate in scores.fields.items()],
        "categories": list(scores.categories.items()),
    }


def _estimate(name: str, estimate: Estimate) -> dict[str, Any]:
    return asdict(estimate) | {"words": wording.metric(name, estimate)}


def _method(method: MethodSummary, rated: int) -> dict[str, Any]:
    cost = method.cost
    return {
        "name": method.name,
        "label": method.label,
        **_scores(method.scores),
        "counts": method.counts,
        "cost": cost and asdict(cost) | {"tokens": cost.tokens},
        "costWords": wording.cost(cost),
        "auroc": method.auroc,
        "aurocWords": wording.counts(method).get("AUROC"),
        "acceptance": _acceptance(method, rated) if method.results.ratings else None,
    }


def _acceptance(method: MethodSummary, rated: int) -> dict[str, Any]:
    results, definition = method.results, method.definition
    found = acceptance(results, _ACCURACY, rated)
    return {
        "accuracy": _ACCURACY,
        "threshold": found["accept_above"],
        "words": wording.accepted(found, results, _ACCURACY),
        "things": wording.rated_things(results),
        "curve": Tally.of(results.ratings).curve(),
        "used": definition.get("accept_above", definition.get("sure_above")),
    }


def _comparison(comparison: Comparison) -> dict[str, Any]:
    difference = comparison.difference
    return {
        **asdict(difference),
        "against": comparison.reference.label,
        "verdict": difference.verdict,
        "correctedFor": comparison.corrected_for,
        "sentence": wording.verdict(comparison),
        "points": wording.points(difference),
        "correction": wording.correction(comparison),
        "pWords": wording.p_value(difference.p),
        "how": wording.how_they_differ(comparison),
        "differing": [(k, *map(wording.value, pair)) for k, pair in comparison.differing.items()],
    }
