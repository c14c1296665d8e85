"""Run folders of format 2, as 3f56841 stored them, and `run-v2-rules-2` as 335336f did."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda

from tests.data import stored_code
from tests.evaluation.runs import Exam
from vic_graph import VicSettings
from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import load_results
from vic_graph.testing import FakeVisionModel

DATA = Path(__file__).parents[1] / "data"

same_bytecode = pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="stored by Python 3.11")


def stored(tmp_path, name, run="run"):
    copy = shutil.copytree(DATA / name, tmp_path / "copy")
    return Exam(copy / "data" / "questions.csv", copy / run)


def test_a_finished_typed_run_opens_whole(tmp_path):
    exam = stored(tmp_path, "run-v2")
    rows = [(row["id"], row["method"], row["correct"]) for row in load_results(exam.out)]
    assert sorted(rows) == [
        ("1", "adaptive", True),
        ("1", "direct", False),
        ("2", "adaptive", False),
        ("2", "direct", False),
    ]
    assert not main(["report", str(exam.out)])
    assert "2024-05-01" in (exam.out / "report.html").read_text()


def test_a_finished_typed_run_resumes_with_no_call(tmp_path):
    exam, model = stored(tmp_path, "run-v2"), FakeVisionModel(model_name="qwen3-vl")
    options = {"response_format": stored_code.Receipt, "settings": VicSettings(max_image_side=100)}
    results = exam.run(model, "direct,adaptive", **options)
    assert results["adaptive"]["fields"] == {"total": 0.5, "day": 1, "tip": 1}
    assert not model.calls


def test_a_judged_run_with_a_document_opens_whole_and_resumes_with_no_call(tmp_path):
    exam, model = stored(tmp_path, "run-v2-rules-2"), FakeVisionModel()
    readings = {row["id"]: row["extracted"] for row in load_results(exam.out)}
    assert [readings[id] for id in "234"] == ["7", "12", "2.5"]
    assert not main(["report", str(exam.out)])
    results = exam.run(model, "adaptive", judge=model)["adaptive"]
    assert (results["n"], results["errors"], model.calls) == (4, 0, [])


OWN_CODE = {
    "own-function": lambda: {
        "model": FakeVisionModel(),
        "methods": {"mine": stored_code.by_colour, "auto": "auto"},
        "router": stored_code.by_length,
        "scorer": stored_code.starts_alike,
    },
    "own-graph": lambda: {"methods": {"mine": stored_code.around_our_graph()}},
    "lambda-model": lambda: {
        "model": RunnableLambda(stored_code.says_yes),
        "methods": "direct,vic",
    },
    "wrapped-model": lambda: {"model": stored_code.through(FakeVisionModel())},
}


@same_bytecode
@pytest.mark.parametrize("run", OWN_CODE)
def test_half_a_run_of_the_users_own_code_resumes(tmp_path, run, capsys):
    exam = stored(tmp_path, "half-run-v2", run)
    before = exam.rows()
    results = exam.run(**OWN_CODE[run]())
    assert {(each["n"], each["errors"]) for each in results.values()} == {(4, 0)}
    assert [row["response"] for row in exam.rows()[: len(before)]] == [
        row["response"] for row in before
    ]
    assert len(exam.rows()) == 2 * len(before)
    assert not list(exam.out.glob("*.sqlite-*")), "the plan cache was left open"
    assert ("only by its name" in capsys.readouterr().err) == (run != "own-function")


@same_bytecode
def test_a_changed_function_is_still_refused(tmp_path):
    def by_colour(input):
        return {"answer": "no"}

    options = OWN_CODE["own-function"]() | {"methods": {"mine": by_colour, "auto": "auto"}}
    with pytest.raises(VicInputError, match="'mine' differs"):
        stored(tmp_path, "half-run-v2", "own-function").run(**options)


def test_a_model_that_was_checked_by_name_is_checked_whole_from_then_on(tmp_path):
    def says_yes(messages):
        return AIMessage("No.")

    exam = stored(tmp_path, "half-run-v2", "lambda-model")
    with pytest.raises(VicInputError, match="its model is says_yes"):
        exam.run(RunnableLambda(lambda messages: AIMessage("Yes.")))
    exam.run(RunnableLambda(stored_code.says_yes))
    with pytest.raises(VicInputError, match="model code was"):
        exam.run(RunnableLambda(says_yes))


@pytest.mark.parametrize("name", ["by_length", "another"])
def test_a_router_of_format_1_is_known_by_its_name(tmp_path, name):
    exam = stored(tmp_path, "half-run-v1")
    manifest = json.loads((exam.out / "run.json").read_text())
    manifest |= {"methods": ["direct", "vic", "auto"], "router": f"{name}:0123456789ab"}
    (exam.out / "run.json").write_text(json.dumps(manifest))
    if name == "by_length":
        assert exam.run(FakeVisionModel(), "auto", router=stored_code.by_length)["auto"]["n"] == 6
    else:
        with pytest.raises(VicInputError, match="its router is another"):
            exam.run(FakeVisionModel(), "auto", router=stored_code.by_length)
