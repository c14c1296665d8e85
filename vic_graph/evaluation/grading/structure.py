"""Reads the answer out of a reply that holds JSON."""

import ast
import re
from contextlib import suppress
from typing import Any

from vic_graph.text.json_reply import scan_json

# From the key that most surely holds the answer.
_ANSWER_KEYS = [
    re.compile(pattern)
    for pattern in (
        "final_?(?:answer|choice|verdict|result)|最终答案",
        "(?:correct_?|short_?)?answer|答案",
        "(?:answer|correct|selected|chosen|best)_?(?:letter|option|choice)|choice|option|letter",
        "verdict|result|prediction|response|conclusion|output|final",
    )
]
_QUANTITY_KEY = re.compile("total|count|value|number")
_COMMENTARY = re.compile("confiden|certain|probab|score|reason|expla|rational|thought|step|unit")


def objects_in(text: str) -> list[dict[Any, Any]]:
    """The outermost JSON objects in a text, or the Python dict that it is."""
    found = [each.value for each in scan_json(text, lists=False) if not each.problem]
    if not found and text.startswith("{"):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            found = [value] if isinstance(value := ast.literal_eval(text), dict) else []
    return found


def answer_in_json(text: str, question: str = "") -> str | None:
    """None where the text is to be read as prose. Empty where its JSON holds no one answer."""
    objects = objects_in(text)
    after = text.rpartition("}")[2].strip("`] \n")
    if not objects or re.search(r"(?i)\banswer\b|\bwait\b|\\boxed", after):
        return None
    is_all_json = not after and not text.partition("{")[0].removeprefix("```json").strip("`[ \n")
    answer = _answer(objects[-1], is_all_json, set(re.findall(r"\w+", question.casefold())))
    if answer is None:
        return "" if is_all_json else None
    if isinstance(answer, list):
        return f"[{', '.join(map(str, answer))}]"
    return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer)


def _answer(value: Any, is_all_json: bool, asked: set[str], depth: int = 0) -> Any:
    if not isinstance(value, dict) or depth > 3:
        return value
    named = {re.sub(r"\W+", "_", str(key).casefold()): item for key, item in value.items()}
    for pattern in _ANSWER_KEYS if is_all_json else _ANSWER_KEYS[:3]:
        if key := next(filter(pattern.fullmatch, named), None):
            return "" if named[key] is None else _answer(named[key], True, asked, depth + 1)
    others = [
        key for key in named if is_all_json and (len(named) == 1 or not _COMMENTARY.search(key))
    ]
    asked_for = [key for key in others if asked.intersection(key.split("_"))]
    for keys in (asked_for, list(filter(_QUANTITY_KEY.fullmatch, others)), others):
        if len(keys) == 1:
            return _answer(named[keys[0]], True, asked, depth + 1)
    return None
