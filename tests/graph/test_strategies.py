import json
import threading

import pytest
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import ValidationError

from vic_graph import VicInputError, VicModelError, VicSettings, create_vic_graph
from vic_graph.testing import FakeVisionModel

RUNS = [
    ({}, ["plan", "extract", "reflect_answer"]),
    ({"extraction": "multi"}, ["plan", "extract_step", "extract_step", "reflect_answer"]),
    ({"extraction": "parallel"}, ["plan", *["extract_parallel"] * 2, "reflect_answer"]),
    ({"extraction": "closer"}, ["plan", "extract_closer", "reflect_answer"]),
    ({"strategy": "direct"}, ["direct"]),
    ({"strategy": "cot"}, ["cot"]),
    ({"strategy": "auto"}, ["route", "plan", "extract", "reflect_answer"]),
    ({"strategy": "mutual"}, ["cot", "plan", "extract", "reflect_answer", "reconcile"]),
]


def nodes(output):
    return [call["node"] for call in output["trace"]["calls"]]


def saying(**replies):
    return FakeVisionModel(lambda call: replies.get(call.node))


@pytest.fixture
def asked(image):
    return {"question": "Is it red?", "images": [image]}


@pytest.mark.parametrize(("context", "expected"), RUNS)
async def test_every_way_to_run_makes_the_same_calls(asked, context, expected):
    graph = create_vic_graph(FakeVisionModel(), settings=VicSettings(reuse_plans=False))
    outputs = [
        graph.invoke(asked, context=context),
        await graph.ainvoke(asked, context=context),
        *graph.batch([asked, asked], context=context),
        *await graph.abatch([asked, asked], context=context),
        list(graph.stream(asked, context=context, stream_mode="values"))[-1],
    ]
    assert [nodes(output) for output in outputs] == [expected] * 7
    assert {output["answer"] for output in outputs} == {"Yes."}


def test_output_holds_the_turn_the_answer_and_a_json_trace(asked):
    output = create_vic_graph(FakeVisionModel()).invoke(asked)
    assert set(output) == {"messages", "answer", "trace"}
    assert [(m.type, m.text) for m in output["messages"]] == [
        ("human", "Is it red?"),
        ("ai", "Yes."),
    ]
    trace = json.loads(json.dumps(output["trace"]))
    last = trace.pop("calls")[-1]
    assert trace == {
        "route": "vic",
        "steps": ["Find the objects.", "Compare them."],
        "answer_format": "Answer in one word.",
        "rationales": ["There are two.", "The left one is larger."],
        "confidence": None,
        "unsure": True,
        "doubts": ["unrated"],
        "claims": [],
        "sources": [],
        "premises": [],
        "fields": {},
        "images": [1],
        "regions": [],
        "reused": [],
        "warnings": [],
    }
    assert (last["model"], last["reply"], last["output_tokens"]) == ("fake", "Yes.", 1)


def test_a_separate_planner_plans_and_routes(asked):
    model, planner = FakeVisionModel(), FakeVisionModel(model_name="planner")
    create_vic_graph(model, planner=planner).invoke(asked, context={"strategy": "auto"})
    assert [call.node for call in planner.calls] == ["route", "plan"]
    assert [call.node for call in model.calls] == ["extract", "reflect_answer"]


async def test_mutuals_cot_call_runs_beside_the_plan(asked):
    both = threading.Barrier(2, timeout=10)

    def respond(call):
        if call.node in ("plan", "cot"):
            both.wait()
        return {"cot": "No.", "reconcile": "Maybe."}.get(call.node)

    model = FakeVisionModel(respond)
    graph = create_vic_graph(model, settings=VicSettings(strategy="mutual", reuse_plans=False))
    for output in (graph.invoke(asked), await graph.ainvoke(asked)):
        assert output["trace"]["candidates"] == {"vic": "Yes.", "cot": "No."}
        assert (output["trace"]["route"], output["answer"]) == ("mutual", "Maybe.")
        assert len(output["messages"]) == 2
    assert len(model.calls) == 10


