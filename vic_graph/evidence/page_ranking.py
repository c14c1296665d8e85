"""Which of many pages match what is sought, by BM25 over their words."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest

from vic_graph.evidence.relevance import words

Pages = Mapping[int, Counter[str]]
"""The words of each, in order, by its number in the conversation."""

_K1, _B = 1.2, 0.75
_CONTEXT_WEIGHT = 0.3


def ranked_pages(pages: Pages, sought: Sequence[str], context: str, least: float) -> list[int]:
    """The first page, the best for each thing sought, then the next best. Else the last page.

    Args:
        pages: All that there are.
        sought: Such as a question, the fields of a schema or the steps of a plan.
        context: Decides between pages that are alike, as "invoice 4711" does for "total".
        least: The share of the best score that a page needs.
    """
    first, *_, last = pages
    background, orders = _scores(pages, context), []
    for text in sought:
        own = _scores(pages, text)
        scores = {
            n: own.get(n, 0) + _CONTEXT_WEIGHT * background.get(n, 0) for n in own | background
        }
        # In a tie the later wins, since totals stand last.
        order = sorted(scores, key=lambda number: (scores[number], number), reverse=True)
        orders.append([number for number in order if scores[number] >= least * scores[order[0]]])
    in_turns = [number for number in chain(*zip_longest(*orders)) if number is not None]
    return [*dict.fromkeys([first, *(in_turns or [last])])]


def _scores(pages: Pages, sought: str) -> dict[int, float]:
    lengths = {number: page.total() for number, page in pages.items()}
    usual, scores = sum(lengths.values()) / len(pages), dict[int, float]()
    for word in dict.fromkeys(words(sought)):
        counts = {number: page[word] for number, page in pages.items() if word in page}
        weight = math.log((len(pages) + 1) / (len(counts) + 0.5))
        for number, count in counts.items():
            damping = _K1 * (1 - _B + _B * lengths[number] / usual)
            scores[number] = scores.get(number, 0) + weight * count / (count + damping)
    return scores
