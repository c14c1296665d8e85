"""Where the words of a question, a field or a step, and an answer's own place, say to look."""

from collections.abc import Sequence

from vic_graph.answers.answer import Answer
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.conversation.image_names import pages_named
from vic_graph.evidence.claims import claims_in, words_of
from vic_graph.evidence.finding import PageText
from vic_graph.evidence.placing import Places, place
from vic_graph.evidence.relevance import quotes_a_label
from vic_graph.evidence.windows import Sought, regions_for
from vic_graph.resources import Resources
from vic_graph.state import ExtractInput, Turn, steps_of
from vic_graph.tracing import answer_in
from vic_graph.views.pointing import LabelledRegion


def pages_meant(pages: list[PageText], question: str) -> list[PageText]:
    """Those that the question names by number, or else all."""
    numbers, _ = pages_named(question)
    return [page for page in pages if page.number in numbers] or pages


def regions_for_steps(state: ExtractInput, resources: Resources) -> list[LabelledRegion]:
    pages = resources.pages(state)
    return _regions([*map(Sought, steps_of(state))], pages, state, resources) if pages else []


def regions_after_glance(state: Turn, resources: Resources) -> list[LabelledRegion]:
    pages, schema = pages_meant(resources.pages(state), state["asked"]), resources.schema(state)
    if not (pages and (glance := state.get("first_draft"))):
        return []
    answer = answer_in(glance, schema)
    claims = claims_in(answer, state["asked"], schema, pages)
    if not (schema or claims or quotes_a_label(state["asked"])):
        return []  # An answer that is judged or counted needs all of the picture.
    places = place(claims, pages, is_small=False)
    return regions_for_answer(answer, places, pages, state, resources)


def regions_for_answer(
    answer: Answer, places: Places, pages: Sequence[PageText], state: Turn, resources: Resources
) -> list[LabelledRegion]:
    """For the question, or for each field that is still asked for."""
    if schema := resources.schema_in_question(state):
        soughts = _of_fields(answer, places, schema)
    else:
        soughts = [Sought(state["asked"], places[None].matches if places else (), "")]
    return _regions(soughts, pages, state, resources)


def _of_fields(answer: Answer, places: Places, schema: ResponseSchema) -> list[Sought]:
    return [
        Sought(placed.claim.sought, placed.matches, field.path, field.label)
        if (placed := places.get(path))
        else Sought(words_of(field), (), field.path, field.label)
        for field in schema.fields
        for path, part in answer.fields[field.path].walk(field.path)
        if path in places or (path == field.path and part.value is None)
    ]


def _regions(
    soughts: Sequence[Sought], pages: Sequence[PageText], state: ExtractInput, resources: Resources
) -> list[LabelledRegion]:
    # A very small model reads best from one view alone.
    each = 1 if resources.is_small(state) else 2
    return regions_for(soughts, pages, each=each, most=resources.cropper(state).most)
