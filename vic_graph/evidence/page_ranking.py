"""Which of many pages match what is sought, going by their text."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from statistics import median
from typing import NamedTuple

from vic_graph.evidence.relevance import relevances

_USUAL_PAGES = 4
_WORDS_A_PASSAGE = 40
_CHANCE_LEAD = 1.25
"""By how much the best of many pages that are alike may lead, from its common words alone."""
# Each as a share of the best page's score.
_CONTEXT_WEIGHT, _WORTH_SHOWING, _AS_GOOD = 0.3, 0.6, 0.95


class Choice(NamedTuple):
    pages: list[int]
    """By their numbers in the conversation, the best first."""
    unrivalled: list[int]
    """Those of them that match what is sought better than any page that was left out."""


def best_pages(texts: Mapping[int, str], sought: Sequence[str], context: str, most: int) -> Choice:
    """The best page for each thing sought, and then the next best.

    Args:
        texts: Of each page, in order.
        sought: Such as a question, the fields of a schema or the steps of a plan.
        context: Decides between pages that are alike, as "invoice 4711" does for "total".
        most: How many pages may be shown.
    """
    first, *between, last = texts
    numbers = [last, first, *between]  # In a tie: totals stand last, and titles first.
    background, *scores = _scores([texts[number] for number in numbers], [context, *sought])
    rankings = []
    for own in scores:
        total = {
            n: a + _CONTEXT_WEIGHT * b for n, a, b in zip(numbers, own, background, strict=True)
        }
        best = max(total.values())
        close = [number for number in numbers if total[number] >= _WORTH_SHOWING * best]
        rankings.append((sorted(close, key=total.__getitem__, reverse=True), best, total))

    # What matches no page has no say, unless nothing does.
    orders = [order for order, best, _ in rankings if best] or [[last, first]]
    in_turns = dict.fromkeys(n for n in chain(*zip_longest(*orders)) if n is not None)
    pages = list(in_turns)[: min(most, max(_USUAL_PAGES, len(orders)))]
    unrivalled: set[int] = set()
    for order, best, total in rankings:
        if all(number in pages for number in order if total[number] >= _AS_GOOD * best):
            unrivalled.update(set(order).intersection(pages))
    return Choice(pages, sorted(unrivalled))


def _scores(texts: Sequence[str], sought: Sequence[str]) -> list[list[float]]:
    """For each thing sought, how far each page stands above a typical one, from 0 to 1."""
    passages = [
        (page, " ".join(split[start : start + _WORDS_A_PASSAGE]))
        for page, split in enumerate(map(str.split, texts))
        for start in range(0, len(split), _WORDS_A_PASSAGE)
    ]
    by_passage = relevances(sought, [text for _, text in passages])
    rows = []
    for whole, parts in zip(relevances(sought, texts), by_passage, strict=True):
        # A long page shares something with anything, so words that stand together count again.
        scores = list(whole)
        for (page, _), score in zip(passages, parts, strict=True):
            scores[page] = max(scores[page], whole[page] + score)
        best, typical = max(scores), median(scores)
        if best <= _CHANCE_LEAD * typical:
            rows.append([float(score * _CHANCE_LEAD >= typical > 0) for score in scores])
        else:
            rows.append([max(0, score - typical) / (best - typical) for score in scores])
    return rows
