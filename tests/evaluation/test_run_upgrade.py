"""Folders of format 1, whose gold answers, names and prompts are read differently today."""

import json
import shutil
from pathlib import Path

import pytest
from langchain_openai import AzureChatOpenAI

from tests.evaluation.runs import Exam
from vic_graph import VicSettings
from vic_graph.errors import VicInputError
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.testing import FakeVisionModel

HALF_RUN = Path(__file__).parents[1] / "data" / "half-run-v1"


@pytest.fixture
def exam(tmp_path):
    copy = shutil.copytree(HALF_RUN, tmp_path / "copy")
    return Exam(copy / "data" / "questions.csv", copy / "run")


def edit_manifest(exam, **changes):
    path = exam.out / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_it_is_read_with_todays_verdicts_and_left_as_it_is(exam):
    before, run = exam.files(), read_run(exam.out)
    assert [row["correct"] for row in exam.rows() if row["id"] == "1"] == [False, False]
    assert [row["correct"] for row in run.rows() if row["id"] == "1"] == [True, True]
    assert "graded again" in run.notes[0]
    assert exam.files() == before


def test_it_resumes_regraded_with_no_call_for_a_stored_reply(exam, capsys):
    stored = {(row["id"], row["method"]): row["response"] for row in exam.rows()}
    model = FakeVisionModel()
    results = exam.run(model, "direct,vic")

    assert [(each["n"], each["errors"]) for each in results.values()] == [(6, 0), (6, 0)]
    assert sum(call.node in ("direct", "reflect_answer") for call in model.calls) == 12 - len(
        stored
    )
    assert stored.items() <= {(r["id"], r["method"]): r["response"] for r in exam.rows()}.items()
    assert [row["correct"] for row in exam.rows() if row["id"] == "1"] == [True, True]
    said = capsys.readouterr().err
    assert "graded again" in said
    assert "another form of answer" in said
    assert exam.run(model, "direct,vic") == results
    assert "graded again" not in capsys.readouterr().err


@pytest.mark.parametrize(("old", "new"), [(",no", ",yes"), ("Is it red", "Is it blue")])
def test_changed_data_is_still_refused(exam, old, new):
    exam.table.write_text(exam.table.read_text().replace(old, new))
    with pytest.raises(VicInputError, match="its data differs"):
        exam.run(FakeVisionModel())


def test_only_a_prompt_that_differs_from_the_default_was_set(exam):
    settings = json.loads((exam.out / "run.json").read_text())["settings"]
    edit_manifest(exam, settings=settings | {"plan_prompt": "Mine."})
    with pytest.raises(VicInputError, match="plan_prompt has changed"):
        exam.run(FakeVisionModel(), "vic")
    assert exam.run(FakeVisionModel(), "vic", settings=VicSettings(plan_prompt="Mine."))["vic"]["n"]


def test_a_prompt_set_to_the_standard_text_keeps_its_old_meaning_there(exam):
    edit_manifest(exam, model="tiny-500M", planner="tiny-500M")
    model, standard = FakeVisionModel(model_name="tiny-500M"), VicSettings().plan_prompt
    for _ in range(2):
        assert exam.run(model, "vic", settings=VicSettings(plan_prompt=standard))["vic"]["n"] == 6
    assert {standard in call.text for call in model.calls if call.node == "plan"} == {False}


def test_an_azure_model_takes_its_new_name(exam, provider):
    edit_manifest(exam, model="gpt-4o", planner="gpt-4o")
    azure = {"azure_endpoint": provider.url, "api_version": "1", "model": "gpt-4o"}
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("OPENAI_BASE_URL")
        east, west = (AzureChatOpenAI(azure_deployment=name, **azure) for name in ("east", "west"))
    assert exam.run(east)["direct"]["n"] == 6
    with pytest.raises(VicInputError, match="its model is azure_openai:east, not"):
        exam.run(west)


def test_a_reply_that_rules_no_longer_settle_waits_for_the_judge(exam):
    edit_manifest(exam, judge="fake")
    row = {"id": "2", "method": "direct", "response": "7 or 8.", "extracted": "7", "correct": True}
    exam.results.write_text(json.dumps(row) + "\n")
    assert ["error" in row for row in read_run(exam.out).rows()] == [True]

    exam.run(FakeVisionModel(), judge=FakeVisionModel(lambda call: "NONE"))
    assert [(r["response"], r["correct"]) for r in exam.rows() if r["id"] == "2"] == [
        ("7 or 8.", False)
    ]


def test_replies_that_lacked_the_second_image_are_asked_again_and_kept_aside(exam):
    header, *lines = exam.table.read_text().splitlines()
    exam.table.write_text("\n".join([f"{header},image_2", *(f"{x},white.png" for x in lines[:5])]))
    exam.table.write_text(exam.table.read_text() + f"\n{lines[5]},red.png\n")
    before, model = exam.results.read_bytes(), FakeVisionModel()

    assert exam.run(model)["direct"]["n"] == 6
    assert [len(call.images) for call in model.calls] == [2] * 6
    assert (exam.out / "results.earlier.jsonl").read_bytes() == before
