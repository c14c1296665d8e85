import json
import re
from pathlib import Path

import pytest
from PIL import Image
from scipy.stats import binom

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
@pytest.mark.parametrize(("n", "wrong"), [(44, 0), (45, 0), (76, 1), (77, 1), (200, 5), (200, 6)])
def test_it_is_the_exact_binomial_test_on_images(tmp_path, n, wrong, each):
    found = chosen(tmp_path, [(0.9, i >= wrong) for i in range(n)], each=each)
    assert found["accept_above"] == (0.9 if binom.cdf(wrong, n, 0.05) < 0.1 else None)


@pytest.mark.parametrize("name", ["100 images, 10 alike", "500, wrong only on large"])
def test_the_promise_holds_where_an_images_answers_are_all_alike(name):
    assert simulate(SOURCES[f"94.9% right: {name}"], trials=150)[0] <= 0.1


def test_most_of_what_could_be_accepted_is():
    short, accepted = simulate(SOURCES["500 images, 1 answer each"], trials=150)
    assert short <= 0.1
    assert accepted > 0.4  # With endless questions it would be 0.66.


def test_errors_among_the_surest_do_not_end_the_search(tmp_path):
    answers = [(1 - n / 1000, 2 < n < 600) for n in range(1000)]
    assert chosen(tmp_path, answers)["accepted"] == pytest.approx(0.6, abs=0.02)


def test_only_doubts_that_explain_the_confidence_can_be_accepted(tmp_path):
    answers = [(0.8, True, "low_probability")] * 60 + [(1.0, True, "rater", "not_printed")] * 30
    found = chosen(tmp_path, answers + [(None, True, "unrated")] * 10)
    assert (found["accept_above"], found["accepted"]) == (0.8, 0.6)


def test_a_typed_run_is_fitted_on_fields(tmp_path):
    asked = [receipt(n) for n in range(100)]
    fields = {"total": {"confidence": 0.99}, "shop": {"confidence": 0.5}}
    rows = [
        receipt_row(q, "vic", total=True, shop=False, confidence=0.5, fields=fields) for q in asked
    ]
    found = choose_threshold(write_run(tmp_path, asked, [*rows[1:], error_row(asked[0], "vic")]))
    assert (found["vic"]["accept_above"], found["vic"]["accepted"]) == (0.99, 0.5)


@pytest.mark.parametrize(("read", "accepted"), [("MARIA SCHMIDT", 1), ("Mario Schmitt", 0)])
def test_a_name_that_is_nearly_right_is_not_one_to_act_on(tmp_path, capsys, read, accepted):
    rows = [{"image": Image.new("RGB", (8, 8), n), "name": "Maria Schmidt"} for n in range(5)]
    model = FakeVisionModel(lambda _: rated_reply(json.dumps({"name": read}), 0.99))
    schema = {"properties": {"name": {"type": "string"}}, "required": ["name"]}
    options = {"model": model, "methods": ["adaptive"], "response_format": schema}
    assert evaluate("custom", rows, tmp_path, **options)["adaptive"]["accuracy"] == 1
    assert choose_threshold(tmp_path, 0.6)["adaptive"]["accepted"] == accepted
    main(["calibrate", str(tmp_path), "--accuracy", "0.6"])
    said = " ".join(capsys.readouterr().out.split())
    assert ("counts 5 nearly right names as wrong" in said) == (not accepted)


def test_questions_that_failed_are_said_to_be_left_out(tmp_path, capsys):
    asked = [question(n) for n in range(3)]
    rows = [error_row(asked[0], "vic"), *(row(q, "vic", True, confidence=0.9) for q in asked[1:])]
    main(["calibrate", str(write_run(tmp_path, asked, rows)), "--accuracy", "0.9"])
    assert "leaves out 1 question that failed" in " ".join(capsys.readouterr().out.split())


def test_as_many_questions_as_it_asks_for_give_a_threshold(tmp_path):
    answers = [(0.9, True)] * 7 + [(0.4, False)] * 3
    needed = chosen(tmp_path / "few", answers)["questions_needed"]
    assert 60 < needed < 90
    assert chosen(tmp_path / "more", answers * -(-needed // 10))["accept_above"] == 0.9


@pytest.mark.parametrize(
    ("answers", "said"),
    [
        (
            [(0.99937, True)] * 70 + [(0.99929, False)] * 30,
            "accept from confidence 0.9993: 70% of answers are accepted, and at least 95% of those "
            "are right. Set accept_above=0.9993",
        ),
        ([(0.9, True)] * 20, "no threshold can promise 95% right. More questions could change"),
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
        return rated_reply("Yes", 0.57) if n < 8 else rated_reply("No", 0.5699)

    def evaluated(name, **settings):
        rows = [
            {"image": Image.new("RGB", (8, 8), (n, 0, 0)), "question": f"thing {n}?", "answer": "Y"}
            for n in range(10)
        ]
        methods = {"a": VicSettings(strategy="direct", confidence="tokens", **settings)}
        evaluate("custom", rows, tmp_path / name, model=FakeVisionModel(respond), methods=methods)
        return tmp_path / name

    found = choose_threshold(evaluated("fit"), accuracy=0.7)["a"]
    assert (found["accept_above"], found["accepted"]) == (0.57, 0.8)
    used = load_results(evaluated("use", accept_above=found["accept_above"]))
    assert [each["unsure"] for each in used] == [False] * 8 + [True] * 2
