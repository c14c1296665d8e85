import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.support.pictures import page
from tests.support.provider import Reply
from vic_graph.cli import main


@pytest.fixture(autouse=True)
def _chart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (32, 32), "red").save("chart.png")


def test_ask_shows_each_stage_and_prints_the_answer(provider, capsys):
    assert main(["ask", "chart.png", "Is it red?"]) == 0
    out, err = capsys.readouterr()
    assert out == "Yes.\n"
    assert err.splitlines()[:-1] == [
        "Model    openai:gpt-5.4-mini",
        "Plan     1. Find the objects.",
        "         2. Compare them.",
        "Format   Answer in one word.",
        "Findings 1. There are two.",
        "         2. The left one is larger.",
        "Rating   not checked",
    ]
    assert err.splitlines()[-1].startswith("Cost     3 calls, 300 tokens in, 21 out")


def test_ask_takes_its_flags(provider, capsys):
    flags = "--strategy mutual --extraction multi --no-reflect --json --model openai:a --planner"
    assert main(["ask", "chart.png", "chart.png", "Same?", *flags.split(), "gemini-b"]) == 0
    trace = json.loads(capsys.readouterr().out)["trace"]
    assert {call["node"]: call["model"] for call in trace["calls"]} == {
        "plan": "google_genai:gemini-b",
        **dict.fromkeys(["cot", "extract_step", "reflect_answer", "reconcile"], "openai:a"),
    }
    assert len(provider.requests[-1].images) == 2


def test_the_question_may_follow_the_flags(provider):
    assert main(["ask", "chart.png", "--strategy", "direct", "Is it red?"]) == 0
    assert provider.requests[-1].text == "Is it red?"


def test_plan_needs_no_image(provider, capsys):
    assert main(["plan", "Is it red?"]) == 0
    assert capsys.readouterr().out.splitlines()[-1] == "3. Answer in one word."
    assert main(["plan", "Is it red?", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["steps"] == ["Find the objects.", "Compare them."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", "missing.png", "Red?"], "missing.png"),
        (["ask", "chart.png", " "], "question is empty"),
        (["ask", "chart.png", ""], "question is empty"),
        (["ask", "chart.png"], "required"),
        (["ask", "chart.png", "Red?", "--strategy", "best"], "choose from"),
        (["ask", "chart.png", "Red?", "--model", "nonsense"], "provider:name"),
        (["ask", "chart.png", "Red?", "--model", "gemini-x"], "GOOGLE_API_KEY"),
        (["ask", "chart.png", "Red?", "--router", "missing.json"], "missing.json"),
        (["plan", ""], "question is empty"),
    ],
)
def test_bad_input_gets_one_line_before_any_call(provider, monkeypatch, capsys, arguments, message):
    monkeypatch.delenv("GOOGLE_API_KEY")
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(arguments))
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines()), provider.requests) == ("", 1, [])
    assert message in err


def test_a_failed_run_exits_1(provider, capsys):
    provider.respond = lambda _: Reply(status=401)
    assert main(["ask", "chart.png", "Red?"]) == 1
    out, err = capsys.readouterr()
    assert out == ""
    assert "401" in err.splitlines()[-1]


def test_model_text_cannot_drive_the_terminal(provider, capsys):
    provider.respond = lambda _: "1. \x1b[2JLook.\n2. \x1b]0;title\x07"
    assert main(["ask", "chart.png", "Red?"]) == 0
    assert not {"\x1b", "\x07"} & set("".join(capsys.readouterr()))


def test_help_loads_no_provider_torch_or_data_library():
    heavy = {"openai", "google.genai", "torch", "transformers", "numpy", "pyarrow", "sklearn"}
    script = f"import sys, vic_graph.cli; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_key_that_an_error_quotes_is_not_shown(provider, monkeypatch, capsys):
    monkeypatch.setenv("OPENAI_API_KEY", "loopback")  # The provider's errors hold this word.
    provider.respond = lambda _: Reply(status=401)
    assert main(["ask", "chart.png", "Red?"]) == 1
    assert "Error 401 from [hidden]" in capsys.readouterr().err


def test_an_answer_that_the_terminal_cannot_spell_is_not_lost(provider):
    provider.respond = lambda _: "Sunny \N{SUN WITH FACE}"
    command = [sys.executable, "-c", "from vic_graph.cli import main; raise SystemExit(main())"]
    arguments = ["ask", "chart.png", "Weather?", "--strategy", "direct"]
    legacy = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*command, *arguments], env=legacy, capture_output=True, check=True)
    assert done.stdout.strip() == rb"Sunny \U0001f31e"


