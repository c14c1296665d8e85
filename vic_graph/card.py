"""A result as HTML for a notebook. Inline and nearly colourless, to suit light and dark themes."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from vic_graph.answers.schemas import value_at
from vic_graph.images import ImageBlock, thumbnail
from vic_graph.summaries import cost, leaves, premise_line, rating
from vic_graph.trace import Source, Trace

# The classes keep MathJax off "$5 to $6".
_CARD = (
    '<div class="tex2jax_ignore mathjax_ignore" style="display:flex;flex-wrap:wrap;gap:16px;'
    'max-width:900px;padding:14px;border:1px solid #8886;border-radius:8px;font-family:sans-serif">'
)
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;text-align:left;vertical-align:top"
_CELL = f"{_TEXT};padding:4px 12px 4px 0;border-top:1px solid #8884"
_PICTURE = "display:block;max-width:280px;max-height:420px;margin:0"
_NOTE = "font-size:.85em;opacity:.75"
_SURE, _UNSURE = "#4a8", "#d80"
_REGION = "border:1px dashed #e5484d"
_SOURCE = "outline:2px solid #07c;outline-offset:1px;background:#07c2"


def card(question: str, images: Mapping[int, ImageBlock], answer: str, trace: Trace) -> str:
    pictures = "".join(_picture(number, image, trace) for number, image in images.items())
    notes = [
        f"{trace['route']}: {cost(trace['calls'])}",
        *(f"⚠ {text}" for text in trace["warnings"]),
    ]
    if trace["unsure"] is not None:
        notes.insert(
            0, f"Confidence {rating(trace['confidence'], trace['unsure'], trace['doubts'])}"
        )
    if not trace["fields"]:
        notes[:0] = [f"Printed: {_quoted(trace['sources'])}"] if trace["sources"] else []
    edge = f"border-left:3px solid {_UNSURE if trace['unsure'] else _SURE};padding:0 8px"
    shown = (
        f'<div style="margin:8px 0;{edge}">{_table(_fields(answer, trace))}</div>'
        if trace["fields"]
        else _paragraph(answer, f"font-size:1.2em;{edge}")
    )
    return (
        f'{_CARD}<div>{pictures}</div><div style="flex:1;min-width:260px">'
        f"{_paragraph(question, 'font-weight:600')}{_table(_working(trace))}{shown}"
        f"{''.join(_paragraph(note, _NOTE) for note in notes)}</div></div>"
    )


def _picture(number: int, image: ImageBlock, trace: Trace) -> str:
    small = thumbnail(image, 640)
    marks: list[tuple[Any, str, str]] = [(r, "Closer view", _REGION) for r in trace["regions"]]
    marks += [(source, f"Source: {source['text']}", _SOURCE) for source in trace["sources"]]
    outlines = "".join(
        _outline(place["box"], title, style)
        for place, title, style in marks
        if place["image"] == number
    )
    return (
        '<div style="position:relative;width:fit-content;margin-bottom:6px">'
        f'<img alt="Image {number}" style="{_PICTURE}" '
        f'src="data:{small["mime_type"]};base64,{small["base64"]}">{outlines}</div>'
    )


def _outline(box: Sequence[float], title: str, style: str) -> str:
    left, top, right, bottom = box
    return (
        f'<div title="{escape(title)}" style="position:absolute;box-sizing:border-box;{style};'
        f'left:{left:.2%};top:{top:.2%};width:{right - left:.2%};height:{bottom - top:.2%}"></div>'
    )


def _quoted(sources: Sequence[Source]) -> str:
    return "\n".join(
        f"“{source['text']}”" + (f", page {source['page']}" if "page" in source else "")
        for source in sources
    )


def _working(trace: Trace) -> list[tuple[str, ...]]:
    """What came before the answer: an overruled glance, the steps and their findings."""
    rows: list[tuple[str, ...]] = [("Assumes", premise_line(each)) for each in trace["premises"]]
    if trace["glance"] and any(call["node"] != "glance" for call in trace["calls"]):
        doubted = rating(trace["glance"]["confidence"], unsure=True)
        rows.append((f"At a glance ({doubted})", trace["glance"]["answer"]))
    steps = [f"{number}. {step}" for number, step in enumerate(trace["steps"], 1)]
    if len(steps) == len(trace["rationales"]):
        rows += zip(steps, trace["rationales"], strict=True)
    else:
        rows.append(("\n".join(steps), "\n".join(trace["rationales"])))
    return rows + [(f"{path} says", answer) for path, answer in trace["candidates"].items()]


def _fields(answer: str, trace: Trace) -> list[tuple[str, ...]]:
    values = json.loads(answer)
    rows: list[tuple[str, ...]] = []
    for path, field in leaves(trace["fields"]):
        value = value_at(values, path)
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rated = (
            ""
            if field["unsure"] is None
            else rating(field["confidence"], field["unsure"], field["doubts"])
        )
        row = path, shown, f"⚠ {rated}" if field["unsure"] else rated
        rows.append((*row, _quoted(field["sources"])) if trace["sources"] else row)
    return rows


def _table(rows: list[tuple[str, ...]]) -> str:
    body = "".join(
        f'<tr style="background:none"><td style="{_CELL};opacity:.75">{escape(label)}</td>'
        + "".join(f'<td style="{_CELL}">{escape(text)}</td>' for text in texts)
        + "</tr>"
        for label, *texts in rows
    )
    return f'<table style="width:100%;margin:0;border-collapse:collapse">{body}</table>'


def _paragraph(text: str, style: str) -> str:
    return f'<div style="{_TEXT};margin:8px 0;{style}">{escape(text)}</div>'
