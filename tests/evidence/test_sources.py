"""Where a value is printed, and when one that is not is doubted."""

import json
import random
from datetime import date

import pytest

from tests.images.pdfs import pdf_of, shown
from tests.support.print import Print, claiming, replying
from tests.support.replies import NoJson
from vic_graph import ask
from vic_graph.testing import FakeVisionModel, rated_reply

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
DATE = {"type": "string", "format": "date"}


def fill(page, values, optional=(), **shapes):
    shapes = {k: NUMBER if isinstance(v, float) else TEXT for k, v in values.items()} | shapes
    required = [name for name in shapes if name not in optional]
    schema = {"type": "object", "properties": shapes, "required": required}
    return page.ask(None, json.dumps(values), response_format=schema).fields


def texts(part):
    return [source["text"] for source in part["sources"]]


@pytest.mark.parametrize(
    ("value", "shape", "printed", "doubt"),
    [
        (1234.5, NUMBER, "1.234,50 €", None),
        (1234.5, NUMBER, "USD1,234.50", None),
        (9.0, NUMBER, "19.00", "not_printed"),
        (9.0, NUMBER, "9.001", "not_printed"),
        (5.0, NUMBER, "-5.00", "contradicted"),
        (2018.0, NUMBER, "05/03/2018", "not_printed"),
        (46.0, NUMBER, "15:46", "not_printed"),
        ("9.00", TEXT, "19.00", "not_printed"),
        ("1250", TEXT, "12.50", "not_printed"),
        ("2048", TEXT, "20481", "not_printed"),
        ("A-17", TEXT, "A-17.5", "not_printed"),
        ("2018-03-05", DATE, "05.03.2018", None),
        ("2018-03-05", DATE, "le 5 mars 2018", None),
        ("2018-05-03", DATE, "05.03.2018", "not_printed"),
        ("03/04/2018", TEXT, "March 4, 2018", None),
        ("03/04/2018", TEXT, "04/03/2018", "contradicted"),
        ("2018-03-05T15:46:00", TEXT, "5 Mar 2018 3:46 PM", None),
        ("2018-03-05T15:48:00", TEXT, "5 Mar 2018 3:46 PM", "contradicted"),
        ("2018-03-05 15:46", TEXT, "5 Mar 2018 3:46 PM", None),
        ("March 5, 2018 at 3:46 PM", TEXT, "05.03.2018 15:46", None),
        ("9:41 AM", TEXT, "09:41", None),
        ("9:41 PM", TEXT, "09:41", "not_printed"),
        ("2024-04-03", DATE, "03/04/2024", "unchecked"),
        ("2024-04-03", DATE, "03/04/2024 to 03/28/2024", "contradicted"),
        ("2024-03-04", DATE, "03/04/2024 to 03/28/2024", None),
        (1.25, NUMBER, "$1,250", "unchecked"),
        (1.25, NUMBER, "1,250 kg", "unchecked"),
        (27.5, NUMBER, "Rp 27.500", "unchecked"),
        (27500.0, NUMBER, "Rp 27.500", None),
        (1.25, NUMBER, "1,250 kg at 4,50", None),
        (25000.0, NUMBER, "$ 25.000", "unchecked"),
        ("INV-2024", TEXT, "INV-2024-0417", "not_printed"),
        ("16-13", TEXT, "60-16-13", "not_printed"),
        ("NL91ABNA0417164300", TEXT, "NL91 ABNA 0417 1643 00", None),
        ("EUR", TEXT, "4,50 €", None),
        ("USD", TEXT, "4,50 €", "contradicted"),
        ("Café Müller", TEXT, "CAFE MULLER", None),
        ("东方书店", TEXT, "北京东方书店", None),
    ],
)
def test_a_value_is_matched_by_value(value, shape, printed, doubt):
    field = fill(Print("Heading", f"It | {printed}"), {"it": value}, it=shape)["it"]
    assert field["doubts"] == ([doubt] if doubt else [])
    assert texts(field) == ([printed] if doubt in (None, "unchecked") else [])


def test_part_of_a_word_is_no_source():
    assert texts(fill(Print("Planning"), {"it": "Ann"})["it"]) == []


def test_a_date_may_go_on_in_the_next_line():
    field = fill(Print("It begins on 17 March", "2025 at noon"), {"on": "2025-03-17"}, on=DATE)[
        "on"
    ]
    assert (texts(field), field["doubts"]) == (["It begins on 17 March 2025 at noon"], [])


