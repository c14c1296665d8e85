"""What each provider is sent on doubt."""

import itertools
import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from tests.support.closeness import looks_at
from tests.support.pictures import page
from tests.support.provider import Reply, usual_reply
from tests.support.provider_rules import size_of
from vic_graph import VicSettings, ask, create_vic_graph, load_image, prompts, with_profile
from vic_graph.strategies import most_calls

pytest.importorskip("langchain_anthropic")
pytest.importorskip("langchain_ollama")

GPT, GEMINI, CLAUDE = "openai:gpt-5.4-mini", "google_genai:gemini-3.8-flash", "claude-opus-4-7"
SURE, UNSURE = -0.001, -2.0
PAGE = page()
NUMBERS = {"type": "object", "properties": {name: {"type": "number"} for name in ("tip", "total")}}


def is_pointing(request):
    return prompts.LOCATE in request.text


def sure_with_views(request):
    if is_pointing(request):
        return '[{"box": [100, 100, 300, 200]}]'
    if len(request.images) > 1:
        return Reply("12", logprobs=SURE)
    return Reply("13" if prompts.standard.SHORT_ANSWER in request.text else "14", logprobs=UNSURE)


@pytest.mark.parametrize(
    ("model", "option"),
    [
        (GPT, "'detail': 'original'"),
        ("openai:gpt-5.6", ""),
        (GEMINI, "MEDIA_RESOLUTION_ULTRA_HIGH"),
        (CLAUDE, ""),
    ],
)
def test_a_model_that_can_take_more_first_gets_the_whole_image(provider, model, option):
    provider.respond = sure_with_views
    result = ask("Total?", PAGE, model=model, strategy="adaptive")
    assert (result.answer, result.unsure) == ("12", False)
    assert result.regions == [{"image": 1, "box": [0, 0, 1, 1]}]
    assert not any(map(is_pointing, provider.requests))
    glance, closer = provider.requests[0], provider.requests[-1]
    assert max(size_of(glance.images[0])) == 2048 < max(size_of(closer.images[1]))
    if option:
        assert (str(glance.body).count(option), str(closer.body).count(option)) == (0, 1)


@pytest.mark.parametrize(
    "model", ["openai:gpt-4o", "openai:gpt-5.2", GPT, GEMINI, "anthropic:claude-sonnet-4-6"]
)
def test_in_lasting_doubt_a_long_line_gets_twice_as_tall_or_full_size(provider, model):
    glance, *_, last = looks_at(provider, model, PAGE, 3200, (0.11, 0.7, 0.7, 0.704))
    assert last.scale > 0.99 * min(1, 2 * glance.scale)


def test_crops_follow_for_the_fields_still_in_doubt_within_the_most_calls(provider):
    totals = itertools.count()

    def respond(request):
        if is_pointing(request):
            return '{"label": "total", "box_2d": [100, 100, 200, 300]}'
        count = len(provider.requests)
        return json.dumps({"tip": min(count, 4), "total": 99 if count > 6 else next(totals)})

    provider.respond = respond
    settings = VicSettings(strategy="adaptive", response_schema=NUMBERS)
    graph = create_vic_graph(GEMINI, settings=settings, checkpointer=InMemorySaver())
    output = graph.invoke({"images": [PAGE]}, {"configurable": {"thread_id": "1"}})
    trace = output["trace"]
    assert (output["structured_response"], trace["unsure"]) == ({"tip": 4, "total": 99}, False)
    nodes = [call["node"] for call in trace["calls"]]
    assert nodes == [
        "glance",
        "look_blind",
        "look_blind",
        "closer",
        "look_blind",
        "locate",
        "closer",
        "look_blind",
    ]
    assert len(nodes) <= most_calls(settings.model_copy(update={"response_schema": None}))
    assert "tip" not in provider.requests[5].text
    assert json.loads(trace["glance"]["answer"])["tip"] < 4
    assert trace["fields"]["total"]["region"] == trace["regions"][0]
    assert "ULTRA_HIGH" not in str(provider.requests[-1].body)


