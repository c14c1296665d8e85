"""The last step of every turn: the draft becomes the reply, and the working state a trace."""

import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, messages_from_dict
from langchain_core.messages.ai import UsageMetadata

from vic_graph.answers.drafts import is_unsure
from vic_graph.answers.schemas import SchemaField
from vic_graph.answers.schemas.channel import as_written
from vic_graph.images.blocks import by_number
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import settings_of
from vic_graph.state import Draft, Turn, findings_of, steps_of
from vic_graph.trace import Call, FieldTrace, Region, Trace


def finish(state: Turn, resources: Resources) -> Update:
    if not (draft := state.get("draft")):
        return {}  # `update_state` wrote as a node that answers, and so gave the reply itself.
    schema = resources.schema(state)
    trace = _trace(state, draft, schema.fields if schema else [])
    update = {"messages": [_reply(draft, trace)], "answer": draft["text"], "trace": trace}
    if schema:
        update["structured_response"] = as_written(
            draft["value"], schema, resources.response_format
        )
    return update | {"draft": None}


def _trace(state: Turn, draft: Draft, fields: Sequence[SchemaField]) -> Trace:
    settings = settings_of(state)
    trace = Trace(
        route=state["path"],
        steps=steps_of(state),
        answer_format=state["answer_format"],
        rationales=findings_of(state),
        confidence=draft["confidence"],
        unsure=is_unsure(draft["confidence"], settings),
        fields={
            field.path: FieldTrace(
                confidence=(confidence := draft["field_confidences"][field.path]),
                unsure=is_unsure(confidence, settings),
                region=_region_of(field, state),
            )
            for field in fields
        },
        images=list(by_number(state["pictures"])),
        regions=[Region(image=r["image"], box=r["box"]) for r in state.get("regions", [])],
        calls=state["calls"],
        reused=state["reused"],
        warnings=state["warnings"],
    )
    if state["path"] == "mutual":
        trace["candidates"] = state["candidates"]
    if glance := state.get("first_draft"):
        trace["glance"] = {"answer": glance["text"], "confidence": glance["confidence"]}
    if resized := state.get("resized"):
        trace["resized"] = resized
    return trace


def _region_of(field: SchemaField, state: Turn) -> Region | None:
    """The place that was pointed at under the field's name, or else all that it was read from."""
    regions, doubted = state.get("regions", []), state.get("doubted_fields")
    if doubted and field.path not in doubted:
        return None
    name = re.compile(rf"(?<![^\W_]){re.escape(field.label)}(?![^\W_])", re.IGNORECASE)
    named = [r for r in regions if name.search(re.sub(r"[_.]", " ", r.get("label", "")))]
    # "total" is in the label "total tax" too.
    found = sorted(named, key=lambda r: len(re.sub(r"[\W\d]", "", r["label"])))[:1] or regions
    if len({region["image"] for region in found}) != 1:
        return None
    lefts, tops, rights, bottoms = zip(*(region["box"] for region in found), strict=True)
    return Region(image=found[0]["image"], box=[min(lefts), min(tops), max(rights), max(bottoms)])


def _reply(draft: Draft, trace: Trace) -> AIMessage:
    message: Any = messages_from_dict([draft["message"]])[0]
    changes: dict[str, Any] = {} if message.text == draft["text"] else {"content": draft["text"]}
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
    return UsageMetadata(
        input_tokens=read,
        output_tokens=written,
        total_tokens=read + written,
        input_token_details={"cache_read": sum(call["cached_tokens"] or 0 for call in calls)},
    )
