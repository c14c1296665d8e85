"""Reading a turn's working state: the answer in a draft, and the trace of it all."""

from collections.abc import Mapping, Sequence
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.images.blocks import by_number
from vic_graph.settings import VicSettings, settings_of
from vic_graph.state import Draft, Turn, findings_of, steps_of
from vic_graph.trace import Doubt, FieldTrace, Premise, Region, Trace, UnsurePart
from vic_graph.views.pointing import regions_by_field


def answer_in(draft: Draft, schema: ResponseSchema | None) -> Answer:
    return Answer.from_json(draft["answer"]) if "answer" in draft else _of_format_2(draft, schema)


def trace_of(state: Turn, answer: Answer, schema: ResponseSchema | None) -> Trace:
    settings, regions = settings_of(state), state.get("regions", [])
    doubted = set(state.get("doubted_fields", ()))
    sought = schema.only(doubted).fields if schema and regions else []
    places = regions_by_field(regions, {field.path: field.label for field in sought})
    whole = _rating(answer, settings)
    trace = Trace(
        route=state["path"],
        steps=steps_of(state),
        answer_format=state["answer_format"],
        rationales=findings_of(state),
        confidence=whole["confidence"],
        unsure=whole["unsure"],
        doubts=whole["doubts"],
        sources=whole["sources"],
        premises=premises_in(state.get("premises", [])),
        fields={
            path: _part_trace(field, settings, places.get(path))
            for path, field in answer.fields.items()
        },
        images=list(by_number(state["pictures"])),
        regions=_all_regions(state),
        calls=state["calls"],
        reused=state["reused"],
        warnings=state["warnings"],
    )
    if state["path"] == "mutual":
        trace["candidates"] = state["candidates"]
    if first := state.get("first_draft"):
        glance = answer_in(first, schema)
        trace["glance"] = {"answer": glance.text, "confidence": glance.confidence}
    if resized := state.get("resized"):
        trace["resized"] = resized
    return trace


def premises_in(checked: Sequence[Premise]) -> list[Premise]:
    return [Premise(text=premise["text"], holds=premise["holds"]) for premise in checked]


def unsure_parts(answer: Answer, threshold: float) -> list[UnsurePart]:
    """The unsure leaves, and any list that is itself in doubt, as of its length."""
    own = ((path, Answer(part.value, part.doubts, part.sources)) for path, part in answer.walk())
    return [
        UnsurePart(
            path=path,
            value=part.value,
            confidence=part.confidence,
            doubts=doubts,
            sources=[*part.sources],
        )
        for path, part in own
        if (doubts := part.doubts_at(threshold))
    ]


def _all_regions(state: Turn) -> list[Region]:
    drafts = state.get("first_draft"), state.get("draft")
    first, last = (draft.get("regions", []) if draft else [] for draft in drafts)
    regions = (*first, *state.get("regions", []), *last)
    return [
        *{(r["image"], *r["box"]): Region(image=r["image"], box=r["box"]) for r in regions}.values()
    ]


def _rating(part: Answer, settings: VicSettings) -> FieldTrace:
    is_rated = settings.confidence_source != "off"
    doubts = part.doubts_at(settings.threshold if is_rated else 0)
    sources = {repr(source): source for _, each in part.walk() for source in each.sources}
    return FieldTrace(
        confidence=part.confidence if is_rated else None,
        unsure=bool(doubts) if is_rated else None,
        doubts=doubts if is_rated else [doubt for doubt in doubts if doubt != "unrated"],
        sources=list(sources.values()),
        region=None,
    )


def _part_trace(part: Answer, settings: VicSettings, region: Region | None) -> Any:
    trace = _rating(part, settings)
    trace["region"] = region
    if isinstance(part.value, list):
        trace["items"] = [_part_trace(item, settings, region) for item in part.items]
    if part.fields:
        trace["fields"] = {p: _part_trace(f, settings, region) for p, f in part.fields.items()}
    return trace


def _of_format_2(draft: Mapping[str, Any], schema: ResponseSchema | None) -> Answer:
    """A thread of format 2 holds a text or an object, and beside it one figure for each field."""
    source: Doubt = "looks_disagree" if "looks" in draft else "low_probability"

    def doubts(confidence: float | None) -> dict[Doubt, float]:
        return {"unrated": 0} if confidence is None else {source: confidence}

    if schema is None:
        return Answer(draft["text"], doubts(draft["confidence"]))
    answer = Answer.of(draft["value"], schema.shape)
    rated = draft["field_confidences"] | dict.fromkeys(draft.get("unreadable", ()), 0.0)
    return answer.with_parts(
        {path: part.doubted_throughout(doubts(rated[path])) for path, part in answer.fields.items()}
    )
