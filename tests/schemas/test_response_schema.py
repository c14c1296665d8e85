import json
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Annotated, Literal, NotRequired, TypedDict

import jsonschema
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain.agents.structured_output import AutoStrategy, ProviderStrategy, ToolStrategy
from pydantic import BaseModel, ConfigDict, Field, field_validator

from vic_graph import VicInputError
from vic_graph.answers.schemas import InvalidReply, ResponseSchema, value_at, with_values
from vic_graph.answers.schemas.replies import find_object
from vic_graph.models.markup import without_markup


def read(schema, text):
    found = find_object(without_markup(text), schema.shape)
    if found.problem:
        raise InvalidReply(found.problem)
    return schema.validate(found.value)


quick = settings(max_examples=50, derandomize=True, deadline=None, database=None)


class Vendor(BaseModel):
    name: str
    city: str | None = None


class Item(BaseModel):
    name: str
    price: Decimal


class Order(BaseModel):
    total: float = Field(description="The amount\n paid.", ge=0)
    day: date = Field(alias="orderDate")
    vendor: Vendor | None = None
    status: Literal["paid", "due"] = "due"
    items: list[Item] = Field(default_factory=list)


class Part(TypedDict):
    name: Annotated[str, ..., "What it is called"]
    size: Annotated[int, 1, "In mm"]
    note: "NotRequired[Annotated[str | None, 'Any remark']]"
    parts: NotRequired[list["Part"]]


def of(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


TEXT = {"type": "string"}
ORDER = {"total": 9.9, "orderDate": "2018-03-04"}
REPLY = json.dumps(ORDER)
both = pytest.mark.parametrize(
    "schema", [ResponseSchema(Order), ResponseSchema(Order.model_json_schema())]
)


@both
def test_fields(schema):
    assert {field.path: field.summary for field in schema.fields} == {
        "total": "total (number): The amount paid.",
        "orderDate": "order date (date)",
        "vendor.name": "vendor name (text, optional)",
        "vendor.city": "vendor city (text, optional)",
        "status": 'status (one of "paid", "due", optional)',
        "items": "items (list of entries with name (text); price (number or text), optional)",
    }


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy, AutoStrategy])
def test_langchains_strategies(strategy):
    assert ResponseSchema(strategy(Order)).json_schema == Order.model_json_schema()


def test_a_recursive_typed_dict():
    schema = ResponseSchema(Part)
    assert [(field.description, field.optional) for field in schema.fields] == [
        ("What it is called", False),
        ("In mm", True),
        ("Any remark", True),
        ("", True),
    ]
    leaf = {"name": "b", "size": None, "note": None, "parts": None}
    reply = leaf | {"parts": [leaf | {"parts": [leaf]}]}
    jsonschema.validate(reply, schema.for_provider)
    for reader in (schema, ResponseSchema(schema.json_schema)):
        value = reader.to_python(reader.validate(reply))
        assert value["parts"][0]["parts"] == [{"name": "b", "size": 1, "note": None}]


def test_a_dataclass():
    @dataclass
    class Visit:
        day: date
        guests: list[str] = field(default_factory=list)

    schema = ResponseSchema(Visit)
    value = read(schema, '{"day": "2018-03-04", "guests": null}')
    assert value == {"day": "2018-03-04", "guests": []}
    assert schema.to_python(value) == Visit(date(2018, 3, 4))


DOUBLING = {
    f"D{n}": of(a={"$ref": f"#/$defs/D{n + 1}"}, b={"$ref": f"#/$defs/D{n + 1}"}) for n in range(25)
}


@pytest.mark.parametrize(
    ("response_format", "cause"),
    [
        ("Order", "must be one pydantic class"),
        (ToolStrategy(Order | Item), "must be one pydantic class"),
        ({"type": "array"}, "must describe an object"),
        (of(a={"type": "text"}), "properties.a.type"),
        (of(a={"pattern": "("}), "regex"),
        (of(a={"enum": []}), "no values"),
        (of(a={"default": {1}}), "not plain JSON"),
        (of(a={"$ref": "other.json"}), "Only its own parts"),
        (of(a={"not": {"$ref": "other.json"}}), "Only its own parts"),
        (of(a={"$ref": "#/$defs/A"}), "does not define"),
        (of(a={"anyOf": [{"$ref": "#/properties/a"}]}), "defined as itself"),
        (of(a={"description": "x" * 200_000}), "too large"),
        ({"$ref": "#/$defs/D0", "$defs": DOUBLING | {"D25": TEXT}}, "too large"),
    ],
)
def test_a_bad_schema_names_its_cause(response_format, cause):
    with pytest.raises(VicInputError, match=cause):
        ResponseSchema(response_format)


def test_the_schema_for_providers():
    schema = ResponseSchema(
        {
            "title": "My form!",
            "definitions": {"Base": of(id={"const": 1})},
            "allOf": [{"$ref": "#/definitions/Base"}],
            "properties": {
                "size": {"type": ["integer", "null"], "minimum": 0, "default": None},
                "kind": {"oneOf": [{"const": "a"}, {"const": "b"}], "description": "Which"},
            },
        }
    )
    null = {"type": "null"}
    assert schema.for_provider == {
        "title": "My_form",
        "type": "object",
        "properties": {
            "id": {"type": "integer", "enum": [1]},
            "size": {"anyOf": [{"type": "integer", "minimum": 0}, null]},
            "kind": {
                "anyOf": [{"type": "string", "enum": ["a", "b"]}, null],
                "description": "Which",
            },
        },
        "required": ["id", "size", "kind"],
        "additionalProperties": False,
    }
    assert schema.validate({"id": 1, "size": None, "kind": None}) == {"id": 1, "size": None}


