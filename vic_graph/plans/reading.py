"""Reading a planner's reply as a plan: steps to look at, then how to word the answer."""

import json
import re
from typing import Any, NamedTuple

from vic_graph import prompts
from vic_graph.errors import VicInputError
from vic_graph.models.markup import without_markup
from vic_graph.plans.lists import list_items, unmarked, without_asides

_MAX_PLAN_CHARACTERS = 100_000
# Only in the first person, since "Read what visitors cannot do" is a step.
_REFUSAL = re.compile(
    r"(?:^|[.!,;—] ?|\b(?:but|so|afraid|something|request|sorry) )"
    r"(?:(?:I|we)(?:['’]m|['’]re| am| are)? (?:\w+ )?)?"
    r"(?:can.?t|cannot|won.?t(?: be able to)?|will not|unable to|not able to) "
    r"(?:help|assist|comply|do)\b"
    r"|(?:^|我|抱歉.|对不起.)(?:无法|不能)(?:帮助|协助)",
    re.IGNORECASE,
)
_OFFERS_PLAN = re.compile(r"\bhere(?:['’]s| is) (?:\S+ ){1,4}plan\b", re.IGNORECASE)
# Only for the image itself, since "Provide the image's title" is a step.
_ASKS_FOR_IMAGE = re.compile(
    r"(?:please |(?:could|can) you (?:please )?)?(?:(?:re-?)?upload|attach|share|send|provide) "
    r"(?:me )?(?:with )?(?:the|an?|your) (?:image|pic|picture|photo|photograph)s?(?: file)?"
    r"(?: ?[.,!?:;(]|$| (?:you|that|so|again|first|here|of|for|to|in|with|and|or|if|using)\b)"
    r"|请?(?:上传|提供)(?:一张)?(?:图片|图像|照片|图)(?:[。，！]|$|以便|给|后)",
    re.IGNORECASE,
)
_LEAD_IN = (
    r"(?:(?:first|second|third|next|then|now|also|last|please|after that|\w+ly),? "
    r"|(?:for|if|in|on|from|using|based on) [^,]{1,80}, )*"
)
_SAYS_HOW_TO_ANSWER = re.compile(
    rf"{_LEAD_IN}(?:answer|respond|reply|output) [^:：]", re.IGNORECASE
)
_ANSWER_STEP = re.compile(
    rf"{_LEAD_IN}(?:answer|respond|reply|output|say|format|give|state|return|report|conclude)\b"
    r"|.{0,40}\b(?:answer|response|reply)\b|.{0,20}(?:回答|作答)",
    re.IGNORECASE,
)
_ANSWER_FORMAT = re.compile(
    r"\W*(?:the |your )?(?:final )?(?:answer|reply|response|output) (?:should|must|format)\b",
    re.IGNORECASE,
)
_ADDRESSES_USER = re.compile(
    r"^(?:would|do|can|could) you\b|\b(?:let me know|anything else)\b", re.I
)
_VERBS = (
    "add analy[sz]e answer assess calculate check classify compare compute conclude confirm "
    "consider count decide describe detect determine distinguish estimate evaluate examine "
    "explain express extract find focus follow format gauge give identify inspect judge list "
    "locate look match measure name note notice observe output pick provide read recogni[sz]e "
    "record reply report respond return review say scan search see select spot state study "
    "subtract sum summari[sz]e tally tell trace transcribe use verify write zoom"
)
_INSTRUCTION = re.compile(
    rf"{_LEAD_IN}(?:{_VERBS.replace(' ', '|')})\b(?!:| (?:is|are|was|of)\b)|.*[?？]$"
    # A verb that is not listed is recognised by its object, as in "Weigh each".
    r"|(?!(?:in|on|at|of|to|by|for|from|with|under|over|above|below|behind|near|inside|around|and"
    r"|but|so|if|as|all|both|only|yes|no|not|here|there|is|are|its|maybe|perhaps|\w+(?:ly|ing|ed))\b)"
    rf"{_LEAD_IN}[a-z-]+ (?:the|each|every|any|all|whether|how)\b(?!.*\b(?:is|are)\b)"
    r"|(?:首先|然后|接着|最后|请)?，?(?:找|观察|查看|检查|比较|识别|确定|估|数|读|描述|判断|回答|测量|定位)",
    re.IGNORECASE,
)
_STATEMENT = re.compile(
    r"(?:the|an?|it|there|this|these|that|here|i|we|let|sure|ok|okay|certainly|of course|yes|no)\b"
    r"|.*(?:!$|\b(?:plan|steps)\b)|[^a-z]",
    re.IGNORECASE,
)
_LETTER = re.compile(r"^\(?(?:[a-h]|[ivx]{1,4})[.)] +", re.IGNORECASE)
_END_OF_BLOCK = re.compile(r"(?:<\|?/[\w:]+\|?>|\[/\w+\]|^```)[ \t\r]*$", re.MULTILINE)
_JSON_TEXT_KEYS = ("instruction", "description", "action", "text", "content", "step", "title")


