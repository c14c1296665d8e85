"""A text's words, for telling whether two texts differ in more than case and punctuation."""

import re

_WORD = re.compile(r"[^\W_]+")


def words_in(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))
