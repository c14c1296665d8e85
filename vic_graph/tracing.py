"""From a turn's working state to its trace."""

from collections.abc import Sequence
from typing import Any

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.images.blocks import by_number
from vic_graph.run import Run
from vic_graph.settings import VicSettings
from vic_graph.state import Turn, findings_of, steps_of
from vic_graph.trace import FieldTrace, Premise, Region, Trace
from vic_graph.views.pointing import regions_by_field


def trace_of(run: Run[Turn], draft: Draft) -> Trace:
    """The turn so far, this node's calls included."""
    state, settings, spent = run.state, run.settings, run.spent()
    glance = Draft.from_json(state["first_draft"])
    regions = [*(glance.regions if glance else ()), *state["regions"], *draft.regions]
    sought = run.asked_schema.fields if run.asked_schema and state["regions"] else []
    places = regions_by_field(state["regions"], {field.path: field.label for field in sought})
    whole = _rating(draft.answer, settings)
    trace = Trace(
        route=state["path"],
        steps=steps_of(state),
        answer_format=state["answer_format"],
        rationales=findings_of(state),
        confidence=whole["confidence"],
        unsure=whole["unsure"],
        doubts=whole["doubts"],
        sources=whole["sources"],
        premises=premises_in(state["premises"]),
        claims=list(draft.claims or ()),
        fields={
            path: _part_trace(field, settings, places.get(path))
            for path, field in draft.answer.fields.items()
        },
        images=list(by_number(state["pictures"])),
        regions=_distinct(regions),
        calls=state["calls"] + spent["calls"],
        reused=state["reused"] + spent["reused"],
        warnings=list(dict.fromkeys(state["warnings"] + spent["warnings"])),
    )
    if state["path"] == "mutual":
        trace["candidates"] = state["candidates"]
    if glance:
        trace["glance"] = {"answer": glance.answer.text, "confidence": glance.answer.confidence}
    if draft.review:
        trace["review"] = draft.review
    if state["resized"]:
        trace["resized"] = state["resized"]
    return trace


def premises_in(checked: Sequence[Premise]) -> list[Premise]:
    return [Premise(text=premise["text"], holds=premise["holds"]) for premise in checked]


def _distinct(regions: Sequence[Region]) -> list[Region]:
    by_place = {(r["image"], *r["box"]): Region(image=r["image"], box=r["box"]) for r in regions}
    return list(by_place.values())


def _rating(part: Answer, settings: VicSettings) -> FieldTrace:
    if settings.confidence_source == "off":  # Not checked is not sure.
        part = part.doubted({"unrated": 0})
    doubts = part.doubts_at(0 if settings.confidence_source == "off" else settings.threshold)
    sources = {repr(source): source for _, each in part.walk() for source in each.sources}
    return FieldTrace(
        confidence=part.confidence,
        unsure=bool(doubts),
        doubts=doubts,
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
