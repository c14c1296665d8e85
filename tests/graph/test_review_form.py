"""Reviews in the form that LangChain's middleware and LangGraph's chat UI share."""

import json
import shutil
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, get_args
from urllib.request import urlopen

import jsonschema
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware.human_in_the_loop import HITLRequest, HITLResponse
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, Send
from PIL import Image
from pydantic import BaseModel, TypeAdapter

from tests.data.make_review_threads import Tipped
from tests.graph.test_review_answer import THREAD, Bill, bill, shown, started
from tests.support.print import Print
from tests.support.replies import by_node, doubting
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.agents import VicMiddleware
from vic_graph.display.summaries import reasons
from vic_graph.testing import FakeVisionModel, rated_reply
from vic_graph.trace import Doubt

APPROVE = {"decisions": [{"type": "approve"}]}
REJECT = {"decisions": [{"type": "reject", "message": "Wrong bill."}]}


def edit(name="review_answer", /, **args):
    return {"decisions": [{"type": "edit", "edited_action": {"name": name, "args": args}}]}


def action(output):
    (request,) = TypeAdapter(HITLRequest).validate_python(shown(output))["action_requests"]
    return request


def as_text(args):
    """As the chat UI gives them back."""
    return {key: v if isinstance(v, str) else json.dumps(v) for key, v in args.items()}


def reviewing(model, **options):
    settings = VicSettings(review_answer="always", **options.pop("settings", {}))
    options = {"checkpointer": InMemorySaver()} | options
    return create_vic_graph(model, settings=settings, **options)


@pytest.mark.parametrize("reply", [APPROVE, REJECT, edit(total="8")])
def test_the_response_schema_takes_langchains_decisions(image, reply):
    output, resume = started(image, bill(8, 3, 5), review="always")
    assert action(output)["args"] == bill(8, 3, 5)
    assert shown(output)["review_configs"] == [
        {"action_name": action(output)["name"], "allowed_decisions": ["approve", "edit", "reject"]}
    ]
    schema = output["__interrupt__"][0].response_schema
    jsonschema.validate(TypeAdapter(HITLResponse).validate_python(reply), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"decisions": [{"type": "edit"}]}, schema)
    assert resume(reply)["trace"]["review"]["corrections"] is None


@pytest.mark.parametrize(
    "bad",
    [[], [{"type": "edit"}], [{"type": "respond", "message": "8"}], [{"type": "approve"}] * 2],
)
@pytest.mark.parametrize("schema", [Bill, None])
def test_any_other_decision_asks_again(image, bad, schema):
    _, resume = started(image, bill(8, 3, 5), schema, "always")
    output = resume({"decisions": bad})
    assert "one decision" in shown(output)["error"]
    assert "one decision" in action(output)["description"]
    assert "answer" in resume(APPROVE)


class Form(BaseModel):
    number: str
    total: Decimal
    count: int
    paid: bool
    due: date | None
    note: str | None
    kind: Literal["bill", "quote"] | None
    tags: list[str]
    decisions: list[dict[str, str]]


FORM = {"number": "0012", "total": "8.50", "count": 2, "paid": False, "due": None}
FORM |= {"note": None, "kind": "bill", "tags": ["a"], "decisions": []}


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("number", "13", "13"),
        ("number", "true", "true"),
        ("total", "9.10", "9.10"),
        ("count", " 3 ", 3),
        ("paid", "true", True),
        ("due", "2026-04-04", "2026-04-04"),
        ("note", "12", "12"),
        ("kind", "", None),
        ("kind", "null", None),
        ("tags", '["a", "b"]', ["a", "b"]),
    ],
)
def test_an_edit_comes_back_as_text_and_only_it_is_a_correction(image, name, typed, value):
    output, resume = started(image, FORM, Form, "always")
    output = resume(edit(**as_text(action(output)["args"]) | {name: typed}))
    assert output["structured_response"] == Form(**FORM | {name: value})
    assert output["trace"]["review"]["corrections"] == {name: value}


@pytest.mark.parametrize("args", [{"tags": '["a", '}, {"count": "NaN"}, {"count": ""}, {"x": "1"}])
def test_a_bad_edit_asks_again_and_the_form_keeps_the_good_part(image, args):
    _, resume = started(image, FORM, Form, "always")
    assert action(resume(edit(number="7", **args)))["args"] == FORM | {"number": "7"}
    assert resume(APPROVE)["structured_response"].number == "7"


def test_a_field_may_be_named_decisions(image):
    _, resume = started(image, FORM, Form, "always")
    rows = [{"type": "budget"}]
    assert resume({"decisions": rows})["structured_response"].decisions == rows


def test_a_text_is_edited(image):
    output, resume = started(image, rated_reply("41.85", 0.4), None)
    assert action(output)["args"] == {"answer": "41.85"}
    assert "right text" in shown(resume(edit(answer=" ")))["error"]
    assert resume(edit(answer="47.85"))["answer"] == "47.85"


