import json
from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, create_model, field_validator

from tests.support.pictures import picture
from tests.support.replies import NoJson, cut_off
from vic_graph import VicModelError, ask
from vic_graph.testing import rated_reply

Colour = Literal["blue", "dark blue", "red"]


class Item(BaseModel):
    name: str
    price: Decimal
    count: int = 1


class Vendor(BaseModel):
    name: str
    city: str | None = None


def one(hint, **options):
    return create_model("One", shop_thing=(hint, Field(**options)))


def answered(schema, respond):
    def rated(call):
        reply = respond(call.text)
        return rated_reply(reply, 0.99) if isinstance(reply, str) else reply

    options = {"response_format": schema, "strategy": "direct", "confidence": "tokens"}
    return ask(None, picture("red"), model=NoJson(rated), **options)


def converse(schema, *replies, shown="Yes."):
    """The value and the result, given these replies in turn to the question for the value."""
    left = list(replies)
    result = answered(schema, lambda text: shown if "picture show" in text else left.pop(0))
    assert not left
    return json.loads(result.answer).popitem()[1], result


@pytest.mark.parametrize(
    ("hint", "reply", "value"),
    [
        (float, "RM 1,234.50.", 1234.5),
        (float, "1.234,50 €", 1234.5),
        (int, "There are three.", 3),
        (date, "The date is 30 MAR 18.", "2018-03-30"),
        (str, ' "Acme Ltd".', "Acme Ltd"),
        (str, 'The name of the shop is "Acme."', "Acme"),
        (str, "The Sky is Blue", "The Sky is Blue"),
        (str, "No. 5 Bakery", "No. 5 Bakery"),
        (bool, "No, it is not.", False),
        (Colour, "Answer: B", "dark blue"),
        (Colour, "C. red", "red"),
        (Colour, "A dark blue one.", "dark blue"),
        (Literal["B", "A"], "A.", "A"),
        (Literal["none", "some"], "None.", "none"),
        (Literal["A+", "A-", "AB"], "A-", "A-"),
        (Literal[10, 20], "20", 20),
        (list[str], "Tea, milk, and salt and pepper.", ["Tea", "milk", "salt and pepper"]),
        (list[str], "They are:\n1. Tea, hot\n2. Milk", ["Tea, hot", "Milk"]),
        (list[str], '["Tea", "Milk"]', ["Tea", "Milk"]),
        (list[str], "None.", []),
        (list[float], "1,200.50, 3 and 4", [1200.5, 3, 4]),
        (list[int], "1,2,3", [1, 2, 3]),
        (list[date], "May 3, 2018, 2018-05-04", ["2018-05-03", "2018-05-04"]),
        (list[Colour], "Red and blue.", ["red", "blue"]),
        (dict[str, int], "tea: 2, milk: one", {"tea": 2, "milk": 1}),
    ],
)
def test_a_reply_becomes_the_fields_type(hint, reply, value):
    read, result = converse(one(hint), reply)
    assert (read, result.warnings, result.unsure) == (value, [], False)


@pytest.mark.parametrize(
    ("form", "value"), [("time", "15:05:00"), ("date-time", "2018-10-19T15:05:00")]
)
def test_times(form, value):
    schema = {"properties": {"at": {"type": "string", "format": form}}}
    assert converse(schema, "19/10/2018 3:05 PM")[0] == value


@pytest.mark.parametrize(
    ("hint", "description", "question"),
    [
        (str, None, "What is the shop thing?\nGive a brief answer."),
        (str, "The shop thing's name.", "What is the shop thing's name?\nGive a brief answer."),
        (str, "as printed.", "What is the shop thing (as printed)?\nGive a brief answer."),
        (str, "Who sold it?", "Who sold it?\nGive a brief answer."),
        (bool, "Whether it is open.", "Is it true that it is open?\nAnswer yes or no."),
        (
            Literal["up", "down"],
            "Which way?",
            "Which way?\nA. up\nB. down\nAnswer with the letter.",
        ),
    ],
)
def test_wording(hint, description, question):
    asked = []
    answered(one(hint, description=description), lambda text: asked.append(text) or "Yes, up")
    assert asked == [question]


