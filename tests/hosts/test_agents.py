import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from tests.images.pictures import noise
from vic_graph import VicSettings, create_vic_graph, load_image
from vic_graph.agents import VicMiddleware, create_vic_tool
from vic_graph.testing import FakeVisionModel

IMAGE, OTHER_IMAGE = load_image(noise(8)), load_image(noise(9))
BROKEN = {"type": "image", "base64": "JVBERi0xLjc=", "mime_type": "image/png"}
THREAD = {"configurable": {"thread_id": "1"}}
FINDING, VERDICT = "The left one is larger.", "Verdict: left."


class AgentModel(FakeVisionModel):
    def bind_tools(self, tools, **_):
        return self


def calling(name, **args):
    """An agent's model that calls one tool in each turn, then says "Done."."""

    def respond(call):
        if isinstance(call[-1], ToolMessage):
            return "Done."
        return AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"c{len(call)}"}])

    return AgentModel(respond)


def clock() -> str:
    """Tell the time."""
    return "noon"


def user(text, *images):
    return {"messages": [HumanMessage([*images, {"type": "text", "text": text}])]}


@pytest.fixture
def vision():
    return FakeVisionModel(lambda call: VERDICT if call.node == "reflect_answer" else None)


@pytest.fixture(params=["sync", "async"])
def stream(request):
    async def collect(agent, inputs, **options):
        return [item async for item in agent.astream(inputs, THREAD, **options)]

    if request.param == "sync":
        return lambda agent, inputs, **options: list(agent.stream(inputs, THREAD, **options))
    return lambda agent, inputs, **options: asyncio.run(collect(agent, inputs, **options))


@pytest.fixture
def run(stream):
    return lambda agent, inputs, **options: stream(agent, inputs, stream_mode="values", **options)[
        -1
    ]


def tool_agent(vision, question="Which circle is larger?", **settings):
    tool = create_vic_tool(create_vic_graph(vision, settings=VicSettings(**settings)))
    model = calling(tool.name, question=question)
    return create_agent(model, [tool], checkpointer=InMemorySaver()), model


def middleware_agent(vision, **settings):
    middleware = [VicMiddleware(create_vic_graph(vision, settings=VicSettings(**settings)))]
    model = calling("clock")
    return create_agent(model, [clock], middleware=middleware, checkpointer=InMemorySaver()), model


def test_the_tool_asks_for_nothing_but_a_question(vision):
    schema = create_vic_tool(create_vic_graph(vision)).tool_call_schema.model_json_schema()
    assert list(schema["properties"]) == schema["required"] == ["question"]


def test_the_tool_asks_the_agents_question_about_the_users_images(vision, run):
    agent, _ = tool_agent(vision)
    _, _, reply, last = run(agent, user("Write a caption.", IMAGE, OTHER_IMAGE))["messages"]
    plan, extract, _ = vision.calls
    assert "Which circle is larger?" in plan.text
    assert (plan.images, extract.images) == ([], [IMAGE, OTHER_IMAGE])
    assert FINDING in reply.text
    assert reply.text.endswith(VERDICT)
    assert (reply.status, reply.artifact["route"], last.text) == ("success", "vic", "Done.")


def test_the_tool_finds_an_earlier_turns_image(vision, run):
    agent, _ = tool_agent(vision)
    run(agent, user("Look.", IMAGE))
    assert run(agent, user("Look again."))["messages"][-2].status == "success"
    assert vision.calls[-1].images == [IMAGE]


@pytest.mark.parametrize(
    ("images", "question", "reason"),
    [
        ([], "Which?", "no image"),
        ([BROKEN], "Which?", "is a PDF"),
        ([{"type": "image", "url": "secret.png"}], "Which?", "is not opened"),
        ([IMAGE], " ", "empty"),
        ([IMAGE], ["Which?"], "question"),
    ],
)
def test_bad_input_to_the_tool_comes_back_as_a_message(vision, run, images, question, reason):
    agent, _ = tool_agent(vision, question)
    *_, reply, last = run(agent, user("Look.", *images))["messages"]
    assert (reply.status, last.text, vision.calls) == ("error", "Done.", [])
    assert reason in reply.text


