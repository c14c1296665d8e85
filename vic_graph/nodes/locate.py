"""Choosing where to look closer: where the model points, or else by the picture's own layout."""

from dataclasses import replace

from vic_graph.answers.schemas import question_with_fields
from vic_graph.conversation.numbering import listed
from vic_graph.images.blocks import by_number
from vic_graph.prompts import standard
from vic_graph.prompts.composing import numbered
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.state import ExtractInput, Turn, steps_of
from vic_graph.trace import Region
from vic_graph.views.cropping import Cropper, sent_size
from vic_graph.views.pointing import read_regions


def locate(state: Turn, resources: Resources) -> Calls[Update]:
    """For `adaptive`, which may ask the question of the views."""
    question = question_with_fields(state["asked"], resources.schema_in_question(state))
    return (yield from _locate("locate", state, resources, conversation(state), question))


def locate_steps(state: ExtractInput, resources: Resources) -> Calls[Update]:
    """For `vic`, where only the plan says what to look for."""
    return (yield from _locate("locate_steps", state, resources, numbered(steps_of(state))))


def with_views(node: str, state: ExtractInput, resources: Resources) -> Calls[RequestBuilder]:
    """A builder whose calls show the turn's regions too. State holds regions, and never views."""
    builder = resources.builder(node, state)
    if not (regions := state.get("regions")):
        return builder
    cropper = resources.cropper(state)
    return replace(builder, views=(yield InThread(lambda: cropper.cut(regions))))


def _locate(node: str, state: ExtractInput, resources: Resources, *sought: str) -> Calls[Update]:
    builder, cropper = resources.builder(node, state), resources.cropper(state)
    worth = yield InThread(cropper.worth_a_look)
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
        pointed = [] if reply.failure else read_regions(reply.text, boxes, sizes)
        regions = [region for region in pointed if region["image"] in worth]
        if len(regions) > cropper.most:
            warnings.append(f"Of {len(regions)} places pointed at, max_views kept {cropper.most}.")
            regions = regions[: cropper.most]
        elif not regions:
            warnings.append("The model pointed at no usable place: a grid is the fallback.")
    if worth and not regions:
        regions = yield InThread(lambda: _grids(cropper, worth))
        if left_out := sorted(set(worth) - {region["image"] for region in regions}):
            warnings.append(f"{listed(left_out)} got no closer look: raise max_views.")
    if regions:
        emit("regions", regions=[Region(image=r["image"], box=r["box"]) for r in regions])
    return {"regions": regions, "calls": calls, "warnings": warnings}


def _grids(cropper: Cropper, numbers: list[int]) -> list[Region]:
    """Each image gets an equal share of the views left, and two at least while they last."""
    regions: list[Region] = []
    for done, number in enumerate(numbers):
        left = cropper.most - len(regions)
        if left:
            regions += cropper.lay_out(number, min(left, max(2, left // (len(numbers) - done))))
    return regions
