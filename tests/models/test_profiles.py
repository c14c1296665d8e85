import pytest
from langchain_openai import ChatOpenAI

from vic_graph.models import EMBEDDED_MODEL, handle_for

pytestmark = pytest.mark.usefixtures("provider")


@pytest.mark.parametrize(
    ("name", "fields", "logprobs"),
    [
        ("gpt-4o", {}, True),
        ("gpt-5.4-mini", {}, True),
        ("Qwen/Qwen3-VL-8B", {}, True),
        ("gpt-5.5", {"reasoning_effort": "none"}, True),
        ("gpt-5.5", {}, False),
        ("gpt-5-mini", {}, False),
        ("o4-mini", {}, False),
        ("gpt-5.4-mini", {"reasoning_effort": "low"}, False),
        ("gpt-5.4-mini", {"use_responses_api": True}, False),
        ("google/gemini-3.8-flash", {}, False),
        ("anthropic/claude-sonnet-4.5", {}, False),
    ],
)
def test_log_probabilities_are_asked_for_where_they_may_come(name, fields, logprobs):
    assert handle_for(ChatOpenAI(model=name, **fields)).gives_logprobs is logprobs


@pytest.mark.parametrize(
    ("name", "area"),
    [
        ("openai:gpt-4o", 1536 * 768),
        ("openai:gpt-5.4-mini", 2048 * 1024),
        ("openai:gpt-5.2", 2048 * 1024),
        ("openai:gpt-4.1-mini", 2048 * 1024),
        ("openai:gpt-5-mini", 1728 * 864),
        ("openai:gpt-5.6", 4000 * 2000),
        ("google_genai:gemini-3.8-flash", 1120 * 32 * 32),
        ("openai:unheard-of", 1024 * 1024),
        ("openai:smolvlm-500m.gguf", 256 * 256),
        (EMBEDDED_MODEL, 256 * 256),
        (f"{EMBEDDED_MODEL}?tiles=10", 256 * 256 * 10),
    ],
)
def test_a_model_sees_all_of_a_small_image_and_part_of_a_large_one(name, area):
    sees = handle_for(name).profile.sees
    assert (sees(200, 100), sees(4000, 2000)) == (20_000, pytest.approx(area))


def test_only_the_embedded_model_is_asked_for_no_json():
    embedded, served = (handle_for(n).profile for n in (EMBEDDED_MODEL, "openai:SmolVLM-500M"))
    assert (embedded.embedded, embedded.writes_json, embedded.takes_schema) == (True, False, False)
    assert (served.embedded, served.writes_json, served.takes_schema) == (False, True, True)
    for profile in (embedded, served):
        assert (profile.prompt_style, profile.view_size.short_side, profile.boxes) == (
            "small",
            512,
            None,
        )
