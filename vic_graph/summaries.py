"""A run's trace in words, for the terminal, the notebook card and an agent."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vic_graph.trace import Call, Premise, Source


def cost(calls: Sequence[Call]) -> str:
    """Such as "3 calls, 412 tokens in, 57 out, 2.1 s"."""
    parts = [f"{len(calls)} call{'' if len(calls) == 1 else 's'}"]
    if all(call["input_tokens"] is not None for call in calls):
        parts.append(f"{sum(call['input_tokens'] or 0 for call in calls):,} tokens in")
        parts.append(f"{sum(call['output_tokens'] or 0 for call in calls):,} out")
    return ", ".join([*parts, f"{sum(call['seconds'] for call in calls):.1f} s"])


def rating(confidence: float | None, unsure: bool | None, doubts: Sequence[str] = ()) -> str:
    """Such as "0.99, sure", or "0.00, unsure (not printed)"."""
    why = f" ({', '.join(doubts).replace('_', ' ')})" if doubts else ""
    return f"{figure(confidence)}, {'unsure' if unsure else 'sure'}{why}"


def figure(confidence: float | None) -> str:
    """Rounded down, so that an unsure answer never seems to reach `sure_above`."""
    return "not rated" if confidence is None else f"{int(confidence * 100 + 1e-9) / 100:.2f}"


def source_line(source: Source) -> str:
    """The print in quotes, so that it stays one line of text, and where it is."""
    left, top, right, bottom = source["box"]
    where = f"page {source['page']}" if "page" in source else f"image {source['image']}"
    place = f"{(left + right) / 2:.0%} across, {(top + bottom) / 2:.0%} down"
    return f"{json.dumps(source['text'], ensure_ascii=False)} ({where}, {place})"


def premise_line(premise: Premise) -> str:
    verdict = {True: "there", False: "not there", None: "could not tell"}[premise["holds"]]
    return f"{premise['text']}: {verdict}"


def leaves(fields: Mapping[Any, Any], above: str = "") -> Iterator[tuple[str, Any]]:
    """Each leaf of a trace's `fields` with its path, and any list that is in doubt beyond them."""
    for name, part in fields.items():
        parts = part.get("fields") or dict(enumerate(part.get("items", ())))
        explained = {doubt for each in parts.values() for doubt in each["doubts"]}
        if not parts:
            yield f"{above}{name}", part
        elif not explained.issuperset(part["doubts"]):
            yield f"{above}{name}", part | {"sources": []}
        yield from leaves(parts, f"{above}{name}.")
