"""An answer with its confidence, ready for `finish`."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import message_to_dict

from vic_graph.answers import attempts
from vic_graph.answers.attempts import Attempt, Wording
from vic_graph.answers.confidence import from_agreement
from vic_graph.answers.schemas import (
    InvalidReply,
    ResponseSchema,
    question_with_fields,
    value_at,
    with_values,
)
from vic_graph.errors import VicModelError
from vic_graph.prompts import standard
from vic_graph.runtime import Calls, InThread, Parallel, Update
from vic_graph.runtime.requests import RequestBuilder, conversation
from vic_graph.settings import VicSettings
from vic_graph.state import Draft, Turn
from vic_graph.strategies import EXTRA_LOOKS, EXTRA_LOOKS_ON_DOUBT
from vic_graph.views.cropping import with_margin


def is_unsure(confidence: float | None, settings: VicSettings) -> bool | None:
    """None where confidence is off. An answer that could not be rated is unsure."""
    if settings.confidence_source == "off":
        return None
    return confidence is None or confidence < settings.sure_above


def draft_answer(
    state: Turn,
    builder: RequestBuilder,
    wording: Wording,
    schema: ResponseSchema | None,
    *,
    streamed: bool = True,
) -> Calls[Update]:
    """Ask the turn's question. After a glance, only the fields in doubt are asked again."""
    glance = state.get("first_draft")
    asked = schema.only(state["doubted_fields"], glance["value"]) if schema and glance else schema
    source = builder.settings.confidence_source
    by_tokens = source in ("auto", "tokens") and builder.model.gives_logprobs
    builder = replace(builder, host_instructions=state["host_instructions"])
    # JSON may yet be repaired, so it reaches the stream only once it is valid.
    answering = replace(builder, logprobs=by_tokens, streamed=streamed and not schema)
    attempt = _attempt(state, answering, wording, asked)
    count = EXTRA_LOOKS_ON_DOUBT if glance else EXTRA_LOOKS
    others = [_other_look(state, builder, asked, reframed=not n) for n in range(count)]

    looks: list[Attempt] = []
    if source == "agreement" or (source == "auto" and not builder.model.gives_logprobs):
        answer, *looks = yield Parallel([attempt, *others])
    else:
        answer = yield from attempt
        if source == "auto" and answer.confidence is None and not answer.failure:
            looks = yield Parallel(others)
    last = answer.replies[-1]
    if answer.failure:
        raise VicModelError(f"{last.call['model']} {answer.failure} at the {builder.node} step.")

    draft = Draft(text=answer.text, message=message_to_dict(last.message), confidence=None)
    warnings = [*last.warnings, *answer.warnings]
    if looks:
        draft["looks"] = [look.answer for look in (answer, *looks)]
        _rate_by_agreement(answer, draft["looks"][1:], glance.get("looks", []) if glance else [])
    if source == "tokens" and answer.confidence is None:
        warnings.append(f"{last.call['model']} gave no log-probabilities: use confidence='auto'.")
    if source != "off":
        draft["confidence"] = answer.confidence
    if schema:
        warnings += _add_object(draft, answer, glance, schema, rated=source != "off")
    if builder.node != "glance":
        require_whole(draft)
    calls = [reply.call for each in (answer, *looks) for reply in each.replies]
    return {"answer": draft["text"], "draft": draft, "calls": calls, "warnings": warnings}


def _attempt(
    state: Turn, builder: RequestBuilder, wording: Wording, schema: ResponseSchema | None
) -> Calls[Attempt]:
    question = state["asked"]
    if schema is None:
        return attempts.as_text(builder, wording(question), reasoned=builder.node == "cot")
    if builder.model.profile.writes_json:
        return attempts.as_json(builder, wording(question_with_fields(question, schema)), schema)
    opening = "" if question == standard.FIELDS_QUESTION else f"{question}\n"
    return attempts.field_by_field(builder, lambda text: wording(opening + text), schema)


def _other_look(
    state: Turn, builder: RequestBuilder, schema: ResponseSchema | None, *, reframed: bool
) -> Calls[Attempt]:
    """A look that knows no plan, finding or answer.

    A model that does not sample repeats itself, so the words differ, and for one look the pixels.
    """
    if reframed:
        pictures = yield InThread(lambda: [*map(with_margin, builder.pictures)])
        builder = replace(builder, pictures=pictures, as_tiles=False)
    brief = "" if schema and builder.model.profile.writes_json else standard.SHORT_ANSWER
    look = _attempt(state, builder, lambda question: [conversation(state), question, brief], schema)
    return (yield from look)


def _rate_by_agreement(attempt: Attempt, looks: list[Any], overruled: list[Any]) -> None:
    if not isinstance(attempt.answer, dict):
        attempt.confidence = from_agreement(attempt.answer, looks, overruled)
        return

    def values(objects: list[Any], path: str) -> list[object]:
        # A look that failed agrees with nothing, not even with a field that is None.
        return [object() if each is None else value_at(each, path) for each in objects]

    for path in attempt.field_confidences:
        attempt.field_confidences[path] = from_agreement(
            value_at(attempt.answer, path), values(looks, path), values(overruled, path)
        )
    attempt.confidence = attempts.lowest(attempt.field_confidences.values())


def _add_object(
    draft: Draft, attempt: Attempt, glance: Draft | None, schema: ResponseSchema, *, rated: bool
) -> list[str]:
    """Lay the attempt's fields over the glance's. Returns warnings."""
    value, unreadable, warnings = attempt.answer, attempt.unreadable, []
    confidences = attempt.field_confidences | dict.fromkeys(unreadable, 0.0)
    if glance:
        read = {path: value_at(value, path) for path in confidences if path not in unreadable}
        value = with_values(glance["value"], read)
        confidences = glance["field_confidences"] | confidences
        guessed = [path for path in unreadable if path not in glance.get("unreadable", {})]
        warnings = [f"{path}: {unreadable[path]} The glance is the fallback." for path in guessed]
        unreadable = {path: why for path, why in unreadable.items() if path not in guessed}
    if not unreadable:
        try:
            value = schema.validate(value)
        except InvalidReply as error:
            unreadable = dict.fromkeys(confidences, str(error))
    if unreadable:
        draft["unreadable"] = unreadable
    draft["value"], draft["text"] = value, attempts.json_text(value)
    draft["field_confidences"] = confidences if rated else dict.fromkeys(confidences)
    draft["confidence"] = attempts.lowest(draft["field_confidences"].values())
    return warnings


def require_whole(draft: Draft) -> Draft:
    """Only a glance may lack fields, and only if a deeper look follows."""
    if unreadable := draft.get("unreadable"):
        reasons = {why: f"{path}: {why}" for path, why in reversed(unreadable.items())}
        raise VicModelError(f"The model gave no valid object. {' '.join(reasons.values())}")
    return draft