def test_a_free_form_field_is_kept():
    free = {"type": "object", "additionalProperties": TEXT}
    schema = ResponseSchema(of(labels=free))
    assert schema.for_provider["properties"]["labels"] == free


def test_a_choice_of_objects_takes_nulls_for_its_optional_fields():
    def pet(kind, extra):
        return {"properties": {"kind": {"const": kind}, extra: TEXT}, "required": ["kind"]}

    schema = ResponseSchema(of(pet={"oneOf": [pet("cat", "fur"), pet("dog", "lead")]}))
    assert schema.validate({"pet": {"kind": "dog", "lead": None}}) == {"pet": {"kind": "dog"}}


@both
@pytest.mark.parametrize(
    "text",
    [
        REPLY,
        f'Here {{it}} is:\n```json\n{REPLY}\n```\nNote the {{"total": 1}}.',
        f'<think>Maybe {{"total": 1, "orderDate": "</think>{REPLY}',
        f'A draft: {{"total": 1, "orderDate": "2000-01-01"}}. Corrected: {REPLY}',
    ],
)
def test_the_object_is_found(schema, text):
    value = read(schema, text)
    assert value.items() >= (ORDER | {"vendor": None, "status": "due"}).items()
    assert schema.validate(value) == value


@both
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("9.90", "no JSON object"),
        (f"<think>{REPLY}", "no JSON object"),
        (f'{REPLY} No: {{"total": 1', "stops before"),
        (f"[{REPLY}, {REPLY}]", "not a list"),
        (f'{{"order": {REPLY}}}', "must have the keys"),
        (REPLY.replace("9.9", "9,90"), "not valid JSON"),
        (REPLY.replace("9.9", "NaN"), "NaN"),
        (REPLY.replace("9.9", "1e999"), "NaN"),
        (REPLY.replace("9.9", '"inf"'), "NaN|total"),
        (REPLY.replace("9.9", "-1"), "total"),
        (REPLY.replace("9.9", "true"), "total"),
        (REPLY.replace("9.9", "null"), "total"),
        pytest.param(REPLY.replace("9.9", "[" * 5000 + "]" * 5000), "JSON", id="deep"),
        pytest.param(REPLY.replace("9.9", f'"{"x" * 5000}"'), "total", id="long"),
        (REPLY.replace("03-04", "02-31"), "orderDate"),
        (REPLY.replace('"2018-03-04"', "0"), "orderDate"),
        ('{"total": 1}', "orderDate"),
    ],
)
def test_a_bad_reply_gets_a_short_cause(schema, text, cause):
    with pytest.raises(InvalidReply, match=cause) as caught:
        read(schema, text)
    assert len(str(caught.value)) < 300


def test_cents_are_multiples_of_a_cent_and_times_are_checked():
    schema = ResponseSchema(of(price={"multipleOf": 0.01}, at={"format": "date-time"}))
    good = {"price": 19.99, "at": "2018-03-04T10:00:00"}
    assert schema.validate(good) == good
    for bad in ({"price": 19.995}, {"at": "yesterday"}):
        with pytest.raises(InvalidReply):
            schema.validate(good | bad)


def test_validators_transform_once_and_aliases_round_trip():
    class Bill(BaseModel):
        model_config = ConfigDict(strict=True, extra="forbid")
        cents: int = Field(validation_alias="dollars", serialization_alias="c")
        day: date
        note: str = None

        @field_validator("cents", mode="before")
        @classmethod
        def in_cents(cls, value):
            return int(str(value).lstrip("$")) * 100

    schema = ResponseSchema(Bill)
    value = schema.validate(read(schema, '{"dollars": "$2", "day": "2018-03-04", "note": null}'))
    assert schema.to_python(json.loads(json.dumps(value))) == Bill(dollars=2, day=date(2018, 3, 4))


def test_a_number_is_not_taken_for_an_optional_date():
    class Visit(BaseModel):
        day: date | None

    with pytest.raises(InvalidReply, match="day"):
        ResponseSchema(Visit).validate({"day": 0})


def test_only_some_fields():
    narrow = ResponseSchema(Order).only(["total", "vendor.city"])
    assert [field.path for field in narrow.fields] == ["total", "vendor.city"]
    assert narrow.for_provider["required"] == ["total", "vendor"]


def test_with_values_creates_and_empties_a_parent():
    base = {"vendor": None}
    named = with_values(base, {"vendor.name": "A", "vendor.city": None})
    assert named == {"vendor": {"name": "A", "city": None}}
    assert with_values(named, {"vendor.name": None}) == base == {"vendor": None}
    assert value_at(base, "vendor.name") is None


def test_a_required_object_may_have_nothing_shown():
    schema = ResponseSchema(of(shop={"properties": {"city": {"type": ["string", "null"]}}}))
    assert schema.validate(with_values({}, {"shop.city": None})) == {"shop": {"city": None}}


names = st.text('a. \\"{é', min_size=1, max_size=4)
values = st.recursive(
    st.integers() | st.text('a"\\{}[],:\n') | st.just("</think>"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner, max_size=2),
    max_leaves=4,
)


@quick
@given(names, names, values, st.sampled_from([None, 2]), st.data())
def test_any_names_and_values_are_found_and_never_completed(outer, inner, value, indent, data):
    schema = ResponseSchema(of(**{outer: of(**{inner: {}})}))
    [field] = schema.fields
    whole = {outer: {inner: value}}
    text = "Here it is: " + json.dumps(whole, indent=indent)
    assert read(schema, text) == whole == with_values({}, {field.path: value})
    assert value_at(whole, field.path) == value
    _, end = find_object(text, schema.shape).spans[field.path][-1]
    assert text[end:].split() == ["}", "}"] or text[end:] == "}}"
    with pytest.raises(InvalidReply):
        read(schema, text[: data.draw(st.integers(0, len(text) - 1))])
