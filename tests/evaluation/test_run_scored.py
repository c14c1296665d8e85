"""Scored predictions in a run folder."""

import json

import pytest

from tests.evaluation.runs import Exam
from vic_graph.errors import VicInputError
from vic_graph.evaluation import score
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.testing import FakeVisionModel


@pytest.fixture
def exam(tmp_path):
    return Exam.make(tmp_path)


def score_into(exam, reply, **flags):
    predictions = exam.table.with_name("predictions.json")
    predictions.write_text(json.dumps(dict.fromkeys("123456", reply)))
    return score("custom", exam.table, predictions, out=exam.out, **{"name": "theirs", **flags})


def test_predictions_join_a_runs_sample_and_the_run_still_resumes(exam, capsys):
    exam.run(FakeVisionModel(), limit=4)
    before = read_run(exam.out)
    score_into(exam, "yes")
    score_into(exam, "no")

    after = read_run(exam.out)
    assert (after.questions, after.images) == (before.questions, before.images)
    assert [row["response"] for row in after.rows() if row["method"] == "theirs"] == ["no"] * 4
    assert "2 predictions" in capsys.readouterr().err
    assert exam.run(FakeVisionModel())["direct"]["n"] == 6


def test_a_run_joins_predictions(exam):
    score_into(exam, "no")
    exam.run(FakeVisionModel(), seed=3)
    run = read_run(exam.out)
    assert (run.methods, len(list(run.rows()))) == (["theirs", "direct"], 12)
    assert run.thumbnail("1")


@pytest.mark.parametrize(
    ("flags", "reason"),
    [({"name": "direct"}, "another kind of method"), ({"judge": FakeVisionModel()}, "its judge")],
)
def test_predictions_replace_no_paid_reply_and_mix_no_judges(exam, flags, reason):
    exam.run(FakeVisionModel())
    before = exam.rows()
    with pytest.raises(VicInputError, match=reason):
        score_into(exam, "no", **flags)
    assert exam.rows() == before
