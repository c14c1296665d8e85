"""Figures and verdicts in words, so that the terminal and the page say the same."""

from vic_graph.evaluation.analysis.comparison import RunSummary, is_score
from vic_graph.evaluation.analysis.costs import Cost
from vic_graph.evaluation.analysis.statistics import Difference, Estimate

NONE = "-"
BASELINE = "commonest"
COST_NAMES = ["calls", "tokens in", "tokens out", "seconds"]


def metric_name(name: str) -> str:
    return name.replace("_", " ").replace("f1", "F1")


def metric(name: str, estimate: Estimate | None) -> tuple[str, str]:
    """The value and its interval. Shares become percentages."""
    if estimate is None:
        return NONE, ""
    scale, digits = (1, 0) if is_score(name) else (100, 1)
    ends = ", ".join(f"{end * scale:.{digits}f}" for end in estimate.interval or ())
    return f"{estimate.value * scale:.1f}", ends and f"({ends})"


def points(difference: Difference) -> tuple[str, str]:
    low, high = difference.interval
    return f"{difference.value * 100:+.1f}", f"({_signed(low)}, {_signed(high)})"


def _signed(end: float) -> str:
    """Which side of zero an end is on decides the verdict, so it is not rounded to zero."""
    return f"{end * 100:+.1g}" if 0 < abs(end) < 0.0005 else f"{end * 100:+.1f}"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def cost(spent: Cost | None) -> list[str]:
    """One figure for each of COST_NAMES."""
    if spent is None:
        return [NONE] * len(COST_NAMES)
    tokens = [NONE if n is None else f"{n:,.0f}" for n in (spent.input_tokens, spent.output_tokens)]
    return [f"{spent.calls:.2f}", *tokens, f"{spent.seconds:.2f}"]


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def setting(summary: RunSummary) -> str:
    run = summary.run
    planner = "" if run.planner == run.model else f", planner {run.planner}"
    groups = len({question.group for question in run.questions.values()})
    size = f"{count(len(run.questions), 'question')} in {count(groups, 'group')}"
    return f"{size}, model {run.model}{planner}"


def verdict(method: str, difference: Difference) -> str:
    if difference.verdict != "no clear difference":
        return f"{method} is {difference.verdict} than direct"
    return f"No clear difference between {method} and direct"


def cautions(summary: RunSummary) -> list[str]:
    """What a reader must know before trusting this run's figures."""
    methods, said = summary.methods, []
    if errors := sum(method.errors for method in methods):
        said.append(
            f"{count(errors, 'error')}: left out of the scores, not counted as wrong. "
            "Run the same `vic eval` command to try again."
        )
    if waiting := sum(len(summary.run.questions) - m.answered - m.errors for m in methods):
        said.append(f"The run is unfinished, with {count(waiting, 'result')} to come.")
    if errors or waiting:
        said.append("Each comparison uses only the questions that both methods answered.")
    if summary.direct_from is None:
        said.append("Add `direct` to --methods to see what each method fixed and broke.")
    elif summary.direct_from != summary.label:
        said.append(f"Compared with `direct` from {summary.direct_from}, on the same model.")
    scored = [method.scores.metrics["accuracy"].value for method in methods if method.answered]
    if scored and max(scored) <= summary.baseline.metrics["accuracy"].value:
        said.append("No method is more accurate than always giving the commonest answer.")
    if summary.run.model.startswith("local:"):
        said.append(
            "On an embedded model, compare calls and tokens: seconds include waiting for other "
            "questions, and the first method to see an image encodes it for all."
        )
    return said


def legend(summary: RunSummary) -> str:
    said = ["Brackets hold 95% intervals. Costs are for one question, with the method run alone."]
    if summary.commonest:
        answers = " or ".join(f'"{answer[:30]}"' for answer in summary.commonest)
        said.append(f"`{BASELINE}` always answers {answers}.")
    if compared := sum(method.against_direct is not None for method in summary.methods):
        corrected = f", corrected for {compared} comparisons" if compared > 1 else ""
        said.append(f"Verdicts are on accuracy, by a paired test over groups{corrected}.")
    return " ".join(said)
