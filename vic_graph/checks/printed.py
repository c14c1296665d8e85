"""Checking a short answer or an object against the print, and by a blind look where that is needed.

Two witnesses suffice. A look that had only pixels is one, and the print under the value's own label
is another. A call that was given the printed text copies it, so it and the print are one.
"""

from dataclasses import replace

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas.fields import shapes_along
from vic_graph.checks.agreement import Parts, count_agreeing, look_blind, parts_of, read_otherwise
from vic_graph.evidence.weighing import SILENT, PrintVerdict
from vic_graph.looks.by_text import Verdicts, pages_meant, regions_for_draft
from vic_graph.looks.locating import with_views
from vic_graph.prompts.composing import quoted
from vic_graph.run import Run
from vic_graph.runtime import Calls, InThread
from vic_graph.state import Turn
from vic_graph.trace import Doubt

PRINT_DOUBTS: dict[str, Doubt] = {
    "contradicted": "contradicted",
    "not_printed": "not_printed",
    "two_ways": "unchecked",
}
WITHOUT_TOKENS = 0.9
"""The probability that stands in for a model's own, where it gives none."""

# Witnesses that agree outweigh a hesitant token: with the print, 0.6 becomes the default threshold.
_DOUBT_LEFT = {"supported": 1 / 8, "silent": 1 / 5}
# The share of the tokens' probability that is left where the blind look read something else.
_TRUST_LEFT = {"supported": 0.8, "silent": 0.5}
# Beside the whole page. A field that the look then reads otherwise gets a closer one.
_VIEWS_TO_CONFIRM = 2


def check_against_print(run: Run[Turn], draft: Draft, verdicts: Verdicts) -> Calls[Draft]:
    parts = parts_of(draft, run.state["doubted_fields"])
    unsettled = _unsettled(run, draft, parts, verdicts)
    other: Parts = {}
    if unsettled:
        other, draft = yield from _second_look(run, draft, verdicts, unsettled)
    agreeing = yield from count_agreeing(run, unsettled, [other])
    glance = dict(run.draft.answer.leaves()) if run.draft else {}

    def rated(path: str | None, part: Answer) -> Answer:
        if path not in parts:
            return part
        verdict = verdicts.get(path, SILENT)
        tokens = part.doubts.get("low_probability", WITHOUT_TOKENS)
        part = replace(part.without("unrated"), sources=verdict.sources)
        if verdict.says in PRINT_DOUBTS:
            return part.doubted({PRINT_DOUBTS[verdict.says]: 0})
        if path in unsettled and not agreeing[path]:
            return part.doubted({"looks_disagree": round(_TRUST_LEFT[verdict.says] * tokens, 4)})
        if path not in unsettled and verdict.says == "silent":
            return part  # Its tokens suffice.
        distrust = run.model.distrust(part, verdict, glance.get(path), _is_judged(run, path, part))
        raised = round(1 - _DOUBT_LEFT[verdict.says] * (1 - tokens), 4) if tokens else 0
        return part.without("low_probability").doubted({"low_probability": raised}, distrust)

    findings = read_otherwise({path: other for path in unsettled if not agreeing[path]})
    findings |= {p or "": finding_of(v) for p, v in verdicts.items() if p in parts and v.finding}
    return replace(draft, answer=draft.answer.map(rated), findings=findings)


def finding_of(verdict: PrintVerdict) -> str:
    remark = ", which reads two ways" if verdict.says == "two_ways" else ""
    return f"The print says {quoted(verdict.finding)}{remark}."


def _unsettled(run: Run[Turn], draft: Draft, parts: Parts, verdicts: Verdicts) -> Parts:
    """The parts that need a blind look. A list's length does too if any of its leaves does."""
    is_empty = all(part.value in (None, []) for part in parts.values())

    def needs_a_look(path: str | None, part: Answer) -> bool:
        says = verdicts.get(path, SILENT).says
        if says in PRINT_DOUBTS:
            return draft.based_on == "nothing" and says != "contradicted"
        if says == "supported":
            return draft.based_on != "pixels"
        tokens_suffice = part.doubts.get("low_probability", 0) >= run.settings.sure_above
        return bool(is_empty or part.items) or not (tokens_suffice and _is_judged(run, path, part))

    needed = {path for path, part in parts.items() if needs_a_look(path, part)}
    return {
        path: part
        for path, part in parts.items()
        if any(inner in needed for inner, _ in part.walk(path))
    }


def _second_look(
    run: Run[Turn], draft: Draft, verdicts: Verdicts, unsettled: Parts
) -> Calls[tuple[Parts, Draft]]:
    """At the fields that are still open, with views of some. The draft gains those regions."""
    fields = [
        path
        for path, field in draft.answer.fields.items()
        if any(inner in unsettled for inner, _ in field.walk(path))
    ]
    regions = run.state["regions"] if run.state["stage"] in ("closer", "whole") else []
    if not regions:
        regions = yield InThread(lambda: regions_for_draft(run, draft, verdicts, fields, each=1))
        regions = regions if run.model.style.view_alone else regions[:_VIEWS_TO_CONFIRM]
        draft = replace(draft, regions=regions)
    builder = yield from with_views(run, run.asking("look_blind"), regions)
    brief = "" if run.schema else run.model.style.second_look
    # With no view, it would be the glance's own request.
    reframed = not regions and run.state["path"] == "adaptive"
    other = yield from look_blind(run, draft, builder, fields, brief, reframed=reframed)
    reworded: Parts = yield InThread(
        lambda: {path: _in_printed_words(run, path, part) for path, part in other.items()}
    )
    return reworded, draft


def in_printed_words(run: Run[Turn], draft: Draft) -> Draft:
    """For a model that reads worse than the reader does. This blocks."""
    if draft.based_on == "nothing":
        return draft

    def reworded(path: str | None, leaf: Answer) -> Answer:
        printed = _in_printed_words(run, path, leaf)
        if printed is not leaf:
            run.warnings.append(
                f"{path or 'The answer'}: {leaf.value!r} is printed {printed.value!r}."
            )
        return printed

    if run.schema:
        return replace(draft, answer=draft.answer.map_leaves(reworded))
    stated = reworded(None, Answer(draft.stated)).text
    if stated == draft.stated:
        return draft
    before, _, after = draft.answer.text.rpartition(draft.stated)
    text = before + stated + (after.removeprefix(".") if stated.endswith((".", ",")) else after)
    return replace(draft, answer=replace(draft.answer, value=text), stated=stated)


def _in_printed_words(run: Run[Turn], path: str | None, leaf: Answer) -> Answer:
    shape = shapes_along(run.schema.shape, path)[-1] if run.schema and path else {}
    is_free = isinstance(leaf.value, str) and not {"pattern", "format", "maxLength"} & shape.keys()
    if not is_free or _is_judged(run, path, leaf):
        return leaf
    sought = (
        f"{path.replace('_', ' ')}\n{shape.get('description', '')}" if path else run.state["asked"]
    )
    printed = run.model.in_printed_words(leaf.value, sought, pages_meant(run))
    return leaf if printed == leaf.value else replace(leaf, value=printed)


def _is_judged(run: Run[Turn], path: str | None, part: Answer) -> bool:
    """Whether it is nothing, a choice, or marked `x-printed: false`, and so is not copied."""
    shapes = shapes_along(run.schema.shape, path) if run.schema and path else []
    is_marked = any("enum" in shape or shape.get("x-printed") is False for shape in shapes)
    return is_marked or part.value is None or isinstance(part.value, bool | list)
