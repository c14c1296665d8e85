import json
import re
import runpy
import sys

import pytest

from tests.images.pictures import flag
from tests.support import provider as loopback
from tests.support.dev_server import ROOT


@pytest.fixture
def run(provider, monkeypatch, tmp_path, capsys):
    def run(name):
        flag().save(tmp_path / "chart.png")
        monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "chart.png"), "Is it red?"])
        runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_subgraph_app(run, provider):
    assert run("subgraph.py") == "Yes.\nYes.\n"
    *vic, chat = provider.requests
    assert [len(request.images) for request in vic] == [0, 1, 1]
    assert "five words" in chat.text


def test_the_tool_app(run, provider, monkeypatch):
    def respond(request):
        if "tools" not in request.body:
            return loopback.usual_reply(request)
        return "A red corner." if request.body["messages"][-1]["role"] == "tool" else "CALL"

    def with_tool_call(request, reply, *rest, shape=loopback._openai):
        body = shape(request, reply, *rest)
        if reply.text == "CALL":
            function = {"name": "ask_about_images", "arguments": '{"question": "What is red?"}'}
            calls = [{"id": "c1", "type": "function", "function": function}]
            body["choices"][0]["message"]["tool_calls"] = calls
        return body

    provider.respond = respond
    monkeypatch.setattr(loopback, "_openai", with_tool_call)
    shown = run("tool.py")
    assert "The left one is larger." in shown
    assert shown.endswith("A red corner.\n")
    assert "What is red?" in provider.requests[1].text


def test_the_middleware_app(run, provider):
    assert run("middleware.py") == "Yes.\n"
    assert ["tools" in request.body for request in provider.requests] == [False] * 3 + [True]
    assert "The left one is larger." in provider.requests[-1].text


@pytest.fixture
def support_agent(provider, monkeypatch, capsys):
    """Its reply on the new photo says what the blind look contradicts, however often it is told."""

    def respond(request):
        text, last = request.text, str(request.body["messages"][-1])
        if "tools" in request.body:
            return "There is a stain." if "What has changed" in last else "Noted."
        if '"about_images"' in text:
            return json.dumps({"about_images": "refund" not in text})
        if '"claims"' in text:
            claim = {"text": "The seat is stained.", "step": "Describe the seat."}
            return json.dumps({"claims": [claim] * text.endswith('stain."')})
        if '"verdicts"' in text:
            return '{"verdicts": ["contradicted"]}'
        if "Describe the seat." in text:
            return '{"findings": ["It is torn."]}'
        if not request.images and "What has changed" in text.rpartition("Question:")[2]:
            return "1. Compare the seat in Image 4 with that in Image 1.\n2. Say what differs."
        return loopback.usual_reply(request)

    def run(typed):
        provider.respond = respond
        monkeypatch.setattr(sys, "argv", ["support_agent.py"])
        monkeypatch.setattr("builtins.input", lambda _: typed)
        runpy.run_path(str(ROOT / "examples/support_agent.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_support_agent_compares_the_new_photo_with_the_old(support_agent, provider):
    looked_at = re.findall(r"looked at images (.*)\)", support_agent(""))
    assert looked_at == ["[1]", "[2, 3]", "[1, 4]", "[4]"]

    requests = provider.requests
    look = next(request for request in requests if "Compare the seat" in request.text)
    old, new = look.images
    assert [old] == requests[1].images != [new]
    agent = next(request for request in requests if "Looked at: Images 1, 4" in request.text)
    assert len(agent.images) == 4

    ours, agents = (request for request in requests if "refund policy" in request.text)
    assert (ours.images, "tools" in agents.body) == ([], True)


@pytest.mark.parametrize(
    ("typed", "sent"),
    [("", "There is a stain."), ("It is torn.", "It is torn."), ("reject", "A person rejected")],
)
def test_the_support_agent_hands_a_wrong_reply_to_a_person(support_agent, typed, sent):
    _, after = support_agent(typed).split("For review: ")
    assert "`The seat is stained.`: contradicted. Found: `It is torn.`" in after
    assert after.partition("Agent: ")[2].startswith(sent)


@pytest.mark.parametrize(
    ("logprob", "typed", "shown"),
    [(-0.001, "No.", "Yes.\n"), (-1, "No.", "No.\n"), (-1, "", "Yes.\n")],
)
def test_only_an_unsure_answer_is_handed_to_a_person(
    run, provider, monkeypatch, logprob, typed, shown
):
    provider.respond = lambda request: loopback.Reply(
        loopback.usual_reply(request), logprobs=logprob
    )
    monkeypatch.setattr("builtins.input", lambda _: typed)
    assert run("unsure_to_person.py") == shown


@pytest.mark.embedded
def test_the_demo_cites_the_print_and_names_the_false_claim(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    assert runpy.run_path(str(ROOT / "examples/demo.py"))["main"]() == 0
    shown = capsys.readouterr()
    assert "There is no red Delete button in the image." in shown.out
    assert re.search(r"Source .*47\.85", shown.err)
    assert re.search(r"contradicted.*trash can|trash can.*contradicted", shown.err)
