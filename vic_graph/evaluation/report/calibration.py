"""What `vic calibrate` found, in the terminal."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.table import Table

from vic_graph.evaluation.analysis.acceptance import acceptance
from vic_graph.evaluation.analysis.calibration import Calibration
from vic_graph.evaluation.analysis.results import Results
from vic_graph.evaluation.analysis.statistics import Difference
from vic_graph.evaluation.analysis.thresholds import Performance, Threshold
from vic_graph.evaluation.report import wording
from vic_graph.evaluation.report.table import plain, show, table, with_intervals

_TERMS = (
    "This holds for 9 runs in 10, whichever of these methods you take and however often you add "
    "images. It is for new images from the same source, with the method's other settings "
    "unchanged. An image's answers share its one count, and a field that is rightly empty is left "
    "out. One batch, or one field, can do worse."
)


def print_calibration(found: Calibration) -> None:
    sections = [[*_routing(found)], *([*_threshold(*each)] for each in found.thresholds.items())]
    for place, parts in enumerate(filter(None, sections)):
        if place:
            print()
        show(*parts)


def print_acceptance(rated: Mapping[str, Results], accuracy: float) -> None:
    found = {name: acceptance(results, accuracy, len(rated)) for name, results in rated.items()}
    for name, each in found.items():
        show(plain(f"{name}: {wording.accepted(each, rated[name], accuracy)}"))
        if each["fields"]:
            rows = (
                (path, f"{field['accepted']:,}", wording.share_of(field["accuracy"]))
                for path, field in each["fields"].items()
            )
            print()
            show(table(["field", "accepted", "right in this run"], rows))
            print()
        if each["accept_above"] is not None:
            show(plain(f"Set accept_above={each['accept_above']:g}", "bold"))
        print()
    if any(each["accepted"] for each in found.values()):
        show(plain(_TERMS, "dim"))


def _threshold(method: str, found: Threshold) -> Iterator[RenderableType]:
    options = {
        "direct": found.direct,
        "first look only": found.first_look,
        "as run": found.as_run,
        "fitted (cross-validated)": found.expected,
    }
    yield plain(f"When {method} should go deeper: {wording.count(found.n, 'question')}")
    yield _options("threshold", {name: each for name, each in options.items() if each})
    rival = "direct" if found.direct else "the first look alone, which stands for direct"
    yield plain(f"The fitted threshold against {rival}: {_gain(found.gain)}")
    if found.used < 1:
        yield plain(
            f"This run says nothing about thresholds above {found.used:g}. To cover them all, "
            "evaluate into a new folder with --sure-above 1.",
            "yellow" if found.sure_above == found.used else "dim",
        )
    if found.graded_by_rules:
        yield plain(
            f"The rules graded {wording.count(found.graded_by_rules, 'first look')} without the "
            "run's judge or scorer, which may favour going deeper.",
            "yellow",
        )
    yield plain(
        "sure_above only decides when to go deeper. It does not say which answers are safe to "
        "accept: for that, add --accuracy 0.95 and set accept_above.",
        "yellow",
    )
    setting = f"sure_above={found.sure_above:g}"
    if found.gain.verdict == "better":
        yield plain(f"Recommended: {setting}, for when to go deeper", "bold")
    else:
        advice = f"If you use {method}, set {setting}."
        yield plain(f"Nothing beats direct among these thresholds. {advice}", "bold")


def _routing(found: Calibration) -> Iterator[RenderableType]:
    if not (found.router and found.routed and found.gain):
        return
    options = {f"always {name}": each for name, each in found.fixed.items()}
    yield plain(f"{wording.count(found.n, 'question')}, model {found.router.model}")
    yield _options("strategy", options | {"routed (cross-validated)": found.routed})
    yield plain(f"Routing against {found.best}, the best fixed strategy: {_gain(found.gain)}")
    strategy, *others = found.router.strategies
    if others:
        decision = f"The router chooses from {', '.join([strategy, *others])} for each question."
    elif strategy == found.best:
        decision = f"The router always chooses {strategy}."
    else:
        decision = f"The router always chooses {strategy}: it costs less, and is not clearly worse."
    if found.router.strategies == ["direct"]:
        decision = f"Nothing beats direct among these strategies. {decision}"
    yield plain(decision, "bold")


def _options(kind: str, options: Mapping[str, Performance]) -> Table:
    accuracies = with_intervals([wording.metric("accuracy", o.accuracy) for o in options.values()])
    calls = [f"{option.calls:.2f}" for option in options.values()]
    return table(
        [kind, "expected accuracy", "calls a question"],
        zip(options, accuracies, calls, strict=True),
    )


def _gain(gain: Difference) -> str:
    value, interval = wording.points(gain)
    return f"{gain.verdict}.\n{value} points, 95% interval {interval}, p {wording.p_value(gain.p)}."
