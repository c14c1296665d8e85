"""Under `adaptive`: whether a draft is worth another look, and which."""

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.checks.denials import fields_on
from vic_graph.looks.by_text import is_copied
from vic_graph.looks.locating import regions_in_doubt
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread, Update
from vic_graph.state import Turn, false_premises


def next_look(run: Run[Turn], draft: Draft) -> Calls[Update]:
    """The next `stage` and the fields that it asks for, or nothing if the draft stands."""
    state, settings = run.state, run.settings
    if state["path"] != "adaptive" or state["stage"] not in ("", "whole"):
        return {}
    fields = _doubted_fields(run, draft)
    if not (fields if run.schema else _could_be_settled(run, draft, draft.answer)):
        return {}
    if state["stage"] == "whole":
        return {"doubted_fields": fields}

    deeper = run.with_state({"stage": "closer", "doubted_fields": fields})
    shows_more = has_unseen_print(run, draft) or (
        yield InThread(lambda: deeper.cropper.worth_a_look() or regions_in_doubt(deeper, draft))
    )
    stage = settings.on_doubt
    if stage == "auto":  # Only a plan's steps bring in more pages of a long document.
        needs_a_plan = state["given_chain"] or state["long_documents"]
        stage = "closer" if shows_more and not needs_a_plan else "vic"
    if stage == "closer" and not (shows_more or settings.doubt_model or run.resources.locator):
        run.warnings.append("A closer look would show nothing new, so the glance stands.")
        return {}
    return {"stage": stage, "doubted_fields": fields}


def has_unseen_print(run: Run[Turn], draft: Draft | None) -> bool:
    """Whether the printed text is news to a glance that had only pixels."""
    return bool(draft and draft.based_on == "pixels" and is_copied(run, draft))


def _doubted_fields(run: Run[Turn], draft: Draft) -> list[str]:
    """All of them, if the object is not valid and none is in doubt by itself."""
    if not (schema := run.schema):
        return []
    fields = draft.answer.fields
    denied = {path for premise in false_premises(run.state) for path in fields_on(premise, schema)}
    doubted = [path for path in fields if _could_be_settled(run, draft, fields[path])]
    if draft.problem:
        return doubted or [*fields]
    return [path for path in doubted if path not in denied]


def _could_be_settled(run: Run[Turn], draft: Draft, part: Answer) -> bool:
    """No look settles a premise, print that reads two ways, or an answer that claims nothing."""
    was_not_made_out = any(
        claim["main"]
        and claim["verdict"] == "unchecked"
        and claim["finding"]
        and not claim["sources"]
        for claim in draft.claims or ()
    )
    # The next best pages of a long document may hold what these do not.
    may_be_elsewhere = bool(run.state["long_documents"]) and not part.is_printed
    doubts = {*part.doubts_at(run.settings.sure_above)} - {"premise", "unchecked"}
    return was_not_made_out or may_be_elsewhere or bool(doubts)
