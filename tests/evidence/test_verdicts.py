"""The model repeats itself at every look, so only the print can tell right from wrong."""

import json
import random

import pytest

from tests.images.pdfs import pdf_of, shown
from tests.support.print import Print, claiming, replying
from tests.support.replies import by_node
from vic_graph import ask, check

TEXT, NUMBER, DATE = {"type": "string"}, {"type": "number"}, {"type": "string", "format": "date"}
BILL = "Subtotal | 38.00\nTax | 9.85\nTotal | 47.85\nCash | 50.00\nChange | 2.15"
TABLE = "Item | Qty | Amount\nTea | 3 | 3.00\nCake | 2 | 7.00\nJam | 1 | 4.50\nTotal |  | 14.50"
ROWS = [("Tea", 3, 3.0), ("Cake", 2, 7.0), ("Jam", 1, 4.5)]
COLUMNS = {"item": TEXT, "quantity": NUMBER, "amount": NUMBER}


def list_of(columns):
    return {"type": "array", "items": {"type": "object", "properties": columns}}


def entries(rows, columns=COLUMNS):
    return [dict(zip(columns, row, strict=True)) for row in rows]


def filled(rows, values, **shapes):
    shapes = {k: TEXT if isinstance(v, str) else NUMBER for k, v in values.items()} | shapes
    nullable = {name: {"anyOf": [shape, {"type": "null"}]} for name, shape in shapes.items()}
    schema = {"type": "object", "properties": nullable, "required": list(shapes)}
    page = Print(*rows.split("\n"))
    result = page.ask(None, json.dumps(values), response_format=schema, strategy="adaptive")
    assert json.loads(result.answer) == values
    return result


def doubted(result):
    return [path for path, field in result.fields.items() if field["unsure"]]


def doubted_cells(result):
    items = enumerate(result.fields["lines"]["items"])
    return [(n, name) for n, item in items for name, c in item["fields"].items() if c["unsure"]]


