import json
import shutil
import tempfile
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.evaluation.runs import Exam, failing_on
from vic_graph import VicSettings
from vic_graph.errors import VicInputError
from vic_graph.evaluation.questions import Expected
from vic_graph.evaluation.runs.folder import read_run
from vic_graph.testing import FakeVisionModel

FORMAT_1 = Path(__file__).parents[1] / "data" / "run-v1"


class WarmModel(FakeVisionModel):
    temperature: float = 0.7


@pytest.fixture
def exam(tmp_path):
    return Exam.make(tmp_path)


def test_a_format_1_folder_opens():
    run = read_run(FORMAT_1)
    assert (run.benchmark, run.model, run.planner) == ("custom", "fake", "fake")
    assert run.methods == ["direct", "vic"]
    assert run.questions["2"].expected == Expected("yes_no")
    assert run.questions["2"].answer == "no"
    assert Image.open(run.thumbnail("1")).size == (16, 16)
    assert [(row["id"], row["method"], row.get("correct")) for row in run.rows()] == [
        ("1", "direct", True),
        ("1", "vic", True),
        ("2", "direct", None),
        ("2", "vic", None),
    ]


@given(st.integers(0, len((FORMAT_1 / "results.jsonl").read_bytes())))
def test_results_cut_at_any_byte_give_the_whole_rows(length):
    whole = (FORMAT_1 / "results.jsonl").read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(FORMAT_1, Path(scratch, "run"))
        (folder / "results.jsonl").write_bytes(whole[:length])
        rows = list(read_run(folder).rows())
    assert rows == [json.loads(line) for line in whole.splitlines() if line in whole[:length]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("run.json", '{"format": 3}', "format 3.*Upgrade"),
        ("run.json", "[]", "damaged"),
        ("run.json", '{"format": 1}', "damaged"),
        ("questions.jsonl", "{", "damaged"),
    ],
)
def test_a_newer_or_damaged_folder_is_refused(exam, name, content, message):
    exam.run(FakeVisionModel(), limit=1)
    (exam.out / name).write_text(content)
    with pytest.raises(VicInputError, match=message):
        read_run(exam.out)
    with pytest.raises(VicInputError, match=message):
        exam.run(FakeVisionModel())


@pytest.mark.parametrize(("cut", "repeated"), [(0, 0), (1, 0), (40, 1)])
def test_a_half_written_last_line_does_no_harm(exam, cut, repeated):
    exam.run(FakeVisionModel(), limit=4)
    written = exam.results.read_bytes()
    exam.results.write_bytes(written[: len(written) - cut])

    model = FakeVisionModel()
    exam.run(model)
    assert len(model.calls) == 2 + repeated
    assert sorted(row["id"] for row in exam.rows()) == list("123456")


def test_a_new_method_uses_the_kept_plans(exam):
    exam.run(FakeVisionModel(), methods="vic")
    model = FakeVisionModel()
    assert list(exam.run(model, methods="vic-noreflect")) == ["vic-noreflect"]
    assert {call.node for call in model.calls} == {"extract", "reflect_answer"}
    assert read_run(exam.out).methods == ["vic", "vic-noreflect"]


def test_a_smaller_limit_scores_its_sample_and_keeps_the_rest(exam):
    exam.run(FakeVisionModel())
    assert exam.run(FakeVisionModel(), limit=2)["direct"]["n"] == 2
    assert (len(exam.rows()), len(read_run(exam.out).questions)) == (6, 6)


def test_auto_joins_later_and_then_keeps_its_router(exam):
    exam.run(FakeVisionModel())
    exam.run(FakeVisionModel(), methods="direct,auto", router=lambda question: "cot", limit=2)
    exam.run(FakeVisionModel(), methods="vic", limit=1)
    exam.run(FakeVisionModel(), methods="auto", router=lambda question: "cot")
    assert {row["trace"]["route"] for row in exam.rows() if row["method"] == "auto"} == {"cot"}

    for other in (None, lambda question: "direct", FORMAT_1.with_name("router-v1.json")):
        with pytest.raises(VicInputError, match="its router is"):
            exam.run(FakeVisionModel(), methods="auto", router=other)


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ({"model": FakeVisionModel(model_name="other")}, "its model is fake, not other"),
        ({"planner": FakeVisionModel(model_name="other")}, "its planner is fake, not other"),
        ({"judge": FakeVisionModel()}, "its judge is none, not fake"),
        ({"model": WarmModel()}, "model temperature was none, and is now 0.7"),
        ({"seed": 1}, "its seed is 0, not 1"),
        ({"settings": VicSettings(max_steps=3)}, "max_steps was 8, and is now 3"),
        ({"settings": VicSettings(cot_prompt="Think.")}, "cot_prompt has changed"),
    ],
)
def test_another_setup_is_refused_and_the_folder_is_untouched(exam, flags, reason):
    exam.run(FakeVisionModel(), limit=2)
    before = exam.results.read_bytes(), (exam.out / "run.json").read_bytes()
    with pytest.raises(VicInputError, match=reason):
        exam.run(**{"model": FakeVisionModel(), **flags})
    assert (exam.results.read_bytes(), (exam.out / "run.json").read_bytes()) == before


@pytest.mark.parametrize("part", ["answer", "image"])
def test_other_data_is_refused(exam, part):
    exam.run(FakeVisionModel())
    if part == "answer":
        exam.table.write_text(exam.table.read_text().replace(",no", ",yes", 1))
    else:
        Image.new("RGB", (16, 16), "blue").save(exam.table.with_name("1.png"))
    with pytest.raises(VicInputError, match="its data differs"):
        exam.run(FakeVisionModel())


def test_the_same_data_may_move(exam, tmp_path):
    exam.run(FakeVisionModel(), limit=2)
    (tmp_path / "elsewhere").mkdir()
    moved = Exam(Exam.make(tmp_path / "elsewhere").table, exam.out)
    assert moved.run(FakeVisionModel())["direct"]["n"] == 6


def test_a_folder_with_no_reply_starts_afresh(exam):
    exam.run(FakeVisionModel(failing_on("thing"), model_name="typo"))
    assert exam.run(FakeVisionModel(), limit=2)["direct"]["n"] == 2
    assert (read_run(exam.out).model, len(exam.rows())) == ("fake", 2)


def test_a_folder_in_use_is_refused(exam):
    exam.run(FakeVisionModel(), limit=1)
    with FileLock(exam.out / "lock"), pytest.raises(VicInputError, match="another process"):
        exam.run(FakeVisionModel())


def test_an_unrelated_folder_or_a_file_is_refused(exam):
    exam.out.mkdir()
    exam.results.write_text("mine")
    with pytest.raises(VicInputError, match="holds other files"):
        exam.run(FakeVisionModel())
    assert exam.files() == {exam.results: b"mine"}
    with pytest.raises(VicInputError, match="is a file"):
        Exam(exam.table, exam.table).run(FakeVisionModel())
