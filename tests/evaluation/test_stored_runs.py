"""Run folders of format 2, as 3f56841 stored them."""

import shutil
import sys
from pathlib import Path

import pytest
from langchain_core.runnables import RunnableLambda

from tests.data import stored_code
from tests.evaluation.runs import Exam
from vic_graph import VicSettings
from vic_graph.cli import main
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
@pytest.mark.parametrize("run", [run for run in OWN_CODE if run != "own-graph"])
def test_half_a_run_of_the_users_own_code_resumes(tmp_path, run):
    exam = stored(tmp_path, "half-run-v2", run)
    before = exam.rows()
    results = exam.run(**OWN_CODE[run]())
    assert {(each["n"], each["errors"]) for each in results.values()} == {(4, 0)}
    assert [row["response"] for row in exam.rows()[: len(before)]] == [
        row["response"] for row in before
    ]
    assert len(exam.rows()) == 2 * len(before)
