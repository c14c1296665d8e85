"""The last step of every turn: the draft becomes the reply, and the working state a trace."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, messages_from_dict
from langchain_core.messages.ai import InputTokenDetails, UsageMetadata

from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas.response import as_written
from vic_graph.run import Run
from vic_graph.runtime import Update
from vic_graph.state import Turn
from vic_graph.trace import Call, Trace
from vic_graph.tracing import trace_of


def finish(run: Run[Turn]) -> Update:
    if not (draft := run.draft):
        return {}  # `update_state` wrote as a node that answers, and so gave the reply itself.
    trace, answer = trace_of(run, draft), draft.answer
    update: Update = {"messages": [_reply(draft, trace)], "answer": answer.text, "trace": trace}
    if run.schema:
        value = None if draft.problem or "rejected" in answer.doubts else answer.value
        update["structured_response"] = as_written(value, run.schema, run.resources.response_format)
    return update | {"draft": None, "doubted_fields": []}  # A fork from here starts afresh.


def _reply(draft: Draft, trace: Trace) -> AIMessage:
    text = draft.answer.text
    message: Any = messages_from_dict([draft.message])[0] if draft.message else AIMessage(text)
    changes: dict[str, Any] = {} if message.text == text else {"content": text}
    if len(trace["calls"]) > 1 or not draft.message:
        changes["usage_metadata"] = _usage(trace["calls"])
    rating = {"confidence": trace["confidence"], "unsure": trace["unsure"]}
    changes["response_metadata"] = message.response_metadata | rating
    reply: AIMessage = message.model_copy(update=changes)
    return reply


def _usage(calls: Sequence[Call]) -> UsageMetadata | None:
    """The whole run's tokens, so that an app which adds up its messages' usage is not misled."""
    if all(call["input_tokens"] is None for call in calls):
        return None
    read = sum(call["input_tokens"] or 0 for call in calls)
    written = sum(call["output_tokens"] or 0 for call in calls)
    cache = InputTokenDetails(cache_read=sum(call["cached_tokens"] or 0 for call in calls))
    if cache_writes := sum(call.get("cache_write_tokens", 0) for call in calls):
        cache["cache_creation"] = cache_writes
    return UsageMetadata(
        input_tokens=read,
        output_tokens=written,
        total_tokens=read + written,
        input_token_details=cache,
    )
