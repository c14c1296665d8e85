"""Making an `Answer` from a reply, rated by its tokens."""

from vic_graph.answers.answer import Answer
from vic_graph.answers.denials import cannot_tell
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.answers.schemas.fields import keys_of, path_of
from vic_graph.answers.schemas.replies import FoundObject, find_object
from vic_graph.answers.schemas.shapes import property_names
from vic_graph.answers.spans import Span, answer_span
from vic_graph.answers.tokens import TokenRatings
from vic_graph.models import Reply
from vic_graph.trace import Doubt

# Whether a full stop or bold type surrounds an answer says nothing about it.
_BEFORE, _AFTER = " \n*`", " \n*`.!。"
# A model that is certain that it cannot read something has given nothing to act on.
_UNREAD: dict[Doubt, float] = {"low_probability": 0}


def read_text(reply: Reply, span: Span | None = None) -> Answer:
    """The whole text, rated on the span that answers, which by default is found in it."""
    start, end = span or answer_span(reply.text)
    stated = reply.text[start:end]
    bare = end - len(stated.lstrip(_BEFORE)), start + len(stated.rstrip(_AFTER))
    answer = Answer(reply.text, TokenRatings(reply).doubts(bare))
    if cannot_tell(stated) or stated.strip(_AFTER).lower() == "unknown":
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
