import json
import re

import pytest

from tests.evaluation.made_runs import call, error_row, question, row, write_run
from vic_graph.cli import main
from vic_graph.errors import VicInputError
from vic_graph.evaluation import write_report
from vic_graph.evaluation.analysis.comparison import compare_runs
from vic_graph.evaluation.report import print_table

QUESTIONS = [question(n, answer="yes" if n % 4 else "no") for n in range(40)]


def rows(method, right, questions=QUESTIONS):
    return [row(each, method, int(each.id) in right) for each in questions]


def methods(*folders):
    return {method.name: method for method in compare_runs(*folders)[-1].methods}


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def printed(*folders):
        print_table(*folders)
        return capsys.readouterr().out

    return printed


def test_the_table_gives_scores_counts_and_verdicts_in_80_columns(tmp_path, printed):
    results = rows("direct", range(20)) + rows("vic", range(1, 36)) + rows("cot", range(2))
    out = printed(write_run(tmp_path, QUESTIONS, results + rows("vic-noreflect", range(2, 23))))
    assert re.search(r"^vic +87\.5 \(7\d\.\d, 9\d\.\d\)", out, re.M)
    assert re.search(r"^commonest +75\.0", out, re.M)
    assert re.search(r"^vic +40 +0 +0 +3\.00 +300 +30 +3\.00", out, re.M)
    assert re.search(r"^vic +16 +1 +\+37\.5 .* better", out, re.M)
    assert re.search(r"^cot +0 +18 +-45\.0 .* worse", out, re.M)
    assert re.search(r"^vic-noreflect +3 +2 +\+2\.5 .* no clear difference", out, re.M)
    assert "corrected for 3 comparisons" in " ".join(out.split())
    assert max(map(len, out.splitlines())) <= 80


def test_errors_are_shown_and_not_scored_but_unparsed_replies_are_wrong(tmp_path, printed):
    vic = rows("vic", range(40), QUESTIONS[:29]) + [error_row(q, "vic") for q in QUESTIONS[30:]]
    vic.append(row(QUESTIONS[29], "vic", None))
    folder = write_run(tmp_path, QUESTIONS, rows("direct", range(40)) + vic)
    found = methods(folder)["vic"]
    assert (found.answered, found.errors, found.unparsed) == (30, 10, 1)
    assert found.scores.metrics["accuracy"].value == 29 / 30
    assert (found.against_direct.n, found.against_direct.broke) == (30, 1)
    assert "10 errors" in printed(folder)


def test_a_run_that_has_barely_started_can_be_reported(tmp_path, printed):
    results = [error_row(QUESTIONS[0], "vic")]
    folder = write_run(tmp_path, QUESTIONS, results, methods=["direct", "vic"])
    assert "unfinished, with 79 results to come" in printed(folder)


@pytest.mark.parametrize(("model", "warned"), [("local:tiny", True), ("openai:eyes", False)])
def test_an_embedded_models_seconds_come_with_a_caution(tmp_path, printed, model, warned):
    out = printed(write_run(tmp_path, QUESTIONS, rows("direct", range(40)), model=model))
    assert ("seconds include waiting" in " ".join(out.split())) == warned


def test_a_method_pays_for_a_plan_once_for_each_text_whoever_made_it(tmp_path):
    asked = [question(n, prompt=f"Text {n // 2}?") for n in range(4)]
    plan, look = call("plan", tokens=(40, 8), seconds=4), call("extract")
    # `vic` planned every question itself, and `vic-multi` took each plan from the cache.
    results = [row(q, "vic", True, calls=[plan, look]) for q in asked]
    results += [row(q, "vic-multi", True, calls=[look], reused=[plan]) for q in asked]
    found = methods(write_run(tmp_path, asked, results))
    cost = found["vic"].cost
    assert (cost.calls, cost.input_tokens, cost.output_tokens, cost.seconds) == (1.5, 120, 14, 3)
    assert found["vic-multi"].cost == cost


def test_unreported_tokens_are_not_shown_as_free(tmp_path, printed):
    calls = [call("plan", tokens=(None, None)), call("extract")]
    folder = write_run(tmp_path, QUESTIONS, [row(q, "vic", True, calls=calls) for q in QUESTIONS])
    assert re.search(r"^vic +40 +0 +0 +2\.00 +- +- +2\.00", printed(folder), re.M)


def test_a_run_borrows_direct_only_from_the_same_model_and_images(tmp_path):
    first = write_run(tmp_path / "a", QUESTIONS, rows("direct", range(10)))
    vic = rows("vic", range(30))
    planner = write_run(tmp_path / "b", QUESTIONS, vic, planner="other")
    model = write_run(tmp_path / "c", QUESTIONS, vic, model="other")
    images = write_run(tmp_path / "d", [question(q.id, group="x") for q in QUESTIONS], vic)
    assert methods(first, planner)["vic"].against_direct.fixed == 20
    assert methods(first, model)["vic"].against_direct is None
    assert methods(first, images)["vic"].against_direct is None


def test_names_stay_text_in_the_terminal(tmp_path, printed):
    folder = write_run(tmp_path, QUESTIONS, rows("[/bold]", range(9)), model="[red]\x1b[2J")
    out = printed(folder)
    assert "[red]\\x1b[2J" in out
    assert "[/bold]" in out


def test_the_command_prints_the_table_and_writes_the_page(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a/run", "b/run"):
        write_run(tmp_path / name, QUESTIONS, rows("direct", range(20)))
    assert main(["report", "a/run"]) == 0
    assert (tmp_path / "a/run/report.html").is_file()
    assert main(["report", "a/run", "b/run"]) == 0
    assert (tmp_path / "report.html").is_file()
    assert "b/run: custom" in capsys.readouterr().out


def test_the_page_never_replaces_a_runs_files(tmp_path):
    folder = write_run(tmp_path, QUESTIONS, rows("direct", range(20)))
    with pytest.raises(VicInputError, match=r"ends in \.html"):
        write_report(folder, out=folder / "results.jsonl")
    assert methods(folder)["direct"].answered == 40


def test_bad_folders_are_refused_with_the_reason(tmp_path):
    with pytest.raises(VicInputError, match=r"no run\.json"):
        write_report(tmp_path)
    with pytest.raises(VicInputError, match="at least one folder"):
        write_report()
    with pytest.raises(VicInputError, match="Upgrade"):
        write_report(write_run(tmp_path / "new", QUESTIONS, [], benchmark="next"))
    folder = write_run(tmp_path / "edited", QUESTIONS, rows("direct", ()))
    (folder / "results.jsonl").write_text(json.dumps({"id": "3", "method": "direct"}))
    with pytest.raises(VicInputError, match="direct result for question '3'"):
        write_report(folder)
