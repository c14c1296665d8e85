"""`vic eval` against the real provider SDKs, as a process, and on a real Agent Server."""

import json
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from langchain_openai import ChatOpenAI

from tests.evaluation.runs import Exam
from tests.support import provider as loopback
from tests.support.dev_server import dev_server
from tests.support.provider import Provider, Reply, usual_reply
from vic_graph.cli import main
from vic_graph.errors import VicError, VicInputError
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.testing import FakeVisionModel

MODELS = ["openai:m", "google_genai:gemini-m"]


@pytest.fixture
def exam(tmp_path):
    return Exam.make(tmp_path)


def test_the_command_prints_a_table_or_json(exam, provider, capsys):
    assert main(exam.arguments()) == 0
    out, err = capsys.readouterr()
    assert all(method in out for method in ("direct", "cot", "vic"))
    assert "18/18 answers" in err

    assert main(exam.arguments("--json", "--methods", "VIC, direct")) == 0
    results = json.loads(capsys.readouterr().out)
    assert {method: each["n"] for method, each in results.items()} == {"vic": 6, "direct": 6}
    assert len(provider.requests) == 6 * 5


def test_errors_and_a_reached_cap_exit_1_and_say_how_to_resume(exam, provider, capsys):
    provider.respond = lambda request: Reply(status=400) if "thing 1" in request.text else "Yes."
    flags = ("--json", "--methods=direct", "--concurrency=1", "--max-calls=4")
    assert main(exam.arguments(*flags)) == 1
    out, err = capsys.readouterr()
    assert json.loads(out)["direct"]["errors"] == 1
    assert "Error 400 from loopback" in err
    assert "Still to ask: 2" in err


def test_one_model_object_serves_two_runs_and_its_owner(exam, provider):
    model = ChatOpenAI(model="m")
    exam.run(model, limit=2, max_calls=2)
    assert exam.run(model)["direct"]["n"] == 6
    assert model.invoke("Plan.").text
    assert (model.rate_limiter, model.root_client.max_retries) == (None, 2)


@pytest.mark.parametrize("model", MODELS)
def test_plans_outlive_the_model_object(exam, provider, model):
    exam.run(model, methods="vic", limit=1)
    exam.run(model, methods="vic-noreflect", limit=1)
    assert sum(not request.images for request in provider.requests) == 1


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("status", [401, 402, 404])
def test_no_access_stops_the_run_at_once(exam, provider, model, status, capsys):
    provider.respond = lambda request: Reply(status=status)
    assert main(exam.arguments("--model", model, "--concurrency=2")) == 1
    assert 1 <= len(provider.requests) <= 2
    assert "name and key" in capsys.readouterr().err
    assert exam.rows() == []


@pytest.mark.parametrize(
    ("model", "status", "message"),
    [
        (MODELS[1], 400, "API key not valid. Please pass a valid API key."),
        (MODELS[0], 429, "insufficient_quota"),
    ],
)
def test_no_access_is_known_by_its_words(exam, provider, monkeypatch, model, status, message):
    send, body = loopback._Handler._send, {"error": {"message": f"{message} loopback-secret"}}
    monkeypatch.setattr(
        loopback._Handler, "_send", lambda self, *_: send(self, status, json.dumps(body))
    )
    with pytest.raises(VicError, match=r"name and key.*\[hidden\]"):
        exam.run(model, concurrency=1)
    assert len({request.text for request in provider.requests}) == 1


@pytest.mark.parametrize("model", MODELS)
def test_max_calls_counts_retries(exam, provider, monkeypatch, model):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    provider.respond = lambda request: Reply(status=503)
    exam.run(model, max_calls=4)
    assert len(provider.requests) == 4


