"""An answer that may be wrong is unsure, and the trace says why and where."""

import json
import math
import pickle
from datetime import date

import pytest
from langchain_core.messages import AIMessage
from pydantic import BaseModel, create_model, field_validator, model_validator

from tests.support.pictures import page
from tests.support.replies import by_node, cut_off, doubting, with_tokens
from vic_graph import VicModelError, ask
from vic_graph.testing import FakeVisionModel, rated_reply

PAGE = page((1600, 2000))


class Line(BaseModel):
    name: str
    amount: float


class Vendor(BaseModel):
    name: str


class Receipt(BaseModel):
    total: float
    tip: float | None = None
    day: date | None = None
    vendor: Vendor | None = None
    lines: list[Line] = []


class Bill(Receipt):
    @model_validator(mode="after")
    def adds_up(self):
        if self.total != sum(line.amount for line in self.lines):
            raise ValueError("the lines must add up to the total")
        return self


def bill(total, *amounts, **more):
    lines = [{"name": f"item {n}", "amount": amount} for n, amount in enumerate(amounts)]
    return {"total": total, "lines": lines, **more}


def direct(image, *replies, schema=Receipt, **settings):
    options = {"strategy": "direct", "confidence": "tokens", **settings}
    return ask("?", image, model=by_node(direct=[*replies]), response_format=schema, **options)


def adaptive(glance, closer, schema=Receipt, **settings):
    model = by_node(glance=glance, closer=closer)
    return ask("?", PAGE, model=model, response_format=schema, strategy="adaptive", **settings)


def doubts_in(fields, above=""):
    """The doubts of each unsure leaf, by path."""
    found = {}
    for name, part in fields.items():
        inner = doubts_in(
            part.get("fields") or dict(enumerate(part.get("items", []))), f"{above}{name}."
        )
        assert part["unsure"] == bool(part["doubts"])
        found |= inner or ({f"{above}{name}": part["doubts"]} if part["unsure"] else {})
    return found


@pytest.mark.parametrize("doubted", ["-", ".", "€", "5"])
def test_every_token_of_a_text_answer_counts(image, doubted):
    result = direct(image, doubting("-12.50 €", doubted), schema=None)
    assert result.doubts == ["low_probability"]


@pytest.mark.parametrize(
    ("doubted", "path"),
    [("-", "total"), (".", "total"), ("€", "vendor.name"), ("]", "lines"), ("7", "lines.1.amount")],
)
def test_each_token_of_an_object_counts_for_its_own_leaf(image, doubted, path):
    text = json.dumps(bill(-12.5, 3, 7, vendor={"name": "5 € Shop"}), ensure_ascii=False)
    assert doubts_in(direct(image, doubting(text, doubted)).fields) == {path: ["low_probability"]}


def test_a_probability_that_is_no_number_is_a_doubt(image):
    assert direct(image, with_tokens(("4", 1), ("2", math.nan)), schema=None).unsure


def test_a_character_split_over_two_tokens_shifts_no_field(image):
    parts = [b'{"shop":"Caf', b"\xc3", b"\xa9", b'","total":', b"2", b',"paid":', b"20", b"}"]
    tokens = [
        {"token": p.decode(errors="backslashreplace"), "bytes": [*p], "logprob": -(p == b"2")}
        for p in parts
    ]
    reply = AIMessage(b"".join(parts).decode(), response_metadata={"logprobs": {"content": tokens}})
    schema = create_model("Paid", shop=str, total=int, paid=int)
    assert doubts_in(direct(image, reply, schema=schema).fields) == {"total": ["low_probability"]}


