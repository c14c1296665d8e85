"""Each row of the table in docs/costs.md is run, with log-probabilities and without."""

import json
import re
from ast import literal_eval
from pathlib import Path

import pytest

from tests.support.pictures import page, picture
from tests.support.print import Print
from vic_graph import ask, check
from vic_graph.testing import FakeVisionModel, default_reply, rated_reply

TABLE = (Path(__file__).parent.parent / "docs/costs.md").read_text()
ROWS = re.findall(r"^\| (.+) \| (.+) \| (\d+ \(\d+\)) \| (\d+ \(\d+\)) \|$", TABLE, re.MULTILINE)
ANSWERING = ("direct", "glance", "closer", "cot", "reflect_answer", "reconcile")


def scripted(kind, answer, has_tokens):
    def reply_to(call):
        if call.node in ANSWERING or (call.node == "look_blind" and kind != "is long"):
            is_a_guess = kind.startswith("needs") and call.node == "glance"
            return ("12", 0.5) if is_a_guess else (answer, 0.99)
        reply = default_reply(call)
        if '"premises"' in call.text:
            reply = json.dumps(json.loads(reply) | {"premises": ["a sum"]})
        if '"things"' in call.text:
            reply = json.dumps({"things": [{"shown": "yes"}], "findings": ["One.", "Two."]})
        return reply, 0.99

    return FakeVisionModel(lambda c: rated_reply(*reply_to(c)) if has_tokens else reply_to(c)[0])


def test_every_row_is_read():
    assert len(ROWS) == TABLE.count("\n| ") - 1


@pytest.mark.parametrize("has_tokens", [True, False])
@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row[0]} {row[1]}")
def test_the_calls_and_images_are_as_stated(row, has_tokens):
    written, kind, with_tokens, without = row
    settings = {name: literal_eval(value) for name, value in re.findall(r"`(\w+)=(.+?)`", written)}
    answer = "All in all, the total comes to 47.85." if kind == "is long" else "47.85"
    image = page((1600, 2000)) if kind == "needs a closer look" else picture("red")
    if kind == "is printed":
        image, settings["reader"] = Print().image(), Print()
    settings["model"] = model = scripted(kind, answer, has_tokens)
    if "check(" in written:
        result = check(answer, image, question="What is the total?", **settings)
    else:
        result = ask("What is the total?", image, **settings)
    spent = f"{len(model.calls)} ({sum(bool(call.images) for call in model.calls)})"
    assert spent == (with_tokens if has_tokens else without)
    assert result.unsure == (kind == "is not checked")