def test_an_old_image_does_not_stand_in_for_a_broken_new_one(vision, run):
    agent, _ = tool_agent(vision)
    run(agent, user("Look.", IMAGE))
    assert run(agent, user("And this?", BROKEN))["messages"][-2].status == "error"


def test_the_middleware_looks_once_and_informs_every_request_of_the_turn(vision, run):
    agent, model = middleware_agent(vision)
    messages = run(agent, user("Which is larger?", IMAGE))["messages"]
    assert [call.node for call in vision.calls] == ["plan", "extract", "reflect_answer"]
    assert [(c.text.count(FINDING), c.text.count(VERDICT)) for c in model.calls] == [(1, 1)] * 2
    assert [message.text for message in messages] == ["Which is larger?", "", "noon", "Done."]


def test_other_turns_pass_through_the_middleware(vision, run):
    agent, model = middleware_agent(vision)
    run(agent, user("Which is larger?", IMAGE))
    for turn in ({"messages": "Thanks."}, user("", OTHER_IMAGE)):
        messages = run(agent, turn)["messages"]
        assert list(model.calls[-1]) == messages[:-1]
    assert len(vision.calls) == 3


def test_a_turn_may_come_in_several_messages(vision, run):
    agent, _ = middleware_agent(vision)
    turn = [HumanMessage([IMAGE]), HumanMessage("Which is larger?"), HumanMessage([OTHER_IMAGE])]
    run(agent, {"messages": turn})
    assert "Which is larger?" in vision.calls[0].text
    assert vision.calls[1].images == [IMAGE, OTHER_IMAGE]


def test_a_refused_image_never_reaches_the_agents_provider(vision, run):
    agent, model = middleware_agent(vision)
    run(agent, user("What is this?", BROKEN))
    assert "is a PDF" in model.calls[0].text
    run(agent, user("And this?", IMAGE))
    assert [call.images for call in model.calls] == [[], [], [IMAGE], [IMAGE]]
    assert VERDICT in model.calls[-1].text


@pytest.mark.parametrize("build", [tool_agent, middleware_agent])
class TestBoth:
    def test_a_vision_model_that_says_nothing_does_not_end_the_run(self, build, run):
        agent, model = build(FakeVisionModel(lambda call: "" if call.images else None))
        assert run(agent, user("Which?", IMAGE))["messages"][-1].text == "Done."
        assert "extract" in model.calls[-1].text

    @pytest.mark.parametrize("subgraphs", [False, True])
    def test_only_the_agent_speaks_in_the_message_stream(self, build, vision, stream, subgraphs):
        agent, _ = build(vision)
        items = stream(agent, user("Which?", IMAGE), stream_mode="messages", subgraphs=subgraphs)
        messages = [item[1][0] if subgraphs else item[0] for item in items]
        assert "".join(m.text for m in messages if not isinstance(m, ToolMessage)) == "Done."
        assert len(vision.calls) == 3

    def test_progress_reaches_the_agents_custom_stream(self, build, vision, stream):
        agent, _ = build(vision)
        items = stream(agent, user("Which?", IMAGE), stream_mode="custom", subgraphs=True)
        assert [event["vic"] for _, event in items] == ["plan", "finding", "finding"]

    def test_a_person_can_review_the_plan(self, build, vision, run):
        agent, _ = build(vision, review_plan=True)
        run(agent, user("Which?", IMAGE))
        (stop,) = agent.get_state(THREAD).interrupts
        assert stop.value["chain"][0] == "Find the objects."
        output = run(agent, Command(resume=["Count the dots.", "Give a number."]))
        assert output["messages"][-1].text == "Done."
        assert [call.node for call in vision.calls] == ["plan", "extract", "reflect_answer"]
        assert "Count the dots." in vision.calls[1].text

    def test_the_agents_context_can_carry_settings(self, build, vision, run):
        agent, _ = build(vision)
        run(agent, user("Which?", IMAGE), context=VicSettings(strategy="cot"))
        assert [call.node for call in vision.calls] == ["cot"]
