"""Ollama, through its own SDK, against a loopback server."""

import asyncio

import pytest

from tests.support.pictures import page, picture
from tests.support.provider import Reply
from vic_graph import VicModelError, ask, create_vic_graph

ChatOllama = pytest.importorskip("langchain_ollama").ChatOllama

pytestmark = pytest.mark.usefixtures("provider")


def test_a_small_models_token_limit_joins_its_own_options(provider, image):
    provider.respond = lambda _: Reply("It is", finish="length")
    result = ask("Red?", image, model=ChatOllama(model="tiny:500m", top_k=3), strategy="direct")
    assert provider.requests[0].body["options"].keys() == {"top_k", "num_predict"}
    assert result.warnings == ["The direct reply was cut off at the token limit."]


def test_it_gets_the_schema_and_gives_log_probabilities(run_graph, provider, asked):
    provider.respond = lambda _: Reply('{"total": 12.5}', logprobs=0.0)
    schema = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
    graph = create_vic_graph("ollama:qwen3-vl:8b", response_format=schema)
    output = run_graph(graph, asked, strategy="adaptive")
    assert (output["structured_response"], output["trace"]["confidence"]) == ({"total": 12.5}, 1)
    assert [request.schema["required"] for request in provider.requests] == [["total"]]


def test_a_hang_times_out(provider, image, monkeypatch):
    monkeypatch.setenv("VIC_TIMEOUT", "0.2")
    provider.respond = lambda _: Reply(hang=True)
    with pytest.raises(Exception, match="timed out"):
        ask("Red?", image, model="ollama:a", strategy="direct")


def test_a_graph_serves_several_event_loops(provider, asked):
    provider.keep_alive = True
    graph = create_vic_graph("ollama:a")
    for _ in range(2):
        assert asyncio.run(graph.ainvoke(asked))["answer"] == "Yes."


def test_a_request_beyond_its_context_is_an_error_that_names_the_cause(provider):
    provider.ollama_context = 4096
    with pytest.raises(VicModelError, match=r"does not fit the context of a\..*num_ctx"):
        ask("Red?", page((3200, 3200)), model="ollama:a", strategy="adaptive")
    assert len(provider.requests) == 1


def test_each_image_has_a_message_with_its_own_caption(provider):
    provider.ollama_context = 4096
    ask("Alike?", picture("red"), picture("blue"), model="ollama:a", strategy="direct")
    first, second, last = provider.requests[0].body["messages"]
    assert [m["content"].split(":")[0] for m in (first, second)] == ["Image 1", "Image 2"]
    assert [len(m.get("images", ())) for m in (first, second, last)] == [1, 1, 0]
    assert "Alike?" in last["content"]


@pytest.mark.parametrize("model", ["ollama:a", "openai:a"])
def test_images_that_it_drops_are_an_error(run_graph, provider, model):
    provider.ollama_context = 4096
    asked = {"question": "Red?", "images": [page(), page((3200, 2400))]}
    with pytest.raises(VicModelError, match="dropped images that did not fit its context"):
        run_graph(create_vic_graph(model), asked, strategy="direct")


def test_v1_is_checked_once_for_a_size_of_request(run_graph, provider, asked):
    provider.ollama_context = 4096
    for _ in range(3):
        assert run_graph(create_vic_graph("openai:a"), asked, strategy="direct")["answer"] == "Yes."
    assert [len(request.images) for request in provider.requests] == [1, 0, 1, 1]
    assert provider.requests[1].body["max_tokens"] == 1


def test_a_repair_that_pushes_the_image_out_is_an_error(provider):
    provider.ollama_context = 4096
    provider.respond = lambda _: "No JSON. " * 600
    schema = {"type": "object", "properties": {"total": {"type": "number"}}}
    with pytest.raises(VicModelError, match="dropped images"):
        ask(None, page(), model="ollama:a", strategy="direct", response_format=schema)
