"""A result as HTML for a notebook. Inline and nearly colourless, to suit light and dark themes."""

import json
from collections.abc import Sequence
from html import escape

from vic_graph.answers.schemas import value_at
from vic_graph.images import ImageBlock, thumbnail
from vic_graph.summaries import cost, rating
from vic_graph.trace import Trace

# The classes keep MathJax off "$5 to $6".
_CARD = (
    '<div class="tex2jax_ignore mathjax_ignore" style="display:flex;flex-wrap:wrap;gap:16px;'
    'max-width:900px;padding:14px;border:1px solid #8886;border-radius:8px;font-family:sans-serif">'
)
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;text-align:left;vertical-align:top"
_CELL = f"{_TEXT};padding:4px 12px 4px 0;border-top:1px solid #8884"
_NOTE = "font-size:.85em;opacity:.75"
_SURE, _UNSURE = "#4a8", "#d80"


def card(question: str, images: Sequence[ImageBlock], answer: str, trace: Trace) -> str:
    pictures = "".join(_picture(number, image, trace) for number, image in enumerate(images, 1))
    notes = [
        f"{trace['route']}: {cost(trace['calls'])}",
        *(f"⚠ {text}" for text in trace["warnings"]),
    ]
    if trace["unsure"] is not None:
        notes.insert(0, f"Confidence {rating(trace['confidence'], trace['unsure'])}")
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
    small = thumbnail(image, 440)
    boxes = [region["box"] for region in trace["regions"] if region["image"] == number]
    outlines = "".join(
        f'<div title="Closer view" style="position:absolute;box-sizing:border-box;'
        f"left:{left:.2%};top:{top:.2%};width:{right - left:.2%};height:{bottom - top:.2%};"
        f'border:2px solid #e5484d"></div>'
        for left, top, right, bottom in boxes
    )
    return (
        '<div style="position:relative;width:fit-content;margin-bottom:6px">'
        f'<img alt="Image {number}" style="display:block;max-width:220px;margin:0" '
        f'src="data:{small["mime_type"]};base64,{small["base64"]}">{outlines}</div>'
    )


def _working(trace: Trace) -> list[tuple[str, ...]]:
    """What came before the answer: an overruled glance, the steps and their findings."""
    rows: list[tuple[str, ...]] = []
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
    for path, field in trace["fields"].items():
        value = value_at(values, path)
        shown = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        rated = "" if field["unsure"] is None else rating(field["confidence"], field["unsure"])
        rows.append((path, shown, f"⚠ {rated}" if field["unsure"] else rated))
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
