"""Where the text says to look: a few whole lines around a label, a value or the page's head."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from vic_graph.evidence.claims import ADDRESS, NAME, asks_for
from vic_graph.evidence.finding import Match, Page
from vic_graph.evidence.lines import Line, around, height, middle
from vic_graph.evidence.relevance import label_score, without_quotes
from vic_graph.views.pointing import LabelledRegion
from vic_graph.views.turning import turn_box

# In heights of a line.
_ABOVE, _BELOW, _HEAD, _MARGIN = 2.2, 3.2, 9, 0.2
_SIDE_MARGIN = 0.02
# On the scale of `label_score`, where a label of four letters that is just the word sought has 4.
_LEAST_SCORE, _VALUE_SCORE = 3, 4.5


class Sought(NamedTuple):
    """A question, a field or a step."""

    words: str
    matches: Sequence[Match] = ()
    """Where an earlier answer to it is printed."""
    field: str | None = None
    """The field's path, or "" for a question that has no fields."""
    label: str = ""


class _Window(NamedTuple):
    page: Page
    box: list[float]
    needed: list[Line]


def regions_for(
    soughts: Sequence[Sought], pages: Sequence[Page], *, each: int, most: int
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
            box=turn_box(window.box, -window.page.turn),
            label="\n".join(dict.fromkeys(sought.label for sought in served)),
            fields=list(dict.fromkeys(each.field for each in served if each.field is not None)),
        )
        for window, served in chosen
    ]


def _windows(sought: Sought, pages: Sequence[Page]) -> list[_Window]:
    """The best first: at the best label, at the earlier answer, and for a name at the head."""
    names_its_label = sought.words != without_quotes(sought.words)
    scored = []
    labels = [(label_score(sought.words, ln["text"]), p, ln) for p in pages for ln in p.lines]
    score, page, line = max(labels, key=lambda label: label[0])
    if score >= _LEAST_SCORE or (score and names_its_label):
        scored.append((score, _around(page, [line])))
    for match in sought.matches:
        score = match.page.label_score(sought.words, match)
        score += _VALUE_SCORE if score or not names_its_label else 0
        scored.append((score, _around(match.page, match.lines)))
    if asks_for(NAME, sought.words) or asks_for(ADDRESS, sought.words):
        scored.append((_LEAST_SCORE, _around(pages[0], pages[0].lines[:1], below=_HEAD)))
    return [window for _, window in sorted(scored, key=lambda pair: -pair[0])]


def _around(page: Page, lines: list[Line], below: float = _BELOW) -> _Window:
    unit = median(map(height, page.lines))
    _, top, _, bottom = around(line["box"] for line in lines)
    top, bottom = top - _ABOVE * unit, bottom + below * unit
    rows = [row for row in page.rows if any(top <= middle(line) <= bottom for line in row)]
    shown = [line for row in rows for line in row]
    left, top, right, bottom = around(line["box"] for line in shown)
    # The margin stops short of the next line, so that none is cut through.
    others = [line["box"] for line in page.lines if not top <= middle(line) <= bottom]
    top = max([top - _MARGIN * unit, *(min(top, box[3]) for box in others if box[1] < top)])
    bottom = min([bottom + _MARGIN * unit, *(max(bottom, b[1]) for b in others if b[3] > bottom)])
    box = [max(0, left - _SIDE_MARGIN), max(0, top), min(1, right + _SIDE_MARGIN), min(1, bottom)]
    # A value may stand under its label.
    under = [line for line in shown if page.row_number(line) == page.row_number(lines[-1]) + 1]
    return _Window(page, box, shown if below == _HEAD else [*lines, *under])


def _holds(outer: _Window, inner: _Window) -> bool:
    _, top, _, bottom = outer.box
    return outer.page is inner.page and all(top < middle(line) < bottom for line in inner.needed)
