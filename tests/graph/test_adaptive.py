import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from tests.support.pictures import page
from vic_graph import VicInputError, VicModelError, VicSettings, ask, create_vic_graph, load_image
from vic_graph.strategies import most_calls
from vic_graph.testing import FakeVisionModel, rated_reply

PAGE = page()
ADAPTIVE = VicSettings(strategy="adaptive")


def guessing(glance=0.3, later=0.99, **fields):
    def respond(call):
        if call.node == "glance":
            return rated_reply("A guess.", glance)
        answers = call.node in ("closer", "reflect_answer")
        return rated_reply("A reading.", later) if answers else None

    return FakeVisionModel(respond, **fields)


def nodes(result):
    return [call["node"] for call in result.calls]


def test_a_sure_glance_is_the_answer_in_one_call():
    result = ask("Date?", PAGE, model=guessing(0.99), strategy="adaptive")
    assert (result.answer, nodes(result), result.regions) == ("A guess.", ["glance"], [])
    assert (result.route, result.confidence, result.unsure) == ("adaptive", 0.99, False)


@pytest.mark.parametrize(
    ("large", "on_doubt", "deeper"),
    [
        (True, "auto", ["closer"]),
        (True, "vic", ["plan", "extract_closer", "reflect_answer"]),
        (False, "auto", ["plan", "extract_closer", "reflect_answer"]),
    ],
)
def test_doubt_goes_deeper(image, large, on_doubt, deeper):
    source = PAGE if large else image
    result = ask("Date?", source, model=guessing(), strategy="adaptive", on_doubt=on_doubt)
    assert nodes(result) == ["glance", *deeper]
    assert (result.answer, result.confidence, result.unsure) == ("A reading.", 0.99, False)
    assert result.glance == {"answer": "A guess.", "confidence": 0.3}
    assert bool(result.regions) == large


def test_a_closer_look_that_would_show_nothing_new_costs_no_call(image):
    result = ask("Date?", image, model=guessing(), strategy="adaptive", on_doubt="closer")
    assert (result.answer, result.unsure, nodes(result)) == ("A guess.", True, ["glance"])
    assert "nothing new" in result.warnings[0]


def test_an_answer_that_stays_doubtful_is_unsure():
    result = ask("Date?", PAGE, model=guessing(later=0.5), strategy="adaptive")
    assert (result.answer, result.unsure) == ("A reading.", True)
    assert ask("Date?", PAGE, model=guessing(), strategy="adaptive", sure_above=0.3).unsure is False


def test_the_doubt_model_takes_over():
    models = {"fast": guessing(model_name="a"), "strong": guessing(model_name="b")}
    result = ask("?", PAGE, model="fast", models=models, strategy="adaptive", doubt_model="strong")
    assert [(call["node"], call["model"]) for call in result.calls] == [
        ("glance", "a"),
        ("closer", "b"),
    ]


@pytest.mark.parametrize("setting", ["model", "doubt_model"])
def test_an_unknown_alias_is_refused_before_any_call(image, setting):
    model = guessing()
    graph = create_vic_graph(model, models={"strong": model})
    with pytest.raises(VicInputError, match="Choose from: strong"):
        graph.invoke({"question": "?", "images": [image]}, context={setting: "openai:other"})
    assert not model.calls


def test_without_log_probabilities_looks_that_all_agree_are_sure():
    glances = ["1 May", "2 May", "3 May"]
    model = FakeVisionModel(lambda call: glances.pop() if len(call.images) == 1 else "9 June")
    result = ask("Date?", PAGE, model=model, strategy="adaptive")
    assert (result.answer, result.unsure) == ("9 June", False)
    assert nodes(result) == ["glance", "look_blind", "look_blind", "closer", "look_blind"]
    assert len(result.calls) <= most_calls(ADAPTIVE)

    result = ask("Date?", PAGE, model=FakeVisionModel(), strategy="adaptive")
    assert (result.confidence, nodes(result)) == (1, ["glance", "look_blind", "look_blind"])


@pytest.mark.parametrize(("glance", "answer"), [(0.99, "A guess."), (0.3, "A reading.")])
@pytest.mark.parametrize("nested", [False, True])
async def test_only_the_answer_that_stands_is_streamed(glance, answer, nested):
    graph = create_vic_graph(guessing(glance), settings=ADAPTIVE)
    if nested:
        graph = StateGraph(MessagesState).add_node("vic", graph).add_edge(START, "vic").compile()
    inputs = {"messages": [("user", [load_image(PAGE), {"type": "text", "text": "Date?"}])]}
    events = graph.astream(inputs, stream_mode="messages", subgraphs=True)
    assert "".join([chunk.text async for _, (chunk, _) in events]) == answer


def test_a_run_that_fails_in_its_closer_look_resumes_there_in_another_graph():
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    failing = FakeVisionModel(lambda c: rated_reply("Hm.", 0.3) if c.node == "glance" else "")
    with pytest.raises(VicModelError, match="closer"):
        create_vic_graph(failing, settings=ADAPTIVE, checkpointer=saver).invoke(
            {"question": "Date?", "images": [PAGE]}, thread
        )
    model = guessing()
    output = create_vic_graph(model, checkpointer=saver).invoke(None, thread)
    assert (output["answer"], [call.node for call in model.calls]) == ("A reading.", ["closer"])
    assert model.calls[0].images == failing.calls[-1].images


def test_a_later_turn_starts_without_the_doubt(image):
    graph = create_vic_graph(guessing(), checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"question": "Date?", "images": [PAGE]}, thread, context=ADAPTIVE)
    trace = graph.invoke({"question": "Red?", "images": [image]}, thread)["trace"]
    assert (trace["regions"], trace["confidence"], "glance" in trace) == ([], None, False)
