import base64
import io
import sys

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from PIL import Image
from pydantic import BaseModel

from tests.images.pictures import document, noise, saved
from tests.support.agents import BROKEN, IMAGE, OTHER_IMAGE, THREAD, AgentModel, user
from tests.support.provider import Reply
from tests.support.replies import by_node
from vic_graph import VicInputError, VicSettings, create_vic_graph, load_image
from vic_graph.agents import ImageMiddleware, VicMiddleware, create_vic_tool
from vic_graph.testing import FakeVisionModel, rated_reply

FINDING, VERDICT = "The left one is larger.", "Verdict: left."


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


@pytest.fixture
def vision():
    return FakeVisionModel(lambda call: VERDICT if call.node == "reflect_answer" else None)


def tool_agent(vision, question="Which circle is larger?", **settings):
    tool = create_vic_tool(create_vic_graph(vision, settings=VicSettings(**settings)))
    model = calling(tool.name, question=question)
    return create_agent(model, [tool], checkpointer=InMemorySaver()), model


def middleware_agent(vision, **settings):
    middleware = [VicMiddleware(create_vic_graph(vision, settings=VicSettings(**settings)))]
    model = calling("clock")
    return create_agent(model, [clock], middleware=middleware, checkpointer=InMemorySaver()), model


def test_the_tool_needs_nothing_but_a_question(vision):
    schema = create_vic_tool(create_vic_graph(vision)).tool_call_schema.model_json_schema()
    assert (list(schema["properties"]), schema["required"]) == (
        ["question", "image_numbers"],
        ["question"],
    )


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


def test_the_tool_can_ask_about_the_latest_screenshot_alone(vision, run):
    tool = create_vic_tool(create_vic_graph(vision))
    model = calling(tool.name, question="Is it done?", image_numbers=[-1])
    agent = create_agent(model, [tool])
    reply = run(agent, user("Look.", *[IMAGE] * 19, OTHER_IMAGE))["messages"][-2]
    assert vision.calls[-1].images == [OTHER_IMAGE]
    assert reply.text.startswith("Looked at: Image 20")


def test_with_follow_ups_the_middleware_serves_a_later_question(vision, run):
    middleware = [VicMiddleware(create_vic_graph(vision), follow_ups=True)]
    model = FakeVisionModel()
    agent = create_agent(model, middleware=middleware, checkpointer=InMemorySaver())
    assert run(agent, user("Hello."))["vic_trace"] is None
    assert run(agent, user("", IMAGE))["vic_trace"] is None
    assert run(agent, user("Which is larger?"))["vic_trace"]["images"] == [1]
    assert vision.calls[-1].images == [IMAGE]
    assert VERDICT in model.calls[-1].text


@pytest.mark.parametrize(
    ("reply", "is_examined"),
    [('{"about_images": false}', False), ('{"about_images": true}', True), ("Hm.", True)],
)
def test_one_text_only_call_tells_whether_a_follow_up_is_about_the_image(run, reply, is_examined):
    vision = FakeVisionModel(lambda call: reply if call.node == "follow_up" else None)
    middleware = [VicMiddleware(create_vic_graph(vision), follow_ups=True)]
    agent = create_agent(FakeVisionModel(), middleware=middleware, checkpointer=InMemorySaver())
    run(agent, user("Here is my sofa.", IMAGE))
    assert "follow_up" not in [call.node for call in vision.calls]
    vision.calls.clear()
    trace = run(agent, user("And what of this?"))["vic_trace"]
    first, *others = vision.calls
    assert (first.images, len(others)) == ([], 3 * is_examined)
    assert all(told in first.text for told in ("Image 1", "my sofa", "And what of this?"))
    if is_examined:
        assert [call["node"] for call in trace["calls"]] == [call.node for call in vision.calls]
        assert bool(trace["warnings"]) == (reply == "Hm.")
    else:
        assert trace is None


def test_resuming_a_follow_up_makes_no_call(vision, run):
    middleware = [VicMiddleware(create_vic_graph(vision), follow_ups=True)]
    agent = create_agent(FakeVisionModel(), middleware=middleware, checkpointer=InMemorySaver())
    run(agent, user("Here is my sofa.", IMAGE))
    run(agent, user("Is it torn?"), context=VicSettings(review_answer="always"))
    vision.calls.clear()
    assert run(agent, Command(resume="No."))["vic_trace"]["review"]["corrections"] == "No."
    assert vision.calls == []


