"""Finding the answer inside a reply."""

import re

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


def _verdict_or_all(text: str, start: int, end: int) -> Span:
    verdict = _OPENING_VERDICT.match(text, start, end)
    return verdict.span(verdict.lastindex or 0) if verdict else (start, end)
