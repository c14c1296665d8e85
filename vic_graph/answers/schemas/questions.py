"""Filling a schema with short plain questions, for a model that cannot write JSON."""

import re
from collections.abc import Collection, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from vic_graph.answers.schemas import short_answers
from vic_graph.answers.schemas.fields import SchemaField, fields_of, with_values
from vic_graph.answers.schemas.response import ResponseSchema
from vic_graph.answers.schemas.shapes import Schema, variants, without_null
from vic_graph.answers.schemas.short_answers import Reading, bare, says_not_shown, yes_or_no
from vic_graph.answers.schemas.validation import problems, validator_for, with_defaults

BRIEF = "Give a brief answer."
YES_OR_NO = "Answer yes or no."
MAX_ITEMS = 20
MAX_ITEMS_IN_ALL = 100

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


class FieldQuestion(NamedTuple):
    path: str
    """The field that it serves. Questions about a list's items have the list's path."""
    text: str
    asks_if_shown: bool = False
    """Whether it only asks if the picture shows the field."""


class FieldAnswers(NamedTuple):
    values: dict[str, Any]
    """Plain JSON by path, for each field that is not unreadable. None means "not shown"."""
    warnings: list[str]
    unreadable: dict[str, str]
    """The reason, by path."""


T = TypeVar("T")
Rounds = Generator[list[FieldQuestion], Sequence[str], T]


def ask_fields(
    schema: ResponseSchema, paths: Collection[str] | None = None
) -> Rounds[FieldAnswers]:
    """Yield rounds of independent questions, be sent their replies, and return the values.

    `schema.validate(with_values({}, answers.values))` is then the object.
    """
    asker = _Asker(schema)
    values, unreadable = yield from asker.fields(schema.fields, paths)
    return FieldAnswers(values, asker.warnings, unreadable)


@dataclass
class _Unreadable:
    reason: str


class _Item(NamedTuple):
    """An entry of a list, whose fields are being asked."""

    path: str
    name: str


class _Asker:
    def __init__(self, schema: ResponseSchema) -> None:
        self.schema = schema
        self.warnings: list[str] = []
        self.items_left = MAX_ITEMS_IN_ALL

    def fields(
        self, fields: list[SchemaField], paths: Collection[str] | None, item: _Item | None = None
    ) -> Rounds[tuple[dict[str, Any], dict[str, str]]]:
        asked = [field for field in fields if paths is None or field.path in paths]
        results = yield from _together([self.field(field, item) for field in asked])
        values = {field.path: result for field, result in zip(asked, results, strict=True)}
        # An optional object goes as a whole when a field that it needs is missing. Inner first.
        for field in sorted(asked, key=lambda field: -len(field.omissible)):
            result = values[field.path]
            if not field.optional or (result is not None and not isinstance(result, _Unreadable)):
                continue
            parent = field.omissible[-1]
            group = [other.path for other in fields if parent in other.omissible]
            if not all(path in values for path in group):
                values[field.path] = result or _Unreadable("The picture does not show it.")
            elif any(values[path] is not None for path in group):
                cause = result.reason if result else "The picture does not show it."
                self.warn(field, item, f"{cause} So {parent} is left empty.")
                values |= dict.fromkeys(group)
        unreadable = {p: v.reason for p, v in values.items() if isinstance(v, _Unreadable)}
        return {p: v for p, v in values.items() if p not in unreadable}, unreadable

    def field(self, field: SchemaField, item: _Item | None) -> Rounds[Any]:
        shape, path = field.schema, item.path if item else field.path
        name = f"{field.label} of the {item.name}" if item and field.label else field.label
        name = name or (item.name if item else "value")
        if shape.get("type") == "null":
            return None
        if len(shape.get("enum", ())) == 1 and not field.optional:
            return shape["enum"][0]
        entry = without_null(shape.get("items", {}))
        if not all(map(_can_be_asked, variants(shape))) or not _can_be_asked(entry, alone=True):
            return _Unreadable("A recursive type or a choice of objects cannot be asked for.")
        counted = entry.get("type") in ("object", "array")
        if counted:
            question = f"How many entries are there in the {_described(name, field)}?"
            asked = replace(field, schema={"type": "integer", "minimum": 0})
        else:
            question, asked = _question(field, name, item), field
        questions = [FieldQuestion(path, f"{question}\n{_instruction(asked.schema)}")]
        if field.optional:
            shown = f"Does the picture show the {_described(name, field)}?\n{YES_OR_NO}"
            questions.append(FieldQuestion(path, shown, asks_if_shown=True))
        reply, *is_shown = yield questions
        if is_shown and yes_or_no(is_shown[0]) is False:
            return None
        result = self.read(reply, asked, question, item, by_class=not counted)
        if isinstance(result, _Unreadable) and field.optional and says_not_shown(bare(reply)):
            return None
        if isinstance(result, _Unreadable) and field.path not in field.omissible:
            [reply] = yield [FieldQuestion(path, f"{question}\n{_stricter(asked.schema)}")]
            result = self.read(reply, asked, question, item, by_class=not counted)
        if counted and not isinstance(result, _Unreadable):
            return (yield from self.entries(field, item, name, result))
        return result

    def entries(self, field: SchemaField, item: _Item | None, name: str, said: int) -> Rounds[Any]:
        shape, entry = field.schema, without_null(field.schema["items"])
        least = shape.get("minItems", 0)
        count = min(max(min(said, MAX_ITEMS), least), shape.get("maxItems", said + least))
        count = min(count, self.items_left)
        self.items_left -= count
        if count != said:
            self.warn(field, item, f"The model counted {said} entries, and {count} were read.")
        whole = SchemaField("entry", "", "", entry)
        fields = list(fields_of(entry)) if entry.get("properties") else [whole]
        path = item.path if item else field.path
        results = yield from _together(
            [
                self.fields(fields, None, _Item(path, f"{_ordinal(number)} entry in the {name}"))
                for number in range(1, count + 1)
            ]
        )
        entries = []
        for number, (values, unreadable) in enumerate(results, 1):
            for inner, reason in unreadable.items():
                return _Unreadable(f"Entry {number}, {inner}: {reason}")
            entries.append(with_values({}, values) if entry.get("properties") else values["entry"])
        problem = self.problem(entries, field, by_class=item is None)
        return _Unreadable(problem) if problem else entries

    def read(
        self, reply: str, field: SchemaField, question: str, item: _Item | None, *, by_class: bool
    ) -> Any:
        counts = field.schema.get("type") == "integer" and re.search(
            r"(?i)how many|\bnumber of\b|\bcount\b", question
        )
        if counts and re.match(r"(?i)(?:none|no)$|there (?:is|are) no(?:ne)?\b", bare(reply)):
            reply = "0"
        problem = ""
        for value, warning in _readings(reply, field.schema, field):
            problem = self.problem(value, field, by_class=by_class and item is None)
            if not problem:
                if warning:
                    self.warn(field, item, warning)
                return value
        return _Unreadable(f"The reply {reply.strip()[:80]!r} does not fit. {problem}".strip())

    def problem(self, value: Any, field: SchemaField, *, by_class: bool) -> str:
        if "$ref" in str(field.schema):
            return ""  # Its definitions are elsewhere, so it is checked with the whole object.
        value = with_defaults(value, field.schema, field.schema, fill=False)
        return problems(validator_for(field.schema), value) or (
            self.schema.field_problem(field.path, value) if by_class else ""
        )

    def warn(self, field: SchemaField, item: _Item | None, warning: str) -> None:
        place = f"{field.path} of the {item.name}" if item else field.path
        self.warnings.append(f"{place}: {warning}")


