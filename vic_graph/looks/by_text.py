"""What the print says of a draft, and where its words and the draft's own place say to look."""

from collections.abc import Collection, Mapping, Sequence

from vic_graph.answers.draft import Draft
from vic_graph.conversation.image_names import pages_named
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.relevance import quotes_a_label
from vic_graph.evidence.verdicts import PrintVerdict, weigh_object, weigh_value
from vic_graph.evidence.weighing import SILENT
from vic_graph.evidence.windows import Sought, regions_for
from vic_graph.run import Run
from vic_graph.state import ExtractInput, Turn
from vic_graph.views.pointing import LabelledRegion

Verdicts = Mapping[str | None, PrintVerdict]
"""By path. A text's is None."""

_LONGEST_VALUE = 300


def pages_meant(run: Run[Turn]) -> list[PageText]:
    """Those that the question names by number, or else all."""
    numbers, _ = pages_named(run.state["asked"])
    return [page for page in run.pages if page.number in numbers] or run.pages


def print_verdicts(run: Run[Turn], draft: Draft) -> Verdicts:
    """A deeper look's fields are weighed among those that it was not asked for. This blocks."""
    if run.schema:
        answer, asked = draft.answer, run.state["doubted_fields"]
        if run.draft and asked:
            answer = run.draft.answer.with_parts({path: answer.fields[path] for path in asked})
        return dict(weigh_object(answer, run.schema, pages_meant(run)).items())
    if not 0 < len(draft.stated) <= _LONGEST_VALUE:
        return {None: SILENT}
    return {None: weigh_value(draft.stated, run.state["asked"], pages_meant(run))}


def is_copied(run: Run[Turn], draft: Draft) -> bool:
    """Whether it was read off a page. One that is judged or counted needs all of the picture."""
    answer = draft.answer
    is_amiss = {"not_printed", "contradicted"}.intersection(answer.doubts_at(0))
    asks_to_read = run.schema or quotes_a_label(run.state["asked"])
    return bool(run.pages and (asks_to_read or answer.is_printed or is_amiss))


def regions_for_draft(
    run: Run[Turn], draft: Draft, verdicts: Verdicts, fields: Collection[str], each: int
) -> list[LabelledRegion]:
    """For a text, or for these fields of an object: single figures first, and rows last."""
    if not run.schema:
        soughts = [Sought(run.state["asked"], verdicts[None].matches, "")]
        return regions_by_text(run, soughts, pages_meant(run), each)
    order = {"number": 0, "integer": 0, "array": 2}
    asked = sorted(
        run.schema.only(fields).fields, key=lambda f: order.get(str(f.schema.get("type")), 1)
    )
    soughts = []
    for field in asked:
        parts = draft.answer.fields[field.path].walk(field.path)
        own = [verdicts[path] for path, _ in parts if path in verdicts]
        # Of a list's many places, those that are doubted come first.
        own.sort(key=lambda verdict: (not verdict.rival, verdict.says == "supported"))
        places = [[verdict.rival] if verdict.rival else verdict.matches for verdict in own]
        for matches in [*filter(None, places)][: run.cropper.most] or [()]:
            soughts.append(Sought(field.words, matches, field.path, field.label))
    return regions_by_text(run, soughts, pages_meant(run), each)


def regions_by_text(
    run: Run[ExtractInput], soughts: Sequence[Sought], pages: Sequence[PageText], each: int
) -> list[LabelledRegion]:
    """A view that is no closer is worth sending only to a model that gets it alone. This blocks."""
    regions = regions_for(soughts, pages, each=each, most=run.cropper.most) if pages else []
    return regions if run.model.style.view_alone else [*filter(run.cropper.is_closer, regions)]
