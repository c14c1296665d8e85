"""What a premise that is false, or could not be settled, does to an answer."""

from collections.abc import Sequence
from dataclasses import replace

from vic_graph.answers.answer import Answer
from vic_graph.answers.draft import Draft
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, SchemaField
from vic_graph.checks.claims import check_claims
from vic_graph.looks.locating import with_views
from vic_graph.prompts.checking import DENY_FIELDS, PREMISES_FOUND
from vic_graph.prompts.composing import section
from vic_graph.run import Run
from vic_graph.runtime import Calls
from vic_graph.state import CheckedPremise, Turn, false_premises
from vic_graph.text.declining import NEGATION, first_clause, says_absent
from vic_graph.text.words import words_in


def denial(run: Run[Turn], draft: Draft | None) -> Calls[Draft]:
    """It is as sure as the looks for the premises were, however it is worded."""
    state, denied = run.state, false_premises(run.state)
    worded = draft and draft.answer.text
    if draft and _denies(draft.answer.text, denied):
        draft = replace(draft, answer=Answer(draft.answer.value))
    else:
        builder = yield from with_views(run, run.asking("weigh_premises"))
        parts = run.conversation(), premises_paragraph(state), f"Question: {state['asked']}"
        worded = yield from run.model.word_denial(builder, *parts)
        text = worded or _fixed_denial(denied)
        draft = Draft(Answer(text), stated=text)
    if worded and _says_more(worded, [state["asked"], *(each["text"] for each in denied)]):
        draft = yield from check_claims(run, draft)
        if any(premise["holds"] is None for premise in state["premises"]):
            draft = replace(draft, answer=draft.answer.doubted({"premise": 0}))
    return replace(draft, answer=draft.answer.doubted(*(p.get("doubts", {}) for p in denied)))


def _says_more(denial: str, known: Sequence[str]) -> bool:
    """A second sentence, or a figure of its own, may answer the rest or be invented."""
    new_words = {*words_in(denial).split()} - {*words_in(" ".join(known)).split()}
    has_two_sentences = any(end in denial.strip()[:-1] for end in (". ", ".\n", "。"))
    return has_two_sentences or any(map(str.isdigit, "".join(new_words)))


def premises_paragraph(state: Turn) -> str:
    """For a call that answers."""
    verdicts = {True: "it is there", False: "it is not there", None: "could not tell"}
    lines = [
        f"- {each['text']}: {verdicts[each['holds']]}. The look said: {each.get('finding', '')}"
        for each in state["premises"]
    ]
    if state["schema"] and false_premises(state):
        lines.append(DENY_FIELDS)
    return section(PREMISES_FOUND, lines)


def _fixed_denial(premises: Sequence[CheckedPremise]) -> str:
    """Our own sentences, for a model that would go on to describe the thing."""
    sentences = []
    for premise in premises:
        article, _, thing = premise["text"].partition(" ")
        is_one = article in ("a", "an")
        sentences.append(
            f"There is no {thing} in the image."
            if is_one
            else f"The image does not show {premise['text']}."
        )
    return " ".join(sentences)


def _denies(text: str, premises: Sequence[CheckedPremise]) -> bool:
    """It must open by negating the things themselves, and not what they do or have."""
    clause = first_clause(text)[0]
    if not says_absent(clause):
        clause = clause[negation.end() :] if (negation := NEGATION.search(clause)) else ""
    named = (words_in(premise["text"]).split() for premise in premises)
    return all({*(words[1:] or words)} <= {*words_in(clause).split()} for words in named)


def fields_on(premise: CheckedPremise, schema: ResponseSchema) -> list[str]:
    """The paths that depend on a premise: all, unless the planner named some that we can find."""
    named = [
        [field.path for field in schema.fields if _is_called(field, name)]
        for name in premise.get("fields", ())
    ]
    if named and all(named):
        return [path for paths in named for path in paths]
    return [field.path for field in schema.fields]


def with_premises(run: Run[Turn], draft: Draft) -> Draft:
    """A field that depends on a false premise is None if it may be. Anything else is in doubt."""
    answer, schema = draft.answer, run.schema
    for premise in sorted(run.state["premises"], key=lambda premise: premise["holds"] is False):
        if premise["holds"]:
            continue
        if schema is None:
            is_right = premise["holds"] is False and _denies(answer.text, [premise])
            answer = answer if is_right else answer.doubted({"premise": 0})
            continue
        paths = fields_on(premise, schema)
        doubted = {path: answer.fields[path].doubted_throughout({"premise": 0}) for path in paths}
        answer = answer.with_parts(doubted)
        if premise["holds"] is False and draft.based_on != "nothing":
            unprinted = [path for path in paths if not answer.fields[path].is_printed]
            answer = _emptied(answer, unprinted, premise, schema)
    return draft if answer is draft.answer else replace(draft, answer=answer)


def _emptied(
    answer: Answer, paths: Sequence[str], premise: CheckedPremise, schema: ResponseSchema
) -> Answer:
    """An optional object goes only as a whole, and nothing goes if a validator objects."""
    needed = {path for each in schema.fields if each.path not in paths for path in each.omissible}
    nothing = Answer(None, premise.get("doubts", {}))
    omitted = [each.path for each in schema.fields if set(each.omissible) - needed]
    emptied = answer.with_parts(dict.fromkeys(omitted, nothing))
    try:
        emptied = emptied.with_value(schema.validate(emptied.value), schema.shape)
    except InvalidReply:
        return answer
    defaults = {p: part for p in omitted if (part := emptied.fields[p]).value not in (None, [])}
    return emptied.with_parts(
        {p: d.doubted_throughout({"premise": 0}) for p, d in defaults.items()}
    )


def _is_called(field: SchemaField, name: str) -> bool:
    """By its label or its path, or by those of an object above it."""
    called, *own = (words_in(text).split() for text in (name, field.label, field.path))
    return any(words[: len(called)] == called for words in own)