def _together(askers: list[Rounds[T]]) -> Rounds[list[T]]:
    """Run them side by side, with each one's next questions in the same round."""
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(askers)))
    while True:
        waiting = {}
        for number, reply in replies.items():
            try:
                waiting[number] = askers[number].send(reply)
            except StopIteration as done:
                results[number] = done.value
        if not waiting:
            return [results[number] for number in range(len(askers))]
        questions = [question for asked in waiting.values() for question in asked]
        received = yield questions
        if len(received) != len(questions):
            raise ValueError(f"{len(questions)} questions got {len(received)} replies.")
        rest = iter(received)
        replies = {number: list(islice(rest, len(asked))) for number, asked in waiting.items()}


def _can_be_asked(shape: Schema, *, alone: bool = False) -> bool:
    if "anyOf" in shape:
        return all(map(_can_be_asked, variants(shape)))
    return "$ref" not in shape and (alone or not shape.get("properties"))


def _readings(reply: str, shape: Schema, field: SchemaField) -> Iterator[Reading]:
    yield from short_answers.readings(reply, shape, field.label, field.description)
    text = bare(reply, field.label)
    for choice in variants(shape):
        if (kind := choice.get("type")) not in ("array", "object") or not text:
            continue
        inner = choice.get("items" if kind == "array" else "additionalProperties")
        inner = inner if isinstance(inner, dict) else {}
        parts = short_answers.split_items(text.strip("{}"), inner)
        if says_not_shown(text):
            if field.optional:
                return
            parts = []
        pairs = [part.partition(":")[::2] if kind == "object" else ("", part) for part in parts]
        read = [
            next(short_answers.readings(part, inner, "", field.description), None)
            for _, part in pairs
        ]
        if len(found := [reading for reading in read if reading]) == len(pairs):
            values = [reading.value for reading in found]
            names = [bare(name) for name, _ in pairs]
            values = list(dict.fromkeys(values)) if choice.get("uniqueItems") else values
            value = values if kind == "array" else dict(zip(names, values, strict=True))
            yield Reading(value, " ".join(filter(None, (reading.warning for reading in found))))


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


def _question(field: SchemaField, name: str, item: _Item | None) -> str:
    kind = field.schema.get("type")
    about = f"For the {item.name}: " if item else ""
    if _is_question(field.description):
        return about + field.description
    if kind == "boolean":
        return about + _yes_or_no_question(field)
    return f"What {'are' if kind in ('array', 'object') else 'is'} the {_described(name, field)}?"


def _yes_or_no_question(field: SchemaField) -> str:
    if claim := re.fullmatch(r"(?i)(?:whether|true (?:if|when)) (.+?)\.?", field.description):
        return f"Is it true that {claim[1]}?"
    verb, _, rest = field.label.partition(" ")
    if rest and (opening := {"is": "Is it", "has": "Does it have"}.get(verb)):
        return f"{opening} {_described(rest, field)}?"
    return f"Is this true of the picture: {_described(field.label, field)}?"


def _instruction(shape: Schema) -> str:
    kind = shape.get("type")
    if letters := short_answers.lettered(shape.get("enum", [])):
        options = "".join(f"{letter}. {option}\n" for letter, option in letters.items())
        return f"{options}Answer with the letter."
    if kind == "object":
        return _STRICTER[kind]
    return YES_OR_NO if kind == "boolean" else _options(shape) + BRIEF


def _stricter(shape: Schema) -> str:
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


def _ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
