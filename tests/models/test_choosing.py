"""Which model gets a call: wrappers, configurable models and aliases, through the graph."""

import asyncio
import json

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from PIL import Image

from tests.support.provider import Reply, usual_reply
from vic_graph import VicInputError, ask, create_vic_graph
from vic_graph.cli import main
from vic_graph.evaluation import evaluate

WRAPPERS = {
    "with_fallbacks": lambda model: ChatOpenAI(model="down").with_fallbacks([model]),
    "with_retry": lambda model: model.with_retry(),
    "bind": lambda model: model.bind(seed=1),
    "with_config": lambda model: model.with_config(tags=["mine"]),
    "sequence": lambda model: RunnableLambda(list) | model,
    "function": lambda model: RunnableLambda(lambda messages: model.invoke(messages)),
    "all": lambda model: (
        ChatOpenAI(model="down")
        .with_fallbacks([model.bind(seed=1).with_retry()])
        .with_config(tags=["mine"])
    ),
}
CONFIGURABLE = {
    "no default": lambda: init_chat_model(model_provider="openai"),
    "any field": lambda: init_chat_model("a", model_provider="openai", configurable_fields="any"),
    "field": lambda: ChatOpenAI(model="a").configurable_fields(
        model_name=ConfigurableField("model")
    ),
    "alternatives": lambda: ChatOpenAI(model="a").configurable_alternatives(
        ConfigurableField("model"), b=ChatOpenAI(model="b"), c=ChatOpenAI(model="c")
    ),
}
ALIASES = {"fast": "openai:a", "strong": "google_genai:b"}


def answerers(trace):
    return [call["model"] for call in trace["calls"]]


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_model_looks_and_plans(run_graph, provider, asked, wrap):
    provider.respond = lambda r: Reply(status=404) if r.model == "down" else usual_reply(r)
    graph = create_vic_graph(wrap(ChatOpenAI(model="a")), planner=wrap(ChatOpenAI(model="b")))
    output = run_graph(graph, asked)
    assert output["answer"] == "Yes."
    assert answerers(output["trace"]) == ["openai:b", "openai:a", "openai:a"]
    assert [r.model for r in provider.requests if r.model != "down"] == ["b", "a", "a"]


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_only_the_answer_of_a_wrapped_model_is_streamed_and_once(provider, asked, wrap):
    provider.respond = lambda r: Reply(status=404) if r.model == "down" else usual_reply(r)
    events = create_vic_graph(wrap(ChatOpenAI(model="a"))).stream(asked, stream_mode="messages")
    assert "".join(chunk.text for chunk, _ in events) == "Yes."


@pytest.mark.parametrize("wrapper", ["all", "function"])
def test_a_wrapped_model_judges(provider, tmp_path, wrapper):
    provider.respond = lambda request: Reply(status=404) if request.model == "down" else "Yes"
    rows = [{"question": "What is it?", "answer": "a red square", "image": str(tmp_path / "a.png")}]
    Image.new("RGB", (32, 32), "red").save(rows[0]["image"])
    judge = WRAPPERS[wrapper](ChatOpenAI(model="b"))
    found = evaluate(
        "custom",
        rows,
        tmp_path / "run",
        methods=["direct"],
        model="fast",
        models=ALIASES,
        judge=judge,
    )
    assert (found["direct"]["accuracy"], provider.requests[-1].model) == (1, "b")


@pytest.mark.parametrize("role", ["model", "planner"])
@pytest.mark.parametrize("build", CONFIGURABLE.values(), ids=CONFIGURABLE)
def test_a_configurable_model_follows_the_run_and_keeps_its_own_plans(provider, asked, build, role):
    graph = create_vic_graph(**{"model": "openai:z", role: build()}, checkpointer=InMemorySaver())
    for thread, name in enumerate("bcb"):
        provider.requests.clear()
        config = {"configurable": {"model": name, "thread_id": thread}}
        trace = graph.invoke(asked, config)["trace"]
        expected = [name] * (thread < 2) + [name if role == "model" else "z"] * 2
        assert [request.model for request in provider.requests] == expected
        assert answerers(trace) == [f"openai:{each}" for each in expected]
        assert provider.requests[0].body.keys() <= {
            "model",
            "messages",
            "stream",
            "response_format",
        }


@pytest.mark.parametrize("name", ALIASES.values())
def test_a_graph_serves_several_event_loops(provider, asked, name):
    provider.keep_alive = True
    graph = create_vic_graph(name)
    for _ in range(3):
        output = asyncio.run(graph.ainvoke(asked, context={"strategy": "direct"}))
        assert output["answer"] == "Yes."
    assert len(provider.requests) == 3


def test_a_run_chooses_by_alias_who_plans_and_looks(provider, asked):
    graph = create_vic_graph("fast", models=ALIASES)
    for context in ({}, {"model": "strong"}):
        graph.invoke(asked, context=context)
    assert [request.model for request in provider.requests] == [*"aaa", *"bbb"]


def test_ask_takes_aliases(provider, image):
    trace = vars(ask("Red?", image, model="strong", planner="fast", models=ALIASES))
    assert answerers(trace) == ["openai:a", "google_genai:b", "google_genai:b"]


@pytest.mark.parametrize("setting", ["model", "doubt_model"])
@pytest.mark.parametrize(("models", "offer"), [(ALIASES, "fast, strong"), (None, "none")])
def test_a_run_can_name_nothing_but_an_alias(provider, asked, setting, models, offer):
    graph = create_vic_graph("openai:a", models=models)
    with pytest.raises(VicInputError, match=f"alias 'openai:other'.*{offer}"):
        graph.invoke(asked, context={setting: "openai:other"})
    assert not provider.requests


@pytest.fixture
def vic_ask(provider, tmp_path, monkeypatch):
    monkeypatch.setenv("VIC_MODELS", "fast=openai:a,strong=google_genai:b")
    Image.new("RGB", (32, 32), "red").save(tmp_path / "chart.png")
    return lambda *flags: main(["ask", str(tmp_path / "chart.png"), "Red?", "--json", *flags])


def test_the_command_takes_aliases_from_the_environment(vic_ask, capsys):
    assert vic_ask("--model", "strong", "--planner", "fast") == 0
    trace = json.loads(capsys.readouterr().out)["trace"]
    assert answerers(trace) == ["openai:a", "google_genai:b", "google_genai:b"]


@pytest.mark.parametrize("flag", ["--model", "--planner", "--doubt-model"])
def test_the_command_lists_the_aliases_after_an_unknown_one(vic_ask, provider, capsys, flag):
    assert vic_ask(flag, "strnog") == 2
    assert "fast, strong" in capsys.readouterr().err
    assert not provider.requests
