"""Making an `Answer` from a reply, with the probability of its own tokens."""

import math
import re
from bisect import bisect_left, bisect_right
from itertools import accumulate
from statistics import fmean

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.schemas.fields import keys_of, path_of
from vic_graph.answers.schemas.replies import FoundObject, find_object
from vic_graph.answers.schemas.shapes import property_names
from vic_graph.models import Reply
from vic_graph.text.declining import cannot_tell
from vic_graph.text.json_reply import Span
from vic_graph.trace import Doubt

# Whether a full stop or bold type surrounds an answer says nothing about it.
_BEFORE, _AFTER = " \n*`", " \n*`.!。"
_ANSWER_LABEL = re.compile(r"(?i)[\s*#]*(?:final )?answer[ *]*:")
_BOXED = re.compile(r"\\boxed\{(.+)\}")
# A model that is certain that it cannot read something has given nothing to act on.
_UNREAD: dict[Doubt, float] = {"low_probability": 0}


def answer_span(text: str, *, reasoned: bool = False) -> Span:
    """All of a reply but for a label and bold type. Of a `reasoned` one, only its last line."""
    # A formula's closing marks may have a line of their own.
    start = text.rstrip(" \n$\\]").rfind("\n") + 1 if reasoned else 0
    if reasoned and (boxed := _BOXED.search(text, start)):
        return boxed.span(1)
    if label := _ANSWER_LABEL.match(text, start):
        start = label.end()
    return _trimmed(text, start, len(text))


def _trimmed(text: str, start: int, end: int) -> Span:
    inner = text[start:end].lstrip(_BEFORE)
    # A star with no fellow is part of the answer, as in the grade A*.
    after = _AFTER.replace("*", "") if text.count("*") == 1 else _AFTER
    return end - len(inner), end - len(inner) + len(inner.rstrip(after))


def read_text(reply: Reply, span: Span | None = None) -> Answer:
    """The whole text, rated on the span that answers, which by default is all of it."""
    start, end = _trimmed(reply.text, *(span or (0, len(reply.text))))
    answer, stated = (
        Answer(reply.text, TokenRatings(reply).doubts((start, end))),
        reply.text[start:end],
    )
    if cannot_tell(stated) or stated.lower() == "unknown":
        answer = answer.doubted(_UNREAD)
    return answer.doubted({"cut_off": 0}) if reply.cut_off else answer


def read_object(reply: Reply, schema: ResponseSchema) -> tuple[Answer, FoundObject]:
    """As much of an object as the reply holds, not yet validated, and what was wrong with it."""
    found, tokens = find_object(reply.text, schema.shape), TokenRatings(reply)
    named = property_names(schema.shape)

    def rated(path: str | None, part: Answer) -> Answer:
        if path is None or part.fields:
            return part
        keys = keys_of(path)
        # A field that is not written is rated where the object above it ends, or is null.
        above = [path_of(keys[:depth]) for depth in range(len(keys), -1, -1)]
        spans: list[Span] = next(filter(None, map(found.spans.get, above)), [])
        # A key that the schema does not name, as in a dict, was read from the picture too.
        key_doubts = (
            tokens.doubts(found.key_spans[place])
            for place, key in zip(above, reversed(keys), strict=False)
            if key not in named and place in found.key_spans
        )
        is_unread = isinstance(part.value, str) and cannot_tell(part.value)
        return part.doubted(tokens.doubts(*spans), *key_doubts, _UNREAD if is_unread else {})

    answer = Answer.of(schema.normalized(found.value), schema.shape).map(rated)
    if reply.cut_off or found.has_rival:
        answer = answer.doubted_throughout({"cut_off": 0})
    return answer, found


class TokenRatings:
    def __init__(self, reply: Reply) -> None:
        tokens = reply.tokens or []
        self._logprobs = [logprob for _, logprob in tokens]
        self._ends = list(accumulate(len(token) for token, _ in tokens))
        # The tokens spell the reply as it came, with any reasoning before it.
        self._offset = "".join(token for token, _ in tokens).rfind(reply.text)

    def doubts(self, *spans: Span) -> dict[Doubt, float]:
        """Halfway between the mean and the least log-probability of these spans of the text.

        The mean alone lets a date's easy tokens hide one doubtful digit, and the least alone ranks
        long answers by their wording.
        """
        if not self._logprobs:
            return {"unrated": 0}
        logprobs = [logprob for span in spans for logprob in self._inside(span)] or self._logprobs
        rated = math.exp(min(0, (fmean(logprobs) + min(logprobs)) / 2))
        return {"low_probability": round(rated, 4)}

    def _inside(self, span: Span) -> list[float]:
        if self._offset < 0:
            return []  # Markup was cut out of the middle, so every token has to count.
        start, end = (self._offset + edge for edge in span)
        return self._logprobs[bisect_right(self._ends, start) : bisect_left(self._ends, end) + 1]
