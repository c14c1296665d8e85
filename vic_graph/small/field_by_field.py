"""Filling a schema with short plain questions, for a model that cannot write JSON."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look, Question, Wording
from vic_graph.answers.reading import read_text
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, SchemaField
from vic_graph.answers.schemas.fields import fields_of, with_values
from vic_graph.answers.schemas.shapes import Schema, variants, without_null
from vic_graph.answers.schemas.validation import problems, validator_for, with_defaults
from vic_graph.models import Reply
from vic_graph.prompts.standard import FIELDS_QUESTION
from vic_graph.runtime import Calls, Parallel, Request
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.small import field_questions as wording
from vic_graph.small.short_answers import bare, field_readings, says_not_shown
from vic_graph.small.things import seen_in

MAX_ITEMS = 20
MAX_ITEMS_IN_ALL = 100

_COUNT: Schema = {"type": "integer", "minimum": 0}
_READS_TWO_WAYS = 0.5
_NO_VALUE = Answer(None, {"low_probability": 0})


@dataclass(frozen=True)
class _Unreadable:
    reason: str


@dataclass(frozen=True)
class _Place:
    """Where a value goes: its path, and the entry of a list that it is part of, in words."""

    path: str
    entry: str = ""


def field_by_field(question: Question, builder: RequestBuilder, worded: Wording) -> Calls[Look]:
    schema = question.schema
    context = "" if question.text == FIELDS_QUESTION else f"{question.text}\n"
    asker = _FieldAsker(
        schema, lambda path, text: builder.about(path).looking(*worded(context + text))
    )
    answer = yield from asker.ask(schema.only(question.paths).fields)
    reasons = " ".join(f"{path}: {reason}" for path, reason in asker.unreadable.items())
    problem = InvalidReply(reasons) if reasons else None
    return Look(answer, asker.replies, asker.warnings, problem, is_partial=bool(reasons))


class _FieldAsker:
    """Asks for all the fields side by side, so that their calls share a batch and an image."""

    def __init__(self, schema: ResponseSchema, request: Callable[[str, str], Request]) -> None:
        self._schema, self._request = schema, request
        self._items_left = MAX_ITEMS_IN_ALL
        self._replies: list[tuple[str, Reply]] = []
        self.warnings: list[str] = []
        self.unreadable: dict[str, str] = {}
        """Why a field that must have a value has none, by its path."""

    @property
    def replies(self) -> list[Reply]:
        """By path, and not in the order that they happened to arrive."""
        return [reply for _, reply in sorted(self._replies, key=lambda pair: pair[0])]

    def ask(self, fields: Sequence[SchemaField]) -> Calls[Answer]:
        """The schema's object, with these of its fields filled."""
        parts, self.unreadable = yield from self._fields(fields, None)
        return _object({**Answer.of({}, self._schema.shape).fields, **parts}, parts)

    def _fields(
        self, fields: Sequence[SchemaField], entry: _Place | None
    ) -> Calls[tuple[dict[str, Answer], dict[str, str]]]:
        places = [
            _Place(f"{entry.path}.{each.path}", entry.entry) if entry else _Place(each.path)
            for each in fields
        ]
        results = yield Parallel([*map(self._field, fields, places)])
        by_path = {each.path: result for each, result in zip(fields, results, strict=True)}
        reasons = {p: r.reason for p, r in by_path.items() if isinstance(r, _Unreadable)}
        parts = by_path | dict.fromkeys(reasons, _NO_VALUE)
        # An optional object goes as a whole when a field that it needs is missing. Inner first.
        pairs = sorted(zip(fields, places, strict=True), key=lambda pair: -len(pair[0].omissible))
        for each, place in pairs:
            if not each.optional or parts[each.path].value is not None:
                continue
            parent = each.omissible[-1]
            group = [each.path]
            if parent != each.path:
                group = [other.path for other in fields if parent in other.omissible]
            if any(path in reasons or parts[path].value is not None for path in group):
                cause = reasons.get(each.path, "The picture does not show it.")
                self._warn(place, f"{cause} So {parent} is left empty.")
                parts |= dict.fromkeys(group, _NO_VALUE)
                reasons = {path: why for path, why in reasons.items() if path not in group}
        return parts, reasons

    def _field(self, field: SchemaField, place: _Place) -> Calls[Answer | _Unreadable]:
        shape = field.schema
        if shape.get("type") == "null":
            return Answer(None)
        if len(shape.get("enum", ())) == 1 and not field.optional:
            return Answer(shape["enum"][0])
        item = without_null(shape.get("items", {}))
        if not all(map(_can_be_asked, variants(shape))) or not _can_be_asked(item, alone=True):
            return _Unreadable("A recursive type or a choice of objects cannot be asked for.")
        is_counted = item.get("type") in ("object", "array")
        asked = replace(field, schema=_COUNT) if is_counted else field
        question = (wording.how_many if is_counted else wording.what_is)(field, place.entry)

        texts = [f"{question}\n{wording.instruction(asked.schema)}"]
        texts += [wording.is_it_shown(field, place.entry)] if field.optional else []
        reply, *shown = yield from self._call(place, *texts)
        checks = [*map(seen_in, shown)]
        presence = [check.doubts for check in checks]
        if any(check.is_there is False for check in checks):
            return Answer(None).doubted(*presence, read_text(reply).doubts)
        result = self._read(reply, asked, question, place)
        if isinstance(result, Answer) and not (place.entry or is_counted):
            refusal = self._schema.field_problem(field.path, result.value)
            result = _Unreadable(refusal) if refusal else result
        if isinstance(result, _Unreadable) and field.optional and says_not_shown(bare(reply.text)):
            return Answer(None).doubted(*presence, read_text(reply).doubts)
        if isinstance(result, _Unreadable) and field.path not in field.omissible:
            (reply,) = yield from self._call(place, f"{question}\n{wording.stricter(asked.schema)}")
            result = self._read(reply, asked, question, place)
            result = result.doubted({"repaired": 0}) if isinstance(result, Answer) else result
        if is_counted and isinstance(result, Answer):
            result = yield from self._entries(field, place, result)
        return result.doubted(*presence) if isinstance(result, Answer) else result

    def _entries(
        self, field: SchemaField, place: _Place, counted: Answer
    ) -> Calls[Answer | _Unreadable]:
        shape, item, said = field.schema, without_null(field.schema["items"]), counted.value
        least = shape.get("minItems", 0)
        count = min(max(min(said, MAX_ITEMS), least), shape.get("maxItems", said + least))
        count = min(count, self._items_left)
        self._items_left -= count
        if count != said:
            self._warn(place, f"The model counted {said} entries, and {count} were read.")
            counted = counted.doubted({"cut_off" if count < said else "repaired": 0})
        is_object = bool(item.get("properties"))
        fields = list(fields_of(item)) if is_object else [SchemaField("entry", "", "", item)]
        places = [
            _Place(f"{place.path}.{index}", wording.entry_name(index + 1, field, place.entry))
            for index in range(count)
        ]
        results = yield Parallel([self._fields(fields, entry) for entry in places])
        items = []
        for number, (parts, reasons) in enumerate(results, 1):
            for path, reason in reasons.items():
                return _Unreadable(f"Entry {number}, {path}: {reason}")
            items.append(_object(parts, parts) if is_object else parts["entry"])
        answer = replace(counted, value=[item.value for item in items], items=items)
        problem = _problem(answer.value, field)
        return _Unreadable(problem) if problem else answer

    def _call(self, place: _Place, *texts: str) -> Calls[list[Reply]]:
        replies = yield Parallel([self._request(place.path, text) for text in texts])
        self._replies += [(place.path, reply) for reply in replies]
        for warning in dict.fromkeys(text for reply in replies for text in reply.warnings):
            self._warn(place, warning)
        return [reply._replace(text="") if reply.failure else reply for reply in replies]

    def _read(
        self, reply: Reply, field: SchemaField, question: str, place: _Place
    ) -> Answer | _Unreadable:
        text, problem = reply.text, ""
        counts = field.schema.get("type") == "integer" and re.search(
            r"(?i)how many|\bnumber of\b|\bcount\b", question
        )
        if counts and re.match(r"(?i)(?:none|no)$|there (?:is|are) no(?:ne)?\b", bare(text)):
            text = "0"
        for value, warning in field_readings(text, field):
            if problem := _problem(value, field):
                continue
            doubts = seen_in(reply).doubts if isinstance(value, bool) else read_text(reply).doubts
            if warning:
                self._warn(place, warning)
                doubts = Answer(value, doubts).doubted({"low_probability": _READS_TWO_WAYS}).doubts
            return Answer.of(value, field.schema).doubted_throughout(doubts)
        return _Unreadable(f"The reply {text.strip()[:80]!r} does not fit. {problem}".strip())

    def _warn(self, place: _Place, warning: str) -> None:
        self.warnings.append(f"{place.path}: {warning}")


def _object(fields: dict[str, Answer], filled: dict[str, Answer]) -> Answer:
    return Answer(
        with_values({}, {path: part.value for path, part in filled.items()}), fields=fields
    )


def _can_be_asked(shape: Schema, *, alone: bool = False) -> bool:
    if "anyOf" in shape:
        return all(map(_can_be_asked, variants(shape)))
    return "$ref" not in shape and (alone or not shape.get("properties"))


def _problem(value: Any, field: SchemaField) -> str:
    if "$ref" in str(field.schema):
        return ""  # Its definitions are elsewhere, so it is checked with the whole object.
    value = with_defaults(value, field.schema, field.schema, fill=False)
    return problems(validator_for(field.schema), value)
