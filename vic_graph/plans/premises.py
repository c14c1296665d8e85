"""Reading what a question takes for granted out of a planner's reply."""

import json
import re
from itertools import takewhile
from typing import Any, NamedTuple

from vic_graph.plans.lists import unmarked
from vic_graph.plans.reading import first_json

MAX_PREMISES = 4
_LONGEST_REPLY = 20_000

# Not "Assumptions", under which planners write asides such as "the image is upright".
_TITLE = r"(?:(?:key|implicit|the) )?(?:pr[eéä]mis+[ae]|presupposition|前提)[sn]?"
_HEADING = re.compile(
    rf"[*_`]*{_TITLE}(?: \d| ?\([^()]{{0,60}}\)| (?:to|taken|of|in) [\w ]{{1,30}})?"
    r"[*_` ]*(?:[:：–—]|- |$)[*_`]*(?P<rest>.*)",
    re.IGNORECASE,
)
_PLAN_HEADING = re.compile(r"(?:plan|steps)\b|.*[:：]$", re.IGNORECASE)
_MARKER = re.compile(r"[ *#]*(\d{1,2})[.)]|( *(?:[-*+–] |[•·]))")
_NONE = re.compile(
    r"\W*(?:(?:none|nothing|n/a|null|keine|aucune?|ningun[ao]|nenhuma?|nessuna?|geen|нет|无|没有"
    r"|なし|없음)(?: ?[^\w\s].*| (?:is|are|identified|needed|found|taken|assumed|to|beyond)\b.*)?"
    rf"|(?:there are )?no (?:\w+ )?{_TITLE}\b.*|the question (?:assumes|takes) nothing.*)?",
    re.IGNORECASE,
)
_FIELDS = re.compile(r"[\[(]fields?: ?([^\[\]()]*)[\])]", re.IGNORECASE)
_SENTENCE = re.compile(
    r"^(?:P\d\W+)?(?:there (?:is|are) |the (?:image|picture|photo) (?:shows|contains) )?",
    re.IGNORECASE,
)
_ARTICLE = re.compile(r"^(?:an?|the|some|any) ", re.IGNORECASE)
_IS_THERE = re.compile(r"(?:is|are) there (.+?)(?: in (?:the|this) (?:image|picture))?\?", re.I)
_DEFINITE = r"\b(?:the|this|that|these|those|whose|my|your|his|her|its|our|their) "
_ASKS_IF_THERE = re.compile(
    r"\W*(?:(?:is|are) there|(?:can|do) you see|(?:is|are) .*\b(?:visible|present|shown))\b", re.I
)
_PRONOUN = re.compile(r"\b(?:its?|they|them|their|he|him|his|she|her|that|those|one)\b", re.I)
_IN_EVERY_IMAGE = re.compile(
    r"(?:\w+ )?(?:image|picture|photo|photograph|screenshot|scene|background|foreground|weather"
    r"|colou?r|subject|object|thing|answer|option|question|camera|text|document|page|statement"
    r"|number of .*)s?",
    re.IGNORECASE,
)


class Named(NamedTuple):
    text: str
    fields: list[str]
    """The fields of a typed answer that the planner said depend on it."""


def split_premises(reply: str) -> tuple[list[Named] | None, str]:
    """The premises, or None if the reply does not mention any, and the rest of the reply."""
    reply = reply[:_LONGEST_REPLY]
    items, rest = _from_lines(reply)
    if items is None:
        items, rest = _from_json(reply)
    if items is None:
        return None, reply
    named = {each.text.casefold(): each for each in map(_named, items)}
    return [each for each in named.values() if not _NONE.fullmatch(each.text)], rest


def read_premises(reply: str) -> list[Named] | None:
    """For a reply that holds nothing else, where a list or a "none" needs no heading."""
    premises, _ = split_premises(reply)
    if premises is not None:
        return premises
    if isinstance(listed := first_json(reply), list):
        return split_premises(json.dumps({"premises": listed}))[0]
    first_line = reply.strip().partition("\n")[0]
    is_list = _MARKER.match(first_line) or _NONE.fullmatch(first_line)
    return split_premises(f"Premises:\n{reply}")[0] if is_list else None


