"""The real `langgraph dev`, driven as Studio drives it."""

import jsonschema
import pytest
from langchain.agents.middleware.human_in_the_loop import HITLRequest
from langchain_core.messages import HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.pregel.remote import RemoteGraph
from langgraph_sdk import get_sync_client
from pydantic import TypeAdapter

from examples.pictures import ticket
from tests.images.pictures import flag, noise, saved
from tests.support.dev_server import dev_server
from tests.support.pictures import page
from tests.support.provider import Provider
from vic_graph import VicSettings, load_image

pytestmark = pytest.mark.slow

IMAGE = load_image(noise(32))
INPUT = {"question": "Is the left one larger?", "images": [IMAGE]}
# What Studio's chat tab sends.
UPLOAD = {"type": "image", "mimeType": "image/png", "data": IMAGE["base64"]}
CHAT = {"messages": [{"role": "user", "content": [{"type": "text", "text": "Larger?"}, UPLOAD]}]}
FRESH = {"reuse_plans": False}
NODES = {
    *("prepare", "read", "route", "plan", "review", "recall", "extract", "extract_step"),
    *("reflect_answer", "cot", "direct", "reconcile", "check_premises", "check", "closer"),
    *("review_answer", "finish"),
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Provider() as provider:
        env = provider.env | {"VIC_MODELS": "fast=openai:a,strong=openai:b"}
        with dev_server(tmp_path_factory.mktemp("dev"), env) as server:
            yield server, provider


@pytest.fixture
def requests(served):
    served[1].requests.clear()
    return served[1].requests


@pytest.fixture
def client(served):
    server, provider = served
    with get_sync_client(url=server.url, api_key=None) as client:
        yield client
    assert "BlockingError" not in server.log
    assert "blocking call" not in server.log.lower()
    assert provider.env["OPENAI_API_KEY"] not in server.log


@pytest.fixture
def thread(client):
    return client.threads.create()["thread_id"]


def test_it_starts_with_no_key_and_draws_every_branch(tmp_path):
    with dev_server(tmp_path, {}) as server, get_sync_client(url=server.url) as client:
        drawing = client.assistants.get_graph("vic")
    assert {node["id"] for node in drawing["nodes"]} == {"__start__", *NODES, "__end__"}
    edges = {(edge["source"], edge["target"]) for edge in drawing["edges"]}
    assert {source for source, _ in edges} == {"__start__", *NODES}
    assert {target for _, target in edges} == {*NODES, "__end__"}
    assert {("extract_step", "extract_step"), ("route", "plan"), ("closer", "check")} <= edges


def test_the_schemas_put_each_setting_beside_its_node(client):
    (assistant,) = client.assistants.search(graph_id="vic")
    schemas = client.assistants.get_schemas(assistant["assistant_id"])
    inputs = schemas["input_schema"]["properties"]
    own_work = {"chain", "findings", "given_answer"}
    assert set(inputs) == {"messages", "question", "images", "image_numbers", *own_work}
    assert all(field["description"] for field in inputs.values())
    outputs = {"messages", "answer", "structured_response", "trace"}
    assert set(schemas["output_schema"]["properties"]) == outputs
    assert "steps" in schemas["state_schema"]["properties"]
    settings = schemas["context_schema"]["properties"]
    assert set(settings) == set(VicSettings.model_fields)
    for name, field in settings.items():
        assert set() < set(field["langgraph_nodes"]) <= NODES
        assert (field.get("langgraph_type") == "prompt") == name.endswith("_prompt")


def test_a_run_with_an_image_and_a_follow_up(client, thread, requests):
    output = client.runs.wait(thread, "vic", input=INPUT, context=FRESH)
    assert (output["answer"], output["trace"]["route"]) == ("Yes.", "vic")
    assert [request.images for request in requests] == [[], [IMAGE["base64"]], [IMAGE["base64"]]]

    output = client.runs.wait(thread, "vic", input={"messages": [("user", "And the right?")]})
    assert [message["type"] for message in output["messages"]] == ["human", "ai"] * 2
    assert requests[-1].images == [IMAGE["base64"]]


@pytest.mark.parametrize(
    "context",
    [
        {"strategy": "auto", "extraction": "multi"},
        {"strategy": "mutual", "extraction": "parallel"},
        {"strategy": "direct"},
    ],
)
def test_every_branch_runs_without_blocking_the_server(client, context):
    inputs = {**INPUT, "images": [load_image(saved(flag(), "TIFF"))]}
    output = client.runs.wait(None, "vic", input=inputs, context=context)
    assert output["trace"]["route"] == context["strategy"].replace("auto", "vic")


def test_adaptive_looks_closer_with_the_model_that_a_run_chooses(client, requests):
    models = {"model": "fast", "doubt_model": "strong"}
    context = {"strategy": "adaptive", "confidence": "tokens", **models}
    inputs = {**INPUT, "images": [load_image(page())]}
    trace = client.runs.wait(None, "vic", input=inputs, context=context)["trace"]
    made = [(call["node"], call["model"]) for call in trace["calls"]]
    assert made == [("glance", "openai:a"), ("closer", "openai:b")]
    assert len(requests[-1].images) == 1 + len(trace["regions"]) > 2


def test_an_unknown_alias_is_an_error(client, requests):
    context = {"model": "openai:other"}
    output = client.runs.wait(None, "vic", input=INPUT, context=context, raise_error=False)
    assert "Choose from: fast, strong" in output["__error__"]["message"]
    assert not requests


def test_a_runs_schema_gives_an_object(served, client, monkeypatch):
    monkeypatch.setattr(served[1], "respond", lambda _: '{"day": "2026-03-19"}')
    schema = {"properties": {"day": {"type": "string", "format": "date"}}, "required": ["day"]}
    context = {"strategy": "direct", "response_schema": schema}
    output = client.runs.wait(None, "vic", input={"images": [IMAGE]}, context=context)
    assert output["structured_response"] == {"day": "2026-03-19"}


def test_a_fork_with_the_findings_typed_as_one_string(client, thread, requests):
    client.runs.wait(thread, "vic", input=INPUT)
    (seen,) = [s for s in client.threads.get_history(thread) if s["next"] == ["reflect_answer"]]
    edit = {"rationales": "1. There are three.\n2. They are equal."}
    fork = client.threads.update_state(thread, edit, checkpoint=seen["checkpoint"])
    requests.clear()

    client.runs.wait(thread, "vic", checkpoint=fork["checkpoint"])
    (answer,) = requests
    assert "2. Compare them.\nThey are equal." in answer.text


def test_an_assistants_edited_prompt_is_used(client, requests):
    context = {"strategy": "cot", "cot_prompt": "Think like a {surveyor}."}
    assistant = client.assistants.create("vic", context=context)["assistant_id"]
    try:
        client.runs.wait(None, assistant, input=INPUT)
    finally:
        client.assistants.delete(assistant)
    (request,) = requests
    assert "Think like a {surveyor}." in request.text


def test_a_stream_has_progress_and_the_answer_once(client, thread):
    modes = ["messages-tuple", "custom"]
    parts = list(client.runs.stream(thread, "vic", input=CHAT, stream_mode=modes))
    assert "".join(part.data[0]["content"] for part in parts if part.event == "messages") == "Yes."
    progress = [part.data["vic"] for part in parts if part.event == "custom"]
    assert progress == ["plan", "finding", "finding"]
    messages = client.threads.get_state(thread)["values"]["messages"]
    assert [message["type"] for message in messages] == ["human", "ai"]


def test_interrupt_and_resume_with_an_edited_plan(client, thread, requests):
    context = {**FRESH, "review_plan": True, "extraction": "multi"}
    (stop,) = client.runs.wait(thread, "vic", input=INPUT, context=context)["__interrupt__"]
    assert stop["value"]["chain"] == ["Find the objects.", "Compare them.", "Answer in one word."]

    output = client.runs.wait(thread, "vic", command={"resume": ["Measure both.", "Say which."]})
    assert output["trace"]["steps"] == ["Measure both."]
    nodes = [call["node"] for call in output["trace"]["calls"]]
    assert nodes == ["plan", "extract_step", "reflect_answer"]
    assert [len(request.images) for request in requests] == [0, 1, 1]


def test_a_misreading_goes_to_a_person(served, client, thread, requests, monkeypatch):
    monkeypatch.setattr(served[1], "respond", lambda _: '{"total": 47.35}')
    schema = {"properties": {"total": {"type": "number"}}, "required": ["total"]}
    checks = {"evidence": True, "review_answer": "unsure"}
    context = {"strategy": "direct", "response_schema": schema, **checks}
    inputs = {"images": [load_image(ticket("HARBOUR BOOKS", "19 March 2026", "47.85"))]}
    (stop,) = client.runs.wait(thread, "vic", input=inputs, context=context)["__interrupt__"]
    (leaf,) = stop["value"]["unsure"]
    assert (leaf["path"], leaf["value"], leaf["doubts"]) == ("total", 47.35, ["not_printed"])
    requests.clear()

    (stop,) = client.runs.wait(thread, "vic", command={"resume": {"total": "?"}})["__interrupt__"]
    assert "total" in stop["value"]["error"]
    output = client.runs.wait(thread, "vic", command={"resume": {"total": 47.85}})
    assert (output["structured_response"], requests) == ({"total": 47.85}, [])


def test_the_chat_ui_can_edit_a_plan_and_then_an_answer_or_reject_it(client, thread):
    def decide(decision):
        return client.runs.wait(thread, "vic", command={"resume": {"decisions": [decision]}})

    def edit(output, **args):
        (stop,) = output["__interrupt__"]
        (action,) = TypeAdapter(HITLRequest).validate_python(stop["value"])["action_requests"]
        decision = {"type": "edit", "edited_action": {"name": action["name"], "args": args}}
        jsonschema.validate({"decisions": [decision]}, stop["response_schema"])
        return decide(decision)

    context = {"review_plan": True, "review_answer": "always"}
    output = client.runs.wait(thread, "vic", input=CHAT, context=context)
    output = edit(edit(output, steps='["Measure both."]'), answer="No.")
    assert (output["trace"]["steps"], output["answer"]) == (["Measure both."], "No.")

    client.runs.wait(thread, "vic", input=CHAT, context=context)
    decide({"type": "approve"})
    output = decide({"type": "reject", "message": "Too blurred."})
    assert output["messages"][-1]["content"] == "A person rejected the answer. Too blurred."


@pytest.mark.parametrize("inputs", [INPUT, CHAT], ids=["form", "chat"])
def test_a_fork_from_a_checkpoint_with_an_edited_plan(client, thread, requests, inputs):
    client.runs.wait(thread, "vic", input=inputs)
    (planned,) = [s for s in client.threads.get_history(thread) if s["next"] == ["extract"]]
    edit = {"steps": ["Measure both."]}
    fork = client.threads.update_state(thread, edit, checkpoint=planned["checkpoint"])
    requests.clear()

    output = client.runs.wait(thread, "vic", checkpoint=fork["checkpoint"])
    extract, _ = requests
    assert ("Measure both." in extract.text, extract.images) == (True, [IMAGE["base64"]])
    assert output["trace"]["steps"] == ["Measure both."]
    assert [message["type"] for message in output["messages"]] == ["human", "ai"]


def test_a_given_answer_stops_with_its_false_claim(served, client, thread, monkeypatch):
    replies = [
        '{"verdicts": ["contradicted"]}',
        '{"findings": ["Grey noise."]}',
        '{"claims": [{"text": "There is a cat.", "step": "Name what is shown."}]}',
    ]
    monkeypatch.setattr(served[1], "respond", lambda _: replies.pop())
    inputs, context = {"images": [IMAGE], "given_answer": "A cat."}, {"review_answer": "unsure"}
    (stop,) = client.runs.wait(thread, "vic", input=inputs, context=context)["__interrupt__"]
    (action,) = stop["value"]["action_requests"]
    assert "`There is a cat.`: contradicted. Found: `Grey noise.`" in action["description"]


def test_a_remote_graph_alone_and_as_a_node(client):
    remote = RemoteGraph("vic", sync_client=client)
    assert remote.invoke(INPUT, context={"strategy": "cot"})["trace"]["route"] == "cot"

    parent = StateGraph(MessagesState).add_node("vic", remote).add_edge(START, "vic").compile()
    output = parent.invoke({"messages": [HumanMessage(CHAT["messages"][0]["content"])]})
    assert [message.text for message in output["messages"]] == ["Larger?", "Yes."]


def test_a_caller_cannot_make_the_server_read_a_file(client, requests, tmp_path):
    (tmp_path / "mine.png").write_bytes(saved(flag()))
    inputs = {**INPUT, "images": [str(tmp_path / "mine.png")]}
    output = client.runs.wait(None, "vic", input=inputs, raise_error=False)
    assert "a path in the input is not opened" in output["__error__"]["message"]
    assert not requests
