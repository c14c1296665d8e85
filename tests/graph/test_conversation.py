import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.support.pictures import picture
from vic_graph import VicInputError, VicSettings, create_vic_graph
from vic_graph.testing import FakeVisionModel

RED, GREEN, BLUE = map(picture, ("red", "green", "blue"))
BROKEN = {"type": "image", "base64": "bm90IGFuIGltYWdl", "mime_type": "image/png"}
THREAD = {"configurable": {"thread_id": "1"}}


def turn(text, *images):
    return {"messages": [HumanMessage([{"type": "text", "text": text}, *images])]}


def form(text, *images):
    return {"question": text, "images": list(images)}


@pytest.fixture
def model():
    return FakeVisionModel()


@pytest.fixture
def graph(model):
    return create_vic_graph(model, checkpointer=InMemorySaver())


@pytest.mark.parametrize("first", [turn, form])
@pytest.mark.parametrize("second", [turn, form])
def test_a_follow_up_uses_the_latest_images_and_recent_text(graph, model, first, second):
    graph.invoke(first("Is this a cat?", RED), THREAD)
    graph.invoke(first("And this dog?", GREEN, BLUE), THREAD)
    output = graph.invoke(second("Is it big?"), THREAD)
    plan, extract, _ = model.calls[-3:]
    assert extract.images == [GREEN, BLUE]
    assert all(text in plan.text for text in ("And this dog?", "Assistant: Yes.", "Is it big?"))
    assert [message.type for message in output["messages"]] == ["human", "ai"] * 3


def test_recent_turns_are_six_messages(graph, model):
    history = [("user" if n % 2 else "assistant", f"<{n}>") for n in range(9)]
    graph.invoke({"messages": history} | form("Well?", RED), THREAD)
    assert [n for n in range(9) if f"<{n}>" in model.calls[0].text] == [3, 4, 5, 6, 7, 8]


def test_images_in_tool_messages_count(graph, model):
    call = AIMessage("", tool_calls=[{"name": "camera", "args": {}, "id": "1"}])
    messages = [*turn("Compare.", RED)["messages"], call, ToolMessage([BLUE], tool_call_id="1")]
    graph.invoke({"messages": messages}, THREAD)
    assert model.calls[-1].images == [RED, BLUE]


def test_a_bad_attachment_never_breaks_a_later_turn(graph, model):
    graph.invoke(turn("First?", RED), THREAD)
    with pytest.raises(VicInputError):
        graph.invoke(turn("Second?", BROKEN), THREAD)
    [warning] = graph.invoke(turn("Third?"), THREAD)["trace"]["warnings"]
    assert "passed over" in warning
    assert model.calls[-1].images == [RED]
    assert graph.invoke(turn("Fourth?", BLUE), THREAD)["trace"]["warnings"] == []


@pytest.mark.parametrize("fails_at", [None, "cot", "extract_step", "reflect_answer", "reconcile"])
def test_nothing_leaks_into_the_next_turn(graph, model, fails_at):
    model.respond = lambda call: "" if call.node == fails_at else None
    first = form("First?", RED) | {"chain": ["OLD ONE.", "OLD TWO.", "OLD FORMAT."]}
    context = {"strategy": "mutual", "extraction": "multi", "max_steps": 1}
    [outcome] = graph.batch([first], THREAD, context=context, return_exceptions=True)
    assert isinstance(outcome, Exception) == bool(fails_at)

    model.respond, model.calls[:] = lambda _: None, []
    trace = graph.invoke(turn("Second?", BLUE), THREAD)["trace"]
    assert [call["node"] for call in trace["calls"]] == ["plan", "extract", "reflect_answer"]
    assert (trace["warnings"], "candidates" in trace) == ([], False)
    assert not any("OLD" in call.text or RED in call.images for call in model.calls)


def test_a_refused_question_is_gone_by_the_next_turn(graph, model):
    with pytest.raises(VicInputError):
        graph.invoke(form("First?", BROKEN), THREAD)
    graph.invoke(turn("Second?", BLUE), THREAD)
    assert "First?" not in model.calls[-1].text


def test_message_ids_are_stable(graph):
    output = graph.invoke({"messages": [("user", "Hello")]} | form("Well?", RED), THREAD)
    assert graph.get_state(THREAD).values["messages"] == output["messages"]


@pytest.mark.parametrize("strategy", ["vic", "mutual"])
@pytest.mark.parametrize(
    ("decision", "steps"),
    [(True, ["Find the objects.", "Compare them."]), (["Count.", "A number."], ["Count."])],
)
def test_review_goes_on_with_the_same_settings(graph, model, strategy, decision, steps):
    graph.invoke(form("Earlier?", RED), THREAD, context={"strategy": "direct"})
    context = {"review_plan": True, "extraction": "multi", "strategy": strategy}
    paused = graph.invoke(form("Well?", RED), THREAD, context=context | {"reuse_plans": False})
    assert "answer" not in paused
    assert paused["__interrupt__"][0].value["chain"][0] == "Find the objects."

    trace = graph.invoke(Command(resume=decision), THREAD)["trace"]
    made = [call.node for call in model.calls]
    assert (trace["route"], trace["steps"]) == (strategy, steps)
    assert (made.count("plan"), made.count("extract_step")) == (1, len(steps))


@pytest.mark.parametrize("decision", [False, "fine", ["Only one."]])
def test_a_bad_review_is_asked_for_again(graph, decision):
    graph.invoke(form("Well?", RED), THREAD, context={"review_plan": True})
    again = graph.invoke(Command(resume=decision), THREAD)
    assert "two or more" in again["__interrupt__"][0].value["error"]
    assert graph.invoke(Command(resume=True), THREAD)["answer"] == "Yes."


def test_review_needs_a_checkpointer(model):
    with pytest.raises(VicInputError, match="checkpointer"):
        create_vic_graph(model, settings=VicSettings(review_plan=True)).invoke(form("Well?", RED))
    assert model.calls == []
