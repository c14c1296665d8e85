import json
import re
from dataclasses import replace

import pytest

from tests.evaluation.made_runs import (
    UNRATED,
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
from vic_graph.errors import VicInputError
from vic_graph.evaluation import choose_threshold, load_results, write_report
from vic_graph.evaluation.analysis.comparison import compare_runs
from vic_graph.evaluation.questions import Expected
from vic_graph.evaluation.report import print_table

QUESTIONS = [question(n, answer="yes" if n % 4 else "no") for n in range(40)]


def rows(method, right, questions=QUESTIONS):
    return [row(each, method, int(each.id) in right) for each in questions]


def methods(*folders):
    return {method.name: method for method in compare_runs(*folders)[-1].methods}


def verdicts(*folders, against=None):
    comparisons = compare_runs(*folders, against=against)[-1].comparisons
    return {each.method.name: each.difference for each in comparisons}


def said(out):
    return " ".join(out.split())


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def printed(*folders, against=None):
        print_table(*folders, against=against)
        return capsys.readouterr().out

    return printed


def test_the_table_gives_scores_counts_and_verdicts_in_80_columns(tmp_path, printed):
    results = rows("direct", range(20)) + rows("vic", range(1, 36)) + rows("cot", range(2))
    out = printed(write_run(tmp_path, QUESTIONS, results + rows("vic-noreflect", range(2, 23))))
    assert re.search(r"^vic +87\.5 \(7\d\.\d, 9\d\.\d\)", out, re.M)
    assert re.search(r"^commonest +75\.0", out, re.M)
    assert re.search(r"^vic +40 +0 +0 +0$", out, re.M)
    assert re.search(r"^vic +3\.00 +300 +30 +3\.00 +-$", out, re.M)
    assert re.search(r"^vic +16 +1 +\+37\.5 .* better", out, re.M)
    assert re.search(r"^cot +0 +18 +-45\.0 .* worse", out, re.M)
    assert re.search(r"^vic-noreflect +3 +2 +\+2\.5 .* no clear difference", out, re.M)
    assert "corrected for 3 comparisons" in said(out)
    assert max(map(len, out.splitlines())) <= 80


def test_errors_are_shown_and_not_scored_but_unparsed_replies_are_wrong(tmp_path, printed):
    vic = rows("vic", range(40), QUESTIONS[:29]) + [error_row(q, "vic") for q in QUESTIONS[30:]]
    vic.append(row(QUESTIONS[29], "vic", None))
    folder = write_run(tmp_path, QUESTIONS, rows("direct", range(40)) + vic)
    found = methods(folder)["vic"]
    assert found.counts == {"answered": 30, "errors": 10, "unparsed": 1, "warnings": 0}
    assert found.scores.metrics["accuracy"].value == 29 / 30
    assert (verdicts(folder)["vic"].n, verdicts(folder)["vic"].broke) == (30, 1)
    assert "10 errors" in printed(folder)


def test_a_run_that_has_barely_started_can_be_reported(tmp_path, printed):
    results = [error_row(QUESTIONS[0], "vic")]
    folder = write_run(tmp_path, QUESTIONS, results, methods=["direct", "vic"])
    assert "unfinished, with 79 results to come" in printed(folder)


@pytest.mark.parametrize(("model", "warned"), [("local:tiny", True), ("openai:eyes", False)])
def test_an_embedded_models_seconds_come_with_a_caution(tmp_path, printed, model, warned):
    out = printed(write_run(tmp_path, QUESTIONS, rows("direct", range(40)), model=model))
    assert ("encodes it for all" in said(out)) == warned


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
    assert re.search(r"^vic +2\.00 +- +- +2\.00 +-$", printed(folder), re.M)


@pytest.mark.parametrize("own", [{"reuse_plans": False}, {"planner_sees_image": True}])
def test_a_method_that_cannot_share_plans_pays_for_each(tmp_path, own):
    asked = [question(n, prompt="The same text?") for n in range(4)]
    results = [row(q, "vic", True) for q in asked]
    folder = write_run(tmp_path, asked, results, definitions={"vic": own})
    assert methods(folder)["vic"].cost.calls == 3


def test_dollars_are_for_a_thousand_questions(tmp_path, printed):
    calls = [call("direct", tokens=(1000, 100), model="openai:gpt-4o-mini")]
    results = [row(q, "direct", True, calls=calls) for q in QUESTIONS]
    assert re.search(
        r"^direct +1\.00 .* 0\.21$", printed(write_run(tmp_path, QUESTIONS, results)), re.M
    )


def test_a_run_with_another_planner_borrows_direct(tmp_path, printed):
    first = write_run(tmp_path / "a", QUESTIONS, rows("direct", range(10)))
    second = write_run(tmp_path / "b", QUESTIONS[:35], rows("vic", range(30)), planner="other")
    assert verdicts(first, second)["vic"].fixed == 20
    assert "a/direct, graded alike, on the 35 questions in both" in said(printed(first, second))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"judge": "strict"}, "judge"),
        ({"scorer": "mine:1234"}, "scorer"),
        ({"model": "other"}, "model"),
        ({"sampling": {"model temperature": 1}}, "model temperature"),
        ({"settings": {"max_image_side": 64}}, "max_image_side"),
        ({"questions": [question(q.id, answer=q.answer, group="x") for q in QUESTIONS]}, "data"),
        ({"questions": [replace(q, expected=Expected("name")) for q in QUESTIONS]}, "data"),
        ({"questions": [question(0, answer="yes"), *QUESTIONS[1:]]}, "data"),
        ({"questions": [question(0, answer="no", prompt="Else?"), *QUESTIONS[1:]]}, "data"),
    ],
)
def test_direct_is_never_borrowed_from_another_setup(tmp_path, printed, change, named):
    first = write_run(tmp_path / "a", QUESTIONS, rows("direct", ()))
    second = write_run(
        tmp_path / "b", **{"questions": QUESTIONS, **change}, rows=rows("vic", range(40))
    )
    assert verdicts(first, second) == {}
    assert f"which differs in {named}." in said(printed(first, second))


