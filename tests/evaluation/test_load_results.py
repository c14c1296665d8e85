from pathlib import Path

import pandas as pd
import pytest

from tests.evaluation.made_runs import (
    call,
    error_row,
    question,
    receipt,
    receipt_row,
    row,
    without_trace,
    write_run,
)
from vic_graph.cli import main
from vic_graph.evaluation.analysis.rows import load_results


def test_there_is_a_flat_row_for_each_question_method_and_repeat(tmp_path):
    first = question(1, extra={"shelf": "top", "method": "by hand"}, other_answers=("maybe",))
    second = question(2, categories=("odd",))
    priced = [call("direct", tokens=(1000, 100), model="openai:gpt-4o-mini")]
    rows = [
        error_row(second, "direct"),
        row(first, "direct", False, repeat=1),
        row(first, "direct", True, confidence=0.9, unsure=False, calls=priced),
        without_trace(row(first, "mine", True)),
    ]
    found = load_results(str(write_run(tmp_path, [first, second], rows)))
    assert [(r["id"], r["method"], r["repeat"], r["correct"], r["calls"]) for r in found] == [
        ("1", "direct", 0, True, 1),
        ("1", "direct", 1, False, 1),
        ("1", "mine", 0, True, None),
        ("2", "direct", 0, None, None),
    ]
    assert len({tuple(each) for each in found}) == 1
    assert found[0]["dollars"] == pytest.approx(0.00021)
    wanted = {"confidence": 0.9, "answer": "yes | maybe", "shelf": "top", "extra.method": "by hand"}
    assert wanted.items() <= found[0].items()
    assert pd.DataFrame(found).groupby("method")["correct"].mean()["direct"] == 0.5


def test_each_field_has_its_columns(tmp_path):
    fields = {"total": {"confidence": 0.4, "unsure": True}}
    rows = [receipt_row(receipt(1), "direct", total=False, shop=True, fields=fields)]
    [found] = load_results(write_run(tmp_path, [receipt(1)], rows))
    wanted = {"total.correct": False, "total.confidence": 0.4, "shop.correct": True}
    assert wanted.items() <= found.items()


def test_a_released_folder_opens():
    found = load_results(Path(__file__).parents[1] / "data" / "run-v1")
    assert [each["correct"] for each in found] == [True, True, None, None]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " \n=1", "＝1"]
    harmless = ["-3.5", 'Two "lines",\n图', "a=b"]
    asked = [question(n, extra={"=column": [1]}) for n in range(10)]
    rows = [
        row(q, "direct", True, response=r) for q, r in zip(asked, formulas + harmless, strict=True)
    ]
    folders = [str(write_run(tmp_path / name, asked, rows[::-1])) for name in "ab"]
    flags = ["--out", str(tmp_path / "r.html"), "--csv", str(tmp_path / "r.csv")]
    assert main(["report", *folders, *flags]) == 0
    table = pd.read_csv(tmp_path / "r.csv")
    assert list(table[table.run == "b"].response) == [f"'{text}" for text in formulas] + harmless
    assert table["'=column"][0] == "[1]"
    assert table.correct.all()


def test_the_csv_never_replaces_a_runs_files(tmp_path, capsys):
    folder = write_run(tmp_path, [question(1)], [row(question(1), "direct", True)])
    assert main(["report", str(folder), "--csv", str(folder / "results.jsonl")]) == 2
    assert "ends in .csv" in capsys.readouterr().err
    assert len(load_results(folder)) == 1