@pytest.mark.parametrize(
    ("first", "second", "changed"),
    [
        ({"total": None, "tip": 1}, {"total": 0.0, "tip": 1}, "total"),
        ({"total": 1, "Tip": 2}, {"total": 1, "tip": 2}, "tip"),
        ({"total": 1, "_tip": 2}, {"total": 1, "tip": 2}, "tip"),
        ({"tip": 1}, {"total": 0.0, "tip": 1}, "total"),
        ({"total": 2, "day": "2021-08-00"}, {"total": 2, "day": "2021-08-01"}, "day"),
        ('{"total": 2, "tip": 1,}', {"total": 2, "tip": 1}, None),
    ],
)
def test_only_what_a_repair_changed_is_in_doubt(image, first, second, changed):
    result = direct(image, first, second)
    assert doubts_in(result.fields) == ({changed: ["repaired"]} if changed else {})


def test_a_line_made_up_to_fit_a_sum_is_in_doubt(image):
    result = direct(image, bill(10, 3, 5), bill(10, 3, 5, 2), schema=Bill)
    assert doubts_in(result.fields) == {f"lines.2.{key}": ["repaired"] for key in Line.model_fields}


@pytest.mark.parametrize(
    ("reply", "schema"),
    [
        (cut_off(rated_reply("The total is 1,2", 1)), None),
        ('{"total": 1}\n{"total": 2}', Receipt),
        ('{"total": 1, "total": 2}', Receipt),
    ],
)
def test_what_was_cut_is_unsure_at_every_threshold(image, reply, schema):
    result = direct(image, reply, schema=schema, accept_above=0, rater=lambda _: 1)
    assert (result.unsure, result.doubts, result.confidence) == (True, ["cut_off"], 0)
    assert result.warnings


@pytest.mark.parametrize(
    ("first", "second", "path"),
    [
        (cut_off(rated_reply(json.dumps(bill(8, 3, 5))[:-2] + ",", 1)), bill(8, 3, 5), "lines"),
        ('[{"total": 3}, {"total": 4}]', {"total": 4}, "total"),
    ],
)
def test_a_repair_does_not_bring_back_what_was_cut(image, first, second, path):
    assert direct(image, first, second).fields[path]["doubts"] == ["cut_off"]


def test_a_misspelled_key_inside_a_list_is_repaired_and_not_passed_over(image):
    schema = create_model("Receipts", all=(list[Receipt], ...))
    replies = {"all": [{"total": 9, "Tip": 2}]}, {"all": [{"total": 9, "tip": 2}]}
    assert direct(image, *replies, schema=schema).structured_response.all[0].tip == 2


@pytest.mark.parametrize("closer", [{"total": 9}, {"total": 9, "tip": None}])
@pytest.mark.parametrize("doubted", [["8"], ["8", "2.5"]])
def test_a_later_look_erases_nothing(closer, doubted):
    result = adaptive(doubting('{"total": 8, "tip": 2.5}', *doubted), closer)
    assert result.structured_response == Receipt(total=9, tip=2.5)
    assert result.fields["tip"]["unsure"] == ("2.5" in doubted)


@pytest.mark.parametrize(
    ("closer", "doubts"),
    [
        (bill(8, 3, 5), {}),
        (bill(6, 3, 5), {"total": ["looks_disagree"]}),
        (bill(8, 2, 5), {"lines.0.amount": ["looks_disagree"]}),
        (bill(8, 3), {"lines": ["looks_disagree"]}),
        (bill(8, 2, 5, 1), {"lines.0.amount": ["looks_disagree"]}),
    ],
)
def test_a_closer_look_that_contradicts_what_was_sure_leaves_it_unsure(closer, doubts):
    result = adaptive(doubting(json.dumps(bill(8, 3, 7)), "7"), closer)
    assert (result.structured_response.total, doubts_in(result.fields)) == (8, doubts)


def test_a_failed_rule_leads_to_the_deeper_look_and_not_to_a_repair():
    result = adaptive(bill(8, 3, 6), bill(8, 3, 5), Bill)
    assert [call["node"] for call in result.calls] == ["glance", "closer"]
    assert (result.structured_response.lines[1].amount, result.unsure) == (5, False)


