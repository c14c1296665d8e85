import json
import random
import threading
import time
from collections import Counter

import pytest
from langchain_core.exceptions import ModelAPIError, ModelAuthenticationError
from langchain_core.rate_limiters import BaseRateLimiter
from PIL import Image

from tests.evaluation.runs import Exam, failing_on
from vic_graph import VicSettings
from vic_graph.errors import VicError, VicInputError
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.testing import FakeVisionModel

EVERY_METHOD = "direct,cot,vic,auto,mutual,vic-multi,vic-parallel,vic-noreflect"


@pytest.fixture
def exam(tmp_path):
    return Exam.make(tmp_path)


def vague(call):
    return "It is hard to say."


def test_each_method_is_scored_and_written(exam):
    results = exam.run(FakeVisionModel(), methods=["direct", "vic"])

    expected = {"n": 6, "unparsed": 0, "accuracy": 0.5, "errors": 0, "pending": 0}
    expected |= {"warnings": 0, "dollars": None}
    assert results == {"direct": expected, "vic": expected}
    row = next(row for row in exam.rows() if (row["id"], row["method"]) == ("1", "vic"))
    assert (row["response"], row["extracted"], row["correct"]) == ("Yes.", "yes", True)
    assert [call["node"] for call in row["trace"]["calls"]] == ["plan", "extract", "reflect_answer"]
    run = read_run(exam.out)
    assert (run.benchmark, run.model, run.methods) == ("custom", "fake", ["direct", "vic"])
    assert run.thumbnail("1").read_bytes().startswith(b"\xff\xd8")


def test_methods_take_their_own_paths_and_share_one_plan(exam):
    model = FakeVisionModel()
    exam.run(model, methods=EVERY_METHOD, limit=1)

    nodes = {row["method"]: {call["node"] for call in row["trace"]["calls"]} for row in exam.rows()}
    assert nodes == {
        "direct": {"direct"},
        "cot": {"cot"},
        "vic": {"plan", "extract", "reflect_answer"},
        "auto": {"route", "extract", "reflect_answer"},
        "mutual": {"cot", "extract", "reflect_answer", "reconcile"},
        "vic-multi": {"extract_step", "reflect_answer"},
        "vic-parallel": {"extract_parallel", "reflect_answer"},
        "vic-noreflect": {"extract", "reflect_answer"},
    }
    answering = [call.text for call in model.calls if call.node == "reflect_answer"]
    assert VicSettings().reflect_prompt in answering[0]
    assert VicSettings().reflect_prompt not in answering[-1]


def test_settings_reach_the_graph(exam):
    model = FakeVisionModel()
    exam.run(model, settings=VicSettings(direct_prompt="Be brief."), limit=1)
    assert "Be brief." in model.calls[0].text


async def test_it_runs_inside_an_event_loop(exam):
    assert exam.run(FakeVisionModel())["direct"]["n"] == 6


def test_concurrency_is_the_number_in_flight(exam):
    together, threads = threading.Barrier(3, timeout=30), set()

    def respond(call):
        threads.add(threading.get_ident())
        together.wait()

    assert exam.run(FakeVisionModel(respond), concurrency=3)["direct"]["n"] == 6
    assert len(threads) == 3


def test_equal_questions_do_not_start_together(tmp_path):
    exam = Exam.make(tmp_path, questions=4)
    exam.table.write_text(
        exam.table.read_text().replace("thing 2", "thing 1").replace("thing 4", "thing 3")
    )
    exam.run(FakeVisionModel(), methods="vic", concurrency=1)
    assert [row["id"] for row in exam.rows()] == ["1", "3", "2", "4"]


def test_a_failure_is_not_scored_and_is_tried_again(exam):
    results = exam.run(FakeVisionModel(failing_on("thing 2")))["direct"]
    assert (results["n"], results["errors"], results["accuracy"]) == (5, 1, 0.6)
    failed = {"id": "2", "method": "direct", "error": "RuntimeError: the line went dead"}
    assert failed in exam.rows()

    model = FakeVisionModel()
    results = exam.run(model)["direct"]
    assert (results["n"], results["errors"], len(model.calls)) == (6, 0, 1)
    assert len(exam.rows()) == 6


def test_a_failed_judge_does_not_lose_the_reply(exam):
    judge = FakeVisionModel(failing_on("thing"))
    assert exam.run(FakeVisionModel(vague), judge=judge)["direct"]["errors"] == 6

    model, judge = FakeVisionModel(vague), FakeVisionModel(lambda call: "no")
    results = exam.run(model, judge=judge)["direct"]
    assert (results["n"], results["unparsed"], results["errors"]) == (6, 0, 0)
    assert (len(model.calls), len(judge.calls)) == (0, 6)
    assert all(row["trace"]["calls"] and "error" not in row for row in exam.rows())


def test_a_judges_bad_key_stops_the_run_and_keeps_the_reply(exam):
    judge = FakeVisionModel(failing_on("thing", ModelAuthenticationError("no")))
    with pytest.raises(VicError, match="judge's name and key"):
        exam.run(FakeVisionModel(vague), judge=judge, concurrency=1)
    assert [row["response"] for row in exam.rows()] == ["It is hard to say."]


def test_a_provider_that_is_down_stops_the_run_but_old_failures_block_nothing(tmp_path):
    exam = Exam.make(tmp_path, questions=55)
    down = FakeVisionModel(
        lambda call: None if "thing 1 " in call.text else failing_on("thing")(call)
    )
    with pytest.raises(VicError, match="50 failures in a row"):
        exam.run(down, concurrency=1)
    assert len(down.calls) == 51
    assert exam.run(down, concurrency=1)["direct"]["errors"] == 54


