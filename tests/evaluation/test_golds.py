"""Gold answers as people write them, and the fields of a schema."""

import json
import warnings
from datetime import date
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import load_questions
from vic_graph.evaluation.grading.scoring import score, summarize
from vic_graph.evaluation.grading.verdicts import grade
from vic_graph.evaluation.questions import question_from_json, question_to_json
from vic_graph.evaluation.runs.upgrade import regraded, same_question

pytestmark = pytest.mark.filterwarnings("ignore:Dates such as")


def questions(*rows, **options):
    rows = [{"image": "a.png", "question": "Well?", **row} for row in rows]
    return load_questions("custom", rows, need_images=False, **options)


@pytest.mark.parametrize(
    ("row", "right", "wrong"),
    [
        ({"answer": "Y"}, ["Yes", "Yes, it is.", "Y"], ["No"]),
        ({"answer": "F"}, ["False", "no"], ["True"]),
        ({"answer": "Y", "question": "Which letter is it?"}, ["Y"], ["Yes"]),
        ({"answer": 1, "question": "Is it red?"}, ["Yes.", "1"], ["No."]),
        ({"answer": "12 cm"}, ["12", "12cm", "It is 12 centimetres long."], ["12 mm", "13 cm"]),
        ({"answer": "2.5kg"}, ["2.5", "about 2.50 kilograms"], ["2.5 lbs"]),
        ({"answer": "20 °C"}, ["20", "20 degrees", "20 degrees Celsius"], ["20°F"]),
        ({"answer": "12 cm²"}, ["12", "12 square centimeters"], ["12 cm"]),
        ({"answer": "3 apples"}, ["3", "There are three apples."], ["3 pears", "4"]),
        ({"answer": "3.2 joules"}, ["3.2", "It takes 3.20 joules."], ["3.2 watts"]),
        ({"answer": "$1.5 million"}, ["1,500,000", "1.5M"], ["1.5"]),
        ({"answer": "$1.2M"}, ["$1.2M", "$1.2 million", "$1,200,000"], ["$1.2B"]),
        ({"answer": "<18"}, ["< 18"], [">18", "18"]),
        ({"answer": "x ≥ 3"}, ["x >= 3"], ["x ≤ 3", "x > 3"]),
        ({"answer": "y = 2x + 1"}, ["y=2x+1"], ["y = 2x - 1", "y = -2x + 1"]),
        ({"answer": "y = -x"}, ["y=-x"], ["y = x"]),
        ({"answer": "√2"}, [r"$\sqrt{2}$"], ["2"]),
        ({"answer": "two"}, ["2", "There are two."], ["3"]),
        ({"answer": "3/4"}, ["3/4", "0.75"], ["4/3"]),
        ({"answer": "B", "question": "Which? (A) red (B) blue"}, ["(B) blue", "Blue."], ["red"]),
        ({"answer": "blue", "question": "Which?\nA. red\nB. blue"}, ["B"], ["A"]),
        ({"answer": "B"}, ["(B) blue", "B. blue", "b"], ["(A) red"]),
        ({"answer": "0.75<OR>3/4"}, ["0.75", "3/4"], ["0.7"]),
        ({"answer": "sofa <OR> couch"}, ["Sofa.", "It is a couch."], ["chair"]),
        ({"answer": "red<AND>blue"}, ["Blue and red."], ["red"]),
        ({"answers": ["NYC", "New York"]}, ["nyc", "New York"], ["York"]),
        ({"answers": '["1,200", "a lot"]'}, ["1200", "A lot."], ["1"]),
        ({"answers": "grey | gray", "answer": "silver"}, ["gray", "silver"], ["blue"]),
        ({"answers": [{"answer": "2"}, {"answer": "3"}]}, ["two", "3"], ["4"]),
        ({"answers": ["A", "C"], "choices": "x|y|z"}, ["A", "z"], ["B"]),
        ({"answer": "RM39.00", "kind": "amount"}, ["39", "Total: RM 39.00.", "39,00"], ["39.01"]),
        ({"answer": "1.200,50 €", "kind": "Money"}, ["€1,200.50"], ["1.2", "I can't tell."]),
        (
            {"answer": "€17.66"},
            ["17.66", "17.66 EUR", "17.66 euros", "Answer: €17.66 (about $19)"],
            ["$17.66", "USD 17.66", "It is 17.66 dollars.", "**£17.66**", "Answer: $17.66 (€16)"],
        ),
        ({"answer": "17.66 CAD", "kind": "amount"}, ["$17.66", "CA$17.66"], ["$17.66 USD"]),
        ({"answer": "RM 39.00", "kind": "amount"}, ["39 MYR"], ["$39.00", "Rs. 39"]),
        ({"answer": "€1.5 million"}, ["1.5 million euros"], ["1.5 million USD"]),
        ({"answer": "€5 <OR> $5"}, ["$5", "€5"], ["£5"]),
        ({"answer": "17.66"}, ["$17.66", "€17.66"], ["17.65"]),
        ({"answer": "30 MAR 2018", "kind": "date"}, ["30/03/18", "03/30/2018"], ["30/04/18"]),
        ({"answer": "03/04/18", "kind": "date"}, ["3-4-2018", "3 April 2018"], ["04/03/18"]),
        ({"answer": "ACME TOOLS LTD", "kind": "anls"}, ["Acme Tool Ltd."], ["Acme", ""]),
        (
            {"answer": "red", "question": "What colour is the car?"},
            ["The car is red."],
            ["The van is red."],
        ),
        ({"answer": "The car is red.", "question": "And the car?"}, ["The car is red"], ["Blue."]),
        ({"answer": "12", "kind": "text"}, ["12"], ["13"]),
        ({"answer": "1", "kind": "yes/no"}, ["yes"], ["no"]),
    ],
)
def test_a_gold_answer_accepts_what_it_means(row, right, wrong):
    (question,) = questions(row)
    assert [reply for reply in right + wrong if grade(question, reply).correct] == right
    assert question_from_json(json.loads(json.dumps(question_to_json(question)))) == question


