"""Reading whether a look saw what it was asked about: yes, no, or it could not tell."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from vic_graph.plans.lists import list_items, unmarked
from vic_graph.plans.reading import first_json

_LONGEST_REPLY = 100_000
_LABEL = re.compile(r"[\W_]*(?:P|(?:premise|check) P?)(\d)(?!\d)[*_`\])]*", re.IGNORECASE)
_HEADING = re.compile(r"[\W_]*(?:premises?|checks?|premise checks?|findings|steps)[\W_]*", re.I)
_STEP_NUMBER = re.compile(r"[\W_]*(?:step )?\d", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(r"[.,:;!?|()\[\]\n=→—–。，：；？]| - ")
_GUESS = "(?:maybe|possibly|probably|likely)"  # After a no, it may be of what is there instead.
_HEDGE = re.compile(
    r"(?:(?:it is|it['’]s|I am|I['’]m|I) )?(?:unclear|unsure|uncertain|unknown|partly|partially"
    rf"|{_GUESS}(?! an? )|not (?:sure|clear|certain)|no (?:way|doubt|clear|image was)|hard to"
    r"|.*\btoo \w+ to (?:tell|say|see)"
    r"|(?:can.?t|cannot) (?:tell|say|determine|be))\b",
    re.IGNORECASE,
)
_YES = re.compile(
    r"yes(?: .*)?|yeah|true|present|visible|shown|ja|oui|s[íì]|sim|да|是的?|有|はい", re.I
)
_NO = re.compile(
    r"nope|false|absent|not (?:present|visible|shown|found)|nein|non|não|нет|否|没有|いいえ"
    r"|(?:there (?:is|are) |there['’]s )?no(?: .*)?",
    re.IGNORECASE,
)
_AS_A_QUESTION = re.compile(r"\b(?:present|visible|shown) ?[:?]", re.IGNORECASE)
_QUALIFIES_A_YES = re.compile(
    rf"\b(?:but|(?:al)?though|however|instead|not?|{_GUESS})\b|n['’]t\b", re.I
)


class Verdict(NamedTuple):
    holds: bool | None
    finding: str
    """The look's own words, which may say what is there instead."""
    word: str = ""
    """The word that decided, whose probability rates the verdict."""


def _decision(finding: str) -> tuple[bool | None, str]:
    """A look may repeat the premise first, but all that it says as a verdict must be one."""
    plain = _AS_A_QUESTION.sub("", re.sub(r'[*_`"]', "", finding))
    verdicts: dict[bool | None, str] = {}
    for clause in _CLAUSE_BREAK.split(plain):
        words = " ".join(re.findall(r"[\w'’]+", clause))
        if _HEDGE.match(words):
            verdicts.setdefault(None, words)
        elif (is_yes := _YES.fullmatch(words)) or _NO.fullmatch(words):
            verdicts.setdefault(bool(is_yes), words.partition(" ")[0])
    holds, word = next(iter(verdicts.items()), (None, ""))
    is_clear = len(verdicts) == 1 and not (holds and _QUALIFIES_A_YES.search(plain))
    return holds if is_clear else None, word


def split_verdicts(reply: str, premises: Sequence[str]) -> tuple[list[Verdict], str]:
    """A verdict for each premise, from the lines labelled P1, P2…, and the rest of the reply."""
    reply = reply[:_LONGEST_REPLY]
    found, rest = _from_json(reply) or _from_lines(reply, len(premises))
    findings = [found.get(number, "") for number in range(1, len(premises) + 1)]
    return [*map(_verdict, premises, findings)], rest


def read_verdicts(reply: str, premises: Sequence[str]) -> list[Verdict]:
    """For a reply that holds nothing else, where the verdicts need no labels."""
    verdicts, _ = split_verdicts(reply, premises)
    if any(verdict.finding for verdict in verdicts):
        return verdicts
    items = [reply[:_LONGEST_REPLY]] if len(premises) == 1 else list_items(reply)
    return [*map(_verdict, premises, items)] if len(items) == len(premises) else verdicts


def _verdict(premise: str, finding: str) -> Verdict:
    # A premise such as 'a "No entry" sign' or 'a "Yes" button' is not a verdict.
    own = "|".join(map(re.escape, [premise, *re.findall(r'"[^"]+"', premise)]))
    repeated = re.compile(rf"(?<![\w'’])(?:{own})(?!\w)", re.IGNORECASE)
    holds, word = _decision(repeated.sub("it", finding))
    return Verdict(holds, finding.strip(" .:|-–—"), word)


def _from_lines(reply: str, count: int) -> tuple[dict[int, str], str]:
    """A verdict runs on over indented lines, and over any line until one has decided it."""
    found: dict[int, list[str]] = {}
    decided: set[int] = set()
    kept, current = [], None
    for line in reply.splitlines():
        text = unmarked(line)
        label = _LABEL.match(text)
        # A finding may have such labels too, as for priorities.
        is_open = label and int(label[1]) <= count and int(label[1]) not in decided
        if label and (is_open or _decision(text[label.end() :])[1]):
            current, text = int(label[1]), text[label.end() :]
            found[current] = found[current] if current in decided else []
        elif _HEADING.fullmatch(text):
            current = None
            continue
        elif _STEP_NUMBER.match(line) or (current in decided and not line[:1].isspace()):
            current = None
        if current is None:
            kept.append(line)
        elif text:
            found[current].append(text)
            decided |= {current} if _decision(text)[1] else set()
    return {number: "\n".join(lines) for number, lines in found.items()}, "\n".join(kept).strip()


def _from_json(reply: str) -> tuple[dict[int, str], str] | None:
    found: dict[int, str] = {}

    def without_verdicts(value: Any) -> Any:
        if isinstance(value, list):
            return [*map(without_verdicts, value)]
        if not isinstance(value, dict):
            return value
        for key, item in list(value.items()):
            if label := _LABEL.fullmatch(key):
                found[int(label[1])] = _spelled(value.pop(key))
            elif isinstance(item, str) and (label := _LABEL.fullmatch(item)):
                found[int(label[1])] = _spelled({k: v for k, v in value.items() if k != key})
                return None
        return {key: without_verdicts(item) for key, item in value.items()}

    try:
        rest = without_verdicts(first_json(reply))
    except RecursionError:
        return None
    return (found, json.dumps(rest, ensure_ascii=False)) if found else None


def _spelled(value: Any) -> str:
    parts = value.values() if isinstance(value, dict) else [value]
    return ". ".join("unclear" if part is None else str(part) for part in parts)
