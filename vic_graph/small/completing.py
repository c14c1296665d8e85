"""The whole of a printed name or address, of which a very small model gave only a part."""

import re
from collections.abc import Sequence
from itertools import takewhile

from vic_graph.evidence.finding import Match, PageText, plain
from vic_graph.evidence.lines import Line, text_of
from vic_graph.evidence.relevance import quotes_a_label, without_quotes

_NAME = re.compile(
    r"(?is)^(?!.*(?:first|last|given|sur))"
    r".*\b(?:name|called|company|shop|store|vendor|seller|supplier|merchant|issuer|title)\b"
)
_ADDRESS = re.compile(r"(?i)(?<!mail )(?<!web )(?<!ip )\baddress\b")
# A label, a long number, a date, a price, a place on the web, or a code.
_OTHER_FIELD = re.compile(
    r"[^\W\d]{3}[ .]*:|\b\w+ \w+\W?:|\d{6}\d|\d{6}-|\d{2,}[ .-]+\d{3,4}[ .-]?\d{4}"
    r"|\d[/.-]\d\d?[/.-]\d\d|\d[.,:]\d\d\b|@|www\.|\([^)]*\d{4}|^\S*\d{3}\S*[^\d,.]$|^[^\W\d]\S*\d$"
)
_AROUND_A_NAME = re.compile(r":|\([^)]*\d[^)]*\)?|\S*(?:\d{5}|\d[.,:/]\d)\S*")
_NUMBER_AND_WORDS = re.compile(r"(?=.*\d).*[^\W\d]")
_MOST_ADDRESS_LINES = 5


def asks_for_print(question: str) -> bool:
    sought = without_quotes(question)
    return bool(quotes_a_label(question) or _NAME.search(sought) or _ADDRESS.search(sought))


def as_printed(text: str, sought: str, pages: Sequence[PageText]) -> str:
    """The text with the print's letters where it nearly has them, and a name or address whole."""
    matches = [match for page in pages for match in page.find(text)]
    is_exact = bool(matches)
    matches = matches or [match for page in pages for match in page.find_nearly(text)]
    if _ADDRESS.search(without_quotes(sought)):
        matches = [*filter(None, map(_whole_address, matches))] or matches
    elif _NAME.search(without_quotes(sought)):
        matches = [*map(_whole_name, matches)]
    elif is_exact:
        return text
    best = max(matches, key=lambda match: match.page.label_score(sought, match), default=None)
    return best.printed if best and plain(best.printed) != plain(text) else text


def _whole_name(match: Match) -> Match:
    """Its line, less any label or number."""
    if len(match.lines) > 1:
        return match
    text, end = match.lines[0]["text"], match.offset + len(match.printed)
    start = max((m.end() for m in _AROUND_A_NAME.finditer(text, 0, match.offset)), default=0)
    following = _AROUND_A_NAME.search(text, end)
    whole = text[start : following.start() if following else None]
    return match._replace(printed=whole.strip(), offset=start + len(whole) - len(whole.lstrip()))


def _whole_address(match: Match) -> Match | None:
    """The lines above and below it that hold no other field, from a house number to a postcode.

    None where the match is in no such lines.
    """
    block = next(b for b in match.page.blocks if any(line is match.lines[-1] for line in b))
    at = next(n for n, line in enumerate(block) if line is match.lines[-1])
    if not _is_plain(block[at]):
        return None
    above = [*takewhile(_is_plain, reversed(block[:at]))]
    lines = [*reversed(above), *takewhile(_is_plain, block[at:])]
    numbered = [n for n, line in enumerate(lines) if _NUMBER_AND_WORDS.match(line["text"])]
    if not numbered:
        return None
    first = numbered[0]
    last = max(n for n, line in enumerate(lines) if re.search(r"[\d,]", line["text"]))
    last += lines[last]["text"].endswith(",")
    if not first <= len(above) <= last + 1 or last - first >= _MOST_ADDRESS_LINES:
        return None
    lines = lines[first : max(last, len(above)) + 1]
    return match._replace(lines=lines, printed=text_of(lines), offset=0)


def _is_plain(line: Line) -> bool:
    return not _OTHER_FIELD.search(line["text"])
