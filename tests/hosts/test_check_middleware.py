import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware.human_in_the_loop import HITLRequest
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from pydantic import TypeAdapter

from tests.support.agents import BROKEN, IMAGE, OTHER_IMAGE, THREAD, AgentModel, user
from vic_graph import VicInputError, VicSettings, create_vic_graph
from vic_graph.agents import CheckMiddleware, VicMiddleware, create_vic_tool
from vic_graph.testing import FakeVisionModel

RIGHT, WRONG, VAGUE = "You owe $47.85.", "You owe $74.85.", "You owe a smudge."
FINDING = "Amount due: $47.85"


def reads_the_bill(call):
    """Whatever is owed is a claim, which only 47.85 bears out."""
    if call.node == "list_claims":
        answer = json.loads(call.text.rpartition("Answer: ")[2])
        claims = [{"text": answer, "step": "Read the amount due."}] if "owe" in answer else []
        return json.dumps({"claims": claims})
    if call.node == "weigh_claims":
        verdicts = {RIGHT: "supported", WRONG: "contradicted", VAGUE: "unchecked"}
        return json.dumps({"verdicts": [v for text, v in verdicts.items() if text in call.text]})
    return json.dumps({"findings": [FINDING]}) if call.node == "look_blind" else None


def balance() -> str:
    """Look up the account."""
    return "Points: " + "0" * 5000 + "120"


def calling(name, **args):
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": f"call-{name}"}])


def bill():
    return user("What do I owe?", IMAGE)


def labels(model):
    return [call.node for call in model.calls]


def marks(state):
    metadata = state["messages"][-1].response_metadata
    return {key: metadata[key] for key in ("unsure", "doubts") if key in metadata}


def decide(kind, **more):
    return Command(resume={"decisions": [{"type": kind, **more}]})


class App:
    def __init__(self, *replies, respond=reads_the_bill, beside=None, **settings):
        left = list(replies)
        self.vision, self.model = FakeVisionModel(respond), AgentModel(lambda _: left.pop(0))
        graph = create_vic_graph(self.vision, settings=VicSettings(**settings))
        self.agent = create_agent(
            self.model,
            [balance, create_vic_tool(graph)],
            middleware=[*([beside(graph)] if beside else []), CheckMiddleware(graph)],
            checkpointer=InMemorySaver(),
        )

    @property
    def stops(self):
        return [stop.value for stop in self.agent.get_state(THREAD).interrupts]


CHECK = ["list_claims", "look_blind", "weigh_claims"]


def test_a_right_reply_is_marked_sure_by_a_look_that_never_saw_it(run):
    app = App(RIGHT, review_answer="unsure", check_premises=True, strategy="adaptive")
    state = run(app.agent, bill())
    assert [message.text for message in state["messages"]] == ["What do I owe?", RIGHT]
    assert (marks(state), app.stops) == ({"unsure": False, "doubts": []}, [])
    assert (labels(app.vision), state["vic_check"]["claims"][0]["finding"]) == (CHECK, FINDING)
    listing, look, _ = app.vision.calls
    assert ("What do I owe?" in listing.text, listing.images) == (True, [])
    assert ("owe" in look.text, look.images) == (False, [IMAGE])


def test_on_a_contradiction_the_agent_is_told_the_finding_and_replies_again(run):
    app = App(WRONG, RIGHT, "Bye.", review_answer="unsure")
    state = run(app.agent, bill())
    assert [message.text for message in state["messages"]] == ["What do I owe?", RIGHT]
    assert (marks(state)["unsure"], app.stops) == (False, [])
    assert [FINDING in call.text for call in app.model.calls] == [False, True]
    assert WRONG in app.model.calls[1].text
    assert state["vic_check"]["first_try"]["answer"] == WRONG
    run(app.agent, user("Thanks."))
    assert FINDING not in app.model.calls[-1].text


