"""The graph as Studio shows it: the drawing is the method."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import TypeAdapter

from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel


def test_the_drawing_is_small_and_every_branch_is_labelled():
    drawing = create_vic_graph(FakeVisionModel()).get_graph()
    assert (len(drawing.nodes) - 2, len(drawing.edges)) == (17, 28)
    assert [edge for edge in drawing.edges if edge.conditional and not edge.data] == []


def test_every_key_of_the_state_has_a_description():
    graph = create_vic_graph(FakeVisionModel())
    keys = TypeAdapter(graph.builder.state_schema).json_schema()["properties"]
    assert [key for key, schema in keys.items() if not schema.get("description")] == []
    assert set(graph.stream_channels) <= set(keys)


@pytest.mark.parametrize("fails_at", [1, 2, 3])
def test_a_call_that_was_paid_for_outlives_a_later_one_that_fails(image, fails_at):
    def respond(call):
        if len(model.calls) == fails_at + 1:
            raise ConnectionError("429")
        return "Two dogs lie on a red sofa." if call.node == "direct" else None

    model, thread = FakeVisionModel(respond), {"configurable": {"thread_id": "1"}}
    graph = create_vic_graph(model, checkpointer=InMemorySaver())
    context = {"strategy": "direct", "confidence": "auto"}
    with pytest.raises(ConnectionError):
        graph.invoke({"question": "?", "images": [image]}, thread, context=context)
    traced = [call["node"] for call in graph.invoke(None, thread)["trace"]["calls"]]
    assert traced == ["direct", "list_claims", "look_blind", "weigh_claims"]
    assert len(model.calls) == len(traced) + 1
