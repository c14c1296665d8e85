"""Rating an answer by the print: is it there, and does a look that has only pixels read it too?"""

from collections.abc import Sequence
from dataclasses import replace

from vic_graph.answers.agreement import rate_by_agreement
from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look, Question, look_at
from vic_graph.answers.schemas import ResponseSchema
from vic_graph.evidence.checking import Placed, Places, checked, place
from vic_graph.evidence.claims import claims_in
from vic_graph.evidence.finding import Page
from vic_graph.evidence.prompting import with_regions
from vic_graph.evidence.windows import Sought, regions_for
from vic_graph.prompts import standard
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.state import ExtractInput, Turn, steps_of
from vic_graph.tracing import answer_in
from vic_graph.views.pointing import LabelledRegion

# Two readings that agree outweigh a hesitant token: 0.6 becomes the default `sure_above`.
_TOKEN_WEIGHT = 1 / 8


def cross_check(
    look: Look, question: Question, builder: RequestBuilder, state: Turn, resources: Resources
) -> Calls[bool]:
    """Give the look's answer its sources and doubts. False if it is still to be rated."""
    if (answer := look.answer) is None:
        return False
    if glance := state.get("first_draft"):  # A field may repeat one that was not asked again.
        earlier = answer_in(glance, question.schema).fields
        blank = (p for p in earlier if p not in question.paths and answer.fields[p].value is None)
        answer = answer.with_parts({path: earlier[path] for path in blank})
    pages, is_small = resources.pages(state), builder.small

    def check(answer: Answer) -> tuple[Places, Answer, list[str]]:
        claims = claims_in(answer, question.text, question.schema, pages)
        places = place(claims, pages, is_small=is_small)
        return places, *checked(answer, places, pages)

    places, answer, warnings = yield InThread(lambda: check(answer))
    answer = answer.map_leaves(
        lambda _, x: x.without("unrated") if "not_printed" in x.doubts else x
    )
    look.answer, look.warnings = answer, [*look.warnings, *warnings]
    printed = {
        path
        for path, leaf in answer.leaves()
        if path in places and places[path].claim.must_be_printed and leaf.sources
        if "not_printed" not in leaf.doubts
    }
    if not printed:
        return all("not_printed" in leaf.doubts for _, leaf in answer.leaves())

    if not (builder.node == "closer" and builder.views):
        soughts = _soughts(question.text, question.schema, question.paths, answer, places)
        look.regions = yield InThread(lambda: _regions(soughts, pages, state, resources))
        cropper = resources.cropper(state)
        builder = yield InThread(lambda: with_regions(builder, look.regions, cropper, pages))
    brief = "" if question.schema or is_small else standard.SHORT_ANSWER
    other = yield from look_at(
        question, builder.pixels_only(), lambda text: [conversation(state), text, brief]
    )
    look.rating_replies = [*other.replies]
    if (read := other.answer) is not None:
        others, read, _ = yield InThread(lambda: check(read))
        own = dict(answer.leaves())
        alike = {path for path in printed if _agree(places[path], others.get(path))}
        other.answer = read.map_leaves(
            lambda path, leaf: replace(leaf, value=own[path].value) if path in alike else leaf
        )
    rated, replies = yield from rate_by_agreement(answer, [other], question, builder)
    look.rating_replies += replies
    look.answer = rated.map_leaves(
        lambda path, leaf: _scaled(leaf, places[path], is_small) if path in printed else leaf
    )
    return True


def regions_after_glance(state: Turn, resources: Resources) -> list[LabelledRegion]:
    """Where the words of the question, or of the fields in doubt, and the glance's answer point."""
    pages, schema = resources.pages(state), resources.schema(state)
    if not (pages and (glance := state.get("first_draft"))):
        return []
    answer = answer_in(glance, schema)
    claims = claims_in(answer, state["asked"], schema, pages)
    if not (schema or claims or '"' in state["asked"]):
        return []  # An answer that is judged or counted needs all of the picture.
    places = place(claims, pages, is_small=False)
    soughts = _soughts(state["asked"], schema, state.get("doubted_fields", ()), answer, places)
    return _regions(soughts, pages, state, resources)


def regions_for_steps(state: ExtractInput, resources: Resources) -> list[LabelledRegion]:
    pages = resources.pages(state)
    return _regions([*map(Sought, steps_of(state))], pages, state, resources) if pages else []


def _soughts(
    question: str,
    schema: ResponseSchema | None,
    paths: Sequence[str],
    answer: Answer,
    places: Places,
) -> list[Sought]:
    if schema is None:
        return [Sought(question, places[None].matches if places else (), "")]
    return [
        Sought(placed.claim.sought, placed.matches, field.path, field.label)
        if (placed := places.get(path))
        else Sought(f"{field.label}\n{field.description}", (), field.path, field.label)
        for field in schema.only(paths).fields
        for path, leaf in answer.fields[field.path].walk(field.path)
        if path in places or (path == field.path and leaf.value is None)
    ]


def _regions(
    soughts: Sequence[Sought], pages: Sequence[Page], state: ExtractInput, resources: Resources
) -> list[LabelledRegion]:
    # A very small model reads best from one view alone.
    each = 1 if resources.is_small(state) else 2
    return regions_for(soughts, pages, each=each, most=resources.cropper(state).most)


def _agree(own: Placed, other: Placed | None) -> bool:
    """Whether both name the same print first, however they spell it, and the other no more."""
    if not (other and other.is_printed):
        return False
    places, others = ([(m.place, m.printed) for m in each.matches] for each in (own, other))
    return places[0] == others[0] and set(others) <= set(places)


def _scaled(leaf: Answer, placed: Placed, is_small: bool) -> Answer:
    doubts, tokens = dict(leaf.doubts), leaf.doubts.get("low_probability", 1)
    if doubts["looks_disagree"] < 1:
        doubts["looks_disagree"] = round(doubts["looks_disagree"] * tokens, 4)
    else:
        doubts["low_probability"] = round(1 - _TOKEN_WEIGHT * (1 - tokens), 4)
    return replace(leaf, doubts=doubts).doubted(
        {"low_probability": round(0.3 * tokens, 4)} if is_small and placed.lacks_its_label else {}
    )