def without_instructions(question: str) -> str:
    """Up to the first question mark, or else the first sentence.

    Shown "Answer in one word" too, a very small model answers the question and names nothing.
    """
    first = re.match(r"[^?]*\?|.*?(?:[.!](?=\s)|$)", question, re.MULTILINE)
    return first[0] if first else question


def read_small_premise(reply: str, question: str, conversation: str) -> list[Named]:
    """A very small model names a thing for any question, by asking "Is there a dog?".

    It is a premise only where the question speaks of it as known: "the dog", or else "it".
    """
    if _ASKS_IF_THERE.match(question) or not (asked := _IS_THERE.match(reply)):
        return []
    named = _named(asked[1])
    thing = without_article(named.text)
    mention = rf"{re.escape(thing.removesuffix('s'))}(?:e?s)?\b"
    if re.search(rf"\b{mention}", question, re.IGNORECASE):
        is_known = re.search(rf"{_DEFINITE}(?:[\w'’-]+ )?\W?{mention}", question, re.IGNORECASE)
    else:
        is_known = _PRONOUN.search(question) and re.search(rf"\b{mention}", conversation, re.I)
    return [named] if thing and is_known and not _IN_EVERY_IMAGE.fullmatch(thing) else []


def without_article(text: str) -> str:
    return _ARTICLE.sub("", text)


def _named(item: str) -> Named:
    names = (name for listed in _FIELDS.findall(item) for name in re.split("[,;]", listed))
    fields = [*filter(None, (name.strip(" `'\"") for name in names))]
    text = _SENTENCE.sub("", unmarked(_FIELDS.sub("", item)).strip("*_ ")).rstrip(" .。;")
    return Named(_ARTICLE.sub(lambda article: article[0].lower(), text), fields)


def _from_lines(reply: str) -> tuple[list[str] | None, str]:
    lines, kept = reply.splitlines(), []
    items: list[str] | None = None
    position = 0
    while position < len(lines):
        heading = _HEADING.fullmatch(unmarked(lines[position]))
        position += 1
        if not heading:
            kept.append(lines[position - 1])
        elif inline := heading["rest"].strip():
            items = [*(items or []), *re.split(r"[;；](?![^\[(]{0,200}[\])])", inline)]
        else:
            listed = _list_at(lines[position:])
            position += len(listed)
            items = [*(items or []), *filter(str.strip, listed)]
    return items, "\n".join(kept)


def _list_at(lines: list[str]) -> list[str]:
    """The leading lines that make one list: bullets, rising numbers or a paragraph."""
    latest, kind, after_gap = 0, "", False

    def belongs(line: str) -> bool:
        nonlocal latest, kind, after_gap
        if not line.strip():
            after_gap = bool(kind)
            return True
        marker = _MARKER.match(line)
        own = "plain" if not marker else "number" if marker[1] else "bullet"
        if own != (kind := kind or own) or _PLAN_HEADING.match(unmarked(line)):
            return False
        if marker and marker[1]:
            return latest < (latest := int(marker[1]))
        return not after_gap

    return list(takewhile(belongs, lines))


def _from_json(reply: str) -> tuple[list[str] | None, str]:
    value = first_json(reply)
    for key in value if isinstance(value, dict) else ():
        if re.fullmatch(_TITLE, key, re.IGNORECASE):
            listed = value.pop(key) or []
            items = listed if isinstance(listed, list) else str(listed).split(";")
            return [*map(_json_item, items)], json.dumps(value)
    return None, reply


def _json_item(item: Any) -> str:
    if not isinstance(item, dict):
        return str(item)
    texts = [text for key, text in item.items() if isinstance(text, str) and key != "id"]
    return f"{texts[0] if texts else ''} [fields: {str(item.get('fields', '')).strip('[]')}]"