def test_keys_in_error_text_reach_no_file(exam, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "from-the-environment")
    keys = ["from-the-environment", "sk-abcdef123456", "hunter2", "in-the-query", "in-a-header"]
    text = "thing {} {} at https://me:{}@host.invalid/v1?key={}&x=1 Bearer {}".format(*keys)
    exam.run(FakeVisionModel(failing_on("thing", RuntimeError(text))), limit=1)

    assert "host.invalid" in exam.rows()[0]["error"]
    written = b"".join(exam.files().values())
    assert [key for key in keys if key.encode() in written] == []


@pytest.mark.parametrize("cap", [1, 4, 11, 24])
def test_max_calls_is_kept_and_cuts_off_one_question_at_most(exam, cap):
    model, planner = FakeVisionModel(), FakeVisionModel(model_name="planner")
    results = exam.run(model, methods="direct,vic", planner=planner, max_calls=cap)

    assert len(model.calls) + len(planner.calls) == cap
    assert results["vic"]["n"] == cap // 4
    assert results["vic"]["pending"] == 6 - cap // 4
    assert results["vic"]["errors"] == results["direct"]["errors"] == 0


def test_max_calls_counts_the_judge_and_keeps_an_unjudged_reply(exam):
    model, judge = FakeVisionModel(vague), FakeVisionModel(lambda call: "no")
    exam.run(model, judge=judge, max_calls=5)
    assert (len(model.calls), len(judge.calls)) == (3, 2)
    exam.run(model, judge=judge)
    assert (len(model.calls), len(judge.calls)) == (6, 6)


def test_rpm_spaces_the_requests_of_all_models(exam, monkeypatch):
    clock, times = Counter(), []

    class Clock:
        """A second passes each time that the rate limiter looks."""

        @staticmethod
        def monotonic():
            clock["now"] += 1
            return clock["now"]

    def respond(call):
        times.append(clock["now"])

    monkeypatch.setattr("langchain_core.rate_limiters.time", Clock)
    models = {"model": FakeVisionModel(respond), "planner": FakeVisionModel(respond)}
    exam.run(**models, methods="vic", limit=2, concurrency=1, rpm=15)
    assert times == [1, 5, 9, 13, 17, 21]


def test_under_a_cap_a_passing_error_is_retried_and_counted(exam, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    model = FakeVisionModel(failing_on("thing 1", ModelAPIError("overloaded")))
    results = exam.run(model, max_calls=5, concurrency=1)["direct"]
    assert (len(model.calls), results["errors"], results["n"]) == (5, 1, 2)


def test_the_callers_model_keeps_its_own_limiter(exam):
    class Counting(BaseRateLimiter):
        acquired = 0

        def acquire(self, *, blocking=True):
            self.acquired += 1
            return True

        async def aacquire(self, *, blocking=True):
            return self.acquire()

    limiter = Counting()
    model = FakeVisionModel(rate_limiter=limiter)
    exam.run(model, max_calls=2, concurrency=1)
    assert model.rate_limiter is limiter
    assert limiter.acquired >= 2
    assert model.invoke("Still there?").text == "Yes."


def test_progress_goes_to_standard_error_with_time_left(exam, capsys, monkeypatch):
    monkeypatch.setattr("vic_graph.evaluation.runs.progress.SECONDS_BETWEEN_LINES", -1)
    exam.run(FakeVisionModel(failing_on("thing 1")), concurrency=1)
    out, err = capsys.readouterr()
    assert out == ""
    assert err.splitlines()[1].startswith("custom: 1/6 answers, 1 failed, 0:00:")
    assert err.splitlines()[-1] == "custom: 6/6 answers, 1 failed"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"methods": "direct,vics"}, "no method 'vics'"),
        ({"methods": ","}, "No method"),
        ({"limit": 0}, "--limit must be above 0"),
        ({"rpm": float("nan")}, "--rpm must be above 0"),
        ({"max_calls": -1}, "--max-calls must be above 0"),
        ({"concurrency": 5000}, "1000 at most"),
        ({"router": len}, "Add auto"),
        ({"server": "http://127.0.0.1:1"}, "Drop --model"),
        ({"settings": VicSettings(review_plan=True)}, "review_plan"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(exam, flags, message):
    with pytest.raises(VicInputError, match=message):
        exam.run(FakeVisionModel(), **flags)
    assert not exam.out.exists()


def test_any_text_survives_the_folder(exam):
    reply = 'Yes. \u2028 是 \x00 \n"response": \ud83d'
    exam.run(FakeVisionModel(lambda call: reply), limit=1)
    assert json.loads(exam.results.read_text())["response"] == reply.strip()


def test_the_reply_is_on_disk_before_the_judge_reads_it(exam):
    judge = FakeVisionModel(lambda call: "no" if exam.rows()[0]["response"] else "yes")
    exam.run(FakeVisionModel(vague), judge=judge, limit=1)
    assert [row["extracted"] for row in exam.rows()] == ["no"]


def test_views_that_must_be_shrunk_do_not_deadlock_the_workers(exam, monkeypatch):
    class OneSlot(threading.Semaphore):
        def acquire(self):
            assert super().acquire(blocking=False), "A thread waits for the slot that it holds."

    monkeypatch.setattr("vic_graph.images.limits._SLOTS", OneSlot())
    monkeypatch.setattr("vic_graph.views.cropping._LEAST_VIEW_BYTES", 1)
    # Black and white noise is small as a file, and large once it is resampled.
    noise = Image.frombytes("1", (256, 256), random.Random(0).randbytes(256 * 32))
    noise.save(exam.table.with_name("1.png"))
    settings = VicSettings(confidence="agreement")
    result = exam.run(FakeVisionModel(), settings=settings, concurrency=1)["direct"]
    assert (result["n"], result["errors"]) == (6, 0)
