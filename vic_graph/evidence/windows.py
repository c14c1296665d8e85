"""Where the text says to look: a few whole lines around a label, a value or the page's head."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vic_graph.evidence.finding import Match, PageText
from vic_graph.evidence.lines import Line, around, middle, on_picture
from vic_graph.evidence.relevance import quotes_a_label, without_quotes
from vic_graph.views.pointing import LabelledRegion

# In heights of a line.
_ABOVE, _BELOW, _HEAD, _MARGIN = 2.2, 3.2, 14, 0.2
_HEAD_ROWS = 9
_SIDE_MARGIN = 0.02
# On the scale of `label_score`, where a label of four letters that is just the word sought has 4.
_LEAST_SCORE, _VALUE_SCORE = 3, 5
# A word that is not quoted, such as "amount", may label something else.
_UNQUOTED_SHARE = 0.7
# This only chooses a view, and no verdict rests on it.
_AT_THE_HEAD = re.compile(
    r"(?i)\b(?:name|called|company|shop|store|vendor|seller|supplier|merchant|issuer|title|address)\b"
)


class Sought(NamedTuple):
    """A question, a field or a step."""

    words: str
    matches: Sequence[Match] = ()
    """Where an earlier answer to it is printed."""
    field: str | None = None
    """The field's path, or "" for a question that has no fields."""
    label: str = ""


class _Window(NamedTuple):
    page: PageText
    box: list[float]
    needed: list[Line]


def regions_for(
    soughts: Sequence[Sought], pages: Sequence[PageText], *, each: int, most: int
) -> list[LabelledRegion]:
    """Up to `each` regions for each thing sought. Those that are close together share one."""
    choices = [_windows(sought, pages)[:each] for sought in soughts]
    ranked = sorted((rank, n) for n, own in enumerate(choices) for rank in range(len(own)))
    chosen: list[tuple[_Window, list[Sought]]] = []
    for rank, number in ranked:
        window = choices[number][rank]
        shared = next((served for other, served in chosen if _holds(other, window)), None)
        if shared is not None:
            shared.append(soughts[number])
        elif len(chosen) < most:
            chosen.append((window, [soughts[number]]))
    return [
        LabelledRegion(
            image=window.page.image,
            box=on_picture(window.box, window.page.reading),
            label="\n".join(dict.fromkeys(sought.label for sought in served)),
            fields=list(dict.fromkeys(each.field for each in served if each.field is not None)),
        )
        for window, served in chosen
    ]


def _windows(sought: Sought, pages: Sequence[PageText]) -> list[_Window]:
    """The best first: at the best label, at the earlier answer, and for a name at the head."""
    scored = []
    is_quoted = quotes_a_label(sought.words)
    page = max(pages, key=lambda page: page.best_label(sought.words)[0])
    score, line = page.best_label(sought.words)
    if score >= _LEAST_SCORE or (score and is_quoted):
        scored.append((score if is_quoted else score * _UNQUOTED_SHARE, _around(page, [line])))
    if head := _head(pages[0]) if _AT_THE_HEAD.search(without_quotes(sought.words)) else None:
        scored.append((_LEAST_SCORE, head))
    for match in sought.matches:
        score = match.page.label_score(sought.words, match)
        score += _VALUE_SCORE if score or not is_quoted else 0
        window = _around(match.page, match.lines)
        scored.append((score, head if head and _holds(head, window) else window))
    return [window for _, window in sorted(scored, key=lambda pair: -pair[0])]


def _head(page: PageText) -> _Window:
    top = middle(page.lines[0])
    rows = _rows_between(page, top, top + _HEAD * page.line_height)[:_HEAD_ROWS]
    return _window(page, rows, [line for row in rows for line in row])


def _around(page: PageText, lines: list[Line]) -> _Window:
    _, top, _, bottom = around(line["box"] for line in lines)
    unit = page.line_height
    rows = _rows_between(page, top - _ABOVE * unit, bottom + _BELOW * unit)
    # A value may stand under its label.
    under = [row[0] for row in rows if page.row_number(row[0]) == page.row_number(lines[-1]) + 1]
    return _window(page, rows, [*lines, *under])


def _window(page: PageText, rows: Sequence[Sequence[Line]], needed: list[Line]) -> _Window:
    left, top, right, bottom = around(line["box"] for row in rows for line in row)
    # The margin stops short of the next line, so that none is cut through.
    margin = _MARGIN * page.line_height
    others = [line["box"] for line in page.lines if not top <= middle(line) <= bottom]
    top = max([0, top - margin, *(min(top, box[3]) for box in others if box[1] < top)])
    bottom = min([1, bottom + margin, *(max(bottom, box[1]) for box in others if box[3] > bottom)])
    box = [max(0, left - _SIDE_MARGIN), top, min(1, right + _SIDE_MARGIN), bottom]
    return _Window(page, box, needed)


def _rows_between(page: PageText, top: float, bottom: float) -> list[list[Line]]:
    return [row for row in page.rows if any(top <= middle(line) <= bottom for line in row)]


def _holds(outer: _Window, inner: _Window) -> bool:
    _, top, _, bottom = outer.box
    return outer.page is inner.page and all(top <= middle(line) <= bottom for line in inner.needed)