@pytest.mark.parametrize("failing", ["extract", "cot"])
async def test_a_mutual_run_that_failed_repeats_only_the_failed_call(asked, failing):
    replies = {failing: ""}
    model = FakeVisionModel(lambda call: replies.pop(call.node, None))
    graph = create_vic_graph(model, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    with pytest.raises(VicModelError, match=f"at the {failing} step"):
        graph.invoke(asked, thread, context={"strategy": "mutual"})
    output = await graph.ainvoke(None, thread)
    assert sorted(call.node for call in model.calls) == sorted([*nodes(output), failing])


async def test_parallel_steps_are_in_flight_together_and_keep_their_order(asked):
    steps = ["One.", "Two.", "Three."]
    together = threading.Barrier(3, timeout=10)

    def respond(call):
        if call.node == "extract_parallel":
            together.wait()
            return call.text.split()[-1].upper()
        return None

    graph = create_vic_graph(FakeVisionModel(respond), settings=VicSettings(extraction="parallel"))
    request = asked | {"chain": [*steps, "Be brief."]}
    for output in (graph.invoke(request), await graph.ainvoke(request)):
        assert output["trace"]["rationales"] == ["ONE.", "TWO.", "THREE."]


@pytest.mark.parametrize(
    ("reply", "route", "warned"),
    [
        ("cot", "cot", False),
        ("**Direct**.", "direct", False),
        ("<think>vic or direct?</think>CoT", "cot", False),
        ("cot\nvic would need more to plan from.", "cot", False),
        ("vic or cot", "vic", True),
        ("A victory for Scotland", "vic", True),
        ("", "vic", True),
    ],
)
def test_auto_reads_the_route(asked, reply, route, warned):
    trace = create_vic_graph(saying(route=reply)).invoke(asked, context={"strategy": "auto"})[
        "trace"
    ]
    assert (trace["route"], bool(trace["warnings"])) == (route, warned)


def test_a_router_function_costs_no_call(asked):
    settings = VicSettings(strategy="auto")
    graph = create_vic_graph(FakeVisionModel(), settings=settings, router=lambda _: "direct")
    assert nodes(graph.invoke(asked)) == ["direct"]
    graph = create_vic_graph(FakeVisionModel(), settings=settings, router=lambda _: "best")
    with pytest.raises(VicInputError, match="returned 'best'"):
        graph.invoke(asked)


@pytest.mark.parametrize("strategy", ["vic", "auto"])
def test_a_ready_chain_skips_the_planner(asked, strategy):
    graph = create_vic_graph(FakeVisionModel(), settings=VicSettings(strategy=strategy))
    output = graph.invoke(asked | {"chain": ["Read {the} clock.", "HH:MM"]})
    assert nodes(output) == ["extract", "reflect_answer"]
    assert output["trace"]["steps"] == ["Read {the} clock."]
    assert output["trace"]["answer_format"] == "HH:MM"


def test_context_overrides_only_what_it_sets(asked):
    graph = create_vic_graph(FakeVisionModel(), settings=VicSettings(extraction="multi"))
    for context in ({"max_steps": 1}, VicSettings(max_steps=1, reuse_plans=False)):
        assert nodes(graph.invoke(asked, context=context))[1:] == ["extract_step", "reflect_answer"]


@pytest.mark.parametrize("context", [{"strategy": "best"}, {"stratgy": "cot"}, {"max_steps": 21}])
def test_bad_settings_are_refused(asked, context):
    with pytest.raises(ValidationError):
        create_vic_graph(FakeVisionModel()).invoke(asked, context=context)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"question": "  "}, "question is empty"),
        ({"question": ""}, "question is empty"),
        ({"question": 7}, "must be text"),
        ({"question": "x" * 100_001}, "100,001 characters"),
        ({"images": []}, "no image"),
        ({"images": ["chart.png"]}, "load_image"),
        ({"chain": ["Only a format."]}, "two or more"),
        ({"chain": "Look. Answer."}, "two or more"),
        ({"chain": ["Look.", None]}, "two or more"),
        ({"findings": ["Red."]}, "Pass `chain` too"),
        ({"chain": ["Look.", "A word."], "findings": ["Red.", "Big."]}, "2 findings for 1 step"),
        ({"chain": ["Look.", "A word."], "findings": [7]}, "list of strings"),
    ],
)
def test_bad_input_is_refused_before_any_call(asked, change, message):
    model = FakeVisionModel()
    with pytest.raises(VicInputError, match=message):
        create_vic_graph(model).invoke(asked | change)
    assert model.calls == []


@pytest.mark.parametrize(("context", "made"), RUNS)
@pytest.mark.parametrize("reply", ["", " \n", "<think>Hmm, so", AIMessage([])])
def test_an_empty_reply_at_any_node_that_looks_is_an_error(asked, context, made, reply):
    for node in set(made) - {"plan", "route"}:
        with pytest.raises(VicModelError, match=f"at the {node} step"):
            create_vic_graph(saying(**{node: reply})).invoke(asked, context=context)


def test_thinking_is_kept_only_in_the_traces_raw_replies(asked):
    model = saying(extract="<think>x</think>Two discs.", reflect_answer="<think>y</think>No.")
    output = create_vic_graph(model).invoke(asked)
    assert output["trace"]["rationales"] == ["Two discs."]
    assert (output["answer"], output["messages"][-1].text) == ("No.", "No.")
    assert output["trace"]["calls"][-1]["reply"] == "<think>y</think>No."