@pytest.mark.parametrize("steps", [["A.", "B."], '["A.", "B."]', "A.\n\nB.\n"])
def test_a_plan_is_edited(image, steps):
    graph = create_vic_graph(FakeVisionModel(), checkpointer=InMemorySaver())
    asked = {"question": "Larger?", "images": [image]}
    output = graph.invoke(asked, THREAD, context={"review_plan": True})
    assert action(output)["args"]["steps"] == ["Find the objects.", "Compare them."]
    for bad in (REJECT, edit("review_plan", steps='["A.'), edit("review_plan", steps=3)):
        assert shown(graph.invoke(Command(resume=bad), THREAD))["error"]
    trace = graph.invoke(Command(resume=edit("review_plan", steps=steps)), THREAD)["trace"]
    assert (trace["steps"], trace["answer_format"]) == (["A.", "B."], "Answer in one word.")


def test_a_plan_is_edited_by_the_forms_own_keys_and_may_be_numbered(image):
    graph = create_vic_graph(FakeVisionModel(), checkpointer=InMemorySaver())
    graph.invoke({"question": "Larger?", "images": [image]}, THREAD, context={"review_plan": True})
    output = graph.invoke(Command(resume={"steps": "1. A.\n2. B."}), THREAD)
    assert output["trace"]["steps"] == ["A.", "B."]


def test_a_rejection_leaves_no_object_not_even_an_earlier_turns(image):
    class State(MessagesState):
        structured_response: Any
        trace: dict

    model, direct = by_node(direct=bill(8, 3, 5)), {"strategy": "direct"}
    vic = reviewing(model, response_format=Bill, settings=direct, checkpointer=None)
    graph = StateGraph(State).add_node("vic", vic).add_edge(START, "vic").compile(InMemorySaver())
    graph.invoke({"messages": [HumanMessage([image])], "structured_response": "old"}, THREAD)
    output = graph.invoke(Command(resume=REJECT), THREAD)
    trace, reply = output["trace"], output["messages"][-1]
    assert output["structured_response"] is None
    assert reply.text == "A person rejected the answer. Wrong bill."
    assert (reply.response_metadata["unsure"], trace["doubts"]) == (True, ["rejected"])
    assert (trace["review"]["rejected"], trace["review"]["answer"]) == (
        "Wrong bill.",
        bill(8, 3, 5),
    )


class Row(BaseModel):
    name: str
    amount: float


class Rows(BaseModel):
    rows: list[Row]


BREAD, JAM, TEA = (
    {"name": n, "amount": a} for n, a in (("Bread", 3.1), ("Jam", 4.2), ("Tea", 5.3))
)
NEW = {"name": "Milk", "amount": 4.2}


@pytest.mark.parametrize(
    ("rows", "printed"),
    [
        ([JAM, TEA], ["Jam 4.20", "Tea 5.30"]),
        ([BREAD, NEW, JAM, TEA], ["Bread 3.10", "", "Jam 4.20", "Tea 5.30"]),
        ([TEA, BREAD, NEW], ["Tea 5.30", "Bread 3.10", ""]),
        ([BREAD, JAM | {"amount": 9}, TEA], ["Bread 3.10", "Jam", "Tea 5.30"]),
        ([JAM, JAM], ["", "Jam 4.20"]),
        ([], []),
    ],
)
def test_rows_are_added_and_removed_and_the_others_keep_their_sources(rows, printed):
    page = Print("Bread | 3.10", "Jam | 4.20", "Tea | 5.30")
    model = FakeVisionModel(lambda _: rated_reply(json.dumps({"rows": [BREAD, JAM, TEA]}), 0.99))
    settings = {"strategy": "direct", "evidence": True}
    graph = reviewing(model, response_format=Rows, reader=page, settings=settings)
    graph.invoke({"images": [load_image(page.file())]}, THREAD)
    output = graph.invoke(Command(resume=edit(rows=json.dumps(rows))), THREAD)
    assert output["structured_response"] == Rows(rows=rows)
    items = output["trace"]["fields"]["rows"]["items"]
    assert [" ".join(source["text"] for source in row["sources"]) for row in items] == printed


def test_a_new_list_with_a_bad_cell_is_kept_and_the_next_correction_reaches_it(image):
    _, resume = started(image, {"rows": [BREAD, JAM]}, Rows, "always")
    typed = [JAM, TEA | {"amount": "5,30"}]
    output = resume(edit(rows=typed))
    assert "rows.1.amount" in shown(output)["error"]
    assert action(output)["args"] == {"rows": typed}
    assert resume({"rows.1.amount": 5.3})["structured_response"] == Rows(rows=[JAM, TEA])


def test_an_edit_of_a_text_under_another_key_asks_again(image):
    _, resume = started(image, "240", None, "always")
    assert '{"answer"' in shown(resume(edit(total="140")))["error"]
    assert resume(edit(answer="140"))["answer"] == "140"


