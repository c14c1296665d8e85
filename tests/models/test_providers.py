"""OpenAI and Gemini, through their real SDKs, against a loopback server."""

import json

import pytest
from langchain_core.exceptions import (
    IncompleteStreamError,
    ModelAPIError,
    ModelAuthenticationError,
    ModelRateLimitError,
)
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from tests.support.provider import Reply, usual_reply
from vic_graph import VicModelError, ask, create_vic_graph
from vic_graph.evaluation.runs.prices import dollars_of, price

OPENAI, GEMINI = "openai:gpt-test", "google_genai:gemini-test"


@pytest.fixture(params=[OPENAI, GEMINI])
def model(request):
    return request.param


@pytest.fixture(params=["values", "messages"])
def run(request, provider, model, image):
    """Ask once, with the provider's reply sent whole or as a stream."""

    def run(strategy="direct"):
        asked = {"question": "Is it red?", "images": [image]}
        modes = ["values", request.param]
        events = create_vic_graph(model).stream(
            asked, context={"strategy": strategy}, stream_mode=modes
        )
        return [event for mode, event in events if mode == "values"][-1]

    return run


def test_a_reply_is_traced_with_its_tokens(run, model):
    output = run("vic")
    assert output["answer"] == "Yes."
    keys = ("model", "input_tokens", "output_tokens", "cached_tokens")
    assert [[c[k] for k in keys] for c in output["trace"]["calls"]] == [[model, 100, 7, 64]] * 3
    assert all(call["seconds"] > 0 for call in output["trace"]["calls"])
    assert "loopback-secret" not in repr(output)


async def test_a_stream_gives_the_answer_word_by_word(provider, model, image):
    provider.respond = lambda r: "It is red." if "Findings:" in r.text else usual_reply(r)
    request = {"question": "Colour?", "images": [image]}
    events = create_vic_graph(model).astream(request, stream_mode="messages")
    assert [chunk.text async for chunk, _ in events if chunk.text] == ["It ", "is ", "red."]


def test_no_temperature_is_sent(provider, model, image):
    ask("Is it red?", image, model=model, strategy="direct")
    assert "temperature" not in json.dumps(provider.requests[0].body)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        # In a stream, LangChain drops the text of OpenAI's refusal.
        (Reply(refusal="I can't help."), "refused|safety filter|gave no reply"),
        (Reply(finish="safety"), "safety filter"),
        (Reply("It is", finish="safety"), "safety filter"),
        (Reply(finish="length"), "ran out of tokens"),
        (Reply(), "gave no reply"),
    ],
)
def test_a_failure_sent_as_a_success_never_becomes_an_answer(run, provider, reply, message):
    provider.respond = lambda _: reply
    with pytest.raises(VicModelError, match=message):
        run()


def test_a_blocked_prompt_is_an_error(provider, image):
    provider.respond = lambda _: Reply(blocked_prompt=True)
    with pytest.raises(VicModelError, match="safety filter"):
        ask("Is it red?", image, model=GEMINI, strategy="direct")


def test_a_refusal_is_quoted(provider, image):
    provider.respond = lambda _: Reply(refusal="I can't help.")
    with pytest.raises(VicModelError, match=r"refused \(I can't help"):
        ask("Is it red?", image, model=OPENAI, strategy="direct")


def test_a_refusing_planner_gives_the_general_plan(run, provider):
    provider.respond = lambda request: "Red." if request.images else Reply(refusal="No.")
    output = run("vic")
    assert output["answer"] == "Red."
    assert "general plan" in output["trace"]["warnings"][0]


def test_a_cut_off_reply_is_kept_with_a_warning(run, provider):
    provider.respond = lambda _: Reply("It is", finish="length")
    assert run()["trace"]["warnings"] == ["The direct reply was cut off at the token limit."]


@pytest.mark.parametrize("run", ["messages"], indirect=True)
def test_a_stream_that_breaks_off_is_an_error(run, provider):
    provider.respond = lambda _: Reply("It is", finish=None)
    with pytest.raises(IncompleteStreamError):
        run()


@pytest.fixture
def no_back_off(monkeypatch):
    monkeypatch.setattr("tenacity.wait.wait_exponential_jitter.__call__", lambda *_: 0)
    monkeypatch.setattr(
        "openai._base_client.BaseClient._calculate_retry_timeout", lambda *a, **k: 0
    )


@pytest.mark.usefixtures("no_back_off")
@pytest.mark.parametrize(
    ("status", "error", "requests"),
    [(401, ModelAuthenticationError, 1), (429, ModelRateLimitError, 3), (500, ModelAPIError, 3)],
)
def test_errors_pass_through_after_one_layer_of_retries(run, provider, status, error, requests):
    provider.respond = lambda _: Reply(status=status)
    with pytest.raises(error):
        run("vic")
    assert len(provider.requests) == requests


@pytest.mark.usefixtures("no_back_off")
def test_a_rate_limit_is_waited_out(run, provider):
    provider.respond = lambda _: Reply(status=429) if len(provider.requests) == 1 else "Red."
    assert run()["answer"] == "Red."
    assert len(provider.requests) == 2


@pytest.mark.usefixtures("no_back_off")
def test_a_hang_times_out(run, provider, monkeypatch):
    monkeypatch.setenv("VIC_TIMEOUT", "0.2")
    provider.respond = lambda _: Reply(hang=True)
    with pytest.raises(Exception, match=r"(?i)timed out"):
        run()
    assert 1 <= len(provider.requests) <= 3


@pytest.mark.parametrize(
    ("api", "finish", "message"),
    [
        ({}, "error", "failed"),
        ({}, "guardrail_intervened", "safety filter"),
        ({"use_responses_api": True}, "incomplete", "failed"),
        ({"use_responses_api": True}, "safety", "safety filter"),
    ],
)
def test_a_failed_ending_is_an_error_however_the_graph_is_run(
    run_graph, provider, asked, api, finish, message
):
    provider.respond = lambda _: Reply("It is", finish=finish)
    with pytest.raises(VicModelError, match=message):
        run_graph(create_vic_graph(ChatOpenAI(model="a", **api)), asked, strategy="direct")


def test_markup_reaches_the_trace_and_nothing_else(run_graph, provider, asked):
    thought = "<thinking>\n1. What is the total?\n2. Ponder.\n</thinking>"
    boxed = "<|begin_of_box|>{}<|end_of_box|>"
    provider.respond = lambda request: thought + boxed.format(usual_reply(request))
    graph = create_vic_graph(OPENAI, checkpointer=InMemorySaver())
    for _ in range(2):
        output = run_graph(graph, asked, {"configurable": {"thread_id": "1"}})
        assert output["answer"] == output["messages"][-1].text == "Yes."
        assert all(call["reply"].startswith(thought) for call in output["trace"]["calls"])
    assert "Yes." in provider.requests[-1].text
    assert not any("Ponder" in r.text or "_box" in r.text for r in provider.requests)


@pytest.mark.parametrize("name", ["openai:gpt-5.6", "anthropic:claude-sonnet-4-6"])
def test_a_cache_write_costs_more_than_plain_input(run_graph, provider, asked, name):
    provider.respond = lambda _: Reply("Yes.", cache_writes=30)
    output = run_graph(create_vic_graph(name), asked, strategy="direct", confidence="agreement")
    assert output["messages"][-1].usage_metadata["input_token_details"]["cache_creation"] == 90
    call = output["trace"]["calls"][0]
    assert call["cache_write_tokens"] == 30
    surcharge = dollars_of([call]) - dollars_of([call | {"cache_write_tokens": 0}])
    assert surcharge == pytest.approx(0.25 * price(name, 30, 0))
