"""Blind looks at a short answer or an object: does a look that has only pixels give it too?"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from vic_graph.answers.answer import Answer
from vic_graph.answers.asking import Question
from vic_graph.answers.comparing import may_be_reworded
from vic_graph.answers.draft import Draft
from vic_graph.answers.merging import matches
from vic_graph.answers.validating import written_like
from vic_graph.errors import VicModelError
from vic_graph.looks.locating import with_other_pixels, with_views
from vic_graph.prompts.composing import quoted
from vic_graph.prompts.standard import READ_AFRESH, SHORT_ANSWER
from vic_graph.run import Run
from vic_graph.runtime import Calls, Parallel
from vic_graph.runtime.requests import RequestBuilder
from vic_graph.state import Turn
from vic_graph.strategies import EXTRA_LOOKS, EXTRA_LOOKS_ON_DOUBT
from vic_graph.text.words import words_in

Parts = Mapping[str | None, Answer]
"""The leaves and lists of an answer, by path. A text's is None."""


def check_without_print(run: Run[Turn], draft: Draft) -> Calls[Draft]:
    """Its tokens rate it, or else each part gets the share of all looks that gave it."""
    source, answer = run.settings.confidence_source, draft.answer
    if answer.confidence is None and source == "tokens":
        name = run.model.handle.name
        run.warnings.append(f"{name} gave no log-probabilities: use confidence='auto'.")
    if source == "tokens" or (source == "auto" and answer.confidence is not None):
        return draft

    builder = yield from with_views(run, run.asking("look_blind"))
    count = EXTRA_LOOKS_ON_DOUBT if run.draft or draft.based_on == "nothing" else EXTRA_LOOKS
    brief = READ_AFRESH if run.schema and builder.model.profile.writes_json else SHORT_ANSWER
    fields = run.state["doubted_fields"]
    others: list[Parts] = yield Parallel(
        [look_blind(run, draft, builder, fields, brief, reframed=not n) for n in range(count)]
    )
    own = parts_of(draft, fields)
    agreeing = yield from count_agreeing(run, own, others)

    def with_share(path: str | None, part: Answer) -> Answer:
        share = round((1 + agreeing.get(path, 0)) / (1 + count), 4)
        return part if part.fields else part.without("unrated").doubted({"looks_disagree": share})

    found = {path: others[0] for path in own if not agreeing[path]}
    return replace(draft, answer=answer.map(with_share), findings=read_otherwise(found))


def parts_of(draft: Draft, fields: Collection[str]) -> Parts:
    """Those of these fields, or of all. Of a text, only the words that answer."""
    answer = draft.answer
    if not answer.fields:
        return {None: replace(answer, value=draft.stated)}
    walked = (each for path in fields or answer.fields for each in answer.fields[path].walk(path))
    return {path: part for path, part in walked if not part.fields}


def look_blind(
    run: Run[Turn],
    draft: Draft,
    builder: RequestBuilder,
    fields: Sequence[str],
    brief: str,
    *,
    reframed: bool,
) -> Calls[Parts]:
    """A look that knows no plan, finding, printed text or answer."""
    builder = builder.pixels_only()
    if reframed:
        builder = yield from with_other_pixels(builder)
    turns = _turns_without_the_answer(run, parts_of(draft, fields))
    conversation = run.with_state({"recent_turns": turns}).conversation()

    def wording(question: str) -> list[str]:
        return [conversation, question, brief]

    try:
        if not run.schema:
            reply = yield builder.about("").looking(*wording(run.state["asked"]))
            start, end = run.model.answer_span(reply.text, reasoned=False)
            return {} if reply.failure or reply.cut_off else {None: Answer(reply.text[start:end])}
        question = Question(run.state["asked"], run.schema, fields)
        look = yield from run.model.fill_object(question, builder, wording)
    except VicModelError as error:  # As when the views overflow the context.
        run.warnings.append(f"{error} So no second look has checked the answer.")
        return {}
    if not look.answer:
        return {}
    seen = (
        look.answer if look.problem else written_like(draft.answer, look.answer, run.schema, fields)
    )
    # A look that failed or was cut off agrees with nothing, not even with a field that is None.
    parts = {
        path: part
        for path, part in seen.walk()
        if not (
            {"cut_off", "repaired"} & part.doubts.keys() or (look.problem and part.value is None)
        )
    }
    # Nor does it agree with any entry of a dict in which it found more.
    for path, own in draft.answer.walk():
        if own.fields and path in parts and parts[path].fields.keys() - own.fields.keys():
            for inner, _ in own.walk(path):
                parts.pop(inner, None)
    return parts


def _turns_without_the_answer(run: Run[Turn], parts: Parts) -> list[str]:
    """An earlier reply in the conversation, or a tool's result, may hold a value to check."""
    values = [f" {words_in(part.text)} " for part in parts.values() if part.is_leaf and part.value]

    def gives_away(turn: str) -> bool:
        said = f" {words_in(turn)} "
        return not turn.startswith("User: ") and any(value in said for value in values)

    turns = [turn for turn in run.state["recent_turns"] if not gives_away(turn)]
    if len(turns) < len(run.state["recent_turns"]):
        run.warnings.append("The blind look was not shown earlier replies that hold the answer.")
    return turns


def count_agreeing(
    run: Run[Turn], own: Parts, others: Sequence[Parts]
) -> Calls[dict[str | None, int]]:
    """Values are compared in code. Free text that is worded differently is weighed by the model."""
    agreeing = {p: sum(matches(part, other.get(p)) for other in others) for p, part in own.items()}
    unclear = [
        (path, part.text, other[path].text)
        for path, part in own.items()
        for other in others
        if path in other and not matches(part, other[path])
        if may_be_reworded(part.value, other[path].value)
    ]
    if pairs := list(dict.fromkeys(unclear)):
        claims = [f"{path or run.state['asked']}: {text}" for path, text, _ in pairs]
        verdicts = yield from run.model.weigh(claims, [text for *_, text in pairs])
        for pair, verdict in zip(pairs, verdicts, strict=True):
            agreeing[pair[0]] += unclear.count(pair) * (verdict == "supported")
    return agreeing


def read_otherwise(looks: Mapping[str | None, Parts]) -> dict[str, str]:
    """For each path, what the look that differed read there."""
    return {
        path or "": f"A blind look read {quoted(look[path].value)}."
        for path, look in looks.items()
        if path in look and look[path].is_leaf
    }