def test_the_trace_is_of_this_turn_only(vision, run):
    agent, _ = middleware_agent(vision)
    assert run(agent, user("Which?", IMAGE))["vic_trace"]["rationales"][1] == FINDING
    assert run(agent, user("Thanks."))["vic_trace"] is None


@pytest.mark.parametrize(
    ("settings", "reason"), [({"review_plan": True}, "checkpointer"), ({"model": "fast"}, "fast")]
)
def test_the_middleware_raises_an_error_in_the_set_up(vision, run, settings, reason):
    graph = create_vic_graph(vision)
    agent = create_agent(FakeVisionModel(), middleware=[VicMiddleware(graph)])
    with pytest.raises(VicInputError, match=reason):
        run(agent, user("Which?", IMAGE), context=VicSettings(**settings))


def test_an_image_outlives_a_missing_extra(vision, run, monkeypatch):
    agent, model = middleware_agent(vision)
    photo = load_image(saved(noise(64), "HEIF"))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pillow_heif", None)
        with pytest.raises(VicInputError, match="'heic' extra"):
            run(agent, user("Which?", photo))
    run(agent, user("Try again."))
    assert len(model.calls[-1].images) == len(vision.calls[-1].images) == 1


def test_a_question_that_is_too_long_costs_no_image(vision, run):
    agent, model = middleware_agent(vision)
    run(agent, user("Why? " * 30_000, IMAGE))
    assert model.calls[0].images == [IMAGE]
    assert "Shorten it" in model.calls[0].text


@pytest.mark.parametrize("middleware", [VicMiddleware, ImageMiddleware])
class TestTheAgentsOwnModel:
    def sent(self, provider, middleware, *blocks, **options):
        graph = create_vic_graph(FakeVisionModel(), **options)
        agent = create_agent("openai:gpt-5.4-mini", middleware=[middleware(graph)])
        provider.respond = lambda _: "Done."
        provider.requests.clear()
        stored = agent.invoke(user("Well?", *blocks))["messages"][0]
        assert stored.content[: len(blocks)] == [*blocks]
        return provider.requests[0].body["messages"][0]["content"]

    def files(self, parts):
        urls = [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]
        return [base64.b64decode(url.partition(",")[2]) for url in urls]

    def test_gets_pngs_and_jpegs_with_no_location(self, provider, middleware):
        photo = saved(noise(64), "JPEG", xmp=b"Secret-Street")
        blocks = [
            load_image(saved(noise(64), "TIFF")),
            {"type": "image", "mimeType": "image/jpeg", "data": base64.b64encode(photo).decode()},
            load_image(document(["red", "blue"])),
        ]
        files = self.files(self.sent(provider, middleware, *blocks))
        assert [file[:3] for file in files] == [b"\x89PN", *[b"\xff\xd8\xff"] * 3]
        assert b"Secret" not in files[1]

    def test_gets_a_path_only_where_the_graph_trusts_it(self, provider, middleware, tmp_path):
        (path := tmp_path / "a.png").write_bytes(file := saved(noise(64)))
        block = {"type": "image", "url": str(path)}
        assert self.files(self.sent(provider, middleware, block, trust_inputs=True)) == [file]
        assert self.sent(provider, middleware, block)[0]["text"] == "[image left out]"

    @pytest.mark.parametrize("pages", [2, 17], ids=["no extra", "too long"])
    def test_is_left_a_pdf_that_has_no_pages_here(self, provider, middleware, pages, monkeypatch):
        data = base64.b64encode(document(["red"] * pages)).decode()
        block = {"type": "file", "base64": data, "mime_type": "application/pdf", "filename": "a"}
        if pages == 2:
            monkeypatch.setitem(sys.modules, "pypdfium2", None)
        assert self.sent(provider, middleware, block)[0]["file"]["file_data"].endswith(data)


class Receipt(BaseModel):
    total: float


