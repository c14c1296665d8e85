"""How a reply ended. Providers report filters and failures as successes, some with half a text."""

import re
from typing import NamedTuple

from langchain_core.messages import AIMessage

_FILTERED = re.compile(
    r"filter|guardrail|safety|block|prohibited|recitation|refus|spii|sensitive|moderat|toxic"
    r"|censor|armor|^language$|^escalation$|^pup_"
)
_OUT_OF_TOKENS = re.compile(
    r"length|max_?\w*tokens?|token_limit|context_window|error_limit|^continuation$"
)
_FAILED = re.compile(
    r"error|abort|fail|cancel|malformed|time_?out|time_limit|insufficient|unexpected|^(un)?load$"
    r"|^repetition"
    # The Responses API's statuses, which count only where it gives no reason beside them.
    r"|^(?:incomplete|queued|in_progress)$"
)
_COMPLETE = re.compile(
    r"stop|stop_sequence|end_turn|end|eos|eos_token|completed?|finished|tool_calls?|tool_use"
    r"|function_call|ok|success"
)
_REASON_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")


class Ending(NamedTuple):
    failure: str | None = None
    warning: str | None = None
    cut_off: bool = False


def ending_of(message: AIMessage) -> Ending:
    facts = message.response_metadata
    reason = _reason(message)
    normalized = facts.get("normalized_finish_reason")
    blocked = (facts.get("prompt_feedback") or {}).get("block_reason")
    if blocked or normalized == "content_filter" or _FILTERED.search(reason):
        return Ending(f"was stopped by a safety filter ({blocked or reason or normalized})")
    if (refusal := _refusal(message)) or normalized == "refusal":
        return Ending(f"refused ({(refusal or 'no reason given')[:200]})")
    if normalized == "length" or _OUT_OF_TOKENS.search(reason):
        return Ending(warning="was cut off at the token limit", cut_off=True)
    if normalized == "error" or _FAILED.search(reason) or facts.get("error"):
        return Ending(f"failed before its reply was complete ({reason or 'error'})")
    if not reason or _COMPLETE.fullmatch(reason):
        return Ending()
    return Ending(warning=f"ended for an unknown reason ({reason}), and may be incomplete")


def _reason(message: AIMessage) -> str:
    facts = message.response_metadata
    reasons = [(facts.get("incomplete_details") or {}).get("reason"), *map(facts.get, _REASON_KEYS)]
    if isinstance(facts.get("status"), str):
        reasons.append(facts["status"])
    reason = str(next(filter(None, reasons), "")).lower()[:80]
    # Merging a stream's chunks repeats a reason that came in several of them.
    return re.sub(r"^(.+?)\1+$", r"\1", reason)


def _refusal(message: AIMessage) -> str | None:
    standard = [] if isinstance(message.content, str) else message.content_blocks
    blocks = (block.get("value", block) for block in map(dict, standard))
    refusals = [b["refusal"] for b in blocks if isinstance(b, dict) and "refusal" in b]
    refusal = message.additional_kwargs.get("refusal") or next(filter(None, refusals), None)
    return str(refusal or "no reason given") if refusal or refusals else None
