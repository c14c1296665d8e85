"""Reading a planner's reply as a chain: steps to look at, then how to word the answer."""

import json
import re
from typing import NamedTuple

from vic_graph import prompts
from vic_graph.errors import VicInputError
from vic_graph.parsing.lists import list_items, unmarked
from vic_graph.parsing.markup import without_markup

_MAX_PLAN_CHARACTERS = 100_000
_REFUSAL = re.compile(
    r"[^\n]{0,80}?(?:\b(?:can.?t|cannot|won.?t|unable to|not able to) (?:help|assist|comply|do)\b"
    r"|(?:无法|不能)(?:帮助|协助))",
    re.IGNORECASE,
)
_ASKS_FOR_IMAGE = re.compile(
    r"(?:please )?(?:upload|attach|share|send|provide) (?:me )?(?:the|an?|your) (?:image|pic|photo)"
    r"|请?(?:上传|提供)图",
    re.IGNORECASE,
)
_INSTRUCTION = re.compile(
    r"(?:answer|check|compare|count|describe|determine|examine|find|identify|list|locate|look"
    r"|measure|note|observe|read|reply|respond|state)\b|.*[?？]$",
    re.IGNORECASE,
)
_JSON_TEXT_KEYS = ("instruction", "description", "action", "text", "content", "step", "title")


class Chain(NamedTuple):
    steps: list[str]
    answer_format: str


GENERAL_CHAIN = Chain([prompts.GENERAL_STEP], prompts.GENERAL_FORMAT)


def read_plan(reply: str, *, question: str = "", cut_off: bool = False) -> Chain | None:
    """The chain in a reply, or None for a refusal, an answer or nothing at all."""
    text = without_markup(reply)[:_MAX_PLAN_CHARACTERS]
    items = list_items(text)
    if len(items) < 2:
        items = _json_items(text) or items or _bare_instructions(text)
    items = [item for item in items if _gist(item)]
    if not items or _REFUSAL.match(text) or any(map(_ASKS_FOR_IMAGE.match, items)):
        return None
    if cut_off:
        items[-1] = prompts.GENERAL_FORMAT
    elif items[-1].endswith(("?", "？")) or _gist(items[-1]) in map(_gist, items[:-1]):
        # The plan ends on something to look at: it has no format step.
        items.append(prompts.GENERAL_FORMAT)
    # A step that merely repeats the question would show it to the extractor.
    seen = {_gist(question), _gist(question.partition("\n")[0])}
    steps = []
    for item in items[:-1]:
        if _gist(item) not in seen:
            seen.add(_gist(item))
            steps.append(item)
    return Chain(steps, items[-1]) if steps else None


def given_chain(items: object) -> Chain:
    """A person's own plan, taken as written."""
    if (
        not isinstance(items, list | tuple)
        or len(items) < 2
        or not all(isinstance(item, str) and item.strip() for item in items)
    ):
        raise VicInputError(
            "A chain is a list of two or more non-empty strings: "
            "the steps to look at, then how to word the answer."
        )
    if sum(map(len, items)) > _MAX_PLAN_CHARACTERS:
        raise VicInputError(f"The chain is over {_MAX_PLAN_CHARACTERS:,} characters. Shorten it.")
    return Chain(list(items[:-1]), items[-1])


def read_findings(reply: str, step_count: int) -> list[str]:
    """One finding per step where the reply lists as many, else the whole reply as one."""
    text = without_markup(reply)
    items = list_items(text, keep_sign_off=True)
    return items if len(items) == step_count and all(items) else [text]


def _gist(text: str) -> str:
    return " ".join(text.casefold().split()).strip(".。!?？ ")


def _bare_instructions(text: str) -> list[str]:
    """Lines with no numbers or bullets count only if each reads as an instruction."""
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return lines if len(lines) > 1 and all(map(_INSTRUCTION.match, lines)) else []


def _json_items(text: str) -> list[str]:
    opening = re.search(r"[\[{]", text)
    if not opening:
        return []
    try:
        value, _ = json.JSONDecoder().raw_decode(text, opening.start())
        return _json_steps(value)
    except (ValueError, RecursionError):
        return []


def _json_steps(value: object) -> list[str]:
    if isinstance(value, list):
        return [unmarked(_json_text(item)) for item in value]
    if not isinstance(value, dict):
        return []
    fields = {key.lower(): item for key, item in value.items()}
    formats = [_json_text(fields.pop(key)) for key in list(fields) if re.search("format|格式", key)]
    steps = [_json_text(item) for key, item in fields.items() if re.search(r"\d$", key)]
    nested = (found for item in fields.values() if (found := _json_steps(item)))
    return [*(steps or next(nested, [])), *formats]


def _json_text(item: object) -> str:
    if isinstance(item, dict):
        preferred = [item.get(key) for key in _JSON_TEXT_KEYS]
        item = next((text for text in [*preferred, *item.values()] if isinstance(text, str)), "")
    return item if isinstance(item, str) else ""
