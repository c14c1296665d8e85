"""Opening a run folder that an earlier version wrote: in another format, or by other rules.

After an upgrade a folder resumes, and its replies are graded again by today's rules, with no model
call; one that they no longer settle waits for the folder's judge. A model that is a function, and
code that uses vic-graph, are checked once by name alone. If a gold answer is now read differently,
the folder may be refused as changed data. Rows once asked without their second image or plan are
asked again, and the old ones move to `results.earlier.jsonl`. In a folder of format 1, a prompt
set to the standard text counts as not set.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel

from vic_graph.evaluation.datasets.golds import gold_of
from vic_graph.evaluation.datasets.tables import RowFault
from vic_graph.evaluation.grading.numbers import exact_number, mentions
from vic_graph.evaluation.grading.verdicts import grade, grade_reading, needs_judge
from vic_graph.evaluation.questions import Graded, Question, Verdict, verdict_to_json
from vic_graph.evaluation.runs.manifest import Manifest, digest
from vic_graph.evaluation.runs.methods import METHODS, Definition
from vic_graph.evaluation.runs.models import VERSION_MARK
from vic_graph.models import ModelHandle
from vic_graph.models.identity import type_of
from vic_graph.settings import VicSettings

REGRADED = (
    "Replies that an earlier version stored were graded again by today's rules, with no model call."
)
_FOR_THE_JUDGE = "Today's rules cannot read this reply. Resume the run to have it judged."
NEW_PROMPTS = "The default prompts changed during this run: its earlier replies had the older ones."
NEW_WORDING = (
    "Some gold answers are read differently today, so their questions ask for another form of "
    "answer than the earlier replies were asked for."
)
ASKED_AGAIN = (
    "Some rows have more images, or a plan, that an earlier version left out. Their old replies "
    "are not scored, and are asked for again."
)
UNCHECKED = (
    "Another version of vic-graph began this run, so your own code in it could be checked only "
    "by its name."
)

# Format 1 stored every prompt's text. These digests tell its defaults from prompts set by hand.
_FORMAT_1_PROMPTS = {
    "plan_prompt": "8fb92d97d20c",
    "route_prompt": "fc04cb15d584",
    "extract_prompt": "2cc0a49dc595",
    "extract_step_prompt": "a4e94c5d9dd5",
    "reflect_prompt": "7ff4c454b387",
    "answer_prompt": "80b4ee37880a",
    "cot_prompt": "ce3799aa40d3",
    "direct_prompt": "e3b0c44298fc",
    "reconcile_prompt": "49a3e5c12f9b",
}

_VERDICT_WORD = re.compile(r"(?i)\b(?:yes|no|true|false)\b|[是否]")


def from_format_1(stored: Mapping[str, Any]) -> dict[str, Any]:
    settings = _without_standard_prompts(stored.get("settings", {}))
    definitions = {name: settings | METHODS.get(name, {}) for name in stored["methods"]}
    if "auto" in definitions:
        definitions["auto"]["router"] = stored.get("router")
    return {
        "first_format": 1,
        "definitions": definitions,
        "default_prompts": _FORMAT_1_PROMPTS,
        **stored,
        "settings": settings,
    }


def settings_as_begun(manifest: Manifest, settings: VicSettings) -> VicSettings:
    """In a folder begun in format 1, a prompt set to the standard text still counts as not set."""
    if manifest.first_format > 1:
        return settings
    return VicSettings(**_without_standard_prompts(settings.model_dump(exclude_unset=True)))


def _without_standard_prompts(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in settings.items()
        if name not in _FORMAT_1_PROMPTS or digest(value) != _FORMAT_1_PROMPTS[name]
    }


def rename_models(before: Manifest, models: Mapping[str, ModelHandle]) -> None:
    """Give today's names to the models, by role, that format 1 named less exactly."""
    for role, handle in models.items():
        if before.format == 1 and getattr(before, role) == _format_1_name(handle):
            setattr(before, role, handle.name)


def _format_1_name(handle: ModelHandle) -> str | None:
    """Format 1 named an Azure deployment by its model, and a Bedrock model by its class."""
    if not isinstance(model := handle.runnable, BaseChatModel):
        return None
    name = getattr(model, "model_name", None) or getattr(model, "model", None)
    return name if isinstance(name, str) else model.name or type_of(model)


