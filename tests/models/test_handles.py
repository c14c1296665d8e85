"""Wrapped models, and what each API is sent, through the real SDKs on a loopback server."""

import asyncio
import json
import subprocess
import sys

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.exceptions import ModelInvalidRequestError
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.runnables import ConfigurableField, RunnableLambda
from langchain_openai import ChatOpenAI

from tests.support.provider import Reply
from vic_graph import VicInputError, VicModelError
from vic_graph.models import CallOptions, handle_for, resolve_model
from vic_graph.models.redaction import redacted, secrets_of
from vic_graph.testing import FakeVisionModel

ASKED = [HumanMessage("Is it red?")]
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
NO_LOGPROBS = Reply(status=400, error="Unsupported parameter: 'logprobs'.")
APIS = {
    "chat": lambda: resolve_model("openai:any-name"),
    "responses": lambda: ChatOpenAI(model="gpt-test", use_responses_api=True),
    "gemini": lambda: resolve_model("google_genai:gemini-3-test"),
}


@pytest.fixture(params=["whole", "streamed async"])
def call(request, provider):
    def call(model, messages=ASKED, **options):
        handle, options = handle_for(model), CallOptions("direct", **options)
        if request.param == "whole":
            return handle.call(messages, {}, options)

        async def node(_, config):
            return await handle.acall(messages, config, options)

        async def streamed():
            events = [event async for event in RunnableLambda(node).astream_events(None)]
            assert any(event["event"] == "on_chat_model_stream" for event in events)
            return events[-1]["data"]["output"]

        return asyncio.run(streamed())

    return call


def call_whole(model, config=None, **options):
    return handle_for(model).call(ASKED, config or {}, CallOptions("direct", **options))


def test_options_suit_whichever_model_answers(call, provider):
    provider.respond = lambda r: Reply(status=401) if r.model == "a" else "{}"
    model = resolve_model("openai:a").with_fallbacks([resolve_model("google_genai:b").with_retry()])
    reply = call(model.with_config(tags=["mine"]), max_tokens=9, logprobs=True, schema=SCHEMA)
    assert (reply.call["model"], reply.text) == ("google_genai:b", "{}")
    first, second = provider.requests
    assert (first.wants_logprobs, first.body["max_tokens"]) == (True, 9)
    assert first.schema["properties"] == second.schema["properties"] == SCHEMA["properties"]
    assert "logprobs" not in json.dumps(second.body).lower()


def test_bound_arguments_are_kept(provider):
    model = ChatOpenAI(model="a", extra_body={"top_k": 3}).bind(seed=1, max_tokens=50, model="b")
    reply = call_whole(model.with_retry().bind(seed=2), max_tokens=9, schema=SCHEMA)
    expected = {"top_k": 3, "seed": 2, "max_completion_tokens": 50, "model": "b"}
    assert provider.requests[0].body.items() >= expected.items()
    assert reply.call["model"] == "openai:b"


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("smollm:360m", {"max_tokens": 9, "max_completion_tokens": 9}),  # Ollama reads the first.
        ("gpt-4.1", {"max_completion_tokens": 9}),  # OpenAI refuses the two together.
        ("o3", {}),
    ],
)
def test_the_token_limit_has_the_name_that_the_server_reads(provider, name, sent):
    call_whole(f"openai:{name}", max_tokens=9)
    assert {k: v for k, v in provider.requests[0].body.items() if "tokens" in k} == sent


def test_a_model_in_a_sequence_gets_its_options(provider):
    provider.respond = lambda _: Reply("Yes.", logprobs=-0.5)
    model = RunnableLambda(lambda messages: messages[-1:]) | resolve_model("openai:a")
    reply = call_whole(model, logprobs=True)
    assert (reply.call["model"], reply.tokens) == ("openai:a", [("Yes.", -0.5)])


