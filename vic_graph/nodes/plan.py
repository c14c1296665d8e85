"""Thinking before looking: the plan, written without the image (the paper's equation 3)."""

from vic_graph.answers.schemas import ResponseSchema
from vic_graph.capable.replies import Plan, PlanWithPremises
from vic_graph.checks.naming_premises import as_premises, name_premises, planner_text
from vic_graph.conversation.image_names import without_image_names
from vic_graph.prompts import GENERAL_STEP
from vic_graph.prompts.checking import NAME_PREMISES_TOO
from vic_graph.prompts.standard import FIELDS_QUESTION
from vic_graph.run import Run
from vic_graph.runtime import Calls, Update, emit
from vic_graph.state import PlanInput
from vic_graph.text.words import words_in


def plan(run: Run[PlanInput]) -> Calls[Update]:
    state = run.state
    # After a doubted glance, the premises have been checked already.
    names_premises = run.settings.check_premises and not state["stage"]
    if state["given_chain"]:
        chain = Plan.given(state["given_chain"])
        update = {} if state["has_given_findings"] else adopt(run, chain)
    else:
        chain = yield from _written_plan(run, with_premises=names_premises)
        update = adopt(run, chain, run.asked_schema)
    if isinstance(chain, PlanWithPremises) and chain.premises is not None:
        update["premises"] = as_premises(run, chain.premises)
    elif names_premises:
        update["premises"] = yield from name_premises(run)
    return update


def _written_plan(run: Run[PlanInput], *, with_premises: bool) -> Calls[Plan]:
    planner, question = run.planner, without_image_names(run.state["asked"])
    is_typed = planner.asks_for_json("plan_prompt")
    with_premises &= is_typed and question != FIELDS_QUESTION
    text = planner_text(run, run.state["asked"], run.asked_schema)
    written, reply = yield from planner.ask(
        PlanWithPremises if with_premises else Plan,
        planner.planning("plan", "plan_prompt", text, NAME_PREMISES_TOO if with_premises else ""),
        fits=lambda written: _new_steps(written.steps, question),
        is_typed=is_typed,
        is_reused=True,
    )
    if not written:
        fault = reply.failure or "did not write a usable plan"
        run.warnings.append(f"The planner {fault}: a general plan is the fallback.")
        return Plan(steps=[GENERAL_STEP])
    run.warnings.extend(reply.warnings)
    return written.model_copy(update={"steps": _new_steps(written.steps, question)})


def _new_steps(steps: list[str], question: str) -> list[str]:
    """Each step once. One that merely repeats the question would show it to the look."""
    seen, new = {"", _plain(question), _plain(question.partition("\n")[0])}, []
    for step in steps:
        if _plain(step) not in seen:
            seen.add(_plain(step))
            new.append(step)
    return new


def _plain(text: str) -> str:
    return " ".join(text.casefold().split()).strip(".。!?？ ")


def adopt(run: Run[PlanInput], chain: Plan, schema: ResponseSchema | None = None) -> Update:
    """The plan within `max_steps`, and with a step for any field that it left out."""
    max_steps = run.settings.max_steps
    steps = chain.steps[:max_steps]
    if len(chain.steps) > max_steps:
        run.warnings.append(f"The plan was cut from {len(chain.steps)} steps to {max_steps}.")
    planned = f" {words_in(' '.join(steps))} "
    fields = schema.fields if schema else []
    if missed := [each.summary for each in fields if f" {words_in(each.label)} " not in planned]:
        rest = without_image_names(f"Find each of these: {'; '.join(missed)}.")
        steps = [*steps, rest] if len(steps) < max_steps else [*steps[:-1], f"{steps[-1]} {rest}"]
    emit("plan", steps=steps, answer_format=chain.answer_format)
    return {"steps": steps, "answer_format": chain.answer_format}
