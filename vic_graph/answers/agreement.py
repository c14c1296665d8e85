"""Rating an answer by whether independent looks give it too."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look, Question, look_at
from vic_graph.answers.comparing import may_be_reworded, same_value
from vic_graph.answers.merging import matches, stated
from vic_graph.models import Reply
from vic_graph.prompts import standard
from vic_graph.prompts.composing import numbered, paragraphs
from vic_graph.runtime import Calls, InThread
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.views.cropping import with_margin

_LONG_ANSWER_WORDS = 6
_VERDICT = re.compile(r"(?im)^\W*(?:(\d)\W+)?same(?:\W*$|\**(?: [-–—(]|:)(?!.*\bdiffer))")


def independent_look(
    question: Question, builder: RequestBuilder, context: str, *, reframed: bool
) -> Calls[Look]:
    """A look that knows no plan, finding or answer.

    A model that does not sample repeats itself, so the words differ, and for one look the pixels.
    """
    if reframed:
        pictures = yield InThread(lambda: [*map(with_margin, builder.pictures)])
        builder = replace(builder, pictures=pictures, as_tiles=False)
    as_json = question.schema and builder.model.profile.writes_json
    brief = "" if as_json else standard.SHORT_ANSWER
    return (yield from look_at(question, builder, lambda text: [context, text, brief]))


def rate_by_agreement(
    answer: Answer, looks: Sequence[Look], question: Question, builder: RequestBuilder
) -> Calls[tuple[Answer, list[Reply]]]:
    """Each part gets the share of all looks, its own included, that gave it."""
    # A look that failed or was cut off agrees with nothing, not even with a field that is None.
    others = [
        {path: part for path, part in look.answer.walk() if not _is_void(part, look)}
        for look in looks
        if look.answer
    ]
    if question.schema is None:
        replied = [answer.value, *(other[None].value for other in others if other)]
        own, *texts = (stated(text, reasoned=builder.node == "cot") for text in replied)
        agreeing, replies = yield from _count_agreeing(own, texts, question.text, builder)
        return _with_share(answer, agreeing, len(looks)), replies

    def rated(path: str | None, part: Answer) -> Answer:
        agreeing = sum(matches(part, other.get(path)) for other in others)
        return part if part.fields else _with_share(part, agreeing, len(looks))

    return answer.map(rated), []


def _is_void(part: Answer, look: Look) -> bool:
    is_invented = "cut_off" in part.doubts or "repaired" in part.doubts
    return is_invented or (bool(look.problem) and part.value is None)


def _count_agreeing(
    own: str, others: Sequence[str], question: str, builder: RequestBuilder
) -> Calls[tuple[int, list[Reply]]]:
    """Rules decide, except whether a sentence says the same as another answer."""
    differing = [text for text in others if not same_value(own, text)]
    agreeing = len(others) - len(differing)
    unclear = [text for text in differing if may_be_reworded(own, text)]
    is_long = any(len(text.split()) >= _LONG_ANSWER_WORDS for text in (own, *unclear))
    is_within = any(text.strip(".").casefold() in own.casefold() for text in unclear)
    if builder.small or not (unclear and (is_long or is_within)):
        return agreeing, []
    question, own, *unclear = (json.dumps(t, ensure_ascii=False) for t in (question, own, *unclear))
    reply = yield builder.text_only(
        paragraphs(standard.COMPARE, f"Question: {question}", f"Answer: {own}", numbered(unclear))
    )
    same = {int(number or 1) for number in _VERDICT.findall("" if reply.failure else reply.text)}
    return agreeing + len(same.intersection(range(1, len(unclear) + 1))), [reply]


def _with_share(part: Answer, agreeing: int, looks: int) -> Answer:
    share = round((1 + agreeing) / (1 + looks), 4)
    return part.without("unrated").doubted({"looks_disagree": share})
