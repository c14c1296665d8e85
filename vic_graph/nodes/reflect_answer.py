"""Weighing the findings and answering (the paper's equation 5), and `mutual`'s last word."""

from vic_graph.checks.denials import premises_paragraph
from vic_graph.looks.drafting import draft_answer, draft_candidate, found_by_check
from vic_graph.looks.locating import with_views
from vic_graph.nodes.direct import cot
from vic_graph.prompts.composing import section
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update, emit
from vic_graph.state import Turn, false_premises, findings_of, is_denied, steps_of


def reflect_answer(run: Run[Turn]) -> Calls[Update]:
    """It gets the closer views too, or it would overrule each finding that only they bear out."""
    if is_denied(run.state):
        return {}  # `check` gives the denial.
    builder = yield from with_views(run, run.asking("reflect_answer"))

    def wording(question: str) -> list[str]:
        return [
            run.conversation(),
            _findings(run),
            found_by_check(run),
            builder.prompt("reflect_prompt") if run.settings.reflect else "",
            *_closing(run, question, builder.prompt("answer_prompt")),
        ]

    if run.state["path"] == "mutual":
        return (yield from draft_candidate(run, "vic", builder, wording))
    return (yield from draft_answer(run, builder, wording))


def after_reflection(state: Turn) -> str:
    return "mutual" if state["path"] == "mutual" and not is_denied(state) else "answer"


def reconcile(run: Run[Turn]) -> Calls[Update]:
    """Merge the answers of `reflect_answer` and `cot`."""
    # A fork at `plan` has no branch for `cot`.
    update = {} if "cot" in run.state["candidates"] else (yield from cot(run))
    builder = yield from with_views(run, run.asking("reconcile"))
    answers = run.with_state(update).state["candidates"]
    if run.settings.check_premises and not false_premises(run.state):
        for path, answer in answers.items():
            emit("candidate", path=path, answer=answer)

    def wording(question: str) -> list[str]:
        return [
            run.conversation(),
            section("First attempt", [_findings(run), f"Answer: {answers['vic']}"]),
            section("Second attempt", [answers["cot"]]),
            *_closing(run, question, builder.prompt("reconcile_prompt")),
        ]

    return update | (yield from draft_answer(run, builder, wording))


def _findings(run: Run[Turn]) -> str:
    return run.model.findings_paragraph(steps_of(run.state), findings_of(run.state))


def _closing(run: Run[Turn], question: str, instruction: str) -> list[str]:
    # A schema says how to word the answer, whatever the plan does.
    answer_format = "" if run.schema else run.state["answer_format"]
    premises = run.model.background(premises_paragraph(run.state))
    return [premises, *run.model.closing(question, instruction, answer_format)]