@pytest.mark.parametrize("subgraphs", [False, True])
def test_only_the_reply_that_stands_is_streamed(stream, subgraphs):
    items = stream(App(WRONG, RIGHT).agent, bill(), stream_mode="messages", subgraphs=subgraphs)
    assert [(item[1] if subgraphs else item)[0].text for item in items] == [RIGHT]


@pytest.mark.parametrize("between", [[], [calling("balance")]], ids=["at once", "after a tool"])
def test_there_is_one_more_try_and_what_is_still_wrong_is_marked(run, between):
    app = App(WRONG, *between, WRONG)
    assert marks(run(app.agent, bill())) == {"unsure": True, "doubts": ["contradicted"]}
    assert (labels(app.vision), app.stops) == (CHECK * 2, [])
    assert all(FINDING in call.text for call in app.model.calls[1:])


def test_what_cannot_be_confirmed_gets_no_second_try(run):
    assert marks(run(App(VAGUE).agent, bill())) == {"unsure": True, "doubts": ["unchecked"]}


@pytest.mark.parametrize(
    ("decision", "text", "doubts"),
    [
        (decide("approve"), WRONG, []),
        (decide("edit", edited_action={"name": "", "args": {"answer": RIGHT}}), RIGHT, []),
        (decide("reject", message="No."), "A person rejected the answer. No.", ["rejected"]),
    ],
    ids=["approve", "edit", "reject"],
)
def test_a_person_decides_on_what_is_still_unsure(run, decision, text, doubts):
    app = App(WRONG, WRONG, review_answer="unsure")
    run(app.agent, bill())
    (stop,) = app.stops
    (action,) = TypeAdapter(HITLRequest).validate_python(stop)["action_requests"]
    assert action["args"] == {"answer": WRONG}
    told = ("Image 1", "What do I owe?", "the image says otherwise", FINDING)
    assert all(part in action["description"] for part in told)

    state = run(app.agent, decision)
    assert [message.text for message in state["messages"]] == ["What do I owe?", text]
    assert marks(state) == {"unsure": bool(doubts), "doubts": doubts}
    assert state["vic_check"]["review"]["answer"] == WRONG
    assert (len(app.model.calls), labels(app.vision), app.stops) == (2, CHECK * 2, [])


def test_a_persons_correction_is_streamed(run, stream):
    app = App(RIGHT, review_answer="always")
    run(app.agent, bill())
    items = stream(app.agent, Command(resume="Nothing."), stream_mode="messages")
    assert [message.text for message, _ in items] == ["Nothing."]


@pytest.mark.parametrize("reply", ["Done.", "Yes", "Our shops take returns for thirty days."])
def test_a_reply_that_says_nothing_of_the_image_is_unmarked_and_stops_nobody(run, reply):
    app = App(reply, review_answer="always")
    assert (marks(run(app.agent, bill())), app.stops) == ({}, [])
    assert labels(app.vision) == ["list_claims"]


def test_a_conversation_with_no_image_is_left_alone(stream):
    app = App(WRONG)
    items = stream(app.agent, user("What do I owe?"), stream_mode="messages")
    assert ([message.text for message, _ in items][:2], app.vision.calls) == (["You ", "owe "], [])


def test_a_follow_up_is_checked_against_all_that_the_agent_saw(run):
    app = App("Got it.", "That too.", WRONG, RIGHT)
    for turn in (user("My bill.", IMAGE), user("", OTHER_IMAGE), user("What do I owe?")):
        state = run(app.agent, turn)
    assert (state["messages"][-1].text, marks(state)["unsure"]) == (RIGHT, False)
    assert app.vision.calls[-2].images == [IMAGE, OTHER_IMAGE]


def test_the_call_that_lists_claims_has_each_tools_result_but_not_our_own_report(run):
    app = App(calling("balance"), calling("ask_about_images", question="Total?"), RIGHT)
    state = run(app.agent, bill())
    listing, look, _ = app.vision.calls[-3:]
    assert f"Tool balance: {balance()}" in listing.text
    assert "There are two." in state["messages"][-2].text
    assert "There are two." not in listing.text
    assert "Points" not in look.text


