"""Choosing where to look closer: where the model points, or else by the picture's own layout."""

from collections.abc import Sequence
from dataclasses import replace

from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas import question_with_fields
from vic_graph.conversation.numbering import listed
from vic_graph.errors import VicModelError
from vic_graph.evidence.prompting import with_regions
from vic_graph.evidence.windows import Sought
from vic_graph.images.blocks import by_number
from vic_graph.looks.by_text import is_copied, print_verdicts, regions_by_text, regions_for_draft
from vic_graph.prompts import standard
from vic_graph.prompts.composing import numbered
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import ExtractInput, Turn, steps_of
from vic_graph.trace import Region
from vic_graph.views.cropping import WHOLE, Cropper, sent_size, with_margin
from vic_graph.views.grid import spread_over_pages
from vic_graph.views.pointing import LabelledRegion, locate_by_function, read_regions
from vic_graph.views.turning import turn_box


def locate_answer(run: Run[Turn]) -> Calls[Update]:
    """For `adaptive`. It takes the whole images in more detail first, if crops may follow."""
    question = question_with_fields(run.state["asked"], run.asked_schema)
    is_first = run.state["stage"] != "whole"
    by_text = yield InThread(lambda: regions_in_doubt(run, run.draft))
    wholes = (yield InThread(run.cropper.whole_views)) if is_first and not by_text else []
    builder = replace(run.asking("locate"), host_instructions=())
    update = yield from _locate(run, question, by_text or wholes, builder, run.conversation())
    wholes = [region for region in update["regions"] if region["box"] == WHOLE]
    may_crop = is_first and (yield InThread(lambda: any(map(run.cropper.could_be_closer, wholes))))
    return update | {"stage": "whole" if may_crop else "closer"}


def regions_in_doubt(run: Run[Turn], draft: Draft | None) -> list[LabelledRegion]:
    """Where the print says to look for what is still asked. This blocks."""
    if not (draft and is_copied(run, draft)):
        return []
    fields, each = run.state["doubted_fields"], run.model.style.views_each
    return regions_for_draft(run, draft, print_verdicts(run, draft), fields, each)


def locate_steps(run: Run[ExtractInput]) -> Calls[Update]:
    """For `vic`, where only the plan says what to look for."""
    steps, each = steps_of(run.state), run.model.style.views_each
    known = yield InThread(
        lambda: regions_by_text(run, [*map(Sought, steps)], run.pages, each) or _wholes(run.cropper)
    )
    sought = numbered([*steps, *(premise["text"] for premise in run.state["premises"])])
    return (yield from _locate(run, sought, known, run.looking("locate_steps", "\n".join(steps))))


def locate_missed(run: Run[ExtractInput], missed: Sequence[str]) -> Calls[Update]:
    """The model is not asked to point at what it did not see."""
    wholes = yield InThread(lambda: _wholes(run.cropper))
    return (yield from _locate(run, "; ".join(missed), wholes, None))


def with_views(
    run: Run[ExtractInput], builder: RequestBuilder, regions: Sequence[LabelledRegion] | None = None
) -> Calls[RequestBuilder]:
    """A builder that shows these regions too, or the turn's. State holds regions, never views."""
    shown = run.state["regions"] if regions is None else regions
    if shown:
        builder = yield InThread(lambda: with_regions(builder, shown, run.cropper, run.pages))
    return builder


def with_other_pixels(builder: RequestBuilder) -> Calls[RequestBuilder]:
    """The pictures in a wider frame, since a model that does not sample would repeat itself."""
    pictures = yield InThread(lambda: [*map(with_margin, builder.pictures)])
    return replace(builder, pictures=pictures, as_tiles=False)


def _locate(
    run: Run[ExtractInput],
    sought: str,
    known: Sequence[Region],
    pointer: RequestBuilder | None,
    context: str = "",
) -> Calls[Update]:
    """The first to find a place: the user's locator, what is `known`, pointing, or a grid."""
    cropper, has_unviewed_pages = run.cropper, False
    regions: list[Region] = []
    if (locator := run.resources.locator) and cropper.most:
        regions = yield InThread(lambda: locate_by_function(locator, sought, run.images()))
    regions = regions or [*known]
    if not regions and (worth := (yield InThread(cropper.worth_a_look))):
        pointed = (yield from _pointed_at(run, pointer, worth, context, sought)) if pointer else []
        regions = yield InThread(lambda: cropper.fitted(pointed))
        if not regions:
            regions = yield InThread(lambda: _grid(cropper, worth))
            if left_out := sorted(set(worth) - {region["image"] for region in regions}):
                run.warnings.append(f"{listed(left_out)} got no closer look: raise max_views.")
                pages = {each["number"] for each in run.state["pictures"] if "page" in each}
                has_unviewed_pages = not pages.isdisjoint(left_out)
    if (count := len(regions)) > cropper.most:
        run.warnings.append(f"Of {count} places pointed at, max_views kept {cropper.most}.")
        del regions[cropper.most :]
    if shrunk := regions and (yield InThread(lambda: cropper.shrunk(regions))):
        run.warnings.append(f"{listed(shrunk)}: a view was shrunk to fit the request.")
    if regions:
        emit("regions", regions=[Region(image=r["image"], box=r["box"]) for r in regions])
    return {"regions": regions, "has_unviewed_pages": has_unviewed_pages}


def _wholes(cropper: Cropper) -> list[Region]:
    """Where no crops can follow, whole images serve only if crops would not be needed."""
    wholes = cropper.whole_views()
    return [] if any(map(cropper.could_be_closer, wholes)) else wholes


def _pointed_at(
    run: Run[ExtractInput], builder: RequestBuilder, worth: list[int], *sought: str
) -> Calls[list[Region]]:
    images, boxes = by_number(builder.pictures), builder.model.profile.boxes
    # A box on one piece of a long picture would not say which piece.
    if not boxes or any(len(pieces) > 1 for pieces in images.values()):
        return []
    which = standard.LOCATE_AMONG_SEVERAL if len(images) > 1 else ""
    try:
        reply = yield builder.looking(
            builder.prompt("locate_prompt"), boxes.request, which, *sought
        )
    except VicModelError as error:
        run.warnings.append(f"{error} A grid is the fallback.")
        return []
    sizes = yield InThread(lambda: {n: sent_size(pieces[0]) for n, pieces in images.items()})
    pointed = [] if reply.failure else read_regions(reply.text, boxes, sizes)
    regions: list[Region] = [region for region in pointed if region["image"] in worth]
    if not regions:
        run.warnings.append("The model pointed at no usable place: a grid is the fallback.")
    turns = {page.image: page.turn for page in run.pages}
    for region in regions:  # The model pointed at the page as it was shown it.
        region["box"] = turn_box(region["box"], -turns.get(region["image"], 0))
    return regions


def _grid(cropper: Cropper, numbers: list[int]) -> list[Region]:
    """Each image gets an equal share of the views left, and two at least while they last."""
    regions: list[Region] = []
    for done, number in enumerate(sorted(numbers, key=spread_over_pages(cropper.pictures).index)):
        left = cropper.most - len(regions)
        if left:
            regions += cropper.lay_out(number, min(left, max(2, left // (len(numbers) - done))))
    return sorted(regions, key=lambda region: region["image"])
