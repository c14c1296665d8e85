"""The last step of every turn: the draft becomes the reply, and the working state a trace."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, messages_from_dict
from langchain_core.messages.ai import InputTokenDetails, UsageMetadata

from vic_graph.answers.schemas.channel import as_written
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.state import Draft, Turn
from vic_graph.trace import Call, Trace
from vic_graph.tracing import answer_in, trace_of


def finish(state: Turn, resources: Resources) -> Update:
    if not (draft := state.get("draft")):
        return {}  # `update_state` wrote as a node that answers, and so gave the reply itself.
    schema = resources.schema(state)
    answer = answer_in(draft, schema)
    trace = trace_of(state, answer, schema)
    if "review" in draft:
        trace["review"] = draft["review"]
    text = answer.text
    update = {"messages": [_reply(draft, text, trace)], "answer": text, "trace": trace}
    if schema:
        update["structured_response"] = as_written(answer.value, schema, resources.response_format)
    return update | {"draft": None}


def _reply(draft: Draft, text: str, trace: Trace) -> AIMessage:
    message: Any = messages_from_dict([draft["message"]])[0]
    changes: dict[str, Any] = {} if message.text == text else {"content": text}
    if len(trace["calls"]) > 1:
        changes["usage_metadata"] = _usage(trace["calls"])
    if trace["unsure"] is not None:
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
