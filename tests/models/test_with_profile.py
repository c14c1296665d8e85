"""What a user states of a model decides how it is asked."""

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_openai import ChatOpenAI

from tests.support.provider import Reply
from vic_graph import VicInputError, ask, with_profile
from vic_graph.models import handle_for
from vic_graph.testing import FakeVisionModel

pytestmark = pytest.mark.usefixtures("provider")

SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
WRAPPERS = {
    "none": lambda model: model,
    "retry": lambda model: model.with_retry(),
    "fallbacks": lambda model: model.with_fallbacks([FakeVisionModel()]),
    "bind": lambda model: model.bind(seed=1).with_config(tags=["mine"]),
    "function": lambda model: RunnableLambda(lambda messages: model.invoke(messages)),
    "sequence": lambda model: RunnableLambda(lambda messages: messages) | model,
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_it_holds_inside_and_outside_wrappers(wrap):
    plain = ChatOpenAI(model="a")
    for model in (wrap(with_profile(plain, max_side=100)), with_profile(wrap(plain), max_side=100)):
        assert handle_for(model).profile.sees(400, 200) == 100 * 50
        assert model.invoke("Red?").text
    assert handle_for(plain).profile.sees(400, 200) == 400 * 200


@pytest.mark.parametrize(
    "make",
    [
        lambda: init_chat_model("a", model_provider="openai", configurable_fields=["model"]),
        lambda: ChatOpenAI(model="a").configurable_fields(model_name=ConfigurableField("model")),
    ],
)
def test_it_holds_for_whichever_model_a_config_chooses(make):
    handle = handle_for(with_profile(make(), logprobs=False))
    chosen = handle.for_config({"configurable": {"model": "b"}})
    assert (chosen.name, chosen.gives_logprobs) == ("openai:b", False)


@pytest.mark.parametrize("wrap", [WRAPPERS["none"], WRAPPERS["function"]])
def test_a_later_statement_adds_to_an_earlier_one_and_the_name_gives_the_rest(wrap):
    first = with_profile(wrap(ChatOpenAI(model="gpt-5.4")), max_pixels=10_000, writes_json=False)
    profile = handle_for(with_profile(first, writes_json=True)).profile
    assert (profile.sees(400, 400), profile.writes_json, profile.boxes.scale) == (10_000, True, 999)


def test_a_model_with_another_profile_is_another_model_to_a_run_folder():
    stated = with_profile("openai:a", logprobs=False)
    assert handle_for(stated).fingerprint != handle_for("openai:a").fingerprint


def test_what_it_lacks_is_not_sent(provider, image):
    provider.respond = lambda _: Reply('{"total": 1}', logprobs=0.0)
    model = with_profile("openai:a", logprobs=False, structured_output=False)
    result = ask("Total?", image, model=model, response_format=SCHEMA, strategy="adaptive")
    assert result.calls[0]["model"] == "openai:a"
    for request in provider.requests:
        assert (request.wants_logprobs, request.schema) == (False, None)
        assert '"properties"' in request.text
        assert "vic_profile" not in str(request.body)


def test_a_model_that_writes_no_json_is_asked_field_by_field(provider, image):
    provider.respond = lambda request: "No." if "JSON" in request.text else "12.5"
    model = with_profile("openai:a", writes_json=False)
    result = ask(None, image, model=model, response_format=SCHEMA, strategy="direct")
    assert result.structured_response == {"total": 12.5}


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"max_side": "1024"}, "max_side must be a whole number"),
        ({"max_pixels": 2}, "1024 or more"),
        ({"boxes": "xywh"}, "'xyxy_1000', 'yxyx_1000', 'xyxy_pixels' or False"),
        ({"boxes": True}, "boxes must be"),
        ({"logprobs": "no"}, "True or False"),
        ({"structured_output": True}, "False or left out"),
    ],
)
def test_a_bad_value_is_named(stated, message):
    with pytest.raises(VicInputError, match=message):
        with_profile("openai:a", **stated)


@pytest.mark.parametrize(
    ("name", "writes_json"),
    [
        ("Qwen/Qwen2.5-VL-3B-Instruct", True),
        ("OpenGVLab/InternVL3-1B-hf", True),
        ("llava-hf/llava-1.5-7b-hf", True),
        ("HuggingFaceTB/SmolVLM2-2.2B-Instruct", False),
        ("llava-hf/llava-onevision-0.5b", False),
        ("my-folder", False),
    ],
)
def test_a_capable_local_model_is_asked_for_json(name, writes_json):
    pytest.importorskip("cachetools")
    assert handle_for(f"local:{name}").profile.writes_json is writes_json
