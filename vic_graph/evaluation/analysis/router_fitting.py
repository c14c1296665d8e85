"""Fit a router to examples, and find out how it does on examples that it has not seen.

Ridge regression predicts each strategy's gain from the question's words, and an extra call must
promise one point of accuracy. Five-fold cross-validation routes each question by a router that saw
neither its text nor its group. The routes are kept only if they beat the best fixed strategy by
the test above. Otherwise the file names the cheapest strategy that is not shown to be worse than
the best.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_selection import r_regression
from sklearn.linear_model import Ridge

from vic_graph.evaluation.analysis.statistics import FOLDS, PRICE_OF_A_CALL, deal
from vic_graph.router import VERSION, LearnedRouter
from vic_graph.settings import Strategy

_MAX_WORDS = 10_000
# A word is kept if its correlation with a gain is this many standard errors from zero.
_EVIDENCE = 2.5
_SHRINKAGE = 10


@dataclass(frozen=True)
class Example:
    prompt: str
    words: tuple[str, ...]
    """Its features. Questions with the same ones are equal to a router."""
    group: str
    correct: dict[Strategy, float]
    """Cheapest strategy first."""
    calls: dict[Strategy, float]


def fit(examples: Sequence[Example], model: str) -> LearnedRouter:
    """Ridge regression of each strategy's gain over the cheapest, on the telling words."""
    correct = np.array([list(each.correct.values()) for each in examples], dtype=float)
    gains = correct - correct[:, :1]
    prices = PRICE_OF_A_CALL * np.mean([list(each.calls.values()) for each in examples], axis=0)
    bias, weights = gains.mean(axis=0), {}
    if known := _recurring_words(examples):
        vectorizer = DictVectorizer()
        words = vectorizer.fit_transform({w: 1 for w in e.words if w in known} for e in examples)
        strength = np.abs([r_regression(words, gain) for gain in gains.T]).max(axis=0)
        telling = strength * math.sqrt(len(examples)) > _EVIDENCE
        if telling.any():
            ridge = Ridge(alpha=_SHRINKAGE).fit(words[:, telling], gains)
            names = vectorizer.restrict(telling).feature_names_
            bias = ridge.intercept_
            weights = dict(zip(names, ridge.coef_.T.round(5).tolist(), strict=True))
    return LearnedRouter(
        version=VERSION,
        model=model,
        strategies=list(examples[0].correct),
        bias=(bias - prices).round(5).tolist(),
        weights=weights,
    )


def _recurring_words(examples: Sequence[Example]) -> set[str]:
    """A word in one text alone would only memorise it, and a word in all says nothing."""
    texts = dict.fromkeys(each.words for each in examples)
    seen = Counter(word for words in texts for word in words)
    return {word for word, count in seen.most_common(_MAX_WORDS) if 1 < count < len(texts)}


def cross_validated_routes(examples: Sequence[Example], model: str) -> list[Strategy]:
    """Route each question by a router that saw neither its text nor its group.

    A group lies in one fold, and so does a text. Mostly these are the same fold. Where texts
    recur across images, as in POPE, they cannot be, and both folds are left out.
    """
    group_fold = deal((each.group for each in examples), FOLDS)
    text_fold = {each.words: group_fold[each.group] for each in examples}
    folds = [frozenset((group_fold[each.group], text_fold[each.words])) for each in examples]
    routers = {}
    for left_out in set(folds):
        rest = [each for each, own in zip(examples, folds, strict=True) if not own & left_out]
        routers[left_out] = fit(rest, model) if rest else None
    cheapest = next(iter(examples[0].correct))
    return [
        router(each.prompt) if (router := routers[own]) else cheapest
        for each, own in zip(examples, folds, strict=True)
    ]