def test_a_function_gets_no_options_and_its_reply_names_the_model(provider):
    cheap, strong = resolve_model("openai:a"), resolve_model("openai:b")
    model = RunnableLambda(lambda messages: (strong if messages else cheap).invoke(messages))
    assert call_whole(model, max_tokens=9, logprobs=True, schema=SCHEMA).call["model"] == "openai:b"
    assert not handle_for(model).profile.takes_schema


def test_a_runnable_that_returns_no_message_is_named():
    with pytest.raises(VicModelError, match=r"fake returned a .* AIMessage"):
        call_whole(FakeVisionModel() | StrOutputParser())


@pytest.mark.parametrize(
    "build",
    [
        lambda: init_chat_model(model_provider="openai", config_prefix="llm"),
        lambda: init_chat_model(
            "a", model_provider="openai", configurable_fields="any", config_prefix="llm"
        ),
        lambda: ChatOpenAI(model="a").configurable_fields(
            model_name=ConfigurableField("llm_model")
        ),
        lambda: ChatOpenAI(model="a").configurable_alternatives(
            ConfigurableField("llm_model"),
            **{name: ChatOpenAI(model=name) for name in ("b", "c-500m")},
        ),
    ],
)
def test_a_configurable_model_follows_the_config(provider, build):
    handle = handle_for(build().with_retry().with_fallbacks([FakeVisionModel()]))
    configs = [{"configurable": {"llm_model": name}} for name in ("b", "c-500m")]
    first, second = map(handle.for_config, configs)
    assert (first.name, second.name) == ("openai:b", "openai:c-500m")
    assert (first.profile.prompt_style, second.profile.prompt_style) == ("standard", "small")
    assert first.fingerprint != second.fingerprint
    unrelated = {"configurable": {"llm_model": "b", "thread_id": "1", "model": "other"}}
    assert handle.for_config(unrelated).fingerprint == first.fingerprint
    assert call_whole(handle, configs[0]).call["model"] == "openai:b"
    assert provider.requests[0].model == "b"


def test_a_config_that_chooses_no_model_is_bad_input():
    with pytest.raises(VicInputError, match="no usable model"):
        call_whole(init_chat_model())


def test_the_fingerprint_follows_what_shapes_a_reply(provider, monkeypatch):
    def fingerprint(model):
        return handle_for(model).fingerprint

    def saying(text):
        return RunnableLambda(lambda _: AIMessage(text))

    model = ChatOpenAI(model="a")
    call_whole(model)
    alike = [model, model.with_retry(), model.with_config(tags=["x"]), model.bind(timeout=1)]
    alike.append(ChatOpenAI(model="a", api_key="another", timeout=5))
    assert len(set(map(fingerprint, alike))) == 1
    unlike = [model, model.bind(seed=1), model.bind(seed=2), ChatOpenAI(model="a", temperature=1)]
    unlike += [model.with_fallbacks([FakeVisionModel()]), saying("a"), saying("b")]
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/other")
    unlike.append(ChatOpenAI(model="a"))
    assert len(set(map(fingerprint, unlike))) == len(unlike)


@pytest.mark.slow
def test_the_fingerprint_is_the_same_in_another_process():
    script = (
        "from langchain_core.runnables import RunnableLambda\n"
        "from vic_graph.models import handle_for\n"
        "from vic_graph.testing import FakeVisionModel\n"
        "model = FakeVisionModel().bind(stop={'a', 'b', 'c'}, hook=lambda: 0)\n"
        "print(handle_for(RunnableLambda(lambda m: m in {'x', 'y'}) | model).fingerprint)"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(2))
    assert first == second


def test_keys_are_found_inside_wrappers(provider):
    keyed = ChatOpenAI(model="a", api_key="first-secret").with_retry()
    bound = ChatOpenAI(model="b").bind(extra_headers={"Authorization": "Bearer second-secret"})
    secrets = secrets_of([None, FakeVisionModel().with_fallbacks([keyed, bound])])
    assert redacted("first-secret, second-secret", secrets) == "[hidden], [hidden]"


