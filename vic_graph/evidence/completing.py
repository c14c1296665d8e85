"""The whole of a printed name or address, of which a very small model gave only a part."""

import re
from itertools import takewhile

from vic_graph.evidence.finding import Match
from vic_graph.evidence.lines import Line, text_of

# A label, a long number, a date, a price, a place on the web, or a code.
_OTHER_FIELD = re.compile(
    r"[^\W\d]{3}[ .]*:|\b\w+ \w+\W?:|\d{6}\d|\d{6}-|\d{2,}[ .-]+\d{3,4}[ .-]?\d{4}"
    r"|\d[/.-]\d\d?[/.-]\d\d|\d[.,:]\d\d\b|@|www\.|\([^)]*\d{4}|^\S*\d{3}\S*[^\d,.]$|^[^\W\d]\S*\d$"
)
_AROUND_A_NAME = re.compile(r":|\([^)]*\d[^)]*\)?|\S*(?:\d{5}|\d[.,:/]\d)\S*")
_NUMBER_AND_WORDS = re.compile(r"(?=.*\d).*[^\W\d]")
_MOST_ADDRESS_LINES = 5


def whole_name(match: Match) -> Match:
    """Its line, less any label or number."""
    if len(match.lines) > 1:
        return match
    text, end = match.lines[0]["text"], match.offset + len(match.printed)
    start = max((m.end() for m in _AROUND_A_NAME.finditer(text, 0, match.offset)), default=0)
    following = _AROUND_A_NAME.search(text, end)
    whole = text[start : following.start() if following else None]
    return match._replace(printed=whole.strip(), offset=start + len(whole) - len(whole.lstrip()))


def whole_address(match: Match) -> Match | None:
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