@pytest.mark.parametrize(
    ("rows", "name", "shape", "right", "wrong"),
    [
        ("Blood group: AB-", "blood_group", TEXT, "AB-", "AB+"),
        ("CRP | <5", "crp", TEXT, "<5", ">5"),
        ("CRP | <5", "crp", TEXT, "<5", "5"),
        ("Account: 00123456", "account", TEXT, "00123456", "123456"),
        (BILL, "total", NUMBER, 47.85, 38.0),
        (BILL, "total_amount", NUMBER, 47.85, 50.0),
        (
            "Total excl. VAT | 38.00\nVAT | 9.85\nTotal incl. VAT | 47.85",
            "total",
            NUMBER,
            47.85,
            38.0,
        ),
        ("Grand total | 47.85\nCash | 50.00", "total", NUMBER, 47.85, 50.0),
        (
            "Summe | 47,85\nBar | 50,00",
            "total",
            NUMBER | {"description": 'Under "Summe"'},
            47.85,
            50,
        ),
        ("Payment | ☐ Cash ☒ Card", "payment", TEXT, "Card", "Cash"),
        ("Payment | Cash ☐ Card ☒", "payment", {"enum": ["Cash", "Card"]}, "Card", "Cash"),
        ("Bill to: Ann Lee\nShip to: Bo Chan", "ship_to", TEXT, "Bo Chan", "Ann Lee"),
        ("Tax 1.31", "tax", NUMBER, 1.31, None),
        ("Tax 1.31", "tax", NUMBER | {"default": 0}, 1.31, 0),
        ("IBAN: DE89 3704 0044", "iban", TEXT, "DE8937040044", None),
        ("Dose: 50 mcg", "dose", TEXT, "50 mcg", "50 mg"),
        ("Glucose | 108 H | mg/dL", "glucose", TEXT, "108 mg/dL", "108 g/dL"),
        ("Limit: 25 km/h", "limit", TEXT, "25 km/h", "25 mph"),
        ("Total 20 USD", "total", TEXT, "20 USD", "20 ZAR"),
        ("Total JPY 5000", "total", TEXT, "¥5000", "$5000"),
        ("Dose | 50 | mcg", "dose", TEXT, "50 mcg", "50 mg"),
        ("Drug: Thyroxine 50 mcg", "drug", TEXT, "Thyroxine 50 mcg", "Thyroxine 50 mg"),
        ("Total $47.85\nAll amounts in CAD", "currency", TEXT, "CAD", "USD"),
        ("Total RM 47.85", "currency", TEXT, "MYR", "USD"),
        ("Total Rs 1939", "currency", {"enum": ["INR", "USD"]}, "INR", "USD"),
        ("Total 47,85 €", "currency", TEXT, "€", "$"),
        ("Total CAD 47.85", "total", TEXT, "47.85 CAD", "$47.85"),
        ("Total RM47.85", "total", TEXT, "MYR 47.85", "$47.85"),
        ("Status: NOT PAID", "status", TEXT, "NOT PAID", "PAID"),
        ("Status: PAID", "status", TEXT, "Paid", "Not paid"),
        ("Status: UNPAID", "status", TEXT, "Unpaid", "Paid"),
        ("Status: OVERDUE", "status", {"enum": ["paid", "overdue"]}, "overdue", "paid"),
        ("NOT PAID", "is_paid", {"type": "boolean"}, False, True),
        ("Paid: No", "paid", {"type": "boolean"}, False, True),
        ("Status: UNPAID\nDeposit paid | 5.00", "status", TEXT, "Unpaid", "Paid"),
        ("Tax 8% | 1.71", "tax", TEXT, "$1.71", "$8.00"),
        ("Date: 1.3.2018\nDue date: 4.4.2018", "date", DATE, "2018-03-01", "2018-04-04"),
        (
            "Check in | Check out\n1.3.2018 | 4.3.2018",
            "check_out",
            DATE,
            "2018-03-04",
            "2018-03-01",
        ),
        ("Money in | Money out\n20.00 | 9.00\nFee | 5.00", "money_out", NUMBER, 9.0, 5.0),
        ("Net | Tax | Total\n38.00 | 9.85 | 47.85", "total", NUMBER, 47.85, 38.0),
        ("Total | 14.65\nCash | -50.00\nChange | 35.35", "total", NUMBER, 14.65, 50.0),
        ("Paid in | 20.00\nBalance | -47.85\nLimit | 99.00", "balance", NUMBER, -47.85, 47.85),
        ("Balance | (47.85)", "balance", NUMBER, -47.85, 47.85),
        ("Total 1,250\nTax 1.31", "total", NUMBER, 1250, 1.25),
        ("Date: 03/05/2018\nSent 03/28/2018", "date", DATE, "2018-03-05", "2018-05-03"),
        (
            "Date: 03/05/2018",
            "date",
            DATE | {"description": "DD/MM/YYYY"},
            "2018-05-03",
            "2018-03-05",
        ),
    ],
)
def test_the_print_tells_right_from_wrong(rows, name, shape, right, wrong):
    assert filled(rows, {name: right}, **{name: shape}).doubts == []
    assert filled(rows, {name: wrong}, **{name: shape}).doubts == ["contradicted"]


