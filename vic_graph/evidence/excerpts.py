"""The part of what was read that a call is given."""

from collections.abc import Sequence
from typing import NamedTuple

from vic_graph.evidence.finding import PageText
from vic_graph.evidence.lines import Reading, among_lines, middle, text_of
from vic_graph.evidence.relevance import label_score, relevance
from vic_graph.prompts.style import Style
from vic_graph.trace import Region

# A value follows its label more often than it comes before it, and a name heads its page.
_SHARE_BELOW, _SHARE_ABOVE, _SHARE_AT_TOP = 0.85, 0.7, 0.6
_FENCE = '"""'


class _Row(NamedTuple):
    page: PageText
    labels: list[str]
    text: str


def excerpt(
    pages: Sequence[PageText], sought: str, style: Style, within: Region | None = None
) -> str:
    """The rows that bear most on what is sought, in reading order, as a quotation."""
    budget = style.text_budget
    rows = [row for page in pages for row in _rows(page, within, budget // 2)]
    kept = rows
    if sum(len(row.text) + 1 for row in rows) > budget:
        kept = _most_relevant(rows, sought, budget)
    parts = []
    for page in pages:
        # Or a picture could end its own quotation, and go on as if it were the user.
        if text := "\n".join(row.text.replace('""', "''") for row in kept if row.page is page):
            title = f"Image {page.image}:\n" if len(pages) > 1 or page.image > 1 else ""
            parts.append(f"{title}{_FENCE}\n{text}\n{_FENCE}")
    heading = style.text_heading if len(kept) == len(rows) else style.cut_text_heading
    return "\n".join([heading, *parts]) if parts else ""


def warnings_of_cut(readings: Sequence[Reading], style: Style) -> list[str]:
    budget = style.text_budget
    length = sum(len(line["text"]) + 1 for reading in readings for line in reading["lines"])
    warning = f"Of the {length:,} characters read, a call gets the {budget:,} most relevant."
    return [warning] if length > budget else []


def _rows(page: PageText, within: Region | None, longest: int) -> list[_Row]:
    if within and within["image"] != page.image:
        return []
    left, top, right, bottom = among_lines(within["box"], page.reading) if within else (0, 0, 1, 1)
    shown = (
        [
            line
            for line in row
            if top <= middle(line) <= bottom and line["box"][0] <= right and left <= line["box"][2]
        ]
        for row in page.rows
    )
    return [
        _Row(page, [line["text"] for line in row], text[start : start + longest])
        for row in shown
        for text in [text_of(row)]
        for start in range(0, len(text), longest)
    ]


def _most_relevant(rows: Sequence[_Row], sought: str, budget: int) -> list[_Row]:
    as_label = _scaled([max(label_score(sought, text) for text in row.labels) for row in rows])
    as_prose = _scaled(relevance(sought, [row.text for row in rows]))
    scores = [max(label, prose / 2) for label, prose in zip(as_label, as_prose, strict=True)]
    scores[0] = max(scores[0], _SHARE_AT_TOP)
    for at in range(1, len(rows)):
        scores[at] = max(scores[at], scores[at - 1] * _SHARE_BELOW)
    for at in reversed(range(len(rows) - 1)):
        scores[at] = max(scores[at], scores[at + 1] * _SHARE_ABOVE)
    kept = []
    for at in sorted(range(len(rows)), key=lambda at: -scores[at]):
        if (budget := budget - len(rows[at].text) - 1) < 0:
            break
        kept.append(at)
    return [rows[at] for at in sorted(kept)]


def _scaled(scores: list[float]) -> list[float]:
    highest = max(scores) or 1
    return [score / highest for score in scores]
