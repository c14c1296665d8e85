"""Naming what a question takes for granted, without the image."""

from collections.abc import Sequence

from vic_graph.answers.schemas import ResponseSchema, question_with_fields
from vic_graph.capable.replies import NamedPremise
from vic_graph.conversation.image_names import without_image_names
from vic_graph.conversation.numbering import listed
from vic_graph.images.limits import MAX_IMAGES
from vic_graph.prompts.composing import paragraphs, section
from vic_graph.prompts.standard import DESCRIBE_QUESTION, FIELDS_QUESTION
from vic_graph.run import Run
from vic_graph.runtime import Calls
from vic_graph.state import CheckedPremise, PlanInput
from vic_graph.text.words import words_in

MAX_PREMISES = 4
_TERSE_WORDS = 2


def name_premises(run: Run[PlanInput]) -> Calls[list[CheckedPremise]]:
    """In a call of its own."""
    if run.state["asked"] in (FIELDS_QUESTION, DESCRIBE_QUESTION):
        return []
    named = yield from run.planner.name_premises(
        run.state["asked"],
        lambda question: planner_text(run, question, run.schema),
        " ".join(run.state["recent_turns"]),
    )
    return as_premises(run, named)


def as_premises(run: Run[PlanInput], named: Sequence[NamedPremise] | None) -> list[CheckedPremise]:
    question = words_in(run.state["asked"])
    # One that repeats the question would show it to the look. "Total?" only names its premise.
    is_terse = question.isascii() and len(question.split()) <= _TERSE_WORDS
    repeats = (each.text for each in named or () if question in words_in(each.text))
    if named is None or any("?" in text or not is_terse for text in repeats):
        warning = "The planner did not say what the question assumes, so no premise was checked."
        run.warnings.append(warning)
        return [CheckedPremise(text="what the question assumes", holds=None, finding="")]
    if len(rest := named[MAX_PREMISES - 1 :]) > 1:
        named = [*named[: MAX_PREMISES - 1], NamedPremise(text=" and ".join(n.text for n in rest))]
    return [CheckedPremise(text=n.text, holds=None, fields=n.fields or []) for n in named]


def planner_text(run: Run[PlanInput], question: str, schema: ResponseSchema | None) -> str:
    """The question with its fields, after what the planner must know of the conversation."""
    state, others = run.state, run.state["unseen_images"]
    text = without_image_names(question_with_fields(question, schema))
    background = paragraphs(
        section("Conversation so far", [*map(without_image_names, state["recent_turns"])]),
        section(
            "Earlier images, which the observer gets only if a step names their number", others
        ),
        f"The observer has: {_names(state['shown_images'])}." if others else "",
    )
    return paragraphs(background, f"Question: {text}") if background else text


def _names(numbers: list[int]) -> str:
    """One by one, as a step should name them, unless they are a long document's pages."""
    if len(numbers) > MAX_IMAGES:
        return listed(numbers)
    return ", ".join(f"Image {number}" for number in numbers)