def test_log_probabilities_are_of_the_raw_reply_and_leave_the_message(call, provider):
    provider.respond = lambda _: Reply("<think>Hm.</think> Red.", logprobs=[-1.0, -0.1])
    reply = call("openai:a", logprobs=True, schema=SCHEMA)
    assert reply.tokens == [("<think>Hm.</think> ", -1.0), ("Red.", -0.1)]
    assert reply.call["reply"] == "<think>Hm.</think> Red."
    assert reply.text == reply.message.text == "Red."
    assert "logprobs" not in reply.message.response_metadata


def test_a_model_that_refuses_log_probabilities_is_not_asked_again(call, provider, request):
    provider.respond = lambda r: NO_LOGPROBS if r.wants_logprobs else "Red."
    name = f"openai:{request.node.name}"
    for _ in range(2):
        model = resolve_model(name).with_fallbacks([FakeVisionModel()])
        assert call(model, logprobs=True).call["model"] == name
    assert [r.wants_logprobs for r in provider.requests] == [True, False, False]


def test_one_400_with_another_cause_does_not_turn_log_probabilities_off(call, provider):
    replies = [Reply(status=400, error="Bad image."), *[Reply("Red.", logprobs=-0.5)] * 2]
    provider.respond = lambda _: replies.pop(0)
    assert [call("openai:a", logprobs=True).tokens for _ in range(2)] == [None, [("Red.", -0.5)]]


def test_a_model_that_gives_none_under_a_schema_is_asked_for_them_only_without(call, provider):
    provider.respond = lambda request: Reply("{}", logprobs=None if request.schema else -0.5)
    name = "openai:gpt-5.4-mini"
    replies = [call(name, logprobs=True, schema=schema) for schema in (SCHEMA, SCHEMA, None)]
    assert [len(reply.warnings) for reply in replies] == [1, 0, 0]
    assert [request.wants_logprobs for request in provider.requests] == [True, False, True]


def test_a_400_with_another_cause_is_raised_and_not_remembered(provider):
    provider.respond = lambda _: Reply(status=400)
    handle = handle_for("openai:a")
    with pytest.raises(ModelInvalidRequestError):
        call_whole(handle, logprobs=True)
    assert handle.gives_logprobs


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(("text", "finish"), [('{"total": "1', "length"), ("No JSON.", "stop")])
def test_a_structured_reply_comes_back_as_it_was_written(call, provider, api, text, finish):
    provider.respond = lambda _: Reply(text, finish=finish)
    reply = call(APIS[api](), schema=SCHEMA)
    assert provider.requests[0].schema["properties"] == SCHEMA["properties"]
    assert (reply.text, reply.cut_off, reply.failure) == (text, finish == "length", None)


@pytest.mark.parametrize(
    ("field", "required", "strict"),
    [
        ({"type": "string", "format": "date"}, True, True),
        ({"anyOf": [{"type": "string"}, {"type": "null"}], "default": None}, False, True),
        ({"type": "array", "items": SCHEMA}, True, True),
        ({"type": "string", "minLength": 1, "maxLength": 9}, True, True),
        ({"type": "integer", "enum": [*range(1000)]}, True, True),
        ({"type": "integer", "enum": [*range(1001)]}, True, False),
        ({"type": "string", "enum": [f"{n:060}" for n in range(250)]}, True, True),
        ({"type": "string", "enum": [f"{n:060}" for n in range(251)]}, True, False),
        ({"type": "string", "enum": ["a" * 120_000]}, True, False),
        ({"type": "string"}, False, False),
        ({"type": "object", "additionalProperties": {"type": "string"}}, True, False),
        ({"type": "array", "items": {}}, True, False),
        ({"oneOf": [{"type": "string"}]}, True, False),
    ],
)
def test_strict_mode_is_used_only_where_the_schema_allows(provider, field, required, strict):
    schema = {"type": "object", "properties": {"a": field}, "required": ["a"] * required}
    call_whole("openai:a", schema=schema)
    sent = provider.requests[0].body["response_format"]["json_schema"]
    assert sent["strict"] is strict
    closed = {"required": ["a"], "additionalProperties": False}
    assert sent["schema"].items() >= (closed if strict else schema).items()