def test_an_image_from_a_tool_is_checked_against(run):
    app = App(RIGHT)
    shot = ToolMessage([IMAGE], tool_call_id="call-balance")
    state = run(app.agent, {"messages": ["What do I owe?", calling("balance"), shot]})
    assert (marks(state)["unsure"], app.vision.calls[1].images) == (False, [IMAGE])


def test_what_a_person_gave_for_the_image_is_a_source_of_its_own(run):
    app = App("Done.", beside=VicMiddleware, strategy="direct", review_answer="always")
    run(app.agent, bill())
    run(app.agent, Command(resume="31.40"))
    assert "Answer: 31.40" in app.vision.calls[-1].text


def test_beside_follow_ups_another_subject_costs_one_text_only_call(run):
    def respond(call):
        is_other = call.node == "follow_up" and "refund" in call.text
        return '{"about_images": false}' if is_other else reads_the_bill(call)

    app = App(
        RIGHT,
        "Thirty days.",
        respond=respond,
        beside=lambda graph: VicMiddleware(graph, follow_ups=True),
    )
    run(app.agent, bill())
    app.vision.calls.clear()
    state = run(app.agent, user("Thanks! And what is your refund policy?"))
    assert [(call.node, call.images) for call in app.vision.calls] == [("follow_up", [])]
    assert (marks(state), state["vic_trace"], state["vic_check"]) == ({}, None, None)


@pytest.mark.parametrize(
    ("image", "respond", "doubt"),
    [
        (BROKEN, reads_the_bill, "unrated"),
        (IMAGE, lambda _: "I would rather not.", "unchecked"),
        (IMAGE, lambda call: "" if call.images else reads_the_bill(call), "unchecked"),
    ],
    ids=["a bad image", "no list of claims", "no look"],
)
def test_a_reply_that_could_not_be_checked_is_unsure(run, image, respond, doubt):
    app = App(RIGHT, respond=respond, review_answer="unsure")
    run(app.agent, user("What do I owe?", image))
    state = app.agent.get_state(THREAD).values
    assert marks(state) == {"unsure": True, "doubts": [doubt]}
    assert state["vic_check"]["warnings"]
    assert [stop["question"] for stop in app.stops] == ["What do I owe?"]


def test_after_a_failure_a_new_reply_never_gets_the_old_ones_verdict(run):
    def respond(call):
        if len(app.vision.calls) == 2:
            raise ConnectionError
        return reads_the_bill(call)

    app = App(RIGHT, WRONG, WRONG, respond=respond)
    with pytest.raises(ConnectionError):
        run(app.agent, bill())
    state = run(app.agent, None)
    assert (state["messages"][-1].text, marks(state)["unsure"]) == (WRONG, True)


def test_an_agent_with_a_response_format_is_refused(run):
    schema = {"title": "Bill", "type": "object", "properties": {"total": {"type": "number"}}}
    middleware = [CheckMiddleware(create_vic_graph(FakeVisionModel()))]
    agent = create_agent(AgentModel(), middleware=middleware, response_format=schema)
    with pytest.raises(VicInputError, match="response_format"):
        run(agent, bill())


def test_the_reply_of_a_run_that_is_resumed_after_a_failed_check_is_checked():
    failures = [RuntimeError("429")]

    def fails_once(call):
        if call.node == "look_blind" and failures:
            raise failures.pop()
        return reads_the_bill(call)

    agent = App(VAGUE, RIGHT, respond=fails_once).agent
    with pytest.raises(RuntimeError, match="429"):
        agent.invoke({"messages": [("user", ["What do I owe?", IMAGE])]}, THREAD)
    assert marks(agent.invoke(None, THREAD)) == {"unsure": False, "doubts": []}
