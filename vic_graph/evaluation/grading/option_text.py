"""Finds the options that a reply names by their text."""

import re
from collections.abc import Sequence

from vic_graph.evaluation.grading.numbers import mentions
from vic_graph.evaluation.grading.stated_number import number_in
from vic_graph.text.declining import declines

_TOKEN = re.compile(r"-?\d+(?:[.:/]\d+)*|[a-z]+(?:-[a-z]+)*|[^\s.,;:!?\"'(){}]")
_FILLERS = {"a", "an", "the", "it", "would", "will", "likely", "probably", "also"}
_NEGATED = re.compile(
    r"(?i)(?:\b(?:not|no|never|neither|nor|than|instead of|rule out|eliminate)|n't)"
    r"(?: (?:appears?|seems?|look|to|be|a|an|the|in|on|at|option|\w+ly|\w+ing)){0,4}"
    r"(?: \w+ n?or(?: an?)?)? [\"']?$"
)
_PREMISE = re.compile(r"(?i)^(?:if|given|since|although|while)\b.*?, (?!and |or )")


def equal_to(text: str, options: Sequence[str]) -> int | None:
    """The strictest match first, as options may differ only in case or punctuation."""
    for spell in (str.strip, unquoted, lambda text: unquoted(text).casefold().strip("!")):
        spellings = [spell(option) for option in options]
        if spell(text) and spell(text) in spellings:
            return spellings.index(spell(text))
    return None


def named_in(sentence: str, options: Sequence[str]) -> int | None:
    """The one option that a sentence takes."""
    if declines(sentence):
        named = {at for at in _named(sentence, options) if declines(options[at])}
        return named.pop() if len(named) == 1 else None
    claim = _PREMISE.sub("", sentence)
    numbers = [mentions(option) for option in options]
    if all(len(found) == 1 for found in numbers):
        values = [found[0].value for found in numbers]
        if len(set(values)) == len(set(options)) and (said := number_in(claim)):
            return values.index(said.value) if said.value in values else None
    named = _named(claim, options)
    return named.pop() if len(named) == 1 else None


def negated(before: str) -> bool:
    return bool(_NEGATED.search(before[-60:]))


def unquoted(text: str) -> str:
    return text.strip(" .\"'")


def _named(sentence: str, options: Sequence[str]) -> set[int]:
    """The options whose words a sentence holds, and not just as part of a longer option's."""
    sentence = sentence.lower()
    found = [token for token in _TOKEN.finditer(sentence) if token[0] not in _FILLERS]
    said = [_stem(token[0]) for token in found]
    wanted = {
        at: [_stem(word) for word in _TOKEN.findall(option.lower()) if word not in _FILLERS]
        for at, option in enumerate(options)
        # A letter, a yes and a no are read by rules of their own.
        if not re.fullmatch(r"(?i)\W*(?:[a-z]|yes|no)\W*", option) and options.index(option) == at
    }
    named, used = set(), [0] * len(said)
    for at, words in sorted(wanted.items(), key=lambda item: -len(item[1])):
        size = len(words)
        for start in range(len(said) - size + 1 if words else 0):
            if said[start : start + size] == words and used[start] <= size:
                used[start : start + size] = [size] * size
                begin = found[start].start()
                if not negated(sentence[max(0, begin - 60) : begin]):
                    named.add(at)
    return named


def _stem(word: str) -> str:
    return word.removesuffix("s") if len(word) > 3 else word
