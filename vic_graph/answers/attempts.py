"""One attempt at an answer: as text, as JSON, or field by field."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from vic_graph.answers.confidence import from_tokens
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, ask_fields, with_values
from vic_graph.answers.spans import answer_span
from vic_graph.models import Reply
from vic_graph.prompts import standard
from vic_graph.runtime import Calls, Parallel
from vic_graph.runtime.requests import RequestBuilder

Wording = Callable[[str], Sequence[str]]
"""From a question to the paragraphs of the request that asks it."""


@dataclass
class Attempt:
    replies: list[Reply]
    answer: Any = None
    """The object, or the part of the text that answers. None if the attempt failed."""
    text: str = ""
    confidence: float | None = None
    field_confidences: dict[str, float | None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failure: str | None = None
    unreadable: dict[str, str] = field(default_factory=dict)
    """Why a field has no value, by its path. Another look may yet give it one."""


def as_text(builder: RequestBuilder, parts: Sequence[str], *, reasoned: bool) -> Calls[Attempt]:
    reply = yield builder.looking(*parts)
    if reply.failure:
        return Attempt([reply], failure=reply.failure)
    start, end = span = answer_span(reply.text, reasoned=reasoned)
    return Attempt([reply], reply.text[start:end], reply.text, from_tokens(reply, span))


def as_json(
    builder: RequestBuilder, parts: Sequence[str], schema: ResponseSchema
) -> Calls[Attempt]:
    """Ask for all the fields at once. An invalid reply gets one repair."""
    request = builder.looking(*parts, schema=schema.for_provider)
    replies: list[Reply] = []
    warnings: list[str] = []
    while True:
        reply = yield request
        replies.append(reply)
        if reply.failure and not reply.cut_off:
            return Attempt(replies, failure=reply.failure)
        try:
            value = schema.read(reply.text)
        except InvalidReply as error:
            reason = "It was cut off at the token limit." if reply.cut_off else str(error)
            if len(replies) > 1:
                return Attempt(replies, failure=f"gave no valid object in two tries ({reason})")
            warnings.append(f"The first reply was not a valid object, and was repaired. {reason}")
            request = builder.continuing(request, reply, standard.REPAIR.format(reason=reason))
            continue
        spans, whole = schema.field_spans(reply.text), (0, len(reply.text))
        rated = {f.path: from_tokens(reply, spans.get(f.path, whole)) for f in schema.fields}
        return Attempt(replies, value, json_text(value), lowest(rated.values()), rated, warnings)


def field_by_field(
    builder: RequestBuilder, wording: Wording, schema: ResponseSchema
) -> Calls[Attempt]:
    """For a model that cannot write JSON: a plain question for each field, all on one opening."""
    questionnaire = ask_fields(schema)
    replies: list[Reply] = []
    scores: dict[str, list[float | None]] = {each.path: [] for each in schema.fields}
    texts: Any = None
    while True:
        try:
            questions = questionnaire.send(texts)
        except StopIteration as end:
            outcome = end.value
            break
        answers = yield Parallel([builder.looking(*wording(each.text)) for each in questions])
        replies += answers
        texts = ["" if reply.failure else reply.text for reply in answers]
        for question, reply in zip(questions, answers, strict=True):
            scores[question.path].append(from_tokens(reply, answer_span(reply.text)))
    value = with_values({}, outcome.values)
    rated = {path: lowest(found) if found else 1.0 for path, found in scores.items()}
    attempt = Attempt(replies, value, json_text(value), lowest(rated.values()), rated)
    return replace(attempt, warnings=outcome.warnings, unreadable=outcome.unreadable)


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def lowest(confidences: Any) -> float | None:
    """An object is as sure as its least sure field."""
    found: list[Any] = list(confidences)
    return None if None in found else min(found, default=None)
