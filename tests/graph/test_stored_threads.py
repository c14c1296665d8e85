"""Threads of format 1, as 0c1cf9e stored them."""

import shutil
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from vic_graph import create_vic_graph, prompts
from vic_graph.testing import FakeVisionModel

VIC = ["plan", "extract", "reflect_answer"]
MUTUAL = ["cot", *VIC, "reconcile"]


@pytest.fixture
def saver(tmp_path):
    stored = shutil.copy(Path(__file__).parents[1] / "data/threads-v1.sqlite", tmp_path)
    with SqliteSaver.from_conn_string(stored) as saver:
        yield saver


def thread(name):
    return {"configurable": {"thread_id": name}}


@pytest.mark.parametrize(
    ("name", "made_before", "made_now"),
    [
        ("before-route", [], ["route", *VIC]),
        ("in-review", ["plan"], VIC[1:]),
        ("in-loop", ["plan", "extract_step"], ["extract_step", "reflect_answer"]),
        ("before-answer", VIC[:2], VIC[2:]),
        ("mutual-before-plan", ["cot"], MUTUAL[1:]),
        ("mutual-before-cot", ["plan"], ["cot", *MUTUAL[2:]]),
        ("mutual-in-review", MUTUAL[:2], MUTUAL[2:]),
        ("mutual-before-extract", MUTUAL[:2], MUTUAL[2:]),
        ("mutual-before-reconcile", MUTUAL[:4], MUTUAL[4:]),
    ],
)
def test_a_stopped_thread_resumes_with_no_call_repeated(saver, name, made_before, made_now):
    model = FakeVisionModel()
    graph = create_vic_graph(model, checkpointer=saver)
    output = graph.invoke(Command(resume=True) if "review" in name else None, thread(name))
    assert sorted(call.node for call in model.calls) == sorted(made_now)
    traced = [call["node"] for call in output["trace"]["calls"]]
    assert sorted(traced) == sorted(made_before + made_now)
    assert [message.text for message in output["messages"]] == ["Is it red?", "Yes."]
    assert len(model.calls[-1].images) == 1


def test_a_finished_thread_opens_whole_and_takes_a_follow_up_with_new_settings(saver):
    model = FakeVisionModel()
    graph = create_vic_graph(model, checkpointer=saver)
    stored = graph.get_state(thread("finished")).values
    assert (stored["answer"], len(stored["trace"]["calls"])) == ("Yes.", 3)
    assert len(list(graph.get_state_history(thread("finished")))) == 6

    context = {"strategy": "adaptive"}
    output = graph.invoke({"messages": "And round?"}, thread("finished"), context=context)
    assert output["messages"][:3] == stored["messages"]
    assert (output["trace"]["images"], output["trace"]["unsure"]) == ([1], False)
    assert "Be brief." in model.calls[0].text


def test_a_stored_prompt_with_the_standard_text_still_counts_as_not_set(saver):
    model = FakeVisionModel(model_name="tiny-500M")
    graph = create_vic_graph(model, checkpointer=saver)
    graph.invoke(Command(resume=True), thread("in-review-small"))
    extract, answer = model.calls
    assert prompts.EXTRACT not in extract.text
    assert "Mine." in answer.text
