"""A result as HTML for a notebook. Inline and nearly colourless, to suit light and dark themes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import value_at
from vic_graph.display.summaries import (
    cost,
    figure,
    is_doubted,
    leaves,
    premise_line,
    rating,
    reasons,
    verdict_of,
    worst_first,
)
from vic_graph.images import ImageBlock, thumbnail
from vic_graph.trace import CheckedClaim, Source, Trace

# The classes keep MathJax off "$5 to $6".
_CARD = (
    '<div class="tex2jax_ignore mathjax_ignore" style="display:flex;flex-wrap:wrap;gap:16px;'
    "box-sizing:border-box;max-width:1200px;padding:14px;border:1px solid #8886;border-radius:8px;"
    'font-family:sans-serif;line-height:1.35">'
)
_TEXT = "white-space:pre-wrap;overflow-wrap:break-word;text-align:left;vertical-align:top"
_CELL = f"{_TEXT};max-width:22em;padding:4px 8px;border-top:1px solid #8884"
_NOTE = "font-size:.85em;opacity:.75"
_SURE, _UNSURE, _WRONG, _UNCHECKED = "#4a8", "#d80", "#e44", "#888"
_COLOURS = {"supported": _SURE, "unchecked": _UNSURE, "contradicted": _WRONG}
_REGION = "border:1px dashed #8888"
_SOURCE = "outline:1px solid #07c;outline-offset:1px;background:#07c2"
_DOUBTED = f"outline:2px solid {_UNSURE};outline-offset:1px;background:{_UNSURE}3"
_LEGIBLE_SIDE, _SMALL_SIDE, _MOST_PLAIN_PAGES = 1400, 160, 2


def card(question: str, images: Mapping[int, ImageBlock], answer: str, trace: Trace) -> str:
    """The verdict comes first, then what is unsure, the answer, and how it came about."""
    if trace["fields"]:
        value = json.loads(answer)
        shown = _doubted_fields(value, trace) + _object(value, trace["fields"])
    else:
        sources = "" if trace["claims"] else _printed(trace["sources"])
        shown = _text(answer, "margin:10px 0;font-size:1.2em") + sources
    parts = [
        _text(question, "margin-bottom:8px;font-weight:600"),
        _verdict(trace),
        *(_text(f"⚠ {text}", f"margin:6px 0;{_NOTE}") for text in trace["warnings"]),
        shown,
        *map(_claim, worst_first(trace["claims"])),
        _working(trace),
        _text(f"{trace['route']}: {cost(trace['calls'])}", f"margin-top:10px;{_NOTE}"),
    ]
    return (
        f'{_CARD}<div style="flex:1 1 360px;min-width:0">{"".join(parts)}</div>'
        f'<div style="flex:1 1 480px;min-width:0">{_pictures(images, trace)}</div></div>'
    )


def _verdict(trace: Trace) -> str:
    colour = _UNSURE if is_doubted(trace) else _UNCHECKED if trace["unsure"] else _SURE
    word = {_SURE: "Sure", _UNSURE: "Unsure", _UNCHECKED: "Not checked"}[colour]
    rated = "" if trace["confidence"] is None else f", confidence {figure(trace['confidence'])}"
    why = f": {reasons(trace['doubts'])}" if is_doubted(trace) else ""
    return _edged(colour, f"<b>{word}</b>{rated}{why}", f"{colour}2")


def _claim(claim: CheckedClaim) -> str:
    verdict = f"<b>{verdict_of(claim).capitalize()}:</b> {escape(claim['text'])}"
    found = _text(claim["finding"] and f"Found: {claim['finding']}", _NOTE)
    lines = f'<div style="{_TEXT}">{verdict}</div>{found}{_printed(claim["sources"])}'
    return _edged(_COLOURS[claim["verdict"]], lines)


# An object


def _doubted_fields(value: Any, trace: Trace) -> str:
    return "".join(
        _edged(
            _UNSURE,
            _text(path if leaf.get("items") else f"{path}: {Answer(value_at(value, path)).text}")
            + _text(f"⚠ {_rating(leaf)}", _NOTE)
            + _printed(leaf["sources"]),
        )
        for path, leaf in leaves(trace["fields"])
        if is_doubted(leaf)
    )


def _object(value: Any, fields: Mapping[str, Any]) -> str:
    """Single values in one table, and then a table for each list."""
    lists = {path: part["items"] for path, part in fields.items() if part.get("items")}
    rows = (
        _cell(_name(path), _NOTE) + _value(value_at(value, path), part, with_source=True)
        for path, part in fields.items()
        if path not in lists
    )
    return _table(rows) + "".join(_list(p, value_at(value, p), parts) for p, parts in lists.items())


def _list(name: str, items: Sequence[Any], parts: Sequence[Any]) -> str:
    """Rows are numbered from 0, as in a field's path."""
    columns = list(dict.fromkeys(path for part in parts for path in part.get("fields", ())))
    rows = [
        "".join(_cell(_name(path), "font-size:.85em;font-weight:600") for path in [name, *columns])
    ]
    for number, (item, part) in enumerate(zip(items, parts, strict=True)):
        own = part.get("fields", {})
        cells = [_value(value_at(item, p), own[p]) if p in own else _cell("") for p in columns]
        rows.append(_cell(str(number), _NOTE) + "".join(cells if own else [_value(item, part)]))
    return _table(rows)


