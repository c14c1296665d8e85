import pytest

from vic_graph import create_vic_graph
from vic_graph.testing import FakeVisionModel

ANSWER = "It is bright red."


@pytest.mark.parametrize(
    ("context", "node"),
    [
        ({}, "reflect_answer"),
        ({"extraction": "multi"}, "reflect_answer"),
        ({"extraction": "parallel"}, "reflect_answer"),
        ({"strategy": "auto"}, "reflect_answer"),
        ({"strategy": "direct"}, "direct"),
        ({"strategy": "cot"}, "cot"),
        ({"strategy": "mutual"}, "reconcile"),
    ],
)
async def test_messages_mode_gives_the_answers_tokens_once(image, context, node):
    graph = create_vic_graph(FakeVisionModel(lambda call: ANSWER if call.node == node else None))
    arguments = {"context": context, "stream_mode": "messages"}
    request = {"question": "Colour?", "images": [image]}
    for events in (
        list(graph.stream(request, **arguments)),
        [event async for event in graph.astream(request, **arguments)],
    ):
        assert [chunk.text for chunk, _ in events if chunk.text] == [
            "It ",
            "is ",
            "bright ",
            "red.",
        ]
        assert {metadata["langgraph_node"] for _, metadata in events} == {node}


async def test_custom_mode_gives_progress_events(image):
    graph = create_vic_graph(FakeVisionModel())
    request = {"question": "Colour?", "images": [image]}
    events = graph.astream(request, context={"strategy": "auto"}, stream_mode="custom")
    assert [event async for event in events] == [
        {"vic": "route", "route": "vic"},
        {
            "vic": "plan",
            "steps": ["Find the objects.", "Compare them."],
            "answer_format": "Answer in one word.",
        },
        {"vic": "finding", "step": 1, "finding": "There are two."},
        {"vic": "finding", "step": 2, "finding": "The left one is larger."},
    ]