def test_ask_shows_the_doubt_the_closer_look_and_the_confidence(provider, capsys):
    Path("page.jpg").write_bytes(page())
    glances = ["1", "2", "3"]
    provider.respond = lambda request: "9" if len(request.images) > 1 else glances.pop()
    flags = ["--strategy", "adaptive", "--confidence", "agreement", "--model", "openai:a"]
    assert main(["ask", "page.jpg", "Which line?", *flags]) == 0
    out, err = capsys.readouterr()
    assert out == "9\n"
    labels = [line.split()[0] for line in err.splitlines()]
    assert labels == ["Model", "Glance", "Closer", "Rating", "Cost"]
    assert "(confidence 0.33, unsure)" in err


@pytest.mark.parametrize("question", [[], ["Which shop?"]])
def test_ask_prints_the_object_of_a_schema(provider, capsys, question):
    Path("shop.json").write_text('{"properties": {"shop": {"type": "string"}}}')
    provider.respond = lambda _: '{"shop": "Acme"}'
    arguments = ["ask", "chart.png", *question, "--schema", "shop.json", "--strategy", "direct"]
    assert main(arguments) == 0
    assert json.loads(capsys.readouterr().out) == {"shop": "Acme"}
    assert len(provider.requests[0].images) == 1


def checking(provider, verdict, finding="The square is red."):
    def respond(request):
        if request.images:
            return json.dumps({"findings": [finding]})
        if "Finding:" in request.text:
            return json.dumps({"verdicts": [verdict]})
        return json.dumps({"claims": [{"text": "The square is blue.", "step": "Name its colour."}]})

    provider.respond = respond


@pytest.mark.parametrize(
    ("verdict", "status", "said"),
    [
        ("supported", 0, "sure"),
        ("contradicted", 3, "unsure: the image says otherwise"),
        ("unchecked", 3, "unsure: nothing could confirm it"),
    ],
)
def test_check_tells_sure_from_unsure_by_its_status(provider, capsys, verdict, status, said):
    checking(provider, verdict)
    assert main(["check", "chart.png", "--answer", "It is a blue square."]) == status
    out, err = capsys.readouterr()
    assert out == f"{said}\n"
    assert err.splitlines()[1:3] == [
        f'Claim    "The square is blue.": {verdict}',
        '         Found: "The square is red."',
    ]


def test_check_prints_the_answer_unchanged_as_json(provider, capsys):
    checking(provider, "contradicted", "Red.\x1b[2J")
    arguments = ["chart.png", "chart.png", "--question", "What do I see here?", "--json"]
    assert main(["check", *arguments, "--answer", "They both show a large blue square."]) == 3
    out, err = capsys.readouterr()
    assert json.loads(out)["answer"] == "They both show a large blue square."
    assert json.loads(out)["trace"]["claims"][0]["verdict"] == "contradicted"
    assert "\x1b" not in out + err
    assert [len(request.images) for request in provider.requests] == [0, 2, 0]
    assert "What do I see here?" in provider.requests[0].text


SHOP = '{"properties": {"shop": {"type": "string"}}, "required": ["shop"]}'


@pytest.mark.parametrize(("shop", "status"), [("Acme", 0), ("Zenith", 3)])
def test_check_takes_an_object_with_a_schema(provider, capsys, shop, status):
    Path("shop.json").write_text(SHOP)
    provider.respond = lambda _: '{"shop": "Acme"}'
    answer = json.dumps({"shop": shop})
    assert main(["check", "chart.png", "--schema", "shop.json", "--answer", answer]) == status
    assert "Field    shop: " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--answer"),
        (["--answer", " "], "no answer"),
        (["missing.png", "--answer", "Red."], "missing.png"),
        (["--answer", "Acme", "--schema", "shop.json"], "must be JSON"),
        (["--answer", '"Acme"', "--schema", "shop.json"], "JSON object"),
        (["--answer", "{}", "--schema", "shop.json"], "does not fit"),
    ],
)
def test_check_exits_2_on_bad_input(provider, capsys, arguments, message):
    Path("shop.json").write_text(SHOP)
    with pytest.raises(SystemExit, match="2"):
        sys.exit(main(["check", "chart.png", *arguments]))
    out, err = capsys.readouterr()
    assert (out, len(err.splitlines()), provider.requests) == ("", 1, [])
    assert message in err


def test_a_check_that_fails_is_not_merely_unsure(provider):
    provider.respond = lambda _: Reply(status=401)
    assert main(["check", "chart.png", "--answer", "It is red."]) == 1
