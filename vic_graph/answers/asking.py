"""Asking for an object as JSON, with one repair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from vic_graph.answers.answer import Answer
from vic_graph.answers.merging import mark_repairs
from vic_graph.answers.reading import read_object
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed, question_with_fields
from vic_graph.models import Reply
from vic_graph.prompts import standard
from vic_graph.runtime import Calls
from vic_graph.runtime.requests import RequestBuilder

Wording = Callable[[str], Sequence[str]]
"""From a question to the paragraphs of the request that asks it."""


@dataclass(frozen=True)
class Question:
    text: str
    schema: ResponseSchema
    paths: Sequence[str] = ()
    """The fields to ask for, if not all."""
    validate: Callable[[Answer], object] = bool
    """Raises `InvalidReply` for an object that is worth a repair."""


@dataclass
class Look:
    answer: Answer | None
    """Not yet validated. None if the model refused, or gave no reply."""
    replies: list[Reply]
    warnings: list[str] = field(default_factory=list)
    problem: InvalidReply | None = None
    is_partial: bool = False
    """Whether the problem is only that some fields, asked one by one, could not be read."""
    was_repaired: bool = False


FillObject = Callable[[Question, RequestBuilder, Wording], Calls[Look]]


def as_json(question: Question, builder: RequestBuilder, wording: Wording) -> Calls[Look]:
    """All the fields at once. An invalid reply gets one repair."""
    schema, asked = question.schema, question.schema.only(question.paths)
    # A provider caches its schema ahead of the images, so every look sends it the same one.
    sent = schema if builder.model.takes_schema(schema.for_provider) else asked
    parts = wording(question_with_fields(question.text, asked))
    request = builder.looking(*parts, schema=sent.for_provider)
    first = _checked((yield request), question)
    if not (first.answer and first.problem):
        return first
    repair = standard.REPAIR.format(reason=first.problem)
    reply = yield builder.continuing(request, first.replies[0], repair)
    second = _checked(reply, question)
    replies = [*first.replies, reply]
    if second.answer:
        cut = first.replies[0].cut_off
        second.answer = mark_repairs(first.answer, second.answer, was_too_long=cut)
    if second.answer and not second.problem:
        warning = f"The first reply was not a valid object, and was repaired. {first.problem}"
        warnings = [*first.warnings, *second.warnings, warning]
        return Look(second.answer, replies, warnings, was_repaired=True)
    # A repair that broke the form as well must not lose an object that a person could mend.
    is_worse = isinstance(first.problem, RuleFailed) and not isinstance(second.problem, RuleFailed)
    kept = first if is_worse or not second.answer else second
    return Look(kept.answer, replies, problem=kept.problem, was_repaired=True)


def _checked(reply: Reply, question: Question) -> Look:
    if reply.failure and not reply.cut_off:
        return Look(None, [reply])
    answer, found = read_object(reply, question.schema)
    look = Look(answer, [reply], [*reply.warnings])
    if found.has_rival:
        look.warnings.append("The reply held more than one answer, and only the last was kept.")
    try:
        if found.problem:
            raise InvalidReply(found.problem)
        question.validate(answer)
    except InvalidReply as error:
        look.problem = (
            InvalidReply("It was cut off at the token limit.") if reply.cut_off else error
        )
    return look
