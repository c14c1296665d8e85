"""Rows and columns as a person reads them, on pages that are tilted, turned or hard to read."""

import random

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.images.pdfs import pdf_of, shown
from tests.support.print import Print, replying
from vic_graph import ask
from vic_graph.evidence import ocr
from vic_graph.evidence.lines import among_lines, on_picture
from vic_graph.images import pdf

AMOUNTS = (
    "Harbour Bakery Ltd",
    "Subtotal |  | 17.66",
    "Tax |  | 1.31",
    "Total |  | 18.97",
    "Cash |  | 20.00",
)


def asked(page, reply):
    model = replying(reply)
    result = ask("What is the total?", page, model=model, strategy="direct", evidence=True)
    return result, model.calls[0].text.splitlines()


def tilted(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


@pytest.mark.parametrize("degrees", [2, -4, 10, 93])
def test_on_a_tilted_scan_a_label_keeps_its_amount_and_a_source_its_place(degrees):
    page = Print(*AMOUNTS, *["Thank you, and come again"] * 3).image()
    result, rows = asked(tilted(page, degrees), "18.97")
    assert {"Subtotal 17.66", "Tax 1.31", "Total 18.97", "Cash 20.00"} <= set(rows)

    ImageDraw.Draw(page).ellipse((578, 173, 584, 179), "red")  # The middle of 18.97.
    marked = tilted(page, degrees)
    x, y, *_ = Image.eval(marked.convert("HSV").getchannel("S"), lambda s: s > 200).getbbox()
    left, top, right, bottom = result.sources[0]["box"]
    assert left < x / marked.width < right < left + 0.12
    assert top < y / marked.height < bottom < top + 0.12


def test_a_point_comes_back_from_among_the_lines():
    dice = random.Random(0)
    for _ in range(200):
        turn, tilt = dice.choice([0, 90, 180, 270]), dice.choice([90, dice.uniform(-12, 12)])
        reading = {"turn": turn, "tilt": tilt, "aspect": dice.uniform(0.2, 3)}
        point = [dice.random(), dice.random()] * 2
        assert on_picture(among_lines(point, reading), reading) == pytest.approx(point, abs=0.001)


LEFT = [
    "The tenant takes the flat on the",
    "second floor, whose monthly rent is",
    "1,450.00 and falls due on the first.",
]
RIGHT = [
    "The agent keeps the keys until he",
    "has been paid a deposit, which is",
    "2,900.00 and is kept in trust.",
]


def column(lines, x):
    return "".join(shown(line, x, 700 - 14 * n, 10) for n, line in enumerate(lines))


def test_columns_of_prose_are_read_one_after_the_other():
    _, rows = asked(pdf_of(column(RIGHT, 260) + column(LEFT, 50)), "1,450.00")
    assert rows[rows.index(LEFT[0]) :][:6] == LEFT + RIGHT


def test_a_table_with_wordy_columns_is_read_across():
    amounts = ["1.00", "2.00", "3.00"]
    _, rows = asked(pdf_of(column(LEFT, 50) + column(RIGHT, 260) + column(amounts, 500)), "1.00")
    assert {" ".join(row) for row in zip(LEFT, RIGHT, amounts, strict=True)} <= set(rows)


def test_a_page_of_over_a_thousand_cells_keeps_its_top():
    page, font = Image.new("RGB", (1500, 1500), "white"), ImageFont.load_default(14)
    for n in range(1100):
        ImageDraw.Draw(page).text((20 + n % 22 * 66, 20 + n // 22 * 29), str(1000 + n), 0, font)
    assert len(ocr._engine()(page).boxes) == 1100  # Reading them all would take too long here.


def test_a_script_that_ocr_lacks_gets_one_warning_and_is_not_turned():
    dice, page = random.Random(0), Image.new("RGB", (700, 400), "white")
    draw = ImageDraw.Draw(page)
    for top in range(40, 340, 50):  # Loops that hang from a bar, as in Devanagari.
        for left in range(40, 500, 16):
            if dice.random() < 0.85:
                draw.line(
                    [(left, top), (left + 16, top), (left + 12, top), (left + 12, top + 22)], 0, 2
                )
                start = dice.randrange(360)
                draw.arc(
                    (left, top + 5, left + 11, top + dice.randint(13, 22)), start, start + 260, 0, 2
                )
    (warning,) = asked(page, "Delhi")[0].warnings
    assert warning.startswith("Image 1 has print that OCR cannot read, such as a script")


@pytest.mark.parametrize(("name", "degrees"), [("hindi", 0), ("vertical", 0), ("dates", 270)])
def test_a_page_is_turned_only_if_it_then_reads_better(vic_data, name, degrees):
    data = (vic_data / "odd-documents" / f"{name}.pdf").read_bytes()
    page = pdf.render(data, 0, (1020, 1320)).rotate(degrees, expand=True)
    assert ocr.read_picture(page)["turn"] == -degrees % 360


@pytest.mark.parametrize(
    ("printed", "is_unsure"),
    [("令和7年3月17日", False), ("17/03/2568", False), ("18/03/2025", True)],
)
def test_the_print_is_silent_on_a_date_in_another_calendar(printed, is_unsure):
    schema = {"type": "object", "properties": {"date": {"type": "string", "format": "date"}}}
    result = Print(f"Date | {printed}").ask(None, '{"date": "2025-03-17"}', response_format=schema)
    assert result.unsure == is_unsure
