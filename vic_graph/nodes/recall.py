"""Bringing in the earlier images that a plan names, and the pages that its steps match."""

from vic_graph.conversation.choosing import Chooser
from vic_graph.conversation.image_names import images_named
from vic_graph.conversation.messages import describe_unseen
from vic_graph.conversation.numbering import ConversationImages
from vic_graph.images.blocks import by_number
from vic_graph.images.documents import numbers_of
from vic_graph.looks.pages import choose_pages_for, read_pages
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Update
from vic_graph.settings import settings_of
from vic_graph.state import Turn, VicState, steps_of


def recall(run: Run[VicState]) -> Calls[Update]:
    state, update, new = run.state, {}, {}
    planned = [*steps_of(state), *(premise["text"] for premise in state["premises"])]
    if state["unseen_images"]:
        update = yield InThread(lambda: _earlier_images(run, planned))
        new = update.pop("originals", {})
    if state["long_documents"]:
        so_far = run.with_state(update | {"originals": state["originals"] | new})
        update |= yield from choose_pages_for(so_far, planned)
        new |= update.pop("originals", {})
    if update and run.settings.evidence:
        so_far = run.with_state(update | {"originals": state["originals"] | new})
        update |= yield from read_pages(so_far)
    if state["rationales"] and not state["has_given_findings"]:
        update["rationales"] = []  # After a fork, they are those of the old steps.
    return update | ({"originals": new} if new else {})


def after_recall(state: Turn) -> str:
    is_stepwise = settings_of(state).extraction == "multi" and not state.get("has_given_findings")
    return "step by step" if is_stepwise else "all steps"


def _earlier_images(run: Run[VicState], planned: list[str]) -> Update:
    state, settings, messages = run.state, run.settings, run.state["messages"]
    trusted = run.resources.trust_inputs
    images = ConversationImages(messages, trusted=trusted, can_search=settings.evidence).images
    named = images_named([*planned, state["answer_format"]], range(1, len(images) + 1))
    wanted = [number for number in named if number not in state["shown_images"]]
    if not wanted:
        return {}

    originals = state["originals"] if settings.can_look_closer or settings.evidence else None
    chooser = Chooser(images, settings.max_image_side, originals)
    chosen = chooser.bring_in(state["pictures"], wanted, keep=named)
    shown = set(by_number(chosen.pictures)).union(*map(numbers_of, state["long_documents"]))
    unseen = [image for image in images if image.number not in shown]
    resized = [*chosen.resized, *state["resized"]]
    run.warnings.extend(chosen.warnings)
    return {
        "pictures": chosen.pictures,
        "originals": chosen.originals,
        "shown_images": sorted(shown),
        "unseen_images": describe_unseen(messages, unseen),
        "resized": [resize for resize in resized if resize["image"] in shown],
    }
