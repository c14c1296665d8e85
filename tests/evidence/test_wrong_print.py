"""Being printed somewhere is not being right."""

import json

import pytest
from pydantic import create_model

from tests.images.pdfs import pdf_of, shown
from tests.support.print import Print, claiming, has_text, replying
from tests.support.replies import by_node
from vic_graph import VicModelError, ask
from vic_graph.testing import FakeVisionModel, rated_reply

Entry = create_model("Entry", name=str, count=int, amount=float)
TABLE = "Table 1", "Tea | 3 | 3.00", "Cake | 2 | 7.00", "Total |  | 10.00"


def typed(rows, reply, **hints):
    schema = create_model("Form", **{name: (hint, ...) for name, hint in hints.items()})
    return Print(*rows).ask(None, json.dumps(reply), response_format=schema)


def doubted(result):
    return [path for path, field in result.fields.items() if field["unsure"]]


@pytest.mark.parametrize(
    ("printed", "reply"),
    [
        ("2.5 mg", "25 mg"),
        ("Flat 1/23", "Flat 12/3"),
        ("1234.00", "12.34"),
        ("1 234,50 €", "234.50"),
    ],
)
def test_another_grouping_is_not_printed(printed, reply):
    assert typed([f"Value | {printed}"], {"value": reply}, value=str).doubts == ["not_printed"]


@pytest.mark.parametrize(
    ("printed", "reply", "doubts"),
    [
        ("DE89 3704 0044 0532 0130 00", "DE89370400440532013000", []),
        ("DE89 3704 0044 0532 0130 00", "DE89 3704 0044 0532", ["not_printed"]),
        ("DE89 3704 0044 0532 0130 00", "3704 0044 0532 0130 00", ["not_printed"]),
        ("0117 496 0123 12.50", "0117 496 0123", []),
        ("0117 496 0123", "0117 496", ["not_printed"]),
        ("Unpaid in full", "paid in full", ["contradicted"]),
        ("STATUSPAID IN FULL", "PAID IN FULL", []),
    ],
)
def test_a_fragment_of_a_code_or_a_word_is_unsure(printed, reply, doubts):
    assert typed([f"Value | {printed}"], {"value": reply}, value=str).doubts == doubts


@pytest.mark.parametrize("question", ["Would you tell me the total?", "Hoeveel is het totaal?"])
def test_no_wording_turns_the_check_off(question):
    model = claiming("47.35", ("It is 47.35.", "Read the sum.", "47.35"))
    assert Print().ask(question, model).doubts == ["not_printed"]


@pytest.mark.parametrize(
    ("name", "hint", "value"),
    [("account_number", str, "20481"), ("due_date", str, "05.03.2018"), ("tip", float, 9.85)],
)
@pytest.mark.parametrize("look_agrees", [True, False])
def test_under_a_label_that_no_field_has_the_blind_look_decides(name, hint, value, look_agrees):
    page = Print("Invoice number: 20481", "Invoice date: 05.03.2018", "Service 9.85", "Total 47.85")
    schema = create_model("Form", total=float, **{name: hint | None})
    glance = {"total": 47.85, name: value}
    model = by_node(glance=glance, look_blind={name: value if look_agrees else None})
    result = page.ask(None, model, response_format=schema, strategy="adaptive", on_doubt="closer")
    assert doubted(result) == ([] if look_agrees else [name])


@pytest.mark.parametrize(
    ("name", "row", "value"),
    [
        ("phone", "Tel: 0117 496 0123", "0117 496 0123"),
        ("purchase_order", "Terms: net | PO Number: 4500123987", "4500123987"),
        ("account_number", "Acct: 99120034", "99120034"),
        ("postal_code", "Seattle, WA 98101", "98101"),
    ],
)
def test_an_optional_field_may_have_a_short_label_and_a_postcode_none(name, row, value):
    reply = {"total": 47.85, name: value}
    assert doubted(typed([row, "Total 47.85"], reply, total=float, **{name: str | None})) == []


def test_of_rows_with_one_name_an_entry_takes_that_with_its_figures():
    reply = {"lines": [{"name": "Tea", "count": n, "amount": n} for n in (4, 3)]}
    result = typed(["Tea | 3 | 3.00", "Tea | 4 | 4.00"], reply, lines=list[Entry])
    assert doubted(result) == []


@pytest.mark.parametrize(("tip", "unsure"), [(19.0, ["tip"]), (1.9, [])])
def test_an_amounts_label_may_stand_before_a_count_or_a_rate(tip, unsure):
    rows = "Rye loaf | 1 | 19.00", "Tip | 10% | 1.90", "Total | | 20.90"
    assert (
        doubted(typed(rows, {"total": 20.9, "tip": tip}, total=float, tip=float | None)) == unsure
    )


def test_a_required_field_does_not_take_anothers_source():
    rows, reply = ["Subtotal | 50.00", "Total | 54.00"], {"subtotal": 50, "total": 50}
    result = typed(rows, reply, subtotal=float, total=float)
    assert (doubted(result), result.fields["total"]["sources"]) == (["total"], [])


def test_optional_amounts_under_labels_in_another_language_are_sure():
    rows, reply = ["Netto | 1.500,00", "Summe | 1.500,00"], {"subtotal": 1500, "total": 1500}
    assert doubted(typed(rows, reply, subtotal=float | None, total=float | None)) == []


@pytest.mark.parametrize(
    ("entries", "unsure"),
    [
        ([("Tea", 3, 3), ("Cake", 2, 7)], []),
        ([("Tea", 2, 10)], [(0, "count"), (0, "amount")]),
        ([("Tea", 1, 3)], [(0, "count")]),
        ([("Cake", 2, 7)] * 2, [(1, "name"), (1, "count"), (1, "amount")]),
    ],
)
def test_a_cell_is_looked_for_in_its_own_row(entries, unsure):
    reply = {"lines": [dict(zip(Entry.model_fields, entry, strict=True)) for entry in entries]}
    items = typed(TABLE, reply, lines=list[Entry]).fields["lines"]["items"]
    cells = (
        (n, name, cell) for n, item in enumerate(items) for name, cell in item["fields"].items()
    )
    assert [(n, name) for n, name, cell in cells if cell["unsure"]] == unsure


def test_a_second_look_that_fails_leaves_the_answer_unsure():
    def respond(call):
        if not has_text(call):
            raise VicModelError("The context is full.")
        return rated_reply("47.85", 0.99)

    result = Print().ask("What is the total?", FakeVisionModel(respond))
    assert (result.answer, result.doubts) == ("47.85", ["looks_disagree"])
    assert "context is full" in result.warnings[0]


def test_a_pdfs_replacement_text_is_no_evidence():
    marked = f"/Span<</ActualText(SECRET 99.99)>>BDC {shown('Amount 12.00', y=500)} EMC"
    model = replying("99.99")
    file = pdf_of(shown("Invoice from Harbour Bakery") + marked)
    result = ask("What is the amount?", file, model=model, strategy="direct", evidence=True)
    assert (result.doubts, "SECRET" in model.calls[0].text) == (["not_printed"], False)
    assert "Amount 12.00" in model.calls[0].text


def test_a_text_that_is_left_empty_is_unsure_beside_its_printed_value():
    reply = {"shop": "", "note": ""}
    assert doubted(typed(["Shop: Corner Deli", "Note:"], reply, shop=str, note=str)) == ["shop"]