def test_another_model_can_be_chosen_as_the_reference_but_not_another_judge(tmp_path, printed):
    small = write_run(tmp_path / "small", QUESTIONS, rows("direct", range(10)), model="s")
    large = write_run(tmp_path / "large", QUESTIONS, rows("direct", range(30)), model="l")
    judged = write_run(tmp_path / "judged", QUESTIONS, rows("direct", range(30)), judge="j")
    assert verdicts(small, large, against="small/direct")["direct"].fixed == 20
    assert "in model (l vs s)" in said(printed(small, large, against="small/direct"))
    assert verdicts(small, judged, against="small/direct") == {}


def test_any_two_methods_are_compared_with_how_they_differ(tmp_path, printed):
    definitions = {
        "long": {"strategy": "vic"},
        "terse": {"strategy": "vic", "plan_prompt": "Be brief.", "max_steps": 3},
    }
    results = rows("long", range(10)) + rows("terse", range(30))
    folder = write_run(tmp_path, QUESTIONS, results, definitions=definitions)
    assert "terse differs from long in max_steps (3 vs 8), plan_prompt." in said(printed(folder))
    assert verdicts(folder)["terse"].verdict == "better"
    assert verdicts(folder, against="terse")["long"].verdict == "worse"
    with pytest.raises(VicInputError, match="Choose from long, terse"):
        print_table(folder, against="short")


def test_the_rows_own_plans_and_own_codes_models_are_differences(tmp_path, printed):
    plain = write_run(tmp_path / "a", QUESTIONS, rows("vic", range(10)) + rows("direct", ()))
    planned = [replace(each, chain=("Look.", "Answer.")) for each in QUESTIONS]
    given = write_run(tmp_path / "b", planned, rows("vic", range(30)) + rows("direct", ()))
    assert "direct and a/direct have the same" in said(printed(plain, given, against="a/direct"))
    assert "in the rows' own plans (40 vs 0)." in said(printed(plain, given, against="a/vic"))

    results = [row(q, "mine", True, calls=[call("ask", model="large")]) for q in QUESTIONS]
    own = {"model": None, "planner": None, "definitions": {"mine": {"function": "f:12"}}}
    mine = write_run(tmp_path / "c", QUESTIONS, results, **own)
    assert "add `--against a/direct`" in said(printed(plain, mine))
    assert "own code (f:12) on large;" in said(printed(plain, mine, against="a/direct"))


def test_scored_predictions_join_with_no_cost(tmp_path, printed):
    first = write_run(tmp_path / "a", QUESTIONS, rows("direct", range(10)))
    results = [without_trace(each) for each in rows("theirs", range(30), QUESTIONS[:38])]
    manifest = {"model": None, "planner": None, "definitions": {"theirs": {"predictions": "x"}}}
    scored = write_run(tmp_path / "b", QUESTIONS, results, **manifest)
    assert methods(first, scored)["theirs"].cost is None
    assert verdicts(first, scored)["theirs"].fixed == 20
    out = said(printed(first, scored))
    assert "theirs is scored predictions" in out
    assert "no prediction for 2 questions" in out
    assert "unfinished" not in out


