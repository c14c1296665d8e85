"""Finding the items of a list, in the many ways that models write one."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

_HAN_NUMBER = "[一二三四五六七八九十]{1,3}"
_PREFIX = re.compile(r"(?P<indent> *)(?P<heading>#{1,6} +)?(?P<bullet>[-*+–] +|[•·] *)?")
_STEP = re.compile(
    rf"(?:step *\d{{1,2}}(?!\d|[.:]\d)|final step(?= *:)|第 *(?:\d+|{_HAN_NUMBER}) *步"
    rf"|步骤 *(?:\d+|{_HAN_NUMBER})) *(?:[:：.)、，,–—]|- |$| )",
    re.IGNORECASE,
)
# No digit may follow the stop: "2.5 m" and "3:30" are not numbered items.
_NUMBER = re.compile(
    rf"\d{{1,3}}(?:[.．:：](?!\d)|[)）、])|[(（\[]\d{{1,2}}[)）\]]|{_HAN_NUMBER}、|[①-⑳]"
)
_FORMAT_LABEL = re.compile(
    r"(?:(?:(?:final )?answer|output|response) format|format(?: instruction| step)?"
    r"|(?:回答|答案|输出)格式) *(?:[:：]|$)",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"(?:[\w-]+ ){0,3}(?:plan|steps|chain)(?: for .*)?:?|\w{0,6}(?:计划|步骤)：?", re.I
)
_ASIDE = re.compile(
    r"\W{0,4}(?:(?:a|few|some|additional|extra|further|general|important|final|key|other|side|quick"
    r"|optional|helpful|common|please|things|points) ){0,3}"
    r"(?:(?:to )?(?:notes?|remember|avoid|consider|(?:keep|bear) in mind)|tips?|hints?|caveats?"
    r"|cautions?|warnings?|remarks?|pitfalls|reminders?|assumptions?|considerations?|limitations?"
    r"|explanation|rationale|examples?|reasoning|guidelines|important|n\.?b\.?|why th[\w ]{1,30})"
    r"(?: \([^)]*\))?(?: (?:for|on|about|and) [\w' -]{1,40}(?=[:：]))? *(?:[:：]|$)"
    r"|(?:注意事项|注意|注|备注|说明|提示) *(?:[:：]|$)",
    re.IGNORECASE,
)
_BOLD = re.compile(r"(?<![a-zA-Z0-9)])\*\*(?! )|(?<! )\*\*(?![a-zA-Z0-9(])")
_RULE = re.compile(r"```[\w-]*|~~~|[-*_=]{3,}")


class _Line(NamedTuple):
    marker: str
    """"step", "number", "heading", "bullet", "format", or "" for plain text."""
    depth: tuple[int, int]
    """Heading level, then indent. Outer lines sort first."""
    text: str
    number: int | None = None

    @property
    def is_heading(self) -> bool:
        return self.depth[0] < _NO_HEADING


_BOLD_HEADING, _NO_HEADING = 7, 8


def unmarked(text: str) -> str:
    """One item's text without its number, bullet or bold."""
    return _read_line(" ".join(text.split())).text


def list_items(text: str, *, keep_sign_off: bool = False) -> list[str]:
    """The outermost list's items, each with its sub-points and without any preamble."""
    lines = [
        _read_line(line)
        for line in _one_item_a_line(text).expandtabs(4).splitlines()
        if not _RULE.fullmatch(line.strip())
    ]
    starts = _item_starts(lines)
    blocks = [lines[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)]
    if blocks and not keep_sign_off:
        blocks[-1] = _without_sign_off(blocks[-1])
    return [_joined(block) for block in blocks]


def without_asides(text: str, *, is_last_item: Callable[[str], object]) -> str:
    """A text without the lists that stand beside its main one, such as one headed "Notes:".

    A list is an aside by its label, or by starting anew after an item that reads as the last.
    """
    written = text.expandtabs(4).splitlines()
    lines = [
        (n, line) for n, line in enumerate(map(_read_line, written)) if line.text or line.marker
    ]
    margin = min((line.depth[1] for _, line in lines), default=0)
    dropped: set[int] = set()
    previous: _Line | None = None  # The main list's latest item.
    aside_count: int | None = None  # Within an aside, its latest number.
    for (position, line), (_, following) in pairwise([*lines, (0, _read_line(""))]):
        is_outermost = line.depth[1] - margin < 2
        if is_outermost and _is_label(line, following):
            is_complete = previous and previous.number and is_last_item(previous.text)
            is_aside = _ASIDE.match(line.text) or (is_complete and following.number == 1)
            aside_count = 0 if is_aside else None
            if following.number and _ASIDE.fullmatch(line.text):
                aside_count = following.number - 1  # Its numbers may carry on from the main list.
        elif is_outermost and aside_count is not None:
            if _resumes(line, previous, aside_count):
                aside_count = None
            elif line.number:
                aside_count = line.number
        if aside_count is not None:
            dropped.add(position)
        elif is_outermost and line.marker:
            previous = line
    return "\n".join(line for position, line in enumerate(written) if position not in dropped)


