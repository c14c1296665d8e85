"""How often an image is copied, into a database and into a stream."""

import pytest
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from tests.support.pictures import page, picture
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.testing import FakeVisionModel, rated_reply

THREAD = {"configurable": {"thread_id": "1"}}


@pytest.mark.parametrize(("durability", "copies"), [("async", 3), ("exit", 2)])
def test_an_image_is_not_stored_again_as_its_conversation_grows(durability, copies):
    image = picture("red")
    with SqliteSaver.from_conn_string(":memory:") as saver:
        graph = create_vic_graph(
            FakeVisionModel(), settings=VicSettings(strategy="direct"), checkpointer=saver
        )
        for shown in (image, *[picture("blue")] * 50):
            turn = {"messages": [HumanMessage([shown, "Red?"])]}
            graph.invoke(turn, THREAD, durability=durability)
        stored = "SELECT checkpoint FROM checkpoints UNION ALL SELECT value FROM writes"
        blobs = [blob for (blob,) in saver.conn.execute(stored)]
    assert sum(blob.count(image["base64"].encode()) for blob in blobs) == copies


def test_a_long_conversation_of_text_is_read_from_a_snapshot():
    saver = InMemorySaver()
    graph = create_vic_graph(
        FakeVisionModel(), settings=VicSettings(strategy="direct"), checkpointer=saver
    )
    for n in range(51):
        graph.invoke({"question": "Red?", "images": [] if n else [picture("red")]}, THREAD)
    latest = graph.get_state(THREAD)
    history = saver.get_delta_channel_history(config=latest.config, channels=["messages"])
    assert (len(latest.values["messages"]), len(history["messages"]["writes"])) == (102, 2)


@pytest.mark.parametrize("nested", [False, True])
def test_our_copy_of_an_original_serves_a_closer_look_and_is_not_streamed(nested):
    original, saver = load_image(page((600, 800))), InMemorySaver()
    model = FakeVisionModel(lambda call: rated_reply("1 May", 0.3))
    settings = VicSettings(strategy="adaptive", max_image_side=200)
    graph = create_vic_graph(model, settings=settings, checkpointer=None if nested else saver)
    if nested:
        graph = StateGraph(MessagesState).add_node("vic", graph).add_edge(START, "vic")
        graph = graph.compile(saver)
    turn = {"messages": [HumanMessage([original, "Date?"])]}
    events = graph.stream(turn, THREAD, stream_mode=["values", "updates"], subgraphs=True)
    for _, mode, event in events:
        for values in [event] if mode == "values" else event.values():
            assert original["base64"] not in str({**(values or {}), "messages": None})
    assert model.calls[-1].node == "closer"