def test_the_description_says_what_is_unsure_and_where_it_is_printed():
    page = Print("Shop: Acme", "Total | 8.00")
    model = by_node(direct=doubting(json.dumps({"total": 8.0}), "8"))
    schema = {"properties": {"total": {"type": "number"}}}
    settings = {"strategy": "direct", "evidence": True}
    options = {"response_format": schema, "reader": page, "rater": lambda _: 0.1}
    graph = reviewing(model, settings=settings, **options)
    output = graph.invoke({"question": "How much?", "images": [load_image(page.file())]}, THREAD)
    asked, _, item = action(output)["description"].split("\n\n")
    assert asked == "Asked of Image 1: `How much?`"
    assert item.startswith("- `total` is `8.0`: ")
    assert "the app's own rating is low" in item
    assert '"8.00" (image 1, 50% across' in item


def test_the_description_says_what_is_printed_in_place_of_a_wrong_value():
    page = Print("Cash | 50.00", "Total | 8.00")
    options = {"response_format": {"properties": {"total": {"type": "number"}}}, "reader": page}
    settings = {"strategy": "direct", "evidence": True}
    graph = reviewing(by_node(), settings=settings, **options)
    given = {"given_answer": {"total": 50}, "images": [load_image(page.file())]}
    item = action(graph.invoke(given, THREAD))["description"].split("\n\n")[-1]
    assert "the image says otherwise" in item
    assert "Total 8.00" in item


def test_every_doubt_has_plain_words():
    assert "_" not in reasons(get_args(Doubt))


def test_a_models_text_stays_text_in_the_description(image):
    name = "`\n\n![](x.png)"
    output, _ = started(image, doubting(json.dumps(bill(3, 3) | {"shop": name}), "x.png"))
    assert "- `shop` is `' ![](x.png)`:" in action(output)["description"]


def test_parallel_stops_differ_and_are_resumed_by_their_ids():
    vic = reviewing(by_node(direct="Red."), settings={"strategy": "direct"}, checkpointer=None)

    def read(colour):
        image = load_image(Image.new("RGB", (64, 64), colour))
        return {"messages": vic.invoke({"question": "Colour?", "images": [image]})["messages"][-1]}

    parent = StateGraph(MessagesState).add_node("read", read)
    parent.add_conditional_edges(START, lambda _: [Send("read", "red"), Send("read", "blue")])
    graph = parent.compile(InMemorySaver())
    replies = {}
    for stop in graph.invoke({"messages": []}, THREAD)["__interrupt__"]:
        (seen,) = stop.value["images"]
        assert (stop.value["question"], seen["image"]) == ("Colour?", 1)
        with urlopen(seen["thumbnail"]) as data:
            is_blue = Image.open(data).getpixel((0, 0))[2] > 200
        replies[stop.id] = edit(answer="Blue.") if is_blue else APPROVE
    messages = graph.invoke(Command(resume=replies), THREAD)["messages"]
    assert [message.text for message in messages] == ["Red.", "Blue."]


@pytest.mark.parametrize(
    ("reply", "told", "has_findings"),
    [
        (APPROVE, "A person approved the answer.\n\nAnswer: Yes.", True),
        ("No.", "A person corrected the answer. Use it as it stands.\n\nAnswer: No.", False),
        (REJECT, "A person rejected the answer. Wrong bill.", False),
    ],
)
def test_an_agent_is_told_what_the_person_did(image, reply, told, has_findings):
    brain, vic = FakeVisionModel(), reviewing(FakeVisionModel(), checkpointer=None)
    agent = create_agent(brain, middleware=[VicMiddleware(vic)], checkpointer=InMemorySaver())
    agent.invoke({"messages": [("user", [image, {"type": "text", "text": "Larger?"}])]}, THREAD)
    agent.invoke(Command(resume=reply), THREAD)
    (call,) = brain.calls
    assert told in call.text
    assert ("The left one is larger." in call.text, "Confidence" in call.text) == (
        has_findings,
        False,
    )


@pytest.mark.parametrize(
    ("name", "reply", "expected"),
    [
        ("plan", True, "Yes."),
        ("plan", APPROVE, "Yes."),
        ("text", "47.85", "47.85"),
        ("text", edit(answer="47.85"), "47.85"),
        ("object", True, Tipped(shop="Apex", total=41.85, tip=5)),
        ("object", edit(total="47.85"), Tipped(shop="Apex", total=47.85, tip=5)),
        ("rule", {"total": 47.85}, Tipped(shop="Acme", total=47.85, tip=5)),
    ],
)
def test_a_thread_that_release_0_2_left_waiting_resumes(tmp_path, name, reply, expected):
    stored = shutil.copy(Path(__file__).parents[1] / "data/threads-in-review.sqlite", tmp_path)
    model, schema = FakeVisionModel(), Tipped if isinstance(expected, Tipped) else None
    with SqliteSaver.from_conn_string(stored) as saver:
        graph = create_vic_graph(model, response_format=schema, checkpointer=saver)
        output = graph.invoke(Command(resume=reply), {"configurable": {"thread_id": name}})
    assert output["structured_response" if schema else "answer"] == expected
    assert len(model.calls) == (2 if name == "plan" else 0)
