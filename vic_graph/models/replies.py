"""Reading a model's message: its text, its cost, and whether it ended well."""

from typing import Any, NamedTuple

from langchain_core.messages import AIMessage

from vic_graph.errors import VicModelError
from vic_graph.models.markup import without_markup
from vic_graph.models.tokens import tokens_of
from vic_graph.trace import Call

# Parts of the reasons that providers and servers give. LangChain normalizes only some.
_FILTERED = ("filter", "guardrail", "safety", "block", "prohibited", "recitation", "refus", "spii")
_FILTERED_BY_GEMINI = ("language", "escalation", "pup_", "armor")
_OUT_OF_TOKENS = ("length", "max_tokens", "max_output_tokens", "context_window", "continuation")
_FAILED = ("error", "abort", "fail", "cancel", "malformed", "timeout", "repetition", "incomplete")
_COMPLETE = ("stop", "stop_sequence", "end_turn", "eos", "eos_token", "complete", "completed")
_REASON_KEYS = ("finish_reason", "stop_reason", "stopReason", "done_reason")


class Reply(NamedTuple):
    call: Call
    """The trace's record, which holds the raw text."""
    text: str
    """The text without reasoning or special tokens."""
    cut_off: bool
    failure: str | None
    """Why the reply cannot be used, such as "gave no reply"."""
    warnings: tuple[str, ...] = ()
    tokens: list[tuple[str, float]] | None = None
    """Tokens that spell the raw text exactly, each with a log-probability, which may be -inf."""
    message: AIMessage | None = None
    """The model's message, with `text` as its text. None where another run paid for the reply."""

    def require(self) -> list[str]:
        """Raise if the reply failed. Otherwise return the warnings that it deserves."""
        if self.failure:
            model, node = self.call["model"], self.call["node"]
            raise VicModelError(f"{model} {self.failure} at the {node} step.")
        return list(self.warnings)


class Ending(NamedTuple):
    failure: str | None = None
    warning: str | None = None
    cut_off: bool = False


def ending_of(message: AIMessage) -> Ending:
    """Providers report filters and failures as successes, some with half a text."""
    facts = message.response_metadata
    reason = _reason(message)
    normalized = facts.get("normalized_finish_reason")

    def says(*parts: str) -> bool:
        return any(part in reason for part in parts)

    blocked = (facts.get("prompt_feedback") or {}).get("block_reason")
    if blocked or normalized == "content_filter" or says(*_FILTERED, *_FILTERED_BY_GEMINI):
        return Ending(f"was stopped by a safety filter ({blocked or reason or normalized})")
    if (refusal := _refusal(message)) or normalized == "refusal":
        return Ending(f"refused ({(refusal or 'no reason given')[:200]})")
    if normalized == "length" or says(*_OUT_OF_TOKENS):
        return Ending(warning="was cut off at the token limit", cut_off=True)
    if normalized == "error" or says(*_FAILED) or facts.get("error"):
        return Ending(f"failed before its reply was complete ({reason or 'error'})")
    # Merging a stream's chunks repeats a reason that came in several of them.
    if says("tool_") or any(not reason.replace(word, "") for word in _COMPLETE):
        return Ending()
    return Ending(warning=f"ended for an unknown reason ({reason}), and may be incomplete")


def _reason(message: AIMessage) -> str:
    facts = message.response_metadata
    reasons = [(facts.get("incomplete_details") or {}).get("reason"), *map(facts.get, _REASON_KEYS)]
    if isinstance(facts.get("status"), str):
        reasons.append(facts["status"])
    return str(next(filter(None, reasons), "")).lower()[:80]


def _refusal(message: AIMessage) -> str | None:
    standard = [] if isinstance(message.content, str) else message.content_blocks
    blocks = (block.get("value", block) for block in map(dict, standard))
    refusals = [b["refusal"] for b in blocks if isinstance(b, dict) and "refusal" in b]
    refusal = message.additional_kwargs.get("refusal") or next(filter(None, refusals), None)
    return str(refusal or "no reason given") if refusal or refusals else None


def read_reply(message: AIMessage, *, node: str, model: str, seconds: float) -> Reply:
    text = without_markup(str(message.text))
    call = call_of(message, node=node, model=model, seconds=seconds)
    ending = ending_of(message)
    failure = ending.failure
    if not (text or failure):
        failure = "ran out of tokens before replying" if ending.cut_off else "gave no reply"
    warnings = (f"The {node} reply {ending.warning}.",) if ending.warning else ()
    cleaned = _cleaned(message, text)
    return Reply(call, text, ending.cut_off, failure, warnings, tokens_of(message), cleaned)


def call_of(message: AIMessage, *, node: str, model: str, seconds: float) -> Call:
    """The trace's record of a reply."""
    usage: Any = message.usage_metadata or {}
    details = usage.get("input_token_details", {})

    def count(*endings: str) -> int | None:
        # OpenAI puts a service tier before these names, and Anthropic counts writes by lifetime.
        found = [n for name, n in details.items() if name.endswith(endings) and n is not None]
        return sum(found) if found else None

    call = Call(
        node=node,
        model=model,
        reply=str(message.text),
        input_tokens=usage.get("input_tokens"),
        output_tokens=usage.get("output_tokens"),
        cached_tokens=count("cache_read"),
        seconds=round(message.response_metadata.get("work_seconds", seconds), 3),
    )
    if written := count("cache_creation", "_5m_input_tokens", "_1h_input_tokens"):
        call["cache_write_tokens"] = written
    return call


def with_text(message: AIMessage, text: str) -> AIMessage:
    """A copy with this text in place of its own. Other blocks stay."""
    content = message.content
    others = [] if isinstance(content, str) else [b for b in content if not _is_text(b)]
    new = [*others, {"type": "text", "text": text}] if others else text
    return message.model_copy(update={"content": new})


def _cleaned(message: AIMessage, text: str) -> AIMessage:
    metadata = {key: value for key, value in message.response_metadata.items() if key != "logprobs"}
    if text.split() != message.text.split():
        message = with_text(message, text)
    return message.model_copy(update={"response_metadata": metadata})


def _is_text(block: str | dict[str, Any]) -> bool:
    return isinstance(block, str) or block.get("type") == "text"