def _resumes(line: _Line, previous: _Line | None, aside_count: int) -> bool:
    """Whether a line after an aside's label belongs to the main list."""
    if line.marker in ("step", "format", "heading"):
        return True
    next_number = (previous.number or 0) + 1 if previous else 1
    return line.number == next_number != aside_count + 1


def _is_label(line: _Line, following: _Line) -> bool:
    """Whether a line introduces a list."""
    if line.marker not in ("", "heading"):
        return False
    if line.marker == "heading" and _ASIDE.match(line.text):
        return True
    is_lead_in = line.is_heading or line.text.endswith((":", "：")) or _ASIDE.fullmatch(line.text)
    return following.number == 1 or bool(is_lead_in and following.marker)


def _one_item_a_line(text: str) -> str:
    """Break "1. Look. 2. Count." on one line into a line an item."""
    if "\n" in text.strip():
        return text
    pieces = re.split(r"(?<![^\s。；：])(?=(?:Step )?\d{1,2}(?:[.):] |、))", text)
    numbers = [re.findall(r"\d+", piece[:8])[0] for piece in pieces[1:]]
    return "\n".join(pieces) if numbers == [str(n + 1) for n in range(len(numbers))] else text


def _read_line(line: str) -> _Line:
    bare = line.strip()
    bold = bare.startswith("**") and bare.rstrip(":：").endswith("**") and bare.count("**") == 2
    line = _BOLD.sub("", line.rstrip())
    prefix = _PREFIX.match(line)
    assert prefix is not None
    level = len(prefix["heading"].strip()) if prefix["heading"] else _NO_HEADING
    level = _BOLD_HEADING if bold and level == _NO_HEADING else level
    marker = "heading" if level < _NO_HEADING else "bullet" if prefix["bullet"] else ""
    text = line[prefix.end() :]
    numbered = False
    digits = re.match(r"[(（\[]?(\d{1,3})\D", text)
    for name, pattern in (("number", _NUMBER), ("step", _STEP), ("format", _FORMAT_LABEL)):
        if found := pattern.match(text):
            marker = marker if numbered else name
            numbered, text = True, text[found.end() :].lstrip()
    number = int(digits[1]) if digits and marker == "number" else None
    return _Line(marker, (level, len(prefix["indent"])), text, number)


def _item_starts(lines: list[_Line]) -> list[int]:
    """Where the items start: on the outermost kind of line that makes a list."""
    marked = {
        position: line
        for position, line in enumerate(lines)
        if line.marker and not (line.marker == "heading" and _TITLE.fullmatch(line.text))
    }
    listed = [line for line in marked.values() if line.marker != "format"]
    if not listed:
        return []
    margin = min(line.depth[1] for line in listed)

    def kind(line: _Line) -> tuple[str, int, int]:
        # Neither bold nor a single space of indent makes a line a sub-point.
        level = _NO_HEADING if line.depth[0] == _BOLD_HEADING else line.depth[0]
        return line.marker, level, (line.depth[1] - margin) // 2

    counts = Counter(map(kind, listed))
    ranks = ("step", "number", "heading", "bullet")
    top = min(counts, key=lambda k: (counts[k] < 2, k[2], ranks.index(k[0]), k[1]))
    starts = [position for position, line in marked.items() if kind(line) == top]
    formats = [
        position
        for position, line in marked.items()
        if line.marker == "format" and position > starts[-1] and kind(line)[2] <= top[2]
    ]
    return starts + formats[:1]


def _without_sign_off(block: list[_Line]) -> list[_Line]:
    head, kept = block[0], [block[0]]
    awaits_body = not head.text or head.text.endswith((":", "："))
    awaits_body |= head.is_heading and not head.text.endswith((".", "。", "?"))
    after_gap = False
    for line in block[1:]:
        if not line.text:
            after_gap = True
            continue
        carries_on = line.marker == "bullet" or line.text[0].islower() or line.text[0] in '{}["'
        if not (awaits_body or line.depth[1] > head.depth[1] or (carries_on and not after_gap)):
            break
        kept.append(line)
        awaits_body = after_gap = False
    return kept


def _joined(block: list[_Line]) -> str:
    parts: list[str] = []
    for line in block:
        if not line.text:
            continue
        if parts and parts[-1][-1].isalnum():
            if len(parts) == 1 and (block[0].is_heading or line.marker):
                parts[-1] += ":"
            elif line.marker:
                parts[-1] += ";"
        parts.append(line.text)
    return " ".join(parts)