def test_an_answer_that_crops_overrule_is_never_streamed(provider):
    def respond(request):
        if is_pointing(request):
            return '[{"box": [100, 100, 200, 300]}]'
        return "Twelve." if len(provider.requests) > 6 else str(len(provider.requests))

    provider.respond = respond
    asked = {"question": "Total?", "images": [PAGE]}
    events = create_vic_graph(GEMINI).stream(
        asked, context={"strategy": "adaptive"}, stream_mode="messages"
    )
    assert "".join(chunk.text for chunk, _ in events) == "Twelve."


@pytest.mark.parametrize("side", [1000, 2048, 2600])
def test_a_max_image_side_that_was_set_caps_every_image(provider, side):
    provider.respond = sure_with_views
    ask("Total?", PAGE, model=GPT, strategy="adaptive", max_image_side=side)
    assert len(provider.requests[-1].images) > 1
    assert max(max(size_of(data)) for r in provider.requests for data in r.images) == side


@pytest.mark.parametrize(("detail", "is_raised"), [("auto", True), ("high", False)])
def test_a_detail_that_the_caller_chose_is_kept(provider, detail, is_raised):
    provider.respond = sure_with_views
    block = load_image(PAGE) | {"extras": {"detail": detail}}
    ask("Total?", block, model=GPT, strategy="adaptive")
    assert ("'original'" in str(provider.requests[-1].body)) is is_raised


def test_gemini_gets_few_views_which_hold_every_place(provider):
    tops = range(100, 900, 100)
    boxes = json.dumps([{"box_2d": [top, 100, top + 20, 300]} for top in tops])
    provider.respond = lambda request: boxes if is_pointing(request) else usual_reply(request)
    result = ask("Total?", PAGE, model=GEMINI, extraction="closer")
    assert (len(result.regions), result.warnings) == (3, [])
    assert all(any(r["box"][1] < t / 1000 < r["box"][3] for r in result.regions) for t in tops)


def test_a_stated_profile_decides_what_is_sent_and_how_it_points(provider):
    provider.respond = sure_with_views
    model = with_profile("openai:my-model", max_side=500, boxes="xyxy_pixels")
    result = ask("Total?", PAGE, model=model, strategy="adaptive")
    assert result.regions[0]["box"][1] == pytest.approx(100 / 500 - 0.03)
    assert max(size_of(provider.requests[-1].images[1])) == 500
    roomy = with_profile("openai:my-model", max_pixels=10_000_000)
    ask("Total?", PAGE, model=roomy, strategy="adaptive")
    assert size_of(provider.requests[-1].images[1]) == (2400, 3200)


def test_a_typed_closer_look_starts_as_the_glance_did(provider):
    def respond(request):
        total = SURE if len(request.images) > 1 else UNSURE
        return Reply(logprobs=[('{"tip": 1, "total": ', SURE), ("12", total), ("}", SURE)])

    provider.respond = respond
    ask(None, PAGE, model=GPT, strategy="adaptive", response_format=NUMBERS)
    glance, closer = (request.body for request in provider.requests)
    assert glance["response_format"] == closer["response_format"]
    assert glance["messages"][0]["content"][0] == closer["messages"][0]["content"][0]


@pytest.mark.parametrize("on_doubt", ["closer", "vic"])
@pytest.mark.parametrize("model", ["ollama:llava", "openai:llava"])
def test_views_that_overflow_ollamas_context_leave_the_glance_unsure(provider, model, on_doubt):
    provider.ollama_context = 4096
    provider.respond = lambda r: sure_with_views(r) if r.images else usual_reply(r)
    result = ask("Total?", PAGE, model=model, strategy="adaptive", on_doubt=on_doubt)
    assert (result.answer, result.unsure) == ("14", True)
    assert "context" in result.warnings[-1]
    assert "OLLAMA_CONTEXT_LENGTH" in result.warnings[-1]

    provider.ollama_context = 32_768
    result = ask("Total?", PAGE, model=model, strategy="adaptive", on_doubt="closer")
    assert (result.answer, result.unsure, result.warnings) == ("12", False, [])


def test_a_view_that_gives_up_pixels_to_fit_is_named(provider, monkeypatch):
    monkeypatch.setattr("vic_graph.views.cropping.MAX_SENT_BYTES", 200_000)
    provider.respond = sure_with_views
    result = ask("Total?", PAGE, model=GPT, strategy="adaptive")
    assert result.warnings == ["Image 1: a view was shrunk to fit the request."]
