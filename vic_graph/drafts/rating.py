"""The answering look, and whatever else it takes to rate it."""

from collections.abc import Sequence
from dataclasses import replace

from vic_graph.answers.agreement import independent_look, rate_by_agreement
from vic_graph.answers.asking import Look, Question, Wording, look_at
from vic_graph.drafts.cross_check import cross_check
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, Parallel
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.state import Turn
from vic_graph.strategies import EXTRA_LOOKS, EXTRA_LOOKS_ON_DOUBT


def rated_look(
    state: Turn, resources: Resources, question: Question, builder: RequestBuilder, wording: Wording
) -> Calls[Look]:
    """The answering look, with the replies of any other calls that it took to rate it."""
    settings, source = builder.settings, builder.settings.confidence_source
    builder = replace(builder, host_instructions=state["host_instructions"])
    by_tokens = source in ("auto", "tokens") and builder.model.gives_logprobs_with(question.schema)
    has_text = bool(builder.printed)
    is_provisional = has_text or builder.node == "glance" or state.get("doubt") == "whole"
    is_provisional |= settings.check_premises and builder.node in ("direct", "cot")
    # An answer that may yet be repaired, overruled or corrected is sent whole, by `finish`.
    may_change = question.schema or is_provisional or settings.review_answer != "never"
    asking = look_at(
        question, replace(builder, logprobs=by_tokens, streamed=not may_change), wording
    )
    if source == "off":
        return (yield from asking)
    count = EXTRA_LOOKS_ON_DOUBT if state.get("first_draft") else EXTRA_LOOKS
    independent = [
        independent_look(question, builder.pixels_only(), conversation(state), reframed=not number)
        for number in range(count)
    ]

    others: Sequence[Look] = []
    look: Look
    by_agreement = source == "agreement" or (source == "auto" and not by_tokens)
    if by_agreement and not has_text:
        look, *others = yield Parallel([asking, *independent])
    else:
        look = yield from asking
        if has_text and (yield from cross_check(look, question, builder, state, resources)):
            return look
        is_unrated = look.answer and look.answer.confidence is None
        if look.answer and (by_agreement or (is_unrated and source == "auto")):
            others = yield Parallel(independent)
        elif is_unrated and source == "tokens":
            model = look.replies[-1].call["model"]
            look.warnings.append(f"{model} gave no log-probabilities: use confidence='auto'.")
    look.rating_replies = [reply for other in others for reply in other.replies]
    if others and look.answer:
        look.answer, replies = yield from rate_by_agreement(look.answer, others, question, builder)
        look.rating_replies += replies
    return look
