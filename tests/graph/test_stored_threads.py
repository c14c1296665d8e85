"""Threads as they were stored: format 1 by 0c1cf9e, format 2 by 3f56841 and 335336f."""

import runpy
import shutil
from datetime import date
from pathlib import Path

import pytest
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

from tests.data.stored_code import Receipt
from tests.support.replies import by_node
from vic_graph import channels, create_vic_graph, prompts
from vic_graph.testing import FakeVisionModel, rated_reply

VIC = ["plan", "extract", "reflect_answer"]
MUTUAL = ["cot", *VIC, "reconcile"]
RECEIPT = Receipt(total=8.6, day=date(2024, 5, 1), tip=2.5)


@pytest.fixture
def saver(tmp_path):
    stored = shutil.copy(Path(__file__).parents[1] / "data/threads-v1.sqlite", tmp_path)
    with SqliteSaver.from_conn_string(stored) as saver:
        yield saver


@pytest.fixture
def saver_v2(tmp_path):
    stored = shutil.copy(Path(__file__).parents[1] / "data/threads-v2.sqlite", tmp_path)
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


def reading(answer):
    """A model that points at the day, and then reads `answer`."""
    replies = {
        "locate": '[{"label": "day", "box_2d": [100, 100, 200, 400]}]',
        "closer": rated_reply(answer, 0.98),
        "reflect_answer": rated_reply(answer, 0.98),
    }
    return FakeVisionModel(lambda call: replies.get(call.node), model_name="qwen3-vl")


def nodes(calls):
    return [call["node"] for call in calls]


@pytest.mark.parametrize(
    ("name", "made_before", "made_now"),
    [
        ("typed-before-locate", ["glance"], ["locate", "closer"]),
        ("typed-before-closer", ["glance", "locate"], ["closer"]),
        ("typed-before-finish", ["glance", "locate", "closer"], []),
        ("typed-in-review", ["glance", "plan"], ["locate_steps", "extract_closer", VIC[2]]),
    ],
)
def test_a_typed_adaptive_thread_resumes_with_the_glances_sure_fields(
    saver_v2, name, made_before, made_now
):
    model = reading('{"day": "2024-05-01"}')
    graph = create_vic_graph(model, response_format=Receipt, checkpointer=saver_v2)
    output = graph.invoke(Command(resume=True) if "review" in name else None, thread(name))
    trace = output["trace"]
    assert output["structured_response"] == RECEIPT
    assert [call.node for call in model.calls] == made_now
    assert nodes(trace["calls"]) == made_before + made_now
    assert trace["glance"]["confidence"] == pytest.approx(0.342)
    assert trace["fields"]["total"]["confidence"] == pytest.approx(0.99)
    assert trace["fields"]["day"]["confidence"] == pytest.approx(0.98, abs=0.03)


def test_a_field_that_a_stored_glance_could_not_read_is_filled(saver_v2):
    model = reading('{"day": "2024-05-01"}')
    graph = create_vic_graph(model, response_format=Receipt, checkpointer=saver_v2)
    output = graph.invoke(None, thread("typed-unreadable"))
    assert output["structured_response"] == RECEIPT.model_copy(update={"tip": None})
    assert [call.node for call in model.calls] == ["closer"]


def test_a_stored_glance_that_was_rated_by_agreement_resumes(saver_v2):
    model = reading('{"day": "2024-05-01"}')
    graph = create_vic_graph(model, response_format=Receipt, checkpointer=saver_v2)
    output = graph.invoke(None, thread("typed-by-agreement"))
    assert output["structured_response"] == RECEIPT
    assert {call.node for call in model.calls} == {"closer", "look_blind"}
    assert output["trace"]["fields"]["total"]["confidence"] == 1


@pytest.mark.parametrize(
    ("name", "made_now"), [("text-before-closer", ["closer"]), ("text-before-finish", [])]
)
def test_a_text_adaptive_thread_resumes(saver_v2, name, made_now):
    model = reading("A reading.")
    output = create_vic_graph(model, checkpointer=saver_v2).invoke(None, thread(name))
    trace = output["trace"]
    assert [message.text for message in output["messages"]] == ["Date?", "A reading."]
    assert [call.node for call in model.calls] == made_now
    assert (trace["glance"]["answer"], len(trace["regions"])) == ("A guess.", 1)
    assert trace["confidence"] == pytest.approx(0.98, abs=0.03)


def test_a_call_that_another_process_started_is_made_again(saver_v2):
    model = FakeVisionModel()
    graph = create_vic_graph(model, checkpointer=saver_v2)
    output = graph.invoke(None, thread("mutual-with-ticket"))
    assert sorted(call.node for call in model.calls) == sorted({*MUTUAL} - {"plan"})
    assert (output["answer"], sorted(nodes(output["trace"]["calls"]))) == ("Yes.", sorted(MUTUAL))