@contextmanager
def stuck_on_question_4(exam, provider):
    """The command in its own process, with three questions done and two in flight."""
    both_stuck = threading.Barrier(3, timeout=120)

    def respond(request):
        if request.images and ("thing 4" in request.text or "thing 5" in request.text):
            both_stuck.wait()
            return Reply(hang=True)
        return usual_reply(request)

    provider.respond = respond
    command = [Path(sys.executable).with_name("vic"), *exam.arguments("--methods=vic")]
    with subprocess.Popen([*command, "--concurrency=2"], stderr=subprocess.PIPE) as process:
        try:
            both_stuck.wait()
            yield process
        finally:
            process.kill()
    provider.respond = usual_reply
    provider.requests.clear()


@pytest.mark.slow
def test_after_kill_9_only_what_was_in_flight_is_repeated(exam, provider, capsys):
    with stuck_on_question_4(exam, provider):
        assert main(exam.arguments("--methods=vic")) == 2
        assert "in use by another process" in capsys.readouterr().err

    assert main(exam.arguments("--methods=vic", "--json")) == 0
    assert sorted(row["id"] for row in exam.rows()) == list("123456")
    assert len(provider.requests) == 2 + 2 + 3  # The plans of 4 and 5 were kept.


@pytest.mark.slow
@pytest.mark.usefixtures("interruptible")
def test_ctrl_c_stops_cleanly_though_the_provider_hangs(exam, provider):
    with stuck_on_question_4(exam, provider) as process:
        process.send_signal(signal.SIGINT)
        _, err = process.communicate(timeout=45)

    assert process.returncode == 130
    assert b"same command resumes" in err
    assert b"Traceback" not in err
    assert sorted(row["id"] for row in exam.rows() if "error" not in row) == list("123")
    assert len(exam.rows()) == 3


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Provider() as provider:
        env = {**provider.env, "VIC_MODEL": "openai:eyes", "VIC_PLANNER": "openai:brain"}
        with dev_server(tmp_path_factory.mktemp("server"), env) as server:
            yield server.url, provider


@pytest.mark.slow
def test_a_server_answers_and_its_traces_name_the_models(exam, served):
    url, provider = served
    provider.respond = lambda r: Reply(status=400) if "thing 2" in r.text else usual_reply(r)
    results = exam.run(methods="direct,vic-multi", server=url)

    assert [(each["n"], each["errors"]) for each in results.values()] == [(5, 1), (5, 1)]
    run = read_run(exam.out)
    assert (run.model, run.planner) == ("openai:eyes", "openai:brain")
    rows = {(row["id"], row["method"]): row for row in run.rows()}
    assert rows["1", "vic-multi"]["trace"]["calls"][1]["node"] == "extract_step"
    assert "InvalidRequest" in rows["2", "direct"]["error"]
    with pytest.raises(VicInputError, match="it was run with --server"):
        exam.run(FakeVisionModel())

    provider.respond = usual_reply
    manifest = exam.out / "run.json"
    manifest.write_text(manifest.read_text().replace("openai:eyes", "openai:older"))
    with pytest.raises(VicInputError, match="its model is openai:older, not openai:eyes"):
        exam.run(server=url)


@pytest.mark.slow
def test_max_calls_and_a_bad_key_stop_a_run_on_a_server(exam, served):
    url, provider = served
    provider.respond = usual_reply
    provider.requests.clear()
    assert exam.run(server=url, max_calls=2)["direct"]["pending"] == 4
    assert len(provider.requests) == 2

    provider.respond = lambda request: Reply(status=401)
    with pytest.raises(VicError, match="name and key"):
        exam.run(server=url, concurrency=1)
    assert len(provider.requests) == 3


def test_a_server_that_is_no_agent_server_is_named_before_any_work(exam, provider):
    with pytest.raises(VicError, match="No Agent Server"):
        exam.run(server=provider.url)
    with pytest.raises(VicInputError, match="takes a URL"):
        exam.run(server="localhost:2024")
    assert not exam.out.exists()


@pytest.mark.slow
def test_an_embedded_model_that_cannot_load_stops_the_run(exam, tmp_path):
    pytest.importorskip("transformers")
    with pytest.raises(VicError, match="Cannot load"):
        exam.run(f"local:{tmp_path}")
    assert exam.rows() == []
