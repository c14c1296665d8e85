"""Spending only on doubt: a glance that may stand, and the closer look that may overrule it."""

from vic_graph.answers.answer import Answer
from vic_graph.drafts.drafting import draft_or_glance, read_draft
from vic_graph.drafts.final import final
from vic_graph.drafts.regions_by_text import regions_after_glance
from vic_graph.nodes.answer import plainly
from vic_graph.nodes.locate import with_views
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update, emit
from vic_graph.settings import VicSettings, settings_of
from vic_graph.state import Draft, Turn
from vic_graph.tracing import answer_in


def glance(state: Turn, resources: Resources) -> Calls[Update]:
    """Ask directly, and decide whether and how to go deeper."""
    builder = resources.builder("glance", state)
    settings, wording = builder.settings, plainly(state, builder.prompt("direct_prompt"))
    update = yield from read_draft(state, resources, builder, wording)
    if not (draft := update["draft"]):
        return final(state, resources, update)
    update["first_draft"] = draft
    answer = answer_in(draft, resources.schema(state))
    if not settings.check_premises:  # Otherwise it is announced once they hold.
        announce_glance(draft, state, resources)
    if not _is_unsure(draft, answer, settings):
        return final(state, resources, update)

    doubted = _doubted(answer, settings)
    doubting: Turn = {**state, "doubt": "closer", "first_draft": draft, "doubted_fields": doubted}
    cropper = resources.cropper(doubting)
    shows_more = yield InThread(
        lambda: cropper.worth_a_look() or regions_after_glance(doubting, resources)
    )
    doubt = settings.on_doubt
    if doubt == "auto":
        doubt = "closer" if shows_more and not state["given_chain"] else "vic"
    if doubt == "closer" and not (shows_more or settings.doubt_model or resources.locator):
        update["warnings"].append("A closer look would show nothing new, so the glance stands.")
        return final(state, resources, update)
    return update | {"draft": None, "doubt": doubt, "doubted_fields": doubted}


def closer(state: Turn, resources: Resources) -> Calls[Update]:
    """Ask again, with all the views together: one that lacks the answer would invent it."""
    settings, from_whole = settings_of(state), state.get("draft")
    state = {**state, "first_draft": from_whole or state["first_draft"]}
    if state["first_draft"] and not state["regions"] and (from_whole or not settings.doubt_model):
        # Too few views were allowed to show anything new.
        return final(state, resources, {"draft": state["first_draft"]})
    builder = yield from with_views("closer", state, resources)
    wording = plainly(state, builder.prompt("direct_prompt"))
    update = yield from draft_or_glance(state, resources, builder, wording)
    if state["doubt"] == "whole" and (draft := update["draft"]):
        answer = answer_in(draft, resources.schema(state))
        if _is_unsure(draft, answer, settings):
            return update | {"doubted_fields": _doubted(answer, settings)}
    return final(state, resources, update) | {"doubt": "closer"}


def announce_glance(draft: Draft, state: Turn, resources: Resources) -> None:
    answer = answer_in(draft, resources.schema(state))
    unsure = _is_unsure(draft, answer, settings_of(state))
    emit("glance", answer=answer.text, confidence=answer.confidence, unsure=unsure)


def _is_unsure(draft: Draft, answer: Answer, settings: VicSettings) -> bool:
    return "problem" in draft or bool(answer.doubts_at(settings.sure_above))


def _doubted(answer: Answer, settings: VicSettings) -> list[str]:
    """The fields to ask for again: all of them, if none is in doubt by itself."""
    fields = answer.fields
    return [path for path in fields if fields[path].doubts_at(settings.sure_above)] or [*fields]