def test_a_fields_own_validator_puts_only_that_field_in_doubt():
    class Tipped(Receipt):
        @field_validator("tip")
        @classmethod
        def is_small(cls, tip):
            assert tip < 10
            return tip

    model = by_node(glance={"total": 8, "tip": 25}, closer={"tip": 2.5})
    result = ask("?", PAGE, model=model, response_format=Tipped, strategy="adaptive")
    assert (result.structured_response, result.unsure) == (Tipped(total=8, tip=2.5), False)
    assert "total" not in model.calls[-1].text


@pytest.mark.parametrize("closer", [{"total": 3}, {"vendor": None}, "Sorry.", ""])
def test_a_valid_glance_outlives_a_deeper_look_that_gives_no_valid_object(closer):
    glance = json.dumps(bill(8, 3, 5, vendor={"name": "Acme"}))
    result = adaptive(doubting(glance, "8", "Acme"), closer, Bill)
    assert result.structured_response == Bill.model_validate_json(glance)
    assert set(doubts_in(result.fields)) == {"total", "vendor.name"}


def test_with_no_valid_object_the_error_has_the_last_reading_and_the_trace():
    with pytest.raises(VicModelError, match="must add up") as caught:
        adaptive(bill(8, 3, 6), bill(8, 3, 7), Bill)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.value == bill(8, 3, 7)
    assert [call["node"] for call in error.trace["calls"]] == ["glance", "closer", "closer"]
    assert "rule_failed" in error.trace["doubts"]


@pytest.mark.parametrize(
    ("accept_above", "closer", "unsure"), [(0.5, 0.6, False), (0.995, 0.99, True)]
)
def test_accept_above_judges_the_final_answer_and_sure_above_when_to_go_deeper(
    accept_above, closer, unsure
):
    looks = rated_reply("7", 0.7), rated_reply("7", closer)
    result = adaptive(*looks, None, accept_above=accept_above)
    assert (len(result.calls), result.unsure, bool(result.doubts)) == (2, unsure, unsure)


@pytest.mark.parametrize(
    ("verdict", "unsure"), [("supported", False), ("contradicted", True), ("same", True)]
)
def test_one_text_only_call_weighs_a_short_answer_that_is_worded_differently(
    image, verdict, unsure
):
    model = by_node(
        direct="He is surfing.", look_blind="Surfing", weigh_claims={"verdicts": [verdict]}
    )
    result = ask("?", image, model=model, strategy="direct", confidence="agreement")
    assert (result.unsure, len(result.calls), model.calls[-1].images) == (unsure, 4, [])


def test_agreement_rates_each_cell_of_a_list(image):
    def respond(call):
        return json.dumps(bill(8, 3, 5 if call.images == [image] else 6))

    options = {"strategy": "direct", "confidence": "agreement", "response_format": Receipt}
    result = ask(None, image, model=FakeVisionModel(respond), **options)
    assert doubts_in(result.fields) == {"lines.1.amount": ["looks_disagree"]}


@pytest.mark.parametrize("nothing", ["N/A", "The name is not visible in these views."])
def test_a_later_look_that_finds_nothing_is_not_sure_of_it(nothing):
    assert adaptive(rated_reply("Acme", 0.8), nothing, None).doubts == ["looks_disagree"]
    result = adaptive(doubting('{"name": "Acme"}', "Acme"), {"name": nothing}, Vendor)
    assert (result.structured_response.name, result.unsure) == ("Acme", True)


@pytest.mark.parametrize(
    "reply",
    [
        "Not legible",
        "Too blurry to read",
        "[unreadable]",
        "The name is cut off in these views.",
        "Sorry, I can't help with that.",
        "I am unsure.",
        "There is insufficient information.",
    ],
)
def test_a_model_that_is_certain_that_it_cannot_read_gives_no_sure_answer(image, reply):
    assert direct(image, reply, schema=None).doubts == ["low_probability", "unchecked"]
    assert direct(image, {"name": reply}, schema=Vendor).doubts == ["low_probability"]