@pytest.mark.parametrize(
    ("rows", "name", "shape", "value"),
    [
        ("Date: 03/05/2018", "date", DATE, "2018-05-03"),
        ("Date: 03/05/2018", "date", DATE | {"description": "As YYYY-MM-DD"}, "2018-03-05"),
        ("Total 1,250", "total", NUMBER, 1.25),
        ("Balance (47.85)", "balance", NUMBER, 47.85),
    ],
)
def test_print_that_reads_two_ways_is_unchecked_and_gets_no_deeper_look(rows, name, shape, value):
    result = filled(rows, {name: value}, **{name: shape})
    assert (result.doubts, len(result.calls)) == (["unchecked"], 1)


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        ("Contact: Mar\ufffdna Cas\ufffdllo", {"contact": "Martina Castillo"}),
        ("uay Street, Bristol BS1 4DJ", {"address": "Quay Street, Bristol BS1 4DJ"}),
        ("Code: aIb7Kx92", {"code": "alb7Kx92"}),
        ("Invoice no: S000022185", {"invoice_no": "SO00022185"}),
        ("OOO CeBepHbIN BeTep", {"seller": "ООО Северный ветер"}),
        ("Date: 03/05/2018", {"date": "03/05/2018"}),
        ("Date: 20/03/201711:12", {"date": "2017-03-20"}),
        ("Tax 9.85\nTotal 47.85", {"subtotal": 38, "tax": 9.85, "total": 47.85}),
        ("CGST 9% | 4.50\nSGST 9% | 4.50\nTo pay | 59.00", {"tax": 9}),
        ("Subtotal | 38.00\nVAT | 9.85\nAmount due | 47.85", {"total": 47.85}),
        ("Total incl. VAT | 47.85\nVAT summary\nTotal | 38.00 | 9.85", {"total": 47.85}),
        ("Tax ID 123456789\nTax 0.00", {"tax": None}),
        (TABLE, {"amount": 14.5}),
        (TABLE, {"amount_due": 14.5, "amount_paid": None}),
        ("Amount paid | 100.00\nBalance due | 140.00", {"amount_due": 140}),
        ("VAT 20% | 40.00\nTotal | 240.00", {"total_vat": 40}),
        ("Total amount | 9.03\nRounding | 0.02\nNet total | 9.05", {"total_amount": 9.05}),
        ("Subtotal | 23.75\nDiscount | -2.38\nTax | 1.71\nTotal | 23.08", {"discount": 2.38}),
        ("Net | 310.00\nLAUNCH10 | -31.00\nTotal | 279.00", {"discount": 31}),
        ("Last bill | 131.52\nPayment | -131.52\nBalance | 0.00", {"payment": 131.52}),
        ("SKU: BR-6204 | $5.00", {"sku": "BR-6204"}),
        ("Invoice date: 1.3.2018\nDate | Work\n15.2.2018 | Repair", {"date": "2018-03-01"}),
        ("Due date: 4 April 2024", {"due_date": "April 4"}),
        ("July 1 - July 31, 2014", {"start": "2014-07-01", "end": "2014-07-31"}),
        ("Acme Sdn Bhd\nTotal 47.85", {"currency": "MYR"}),
    ],
)
def test_a_right_value_is_sure_and_keeps_its_words(rows, values):
    assert filled(rows, values).doubts == []


def test_a_tax_is_no_tax_number_and_a_label_over_nothing_is_no_value():
    values = {"tax_id": None, "company_stamp": None}
    assert filled("Tax 1.31\nCompany stamp:", values, tax_id=TEXT, company_stamp=TEXT).doubts == []


def test_a_figure_that_the_reader_did_not_find_is_not_printed():
    result = filled(BILL, {"total": 47.35})
    assert result.doubts == ["not_printed"]
    assert 'total: The print says "Total 47.85".' in result.warnings


@pytest.mark.parametrize(
    ("printed", "day"),
    [
        ("4 April 2024", "5 April"),
        ("4 April", "2024-04-05"),
        ("4 April 2024", "2023-04-04"),
        ("47.85 on 4 April", "74.85 on 4 April"),
    ],
)
def test_another_day_or_year_is_not_printed(printed, day):
    assert filled(f"Due: {printed}", {"due": day}).doubts == ["not_printed"]


def test_a_code_of_three_numbers_is_no_date_in_another_calendar():
    result = filled("Shelf NA4/2-51\nDate: 29/11/2017", {"date": "2010-11-29"}, date=DATE)
    assert result.doubts == ["not_printed"]


def test_an_object_that_is_all_null_is_checked():
    assert doubted(filled(BILL, {"tax": None, "total": None, "tip": None})) == ["tax", "total"]


@pytest.mark.parametrize(
    "rows",
    ["Date: 1.3.2018\nDue date: 4.4.2018", "Invoice date: | Due date:\n1.3.2018 | 4.4.2018"],
)
def test_two_dates_swapped_are_both_doubted(rows):
    days, shapes = ["2018-03-01", "2018-04-04"], {"date": DATE, "due_date": DATE}
    right, wrong = (dict(zip(shapes, each, strict=True)) for each in (days, days[::-1]))
    assert doubted(filled(rows, right, **shapes)) == []
    assert doubted(filled(rows, wrong, **shapes)) == ["date", "due_date"]


def test_a_second_look_that_was_right_is_not_overwritten():
    model = by_node(direct={"group": "AB+"}, look_blind={"group": "AB-"})
    schema = {"type": "object", "properties": {"group": TEXT}}
    assert Print("Group: AB-").ask(None, model, response_format=schema).doubts == ["contradicted"]


