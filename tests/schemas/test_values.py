from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vic_graph.text.currencies import signs_of
from vic_graph.text.dates import find_dates, likely_dates, read_dates, read_time
from vic_graph.text.numbers import find_amounts, read_amount

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

AMOUNTS = {
    "RM 1,234.50.": "1234.5",
    "1.234,50 €": "1234.5",
    "The total is 9.90.": "9.9",
    "9.90, with 6% tax": "9.9",
    "1,234": "1234",
    "0,125": "0.125",
    "1,23,456.70": "123456.7",
    ".5": "0.5",
    "Rs.50": "50",
    "１２．５": "12.5",
    "-$5": "-5",
    "RM -5": "-5",
    "($5.00)": "-5",
    "Total - 5": "5",
    "Total (5.00)": "5",
    "$1.5M": "1500000",
    "1.5m": "1.5",
    "12 m²": "12",
    "2.5 million": "2500000",
    "Three.": "3",
    "two hundred and twenty-one": "221",
    "seventeen": "17",
    "١٬٤٣٧٫٥٠ ريال": "1437.5",
    "۱۲٫۵": "12.5",
    "-Ksh 5": "-5",
    "(5,00 zł)": "-5",
    "-Kč 5": "-5",
    "NGN 2k": "2000",
    "top 5m": "5",
}
DATES = {
    "19/10/2018": ["2018-10-19"],
    "10/19/2018": ["2018-10-19"],
    "30 MAR 18": ["2018-03-30"],
    "2018/02/22": ["2018-02-22"],
    "03/04/2018": ["2018-04-03", "2018-03-04"],
    "03-04-18": ["2018-04-03", "2018-03-04", "2003-04-18"],
    "It is the 3rd of Sept, 1999.": ["1999-09-03"],
    "19/10/2018 - 10.30": ["2018-10-19"],
    "10:30 Mar 4 2018": ["2018-03-04"],
    "03/04/2018 (March 4, 2018)": ["2018-03-04"],
    "2018年2月22日": ["2018-02-22"],
    "05.03.2018": ["2018-03-05"],
    "le 1er août 2018": ["2018-08-01"],
    "5. März 2018": ["2018-03-05"],
    "5 de marzo de 2018": ["2018-03-05"],
    "17 марта 2025 г.": ["2025-03-17"],
    "22 ŞUBAT 2025": ["2025-02-22"],
    "2025. március 24.": ["2025-03-24"],
    "25. maaliskuuta 2025": ["2025-03-25"],
    "28 ΜΑΡΤΊΟΥ 2025": ["2025-03-28"],
    "17 मार्च 2025": ["2025-03-17"],
    "١٧ مارس، ٢٠٢٥": ["2025-03-17"],
    "١٧\u200f/٣\u200f/٢٠٢٥": ["2025-03-17"],
    "ngày 27 tháng 3 năm 2025": ["2025-03-27"],
    "05-Mrz-18": ["2018-03-05"],
    "5 listopada 2025": ["2025-10-05", "2025-11-05"],  # Croatian, or Polish.
    "Sun 12 Mar 2017": ["2017-03-12"],
    "14 October 1066": ["1066-10-14"],
    "19/10/20188:13:39": ["2018-10-19"],
    "19.10.1810:30": ["2018-10-19"],
    "05 MAR 201818:24": ["2018-03-05"],
    "2018-03-0410:30": ["2018-03-04"],
    "19/10/2018:10:30": [],
    "1 SET 12.50": [],
    "BAL 12.50": [],
    "20/03/2568": [],
    "20 มีนาคม 2568": [],
    "1446/09/17": [],
    "114/03/19": [],
    "民國114年3月19日": [],
    "令和7年3月17日": [],
    "R7.3.17": [],
    "31/02/2018": [],
    "May 2018": [],
    "March 4 10:30": [],
    "19/10/2018 to 20/10/2018": [],
}


@pytest.mark.parametrize(("text", "amount"), AMOUNTS.items())
def test_amounts(text, amount):
    assert read_amount(text) == Decimal(amount)


@pytest.mark.parametrize("text", ["", "none", "3 or 4", "19.10.2018", "1/2", "one two", "5k"])
def test_no_single_amount(text):
    assert read_amount(text) is None


@pytest.mark.parametrize(("text", "dates"), DATES.items())
def test_dates(text, dates):
    assert [day.isoformat() for day in read_dates(text)] == dates


def test_a_month_that_languages_differ_on_reads_two_ways():
    assert len(likely_dates("5 listopada 2025")) == 2


def test_a_time_is_parted_from_the_date_that_runs_into_it():
    assert read_time("19/10/201810:30") == "10:30:00"


def test_the_arabic_decimal_mark_reads_one_way():
    assert [found.readings for found in find_amounts("١٫٢٥٠")] == [(Decimal("1.25"),)]


def test_the_signs_of_a_currency():
    signs = [signs_of(code) for code in ("MYR", "inr", "CHF", "total")]
    assert signs == [("RM",), ("Rs", "₹"), (), ()]


def test_every_value_in_a_line_has_its_place_and_readings():
    line = "Größe 2 100.00, 9.00-  1.250 kg"
    assert [(line[a:b], [*map(str, readings)]) for a, b, readings in find_amounts(line)] == [
        ("2 100.00", ["2100.00"]),
        ("2", ["2"]),
        ("100.00", ["100.00"]),
        ("9.00", ["-9.00"]),
        ("1.250", ["1.250", "1250"]),
    ]
    line = "Fällig: 5. März 2018 (03/04/2018)"
    assert [(line[a:b], len(readings)) for a, b, readings in find_dates(line)] == [
        ("5. März 2018", 1),
        ("03/04/2018", 2),
    ]


@quick
@given(
    st.decimals(-(10**9), 10**9, places=2),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from(["{}", "RM{}", "{} €", "The total is ${}."]),
)
def test_an_amount_survives_any_style(amount, marks, sentence):
    written = f"{amount:,}".translate(str.maketrans(",.", marks))
    assert read_amount(sentence.format(written)) == amount


@quick
@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        ["%d/%m/%Y", "%d.%m.%y", "%Y-%m-%dT10:00", "%d%b%y", "%A, %B %d, %Y", "%Y%m%d"]
    ),
)
def test_a_date_survives_any_style(day, style):
    assert read_dates(f"Dated {day.strftime(style)}.")[0] == day


@quick
@given(st.lists(st.sampled_from([*"0129.,-/ e()'k٣", "may", "2018", "hundred"])).map("".join))
def test_any_text_can_be_read(text):
    amount, dates = read_amount(text), read_dates(text)
    assert amount is None or amount.is_finite()
    assert len(dates) == len(set(dates)) <= 3
