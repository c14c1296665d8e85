from datetime import date
from decimal import Decimal
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, create_model, field_validator

from vic_graph.answers.schemas import ResponseSchema, ask_fields, with_values

Colour = Literal["blue", "dark blue", "red"]


class Item(BaseModel):
    name: str
    price: Decimal
    count: int = 1


class Vendor(BaseModel):
    name: str
    city: str | None = None


def one(hint, **options):
    return ResponseSchema(create_model("One", shop_thing=(hint, Field(**options))))


def converse(schema, *rounds, paths=None):
    """The answers and each round's questions, given exactly these rounds of replies."""
    asking, asked = ask_fields(schema, paths), []
    for replies in (None, *rounds[:-1]):
        asked.append([question.text for question in asking.send(replies)])
    with pytest.raises(StopIteration) as done:
        asking.send(rounds[-1])
    return done.value.value, asked


@pytest.mark.parametrize(
    ("hint", "reply", "value"),
    [
        (float, "RM 1,234.50.", 1234.5),
        (Decimal, "1.234,50 €", 1234.5),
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
    answers, _ = converse(one(hint), [reply])
    assert answers == ({"shop_thing": value}, [], {})


@pytest.mark.parametrize(
    ("form", "value"), [("time", "15:05:00"), ("date-time", "2018-10-19T15:05:00")]
)
def test_times(form, value):
    schema = ResponseSchema({"properties": {"at": {"type": "string", "format": form}}})
    assert converse(schema, ["19/10/2018 3:05 PM", "Yes"])[0].values == {"at": value}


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
    assert [asked.text for asked in next(ask_fields(one(hint, description=description)))] == [
        question
    ]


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
    answers, _ = converse(one(date, description=description), ["03/04/2018"])
    assert answers.values == {"shop_thing": value}
    assert bool(answers.warnings) == warns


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
    assert converse(one(str | None), replies)[0] == ({"shop_thing": value}, [], {})


def test_an_unreadable_optional_field_is_none_with_a_warning():
    answers, _ = converse(one(float | None), ["Plenty", "Yes"])
    assert answers.values == {"shop_thing": None}
    assert "Plenty" in answers.warnings[0]


@pytest.mark.parametrize(
    ("schema", "bad", "good", "value"),
    [
        (one(int, le=5), "7", "4", 4),
        (one(int), "2.5", "2", 2),
        (one(Decimal), "Plenty", "2", 2),
        (one(str), "Not shown.", "Acme", "Acme"),
        (one(Colour), "Not red.", "Blue", "blue"),
        (one(list[int]), "1, lots", "1, 2", [1, 2]),
    ],
)
def test_one_repair_and_no_invented_value(schema, bad, good, value):
    answers, asked = converse(schema, [bad], [good])
    assert answers.values == {"shop_thing": value}
    assert asked[0] != asked[1]
    answers, _ = converse(schema, [bad], [bad])
    assert answers.values == {}
    assert bad in answers.unreadable["shop_thing"]


def test_a_classes_own_validator_gets_a_repair():
    class Code(BaseModel):
        code: str
        other: int

        @field_validator("code")
        @classmethod
        def known(cls, value):
            assert value.startswith("X")
            return value

    answers, _ = converse(ResponseSchema(Code), ["Y1"], ["X1"], paths=["code"])
    assert answers.values == {"code": "X1"}


def test_a_list_of_objects():
    schema = one(list[Item], max_length=2)
    items = ["Tea", "$2.50", "2", "Yes", "Milk", "", "9", "No"]
    answers, asked = converse(schema, ["Five."], items, ["1.20"])
    assert "price of the 2nd entry" in asked[2][0]
    assert "counted 5" in answers.warnings[0]
    assert schema.to_python(schema.validate(answers.values)).shop_thing == [
        Item(name="Tea", price="2.5", count=2),
        Item(name="Milk", price="1.2"),
    ]
    assert converse(schema, ["None."])[0].values == {"shop_thing": []}


def test_a_huge_count_is_bounded():
    asking = ask_fields(one(list[Vendor]))
    next(asking)
    assert len(asking.send(["1000000"])) == 20 * 3


def test_an_optional_object_is_whole_or_none():
    schema = one(Vendor | None)
    answers, _ = converse(schema, ["Acme", "No", "Rome", "Yes"])
    assert schema.validate(with_values({}, answers.values)) == {"shop_thing": None}
    assert answers.warnings
    answers, _ = converse(schema, ["Acme", "No"], paths=["shop_thing.name"])
    assert list(answers.unreadable) == ["shop_thing.name"]


class Everything(BaseModel):
    total: float = Field(gt=0)
    vendor: Vendor | None
    items: list[Item]
    grid: list[list[int]] = []
    colour: Colour = "red"
    day: date | None = None
    signed: bool | None = None


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_replies_end_in_a_valid_object_or_a_reason(data):
    schema = ResponseSchema(Everything)
    reply = st.sampled_from(["2", "1", "1", "Yes", "No", "none", "B", "", "1/2/03", "{a", "1e99"])
    asking, replies = ask_fields(schema), None
    try:
        for _ in range(6):
            replies = [data.draw(reply) for _ in asking.send(replies)]
        pytest.fail("The questions never end.")
    except StopIteration as done:
        answers = done.value
    assert sorted([*answers.values, *answers.unreadable]) == sorted(f.path for f in schema.fields)
    if not answers.unreadable:
        assert isinstance(
            schema.to_python(schema.validate(with_values({}, answers.values))), Everything
        )
