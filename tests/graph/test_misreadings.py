"""Different answers do not agree, the answer's own words are rated, and no misreading is sure."""

from datetime import date, datetime
from decimal import Decimal
from itertools import combinations
from typing import Literal

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import create_model

from tests.support.replies import NoJson, by_node, doubting
from vic_graph import VicModelError, ask, create_vic_graph
from vic_graph.testing import FakeVisionModel, rated_reply

DIFFERENT = [
    ("No. 48213", "No. 99999"),
    ("$12", "€12", "-$12", "(12.00)"),
    ("No. of guests: 5", "No. of guests: 7"),
    ("No-smoking area", "No-parking area"),
    ("There is no Delete button.", "I can't see the image."),
    ("No, it is $480.00.", "No, $130.00"),
    ("Vendor: Acme\n\n**Total: $47.85**", "Vendor: Zeta\n\n**Total: $47.85**"),
    ("5 lakhs", "5 millions", "5 below", "5"),
    ("<5", ">5"),
    ("O+", "O-"),
    ("A*", "A"),
    ("0012345", "12345"),
    ("INV-2041-A", "2041"),
    ("Northwind", "Northwind Traders Ltd"),
]
SAME = [
    ("B. Paris", "B"),
    ("GB123456789", "GB 123 456 789"),
]


@pytest.mark.parametrize(
    ("answer", "other", "unsure"),
    [(*pair, True) for group in DIFFERENT for pair in combinations(group, 2)]
    + [(*pair, False) for pair in SAME],
)
def test_looks_agree_only_on_the_same_answer(image, answer, other, unsure):
    model = by_node(direct=answer, look_blind=other)
    result = ask("?", image, model=model, strategy="direct", confidence="agreement")
    assert (result.answer, result.unsure) == (answer, unsure)


@pytest.mark.parametrize(
    ("strategy", "reply", "doubted", "unsure"),
    [
        ("direct", "NO.53 JALAN SAGU", "53", True),
        ("direct", "Yes, the plate reads KX51 ABC.", "KX51", True),
        ("direct", "The total is 47.85.\nHope this helps!", "47.85", True),
        ("cot", "I add them up.\nAnswer: 47.85", "47.85", True),
        ("cot", "I add them up.\nAnswer: 47.85", "add", False),
    ],
)
def test_the_answers_own_words_are_rated(image, strategy, reply, doubted, unsure):
    model = FakeVisionModel(lambda _: doubting(reply, doubted))
    assert ask("?", image, model=model, strategy=strategy, confidence="tokens").unsure == unsure


@pytest.mark.parametrize("last", ["**Total: $47.85**", "**Confidence: high**"])
def test_a_labelled_last_line_in_bold_is_not_the_whole_answer(image, last):
    model = by_node(direct=doubting(f"Vendor: Meyer\n\n{last}", "Meyer"))
    assert ask("?", image, model=model, strategy="direct", confidence="tokens").unsure


@pytest.mark.parametrize(
    ("hint", "written", "doubted", "unsure"),
    [
        (dict[str, float], '{"Tea": 2.5, "Bun": 3}', "Bun", True),
        (dict[str, list[float]], '{"Bun": [2.5, 3]}', "Bun", True),
        (dict[str, create_model("Row", price=float)], '{"Bun": {"price": 3}}', "Bun", True),
        (dict[str, create_model("Row", price=float)], '{"Bun": {"price": 3}}', "price", False),
        (list[create_model("Row", price=float)] | None, '[{"price": 3}]', "price", False),
        (dict[str, float], '{"Bun": 3}', "thing", False),
    ],
)
def test_a_key_is_rated_unless_the_schema_names_it(image, hint, written, doubted, unsure):
    model = by_node(direct=doubting(f'{{"thing": {written}}}', doubted))
    assert (read(image, model, hint) == "unsure") == unsure


def read(image, model, hint):
    """One field's value, by its repr so that a Decimal's cents count, or "unsure"."""
    schema = create_model("One", thing=(hint, ...))
    try:
        result = ask(
            "?", image, model=model, response_format=schema, strategy="direct", confidence="tokens"
        )
    except VicModelError:
        return "unsure"
    return "unsure" if result.unsure else repr(result.structured_response.thing)


@pytest.mark.parametrize(
    ("hint", "written", "value"),
    [
        (datetime, '"20180403"', "unsure"),
        (date, '"0"', "unsure"),
        (date | None, '"N/A"', "None"),
        (str | None, '"N/A"', "None"),
        (str | None, '"null"', "None"),
        (str | None, '"n.a."', "None"),
        (str | None, '"—"', "None"),
        (str | None, '"Not visible in the image"', "None"),
        (str | None, '"Null"', "'Null'"),
        (str, '"N/A"', "'N/A'"),
        (Literal["N/A", "ok"] | None, '"N/A"', "'N/A'"),
        (Decimal, "12.50", "Decimal('12.50')"),
        (list[Decimal | None], "[12345678901234567.80]", "[Decimal('12345678901234567.80')]"),
        (float | str, "12.50", "12.5"),
    ],
)
def test_a_value_in_json_is_right_or_unsure(image, hint, written, value):
    assert read(image, by_node(direct=f'{{"thing": {written}}}'), hint) == value


@pytest.mark.parametrize(
    ("hint", "reply", "value"),
    [
        (float, "18.00-", "-18.0"),
        (float, "(12,00 €)", "-12.0"),
        (float, ",75 €", "0.75"),
        (float, "64.10 CR", "unsure"),
        (float, "Rp 25.000", "unsure"),
        (float, "<5", "unsure"),
        (float, "$1.2B", "unsure"),
        (float, "₹3 lakhs", "unsure"),
        (float, "3万", "unsure"),
        (Literal["paid", "due"], "It has not been paid", "unsure"),
        (bool, "It has not been paid", "unsure"),
        (bool, "No way to tell.", "unsure"),
        (str | None, "No way to tell.", "unsure"),
        (list[str], "No way to tell.", "unsure"),
        (list[int], "100,200,300", "unsure"),
        (list[str], "100,200,300", "unsure"),
        (date, "03/04/2018", "unsure"),
        (date, "03.04.2018", "datetime.date(2018, 4, 3)"),
        (Decimal, "12.50", "Decimal('12.50')"),
        (Decimal, "12,345,678,901,234,567.80", "Decimal('12345678901234567.80')"),
    ],
)
def test_a_value_asked_for_alone_is_right_or_unsure(image, hint, reply, value):
    model = NoJson(lambda c: rated_reply("Yes" if "picture show" in c.text else reply, 0.99))
    assert read(image, model, hint) == value


def test_a_decimal_keeps_its_cents_in_a_thread(image):
    schema = create_model("Bill", total=(Decimal, ...), rest=(dict, ...))
    model = by_node(direct='{"total": 12.50, "rest": {"a": [{"b": 1.50}]}}')
    graph = create_vic_graph(model, response_format=schema, checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    graph.invoke({"images": [image]}, thread, context={"strategy": "direct"})
    stored = graph.get_state(thread).values["answer"]
    assert stored == '{"total": "12.50", "rest": {"a": [{"b": 1.5}]}}'
