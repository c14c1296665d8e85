"""The wording of the plain question that asks for one field."""

import re

from vic_graph.answers.schemas import SchemaField
from vic_graph.answers.schemas.shapes import Schema, variants
from vic_graph.small import short_answers, things

BRIEF = "Give a brief answer."
YES_OR_NO = "Answer yes or no."

_STRICTER = {
    "boolean": "Answer with one word: yes or no.",
    "number": "Answer with one number only, in digits.",
    "integer": "Answer with one whole number only, in digits.",
    "date": "Answer with the date only: its day, month and year.",
    "date-time": "Answer with the date and the time only.",
    "time": "Answer with the time only, as HH:MM.",
    "array": "Answer with the items only, separated by commas.",
    "object": "Answer with name: value pairs only, separated by commas.",
}
_LIMITS = {
    "minimum": "It is at least {}.",
    "maximum": "It is at most {}.",
    "exclusiveMinimum": "It is more than {}.",
    "exclusiveMaximum": "It is less than {}.",
    "minLength": "It has at least {} characters.",
    "maxLength": "It has at most {} characters.",
    "minItems": "There are at least {}.",
    "maxItems": "There are at most {}.",
    "pattern": "It matches {}",
}


def what_is(field: SchemaField, entry: str) -> str:
    """`entry` names the entry of a list that the field is part of, if any."""
    kind = field.schema.get("type")
    about = f"For the {entry}: " if entry else ""
    if _is_question(field.description):
        return about + field.description
    if kind == "boolean":
        return about + _yes_or_no_question(field)
    return f"What {'are' if kind in ('array', 'object') else 'is'} the {described(field, entry)}?"


def how_many(field: SchemaField, entry: str) -> str:
    return f"How many entries are there in the {described(field, entry)}?"


def is_it_shown(field: SchemaField, entry: str) -> str:
    return things.is_it_shown(f"the {described(field, entry)}")


def entry_name(number: int, field: SchemaField, entry: str) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')} entry in the {_name(field, entry)}"


def described(field: SchemaField, entry: str) -> str:
    return _described(_name(field, entry), field)


def _name(field: SchemaField, entry: str) -> str:
    return " of the ".join(filter(None, (field.label, entry))) or "value"


def _is_question(description: str) -> bool:
    return bool(re.search(r"\?(?: |$)|？", description))


def _described(name: str, field: SchemaField) -> str:
    """The name, with a description that says more than it does."""
    description = field.description.removesuffix(".")
    fuller = re.fullmatch(r"[Tt]he ([^.,:;(?]+)", description)
    if fuller and name == field.label and re.search(rf"(?i)\b{re.escape(name)}\b", fuller[1]):
        return fuller[1]
    says_more = description.lower().removeprefix("the ") not in ("", field.label.lower())
    return f"{name} ({description})" if says_more and not _is_question(description) else name


def _yes_or_no_question(field: SchemaField) -> str:
    if claim := re.fullmatch(r"(?i)(?:whether|true (?:if|when)) (.+?)\.?", field.description):
        return f"Is it true that {claim[1]}?"
    verb, _, rest = field.label.partition(" ")
    if rest and (start := {"is": "Is it", "has": "Does it have"}.get(verb)):
        return f"{start} {_described(rest, field)}?"
    return f"Is this true of the picture: {_described(field.label, field)}?"


def instruction(shape: Schema) -> str:
    kind = shape.get("type")
    if letters := short_answers.lettered(shape.get("enum", [])):
        options = "".join(f"{letter}. {option}\n" for letter, option in letters.items())
        return f"{options}Answer with the letter."
    if kind == "object":
        return _STRICTER[kind]
    return YES_OR_NO if kind == "boolean" else _options(shape) + BRIEF


def stricter(shape: Schema) -> str:
    shape = variants(shape)[0]
    if "enum" in shape:
        return f"{_options(shape)}Answer with exactly one of the options."
    kind = shape.get("format") or shape.get("type", "")
    only = _STRICTER.get(kind, "Answer with the exact words only.")
    limits = [words.format(shape[key]) for key, words in _LIMITS.items() if key in shape]
    return _options(shape) + " ".join([only, *limits])


def _options(shape: Schema) -> str:
    options = shape.get("items", shape).get("enum")
    return f"Options: {', '.join(map(str, options))}\n" if options else ""
