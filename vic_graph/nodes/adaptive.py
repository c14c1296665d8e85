"""Spending only on doubt: a glance that may stand, and the closer look that may overrule it."""

from vic_graph.answers.drafts import draft_answer, is_unsure, require_whole
from vic_graph.nodes.answer import plainly
from vic_graph.nodes.locate import with_views
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.settings import settings_of
from vic_graph.state import Turn


def glance(state: Turn, resources: Resources) -> Calls[Update]:
    """Ask directly. It is not streamed, since nobody knows yet whether it will stand."""
    builder = resources.builder("glance", state)
    settings, wording = builder.settings, plainly(state, builder.prompt("direct_prompt"))
    schema = resources.schema(state)
    update = yield from draft_answer(state, builder, wording, schema, streamed=False)
    draft = update["first_draft"] = update["draft"]
    unreadable = draft.get("unreadable", {})
    unsure = bool(unreadable) or is_unsure(draft["confidence"], settings)
    emit("glance", answer=draft["text"], confidence=draft["confidence"], unsure=unsure)
    if not unsure:
        return update

    doubting: Turn = {**state, "doubt": "closer"}
    cropper = resources.cropper(doubting)
    shows_more = bool((yield InThread(cropper.worth_a_look)))
    doubt = settings.on_doubt
    if doubt == "auto":
        doubt = "closer" if shows_more and not state["given_chain"] else "vic"
    if doubt == "closer" and not shows_more and not settings.doubt_model:
        require_whole(draft)
        update["warnings"].append("A closer look would show nothing new, so the glance stands.")
        return update
    rated = draft.get("field_confidences", {})
    doubted = [path for path in rated if path in unreadable or is_unsure(rated[path], settings)]
    del update["answer"]
    return update | {"draft": None, "doubt": doubt, "doubted_fields": doubted}


def closer(state: Turn, resources: Resources) -> Calls[Update]:
    """Ask again, with all the views together: one that lacks the answer would invent it."""
    if state["first_draft"] and not state["regions"] and not settings_of(state).doubt_model:
        # Too few views were allowed to show anything new.
        return {"draft": require_whole(state["first_draft"])}
    builder = yield from with_views("closer", state, resources)
    wording = plainly(state, builder.prompt("direct_prompt"))
    return (yield from draft_answer(state, builder, wording, resources.schema(state)))
