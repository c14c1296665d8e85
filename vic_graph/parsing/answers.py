"""Finding the answer inside a reply, and telling whether two replies give the same one."""

import re
import unicodedata

_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})+)\}")
_ANNOUNCED = re.compile(
    r"(?:\banswer[\s*]*(?:is\b[\s*]*:?|:)|答案[是为]?[:：]?)[\s*]*(\S[^\n]*)", re.IGNORECASE
)
_VERDICT = r"(?i:yes|no|true|false)"
_OPENING_VERDICT = re.compile(
    rf"[\s*]*(?:({_VERDICT})\**(?:[.,!:;\n]| [-–—]|$)|\(?([A-Ha-h])(?:\)|[.:](?!\w)|\**$))"
)
_CLOSING_VERDICT = re.compile(rf"(?:[.,:;!?]|\bso|\btherefore)[\s*]+({_VERDICT})[\s*.!]*\Z")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+(?=[A-Z])|(?<=。)(?=.)")
_LIST_ITEM = re.compile(r"\s*(?:[-*•|]|\d+[.)])\s")
_SHORT_WORDS = 8

_TERM = re.compile(r"-?\d+(?:[.,]\d+)*|[\u3040-\u9fff]|[^\W\d_]+(?:'t)?")
_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SYNONYMS = {word: str(number) for number, word in enumerate(_NUMBERS)}
_SYNONYMS |= {"true": "yes", "false": "no", "grey": "gray"}
_FILLERS = {"a", "an", "the", "it", "s", "is", "are", "there"}
_PROSE_TERMS = 12
_PROSE_OVERLAP = 0.6

Span = tuple[int, int]


def answer_span(text: str, *, reasoned: bool = False) -> Span:
    """Where a reply states its answer: all of it, unless it marks a part as such.

    A `reasoned` reply was told to give the answer last.
    """
    if boxes := list(_BOXED.finditer(text)):
        return boxes[-1].span(1)
    if announced := list(_ANNOUNCED.finditer(text)):
        start, end = announced[-1].span(1)
        following = _SENTENCE_BREAK.search(text, start, end)
        return _verdict_or_all(text, start, following.start() if following else end)
    last_line = text.rfind("\n") + 1
    if reasoned and last_line:
        return _verdict_or_all(text, last_line, len(text))
    if verdict := _OPENING_VERDICT.match(text) or _CLOSING_VERDICT.search(text):
        return verdict.span(verdict.lastindex or 0)
    ending = text[last_line:]
    stands_apart = len(ending.split()) <= _SHORT_WORDS < len(text[:last_line].split())
    if stands_apart and not _LIST_ITEM.match(ending):
        return _verdict_or_all(text, last_line, len(text))
    breaks = [found.end() for found in _SENTENCE_BREAK.finditer(text)] if reasoned else []
    return max(breaks, default=0), len(text)


def same_answer(first: str, second: str) -> bool:
    """Whether the shorter answer says nothing that the longer does not."""
    fewer, more = sorted(map(_terms, (first, second)), key=len)
    short, long = set(fewer), set(more)
    if not short:
        return first.strip() == second.strip()
    if len(short) > _PROSE_TERMS:
        return len(short & long) >= _PROSE_OVERLAP * len(short)
    # Numbers must come in order, and as often, or 03/04 would be 04/03 and 10:10 would be 10:30.
    rest = iter(more)
    in_order = all(term in rest for term in fewer if term[-1].isdigit())
    return in_order and short <= long and ("not" in short) == ("not" in long)


def _verdict_or_all(text: str, start: int, end: int) -> Span:
    verdict = _OPENING_VERDICT.match(text, start, end)
    return verdict.span(verdict.lastindex or 0) if verdict else (start, end)


def _terms(answer: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", answer).casefold().replace("’", "'")
    # A hyphen between two numbers, as in a date, is no minus sign.
    terms = list(map(_spelled_alike, _TERM.findall(re.sub(r"(?<=\w)-", " ", plain))))
    return [term for term in terms if term not in _FILLERS] or terms


def _spelled_alike(term: str) -> str:
    if term[-1].isdigit():
        term = re.sub(r",(?=\d{3}(?!\d))", "", term)
        return re.sub(r"\A0+(?=\d)|\.0+\Z|(?<=\.\d)0\Z", "", term)
    return "not" if term.endswith("n't") else _SYNONYMS.get(term, term)