def test_warnings_and_notes_are_shown(tmp_path, printed):
    results = [row(q, "vic", True, warnings=["The reply was cut off."]) for q in QUESTIONS]
    out = printed(write_run(tmp_path, QUESTIONS, results, notes=["Graded again."]))
    assert re.search(r"^vic +40 +0 +0 +40$", out, re.M)
    assert 'warnings on 40 of 40 questions, most often: "The reply was cut off."' in said(out)
    assert "Graded again." in out


def repeated(path, right, repeats):
    """`right(method, question number, repeat)`."""
    results = [
        row(q, method, right(method, int(q.id), repeat), repeat=repeat)
        for q in QUESTIONS
        for method in ("direct", "vic")
        for repeat in range(repeats)
    ]
    counts = {"direct": repeats, "vic": repeats}
    return write_run(path, QUESTIONS, results, benchmark="pope", repeats=counts)


def test_equal_repeats_are_not_more_questions(tmp_path, printed):
    once, often = (
        repeated(tmp_path / str(n), lambda m, q, _: q < (25 if m == "vic" else 20), n)
        for n in (1, 5)
    )
    for name, estimate in methods(once)["vic"].scores.metrics.items():
        again = methods(often)["vic"].scores.metrics[name]
        assert (again.value, again.interval) == (
            pytest.approx(estimate.value),
            pytest.approx(estimate.interval),
        )
    assert verdicts(often) == verdicts(once)
    assert methods(often)["vic"].cost == methods(once)["vic"].cost
    assert "unfinished" not in printed(often)


def test_a_lucky_repeat_is_averaged_with_the_others(tmp_path):
    folder = repeated(tmp_path, lambda m, q, r: r == (m == "direct") or q < 10, 4)
    assert methods(folder)["vic"].scores.metrics["accuracy"].value == (10 + 30 / 4) / 40
    found = verdicts(folder)["vic"]
    assert (found.n, found.fixed, found.broke, found.value) == (40, 0, 0, 0)


def test_confidence_is_ranked_in_the_table(tmp_path, printed):
    results = [
        row(q, "direct", n >= 10, confidence=n / 40, unsure=n < 15) for n, q in enumerate(QUESTIONS)
    ]
    assert re.search(
        r"^direct +40 .* 15 +1\.00$", printed(write_run(tmp_path, QUESTIONS, results)), re.M
    )


def test_an_answer_that_could_not_be_rated_ranks_last(tmp_path):
    results = [row(q, "direct", True, confidence=0.0, unsure=True) for q in QUESTIONS[:30]]
    results += [row(q, "direct", False, confidence=None, unsure=True) for q in QUESTIONS[30:]]
    found = methods(write_run(tmp_path, QUESTIONS, results))["direct"]
    assert found.auroc == 1


def test_with_rating_off_nothing_counts_as_unsure_or_gets_a_threshold(tmp_path, printed):
    folder = write_run(tmp_path, QUESTIONS, [row(q, "vic", True, **UNRATED) for q in QUESTIONS])
    assert "unsure" not in printed(folder)
    assert {each["unsure"] for each in load_results(folder)} == {None}
    with pytest.raises(VicInputError, match="has a confidence"):
        choose_threshold(folder)


def test_among_rated_answers_the_unrated_are_counted_apart(tmp_path, printed):
    results = [row(q, "vic", True, confidence=0.5, unsure=True) for q in QUESTIONS[:30]]
    results += [row(q, "vic", False, **UNRATED) for q in QUESTIONS[30:]]
    out = printed(write_run(tmp_path, QUESTIONS, results))
    assert re.search(r"unsure +not checked +AUROC *\n.*\nvic .* 30 +10 +1\.00$", out, re.M)


def test_a_schema_is_scored_by_field_and_by_whole_object(tmp_path, printed):
    asked = [receipt(n) for n in range(10)]
    results = [receipt_row(q, "direct", total=n < 8, shop=n > 2) for n, q in enumerate(asked)]
    out = printed(write_run(tmp_path, asked, results))
    for name, accuracy in [("total", 80), ("shop", 70), (r"\(whole object\)", 50)]:
        assert re.search(rf"^{name} +{accuracy}\.0 \(", out, re.M)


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
    assert methods(folder)["direct"].counts["answered"] == 40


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