@pytest.mark.parametrize(
    ("row", "prompt"),
    [
        ({"answer": "The cat sleeps on the sofa."}, "Well?"),
        ({"answer": "12 cm"}, "Well?\nAnswer with a whole number, in cm."),
        ({"answer": "5", "kind": "amount"}, "Well?\nGive a brief answer."),
        (
            {"answer": "B", "question": "Which? A) x B) y"},
            "Which? A) x B) y\nAnswer with the option's letter.",
        ),
    ],
)
def test_the_prompt_suits_the_answer(row, prompt):
    assert questions(row)[0].prompt == prompt


def test_a_tables_other_dates_show_that_the_month_comes_first():
    question, _ = questions(*({"answer": d, "kind": "date"} for d in ("03/04/18", "12/25/18")))
    replies = ("03/04/2018", "March 4, 2018", "3 April 2018", "04/03/18")
    assert [grade(question, reply).correct for reply in replies] == [True, True, False, False]


@given(st.dates(date(1990, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d/%m/%y", "%m-%d-%Y"]))
def test_any_date_matches_itself_and_not_its_swap(day, form):
    (question,) = questions({"answer": day.strftime(form), "kind": "date"})
    assert grade(question, f"It is dated {day.strftime(form)}.").correct
    if day.month != day.day <= 12:
        swapped = day.replace(month=day.day, day=day.month)
        assert not grade(question, swapped.strftime(form)).correct


def test_names_earn_partial_credit():
    (question,) = questions({"answer": "abcd", "kind": "name"})
    graded = [grade(question, reply) for reply in ("ABCD", "abcx", "abxx", "axxx")]
    assert [item.score for item in graded] == [1, 0.75, 0.5, 0]
    summary = summarize("custom", graded)
    assert (summary["accuracy"], summary["anls"]) == (0.75, 0.5625)


def test_a_kind_that_does_not_fit_is_refused_and_an_unknown_one_is_noted():
    with pytest.raises(VicInputError, match="row 1: the answer 'March' is not one whole date"):
        questions({"answer": "March", "kind": "date"})
    with pytest.warns(UserWarning, match="'counting' is not a known kind"):
        (question,) = questions({"answer": 3, "kind": "counting"})
    assert (question.expected.kind, question.extra) == ("integer", {"kind": "counting"})


@pytest.mark.parametrize(("gold", "reply"), [("Y", "Yes"), ("12 cm", "12"), ("a<OR>b", "b")])
def test_a_question_of_the_first_rules_is_recognised_and_regraded(gold, reply):
    record = {"id": "1", "prompt": "Well?\nAnswer with a word or a short phrase.", "answer": gold}
    record |= {"expected": {"kind": "text", "choices": [], "precision": None}}
    stored = question_from_json(record | {"group": "a.png", "categories": [], "facts": {}})
    now, edited, reworded = questions(
        {"answer": gold}, {"answer": "N"}, {"answer": gold, "question": "And?"}
    )
    assert [same_question(stored, each) for each in (now, edited, reworded)] == [True, False, False]
    row = {"response": reply, "extracted": reply, "correct": False}
    assert regraded(row, stored, was=stored, judged=False, rules=1)["correct"]


def test_a_verdict_of_the_second_rules_changes_with_the_currency_but_a_judges_stays():
    (price,) = questions({"answer": "€17.66"})
    (choice,) = questions({"answer": "A", "choices": "red|blue"})
    for question, reply, is_right in ((price, "$17.66", False), (choice, "Like blood.", True)):
        row = {"response": reply, "extracted": question.answer, "correct": True}
        assert regraded(row, question, was=question, judged=True, rules=2)["correct"] == is_right


class Vendor(BaseModel):
    name: str
    is_chain: bool


class Invoice(BaseModel):
    total: float
    issued: date
    vendor: Vendor
    currency: Literal["EUR", "EURO"]
    items: list[str]
    tip: float | None = None


FLAT = {"Total": "€ 9,50", "issued": "30 MAR 2018", "vendor.name": "Acme Tools", "tip": ""}
FLAT |= {"vendor.is_chain": "Y", "currency": "eur", "items": "nail; saw", "question": ""}
REPLY = {"total": 9.5, "issued": "2018-03-30", "currency": "EUR", "items": ["Nail", "saw"]}
REPLY |= {"vendor": {"name": "ACME TOOLS", "is_chain": True}, "tip": None}


@pytest.mark.parametrize("row", [FLAT, FLAT | {"tip": "N/A"}, REPLY | {"question": None}])
@pytest.mark.parametrize(
    ("change", "wrong"),
    [
        ({}, []),
        ({"total": 9.51, "tip": 0}, ["total", "tip"]),
        ({"issued": "2018-03-03", "currency": "EURO"}, ["issued", "currency"]),
        ({"vendor": None}, ["vendor.name", "vendor.is_chain"]),
        ({"items": ["nail"]}, ["items"]),
    ],
)
def test_each_field_is_graded_by_its_type(row, change, wrong):
    (question,) = questions(row, schema=Invoice)
    graded = grade(question, json.dumps(REPLY | change))
    assert [path for path, is_right in graded.fields.items() if not is_right] == wrong
    assert (graded.correct, question.prompt, question.extra) == (not wrong, "", {})


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [
        ("25/12/2018", "2018-12-25", "24/12/2018"),
        ("RM39.00", "39", "RM39.50"),
        ("€17.66", "17,66 EUR", "$17.66"),
        ("INV-2041", "inv 2041", "INV-2042"),
        ("020 7946 0018", "020-7946-0018", "020 7946 0019"),
        ("7 Hills Cafe", "7 HILLS CAFE.", "7 Hill Cafe"),
        ("12 High Street", "12, High Street", "98 High Street"),
        ("paid", "Paid", "unpaid"),
        ("John Smith", "JOHN  SMITH", "Jane Smith"),
    ],
)
def test_a_string_field_may_be_spelled_otherwise_but_has_no_near_miss(gold, right, wrong):
    schema = {"type": "object", "properties": {"field": {"type": "string"}}}
    (question,) = questions({"field": gold}, schema=schema)
    assert grade(question, json.dumps({"field": right})).correct
    assert not grade(question, json.dumps({"field": wrong})).correct


def test_objects_are_summed_by_field_and_whole():
    (question,) = questions(FLAT, schema=Invoice)
    replies = [f"```json\n{json.dumps(REPLY)}\n```", json.dumps(REPLY | {"total": 1})]
    summary = summarize("custom", [grade(question, r) for r in (*replies, '{"total": 9.5', "")])
    assert (summary["accuracy"], summary["unparsed"]) == (0.25, 2)
    assert (summary["fields"]["total"], summary["fields"]["issued"]) == (0.25, 0.5)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({k: v for k, v in FLAT.items() if k != "tip"}, "no column 'tip'"),
        (FLAT | {"currency": "USD"}, "row 1: in 'currency', 'USD' is not one of EUR, EURO"),
        (FLAT | {"Total": "free"}, "row 1: in 'total', the answer 'free' is not one whole amount"),
    ],
)
def test_a_table_that_does_not_fit_its_schema_is_refused(row, message):
    with pytest.raises(VicInputError, match=message):
        questions(row, schema=Invoice)


