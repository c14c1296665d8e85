"""Correcting what was seen: as input, and by forking a run."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from tests.support.replies import by_node
from vic_graph import VicInputError, VicSettings, ask, create_vic_graph
from vic_graph.testing import FakeVisionModel, rated_reply

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.mark.parametrize("strategy", ["vic", "auto", "adaptive", "mutual", "direct"])
def test_findings_beside_a_chain_leave_only_the_answer_to_ask(image, strategy):
    model, chain = FakeVisionModel(), ["Count the discs.", "Give a number."]
    result = ask(
        "How many?", image, model=model, chain=chain, findings=["Three."], strategy=strategy
    )
    (call,) = model.calls
    assert "1. Count the discs.\nThree." in call.text
    assert (result.route, result.rationales) == ("vic", ["Three."])


@pytest.mark.parametrize(
    ("edited", "findings"),
    [
        (["Three discs.", "All equal."], ["Three discs.", "All equal."]),
        ("1. Three discs.\n2. All equal.", ["Three discs.", "All equal."]),
        ("Three equal discs.", ["Three equal discs."]),
    ],
)
def test_a_fork_with_corrected_findings_asks_only_the_answer(image, edited, findings):
    model = FakeVisionModel()
    graph = create_vic_graph(model, checkpointer=InMemorySaver())
    graph.invoke({"question": "Equal?", "images": [image]}, THREAD)
    (before,) = [s for s in graph.get_state_history(THREAD) if s.next == ("reflect_answer",)]
    model.calls.clear()

    output = graph.invoke(None, graph.update_state(before.config, {"rationales": edited}))
    (call,) = model.calls
    assert all(finding in call.text for finding in findings)
    assert "left one" not in call.text
    assert output["trace"]["rationales"] == findings


@pytest.mark.parametrize("extraction", ["single", "multi", "parallel", "closer"])
def test_new_steps_for_an_answered_turn_are_looked_at_anew(image, extraction):
    model = FakeVisionModel(lambda call: "Green." if "colour" in call.text else None)
    settings = VicSettings(extraction=extraction)
    graph = create_vic_graph(model, settings=settings, checkpointer=InMemorySaver())
    graph.invoke({"question": "Equal?", "images": [image]}, THREAD)
    graph.update_state(THREAD, {"steps": ["Name the colour."]}, as_node="plan")
    assert graph.invoke(None, THREAD)["trace"]["rationales"] == ["Green."]


def test_findings_without_a_chain_are_refused_unless_they_may_be_a_parents_own(image):
    class Research(MessagesState):
        findings: list[dict]
        trace: dict

    vic = create_vic_graph(FakeVisionModel())
    inputs = {"messages": [("user", [image, "Equal?"])], "findings": [{"source": "the web"}]}
    with pytest.raises(VicInputError, match="Pass `chain` too"):
        vic.invoke(inputs)

    output = StateGraph(Research).add_node(vic).add_edge(START, "vic").compile().invoke(inputs)
    assert (output["messages"][-1].text, output["findings"]) == ("Yes.", inputs["findings"])
    assert "`findings` was passed over" in output["trace"]["warnings"][0]


def test_a_reply_can_be_written_as_the_node_that_answers(image):
    graph = create_vic_graph(FakeVisionModel(), checkpointer=InMemorySaver())
    graph.invoke({"question": "Equal?", "images": [image]}, THREAD)
    graph.update_state(THREAD, {"messages": [("ai", "No, in fact.")]}, as_node="reflect_answer")
    assert graph.invoke(None, THREAD)["messages"][-1].text == "No, in fact."


def before(graph, node):
    return next(each.config for each in graph.get_state_history(THREAD) if node in each.next)


def test_an_answer_that_is_edited_before_the_check_is_kept_and_checked_anew(image):
    model = by_node(reflect_answer=rated_reply("Yes", 0.999), look_blind="Yes")
    settings = VicSettings(confidence="auto")
    graph = create_vic_graph(model, settings=settings, checkpointer=InMemorySaver())
    assert not graph.invoke({"question": "Equal?", "images": [image]}, THREAD)["trace"]["unsure"]
    output = graph.invoke(None, graph.update_state(before(graph, "check"), {"answer": "No"}))
    assert (output["messages"][-1].text, output["trace"]["doubts"]) == ("No", ["looks_disagree"])


def test_a_fork_at_a_review_replaces_the_answer_under_review(image):
    def respond(call):
        total = 582 if "It says 582." in call.text else 581
        return rated_reply(f'{{"total": {total}}}', 0.99) if call.node == "reflect_answer" else None

    graph = create_vic_graph(
        FakeVisionModel(respond),
        response_format={"properties": {"total": {"type": "number"}}},
        settings=VicSettings(review_answer="always"),
        checkpointer=InMemorySaver(),
    )
    graph.invoke({"images": [image]}, THREAD)
    graph.update_state(THREAD, {"rationales": ["It says 582."]}, as_node="extract")
    (stop,) = graph.invoke(None, THREAD)["__interrupt__"]
    assert (stop.value["answer"], stop.value["unsure"]) == ({"total": 582}, [])


def test_a_fork_in_place_of_the_plan_still_has_both_of_mutuals_answers(image):
    settings = VicSettings(strategy="mutual")
    graph = create_vic_graph(FakeVisionModel(), settings=settings, checkpointer=InMemorySaver())
    graph.invoke({"question": "Equal?", "images": [image]}, THREAD)
    fork = graph.update_state(before(graph, "plan"), {"steps": ["Measure."]}, as_node="plan")
    trace = graph.invoke(None, fork)["trace"]
    assert (trace["steps"], {*trace["candidates"]}) == (["Measure."], {"vic", "cot"})


def test_a_fork_may_edit_the_question_or_overrule_a_denied_premise(image):
    model = by_node(
        plan={"steps": ["Find the pet."], "answer_format": "A word.", "premises": ["a dog"]},
        extract={"things": [{"shown": "no"}], "findings": ["A cat."]},
        weigh_premises={"denial": "There is no dog.", "rest": ""},
        reflect_answer=rated_reply("Brown", 0.99),
    )
    settings = VicSettings(check_premises=True)
    graph = create_vic_graph(model, settings=settings, checkpointer=InMemorySaver())
    denied = graph.invoke({"question": "What colour is the dog?", "images": [image]}, THREAD)
    edits = {"premises": [], "asked": "What colour is its fur?"}
    output = graph.invoke(None, graph.update_state(before(graph, "reflect_answer"), edits))
    assert (denied["answer"], output["answer"]) == ("There is no dog.", "Brown")
    assert "its fur" in model.calls[-1].text
