"""A run's trace in words, for the terminal, the notebook card and an agent."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from vic_graph.prompts.composing import quoted
from vic_graph.trace import Call, CheckedClaim, Premise, Source

_REASONS = {
    "low_probability": "the model was not sure of it",
    "looks_disagree": "other looks gave another answer",
    "rater": "the app's own rating is low",
    "unrated": "not checked",
    "cut_off": "the reply was cut off",
    "repaired": "it was changed to fit the schema",
    "rule_failed": "it breaks a rule of the schema",
    "pages_unseen": "a page that could hold it was not looked at",
    "not_printed": "it was not found in the print",
    "premise": "the question assumes something that could not be confirmed",
    "contradicted": "the image says otherwise",
    "unchecked": "nothing could confirm it",
    "rejected": "a person rejected it",
}
_VERDICTS = ("contradicted", "unchecked", "supported")


def reasons(doubts: Sequence[str]) -> str:
    """Doubts in plain words."""
    return "; ".join(_REASONS[doubt] for doubt in doubts)


def cost(calls: Sequence[Call]) -> str:
    """Such as "3 calls, 412 tokens in, 57 out, 2.1 s"."""
    parts = [f"{len(calls)} call{'' if len(calls) == 1 else 's'}"]
    if all(call["input_tokens"] is not None for call in calls):
        parts.append(f"{sum(call['input_tokens'] or 0 for call in calls):,} tokens in")
        parts.append(f"{sum(call['output_tokens'] or 0 for call in calls):,} out")
    return ", ".join([*parts, f"{sum(call['seconds'] for call in calls):.1f} s"])


def rating(confidence: float | None, unsure: bool, doubts: Sequence[str] = ()) -> str:
    """Such as "0.99, sure", "0.00, unsure (the image says otherwise)" or "not checked"."""
    why = reasons([doubt for doubt in doubts if doubt != "unrated"])
    if confidence is None and not why:
        return _REASONS["unrated"]
    return f"{figure(confidence)}, {'unsure' if unsure else 'sure'}{f' ({why})' if why else ''}"


def figure(confidence: float | None) -> str:
    """Rounded down, so that an unsure answer never seems to reach `sure_above`."""
    if confidence is None:
        return _REASONS["unrated"]
    return f"{int(confidence * 100 + 1e-9) / 100:.2f}"


def is_doubted(part: Mapping[str, Any]) -> bool:
    """Whether anything speaks against it. One that was merely not checked is unsure too."""
    return any(doubt != "unrated" for doubt in part["doubts"])


def worst_first(claims: Sequence[CheckedClaim]) -> list[CheckedClaim]:
    return sorted(claims, key=lambda claim: _VERDICTS.index(claim["verdict"]))


def verdict_of(claim: CheckedClaim) -> str:
    return claim["verdict"] if claim["main"] else f"{claim['verdict']} (a side remark)"


def claim_lines(claim: CheckedClaim) -> list[str]:
    """The claim with its verdict, then any finding and sources."""
    found = [f"Found: {quoted(claim['finding'])}"] if claim["finding"] else []
    printed = [f"Printed: {source_line(source)}" for source in claim["sources"]]
    return [f"{quoted(claim['text'])}: {verdict_of(claim)}", *found, *printed]


def source_line(source: Source) -> str:
    """The print, and where it is."""
    left, top, right, bottom = source["box"]
    where = f"page {source['page']}" if "page" in source else f"image {source['image']}"
    place = f"{(left + right) / 2:.0%} across, {(top + bottom) / 2:.0%} down"
    return f"{quoted(source['text'])} ({where}, {place})"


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