DENIALS = [
    "There is no oven in the image.",
    "I don't see an oven here; I only see 3 red pots.",
    "No, the photo does not show one.",
    "Let me look at the kitchen.\nFinal answer: no oven is visible.",
]


@pytest.mark.parametrize(
    ("row", "value"),
    [
        ({}, "red"),
        ({"kind": "name"}, "Miele"),
        ({"kind": "integer"}, "3"),
        ({"kind": "float"}, "3.25"),
        ({"kind": "date"}, "2018-03-05"),
        ({"choices": "red | blue"}, "red"),
    ],
)
def test_a_denial_is_right_only_where_the_thing_is_absent(row, value):
    absent, present = questions({**row, "answer": "<ABSENT>"}, {**row, "answer": value})
    assert absent.prompt == present.prompt
    absent = question_from_json(question_to_json(absent))
    assert all(grade(absent, reply).correct for reply in DENIALS)
    assert not any(grade(present, reply).correct for reply in DENIALS)
    others = [value, "No.", "Nothing.", "There is no way to tell.", "It is not red."]
    assert not any(grade(absent, reply).correct for reply in others)
    assert grade(present, value).correct


def test_a_short_denial_names_what_the_question_asks_about():
    (absent,) = questions({"question": "Which one is behind the wine glass?", "answer": "<ABSENT>"})
    assert all(grade(absent, reply).correct for reply in ("No wine glass.", "no glass"))
    assert not any(grade(absent, reply).correct for reply in ("No cars.", "No one."))


