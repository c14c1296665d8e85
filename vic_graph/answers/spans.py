"""Finding the answer inside a reply. Where that is in doubt, more of the reply is taken."""

import re

Span = tuple[int, int]

_BOXED = re.compile(r"\\boxed\{((?:[^{}]|\{[^{}]*\})+)\}")
_SO = r"\b(?:so|therefore|thus|hence)\b"
_ANSWER_IS = (
    r"[ *#]{0,8}(?:(?:the|my|final|correct|best|short) ){0,3}answer[ *]{0,4}(?:is\b[ *]{0,4}:?|:)"
)
_ANNOUNCED = re.compile(
    rf"(?im)(?:(?:^|[.!?]|{_SO},?){_ANSWER_IS}|\banswer\**:|答案[是为]?[:：]?)[\s*]*+(?=\S)"
)
_MENTIONED = re.compile(rf"(?i)[,;:]{_ANSWER_IS}[\s*]*+(?=\S)")
_VERDICT = r"(?i:yes|no|true|false)"
# Words in lower case, unlike the rest of "NO. 53 JALAN SAGU" or "Acme Co. Ltd".
_PROSE = r"(?:[A-Z][a-z'’]*,? [a-z]|[a-z][a-z'’]+\b(?![-/]?\d))"
_OPENING_VERDICT = re.compile(
    r"(?!Yes, I(?: can| will|'ll)\b|(?i:no\. of) )"  # It agrees to answer, or means "number".
    r"(?![\s*]*+\w+\**[,!] [^.\n]{0,200}?(?<![Ii]mage )\d)"  # The figure may be what was asked.
    rf"[\s*]*+(?:({_VERDICT})\**(?:[.!*]*+(?: *\n\n|\s*\Z)|(?:[.,!:;\n]| -| ?[–—])[\s*]*+{_PROSE})"
    r"|\(?([A-Ha-h])(?:(?:\.|\*\*)*+(?: *\n\n|\s*\Z)|\)(?![\s\S]*\b[A-Ha-h]\))))"
)
_CLOSING_VERDICT = re.compile(rf"(?:[.!?]\s|\n\n|(?i:{_SO}),? )[ *]{{0,4}}({_VERDICT})[*.!]*\Z")
_SET_APART = re.compile(r"\n\n(?:\*\*([^*\n]+)\*\*|(\S{0,3}\d[\d.,]*+))\.?\Z")
_BREAK = re.compile(
    r"(?:(?<=[a-z]{3}[.:])|(?<= [a-z]{2}[.:])|(?<=[\d)]\.)|(?<=[!?\]$]))"
    r"(?: *+\n\s*+| (?=[A-Z][a-z'’]*,? [a-z]))"
    r"|\n\n\s*+|(?<=。)(?=.)"
)
_SECOND_THOUGHT = re.compile(
    r"(?i)\b(?:but|however|wait|actually|instead|correction|therefore|thus)\b"
)
_COURTESY = re.compile(
    r"(?i)(?:(?<=[.!?] )|(?<=\n))(?:(?:i )?hope (?:this|that|it)|(?:please )?let me know|feel free"
    r"|is there anything|would you like|if you (?:have|need))\b[^\d\n]{0,200}\Z"
)
_CONCLUSION = re.compile(rf"(?i)\W*{_SO}")
_LIST_ITEM = re.compile(r"(?:[-*•|]|\d+[.)]) ")
_LISTED_ANSWER = re.compile(r"(?im)^ *(?:[-*•]|\d+[.)]) .{0,200}?\banswer\**(?::| is\b)")
_DIGIT = re.compile(r"\d")


def answer_span(text: str, *, reasoned: bool = False) -> Span:
    """Where a reply states its answer: all of it, unless it marks a part as such.

    A `reasoned` reply was told to give the answer last.
    """
    text = text.rstrip()
    if courtesy := _COURTESY.search(text):
        text = text[: courtesy.start()].rstrip()
    if boxes := list(_BOXED.finditer(text)):
        line = text.rfind("\n", 0, boxes[-1].start())
        return next(box for box in boxes if box.start() > line).start(1), boxes[-1].end(1)
    if len(_LISTED_ANSWER.findall(text)) > 1:
        return 0, len(text)
    opening = _OPENING_VERDICT.match(text)
    if announced := [*_ANNOUNCED.finditer(text)] or (
        [] if opening else [*_MENTIONED.finditer(text)]
    ):
        return _statement(text, announced[-1].end())
    apart = _SET_APART.search(text)
    if apart and not reasoned and _is_only_a_part(apart[0], text):
        apart = None
    closing = _CLOSING_VERDICT.search(text) or apart
    if opening and closing and not reasoned and _marked(opening) != _marked(closing):
        return 0, len(text)
    if marked := closing or opening:
        return marked.span(marked.lastindex or 0)
    return _verdict_or_all(text, _conclusion_start(text) if reasoned else 0, len(text))


def _is_only_a_part(last_line: str, text: str) -> bool:
    """One of several labelled values, or a remark after the figure that answers."""
    return ": " in last_line or bool(_DIGIT.search(text) and not _DIGIT.search(last_line))


def _statement(text: str, start: int) -> Span:
    """To the end of the sentence, or of the reply if that goes on to a list or a second thought."""
    end = _BREAK.search(text, start)
    if not end or _LIST_ITEM.match(text, end.end()) or text[end.start() - 1] == ":":
        return _verdict_or_all(text, start, len(text))
    if _SECOND_THOUGHT.search(text, end.end()):
        return start, len(text)
    return _verdict_or_all(text, start, end.start())


def _conclusion_start(text: str) -> int:
    """The last statement, with the one before it if it could be a remark on that one."""
    starts = [0, *(found.end() for found in _BREAK.finditer(text))]
    while starts[1:] and all(_LIST_ITEM.match(text, start) for start in starts[-2:]):
        starts.pop()
    last = text[starts[-1] :]
    is_sentence = last.endswith(("!", "?")) or re.search(r"\b[a-z]+ [a-z]+\b", last)
    return starts[-2] if starts[1:] and is_sentence and not _CONCLUSION.match(last) else starts[-1]


def _verdict_or_all(text: str, start: int, end: int) -> Span:
    verdict = _OPENING_VERDICT.match(text, start, end)
    return verdict.span(verdict.lastindex or 0) if verdict else (start, end)


def _marked(found: re.Match[str]) -> str:
    return found[found.lastindex or 0].lower()
