from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vic_graph.answers.comparing import may_be_reworded, same_value

quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)
LONG = (
    "The receipt from the corner shop lists two drinks and a sandwich, and its total comes to {}."
)

SAME = [
    ("GB123456789", "GB 123 456 789"),
    ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00"),
    ("7", "Seven", "**7**"),
    ("$1,200.50", "1200.5", "$1 200,50"),
    ("12,00 €", "12", "12.00"),
    ("9.00 €", "€9", "EUR 9.00"),
    ("RM9.00", "9.00 MYR"),
    ("14:30", "2:30 PM", "2:30 p.m.", "14:30:00"),
    ("-$5", "−5", "minus five"),
    ("2018-03-05", "05.03.2018", "5 mars 2018", "March 5th, 2018."),
    ("Smith & Sons Ltd.", "SMITH & SONS LTD"),
    ("B", "(B)", "B. Paris"),
    ({"a": [1, "x"]}, {"a": [1.0, "X"]}),
]
CONFLICTING = [
    ("There is no red Delete button.", "The red Delete button is greyed out."),
    tuple(map(LONG.format, ["$12.50", "$13.50", "€12.50", "-$12.50"])),
    ("No. 48213", "No. 99999", "No."),
    ("$12", "€12", "-$12", "(12.00)", "12.00-", "$12 million", "$12k", "12 cents", "$1.2"),
    ("<5", ">5", "5", "≤5", ".5", "5+", "5²", "52", "5 2", "5/2", "5:2"),
    ("O+", "O-", "O"),
    ("5'", '5"', "5'10", "510"),
    ("0012345", "12345"),
    ("INV-2041-A", "2041", "INV-2041-B", "INV-2041"),
    ("Northwind", "Northwind Traders Ltd", ""),
    ("25.000", "25", "25,000"),
    ("64.10", "64.10 CR"),
    ("5", "5 negative", "5 mn"),
    ("a.lee@example.com", "a-lee@example.com", "a_lee@example.com"),
    ("12 kg", "12 lb"),
    ("10:10 am", "10:10 pm", "10:10:10", "10"),
    ("9 CAD", "USD 9", "9 €"),
    ("03/04/2018", "04/03/2018", "3 April 2018"),
    ("2024-1-11", "2024-11-1"),
    ("Vitamin A", "Vitamin"),
    ("Red", "It is not red."),
    ("The invoice is paid.", "The invoice is unpaid."),
]
WORDED_DIFFERENTLY = [
    ("The total comes to $47.85, including 6% tax.", "$47.85"),
    ("The left bar is taller than the right.", "Right"),
    ("The left bar is taller.", "The right bar is taller."),
    ("There are seven apples.", "7"),
    ("The total comes to $12.50.", "You have to pay 12.5 in all."),
]


def pairs(groups):
    return [pair for group in groups for pair in combinations(group, 2)]


def test_one_answer_in_other_spellings():
    assert [(a, b) for a, b in pairs(SAME) if not (same_value(a, b) and same_value(b, a))] == []


def test_different_answers():
    assert [(a, b) for a, b in pairs(CONFLICTING) if same_value(a, b)] == []
    assert not same_value(True, 1)


@pytest.mark.parametrize(("first", "second"), WORDED_DIFFERENTLY)
def test_sentences_that_rules_cannot_compare(first, second):
    assert (same_value(first, second), may_be_reworded(first, second)) == (False, True)


@pytest.mark.parametrize(
    ("first", "second"), [("Red", "Blue"), ("The total is 12.50.", "It comes to 13.50 in all.")]
)
def test_other_words_or_figures_are_not_worth_a_models_verdict(first, second):
    assert not may_be_reworded(first, second)


TEMPLATES = [
    "{no}{sign}{currency}{number}",
    "{no}{sign}{number} {currency}",
    "The total is {no}{sign}{currency}{number}.",
    "It is {no}{currency}{sign}{number}, as printed on line 3.",
    "There is no tip in the image, but the total is {no}{sign}{currency}{number}.",
    "Order 77 of 5 May 2018 has {no}been paid: {sign}{currency}{number}",
    LONG.format("{no}{sign}{currency}{number}"),
]
CHOICES = {
    "no": ["", "not "],
    "sign": ["", "-", "<", ">"],
    "currency": ["$", "€", "£", "RM", "CHF "],
}


@quick
@given(st.sampled_from(TEMPLATES), st.decimals(0, 10**7, places=2), st.data())
def test_a_changed_digit_sign_currency_or_negation_never_agrees(template, amount, data):
    number = data.draw(st.sampled_from([f"{amount:,}", f"{amount}", f"{amount:.0f}"]))
    at = data.draw(st.sampled_from([at for at, each in enumerate(number) if each.isdigit()]))
    choices = CHOICES | {"number": [f"{number[:at]}{n}{number[at + 1 :]}" for n in range(10)]}
    parts = {name: data.draw(st.sampled_from(options)) for name, options in choices.items()}
    first = template.format(**parts)
    for name, options in choices.items():
        other = data.draw(st.sampled_from([each for each in options if each != parts[name]]))
        second = template.format(**parts | {name: other})
        assert not same_value(first, second)
