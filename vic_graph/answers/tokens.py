"""Rating a part of a reply by the probabilities of its own tokens."""

import math
from bisect import bisect_left, bisect_right
from itertools import accumulate
from statistics import fmean

from vic_graph.answers.spans import Span
from vic_graph.models import Reply
from vic_graph.trace import Doubt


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