def test_any_amount_or_date_is_placed_and_any_wrong_digit_is_doubted():
    dice, rows, right, wrong, shapes = random.Random(0), [], {}, {}, {}
    for n in range(0, 40, 2):
        cents, day = dice.randrange(10**3, 10**8), date(2000 + n, n % 12 + 1, dice.randint(1, 19))
        marks = str.maketrans(",.", dice.choice([",.", ".,", " ,", "'."]))
        rows += [f"{cents / 100:,.2f}".translate(marks)]
        rows += [day.strftime(dice.choice(["%d.%m.%Y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]))]
        right |= {f"a{n}": cents / 100, f"d{n}": day.isoformat()}
        wrong |= {f"a{n}": (cents + 1) / 100, f"d{n}": day.replace(year=2001 + n).isoformat()}
        shapes[f"d{n}"] = DATE
    page = Print(*rows)
    assert [texts(field) for field in fill(page, right, **shapes).values()] == [[r] for r in rows]
    assert all(field["doubts"] == ["not_printed"] for field in fill(page, wrong, **shapes).values())


def test_an_address_spans_the_lines_of_its_column():
    page = Print("12 Quay Street | Invoice 7", "Bristol BS1 4DJ | Due today")
    (source,) = fill(page, {"address": "12 Quay Street, Bristol BS1 4DJ"})["address"]["sources"]
    assert source == {
        "image": 1,
        "box": pytest.approx([0.04, 0.04, 0.34, 0.108]),
        "text": "12 Quay Street Bristol BS1 4DJ",
    }


def test_of_two_places_the_one_with_the_label_is_the_source():
    page = Print("Subtotal 9.00", "Cash 9.00", "Total 9.00")
    fields = fill(page, {"total": 9.0, "subtotal": 9.0}, optional=["subtotal"])
    assert [texts(field) for field in fields.values()] == [["Total 9.00"], ["Subtotal 9.00"]]
    assert not fields["subtotal"]["unsure"]


def test_each_entry_of_a_list_has_the_sources_of_its_own_row():
    entry = {"type": "object", "properties": {"name": TEXT, "amount": NUMBER}}
    lines = [{"name": "Red jam", "amount": 19}, {"name": "Rye loaf", "amount": 19}]
    field = fill(Print(), {"lines": lines}, lines={"type": "array", "items": entry})["lines"]
    tops = [[f["sources"][0]["box"][1] for f in item["fields"].values()] for item in field["items"]]
    assert tops == [[0.28, 0.28], [0.24, 0.24]]
    assert not field["unsure"]


def test_booleans_enums_and_marked_fields_need_not_be_printed():
    unprinted = {"x-printed": False}
    fields = fill(
        Print(),
        {"paid": True, "kind": "food", "gist": "Bread", "tip": 4.5, "more": {"mood": "Glad"}},
        paid={"type": "boolean"},
        kind={"enum": ["food", "fuel"]},
        gist=TEXT | unprinted,
        tip={"anyOf": [NUMBER, {"type": "null"}]} | unprinted,
        more={"type": "object", "properties": {"mood": TEXT}} | unprinted,
    )
    assert [(field["doubts"], field["sources"]) for field in fields.values()] == [([], [])] * 5


@pytest.mark.parametrize("iban", ["20481", "GB29 NWBK 6016 1331"])
def test_a_field_that_is_repeated_or_invented_is_unsure(iban):
    fields = fill(Print(), {"iban": iban, "invoice_no": "20481"}, optional=["iban", "invoice_no"])
    assert (fields["iban"]["doubts"], texts(fields["iban"])) == (["not_printed"], [])
    assert not fields["invoice_no"]["unsure"]


def test_an_optional_field_that_is_left_empty_is_sure():
    assert not fill(Print(), {"total": 47.85, "iban": None}, optional=["iban"])["iban"]["unsure"]


@pytest.mark.parametrize(
    ("question", "reply", "printed", "sources", "doubts"),
    [
        ("What is the total?", "47.85.", None, ["TOTAL 47.85"], []),
        ("What is the total?", "It is **£47.85** on this receipt.", "£47.85", ["TOTAL 47.85"], []),
        ("Quel est le total ?", "Le total est de 47,85 €.", "47,85", ["TOTAL 47.85"], []),
        ("When?", "It was issued on March 5, 2018.", "March 5, 2018", ["Date: 05.03.2018"], []),
        ("Which shop is it?", "Harbour Bakery Ltd", None, ["Harbour Bakery Ltd"], []),
        ("How much do I owe?", "47.35", "47.35", [], ["not_printed"]),
        ("How many things were bought?", "7", None, [], []),
        ("What is the average price?", "9.50", None, [], []),
        ("What kind of paper is this?", "A receipt.", None, [], []),
    ],
)
def test_a_text_must_be_printed_only_where_it_was_copied(question, reply, printed, sources, doubts):
    result = Print().ask(question, claiming(reply, (reply, "Read it.", printed)))
    assert (texts(vars(result)), result.doubts, result.answer) == (sources, doubts, reply)


def test_of_a_chain_of_thought_only_the_conclusion_is_checked():
    reply = "1. The two items make 40.00 or so.\n2. Tax is added.\nAnswer: 47.85"
    result = Print().ask("What is the total?", replying(reply, "47.85"), strategy="cot")
    assert (texts(vars(result)), result.doubts) == (["TOTAL 47.85"], [])


@pytest.mark.parametrize(("reply", "pages"), [("60.00", [2]), ("50.00", [])])
def test_a_value_is_looked_for_on_the_page_that_the_question_names(reply, pages):
    file = pdf_of(shown("Total 50.00"), shown("Total 60.00"))
    settings = {"model": replying(reply), "strategy": "direct", "evidence": True}
    result = ask("What is the total on page 2?", file, **settings)
    assert ([source["page"] for source in result.sources], result.unsure) == (pages, not pages)


def test_only_a_very_small_models_near_miss_takes_the_printed_words_and_never_a_digit():
    question, small = "What is the shop's name?", {"prompt_style": "small"}
    assert Print().ask(question, "Harbor Bakery Ltd").answer == "Harbor Bakery Ltd"
    result = Print().ask(question, "Harbor Bakery Ltd", **small)
    assert result.answer == "Harbour Bakery Ltd"
    assert "Harbor Bakery Ltd" in result.warnings[0]
    result = Print().ask("What is the address?", "13 Quay Street, Bristol", **small)
    assert (result.answer, result.doubts) == ("13 Quay Street, Bristol", ["not_printed"])


@pytest.mark.parametrize(
    ("question", "part", "whole"),
    [
        ("What is the shop's name?", "Harbour", "Harbour Bakery Ltd"),
        ("What is the address?", "Bristol", "12 Quay Street, Bristol BS1 4DJ"),
        ("Which city is it?", "Bristol", "Bristol"),
    ],
)
def test_only_a_very_small_models_part_of_a_name_or_address_is_completed(question, part, whole):
    assert Print().ask(question, part, prompt_style="small").answer == whole
    assert Print().ask(question, part).answer == part


def test_a_very_small_models_value_needs_its_label():
    assert Print().ask("What is the IBAN?", "20481", prompt_style="small").unsure
    assert not Print().ask("What is the invoice no?", "20481", prompt_style="small").unsure
    assert not Print("Total incl. tax | 9.50").ask("Total?", "9.50", prompt_style="small").unsure


def test_a_field_asked_by_itself_is_checked_in_a_view_of_its_own():
    def respond(call):
        return rated_reply("47.85" if "the total?" in call.text else "Harbour Bakery Ltd", 0.9)

    model = NoJson(respond)
    schema = {"type": "object", "properties": {"total": NUMBER, "shop": TEXT}}
    schema["required"] = ["total", "shop"]
    result = Print().ask(None, model, response_format=schema, prompt_style="small")
    assert (result.unsure, len(result.regions)) == (False, 2)
    assert [len(call.images) for call in model.calls] == [1] * 4
    assert len({call.images[0]["base64"] for call in model.calls}) == 3


def test_the_rater_sees_the_sources_and_cannot_lift_the_doubt():
    seen = []

    def rater(claim):
        seen.append(claim.sources)
        return 1

    assert not Print().ask("Total?", replying("47.85"), rater=rater).unsure
    assert Print().ask("Total?", FakeVisionModel(lambda _: "47.35"), rater=rater).unsure
    assert [len(sources) for sources in seen] == [1, 0]
