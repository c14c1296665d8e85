import sys

import pytest

from vic_graph import VicInputError
from vic_graph.models import EMBEDDED_MODEL, model_name, resolve_model, resolve_models


@pytest.mark.parametrize(
    ("environment", "names"),
    [
        ({}, [EMBEDDED_MODEL] * 2),
        ({"GEMINI_API_KEY": "k"}, ["google_genai:gemini-3.8-flash"] * 2),
        ({"GOOGLE_API_KEY": "k", "OPENAI_API_KEY": "k"}, ["openai:gpt-5.4-mini"] * 2),
        ({"OPENAI_API_KEY": "k", "VIC_MODEL": "local:a/b?tiles=5"}, ["local:a/b?tiles=5"] * 2),
        ({"VIC_PLANNER": "gemini-x", "GOOGLE_API_KEY": "k", "VIC_MODEL": "local:a"},
         ["local:a", "google_genai:gemini-x"]),
        ({"VIC_MODEL": "openai:qwen:7b", "OPENAI_BASE_URL": "http://127.0.0.1:1/v1"},
         ["openai:qwen:7b"] * 2),
    ],
)  # fmt: skip
def test_the_default_follows_the_environment(monkeypatch, environment, names):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert [model_name(model) for model in resolve_models(None, None)] == names


@pytest.mark.usefixtures("provider")
def test_providers_get_a_timeout():
    assert resolve_model("openai:a").request_timeout == 120
    assert resolve_model("google_genai:a").timeout == 120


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
    with pytest.raises(VicInputError, match=r"pip install '\.\[local\]'"):
        resolve_model(EMBEDDED_MODEL)
