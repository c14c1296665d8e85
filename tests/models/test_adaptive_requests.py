"""Confidence and closer looks, on the requests that reach a provider."""

import base64
import io
import math

import pytest
from langchain_openai import ChatOpenAI
from PIL import Image

from tests.support.provider import Reply, usual_reply
from vic_graph import ask, create_vic_graph, load_image, prompts

SURE, UNSURE = math.log(0.99), math.log(0.3)


@pytest.fixture(scope="module")
def poster():
    """More pixels than any model here makes out, with a red patch at (0.6, 0.2) to (0.8, 0.4)."""
    image = Image.new("RGB", (3000, 2000), "white")
    image.paste("red", (1800, 400, 2400, 800))
    data = io.BytesIO()
    image.save(data, "JPEG")
    return load_image(data.getvalue())


def opened(data):
    return Image.open(io.BytesIO(base64.urlsafe_b64decode(data)))


def is_pointing(request):
    return prompts.LOCATE in request.text


def test_a_sure_glance_is_one_call(run_graph, provider, asked):
    provider.respond = lambda _: Reply("12.50", logprobs=SURE)
    output = run_graph(create_vic_graph("openai:a"), asked, strategy="adaptive")
    assert (output["trace"]["confidence"], output["trace"]["unsure"]) == (0.99, False)
    assert [request.wants_logprobs for request in provider.requests] == [True]
    assert "logprobs" not in output["messages"][-1].response_metadata


def test_only_the_answers_tokens_count(run_graph, provider, asked):
    tokens = [("<think>", SURE), ("12.50 or 13", UNSURE), ("</think>", SURE), ("12.50", SURE)]
    provider.respond = lambda _: Reply(logprobs=tokens)
    output = run_graph(create_vic_graph("openai:a"), asked, strategy="direct", confidence="auto")
    assert (output["answer"], output["trace"]["confidence"]) == ("12.50", 0.99)


@pytest.mark.filterwarnings("ignore:`stream_events")
def test_log_probabilities_of_only_the_last_chunk_rate_nothing(provider, asked):
    provider.respond = lambda _: Reply("12.50 euros", logprobs=[UNSURE, SURE])
    settings = {"strategy": "direct", "confidence": "tokens"}
    run = create_vic_graph("openai:a").stream_events(asked, context=settings, version="v3")
    assert (run.output["trace"]["confidence"], run.output["trace"]["unsure"]) == (None, True)


@pytest.mark.parametrize(("confidence", "wanted"), [("off", False), ("auto", True)])
def test_only_a_rated_answer_asks_for_log_probabilities(provider, image, confidence, wanted):
    provider.respond = lambda request: Reply(usual_reply(request), logprobs=SURE)
    ask(f"Red? {confidence}", image, model="openai:a", confidence=confidence)
    assert [request.wants_logprobs for request in provider.requests] == [False, False, wanted]


@pytest.mark.parametrize(
    "name", ["google_genai:gemini-3-test", "openai:o4-mini", "openai:claude-x"]
)
def test_without_log_probabilities_looks_that_agree_are_sure(provider, image, name):
    result = ask("Red?", image, model=name, strategy="adaptive")
    assert (result.confidence, result.unsure, len(provider.requests)) == (1, False, 3)
    assert not any("logprobs" in str(request.body).lower() for request in provider.requests)


def test_after_a_400_agreement_rates_and_the_model_is_not_asked_again(run_graph, provider, asked):
    refusal = Reply(status=400, error="logprobs are not supported with this model.")
    provider.respond = lambda request: refusal if request.wants_logprobs else "12.50"
    for _ in range(2):
        trace = run_graph(create_vic_graph("openai:refusing"), asked, strategy="adaptive")["trace"]
        assert (trace["confidence"], len(trace["calls"])) == (1, 3)
    assert [request.wants_logprobs for request in provider.requests] == [True] + [False] * 6


def test_a_fallback_without_log_probabilities_is_rated_by_agreement(provider, image):
    provider.respond = lambda request: Reply(status=404) if request.model == "down" else "12.50"
    model = ChatOpenAI(model="down").with_fallbacks([ChatOpenAI(model="o4-mini")])
    result = ask("Total?", image, model=model, strategy="adaptive")
    assert [call["model"] for call in result.calls] == ["openai:o4-mini"] * 3
    assert result.confidence == 1


