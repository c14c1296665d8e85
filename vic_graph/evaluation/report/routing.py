"""What `vic calibrate` found, in the terminal."""

from vic_graph.evaluation.analysis.calibration import Calibration
from vic_graph.evaluation.report import wording
from vic_graph.evaluation.report.table import plain, show, table, with_intervals


def print_calibration(found: Calibration) -> None:
    options = {f"always {name}": each for name, each in found.fixed.items()}
    options["routed (cross-validated)"] = found.routed
    accuracies = with_intervals([wording.metric("accuracy", o.accuracy) for o in options.values()])
    calls = [f"{option.calls:.2f}" for option in options.values()]
    value, interval = wording.points(found.gain)
    show(
        plain(f"{wording.count(found.n, 'question')}, model {found.router.model}"),
        table(
            ["strategy", "expected accuracy", "calls a question"],
            zip(options, accuracies, calls, strict=True),
        ),
        plain(
            f"Routing against {found.best}, the best fixed strategy: {found.gain.verdict}.\n"
            f"{value} points, 95% interval {interval}, p {wording.p_value(found.gain.p)}."
        ),
        plain(_decision(found), "bold"),
    )


def _decision(found: Calibration) -> str:
    strategy, *others = found.router.strategies
    if others:
        return f"The router chooses from {', '.join(found.router.strategies)} for each question."
    if strategy == found.best:
        return f"The router always chooses {strategy}."
    return f"The router always chooses {strategy}: it costs less, and is not clearly worse."
