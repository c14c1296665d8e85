"""The calls that see both the image and the question, and so may answer it."""

from vic_graph.answers.asking import Wording
from vic_graph.answers.schemas import question_with_fields
from vic_graph.drafts.drafting import draft_answer
from vic_graph.models.markup import without_markup
from vic_graph.nodes.locate import with_views
from vic_graph.prompts import GENERAL_FORMAT
from vic_graph.prompts import premises as premise_prompts
from vic_graph.prompts.composing import section
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, Update, emit
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.state import Turn, false_premises, findings_of, is_denied, steps_of


def direct(state: Turn, resources: Resources) -> Calls[Update]:
    """The images and the question, and by default nothing else."""
    builder = resources.builder("direct", state)
    wording = plainly(state, builder.prompt("direct_prompt"))
    return (yield from draft_answer(state, resources, builder, wording))


def cot(state: Turn, resources: Resources) -> Calls[Update]:
    """Zero-shot chain of thought: thinking while looking."""
    builder = resources.builder("cot", state)
    wording = plainly(state, builder.prompt("cot_prompt"))
    return (yield from _answer_or_candidate("cot", state, resources, builder, wording))


def reflect_answer(state: Turn, resources: Resources) -> Calls[Update]:
    """Weigh the findings and answer (the paper's equation 5).

    It gets the closer views too, or it would overrule each finding that only they bear out.
    """
    if is_denied(state):
        return {}  # `weigh_premises` gives the denial.
    builder = yield from with_views("reflect_answer", state, resources)

    def wording(question: str) -> list[str]:
        return [
            conversation(state),
            _findings(state, builder),
            builder.prompt("reflect_prompt") if builder.settings.reflect else "",
            "" if builder.small else checked_premises(state),
            *_asking(question, state, builder, builder.prompt("answer_prompt")),
        ]

    return (yield from _answer_or_candidate("vic", state, resources, builder, wording))


def reconcile(state: Turn, resources: Resources) -> Calls[Update]:
    """Merge the answers of the two paths."""
    builder = yield from with_views("reconcile", state, resources)
    # An older thread holds its candidates as the model wrote them.
    answers = {path: without_markup(answer) for path, answer in state["candidates"].items()}
    if builder.settings.check_premises and not false_premises(state):
        for path, answer in answers.items():
            emit("candidate", path=path, answer=answer)

    def wording(question: str) -> list[str]:
        return [
            conversation(state),
            section("First attempt", [_findings(state, builder), f"Answer: {answers['vic']}"]),
            section("Second attempt", [answers["cot"]]),
            "" if builder.small else checked_premises(state),
            *_asking(question, state, builder, builder.prompt("reconcile_prompt")),
        ]

    return (yield from draft_answer(state, resources, builder, wording))


def plainly(state: Turn, instruction: str) -> Wording:
    return lambda question: [conversation(state), question, instruction]


def checked_premises(state: Turn) -> str:
    verdicts = {True: "it is there", False: "it is not there", None: "could not tell"}
    lines = [
        f"- {each['text']}: {verdicts[each['holds']]}. The look said: {each.get('finding', '')}"
        for each in state.get("premises", [])
    ]
    if state.get("schema") and false_premises(state):
        lines.append(premise_prompts.DENY_FIELDS)
    return section(premise_prompts.FOUND, lines)


def _answer_or_candidate(
    path: str, state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    """Under `mutual`, a path's answer is only a candidate, and `reconcile` answers."""
    if state["path"] != "mutual":
        return (yield from draft_answer(state, resources, builder, wording))
    question = question_with_fields(state["asked"], resources.schema(state))
    reply = yield builder.looking(*wording(question))
    warnings = reply.require()
    if not builder.settings.check_premises:  # Otherwise `reconcile` announces it, if they hold.
        emit("candidate", path=path, answer=reply.text)
    candidates = {**state["candidates"], path: reply.text}
    return {"candidates": candidates, "calls": [reply.call], "warnings": warnings}


def _findings(state: Turn, builder: RequestBuilder) -> str:
    """A very small model gets plain prose, where a finding such as "No." needs its step."""
    steps, findings = steps_of(state), findings_of(state)
    if len(steps) != len(findings):
        return " ".join([*steps, *findings]) if builder.small else section("Findings", findings)
    pairs = zip(steps, findings, strict=True)
    if builder.small:
        return "\n".join(map(" ".join, pairs))
    numbered = [f"{n}. {step}\n{finding}" for n, (step, finding) in enumerate(pairs, 1)]
    return section("Findings", numbered)


def _asking(question: str, state: Turn, builder: RequestBuilder, instruction: str) -> list[str]:
    # A schema says how to word the answer, whatever the plan does.
    answer_format = "" if state.get("schema") else state["answer_format"]
    if builder.small:
        return [instruction, question, "" if answer_format == GENERAL_FORMAT else answer_format]
    return [f"Question: {question}", instruction, answer_format and f"Format: {answer_format}"]
