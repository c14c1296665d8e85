import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from benchmarks.acceptance import SOURCES, simulate
from tests.evaluation.made_runs import (
    adaptive_row,
    error_row,
    question,
    receipt,
    receipt_row,
    row,
    write_run,
)
from vic_graph import VicSettings
from vic_graph.cli import main
from vic_graph.evaluation import choose_threshold, evaluate, load_results
from vic_graph.evaluation.analysis.acceptance import THRESHOLDS, Tally
from vic_graph.evaluation.analysis.results import Rating
from vic_graph.evaluation.questions import Expected, Question
from vic_graph.testing import FakeVisionModel, rated_reply


def run(path, answers, *, each=1):
    """`answers` are (confidence, correct, *doubts). An image has `each` questions, all alike."""
    asked = [question(n, group=n // each) for n in range(len(answers) * each)]
    rows = [
        row(q, "direct", correct, confidence=confidence, unsure=bool(doubts), doubts=doubts)
        for q in asked
        for confidence, correct, *doubts in [answers[int(q.group)]]
    ]
    return write_run(path, asked, rows)


def chosen(path, answers, accuracy=0.95, **options):
    return choose_threshold(run(path, answers, **options), accuracy)["direct"]


@pytest.mark.parametrize("each", [1, 6])
@pytest.mark.parametrize(("accuracy", "fewest"), [(0.9, 37), (0.95, 75)])
def test_it_takes_as_many_faultless_images_as_the_docs_say(tmp_path, accuracy, fewest, each):
    found = [
        chosen(tmp_path / str(n), [(0.9, True)] * n, accuracy, each=each)["accept_above"]
        for n in (fewest - 1, fewest)
    ]
    assert found == [None, 0.9]


def test_the_chance_of_ever_passing_a_threshold_that_falls_short_is_under_a_tenth():
    """Exactly, for a run that is looked at after each of 150 images."""
    one = Tally.of([Rating("", 1.0, True), Rating("bad", 1.0, False)])
    still_looking, passed = np.array([1.0]), 0.0  # By the number of wrong answers.
    for n in range(1, 151):
        still_looking = np.convolve(still_looking, [0.7, 0.3])
        for wrong in np.flatnonzero(still_looking):
            rows = [0] * (n - wrong) + [1] * wrong
            if Tally(one.accepted[rows], one.wrong[rows], one.sizes[rows]).choose(0.7) is None:
                break
            passed, still_looking[wrong] = passed + still_looking[wrong], 0
    assert 0.04 < passed < 0.1


@pytest.mark.parametrize(
    "name",
    [
        "94.9% right: 100 images, 10 alike",
        "94.9% right: 500, wrong only on large",
        "94.9% right: 500, best of 3 methods",
        "94.9% right: grown by 50 to 1,000",
        "500 images, 2% with 60 harder",
    ],
)
def test_the_promise_holds_in_simulation(name):
    figures = simulate(SOURCES[name], trials=40)
    assert max(figures.short, figures.short_by_answer) <= 0.1


def test_most_of_what_could_be_accepted_is():
    figures = simulate(SOURCES["2,000 images, 1 answer each"], trials=100)
    assert figures.short <= 0.1
    assert figures.accepted >= 0.55  # With endless questions it would be 0.66.


def test_a_few_images_with_many_wrong_answers_do_not_hide_among_the_rest():
    ratings = [Rating(str(n), 0.9, True) for n in range(300)]
    assert THRESHOLDS[Tally.of([*ratings, Rating("large", 0.9, False)]).choose(0.95)] == 0.9
    assert Tally.of(ratings + [Rating("large", 0.9, False)] * 60).choose(0.95) is None


@pytest.mark.parametrize(("methods", "accepted"), [(["a"], 1), (["a", "b", "c"], 0)])
def test_the_methods_of_a_run_share_the_risk(tmp_path, methods, accepted):
    asked = [question(n) for n in range(80)]
    rows = [row(q, method, True, confidence=0.9) for q in asked for method in methods]
    assert choose_threshold(write_run(tmp_path, asked, rows))["a"]["accepted"] == accepted


@pytest.mark.parametrize(("pictures", "accepted"), [(50, 1), (1, 0)])
def test_copies_of_an_image_count_once(tmp_path, pictures, accepted):
    rows = [
        {"image": tmp_path / f"{n}.png", "question": "Is it red?", "answer": "yes"}
        for n in range(50)
    ]
    for n, each in enumerate(rows):
        Image.new("RGB", (8, 8), (n % pictures, 0, 0)).save(each["image"])
    model = FakeVisionModel(lambda _: rated_reply("Yes", 0.99))
    evaluate("custom", rows, tmp_path / "run", model=model, methods=["adaptive"])
    assert choose_threshold(tmp_path / "run", 0.9)["adaptive"]["accepted"] == accepted


def forms(path, notes, wrong_totals):
    """100 forms, each with a total and 24 optional fields that hold `notes`."""
    optional = dict.fromkeys((f"note_{n}" for n in range(24)), notes)
    gold = {"total": "9.50", **optional}
    expected = Expected("object", fields=tuple((path, "amount") for path in gold))
    asked = [Question(str(n), "", expected, json.dumps(gold), str(n)) for n in range(100)]
    rows = [
        row(q, "vic", True, confidence=0.99, fields={path: {"confidence": 0.99} for path in gold})
        | {"fields": dict.fromkeys(gold, True) | {"total": n >= wrong_totals}}
        for n, q in enumerate(asked)
    ]
    return write_run(path, asked, rows)


@pytest.mark.parametrize(("wrong_totals", "accepted"), [(50, 0), (0, 1)])
def test_fields_that_are_rightly_empty_do_not_count(tmp_path, wrong_totals, accepted):
    found = choose_threshold(forms(tmp_path, None, wrong_totals), 0.9)["vic"]
    assert (found["accepted"], list(found["fields"])) == (accepted, ["total"] * accepted)


def test_each_fields_own_accuracy_is_shown(tmp_path, capsys):
    found = choose_threshold(forms(tmp_path, "1", wrong_totals=50), 0.9)["vic"]
    assert found["fields"]["total"] == {"accepted": 100, "accuracy": 0.5}
    main(["calibrate", str(tmp_path), "--accuracy", "0.9"])
    said = " ".join(capsys.readouterr().out.split())
    assert "fall short by themselves: total (50%)." in said
    assert "total 100 50% note_0 100 100%" in said


def test_errors_among_the_surest_do_not_end_the_search(tmp_path):
    answers = [(1 - n / 1000, 2 < n < 600) for n in range(1000)]
    assert chosen(tmp_path, answers)["accepted"] == pytest.approx(0.6, abs=0.02)


def test_only_doubts_that_explain_the_confidence_can_be_accepted(tmp_path):
    answers = [(0.8, True, "low_probability")] * 120 + [(1.0, True, "rater", "not_printed")] * 60
    found = chosen(tmp_path, answers + [(None, True, "unrated")] * 20)
    assert (found["accept_above"], found["accepted"]) == (0.8, 0.6)


def test_a_typed_run_is_fitted_on_fields(tmp_path):
    asked = [receipt(n) for n in range(400)]
    fields = {"total": {"confidence": 0.99}, "shop": {"confidence": 0.5}}
    rows = [
        receipt_row(q, "vic", total=True, shop=False, confidence=0.5, fields=fields) for q in asked
    ]
    found = choose_threshold(write_run(tmp_path, asked, [*rows[1:], error_row(asked[0], "vic")]))
    assert (found["vic"]["accept_above"], found["vic"]["accepted"]) == (0.99, 0.5)


@pytest.mark.parametrize(("read", "accepted"), [("MARIA SCHMIDT", 1), ("Mario Schmitt", 0)])
def test_a_name_that_is_nearly_right_is_not_one_to_act_on(tmp_path, capsys, read, accepted):
    row = {"question": "Who signed?", "answer": "Maria Schmidt", "kind": "name"}
    rows = [{"image": Image.new("RGB", (8, 8), n), **row} for n in range(8)]
    model = FakeVisionModel(lambda _: rated_reply(read, 0.99))
    options = {"model": model, "methods": ["adaptive"]}
    assert evaluate("custom", rows, tmp_path, **options)["adaptive"]["accuracy"] == 1
    assert choose_threshold(tmp_path, 0.6)["adaptive"]["accepted"] == accepted
    main(["calibrate", str(tmp_path), "--accuracy", "0.6"])
    said = " ".join(capsys.readouterr().out.split())
    assert ("counts 8 nearly right names as wrong" in said) == (not accepted)


def test_questions_that_failed_are_said_to_be_left_out(tmp_path, capsys):
    asked = [question(n) for n in range(3)]
    rows = [error_row(asked[0], "vic"), *(row(q, "vic", True, confidence=0.9) for q in asked[1:])]
    main(["calibrate", str(write_run(tmp_path, asked, rows)), "--accuracy", "0.9"])
    assert "leaves out 1 question that failed" in " ".join(capsys.readouterr().out.split())


def test_as_many_questions_as_it_asks_for_give_a_threshold(tmp_path):
    answers = [(0.9, True)] * 7 + [(0.4, False)] * 3
    needed = chosen(tmp_path / "few", answers)["questions_needed"]
    assert 100 < needed < 160
    assert chosen(tmp_path / "more", answers * -(-needed // 10))["accepted"] == 0.7


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        (
            [(0.99937, True)] * 210 + [(0.99929, False)] * 90,
            "accept from confidence 0.9993: 70% of answers are accepted, and in the long run at "
            "least 95% of those are right, counting each image once. Set accept_above=0.9993",
        ),
        ([(0.9, True)] * 20, "reach 95%, but the sample is too small. It would take about 8"),
        ([(0.9, n > 0) for n in range(20)], "too small. With so thin a margin"),
        ([(1 - n / 200, n % 3 < 2) for n in range(200)], "More questions would have to go better"),
    ],
)
def test_the_command_says_it_in_words_or_in_json(tmp_path, capsys, answers, said):
    command = ["calibrate", str(run(tmp_path, answers)), "--accuracy", "0.95"]
    assert main(command) == 0
    assert said in " ".join(capsys.readouterr().out.split())
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == choose_threshold(tmp_path)


@pytest.mark.parametrize(
    ("flags", "said"),
    [(["--accuracy", x], "such as 0.95") for x in ("95", "1", "0", "nan")]
    + [(["--json"], "goes with --accuracy")],
)
def test_a_slip_is_explained(tmp_path, capsys, flags, said):
    assert main(["calibrate", str(run(tmp_path, [(0.9, True)])), *flags]) == 2
    assert said in capsys.readouterr().err


def test_a_run_with_no_confidence_says_how_to_get_one(capsys):
    stored = Path(__file__).parents[1] / "data" / "run-v1"
    assert main(["calibrate", str(stored), "--accuracy", "0.9"]) == 2
    assert "--confidence auto" in capsys.readouterr().err


def test_sure_above_is_not_offered_as_what_to_accept(tmp_path, capsys):
    asked = [question(n) for n in range(10)]
    rows = [adaptive_row(q, 0.5, first=False, deeper=True) for q in asked]
    assert main(["calibrate", str(write_run(tmp_path, asked, rows))]) == 0
    assert "does not say which answers are safe" in " ".join(capsys.readouterr().out.split())


def test_the_graph_accepts_just_what_was_fitted(tmp_path):
    def respond(call):
        n = int(re.search(r"thing (\d+)", call.text)[1])
        return rated_reply("Yes", 0.57) if n < 32 else rated_reply("No", 0.5699)

    def evaluated(name, **settings):
        rows = [
            {"image": Image.new("RGB", (8, 8), (n, 0, 0)), "question": f"thing {n}?", "answer": "Y"}
            for n in range(40)
        ]
        methods = {"a": VicSettings(strategy="direct", confidence="tokens", **settings)}
        evaluate("custom", rows, tmp_path / name, model=FakeVisionModel(respond), methods=methods)
        return tmp_path / name

    found = choose_threshold(evaluated("fit"), accuracy=0.7)["a"]
    assert (found["accept_above"], found["accepted"]) == (0.57, 0.8)
    used = load_results(evaluated("use", accept_above=found["accept_above"]))
    assert [each["unsure"] for each in used] == [False] * 32 + [True] * 8
