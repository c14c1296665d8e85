"""Choosing where to look closer: where the model points, or else by the picture's own layout."""

from dataclasses import replace

from vic_graph.images.numbering import listed
from vic_graph.images.views import ViewCutter, by_number, sent_size
from vic_graph.parsing.pointing import read_sightings
from vic_graph.prompts import standard
from vic_graph.prompts.requests import RequestBuilder, conversation, numbered, question_with_fields
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.state import ExtractView, Turn, steps_of
from vic_graph.trace import Region


def locate(state: Turn, resources: Resources) -> Calls[Update]:
    """For `adaptive`, which may ask the question of the views."""
    question = question_with_fields(state["asked"], resources.schema_in_question(state))
    return (yield from _locate("locate", state, resources, conversation(state), question))


def locate_steps(state: ExtractView, resources: Resources) -> Calls[Update]:
    """For `vic`, where only the plan says what to look for."""
    return (yield from _locate("locate_steps", state, resources, numbered(steps_of(state))))


def with_views(node: str, state: ExtractView, resources: Resources) -> Calls[RequestBuilder]:
    """A builder whose calls show the turn's regions too. State holds regions, and never views."""
    builder = resources.looker(node, state)
    if not (regions := state.get("regions")):
        return builder
    cutter = resources.cutter(state)
    return replace(builder, views=(yield InThread(lambda: cutter.cut(regions))))


def _locate(node: str, state: ExtractView, resources: Resources, *sought: str) -> Calls[Update]:
    builder, cutter = resources.looker(node, state), resources.cutter(state)
    worth = yield InThread(cutter.worth_a_look)
    images, boxes = by_number(state["pictures"]), builder.model.profile.boxes
    regions, calls, warnings = [], [], []

    # A box on one piece of a long picture would not say which piece.
    if worth and boxes and all(len(pieces) == 1 for pieces in images.values()):
        which = standard.LOCATE_AMONG_SEVERAL if len(images) > 1 else ""
        reply = yield builder.looking(
            builder.prompt("locate_prompt"), boxes.request, which, *sought
        )
        calls.append(reply.call)
        sizes = yield InThread(lambda: {n: sent_size(pieces[0]) for n, pieces in images.items()})
        pointed = [] if reply.failure else read_sightings(reply.text, boxes, sizes)
        regions = [region for region in pointed if region["image"] in worth]
        if len(regions) > cutter.most:
            warnings.append(f"Of {len(regions)} places pointed at, max_views kept {cutter.most}.")
            regions = regions[: cutter.most]
        elif not regions:
            warnings.append("The model pointed at no usable place: a grid is the fallback.")
    if worth and not regions:
        regions = yield InThread(lambda: _grids(cutter, worth))
        if left_out := sorted(set(worth) - {region["image"] for region in regions}):
            warnings.append(f"{listed(left_out)} got no closer look: raise max_views.")
    if regions:
        emit("regions", regions=[Region(image=r["image"], box=r["box"]) for r in regions])
    return {"regions": regions, "calls": calls, "warnings": warnings}


def _grids(cutter: ViewCutter, numbers: list[int]) -> list[Region]:
    """Each image gets an equal share of the views left, and two at least while they last."""
    regions: list[Region] = []
    for done, number in enumerate(numbers):
        left = cutter.most - len(regions)
        if left:
            regions += cutter.lay_out(number, min(left, max(2, left // (len(numbers) - done))))
    return regions
