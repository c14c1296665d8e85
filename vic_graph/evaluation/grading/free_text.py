"""Reads and compares free text and names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from rapidfuzz.distance import Levenshtein

from vic_graph.evaluation.grading.choices import read_choice
from vic_graph.evaluation.grading.dates import read_date
from vic_graph.evaluation.grading.numbers import NUMBER_WORDS, exact_number
from vic_graph.evaluation.grading.spelling import plain
from vic_graph.evaluation.grading.stated_number import read_number
from vic_graph.evaluation.grading.yes_no import opening_verdict

ANLS_THRESHOLD = 0.5

# A sign, a decimal point and the end of "C++" change what a word means.
_WORD = re.compile(r"(?<!\w)-(?=\d)|\w+(?:(?<=\d)[.:/]\d+)*[+#]*")
_LEAD_IN = re.compile(r"(?i)(?:it|this|that)(?:'s| is| says| reads) |they(?:'re| are) ")
_COUNT_OF_THINGS = re.compile(r"(\d+) [a-z]+")
_UNNAMED_OPTIONS = [f"<{letter}>" for letter in LETTERS[:8]]


def read_text(text: str, bold: Sequence[str] = ()) -> str | None:
    """The reply, or the one span in bold that ends it."""
    if (
        len(bold) == 1
        and bare(bold[0])
        and text.rstrip(".\"'").endswith(f"is {bold[0].rstrip('.')}")
    ):
        return bold[0]
    return text if bare(text) else None


def same_text(reading: str, gold: str) -> bool:
    """The same words, or the same value where the gold answer is a number, date or letter."""
    said, wanted = bare(reading), bare(gold)
    if wanted in (said, bare(_LEAD_IN.sub("", reading, count=1))):
        return True
    if "<AND>" in gold:
        return all(f" {bare(part)} " in f" {said} " for part in gold.split("<AND>"))
    if len(wanted) > 1 and {said, wanted} & {"yes", "no"}:
        return opening_verdict(reading) == opening_verdict(gold)
    if letter := re.fullmatch(r"\(?([A-H])\)?", gold):
        return read_choice(reading, _UNNAMED_OPTIONS) == letter[1]
    if count := _COUNT_OF_THINGS.fullmatch(gold):
        return said == count[1]
    if (number := exact_number(gold)) and not re.match(r"0\d", gold):
        return (found := read_number(reading)) is not None and found.spelled() == number
    is_date = len(gold) <= len("30th of September, 2000") and read_date(gold) is not None
    return is_date and read_date(reading) == read_date(gold)


def anls(reading: str, gold: str) -> float:
    """Normalised Levenshtein similarity as in DocVQA, where less than a half counts as 0."""
    said, wanted = (" ".join(plain(text).lower().split()).rstrip(".") for text in (reading, gold))
    similarity = Levenshtein.normalized_similarity(said, wanted)
    return similarity if similarity >= ANLS_THRESHOLD else 0.0


def bare(text: str) -> str:
    """Without case, punctuation or a leading article, and with "two" as 2."""
    text = plain(text).casefold()
    words = _WORD.findall(re.sub(r"'|(?<=\d),(?=\d{3})|\b0(?=\d:\d)", "", text))
    if words[1:] and words[0] in ("a", "an", "the"):
        del words[0]
    # An answer can be all marks, such as "<" or an arrow.
    return " ".join(str(NUMBER_WORDS.get(word, word)) for word in words) or text.strip(" .\"'")