@pytest.mark.parametrize("left_out", [[0], [1], [2], [1, 2], [0, 1, 2]])
def test_a_row_left_out_is_contradicted_on_the_list(left_out):
    rows = [row for n, row in enumerate(ROWS) if n not in left_out]
    result = filled(TABLE, {"lines": entries(rows), "total": 14.5}, lines=list_of(COLUMNS))
    assert (doubted(result), result.doubts) == (["lines"], ["contradicted"])


@pytest.mark.parametrize(
    "between", [["Subtotal |  | 7.00", "Food"], ["Fresh", "Sliced", "Boxed", "Gift wrapped"]]
)
@pytest.mark.parametrize(("count", "doubts"), [(2, []), (1, ["contradicted"])])
def test_a_row_past_a_subtotal_or_a_long_description_is_missed(between, count, doubts):
    rows = ["Cake 2.00 kg | 3.50 | 7.00", *between, "Tart 1.00 kg | 4.50 | 4.50"]
    columns = {"item": TEXT, "amount": NUMBER}
    lines = entries([("Cake", 7), ("Tart", 4.5)][:count], columns)
    assert filled("\n".join(rows), {"lines": lines}, lines=list_of(columns)).doubts == doubts


def test_a_statements_debits_may_be_negative_and_its_summary_is_no_row():
    rows = "Opening | Out | Closing\n90.00 | 30.50 | 59.50\nItem | Paid out | Balance"
    rows += "\nRent | 20.00 | 70.00\nFood | 10.50 | 59.50"
    columns = {"item": TEXT, "amount": NUMBER, "balance": NUMBER}
    lines = entries([("Rent", -20, 70), ("Food", -10.5, 59.5)], columns)
    assert filled(rows, {"lines": lines}, lines=list_of(columns)).doubts == []


def test_a_table_under_its_headings_takes_one_call():
    result = filled(TABLE, {"lines": entries(ROWS), "total": 14.5}, lines=list_of(COLUMNS))
    assert (result.unsure, len(result.calls)) == (False, 1)


@pytest.mark.parametrize(("count", "doubts"), [(4, []), (2, ["contradicted"])])
def test_a_tables_later_page_is_missed(count, doubts):
    rows = [(f"Part {letter}", n, 1.25 * n) for n, letter in enumerate("ABCD", 1)]
    printed = [shown("{} {} {:.2f}".format(*row), y=700 - n % 2 * 30) for n, row in enumerate(rows)]
    file = pdf_of("".join(printed[:2]), "".join(printed[2:]))
    schema = {"type": "object", "properties": {"lines": list_of(COLUMNS)}}
    model = replying(json.dumps({"lines": entries(rows[:count])}))
    result = ask(None, file, model=model, response_format=schema, strategy="direct", evidence=True)
    assert result.doubts == doubts


@pytest.mark.parametrize("headings", ["Item | Price | Amount", "Artikel | Preis | Betrag"])
@pytest.mark.parametrize(("amount", "cells"), [(7, []), (3.5, [(0, "amount")])])
def test_a_unit_price_is_not_the_lines_amount(headings, amount, cells):
    columns = {"item": TEXT, "quantity": NUMBER, "unit_price": NUMBER, "amount": NUMBER}
    lines = entries([("Cake", 2, 3.5, amount), ("Jam", 1, 4.5, 4.5)], columns)
    rows = f"{headings}\n2 Cake | 3.50 | 7.00\nJam | 4.50 | 4.50"  # The second count is computed.
    assert doubted_cells(filled(rows, {"lines": lines}, lines=list_of(columns))) == cells


@pytest.mark.parametrize("layout", ["{0} | {1} | {2}", "{0}\n | {1} | {2}", " | {1} | {2}\n{0}"])
@pytest.mark.parametrize("seed", range(2))
def test_a_quantity_belongs_to_its_own_entry_however_many_rows_that_takes(layout, seed):
    dice = random.Random(seed)
    rows = [(f"Part {c}", dice.randint(1, 3), dice.choice([4.25, 6.75])) for c in "BCDEFGHJ"]
    page, lines = "\n".join(layout.format(*row) for row in rows), entries(rows)
    assert filled(page, {"lines": lines}, lines=list_of(COLUMNS)).doubts == []
    at = dice.choice([n for n in range(1, len(rows)) if rows[n][1] != rows[n - 1][1]])
    lines[at]["quantity"] = rows[at - 1][1]
    result = filled(page, {"lines": lines}, lines=list_of(COLUMNS))
    assert doubted_cells(result) == [(at, "quantity")]