def renew_fingerprints(before: Manifest, now: Manifest) -> bool:
    """Give today's fingerprints to code whose stored ones cannot be compared, if there is any."""
    methods = before.definitions.keys() & now.definitions.keys()
    records = [(before.definitions[name], now.definitions[name]) for name in methods]
    records += [(before.sampling, now.sampling), (vars(before), vars(now))]
    renewed = False
    for was, given in records:
        for key in was.keys() & given.keys():
            is_old_router = (before.format, key) == (1, "router") and _is_same_router(was, given)
            if is_old_router or _is_from_another_version(was[key], given[key]):
                was[key], renewed = given[key], True
    return renewed


def _is_same_router(was: Definition, now: Definition) -> bool:
    """Format 1 hashed a function in another way, and gave any other callable only its name."""
    name = _name_in(now["router"])
    return name not in ("", "learned") and name == str(was["router"]).partition(":")[0]


def _is_from_another_version(stored: object, now: object) -> bool:
    """Whether two fingerprints have one name, and would differ even if the user's code did not."""
    if not (isinstance(stored, str) and isinstance(now, str) and now.endswith(VERSION_MARK)):
        return False
    return not stored.endswith(VERSION_MARK) and _name_in(stored) == _name_in(now)


def _name_in(fingerprint: str) -> str:
    return fingerprint.rpartition(":")[0]


def regraded(
    row: Mapping[str, Any], question: Question, *, was: Question, judged: bool, rules: int
) -> dict[str, Any]:
    """The row with today's verdict on its reply to `was`, with no model call."""
    if "error" in row or "response" not in row:
        return dict(row)
    rest = {name: value for name, value in row.items() if name not in Verdict.__annotations__}
    question = _reread(question) if rules == 1 and question == was else question
    graded = grade(question, row["response"])
    if judged:
        graded = _as_judged(graded, row, was, rules)
        is_unsettled = graded.extracted is None and row.get("extracted") is not None
        if is_unsettled and needs_judge(graded, row["response"]):
            return rest | {"error": _FOR_THE_JUDGE}
    return rest | verdict_to_json(graded)


def _as_judged(graded: Graded, row: Mapping[str, Any], was: Question, rules: int) -> Graded:
    """A stored reading does not say who made it. It is kept only where the rules cannot have."""
    question, reply = graded.question, row["response"]
    if was.expected.kind == "text" and row.get("correct") and not graded.correct:
        return Graded(question, question.answer, True)
    if graded.extracted is None and question.expected.kind == was.expected.kind:
        is_verdict = was.expected.kind == "yes_no" and not _VERDICT_WORD.search(reply)
        is_number = was.expected.kind in ("integer", "float") and not mentions(reply)
        if is_verdict or is_number or rules > 1:  # Only the first rules made wild guesses.
            return grade_reading(question, row.get("extracted"))
    return graded


def same_question(stored: Question, now: Question) -> bool:
    """Whether a question that older rules stored is today's, apart from how it is read."""
    if stored.prompt != now.prompt and now.text != stored.text:
        return False
    if stored.expected.choices and stored.expected.choices != now.expected.choices:
        return False
    if stored.answer in now.answers or _reread(stored).answer in now.answers:
        return True
    # A workbook's cell was once read at its hidden value, and is now read as it is shown.
    hidden, shown = exact_number(stored.answer), exact_number(now.answer)
    if (
        hidden
        and shown
        and (places := len(now.answer.partition(".")[2])) < len(hidden.partition(".")[2])
    ):
        return abs(float(hidden) - float(shown)) <= 0.5001 * 10.0**-places
    if stored.expected.kind == "text" and f":{now.answer}:" in f":{stored.answer.lstrip('0')}:":
        return True
    return stored.expected.kind != now.expected.kind and grade(now, stored.answer).correct


def _reread(question: Question) -> Question:
    """A question as the first rules stored it, with its gold answer read by today's."""
    if question.expected.kind != "text":
        return question
    try:
        expected, (answer, *others) = gold_of(question.text, question.answers)
    except RowFault:
        return question
    return replace(question, expected=expected, answer=answer, other_answers=tuple(others))
