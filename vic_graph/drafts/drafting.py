"""From a question to a draft."""

from collections.abc import Sequence
from functools import partial

from langchain_core.messages import AIMessage, message_to_dict

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Look, Question, Wording
from vic_graph.answers.merging import merge
from vic_graph.answers.rater import rate_by_function
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, RuleFailed
from vic_graph.drafts.final import final
from vic_graph.drafts.rating import rated_look
from vic_graph.drafts.validating import is_valid, only_breaks_a_rule, validated
from vic_graph.errors import VicModelError
from vic_graph.resources import Resources
from vic_graph.runtime import Calls, InThread, Update
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import Draft, Turn
from vic_graph.trace import Doubt
from vic_graph.tracing import answer_in
from vic_graph.views.original_images import OriginalImages

_FALLBACK = "The glance is the fallback."


def draft_answer(
    state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    """The update of a node whose answer is final."""
    update = yield from draft_or_glance(state, resources, builder, wording)
    return final(state, resources, update)


def draft_or_glance(
    state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    try:
        return (yield from read_draft(state, resources, builder, wording))
    except VicModelError as error:  # No call came back, as when the views overflow the context.
        if not (glance := state.get("first_draft")) or not is_valid(glance):
            raise
        return {"draft": glance, "warnings": [f"{error} {_FALLBACK}"]}


def read_draft(
    state: Turn, resources: Resources, builder: RequestBuilder, wording: Wording
) -> Calls[Update]:
    """Ask the turn's question. After a glance, only the fields in doubt are asked again.

    The draft is None where the model gave nothing, and the last warning then says why.
    """
    settings, schema, glance = builder.settings, resources.schema(state), state.get("first_draft")
    earlier = glance and answer_in(glance, schema)
    paths = state.get("doubted_fields", [])

    def merged(answer: Answer) -> Answer:
        return merge(earlier, answer, settings.sure_above, paths) if earlier else answer

    def validate(answer: Answer) -> None:
        assert schema is not None
        try:
            schema.validate(merged(answer).value)
        except RuleFailed:
            # Told to make a sum fit, a model invents a line. Looking deeper is the better repair.
            if builder.node != "glance" or settings.on_doubt == "closer":
                raise

    question = Question(state["asked"], schema, paths, validate)
    look = yield from rated_look(state, resources, question, builder, wording)
    calls = [reply.call for reply in (*look.replies, *look.rating_replies)]
    update: Update = {"calls": calls, "warnings": look.warnings}
    if look.answer is None:
        last = look.replies[-1]
        look.warnings.append(f"{last.call['model']} {last.failure} at the {builder.node} step.")
        return update | {"draft": glance if schema and glance and is_valid(glance) else None}

    answer, problem = merged(look.answer), None
    if schema:
        answer, problem = validated(answer, schema, look)
    if problem and glance and schema and (kept := _glance_instead(glance, schema, paths, problem)):
        look.warnings.append(f"The deeper look gave no valid object. {problem} {_FALLBACK}")
        return update | {"draft": kept}
    if look.problem and not problem:
        look.warnings.append(f"{look.problem} {_FALLBACK}")
    if rater := resources.rater:
        images = OriginalImages(state["pictures"], state["originals"])
        rate = partial(rate_by_function, answer, rater, question.text, images, paths)
        answer = yield InThread(rate)
    return update | {"draft": _draft(answer, look, problem, builder)}


def _glance_instead(
    glance: Draft, schema: ResponseSchema, paths: Sequence[str], problem: InvalidReply
) -> Draft | None:
    """The glance, with its doubted fields unsure for good, if it beats a look with this problem."""
    answer, broke_a_rule = answer_in(glance, schema), isinstance(problem, RuleFailed)
    if not is_valid(glance) and (broke_a_rule or not only_breaks_a_rule(answer, schema)):
        return None
    doubt: Doubt = "rule_failed" if broke_a_rule else "looks_disagree"
    doubted = {path: answer.fields[path].doubted_throughout({doubt: 0}) for path in paths}
    return {**glance, "answer": answer.with_parts(doubted).to_json()}


def _draft(
    answer: Answer, look: Look, problem: InvalidReply | None, builder: RequestBuilder
) -> Draft:
    last = look.replies[-1] if look.replies else None  # Constant fields need no call.
    message = (last and last.message) or AIMessage("")
    draft = Draft(answer=answer.to_json(), message=message_to_dict(message))
    if look.regions:
        draft["regions"] = look.regions
    if problem:
        model = last.call["model"] if last else builder.model.name
        was_repaired = builder.model.profile.writes_json and len(look.replies) > 1
        draft["problem"] = (
            f"{model} gave no valid object{' in two tries' * was_repaired}. {problem}"
        )
    return draft