@pytest.mark.parametrize(
    ("question", "right", "wrong", "doubt"),
    [
        ("What is the platelet count?", "250", "205", "not_printed"),
        ("What is the platelet count?", "250", "90", "contradicted"),
        ("What is the total amount?", "47.85", "50.00", "contradicted"),
        ("What is the total?", "47.85", "38.00", "contradicted"),
    ],
)
def test_a_short_answer_is_checked_under_its_label(question, right, wrong, doubt):
    page = Print("Platelets | 250", "Glucose | 90", *BILL.split("\n"))
    assert [page.ask(question, reply).doubts for reply in (right, wrong)] == [[], [doubt]]


@pytest.mark.parametrize(
    "question", ["How much is it before tax?", "What is the total before tax?"]
)
def test_a_label_that_the_question_only_mentions_is_no_rival(question):
    assert Print(*BILL.split("\n")).ask(question, "38.00").doubts == []


@pytest.mark.parametrize(
    ("question", "answer", "claim", "step", "printed"),
    [
        ("Why did my payment fail?", "You sent less than the 47.35 due.", "", "the total", "47.35"),
        ("What do I owe?", "The total is 47.85. Of that, 2.15 is tax.", "", "the tax", "2.15"),
        ("What is the tip?", "There is no tip, only a total of 38.00.", "", "the total", "38.00"),
        ("What is the tax?", "No tax is shown on this bill.", "No tax is shown.", "it", None),
    ],
)
def test_the_print_names_a_sentences_false_claim(question, answer, claim, step, printed):
    model = claiming(answer, (claim or "It says so.", f"Read {step}.", printed))
    result = Print(*BILL.split("\n")).ask(question, model)
    (checked,) = result.claims
    assert (result.unsure, checked["verdict"]) == (True, "contradicted")
    assert checked["finding"] == ("Tax 9.85" if "tax" in answer else "Total 47.85")


def test_a_given_figure_that_only_the_reader_disputes_is_unchecked_and_not_contradicted():
    page, answer = Print("Total 47.35"), "You owe 47.85 in all on this bill."
    model = claiming(answer, ("The total is 47.85.", "Read the total.", "47.85"))
    result = check(answer, page.image(), model=model, evidence=True, reader=page)
    assert (result.doubts, result.claims[0]["verdict"]) == (["not_printed"], "unchecked")
    assert "Total 47.35" in result.claims[0]["finding"]


@pytest.mark.parametrize(("thing", "holds"), [("a company stamp", False), ("a tax", True)])
def test_a_label_overrules_a_denial_only_beside_a_value(thing, holds):
    named = {"premises": [{"text": thing}]}
    seen = {"things": [{"finding": "There is none.", "shown": "no"}]}
    model = by_node(name_premises=named, check_premises=seen, direct="1.31", look_blind="1.31")
    page = Print("Tax 1.31", "Company stamp:")
    result = page.ask(f"What does {thing} say?", model, check_premises=True)
    assert result.premises[0]["holds"] is holds


def test_a_field_that_is_not_asked_again_keeps_its_rating_and_a_warning_appears_once():
    page = Print(*["The parties agree to nothing much at all. " * 20] * 12, *BILL.split("\n"))
    schema = {"type": "object", "properties": {"tax": NUMBER, "total": NUMBER}}
    results = [
        page.ask(None, model, response_format=schema, strategy="adaptive")
        for model in (
            by_node(glance={"tax": 9.85, "total": 47.85}),
            by_node(
                glance={"tax": 9.85, "total": 38},
                closer={"total": 47.85},
                look_blind={"total": 47.85},
            ),
        )
    ]
    assert results[0].fields["tax"] == results[1].fields["tax"]
    assert (results[1].unsure, len(results[1].warnings)) == (False, 1)


@pytest.mark.parametrize(("total", "calls"), [({"total": 14.5}, 1), ({}, 2)])
def test_a_lists_length_takes_a_look_unless_it_adds_up_to_a_printed_field(total, calls):
    result = filled(TABLE, {"lines": entries(ROWS), **total}, lines=list_of(COLUMNS))
    assert (len(result.calls), result.unsure) == (calls, False)


def test_a_rate_beside_an_amount_is_no_witness():
    assert len(filled("Tax 15% | 16.94", {"tax": 15}).calls) == 2
