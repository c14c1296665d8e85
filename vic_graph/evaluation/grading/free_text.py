"""Compares free text."""

import re

from vic_graph.evaluation.grading.numbers import NUMBER_WORDS
from vic_graph.evaluation.grading.passages import plain

# A sign, a decimal point and the end of "C++" change what a word means.
_WORD = re.compile(r"(?<!\w)-(?=\d)|\w+(?:(?<=\d)[.:/]\d+)*[+#]*")


def bare(text: str) -> str:
    """Without case, punctuation or a leading article, and with "two" as 2."""
    text = plain(text).casefold()
    words = _WORD.findall(text.replace("'", ""))
    if words[1:] and words[0] in ("a", "an", "the"):
        del words[0]
    # An answer can be all marks, such as "<" or an arrow.
    return " ".join(str(NUMBER_WORDS.get(word, word)) for word in words) or text.strip(" .\"'")
