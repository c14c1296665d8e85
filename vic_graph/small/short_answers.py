"""Turning a small model's short answer into a value of a field's type."""

import re
from collections.abc import Iterator
from itertools import islice
from string import ascii_uppercase
from typing import Any, NamedTuple

from vic_graph.answers.schemas.fields import SchemaField
from vic_graph.answers.schemas.shapes import Schema, variants
from vic_graph.answers.schemas.validation import is_decimal
from vic_graph.text.dates import likely_dates, read_dates, read_time, stated_order
from vic_graph.text.declining import NEGATION, cannot_tell, declines, is_placeholder, says_absent
from vic_graph.text.numbers import read_amount, read_amounts
from vic_graph.text.yes_no import yes_or_no

# With one of these, the number or option that a reply names may not be its answer.
_QUALIFIER = re.compile(
    r"(?i)[<>≤≥¢]|\d[+²³]|\b(?:than|at least|at most|up to|or more|or less|(?:over|under) \W?\d+"
    r"|half|quarter|dozen|cents?|mn|mio|mrd|partly|partially|almost|nearly)\b"
    r"|\d ?(?:(?-i:[BT]| [MK])\b|[千万萬億亿]|(?:thousand|lakh|crore|[mb]illion)s)"
)
_QUOTES = ('""', "''", "``", "“”", "‘’", "«»", "「」", "**")


class Reading(NamedTuple):
    value: Any
    warning: str = ""
    """Why the value is a guess. Empty if the reply reads only one way."""


def field_readings(reply: str, field: SchemaField) -> Iterator[Reading]:
    """The values that a reply may give a field, lists and mappings included."""
    shape = field.schema
    yield from readings(reply, shape, field.label, field.description)
    text = bare(reply, field.label)
    for choice in variants(shape):
        if (kind := choice.get("type")) not in ("array", "object") or not text:
            continue
        inner = choice.get("items" if kind == "array" else "additionalProperties")
        inner = inner if isinstance(inner, dict) else {}
        parts = split_items(text.strip("{}"), inner)
        if says_not_shown(text):
            if field.optional:
                return
            parts = []
        pairs = [part.partition(":")[::2] if kind == "object" else ("", part) for part in parts]
        read = [next(readings(part, inner, "", field.description), None) for _, part in pairs]
        if len(found := [reading for reading in read if reading]) == len(pairs):
            values = [reading.value for reading in found]
            names = [bare(name) for name, _ in pairs]
            values = list(dict.fromkeys(values)) if choice.get("uniqueItems") else values
            value = values if kind == "array" else dict(zip(names, values, strict=True))
            yield Reading(value, " ".join(filter(None, (reading.warning for reading in found))))


def readings(reply: str, shape: Schema, label: str, description: str) -> Iterator[Reading]:
    """The value that a reply gives for each type that the field may have, text last."""
    text = bare(reply, label)
    for choice in sorted(variants(shape), key=lambda choice: choice.get("type") == "string"):
        kind, form = choice.get("type", "string"), choice.get("format")
        if "enum" in choice:
            yield from map(Reading, _chosen(text, choice["enum"]))
        elif kind == "boolean" and (answer := yes_or_no(text)) is not None:
            yield Reading(answer)
        elif says_not_shown(text) or declines(text):
            continue
        elif kind in ("number", "integer"):
            yield from _number(text, kind, exact=is_decimal(shape))
        elif form == "date":
            yield from _date(text, description)
        elif form == "date-time":
            if time := read_time(text):
                yield from (Reading(f"{day}T{time}", why) for day, why in _date(text, description))
        elif form == "time":
            yield from map(Reading, filter(None, [read_time(text)]))
        elif kind == "array":
            yield from _numbers_or_one(text, choice.get("items", {}))
        elif kind == "string" and not is_decimal(shape):
            yield Reading(text)


def bare(reply: str, label: str = "") -> str:
    """The answer without a lead-in such as "The total is", quotes or a final full stop."""
    text = re.sub(r"(?i)^(?:answer:|the answer is:?|it is |it's )\s*", "", reply.strip())
    if words := "|".join(map(re.escape, label.split())):
        lead_in = rf"the (?=.{{0,60}}?\b(?:{words})\b).{{1,80}}? (?:is|are|was|reads):? "
        text = re.sub(rf"(?i)^(?:{lead_in}|{re.escape(label)}: )", "", text)
    text = text.strip()
    if text.endswith((".", "。")) and not text.endswith(".."):
        text = text[:-1]
    for opening, closing in map(tuple, _QUOTES):
        inner = text[1:-1].strip("*") if opening == "*" else text[1:-1]
        if len(text) > 1 and (text[0], text[-1]) == (opening, closing) and closing not in inner:
            return inner.removesuffix(".").strip()
    return text.strip()


def says_not_shown(text: str) -> bool:
    """Unlike "I cannot tell", which leaves the value open."""
    return not text or is_placeholder(text) or says_absent(text)


