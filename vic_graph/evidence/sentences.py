"""The values that a text answer states, each of which can be looked for in the print."""

import re
from collections.abc import Callable

from vic_graph.answers.values import CURRENCY, FIGURES, find_dates
from vic_graph.evidence.relevance import label_score, words

_LEAD_IN = re.compile(r"[^\d:]{1,40}: +")
_PROSE = re.compile(r"(?<!\S)[a-zß-ÿ]+ |(?<=\d) [a-z]+$|[\u3040-\u9fff]{3}")
_LIST_ITEM = re.compile(r"(?m)^ *(?:[-*•]|\d\d?[.)]) +(.+)")
_POINTER = re.compile(r"(?i)\b(?:image|page|view) \d+\b")
_QUOTED = re.compile(r'["“«]([^"“”«»\n]+)["”»]')
_BOLD = re.compile(r"\*\*(.+?)(?:\*\*|$)")
_AMOUNT_OR_TIME = re.compile(
    rf"(?i)(?<![\da-z.,:/-])(?:-?{CURRENCY}\.? ?-?{FIGURES}|\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
    rf"|-?{FIGURES}(?: ?[%$€£¥₹]|(?<=[.,]\d\d)))(?![\da-z]|[.,:/-]\d)"
)
_NAME_OR_FIGURE = r"(?:[^\s\d@]*[\d@]\S*|[A-ZÀ-Þ&]\S*)"
_WITHIN_A_SENTENCE = r"(?<![a-z\d]{4}[.!?]) "
_NAMES_AND_FIGURES = re.compile(
    rf"(?<!\S){_NAME_OR_FIGURE}(?:{_WITHIN_A_SENTENCE}{_NAME_OR_FIGURE})*"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\**\s+(?=[A-Z][a-z]*,? [a-z])|\n|。")
_SHORT_WORDS, _LONGEST_WORDS = 3, 40


def values_in(
    text: str, question: str, is_printed: Callable[[str], object], *, is_name: bool
) -> list[str]:
    """The text itself, or what a sentence states: its figures and quotes, or else its names.

    The figures in a name or an address are no values of their own.
    """
    if len(text.split()) > _LONGEST_WORDS:
        sentences = _SENTENCE_END.split(_POINTER.sub("it", _LIST_ITEM.sub(r"\1", text)))
        text = next(filter(has_figures, sentences), "").strip(" *.")
    elif len(_LIST_ITEM.findall(text)) > 1:
        lines = (line.strip(" *.") for line in _LIST_ITEM.sub(r"\1", text).splitlines())
        stating = (line for line in lines if has_figures(line) or not line.endswith(":"))
        return [v for s in stating for v in values_in(s, question, is_printed, is_name=is_name)]
    bare = _LEAD_IN.sub("", text, count=1) if _LEAD_IN.match(text) else text
    if whole := next(filter(is_printed, (text, bare)), None):
        return [whole]
    rest = _POINTER.sub("\n", bare).replace("*", "")
    quotes = [each for each in _QUOTED.findall(rest) if not _is_label(each, question)]
    figures, rest = _figures_apart(_QUOTED.sub("\n", rest))
    if not (_PROSE.search(bare) or (figures and not is_name)):
        return [bare.strip('"“”*')] if bare else []
    rest = re.sub(r"^[^\W\d]+,? (?=[a-z])|[\u3000-\u9fff，]+|[()]|: ", "\n", rest)
    names, asked = _NAMES_AND_FIGURES.findall(rest), set(words(question))
    for found in ([*figures, *filter(has_figures, names), *quotes], _BOLD.findall(bare), names):
        if values := [each.strip(".,;:!") for each in found if not asked.issuperset(words(each))]:
            return values
    return [bare] if 0 < len(bare.split()) <= _SHORT_WORDS else []


def has_figures(text: str) -> bool:
    """Or an email address, which is copied just as a figure is."""
    return bool(re.search(r"\d|\w@\w", text))


def _is_label(text: str, question: str) -> bool:
    return bool(label_score(question, text)) and not has_figures(text)


def _figures_apart(text: str) -> tuple[list[str], str]:
    """Its dates, amounts and times, and the text without them."""
    dates = [text[found.start : found.end] for found in find_dates(text)]
    for day in dates:
        text = text.replace(day, "\n")
    return [*dates, *_AMOUNT_OR_TIME.findall(text)], _AMOUNT_OR_TIME.sub("\n", text)