@pytest.mark.parametrize("form", ["tool", "middleware"])
class TestWhatTheGraphCanDo:
    def report(self, form, run, graph):
        """What the agent's model was told, the trace, and the agent's state."""
        tool = create_vic_tool(graph)
        model = calling(tool.name, question="Total?") if form == "tool" else FakeVisionModel()
        parts = {"tools": [tool]} if form == "tool" else {"middleware": [VicMiddleware(graph)]}
        agent = create_agent(model, checkpointer=InMemorySaver(), **parts)
        state = run(agent, user("Total?", IMAGE))
        trace = state["messages"][-2].artifact if form == "tool" else state["vic_trace"]
        return model.calls[-1].text, trace, state

    def test_adaptive_hands_over_and_gives_its_confidence(self, form, run, provider):
        replies = {"weak": Reply("Nine", logprobs=-2.0), "strong": Reply("Five", logprobs=-0.01)}
        provider.respond = lambda request: replies[request.model]
        graph = create_vic_graph(
            "openai:weak",
            models={"strong": "openai:strong"},
            settings=VicSettings(strategy="adaptive", on_doubt="closer", doubt_model="strong"),
        )
        text, trace, _ = self.report(form, run, graph)
        assert text.endswith("Confidence: 0.99\n\nAnswer: Five")
        assert (trace["glance"]["answer"], trace["unsure"]) == ("Nine", False)

    def test_the_report_has_each_claim_and_says_its_doubt_in_plain_words(self, form, run):
        vision = by_node(
            direct="The total on this receipt is four dollars.",
            list_claims={"claims": [{"text": "The total is $4.", "step": "Read the total."}]},
            look_blind={"findings": ["Total:\n$9"]},
            weigh_claims={"verdicts": ["contradicted"]},
        )
        graph = create_vic_graph(vision, settings=VicSettings(strategy="direct", confidence="auto"))
        text = self.report(form, run, graph)[0]
        assert '- "The total is $4.": contradicted\n  Found: "Total:\\n$9"' in text
        assert "(unsure)\nDoubts: the image says otherwise" in text

    def test_a_typed_answer_names_its_unsure_fields(self, form, run, provider):
        provider.respond = lambda _: Reply('{"total": 4.5}', logprobs=-2.0)
        settings = VicSettings(strategy="direct", confidence="tokens")
        graph = create_vic_graph("openai:any", response_format=Receipt, settings=settings)
        text, _, state = self.report(form, run, graph)
        assert text.endswith('(unsure)\nUnsure of: total\n\nAnswer: {"total": 4.5}')
        assert state.get("vic_response") == ({"total": 4.5} if form == "middleware" else None)

    @pytest.mark.parametrize(
        ("reply", "shown"), [(rated_reply("Five", 0.949), "0.94 (unsure)"), ("Five", "not checked")]
    )
    def test_an_unsure_answer_never_reads_as_sure(self, form, run, reply, shown):
        settings = VicSettings(strategy="direct", confidence="tokens")
        graph = create_vic_graph(FakeVisionModel(lambda _: reply), settings=settings)
        assert f"Confidence: {shown}\n" in self.report(form, run, graph)[0]


@pytest.mark.parametrize("given", ["by the builder", "by the run"])
def test_with_a_schema_the_middleware_needs_no_text(run, given):
    own = given == "by the builder"
    vision = FakeVisionModel(lambda _: '{"total": 4.5}')
    graph = create_vic_graph(vision, response_format=Receipt if own else None)
    agent = create_agent(FakeVisionModel(), middleware=[VicMiddleware(graph)])
    context = VicSettings(response_schema=None if own else Receipt.model_json_schema())
    state = run(agent, {"messages": [HumanMessage([IMAGE])]}, context=context)
    assert state["vic_response"] == {"total": 4.5}


@pytest.mark.parametrize(
    "wrap",
    [
        lambda graph: graph.with_retry(),
        lambda graph: graph.with_config(tags=["mine"]),
        lambda graph: graph.with_fallbacks([graph]),
        lambda graph: graph.with_retry().with_config(tags=["mine"]).with_fallbacks([graph]),
    ],
)
def test_a_wrapped_graph_gives_the_middleware_its_settings(wrap, tmp_path):
    (tmp_path / "a.png").write_bytes(saved(noise(32)))
    vision, model = FakeVisionModel(lambda _: '{"total": 4.5}'), FakeVisionModel()
    graph = create_vic_graph(
        vision, response_format=Receipt, settings=VicSettings(max_image_side=8), trust_inputs=True
    )
    agent = create_agent(model, middleware=[VicMiddleware(wrap(graph))])
    by_path = {"type": "image", "url": str(tmp_path / "a.png")}
    assert agent.invoke({"messages": [HumanMessage([by_path])]})["vic_response"] == {"total": 4.5}
    (relayed,) = model.calls[0].images
    assert Image.open(io.BytesIO(base64.b64decode(relayed["base64"]))).size == (8, 8)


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
