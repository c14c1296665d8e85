"""Rating an answer by the print: is it there, and does a look that has only pixels read it too?"""

from dataclasses import replace

from vic_graph.answers.agreement import rate_by_agreement
from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look, Question, look_at
from vic_graph.drafts.regions_by_text import pages_meant, regions_for_answer
from vic_graph.errors import VicModelError
from vic_graph.evidence.checking import Checked, check
from vic_graph.evidence.prompting import with_regions
from vic_graph.evidence.rating import name_the_same_print, rated_by_print
from vic_graph.prompts import standard
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.state import Turn
from vic_graph.tracing import answer_in


def cross_check(
    look: Look, question: Question, builder: RequestBuilder, state: Turn, resources: Resources
) -> Calls[bool]:
    """Give the look's answer its sources and doubts. False if it is still to be rated."""
    if (answer := look.answer) is None:
        return False
    pages, draft = pages_meant(resources.pages(state), question.text), state.get("first_draft")
    glance = answer_in(draft, question.schema) if draft else Answer(None)

    def checked(answer: Answer) -> Checked:
        whole = _with_unasked_fields(answer, glance, question)
        manner = {"is_small": builder.small, "reasoned": builder.node == "cot"}
        return check(whole, question.text, question.schema, pages, **manner)

    own: Checked = yield InThread(lambda: checked(answer))
    look.answer, look.warnings = own.answer, [*look.warnings, *own.warnings]
    if not own.printed:
        return all("not_printed" in leaf.doubts for _, leaf in own.answer.leaves())

    shown = builder
    if not (builder.node == "closer" and builder.views):
        look.regions = yield InThread(
            lambda: regions_for_answer(own.answer, own.places, pages, state, resources)
        )
        cropper = resources.cropper(state)
        shown = yield InThread(lambda: with_regions(builder, look.regions, cropper, pages))
    brief = "" if question.schema or builder.small else standard.SHORT_ANSWER
    try:
        second = yield from look_at(
            question, shown.pixels_only(), lambda text: [conversation(state), text, brief]
        )
    except VicModelError as error:  # As when the views overflow the context.
        second = Look(None, [])
        look.warnings.append(f"{error} So no second look has checked the answer.")
    other = Checked(Answer(None), {}, [])
    if (read := second.answer) is not None:
        other = yield InThread(lambda: checked(read))
        second.answer = _in_the_same_words(other, own)
    rated, replies = yield from rate_by_agreement(own.answer, [second], question, builder)
    look.rating_replies = [*second.replies, *replies]
    earlier = dict(glance.leaves())

    def rescaled(path: str | None, leaf: Answer) -> Answer:
        if path not in own.printed:
            return leaf
        places = own.places[path], other.places.get(path)
        return rated_by_print(leaf, *places, earlier.get(path), is_small=builder.small)

    look.answer = rated.map_leaves(rescaled)
    return True


def _with_unasked_fields(answer: Answer, glance: Answer, question: Question) -> Answer:
    """A field may repeat one that the glance settled."""
    unasked = (path for path in glance.fields if path not in question.paths)
    return answer.with_parts(
        {path: glance.fields[path] for path in unasked if answer.fields[path].value is None}
    )


def _in_the_same_words(other: Checked, own: Checked) -> Answer:
    """The other look's answer, worded as ours wherever both name the same print."""
    leaves = dict(own.answer.leaves())

    def reworded(path: str | None, leaf: Answer) -> Answer:
        agrees = path in own.printed and name_the_same_print(
            own.places[path], other.places.get(path)
        )
        return replace(leaf, value=leaves[path].value) if agrees else leaf

    return other.answer.map_leaves(reworded)
