"""Dollars, dry runs, warnings, and providers that refuse or ask for a wait."""

import json
import time

import pytest
from langchain_core.messages import AIMessage

from tests.evaluation.runs import Exam
from tests.support.provider import Reply, usual_reply
from vic_graph.cli import main
from vic_graph.errors import VicError, VicInputError
from vic_graph.evaluation.runs.budget import Budget
from vic_graph.testing import FakeVisionModel

PRICED = "openai:gpt-5.4-mini"
MODELS = ["openai:m", "google_genai:gemini-m"]
# The loopback server's 36 new, 64 cached and 7 written tokens, at the list prices for a million.
A_CALL = (36 * 0.75 + 64 * 0.075 + 7 * 4.5) / 1e6


@pytest.fixture
def exam(tmp_path):
    return Exam.make(tmp_path)


def test_dollars_come_from_the_tokens(exam, provider):
    results = exam.run(PRICED, "direct,vic")
    assert results["direct"]["dollars"] == pytest.approx(6 * A_CALL)
    assert results["vic"]["dollars"] == pytest.approx(18 * A_CALL)


@pytest.mark.parametrize("calls", [1.5, 9.5, 17.5])
def test_max_dollars_stops_in_time(exam, provider, calls, capsys):
    flags = ("--model", PRICED, "--methods=direct,vic", f"--max-dollars={calls * A_CALL}", "--json")
    assert main(exam.arguments(*flags)) == 1
    assert len(provider.requests) == int(calls)
    assert "Stopped at --max-dollars" in capsys.readouterr().err


def test_max_dollars_needs_a_price(exam):
    model = FakeVisionModel()
    with pytest.raises(VicInputError, match="No price is known for fake"):
        exam.run(model, max_dollars=1)
    with pytest.raises(VicError, match="fake has no known price"):
        exam.run(methods={"mine": lambda input: model.invoke("Say yes.")}, max_dollars=1)
    assert len(model.calls) == 1


def test_a_dry_run_asks_and_writes_nothing_and_knows_what_is_left(exam, provider, capsys):
    exam.table.write_text(exam.table.read_text().replace("thing 2", "thing 1"))
    flags = ("--model", PRICED, "--methods=direct,vic,vic-noreflect", "--dry-run")
    assert main(exam.arguments(*flags)) == 0
    assert "In all: 18 answers to get, at most 35 calls, roughly $0.0" in capsys.readouterr().out
    assert provider.requests == []
    assert not exam.out.exists()

    exam.run(PRICED, limit=2)
    before = exam.files()
    left = exam.run(PRICED, dry_run=True)["direct"]
    assert left == {"pending": 4, "calls": 4, "dollars": pytest.approx(4 * A_CALL)}
    assert exam.files() == before
    exam.run(PRICED, "direct,vic,vic-noreflect")
    assert len(provider.requests) == 35


def test_a_dry_run_finds_bad_data_and_guesses_no_price(exam):
    assert exam.run(FakeVisionModel(), dry_run=True)["direct"]["dollars"] is None
    exam.table.with_name("3.png").unlink()
    with pytest.raises(VicInputError, match=r"3\.png"):
        exam.run(FakeVisionModel(), dry_run=True)


def test_a_dry_run_counts_the_repair_of_an_object(exam, provider):
    exam.table.write_text("image,total\n1.png,4.50\n")
    schema = {"type": "object", "properties": {"total": {"type": "number"}}, "required": ["total"]}
    replies = iter(["Not JSON.", '{"total": 4.5}'])
    provider.respond = lambda request: next(replies)

    assert exam.run(PRICED, response_format=schema, dry_run=True)["direct"]["calls"] == 2
    assert exam.run(PRICED, response_format=schema)["direct"]["accuracy"] == 1
    assert len(provider.requests) == 2


def test_failed_plans_and_cut_off_replies_are_counted_and_said(exam, provider, capsys):
    provider.respond = lambda request: Reply("Yes", finish="length")
    assert main(exam.arguments("--methods=vic", "--json")) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["vic"]["warnings"] == 6
    assert "vic: 6 of 6 questions had warnings" in err
    assert "cut off" in err


@pytest.mark.parametrize("model", MODELS)
def test_a_403_for_one_question_fails_that_question_alone(exam, provider, model):
    provider.respond = lambda r: Reply(status=403) if "thing 1" in r.text else usual_reply(r)
    for _ in range(2):
        result = exam.run(model, concurrency=1)["direct"]
        assert (result["n"], result["errors"]) == (5, 1)


@pytest.mark.parametrize("model", MODELS)
def test_a_403_for_every_image_stops_the_run(exam, provider, model):
    provider.respond = lambda request: Reply(status=403)
    with pytest.raises(VicError, match="name and key"):
        exam.run(model, concurrency=1)
    assert len(provider.requests) == 5


def test_a_run_resumes_past_refused_images_at_its_start(tmp_path, provider):
    exam = Exam.make(tmp_path, questions=12)
    provider.respond = lambda r: usual_reply(r) if "thing 12" in r.text else Reply(status=403)
    for _ in range(2):
        with pytest.raises(VicError, match="resumes past them"):
            exam.run(MODELS[0], concurrency=1)
    result = exam.run(MODELS[0], concurrency=1)["direct"]
    assert (result["n"], result["errors"]) == (1, 11)


def test_on_the_embedded_model_seconds_are_its_work_and_not_its_wait(exam):
    reply = AIMessage("Yes.", response_metadata={"work_seconds": 40})
    model = FakeVisionModel(lambda call: reply, model_name="local:tiny")
    exam.run(model, {"direct": "direct", "mine": lambda input: model.invoke("Say yes.")})
    assert [row["seconds"] for row in exam.rows()] == [40] * 12


def retry_delay(seconds):
    details = [{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{seconds}s"}]
    return Reply(status=429, error={"details": details})


@pytest.mark.parametrize(
    ("model", "refusal", "cap"),
    [
        (MODELS[0], Reply(status=429, headers={"Retry-After": "40"}), {"max_calls": 9}),
        (MODELS[1], retry_delay(40), {"rpm": 6000}),
        (MODELS[1], retry_delay(40), {}),
    ],
)
def test_the_wait_that_a_provider_asks_for_is_kept(
    exam, provider, monkeypatch, model, refusal, cap
):
    clock, asked_at = [0.0], []
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    monkeypatch.setattr(Budget, "_now", staticmethod(lambda: clock[0]))
    monkeypatch.setattr(Budget, "_sleep", lambda self, seconds: clock.insert(0, clock[0] + seconds))

    def respond(request):
        asked_at.append(clock[0])
        return refusal if len(asked_at) == 1 else "Yes."

    provider.respond = respond
    assert exam.run(model, limit=1, **cap)["direct"]["n"] == 1
    assert asked_at == [0, 40]


def test_a_wait_of_hours_stops_the_run(exam, provider, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    provider.respond = lambda request: retry_delay(7200)
    with pytest.raises(VicError, match="a wait of 120 minutes"):
        exam.run(MODELS[1], concurrency=1)
    assert len(provider.requests) == 1
