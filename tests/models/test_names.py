import sys

import pytest
from langchain_openai import AzureChatOpenAI

from vic_graph import VicInputError, create_vic_graph
from vic_graph.models import (
    EMBEDDED_MODEL,
    aliases_from_environment,
    handle_for,
    load_models,
    resolve_model,
)


@pytest.mark.parametrize(
    ("environment", "names"),
    [
        ({}, [EMBEDDED_MODEL] * 2),
        ({"GEMINI_API_KEY": "k"}, ["google_genai:gemini-3.8-flash"] * 2),
        ({"GOOGLE_API_KEY": "k", "OPENAI_API_KEY": "k"}, ["openai:gpt-5.4-mini"] * 2),
        ({"OPENAI_API_KEY": "k", "VIC_MODEL": "local:a/b?tiles=5"}, ["local:a/b?tiles=5"] * 2),
        ({"VIC_PLANNER": "gemini-x", "GOOGLE_API_KEY": "k", "VIC_MODEL": "local:a"},
         ["local:a", "google_genai:gemini-x"]),
        ({"VIC_MODEL": " openai: a\r", "OPENAI_API_KEY": "k"}, ["openai:a"] * 2),
        ({"VIC_MODEL": "openai:qwen:7b", "OPENAI_BASE_URL": "http://127.0.0.1:1/v1"},
         ["openai:qwen:7b"] * 2),
    ],
)  # fmt: skip
def test_the_default_follows_the_environment(monkeypatch, environment, names):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    models = load_models()
    assert [models.model.name, models.planner.name] == names


@pytest.mark.usefixtures("provider")
def test_providers_get_a_timeout():
    assert resolve_model("openai:a").request_timeout == 120
    assert resolve_model("google_genai:a").timeout == 120


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("anthropic:a", {"timeout": 1.5}),
        ("claude-a", {"timeout": 1.5}),
        ("azure_openai:a", {"timeout": 1.5}),
        ("ollama:a", {"client_kwargs": {"timeout": 1.5}}),
        ("bedrock_converse:a", {"timeout": 2}),
        ("cohere:a", {"timeout_seconds": 1.5}),
    ],
)
def test_each_provider_gets_the_timeout_in_its_own_way(monkeypatch, name, option):
    monkeypatch.setenv("VIC_TIMEOUT", "1.5")
    monkeypatch.setattr("langchain.chat_models.init_chat_model", lambda _, **options: options)
    assert resolve_model(name).items() >= option.items()


def test_two_azure_deployments_have_two_names(provider, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", provider.url)
    monkeypatch.setenv("OPENAI_API_VERSION", "2025-01-01")
    models = [AzureChatOpenAI(azure_deployment=name, model="gpt-4o") for name in "ab"]
    names = [handle_for(model).name for model in [*models, "azure_openai:c"]]
    assert names == ["azure_openai:a", "azure_openai:b", "azure_openai:c"]


def test_with_no_key_and_no_extra_the_keys_are_offered_first(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(VicInputError, match=r"OPENAI_API_KEY or GOOGLE_API_KEY.*\[local\]"):
        create_vic_graph()


def test_the_default_and_the_planner_may_be_aliases():
    models = load_models("b", "a", {"a": "local:x/a", "b": "local:x/b"})
    assert (models.model.name, models.planner.name) == ("local:x/b", "local:x/a")
    assert models.choose(None) is models.choose("b")
    with pytest.raises(VicInputError, match="Choose from: a, b"):
        models.choose("local:x/a")
    with pytest.raises(VicInputError, match="alias: a, b"):
        load_models("c", None, models.aliases)


def test_with_no_key_the_first_alias_is_the_default(monkeypatch):
    monkeypatch.setenv("VIC_MODELS", " fast = local:x/a?tiles=5, strong=local:x/b,")
    models = load_models(None, None, aliases_from_environment())
    assert list(models.aliases) == ["fast", "strong"]
    assert models.model is models.planner
    assert (models.model.name, models.has_planner) == ("local:x/a?tiles=5", False)


@pytest.mark.parametrize(
    "value",
    ["openai:a", "a=", "=b", "local:a?tiles=5", "a=x:1,a=x:2", "a=x:1;b=x:2", "a=x:1 b=x:2"],
)
def test_unreadable_aliases_are_named(monkeypatch, value):
    monkeypatch.setenv("VIC_MODELS", value)
    with pytest.raises(VicInputError, match="VIC_MODELS"):
        aliases_from_environment()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("openai:gpt-test", "Set OPENAI_API_KEY"),
        ("gemini-test", "Set GOOGLE_API_KEY"),
        ("nonsense", "Unknown model"),
        ("opneai:gpt-test", "Unknown model"),
        ("", "Unknown model"),
        ("openai:", "no name"),
        ("local:a/b?tiles=4", "1, 5, 10 or 17"),
        ("cohere:command", "langchain-cohere"),
        (print, "chat model"),
    ],
)
def test_an_unusable_model_gets_one_line(name, message):
    with pytest.raises(VicInputError, match=message) as caught:
        resolve_model(name)
    assert "\n" not in str(caught.value)


def test_without_the_extra_the_error_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(
        VicInputError, match=r'pip install "cachetools.*" "transformers[^"]*" \(or, in a'
    ):
        resolve_model(EMBEDDED_MODEL)
