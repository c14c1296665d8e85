"""Bringing in the earlier images that a plan names, and the pages that its steps match."""

from vic_graph.conversation.choosing import Chooser
from vic_graph.conversation.image_names import images_named
from vic_graph.conversation.messages import describe_unseen
from vic_graph.conversation.numbering import ConversationImages
from vic_graph.images.blocks import by_number
from vic_graph.images.documents import numbers_of
from vic_graph.page_choice import pages_for_steps
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import settings_of
from vic_graph.state import VicState, steps_of


def recall(state: VicState, *, resources: Resources, trust_inputs: bool) -> Update:
    planned = [*steps_of(state), *(premise["text"] for premise in state.get("premises", []))]
    update = _earlier_images(state, planned, trust_inputs=trust_inputs)
    new, warnings = update.pop("originals", {}), update.pop("warnings", [])
    if state.get("long_documents"):
        known = state["originals"] | new
        update |= pages_for_steps({**state, **update, "originals": known}, resources, planned)
        new, warnings = new | update.pop("originals"), warnings + update["warnings"]
    if not update:
        return {}
    if settings_of(state).evidence:
        update["readings"] = resources.reader.read_images(
            update["pictures"], state["originals"] | new, state["readings"]
        )
    return update | {"warnings": warnings} | ({"originals": new} if new else {})


def _earlier_images(state: VicState, planned: list[str], *, trust_inputs: bool) -> Update:
    settings, messages = settings_of(state), state["messages"]
    images = ConversationImages(messages, trusted=trust_inputs, can_search=settings.evidence).images
    named = images_named([*planned, state["answer_format"]], range(1, len(images) + 1))
    wanted = [number for number in named if number not in state["shown_images"]]
    if not wanted:
        return {}

    originals = state["originals"] if settings.can_look_closer or settings.evidence else None
    chooser = Chooser(images, settings.max_image_side, originals)
    chosen = chooser.bring_in(state["pictures"], wanted, keep=named)
    shown = set(by_number(chosen.pictures)).union(*map(numbers_of, state.get("long_documents", ())))
    unseen = [image for image in images if image.number not in shown]
    resized = [*chosen.resized, *state["resized"]]
    return {
        "pictures": chosen.pictures,
        "originals": chosen.originals,
        "shown_images": sorted(shown),
        "unseen_images": describe_unseen(messages, unseen),
        "resized": [resize for resize in resized if resize["image"] in shown],
        "warnings": chosen.warnings,
    }