def test_a_denial_may_still_say_no_or_zero():
    _, *asked = questions({"answer": "<ABSENT>"}, {"answer": "no"}, {"answer": 0})
    assert all(grade(each, "No, there are no dogs.").correct for each in asked)


def test_rows_without_a_gold_answer_are_skipped_and_counted(tmp_path):
    rows = [{"question": "Well?", "answer": answer} for answer in ("", "yes", None, "no")]
    replies = tmp_path / "replies.json"
    replies.write_text(json.dumps(dict.fromkeys("1234", "yes")))
    with pytest.warns(UserWarning, match="Skipped 2 rows with an empty answer: rows 1, 3"):
        assert [question.id for question in questions(*rows)] == ["2", "4"]
    with pytest.warns(UserWarning, match="Skipped 2 rows"):
        metrics = score("custom", rows, replies)
    assert (metrics["n"], metrics["missing"], metrics["accuracy"]) == (2, 0, 0.5)
    with pytest.raises(VicInputError, match="no gold answer in any row"):
        questions(rows[0])


@pytest.mark.parametrize("kind", ["", "date"])
def test_a_gold_date_that_reads_two_ways_warns(kind):
    with pytest.warns(UserWarning, match="'03/05/2018' .* as 2018-05-03, not 2018-03-05"):
        questions({"answer": "03/05/2018", "kind": kind})
    with warnings.catch_warnings(action="error"):
        questions(*({"answer": day, "kind": kind} for day in ("03/05/2018", "25/05/2018")))
        questions({"answer": "03.05.2018", "kind": kind})


def test_a_typed_row_that_nobody_labelled_is_skipped():
    schema = {"properties": {"total": {"type": "number"}, "tip": {"type": ["number", "null"]}}}
    rows = {"total": "4", "tip": ""}, {"total": "", "tip": ""}
    with pytest.warns(UserWarning, match="Skipped 1 row"):
        assert len(questions(*rows, schema=schema | {"required": ["total"]})) == 1
    assert len(questions(*rows, schema=schema)) == 2