@pytest.mark.parametrize(("bound", "strict"), [({}, True), ({"minimum": 0}, False)])
def test_a_fine_tuned_model_is_strict_only_without_bounds(provider, bound, strict):
    schema = SCHEMA | {"properties": {"total": {"type": "number", **bound}}}
    call_whole("openai:ft:gpt-4.1:shop::a1", schema=schema)
    assert provider.requests[0].body["response_format"]["json_schema"]["strict"] is strict


@pytest.mark.parametrize("api", APIS)
def test_an_images_options_reach_their_own_provider_and_no_other(call, provider, image, api):
    extras = {"detail": "low", "vic_tile": "x", "prompt_cache_breakpoint": {"mode": "explicit"}}
    block = {**image, "extras": extras, "media_resolution": "MEDIA_RESOLUTION_HIGH"}
    call(APIS[api](), [HumanMessage([block])])
    sent = json.dumps(provider.requests[0].body)
    found = [word in sent for word in ('"detail"', "breakpoint", "RESOLUTION_HIGH", "vic_tile")]
    assert found == ([False, False, True, False] if api == "gemini" else [True, True, False, False])


@pytest.mark.parametrize(
    ("api", "finish", "failure", "warning"),
    [
        ("chat", "eos_token", None, None),
        ("chat", "error", "failed", None),
        ("chat", "abort", "failed", None),
        ("chat", "repetition", "failed", None),
        ("chat", "guardrail_intervened", "safety filter", None),
        ("chat", "model_length", None, "token limit"),
        ("chat", "odd", None, "unknown reason (odd)"),
        ("responses", "stop", None, None),
        ("responses", "length", None, "token limit"),
        ("responses", "safety", "safety filter", None),
        ("responses", "incomplete", "failed", None),
        ("gemini", "MALFORMED_FUNCTION_CALL", "failed", None),
        ("gemini", "IMAGE_RECITATION", "safety filter", None),
        ("gemini", "ESCALATION", "safety filter", None),
        ("gemini", "PUP_LIMITED_DISABLED", "safety filter", None),
        ("gemini", "CONTINUATION", None, "token limit"),
        ("gemini", "OTHER", None, "unknown reason (other)"),
    ],
)
def test_an_ending_is_judged_by_its_reason(call, provider, api, finish, failure, warning):
    provider.respond = lambda _: Reply("It is", finish=finish)
    reply = call(APIS[api]())
    if failure:
        with pytest.raises(VicModelError, match=failure):
            reply.require()
    else:
        assert [warning in each for each in reply.require()] == [True] * bool(warning)


@pytest.mark.parametrize(
    ("metadata", "failed", "cut_off"),
    [
        ({"stop_reason": "end_turn"}, False, False),
        ({"stop_reason": "refusal"}, True, False),
        ({"stop_reason": "model_context_window_exceeded"}, False, True),
        ({"stopReason": "guardrail_intervened"}, True, False),
        ({"done_reason": "length"}, False, True),
        ({"finish_reason": "stopstop"}, False, False),
        ({"finish_reason": "stop", "normalized_finish_reason": "refusal"}, True, False),
        ({"status": "cancelled"}, True, False),
    ],
)
def test_other_providers_endings(metadata, failed, cut_off):
    reply = call_whole(FakeVisionModel(lambda _: AIMessage("It is", response_metadata=metadata)))
    assert (bool(reply.failure), reply.cut_off, bool(reply.warnings)) == (failed, cut_off, cut_off)
