"""Reads and compares free text and names."""

import re
from collections.abc import Sequence
from string import ascii_uppercase as LETTERS

from rapidfuzz.distance import Levenshtein

from vic_graph.evaluation.grading.choices import read_choice
from vic_graph.evaluation.grading.dates import is_date, read_date
from vic_graph.evaluation.grading.numbers import exact_number
from vic_graph.evaluation.grading.spelling import plain
from vic_graph.evaluation.grading.stated_number import read_number
from vic_graph.evaluation.grading.yes_no import first_verdict
from vic_graph.text.numbers import NUMBER_WORDS

ANLS_THRESHOLD = 0.5

# A sign, an operator, a decimal point and the end of "C#" change what the words mean.
_WORD = re.compile(r"(?<!\w)-(?=\w)|[+*×÷√<>≤≥≠]|\w+(?:(?<=\d)[.:/]\d+)*#*")
_LEAD_IN = re.compile(
    r"(?i)(?P<subject>[\w' ]{1,100}?)(?::\s|(?:'s|'re| is| are| was| were| says| reads| shows):?\s)"
    r"(?:(?:called|named|from|\w+ by) )?"
)
_NO_CONTENT = {"a", "an", "the", "it", "its", "this", "that", "they", "of", "on", "in", "name"}
_QUANTITY = re.compile(r"(-?[\d.,]*\d) ([a-z]+)")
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


def read_name(text: str, bold: Sequence[str], question: str) -> str | None:
    """A name is compared letter by letter, so the sentence around it has to go."""
    if len(bold) == 1 and text.partition("\n")[0] == bold[0]:
        text = bold[0]
    name = read_text(text, bold)
    return name and re.sub(r'^"([^"]+)"\.?$', r"\1", without_lead_in(name, question))


def without_lead_in(text: str, question: str) -> str:
    """Drop "It is" or "The car is", where that says nothing but what the question said."""
    if not (found := _LEAD_IN.match(text)) or not text[found.end() :]:
        return text
    said, asked = (
        set(re.findall(r"\w+", each.casefold())) for each in (found["subject"], question)
    )
    return text[found.end() :] if said - _NO_CONTENT <= asked else text


def same_text(reading: str, gold: str) -> bool:
    """The same words, or the same value where the gold answer is a number, date or letter."""
    said, wanted = bare(reading), bare(gold)
    if said == wanted:
        return True
    if "<AND>" in gold:
        return all(f" {bare(part)} " in f" {said} " for part in gold.split("<AND>"))
    if len(wanted) > 1 and {said, wanted} & {"yes", "no"}:
        return first_verdict(reading) == first_verdict(gold)
    if letter := re.fullmatch(r"\(?([A-H])\)?", gold):
        return read_choice(reading, _UNNAMED_OPTIONS) == letter[1]
    if quantity := _QUANTITY.fullmatch(gold):
        if not (found := read_number(reading)) or found.spelled() != exact_number(quantity[1]):
            return False
        things = re.match(r" ?(\w+)", found.text[found.end :])
        return not things or things[1].casefold().rstrip("s") == quantity[2].rstrip("s")
    if (number := exact_number(gold)) and not re.match(r"0\d", gold):
        return (found := read_number(reading)) is not None and found.spelled() == number
    return is_date(gold) and read_date(reading) == read_date(gold)


def same_letters(reading: str, gold: str) -> bool:
    """The same name, apart from case, punctuation and spaces."""
    return bare(reading).replace(" ", "") == bare(gold).replace(" ", "")


def anls(reading: str, gold: str) -> float:
    """Normalised Levenshtein similarity as in DocVQA, where less than a half counts as 0."""
    said, wanted = (" ".join(plain(text).lower().split()).rstrip(".") for text in (reading, gold))
    similarity = Levenshtein.normalized_similarity(said, wanted)
    return similarity if similarity >= ANLS_THRESHOLD else 0.0


def bare(text: str) -> str:
    """Without case, punctuation or a leading article, and with "two" as 2."""
    text = plain(text).casefold().replace("<=", "≤").replace(">=", "≥")
    words = _WORD.findall(re.sub(r"'|(?<=\d),(?=\d{3})|\b0(?=\d:\d)", "", text))
    if words[1:] and words[0] in ("a", "an", "the"):
        del words[0]
    # An answer can be all marks, such as "<" or an arrow.
    return " ".join(str(NUMBER_WORDS.get(word, word)) for word in words) or text.strip(" .\"'")