@pytest.mark.parametrize(
    ("name", "wording", "box"),
    [
        ("openai:gpt-5.5", "0 to 999", '[{"box": [599, 200, 799, 400]}]'),
        ("google_genai:gemini-2.5-test", "[ymin, xmin", '[{"box_2d": [200, 600, 400, 800]}]'),
        ("openai:Qwen3-VL-8B", "0 to 1000", '{"bbox_2d": [600, 200, 800, 400]}'),
        ("openai:Qwen2.5-VL-7B", "in pixels", '{"bbox_2d": [1229, 273, 1638, 546]}'),
        ("openai:claude-sonnet-4-5", "in pixels", '[{"box": [806, 179, 1075, 358]}]'),
    ],
)
def test_on_doubt_each_family_points_and_gets_that_part_of_the_original(
    provider, poster, name, wording, box
):
    def respond(request):
        if is_pointing(request):
            return box
        if len(request.images) > 1:
            return Reply("Red.", logprobs=SURE)
        return Reply(
            "Blue." if prompts.standard.SHORT_ANSWER in request.text else "Pink.", logprobs=UNSURE
        )

    provider.respond = respond
    result = ask("Which colour?", poster, model=name, strategy="adaptive", max_image_side=2048)
    assert (result.answer, result.unsure, result.warnings) == ("Red.", False, [])
    assert wording in next(filter(is_pointing, provider.requests)).text
    (region,) = result.regions
    assert region["box"] == pytest.approx([0.57, 0.17, 0.83, 0.43], abs=0.002)
    view = opened(provider.requests[-1].images[-1])
    assert view.size == pytest.approx((780, 520), abs=4)
    assert view.getpixel((390, 260)) == pytest.approx((255, 0, 0), abs=4)


@pytest.mark.parametrize(("name", "calls"), [("openai:qwen3-vl", 1), ("openai:gpt-4o", 0)])
def test_a_grid_serves_after_a_nonsense_box_and_where_a_model_cannot_point(
    provider, poster, name, calls
):
    provider.respond = lambda r: (
        '[{"box": [900, 900, 10, 10]}]' if is_pointing(r) else usual_reply(r)
    )
    result = ask("Is the patch red?", poster, model=name, extraction="closer")
    assert sum(map(is_pointing, provider.requests)) == len(result.warnings) == calls
    assert result.regions
    *blind, answering = (request for request in provider.requests if request.images)
    assert len(answering.images) == 1 + len(result.regions)
    assert not any("patch" in request.text for request in blind)


def test_the_doubt_model_is_asked_in_its_own_way(provider, poster):
    def respond(request):
        if request.model == "a":
            return Reply("Pink.", logprobs=UNSURE)
        return '{"box_2d": [200, 600, 400, 800]}' if is_pointing(request) else "Red."

    provider.respond = respond
    models = {"strong": "google_genai:gemini-2.5-test"}
    result = ask(
        "Colour?",
        poster,
        model="openai:a",
        models=models,
        strategy="adaptive",
        doubt_model="strong",
    )
    assert (result.answer, result.unsure) == ("Red.", False)
    assert [request.model for request in provider.requests] == ["a", *["gemini-2.5-test"] * 3]
    assert result.regions[0]["box"][0] == pytest.approx(0.57)


@pytest.mark.parametrize(
    ("name", "block", "sent"),
    [
        ("openai:a", lambda b: b | {"extras": {"detail": "low"}}, "'detail': 'low'"),
        (
            "openai:a",
            lambda b: {
                "type": "image_url",
                "image_url": {"url": f"data:image/jpeg;base64,{b['base64']}", "detail": "low"},
            },
            "'detail': 'low'",
        ),
        (
            "google_genai:gemini-3-test",
            lambda b: b | {"media_resolution": "MEDIA_RESOLUTION_LOW"},
            "MEDIA_RESOLUTION_LOW",
        ),
    ],
)
def test_the_callers_resolution_goes_with_every_image(provider, poster, name, block, sent):
    ask("Red?", block(poster), model=name, extraction="closer", confidence="agreement")
    assert max(len(request.images) for request in provider.requests) > 1
    for request in provider.requests:
        assert str(request.body).count(sent) == len(request.images)