def test_a_finished_typed_thread_opens_whole_and_takes_a_follow_up(saver_v2):
    graph = create_vic_graph(
        reading(RECEIPT.model_dump_json()), response_format=Receipt, checkpointer=saver_v2
    )
    stored = graph.get_state(thread("finished")).values
    assert stored["structured_response"] == RECEIPT
    assert nodes(stored["trace"]["calls"]) == ["glance", "locate", "closer"]
    assert len(list(graph.get_state_history(thread("finished")))) == 7

    output = graph.invoke({"messages": "Again, please."}, thread("finished"))
    assert (output["messages"][:2], output["structured_response"]) == (stored["messages"], RECEIPT)


def test_a_stored_original_still_serves_a_closer_look(saver_v2):
    model = reading("A reading.")
    graph = create_vic_graph(model, checkpointer=saver_v2)
    context = {"strategy": "adaptive", "confidence": "tokens", "max_image_side": 100}
    asked = {"messages": "Its date?", "image_numbers": [1]}
    output = graph.invoke(asked, thread("conversation"), context=context)
    # The messages hold only a small copy, of which no closer view would be cut.
    assert nodes(output["trace"]["calls"]) == ["glance", "locate", "closer"]
    assert [region["image"] for region in output["trace"]["regions"]] == [1]
    assert len(output["messages"]) == 6


def test_threads_open_and_go_on_should_langgraph_drop_its_private_reducer(saver_v2, monkeypatch):
    graph = create_vic_graph(FakeVisionModel(), checkpointer=saver_v2)
    stored = graph.get_state(thread("conversation")).values["messages"]
    monkeypatch.delattr("langgraph.graph.message._messages_delta_reducer")
    graph.channels["messages"] = runpy.run_path(channels.__file__)["MESSAGES"]
    messages = graph.invoke({"messages": "Again?"}, thread("conversation"))["messages"]
    assert (messages[:4], [each.text for each in messages[4:]]) == (stored, ["Again?", "Yes."])


PREMISES = ["name_premises", "check_premises"]
LOOKING_CLOSER = ["locate", "closer"]
RETIRED = {
    "extract_parallel": (["plan"], ["extract_parallel"] * 2 + VIC[2:], "Yes."),
    "locate_steps": (["plan"], ["locate_steps", "extract_closer", VIC[2]], "Yes."),
    "extract_closer": (["plan", "locate_steps"], ["extract_closer", VIC[2]], "Yes."),
    "glance": ([], ["glance", *LOOKING_CLOSER], "A reading."),
    "locate": (["glance"], LOOKING_CLOSER, "A reading."),
    "closer": (["glance", "locate"], ["closer"], "A reading."),
    "weigh-sure": (["glance", *PREMISES], [], "A guess."),
    "weigh-doubted": (["glance", *PREMISES], LOOKING_CLOSER, "A reading."),
    "weigh-false": (["direct", *PREMISES], ["weigh_premises"], "There is no sign."),
    "premises-of-findings": ([], [*PREMISES, VIC[2]], "Yes."),
    # These stopped with one of two branches finished, whose call may be made again.
    "glance-failed": (PREMISES, ["glance", *LOOKING_CLOSER], "A reading."),
    "premises-failed": ([], ["glance", *PREMISES, *LOOKING_CLOSER], "A reading."),
}


@pytest.mark.parametrize("name", RETIRED)
def test_a_thread_that_stopped_before_a_retired_node_resumes(tmp_path, name):
    made_before, made_now, answer = RETIRED[name]
    box = '[{"label": "sign", "box_2d": [100, 100, 200, 400]}]'
    model = by_node(
        glance=rated_reply("A guess.", 0.4),
        locate=box,
        locate_steps=box,
        closer="A reading.",
        reflect_answer="Yes.",
        name_premises={"premises": ["a sign"]},
        check_premises={"things": [{"shown": "yes"}]},
        weigh_premises={"denial": "There is no sign."},
    )
    model.model_name = "qwen3-vl"
    stored = shutil.copy(Path(__file__).parents[1] / "data/threads-v2-retired.sqlite", tmp_path)
    with SqliteSaver.from_conn_string(stored) as saver:
        graph = create_vic_graph(model, checkpointer=saver)
        output = graph.invoke(None, thread(name))
        assert [message.text for message in output["messages"]][1:] == [answer]
        assert sorted(call.node for call in model.calls) == sorted(made_now)
        assert sorted(nodes(output["trace"]["calls"])) == sorted(made_before + made_now)
        assert graph.invoke({"messages": "Red?"}, thread(name))["answer"] == "Yes."
