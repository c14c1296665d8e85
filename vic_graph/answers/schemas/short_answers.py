"""Turning a small model's short answer into a value of a field's type."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import time
from string import ascii_uppercase
from typing import Any, NamedTuple

from vic_graph.answers.schemas.shapes import Schema, variants
from vic_graph.answers.values import DateOrder, read_amount, read_dates

_NOT_SHOWN = re.compile(
    r"(?:none|null|nil|nothing|n/a|unknown|unanswerable|unreadable|-*)$"
    r"|there (?:is|are) (?:no|none|not)\b|i (?:can ?not|can't|do not|don't) "
    r"|(?:(?:the|it|this|no) .{0,60}?)?\b(?:(?:not|isn't|cannot be|can't be) (?:clearly )?"
    r"(?:shown|visible|given|provided|available|specified|mentioned|present|stated|listed|found"
    r"|applicable|determined|seen|read)|(?:does not|doesn't) (?:show|contain|mention|provide))\b"
    r"|no .{0,60}\b(?:shown|visible|given|provided|listed|mentioned)\b",
    re.IGNORECASE,
)
_QUOTES = ('""', "''", "``", "“”", "‘’", "«»", "「」", "**")
_ORDERS: dict[DateOrder, str] = {
    "year": r"\byy[/. -]mm|year[ -]first",
    "day": r"\b(?:dd?|day)[/. -](?:mm?|month)\b|day[ -]first|ddmm",
    # YYYY-MM-DD says how the date is to be written, not how the picture has it.
    "month": r"(?<!yy[/. -])\b(?:mm?|month)[/. -](?:dd?|day)\b|month[ -]first|\bmmdd",
}
_TIME = re.compile(
    r"(?<![\d:])(\d\d?)(?::(\d\d)(?::(\d\d)(?:\.\d+)?)?|(?= ?[ap]\.?m\b))"
    r"(?: ?([ap])\.?m\b)?(z\b|[+-]\d\d:\d\d)?"
)


class Reading(NamedTuple):
    value: Any
    warning: str = ""


def readings(reply: str, shape: Schema, label: str, description: str) -> Iterator[Reading]:
    """The value that a reply gives for each type that the field may have, text last."""
    text = bare(reply, label)
    for choice in sorted(variants(shape), key=lambda choice: choice.get("type") == "string"):
        kind, form = choice.get("type", "string"), choice.get("format")
        if "enum" in choice:
            yield from map(Reading, _chosen(text, choice["enum"]))
        elif says_not_shown(text):
            continue
        elif kind == "boolean" and (answer := yes_or_no(text)) is not None:
            yield Reading(answer)
        elif kind in ("number", "integer"):
            yield from map(Reading, _number(text, kind))
        elif form in ("date", "date-time"):
            for day, warning in _date(text, description):
                times = [""] if form == "date" else [f"T{moment}" for moment in _time(text)]
                yield from (Reading(day + moment, warning) for moment in times)
        elif form == "time":
            yield from map(Reading, _time(text))
        elif kind == "string":
            yield Reading(text)


def bare(reply: str, label: str = "") -> str:
    """The answer without a lead-in such as "The total is", quotes or a final full stop."""
    text = re.sub(r"(?i)^(?:answer:|the answer is:?|it is |it's )\s*", "", reply.strip())
    if words := "|".join(map(re.escape, label.split())):
        lead_in = rf"the (?=.{{0,60}}?\b(?:{words})\b).{{1,80}}? (?:is|are|was|reads):? "
        text = re.sub(rf"(?i)^(?:{lead_in}|{re.escape(label)}: )", "", text)
    text = re.sub(r"(?<!\.)[.。]$", "", text.strip())
    for opening, closing in map(tuple, _QUOTES):
        inner = text[1:-1].strip("*") if opening == "*" else text[1:-1]
        if len(text) > 1 and (text[0], text[-1]) == (opening, closing) and closing not in inner:
            return inner.removesuffix(".").strip()
    return text.strip()


def says_not_shown(text: str) -> bool:
    return bool(_NOT_SHOWN.match(text))


def yes_or_no(text: str) -> bool | None:
    found = re.match(r"(?i)\W*(?:(yes|true|yeah)|no|false|nope)\b", bare(text))
    return bool(found[1]) if found else None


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
    # "Dark blue" names "blue" too, and "not paid" names "paid".
    chosen = [
        option
        for words, option in named.items()
        if not any(words in other and words != other for other in named)
        and not re.search(rf" (?:not|no|non|isn t)(?: an?)?{re.escape(words)}", said)
    ]
    letters = lettered(options)
    letter = re.match(r"(?i)(?:option |letter )?\(?([a-z])(?:[.):]|$)", text)
    if letter and letter[1].upper() in letters:
        option = letters[letter[1].upper()]
        return [option] if not chosen or option in chosen else []
    return chosen if len(chosen) == 1 else []


def _number(text: str, kind: str) -> list[int | float]:
    amount = read_amount(text)
    if amount is None or amount.adjusted() > 300:
        return []
    if kind == "number":
        return [float(amount)]
    return [int(amount)] if amount == int(amount) else []


def _date(text: str, description: str) -> list[Reading]:
    named = [order for order, words in _ORDERS.items() if re.search(words, description.lower())]
    dates = read_dates(text, *named[:1])
    if not named and dates[:1] != (other := read_dates(text, "month")[:1]):
        warning = f"{text!r:.60} was read day first, as {dates[0]}, but could be {other[0]}."
        return [Reading(dates[0].isoformat(), warning)]
    return [Reading(day.isoformat()) for day in dates[:1]]


def _time(text: str) -> list[str]:
    found = _TIME.findall(text.lower())
    with suppress(ValueError):
        [(hour, minute, second, half, zone)] = found
        hour = int(hour) % 12 + 12 * (half == "p") if half and int(hour) <= 12 else int(hour)
        return [time(hour, int(minute or 0), int(second or 0)).isoformat() + zone.upper()]
    return []
