"""A score from 0 to 1 that ranks answers: from token probabilities, or from agreement."""

import math
from collections.abc import Sequence
from itertools import accumulate
from statistics import fmean

from vic_graph.models import Reply
from vic_graph.parsing.answers import Span, same_answer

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
    votes = [(True, 1.0), *((_same(answer, look), 1.0) for look in looks)]
    votes += [(_same(answer, look), _OVERRULED_WEIGHT) for look in overruled]
    return round(fmean([agrees for agrees, _ in votes], [weight for _, weight in votes]), 4)


def _in_raw_reply(reply: Reply, span: Span, raw: str) -> Span:
    """The tokens spell the reply as it came: with its reasoning, and some with half a character."""
    start, end = span
    if (offset := raw.rfind(reply.text)) >= 0:
        return start + offset, end + offset
    if (found := raw.rfind(reply.text[start:end])) >= 0:
        return found, found + end - start
    return start, end + max(0, len(raw) - len(reply.text))


def _same(first: object, second: object) -> bool:
    if isinstance(first, str) and isinstance(second, str):
        return same_answer(first, second)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(first[k], second[k]) for k in first)
    return first == second