def lettered(options: list[Any]) -> dict[str, Any]:
    """Options by letter. Empty if there are too many, or one could be taken for a letter."""
    if len(options) > len(ascii_uppercase) or any(
        re.fullmatch(r"[a-zA-Z]\W?", str(option)) for option in options
    ):
        return {}
    return dict(zip(ascii_uppercase, options, strict=False))


def split_items(text: str, shape: Schema) -> list[str]:
    """The items of a list that is written a line each, or with commas."""
    text = text.removeprefix("[").removesuffix("]").strip()
    kinds = {choice.get("format", choice.get("type")) for choice in variants(shape)}
    if "\n" in text:
        lines = [line.strip().rstrip(",;") for line in text.splitlines()]
        items = [re.sub(r"^(?:[-*•]|\d{1,2}[.)]) +", "", line) for line in lines]
        return [item for item in items if item and not item.endswith(":")]
    if ";" in text:
        comma = ";"
    elif kinds & {"number", "integer"} and (", " in text or read_amount(text) is not None):
        comma = ", "
    elif kinds & {"date", "date-time"}:
        comma = r",(?! ?\d{4}(?![-/.\d]))"
    elif kinds & {"number", "integer"}:
        comma = ", " if " and " in text else ","
    else:
        comma = r"(?<!\d),|,(?!\d{3})|[，、]"
    *items, last = re.split(comma, text)
    if last.lstrip().startswith("and "):
        items.append(last.lstrip().removeprefix("and "))
    elif '"' in last or any(_same(last, str(option)) for option in shape.get("enum", ())):
        items += re.split(r'(?<=") and (?=")', last)
    else:
        items += last.rsplit(" and ", 1)
    return [item.strip() for item in items if item.strip()]


def _words(text: str) -> str:
    return " ".join(re.findall(r"(?<!\w)-?\d+(?:\.\d+)?|[^\W_]+|[+#]", text.casefold()))


def _same(text: str, option: str) -> bool:
    return text == option or _words(text) == _words(option) != ""


def _chosen(text: str, options: list[Any]) -> list[Any]:
    if same := [o for o in options if str(o) == text] or [
        o for o in options if _same(text, str(o))
    ]:
        return same[:1]
    said = f" {_words(text)} "
    named = {
        words: option
        for option in options
        if (words := f" {_words(str(option))} ").strip() and words in said
    }
    # "Dark blue" names "blue" too.
    named = {
        words: option
        for words, option in named.items()
        if not any(words in other and words != other for other in named)
    }
    chosen = list(named.values())
    letters = lettered(options)
    letter = re.match(r"(?i)(?:option |letter )?\(?([a-z])(?:[.):]|$)", text)
    if letter and letter[1].upper() in letters:
        option = letters[letter[1].upper()]
        return [option] if not chosen or option in chosen else []
    if len(chosen) != 1 or cannot_tell(text):
        return []
    # "It has not been paid" names "paid", and does not choose it.
    option = str(chosen[0])
    leads = _same(text.partition(",")[0], option)
    return chosen if leads or _qualifiers(text) <= _qualifiers(option) else []


def _qualifiers(text: str) -> int:
    return len(NEGATION.findall(text)) + len(_QUALIFIER.findall(text))


def _number(text: str, kind: str, *, exact: bool) -> list[Reading]:
    amounts = [amount for amount in read_amounts(text) if amount.adjusted() <= 300]
    if re.search(r"\d,\d{3}(?!\d| ?€)", text):
        # The model is asked in English, where this comma groups thousands.
        amounts = [amount for amount in amounts if abs(amount) == abs(amounts[0])]
    if not amounts or (kind == "integer" and amounts[0] != int(amounts[0])):
        return []
    value = f"{amounts[0]:f}" if exact else (int if kind == "integer" else float)(amounts[0])
    if amounts[1:]:
        return [_guess(text, value, f"{amounts[1]:f}")]
    is_qualified = _qualifiers(re.sub(r"(?i)\bno\b\W*(?=\d)", "", text))  # "No. 5" is not.
    return [_guess(text, value, "another number") if is_qualified else Reading(value)]


def _numbers_or_one(text: str, item: Schema) -> list[Reading]:
    """A list such as 100,200,300, whose commas may belong to one number."""
    text = text.strip("[]")
    if "," not in text or text.strip("0123456789.,") or read_amount(text) is None:
        return []
    parts = text.split(",") if text.count(",") > 1 else [text]
    values = [one.value for part in parts for one in islice(readings(part, item, "", ""), 1)]
    other = "one number" if parts[1:] else "two numbers"
    return [_guess(text, values, other)] if len(values) == len(parts) else []


def _date(text: str, description: str) -> list[Reading]:
    order = stated_order(description)
    dates = read_dates(text, order)[:1] if order else likely_dates(text)
    if dates[1:]:
        return [_guess(text, dates[0].isoformat(), dates[1].isoformat())]
    return [Reading(day.isoformat()) for day in dates]


def _guess(text: str, value: Any, other: str) -> Reading:
    return Reading(value, f"{text!r:.60} was read as {value}, but could be {other}.")
