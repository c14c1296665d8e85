"""A run's output in words, for an agent's model."""

from collections.abc import Sequence

from vic_graph.conversation.numbering import listed
from vic_graph.display.summaries import (
    claim_lines,
    figure,
    is_doubted,
    leaves,
    premise_line,
    reasons,
    source_line,
    worst_first,
)
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.trace import RATING_DOUBTS, CheckedClaim, Review, Trace


def report(answer: str, trace: Trace) -> str:
    review, numbers = trace.get("review"), trace.get("images", [1])
    if review and "rejected" in review:
        return f"{answer}\nThere is no answer from the images. Do not guess one."
    # What the model saw led to the answer that was wrong.
    is_corrected = review and review["corrections"] is not None
    findings = [] if is_corrected else trace["rationales"]
    premises = [] if is_corrected else trace.get("premises", [])
    claims = [] if is_corrected else trace.get("claims", [])
    return paragraphs(
        f"Looked at: {listed(numbers)}" if numbers != [1] else "",
        section("The question takes for granted", [f"- {premise_line(p)}" for p in premises]),
        section("Findings", [f"- {finding}" for finding in findings]),
        claims_section(claims) or section("Printed in the image", _sources(trace)),
        section("Warnings", trace["warnings"]),
        _reviewed(review) if review else _confidence(trace),
        f"Answer: {answer}",
    )


def claims_section(claims: Sequence[CheckedClaim]) -> str:
    items = ["- " + "\n  ".join(claim_lines(claim)) for claim in worst_first(claims)]
    return section("What the answer claims, checked against the image", items)


def _sources(trace: Trace) -> list[str]:
    parts = [(f"{path}: ", leaf) for path, leaf in leaves(trace.get("fields", {}))] or [("", trace)]
    return [f"- {name}{source_line(s)}" for name, part in parts for s in part.get("sources", ())]


def _reviewed(review: Review) -> str:
    if (corrections := review["corrections"]) is None:
        return "A person approved the answer."
    which = f" ({', '.join(corrections)})" if isinstance(corrections, dict) else ""
    return f"A person corrected the answer{which}. Use it as it stands."


def _confidence(trace: Trace) -> str:
    line = f"Confidence: {figure(trace['confidence'])}{' (unsure)' if is_doubted(trace) else ''}"
    doubted = [path for path, leaf in leaves(trace["fields"]) if is_doubted(leaf)]
    if lasting := [d for d in trace["doubts"] if d not in (*RATING_DOUBTS, "unrated")]:
        line += f"\nDoubts: {reasons(lasting)}"
    return f"{line}\nUnsure of: {', '.join(doubted)}" if doubted else line
