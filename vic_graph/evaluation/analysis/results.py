"""A run's rows as what statistics need: each method's grades and costs, without the text."""

from dataclasses import dataclass, field

from vic_graph.errors import VicInputError
from vic_graph.evaluation.analysis.costs import Cost, Meter
from vic_graph.evaluation.questions import Graded, Question
from vic_graph.evaluation.runs.folder import Run


@dataclass
class Results:
    """One method's results by question id. A question that failed is neither right nor wrong."""

    graded: dict[str, Graded] = field(default_factory=dict)
    costs: dict[str, Cost] = field(default_factory=dict)
    errors: int = 0


def read_results(run: Run) -> dict[str, Results]:
    results = {method: Results() for method in run.methods}
    meters = {method: Meter() for method in run.methods}
    for row in run.rows():
        question, method = run.questions.get(row["id"]), row["method"]
        # A run that is still going may have grown since it was opened.
        if question is None or method not in results:
            continue
        if "error" in row:
            results[method].errors += 1
            continue
        try:
            results[method].graded[question.id] = Graded(question, row["extracted"], row["correct"])
            results[method].costs[question.id] = meters[method].charge(
                question.prompt, row["trace"]
            )
        except (KeyError, TypeError) as error:
            raise VicInputError(
                f"The run folder {run.path} is damaged: the {method} result for question "
                f"{question.id!r} cannot be read ({error!r}). Delete that line and run it again."
            ) from error
    return results


def changes(method: Results, reference: Results) -> list[tuple[str, int]]:
    """For `paired_difference`: (group, change) of each question that both answered."""
    return [
        (graded.question.group, graded.correct - other.correct)
        for id, graded in method.graded.items()
        if (other := reference.graded.get(id)) and _same(graded.question, other.question)
    ]


def _same(one: Question, other: Question) -> bool:
    return (one.prompt, one.answer) == (other.prompt, other.answer)
