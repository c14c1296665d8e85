import csv
import html
import io
import re
import shutil
import subprocess
from dataclasses import replace

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from scipy.stats import binomtest

from tests.evaluation.made_runs import error_row, question, row, without_trace, write_run
from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import results_table

PAIRS = [
    question(n, answer="no" if n % 2 else "yes", group=n // 2, categories=("count",))
    for n in range(40)
]
ODD_NAME = r"[a]|b_c_ *d* <i>&amp; $x$ 5% #{e}~^\f--`g`"


@pytest.fixture
def run(tmp_path):
    def run(folder, benchmark, right, *, asked=PAIRS, model="small", **manifest):
        """`right` has the questions that each method gets right."""
        rows = [row(q, name, int(q.id) in ids) for name, ids in right.items() for q in asked]
        manifest = {"benchmark": benchmark, "model": model, "planner": model} | manifest
        return write_run(tmp_path / folder, asked, rows, jpeg=None, **manifest)

    return run


@pytest.fixture
def runs(run):
    return [
        run("a", "mme", {"vic": range(30), "direct": range(20)}),
        run("b", "mmvp", {"direct": range(20), "cot": range(18), "vic": range(36)}),
        run("c", "mmvp", {"direct": range(30), "vic": range(32)}, model="large"),
        run("d", "mmvp", {"vic": range(40)}, planner="large"),
    ]


def test_models_and_methods_go_down_and_benchmarks_across(runs, capsys):
    assert main(["table", *map(str, runs)]) == 0
    assert capsys.readouterr().out.split("\n\n")[0].splitlines() == [
        "                      MMVP            MME",
        "                      pair accuracy   total",
        "                      n = 40          n = 40",
        "small",
        "  direct               50.0           100.0",
        "  cot                  45.0 (-5.0)        -",
        "  vic                  90.0 (+40.0*)  150.0 (+50.0)",
        "  vic, planner large  100.0 (+50.0*)      -",
        "large",
        "  direct               75.0               -",
        "  vic                  80.0 (+5.0)        -",
    ]


def test_a_narrow_terminal_gets_the_columns_in_blocks(runs):
    text = results_table(runs).to_text(width=40)
    assert max(map(len, text.splitlines())) <= 40
    assert text.count("vic, planner large") == 2


def test_it_goes_into_a_dataframe_which_equals_its_csv(runs):
    table = results_table(*runs)
    frame = pd.DataFrame(table)
    vic = frame.iloc[2]
    assert (vic["model"], vic["method"], vic["MME total"]) == ("small", "vic", 150)
    assert (vic["MMVP change"], vic["MMVP significant"]) == (pytest.approx(0.4), True)
    # Eight pairs were fixed and none broken, in a run with two comparisons.
    assert vic["MMVP p"] == pytest.approx(2 * binomtest(8, 8).pvalue, abs=0.004)
    read = pd.read_csv(io.StringIO(table.to_csv()))
    assert list(read) == list(frame)
    pd.testing.assert_frame_equal(read.select_dtypes("number"), frame.select_dtypes("number"))


def test_the_mark_is_for_the_headline_metric_and_not_for_accuracy(run):
    """vic gets one question of each pair, so that accuracy rises and no pair is won."""
    right = {"direct": [], "vic": range(0, 40, 2)}
    *_, vic = results_table(run("a", "mmvp", right), run("b", "seedbench", right))
    assert (vic["MMVP change"], vic["MMVP significant"]) == (0, False)
    assert (vic["SEED-Bench change"], vic["SEED-Bench significant"]) == (0.5, True)


def test_f1_can_fall_while_accuracy_stays(run):
    """direct always says yes, and vic always no."""
    *_, vic = results_table(run("a", "pope", {"direct": range(0, 40, 2), "vic": range(1, 40, 2)}))
    assert (vic["POPE change"], vic["POPE significant"]) == (pytest.approx(-2 / 3), True)


def test_a_change_is_on_the_questions_that_both_answered(tmp_path):
    rows = [row(q, "direct", int(q.id) < 20) for q in PAIRS]
    rows += [row(q, "vic", True) if int(q.id) < 20 else error_row(q, "vic") for q in PAIRS]
    table = results_table(write_run(tmp_path / "a", PAIRS, rows, benchmark="mmvp"))
    assert re.search(r"n = 20 to 40\n.*\n +direct +50\.0\n +vic +100\.0 \(\+0\.0\)\n", str(table))
    assert table.cautions == ["In a, vic answered 20 of 40 questions."]


def test_repeats_are_averaged(tmp_path):
    rows = [row(q, "direct", False) for q in PAIRS]
    rows += [row(q, "vic", int(q.id) < 20 * (1 + n), repeat=n) for q in PAIRS for n in (0, 1)]
    *_, vic = results_table(write_run(tmp_path, PAIRS, rows, benchmark="mmvp", repeats={"vic": 2}))
    assert vic["MMVP pair_accuracy"] == vic["MMVP change"] == 0.75


def test_only_runs_on_the_same_data_share_a_column(run):
    other = [replace(q, prompt="Is it red?") for q in PAIRS]
    right = {"direct": range(20)}
    table = results_table(
        run("shelves", "custom", right),
        run("colours", "custom", right, asked=other),
        run("shelves-large", "custom", right, asked=PAIRS[:30], model="large", judge="large"),
    )
    scores = [(each["shelves accuracy"], each["colours accuracy"]) for each in table]
    assert scores == [(0.5, 0.5), (pytest.approx(2 / 3), None)]
    assert table.cautions == [
        "The runs of shelves asked different samples of its questions.",
        "The runs of shelves differ in judge.",
    ]


def test_a_method_in_two_folders_keeps_both_scores(run):
    table = results_table(*(run(f"r{n}", "mmvp", {"direct": range(n)}) for n in (10, 20)))
    scores = {each["method"]: each["MMVP pair_accuracy"] for each in table}
    assert scores == {"direct": 0.25, "direct (2)": 0.5}
    assert table.cautions == ["On MMVP, direct (2) is from r20."]


def test_a_change_is_only_ever_against_the_named_method(run, capsys):
    folder = run("a", "mmvp", {"cot": range(10), "vic": range(20)})
    assert main(["table", str(folder), "--format", "csv"]) == 0
    out, err = capsys.readouterr()
    assert [each["MMVP change"] for each in csv.DictReader(io.StringIO(out))] == ["", ""]
    assert "had no direct" in err
    assert [each["MMVP change"] for each in results_table(folder, against="vic")] == [None, -0.25]


def test_another_planner_is_set_against_the_same_method_of_its_model(runs):
    rows = [each for each in results_table(runs, against="vic") if each["MMVP n"]]
    assert [each["MMVP change"] for each in rows if each["planner"]] == [pytest.approx(0.1)]


def test_scored_predictions_are_not_listed_under_another_runs_model(run, tmp_path):
    rows = [without_trace(row(q, "theirs", True)) for q in PAIRS]
    about = {"benchmark": "mmvp", "model": None, "definitions": {"theirs": {"predictions": "x"}}}
    scored = write_run(tmp_path / "scored", PAIRS, rows, **about)
    text = str(results_table(run("a", "mmvp", {"direct": range(20)}), scored))
    assert re.search(r"^unknown model\n +theirs +100\.0 \(\+50\.0\*\)", text, re.M)


def test_runs_with_no_answer_are_refused(tmp_path):
    with pytest.raises(VicInputError, match="No question has an answer"):
        results_table(write_run(tmp_path, PAIRS, [error_row(PAIRS[0], "direct")]))


@pytest.fixture
def oddly_named(run):
    return results_table(run("=1+1", "custom", {"direct": [], ODD_NAME: []}, model="@m\x1b[2J\nn"))


def test_names_stay_text(oddly_named):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for page in (oddly_named._repr_html_(), markdown.render(oddly_named.to_markdown())):
        cells = re.findall(r"<td[^>]*>([^<]*)</td>", page)
        assert ODD_NAME in map(html.unescape, cells)
    assert "@m\\x1b[2J n\n" in str(oddly_named)
    header, _, last = csv.reader(io.StringIO(oddly_named.to_csv()))
    assert (header[3], last[:2]) == ("'=1+1 accuracy", ["'@m\\x1b[2J\nn", ODD_NAME])
    assert (
        r"\quad [a]\textbar{}b\_c\_ *d* \textless{}i\textgreater{}\&amp; \$x\$ 5\% \#\{e\}"
        r"\textasciitilde{}\textasciicircum{}\textbackslash{}f-{}-`g` & 0.0"
    ) in oddly_named.to_latex()


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_with_no_package(oddly_named, runs, tmp_path):
    body = oddly_named.to_latex() + results_table(runs).to_latex()
    document = rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "table.tex").write_text(document)
    subprocess.run(["pdflatex", "-interaction=batchmode", "table.tex"], cwd=tmp_path, check=True)
