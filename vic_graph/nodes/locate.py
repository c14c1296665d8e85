"""Choosing where to look closer: where the model points, or else by the picture's own layout."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from vic_graph.answers.schemas import question_with_fields
from vic_graph.conversation.numbering import listed
from vic_graph.drafts.regions_by_text import regions_after_glance, regions_for_steps
from vic_graph.errors import VicModelError
from vic_graph.evidence.prompting import with_regions
from vic_graph.images.blocks import by_number
from vic_graph.prompts import standard
from vic_graph.prompts.composing import numbered
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.state import ExtractInput, Turn, steps_of
from vic_graph.trace import Call, Region
from vic_graph.views.cropping import WHOLE, Cropper, sent_size
from vic_graph.views.locator import locate_by_function
from vic_graph.views.original_images import OriginalImages
from vic_graph.views.page_order import spread_over_pages
from vic_graph.views.pointing import read_regions
from vic_graph.views.turning import turn_box


@dataclass
class _Found:
    regions: list[Region] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_unviewed_pages: bool = False


def locate(state: Turn, resources: Resources) -> Calls[Update]:
    """For `adaptive`, which may ask the question of the views."""
    question = question_with_fields(state["asked"], resources.schema_in_question(state))
    by_text = yield InThread(lambda: regions_after_glance(state, resources))
    update = yield from _locate("locate", state, resources, by_text, question, conversation(state))
    cropper = resources.cropper(state)
    wholes = [region for region in update["regions"] if region["box"] == WHOLE]
    is_first = state["doubt"] != "whole"
    may_crop = is_first and (yield InThread(lambda: any(map(cropper.could_be_closer, wholes))))
    return update | {"doubt": "whole" if may_crop else "closer"}


def locate_steps(state: ExtractInput, resources: Resources) -> Calls[Update]:
    """For `vic`, where only the plan says what to look for."""
    by_text = yield InThread(lambda: regions_for_steps(state, resources))
    sought = [*steps_of(state), *(premise["text"] for premise in state.get("premises", []))]
    return (yield from _locate("locate_steps", state, resources, by_text, numbered(sought)))


def locate_premises(state: ExtractInput, resources: Resources, missed: list[str]) -> Calls[Update]:
    """The model is not asked to point at what it did not see."""
    return (yield from _locate("check_premises", state, resources, (), "; ".join(missed)))


def with_views(node: str, state: ExtractInput, resources: Resources) -> Calls[RequestBuilder]:
    """A builder whose calls show the turn's regions too. State holds regions, and never views."""
    builder = resources.builder(node, state)
    if not (regions := state.get("regions")):
        return builder
    cropper, pages = resources.cropper(state), resources.pages(state)
    shown: RequestBuilder = yield InThread(lambda: with_regions(builder, regions, cropper, pages))
    return shown


def _locate(
    node: str,
    state: ExtractInput,
    resources: Resources,
    by_text: Sequence[Region],
    sought: str,
    context: str = "",
) -> Calls[Update]:
    """The first to find a place: the user's locator, the text, whole images, pointing, a grid."""
    builder, cropper = resources.builder(node, state), resources.cropper(state)
    found = _Found()
    if (locator := resources.locator) and cropper.most:
        images = OriginalImages(state["pictures"], state["originals"])
        found.regions = yield InThread(lambda: locate_by_function(locator, sought, images))
    found.regions = found.regions or [*by_text]
    if not found.regions and state.get("doubt") != "whole":
        found.regions = yield InThread(lambda: _whole_images(cropper, may_crop=node == "locate"))
    if not found.regions and (worth := (yield InThread(cropper.worth_a_look))):
        if node != "check_premises":
            found = yield from _locate_by_pointing(builder, worth, context, sought)
        turns = {page.image: page.turn for page in resources.pages(state)}
        for region in found.regions:  # The model pointed at the page as it was shown it.
            region["box"] = turn_box(region["box"], -turns.get(region["image"], 0))
        found.regions = yield InThread(lambda: cropper.fitted(found.regions))
        if not found.regions:
            found.regions = yield InThread(lambda: _locate_by_grid(cropper, worth))
            if left_out := sorted(set(worth) - {region["image"] for region in found.regions}):
                found.warnings.append(f"{listed(left_out)} got no closer look: raise max_views.")
                pages = {picture["number"] for picture in state["pictures"] if "page" in picture}
                found.has_unviewed_pages = not pages.isdisjoint(left_out)
    if (count := len(found.regions)) > cropper.most:
        found.warnings.append(f"Of {count} places pointed at, max_views kept {cropper.most}.")
        del found.regions[cropper.most :]
    if shrunk := found.regions and (yield InThread(lambda: cropper.shrunk(found.regions))):
        found.warnings.append(f"{listed(shrunk)}: a view was shrunk to fit the request.")
    if found.regions:
        emit("regions", regions=[Region(image=r["image"], box=r["box"]) for r in found.regions])
    return vars(found)


def _whole_images(cropper: Cropper, *, may_crop: bool) -> list[Region]:
    """Where no crops can follow, only if they would not be needed."""
    wholes = cropper.whole_views()
    return wholes if may_crop or not any(map(cropper.could_be_closer, wholes)) else []


def _locate_by_pointing(builder: RequestBuilder, worth: list[int], *sought: str) -> Calls[_Found]:
    images, boxes = by_number(builder.pictures), builder.model.profile.boxes
    # A box on one piece of a long picture would not say which piece.
    if not boxes or any(len(pieces) > 1 for pieces in images.values()):
        return _Found()
    which = standard.LOCATE_AMONG_SEVERAL if len(images) > 1 else ""
    prompt = builder.prompt("locate_prompt")
    try:
        reply = yield builder.looking(prompt, boxes.request, which, *sought)
    except VicModelError as error:
        return _Found(warnings=[f"{error} A grid is the fallback."])
    sizes = yield InThread(lambda: {n: sent_size(pieces[0]) for n, pieces in images.items()})
    pointed = [] if reply.failure else read_regions(reply.text, boxes, sizes)
    if regions := [region for region in pointed if region["image"] in worth]:
        return _Found([*regions], [reply.call])
    warning = "The model pointed at no usable place: a grid is the fallback."
    return _Found([], [reply.call], [warning])


def _locate_by_grid(cropper: Cropper, numbers: list[int]) -> list[Region]:
    """Each image gets an equal share of the views left, and two at least while they last."""
    regions: list[Region] = []
    for done, number in enumerate(sorted(numbers, key=spread_over_pages(cropper.pictures).index)):
        left = cropper.most - len(regions)
        if left:
            regions += cropper.lay_out(number, min(left, max(2, left // (len(numbers) - done))))
    return sorted(regions, key=lambda region: region["image"])
