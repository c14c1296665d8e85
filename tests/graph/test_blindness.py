"""What each node sees, checked on the requests that really leave the process."""

import base64
import io
import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage
from PIL import Image

from tests.support.pictures import picture
from tests.support.provider import usual_reply
from vic_graph import VicSettings, create_vic_graph, prompts

QUESTION = "Is the left QUOKKA bigger?"
STEPS = ["Find the objects.", "Compare them."]
FORMAT = "Answer in one word."
HOST = "You work for ACME."
EARLIER = "Tell me of WOMBATS in muller-lyer.png"

pytestmark = pytest.mark.parametrize("model", ["openai:gpt-test", "google_genai:gemini-test"])


def run(model, image, **settings):
    messages = [
        SystemMessage(HOST),
        HumanMessage(EARLIER),
        AIMessage("They dig."),
        HumanMessage(
            [{"type": "text", "text": QUESTION}, image | {"extras": {"filename": "ebbinghaus.png"}}]
        ),
    ]
    return create_vic_graph(model).invoke({"messages": messages}, context=settings)


def sent(request):
    return json.dumps(request.body)


def test_planner_sees_text_but_no_image_or_file_name(provider, model, image):
    run(model, image)
    plan = provider.requests[0]
    assert QUESTION in plan.text
    assert "WOMBATS" in plan.text
    assert plan.images == []
    assert not any(word in sent(plan) for word in ("ebbinghaus", "muller-lyer", "ACME"))


@pytest.mark.parametrize(("extraction", "calls"), [("single", 1), ("multi", 2), ("parallel", 2)])
def test_extractor_sees_image_and_steps_only(provider, model, image, extraction, calls):
    run(model, image, extraction=extraction)
    looks = provider.requests[1:-1]
    assert len(looks) == calls
    assert sorted(step for look in looks for step in STEPS if step in look.text) == sorted(STEPS)
    for look in looks:
        assert len(look.images) == 1
        assert not any(w in sent(look) for w in ("QUOKKA", "WOMBATS", "They dig", FORMAT, "ACME"))


@pytest.mark.parametrize(("extraction", "shared"), [("multi", True), ("parallel", False)])
def test_only_the_loop_passes_findings_on(provider, model, image, extraction, shared):
    provider.respond = lambda r: "TWO CATS" if STEPS[0] in r.text else usual_reply(r)
    run(model, image, extraction=extraction)
    [second] = [look for look in provider.requests[1:-1] if STEPS[1] in look.text]
    assert ("TWO CATS" in second.text) == shared


@pytest.mark.parametrize("reflect", [True, False])
def test_the_answering_call_sees_everything(provider, model, image, reflect):
    run(model, image, reflect=reflect)
    last = provider.requests[-1]
    assert len(last.images) == 1
    assert all(w in last.text for w in (QUESTION, "WOMBATS", "left one is larger", FORMAT, HOST))
    assert (prompts.REFLECT in last.text) == reflect


def test_router_sees_the_question_alone(provider, model, image):
    run(model, image, strategy="auto")
    (_, instructions), asked = provider.requests[0].parts
    assert (instructions.startswith(prompts.ROUTE), asked) == (True, ("text", QUESTION))


def test_reconcile_sees_both_answers_and_alone_hears_the_host(provider, model, image):
    def respond(request):
        if prompts.COT in request.text:
            return "COT REASONING, so no."
        return "VIC SAYS yes." if prompts.REFLECT in request.text else usual_reply(request)

    provider.respond = respond
    run(model, image, strategy="mutual")
    *inner, last = provider.requests
    assert len(inner) == 4
    assert len(last.images) == 1
    assert all(w in last.text for w in (QUESTION, "COT REASONING", "VIC SAYS", "There are two"))
    assert [HOST in request.text for request in provider.requests] == [False] * 4 + [True]


@pytest.mark.parametrize("extraction", ["single", "multi", "parallel"])
def test_calls_that_look_open_with_the_same_images_in_order(provider, model, extraction):
    graph = create_vic_graph(model, settings=VicSettings(strategy="mutual", extraction=extraction))
    graph.invoke({"question": QUESTION, "images": [picture("red"), picture("blue")]})
    looks = [request for request in provider.requests if request.images]
    assert len(looks) == len(provider.requests) - 1
    ((first, red, second, blue),) = {tuple(part for _, part in look.parts[:4]) for look in looks}
    assert (first, second) == ("Image 1:", "Image 2:")
    opening = [Image.open(io.BytesIO(base64.urlsafe_b64decode(data))) for data in (red, blue)]
    assert [image.getpixel((0, 0)) for image in opening] == [(255, 0, 0), (0, 0, 255)]


@pytest.mark.parametrize("wanted", [True, False])
def test_cache_breakpoint_is_opt_in_and_reaches_only_openai(provider, model, image, wanted):
    run(model, image, cache_breakpoint=wanted)
    marks = [sent(request).count("prompt_cache_breakpoint") for request in provider.requests]
    assert marks == ([0, 1, 1] if wanted and model.startswith("openai") else [0, 0, 0])