@pytest.mark.parametrize(
    ("description", "value", "warns"),
    [
        (None, "2018-04-03", True),
        ("As YYYY-MM-DD", "2018-04-03", True),
        ("Printed as DD/MM/YYYY", "2018-04-03", False),
        ("Printed as MM/DD/YYYY", "2018-03-04", False),
    ],
)
def test_an_ambiguous_date(description, value, warns):
    read, result = converse(one(date, description=description), "03/04/2018")
    assert (read, bool(result.warnings), result.unsure) == (value, warns, warns)


@pytest.mark.parametrize(
    ("replies", "value"),
    [
        (["Acme", "Yes."], "Acme"),
        (["Acme", "No."], None),
        (["None.", "Yes."], None),
        (["It is not shown in the image.", "Yes."], None),
    ],
)
def test_an_optional_field(replies, value):
    read, result = converse(one(str | None), replies[0], shown=replies[1])
    assert (read, result.warnings, result.unsure) == (value, [], False)


def test_an_unreadable_optional_field_is_none_and_unsure():
    read, result = converse(one(float | None), "Plenty")
    assert (read, result.unsure) == (None, True)
    assert "Plenty" in result.warnings[0]


@pytest.mark.parametrize(
    ("schema", "bad", "good", "value"),
    [
        (one(int, le=5), "7", "4", 4),
        (one(int), "2.5", "2", 2),
        (one(float), "Plenty", "2", 2),
        (one(str), "Not shown.", "Acme", "Acme"),
        (one(Colour), "Not red.", "Blue", "blue"),
        (one(list[int]), "1, lots", "1, 2", [1, 2]),
    ],
)
def test_one_repair_and_no_invented_value(schema, bad, good, value):
    read, result = converse(schema, bad, good)
    assert (read, result.doubts) == (value, ["repaired"])
    with pytest.raises(VicModelError, match=bad):
        converse(schema, bad, bad)


def test_a_classes_own_validator_gets_a_repair():
    class Code(BaseModel):
        code: str

        @field_validator("code")
        @classmethod
        def known(cls, value):
            assert value.startswith("X")
            return value

    assert converse(Code, "Y1", "X1")[0] == "X1"


def test_a_field_that_was_cut_off_is_unsure():
    _, result = converse(one(str), cut_off(rated_reply("12 Long Str", 0.99)))
    assert result.doubts == ["cut_off"]
    assert "cut off" in result.warnings[0]


def test_each_cell_of_a_list_of_objects_is_rated_by_its_own_reply():
    def respond(text):
        if "picture show" in text:
            return "No."
        if "price of the 2nd" in text:
            return rated_reply("1.20", 0.4)
        return "Two." if "How many" in text else "2.50" if "price" in text else "Tea"

    result = answered(one(list[Item]), respond)
    assert result.structured_response.shop_thing == [
        Item(name="Tea", price=price) for price in ("2.5", "1.2")
    ]
    rows = result.fields["shop_thing"]["items"]
    assert [row["fields"]["price"]["unsure"] for row in rows] == [False, True]
    assert converse(one(list[Item]), "None.")[0] == []


@pytest.mark.parametrize("count", ["35", "1000000"])
def test_a_list_that_is_cut_to_the_limit_is_unsure(count):
    entry = create_model("Entry", name=str)
    result = answered(one(list[entry]), lambda text: count if "How many" in text else "Tea")
    assert (len(result.structured_response.shop_thing), result.doubts) == (20, ["cut_off"])
    assert f"counted {count}" in result.warnings[0]


def test_an_optional_object_is_whole_or_none():
    def respond(text):
        return ("No" if "name" in text else "Yes") if "picture show" in text else "Rome"

    result = answered(one(Vendor | None), respond)
    assert (result.structured_response.shop_thing, result.unsure) == (None, True)
    assert result.warnings


class Everything(BaseModel):
    total: float = Field(gt=0)
    vendor: Vendor | None
    items: list[Item]
    grid: list[list[int]] = []
    colour: Colour = "red"
    day: date | None = None
    signed: bool | None = None


replies = st.sampled_from(["2", "1", "1", "Yes", "No", "none", "B", "", "1/2/03", "{a", "1e99"])


@settings(max_examples=30)
@given(st.lists(replies, min_size=7, max_size=7))
def test_any_replies_end_in_a_valid_object_or_a_reason(replies):
    try:
        outcome = answered(Everything, lambda text: replies[len(text) % 7]).structured_response
    except VicModelError as error:
        outcome = str(error)
    assert isinstance(outcome, Everything) or "no valid object" in outcome
