"""Bringing in the earlier images that a plan names."""

from vic_graph.conversation.choosing import Chooser
from vic_graph.conversation.image_names import images_named
from vic_graph.conversation.messages import describe_unseen
from vic_graph.conversation.numbering import ConversationImages
from vic_graph.images.blocks import by_number
from vic_graph.resources import Resources
from vic_graph.runtime import Update
from vic_graph.settings import settings_of
from vic_graph.state import VicState, steps_of


def recall(state: VicState, *, resources: Resources, trust_inputs: bool) -> Update:
    settings, messages = settings_of(state), state["messages"]
    images = ConversationImages(messages, trusted=trust_inputs).images
    planned = [*steps_of(state), *(premise["text"] for premise in state.get("premises", []))]
    named = images_named([*planned, state["answer_format"]], range(1, len(images) + 1))
    wanted = [number for number in named if number not in state["shown_images"]]
    if not wanted:
        return {}

    originals = state["originals"] if settings.can_look_closer or settings.evidence else None
    chooser = Chooser(images, settings.max_image_side, originals)
    chosen = chooser.bring_in(state["pictures"], wanted, keep=named)
    shown = list(by_number(chosen.pictures))
    unseen = [image for image in images if image.number not in shown]
    resized = [*chosen.resized, *state["resized"]]
    update: Update = {
        "pictures": chosen.pictures,
        "shown_images": shown,
        "unseen_images": describe_unseen(messages, unseen),
        "resized": [resize for resize in resized if resize["image"] in shown],
        "warnings": chosen.warnings,
    }
    if settings.evidence:
        known = {**state["originals"], **chosen.originals}
        update["readings"] = resources.reader.read_images(chosen.pictures, known, state["readings"])
    return update | ({"originals": chosen.originals} if chosen.originals else {})
