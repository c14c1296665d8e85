from dataclasses import dataclass

import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command

from vic_graph import VicSettings, create_vic_graph
from vic_graph.testing import FakeVisionModel


class Parent(MessagesState, total=False):
    question: str
    images: list
    answer: str
    trace: dict
    steps: list
    calls: int


@dataclass
class HostContext:
    strategy: str


@pytest.fixture
def said(image):
    return {"messages": [HumanMessage([image, {"type": "text", "text": "Is it red?"}])]}


def parent(context_schema=None, **options):
    builder = StateGraph(Parent, context_schema)
    return builder.add_node("vic", create_vic_graph(FakeVisionModel(), **options)).add_edge(
        START, "vic"
    )


def test_the_parent_gains_one_reply_and_keeps_its_own_keys(said):
    output = parent().compile().invoke(said | {"steps": ["mine"], "calls": 7})
    assert [message.type for message in output["messages"]] == ["human", "ai"]
    assert set(output) == {"messages", "answer", "trace", "steps", "calls"}
    assert (output["steps"], output["calls"]) == (["mine"], 7)


@pytest.mark.parametrize(
    ("schema", "context", "route"),
    [
        (HostContext, HostContext("direct"), "vic"),
        (None, {"strategy": "direct", "user": 1}, "vic"),
        (VicSettings, {"strategy": "direct"}, "direct"),
    ],
)
def test_a_parents_context_counts_only_if_it_is_ours(said, schema, context, route):
    assert parent(schema).compile().invoke(said, context=context)["trace"]["route"] == route


async def test_beside_a_parallel_sibling(image):
    builder = parent().add_node("other", lambda _: {"question": "x", "messages": [AIMessage("Hi")]})
    graph = builder.add_edge(START, "other").compile()
    output = await graph.ainvoke({"question": "Is it red?", "images": [image]})
    assert sorted(message.text for message in output["messages"]) == ["Hi", "Is it red?", "Yes."]


def test_twice_in_a_row(said):
    second = FakeVisionModel()
    builder = parent().add_node("again", create_vic_graph(second)).add_edge("vic", "again")
    output = builder.compile().invoke(said)
    assert [message.type for message in output["messages"]] == ["human", "ai", "ai"]
    assert len(output["trace"]["calls"]) == 3
    assert "Is it red?" in second.calls[0].text


def test_review_uses_the_parents_checkpointer(said):
    graph = parent(settings=VicSettings(review_plan=True)).compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    assert "__interrupt__" in graph.invoke(said, thread)
    output = graph.invoke(Command(resume=["Count.", "A number."]), thread)
    assert (output["trace"]["steps"], len(output["messages"])) == (["Count."], 2)


def test_a_parent_streams_the_answer_once(said):
    events = parent().compile().stream(said, stream_mode="messages", subgraphs=True)
    assert "".join(chunk.text for _, (chunk, _) in events) == "Yes."
