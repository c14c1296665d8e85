"""Laying a deeper look over the earlier one, and letting the result stand as the answer."""

from dataclasses import replace

from vic_graph.answers.draft import Draft
from vic_graph.answers.merging import merge
from vic_graph.answers.unseen_pages import doubt_unseen_pages
from vic_graph.answers.validating import only_breaks_a_rule, validated, written_like
from vic_graph.checks.printed import PRINT_DOUBTS
from vic_graph.conversation.image_names import pages_named
from vic_graph.looks.drafting import FALLBACK, require_valid
from vic_graph.run import Run
from vic_graph.state import Turn
from vic_graph.trace import Doubt


def laid_over(run: Run[Turn], new: Draft) -> Draft:
    """The new draft, validated, with whatever the earlier one had settled."""
    earlier, schema, paths = run.draft, run.schema, run.state["doubted_fields"]
    if not earlier:
        return validated(new, schema) if schema else new
    later = written_like(earlier.answer, new.answer, schema, paths) if schema else new.answer
    answer = merge(earlier.answer, later, run.settings.sure_above, paths)
    if not schema:
        return earlier if answer is earlier.answer else replace(new, answer=answer)

    merged = replace(new, answer=answer, findings={**earlier.findings, **new.findings})
    merged = validated(merged, schema)
    if not merged.problem:
        run.warnings.extend([f"{new.problem} {FALLBACK}"] if new.problem else [])
        return merged
    broke_a_rule = only_breaks_a_rule(merged.answer, schema)
    if earlier.problem and (broke_a_rule or not only_breaks_a_rule(earlier.answer, schema)):
        return merged
    run.warnings.append(f"The deeper look gave no valid object. {merged.problem} {FALLBACK}")
    doubt: Doubt = "rule_failed" if broke_a_rule else "looks_disagree"
    doubted = {path: earlier.answer.fields[path].doubted_throughout({doubt: 0}) for path in paths}
    return replace(earlier, answer=earlier.answer.with_parts(doubted))


def standing(run: Run[Turn], draft: Draft) -> Draft:
    """With the doubts that no deeper look could settle, and warnings of what was found."""
    state, answer = run.state, draft.answer
    # The sources of one claim do not place another.
    is_unplaced = any(claim["main"] and not claim["sources"] for claim in draft.claims or ())
    if is_unplaced and state["unrivalled_images"] is not None:
        answer = doubt_unseen_pages(answer, ())
    elif state["unrivalled_images"] is not None:
        lines = state.get("unrivalled_lines", [])
        answer = doubt_unseen_pages(answer, state["unrivalled_images"], lines=lines)
    shown = {picture["page"] for picture in state["pictures"] if "page" in picture}
    if shown and (missing := set(pages_named(state["asked"])[0]) - shown - {-1}):
        run.warnings.append(f"The question names page {min(missing)}, which was not shown.")
        answer = doubt_unseen_pages(answer, ())
    if state["has_unviewed_pages"]:
        viewed = {region["image"] for region in state["regions"]}
        answer = doubt_unseen_pages(answer, viewed, state["doubted_fields"])
    draft = replace(draft, answer=answer)

    is_given = draft.based_on == "nothing"
    if not is_given:
        require_valid(run, draft)
    elif draft.problem:
        run.warnings.append(draft.problem)
    for path, part in answer.walk():
        is_due = is_given or {*PRINT_DOUBTS.values()} & part.doubts.keys()
        if is_due and (finding := draft.findings.get(path or "")):
            run.warnings.append(f"{path or 'The answer'}: {finding}")
    return draft