def _value(value: Any, part: Mapping[str, Any], *, with_source: bool = False) -> str:
    """Its rating and its print show under the pointer."""
    style = f"background:{_UNSURE}3" if is_doubted(part) else ""
    source = _printed(part["sources"]) if with_source else ""
    title = "\n".join([_rating(part), *map(_quoted, part["sources"])])
    return _cell(escape(Answer(value).text) + source, style, title)


def _name(path: str) -> str:
    """It may wrap between its words, and nowhere else."""
    return escape(path).replace(".", ".<wbr>").replace("_", "_<wbr>")


def _rating(part: Mapping[str, Any]) -> str:
    return rating(part["confidence"], part["unsure"], part["doubts"])


def _working(trace: Trace) -> str:
    """What came before the answer: an overruled glance, the steps and their findings."""
    rows = [("Assumes", premise_line(each)) for each in trace["premises"]]
    if trace["glance"] and (trace["steps"] or any(c["node"] == "closer" for c in trace["calls"])):
        doubted = rating(trace["glance"]["confidence"], unsure=True)
        rows.append((f"At a glance ({doubted})", trace["glance"]["answer"]))
    steps = [f"{number}. {step}" for number, step in enumerate(trace["steps"], 1)]
    if len(steps) == len(trace["rationales"]):
        rows += zip(steps, trace["rationales"], strict=True)
    else:
        rows.append(("\n".join(steps), "\n".join(trace["rationales"])))
    rows += [(f"{path} says", answer) for path, answer in trace["candidates"].items()]
    table = _table(_cell(escape(label), "opacity:.75") + _cell(escape(x)) for label, x in rows)
    return table and (
        f'<details style="margin-top:10px"{"" if trace["fields"] else " open"}>'
        f'<summary style="display:list-item;{_NOTE}">How it was answered</summary>{table}</details>'
    )


# The pictures


def _pictures(images: Mapping[int, ImageBlock], trace: Trace) -> str:
    """Those with a source are legible, or else the first few. The others follow, small."""
    doubted = [leaf for _, leaf in leaves(trace["fields"]) if is_doubted(leaf)]
    doubted += [claim for claim in trace["claims"] if claim["verdict"] != "supported"]
    in_doubt = [source for part in doubted for source in part["sources"]]
    sources = trace["sources"] + [source for source in in_doubt if source not in trace["sources"]]
    marks: list[tuple[Any, str, str]] = [(r, "Closer view", _REGION) for r in trace["regions"]]
    marks += [(s, f"Source: {s['text']}", _DOUBTED if s in in_doubt else _SOURCE) for s in sources]
    legible = {source["image"] for source in sources} or [*images][:_MOST_PLAIN_PAGES]
    return "".join(
        _picture(
            number,
            thumbnail(images[number], _LEGIBLE_SIDE if number in legible else _SMALL_SIDE),
            "".join(_outline(*mark) for mark in marks if mark[0]["image"] == number),
        )
        for number in sorted(images, key=lambda number: number not in legible)
    )


def _picture(number: int, image: ImageBlock, outlines: str) -> str:
    return (
        '<div style="position:relative;display:inline-block;vertical-align:top;margin-bottom:6px;'
        f'outline:1px solid #8884"><img alt="Image {number}" title="Image {number}" '
        'style="display:block;max-width:100%;height:auto;margin:0" '
        f'src="data:{image["mime_type"]};base64,{image["base64"]}">{outlines}</div> '
    )


def _outline(place: Mapping[str, Any], title: str, style: str) -> str:
    left, top, right, bottom = place["box"]
    return (
        f'<div title="{escape(title)}" style="position:absolute;box-sizing:border-box;{style};'
        f'left:{left:.2%};top:{top:.2%};width:{right - left:.2%};height:{bottom - top:.2%}"></div>'
    )


# Pieces. Only `_text` escapes what it is given: the others take HTML.


def _printed(sources: Sequence[Source]) -> str:
    return _text("\n".join(f"Printed: {_quoted(source)}" for source in sources), _NOTE)


def _quoted(source: Source) -> str:
    return f"“{source['text']}”" + (f", page {source['page']}" if "page" in source else "")


def _text(text: str, style: str = "") -> str:
    return text and f'<div style="{_TEXT};{style}">{escape(text)}</div>'


def _edged(colour: str, html: str, background: str = "none") -> str:
    style = f"margin:6px 0;padding:3px 8px;border-left:3px solid {colour};background:{background}"
    return f'<div style="{style}">{html}</div>'


def _cell(html: str, style: str = "", title: str = "") -> str:
    return f'<td title="{escape(title)}" style="{_CELL};{style}">{html}</td>'


def _table(rows: Iterable[str]) -> str:
    """One that is too wide scrolls, since words that are broken to fit cannot be read."""
    body = "".join(f'<tr style="background:none">{row}</tr>' for row in rows)
    style = "width:100%;margin:0;border-collapse:collapse;table-layout:auto;font-size:inherit"
    table = f'<table style="{style}">{body}</table>'
    return body and f'<div style="margin:10px 0;overflow-x:auto">{table}</div>'