class Plan(NamedTuple):
    steps: list[str]
    answer_format: str


GENERAL_PLAN = Plan([prompts.GENERAL_STEP], prompts.GENERAL_FORMAT)


def read_plan(reply: str, *, question: str = "", cut_off: bool = False) -> Plan | None:
    """The plan in a reply, or None for a refusal, an answer or nothing at all."""
    text = _after_reasoning(without_markup(reply)[:_MAX_PLAN_CHARACTERS])
    main = without_asides(text, is_last_item=_ANSWER_STEP.match)
    items = list_items(main)
    if len(items) < 2:
        items = _json_items(text) or _bare_instructions(main) or list_items(text)
    items = [item for item in items if normalised(item)]
    if not items or _refuses(text) or any(map(_ASKS_FOR_IMAGE.match, items)):
        return None
    if cut_off:
        items[-1] = prompts.GENERAL_FORMAT
    elif items[-1].endswith(("?", "？")) or normalised(items[-1]) in map(normalised, items[:-1]):
        # The plan ends on something to look at: it has no format step.
        items.append(prompts.GENERAL_FORMAT)
    # A step that merely repeats the question would show it to the extractor.
    seen = {normalised(question), normalised(question.partition("\n")[0])}
    steps = []
    for item in items[:-1]:
        if normalised(item) not in seen:
            seen.add(normalised(item))
            steps.append(item)
    return Plan(steps, items[-1]) if steps else None


def given_plan(items: object) -> Plan:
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
    return Plan(list(items[:-1]), items[-1])


def read_findings(reply: str, step_count: int) -> list[str]:
    """One finding per step where the reply lists as many, else the whole reply as one."""
    text = without_markup(reply)
    items = list_items(text, keep_sign_off=True)
    return items if len(items) == step_count and all(items) else [text]


def first_json(text: str) -> Any:
    """The JSON value at the text's first bracket, or None."""
    bracket = re.search(r"[\[{]", text)
    try:
        return bracket and json.JSONDecoder().raw_decode(text, bracket.start())[0]
    except (ValueError, RecursionError):
        return None


def _after_reasoning(text: str) -> str:
    """Drop a leading block, such as <scratchpad>…</scratchpad>, if a whole plan follows it."""
    block, *rest = _END_OF_BLOCK.split(text, maxsplit=1)
    if not rest or not re.match(r"<|\[\w+\]|```\w", block):
        return text
    items = list_items(without_asides(rest[0], is_last_item=_ANSWER_STEP.match))
    return rest[0].strip() if len(items) > 1 and _ANSWER_STEP.match(items[-1]) else text


def _refuses(text: str) -> bool:
    first_line = unmarked(text.partition("\n")[0])
    is_plan = _INSTRUCTION.match(first_line) or _OFFERS_PLAN.search(first_line)
    return not is_plan and bool(_REFUSAL.search(first_line[:120]))


def normalised(text: str) -> str:
    return " ".join(text.casefold().split()).strip(".。!?？ ")


def _bare_instructions(text: str) -> list[str]:
    """Lines with no numbers or bullets count where most of them read as instructions."""
    written = [line for line in text.splitlines() if not re.fullmatch(r"\W*|```\w+", line)]
    lines = [_LETTER.sub("", unmarked(line)) for line in written]
    # A format step shows that the reply is a plan, so the lines before it need no known verb.
    last = max((n for n, line in enumerate(lines) if _SAYS_HOW_TO_ANSWER.match(line)), default=0)
    found = [
        position
        for position, line in enumerate(lines)
        if not line.endswith((":", "："))
        and not _ADDRESSES_USER.search(line)
        and (
            _INSTRUCTION.match(line)
            or _ANSWER_FORMAT.match(written[position])
            or (position < last and not _STATEMENT.match(line))
        )
    ]
    # What stands before the first and after the last is a preamble and a sign-off.
    kept = lines[found[0] : found[-1] + 1] if found else []
    return kept if len(found) > 1 and 3 * len(found) >= 2 * len(kept) else []


def _json_items(text: str) -> list[str]:
    try:
        return _json_steps(first_json(text))
    except RecursionError:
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
