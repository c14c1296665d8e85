"""A score from 0 to 1 that ranks answers: from token probabilities, or from agreement."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from vic_graph.answers.comparing import same_value
from vic_graph.answers.spans import Span
from vic_graph.models import Reply

# A look that was overruled lowers the rank of an answer, but cannot make it unsure by itself.
_OVERRULED_WEIGHT = 0.03


def from_tokens(reply: Reply, span: Span) -> float | None:
    """Rate a span of the reply's text, halfway between its mean and its least log-probability.

    The mean alone lets a date's easy tokens hide one doubtful digit, and the least alone ranks
    long answers by their wording.
    """
    if not reply.tokens:
        return None
    start, end = _in_raw_reply(reply, span, "".join(token for token, _ in reply.tokens))
    ends = accumulate(len(token) for token, _ in reply.tokens)
    inside = [
        (token, logprob)
        for (token, logprob), token_end in zip(reply.tokens, ends, strict=True)
        if token_end > start and token_end - len(token) < end
    ]
    # Whether a full stop follows says nothing about the answer.
    words = [pair for pair in inside if any(map(str.isalnum, pair[0]))]
    logprobs = [logprob for _, logprob in words or inside or reply.tokens]
    return round(min(1, math.exp((fmean(logprobs) + min(logprobs)) / 2)), 4)


def from_agreement(answer: object, looks: Sequence[object], overruled: Sequence[object]) -> float:
    """The share of all looks, the answer's own included, that gave this answer."""
    votes = [(True, 1.0), *((same_value(answer, look), 1.0) for look in looks)]
    votes += [(same_value(answer, look), _OVERRULED_WEIGHT) for look in overruled]
    return round(fmean([agrees for agrees, _ in votes], [weight for _, weight in votes]), 4)


def _in_raw_reply(reply: Reply, span: Span, raw: str) -> Span:
    """The tokens spell the reply as it came: with its reasoning, and some with half a character."""
    start, end = span
    if (offset := raw.rfind(reply.text)) >= 0:
        return start + offset, end + offset
    if (found := raw.rfind(reply.text[start:end])) >= 0:
        return found, found + end - start
    return start, end + max(0, len(raw) - len(reply.text))
