"""A PDF's own text: only what a person would see, and where they would see it."""

import json
import os
import random
import sys
from pathlib import Path

import pytest
from PIL import ImageChops, ImageDraw

from tests.images.pdfs import filled_form, merged, pdf_of, shown, stream, with_hidden_layer
from tests.support.print import Print, replying
from vic_graph import ask
from vic_graph.evidence.lines import on_picture, rows_of, text_of
from vic_graph.evidence.pdf_text import drawn_text
from vic_graph.images import pdf

TOTAL = shown("Total due: 47.85")
SECRET = "Pay 999.00"


def texts(data):
    reading = drawn_text(data, 0)
    return [line["text"] for line in reading["lines"]] if reading else []


def assert_boxes_hold_the_ink(data):
    width, height = pdf.page_size(data, 0)
    reading = drawn_text(data, 0)
    page = pdf.render(data, 0, (width // 4, height // 4)).convert("L")
    page = page.rotate(reading["turn"], expand=True)
    ink = ImageChops.invert(page).point(lambda value: 255 * (value > 64))
    for line in reading["lines"]:
        left, top, right, bottom = (e * s for e, s in zip(line["box"], page.size * 2, strict=True))
        assert (right - left) * (bottom - top) < 0.03 * page.width * page.height
        ImageDraw.Draw(ink).rectangle((left - 2, top - 2, right + 2, bottom + 2), fill=0)
    assert ink.getbbox() is None


@pytest.mark.parametrize(
    "hidden",
    [
        pytest.param(shown(SECRET, y=600, before="3 Tr"), id="invisible"),
        pytest.param(shown(SECRET, before="3 Tr"), id="invisible, over print"),
        pytest.param(shown(SECRET, y=600, before="1 g"), id="white"),
        pytest.param(shown(SECRET, y=600, before="0.97 g"), id="nearly white"),
        pytest.param(shown(SECRET, before="1 g"), id="white, under print"),
        pytest.param("40 590 200 30 re f " + shown(SECRET, y=600), id="black on black"),
        pytest.param(shown(SECRET, y=600, before="/Clear gs"), id="transparent"),
        pytest.param(shown(SECRET) + "q 1 g 40 690 200 30 re f Q ", id="covered and typed over"),
        pytest.param(shown(SECRET, y=600, before="0 0 9 9 re W n"), id="clipped"),
        pytest.param(shown(SECRET, y=600, size=1), id="tiny"),
        pytest.param(shown(SECRET, before="0.05 0 0 0.05 99 99 cm"), id="scaled down"),
        pytest.param(shown(SECRET, x=-200), id="off the page"),
        pytest.param(shown(SECRET, y=100), id="outside the CropBox"),
    ],
)
def test_hidden_text_is_left_out(hidden):
    clear = "/ExtGState<</Clear<</ca 0>>>>"
    data = pdf_of(hidden + TOTAL, resources=clear, pages="/CropBox[0 120 600 800]")
    assert texts(data) == ["Total due: 47.85"]


def test_a_hidden_layer_is_left_out():
    assert texts(with_hidden_layer(TOTAL, shown(SECRET, y=600))) == ["Total due: 47.85"]


def test_the_hidden_part_of_a_word_is_left_out():
    appended = "BT /F 12 Tf 50 700 Td (Total 47) Tj 3 Tr (00) Tj 0 Tr ET "
    assert texts(pdf_of(appended)) == ["Total 47"]
    assert texts(pdf_of(shown("Total 4700", before="0 0 93 800 re W n"))) == ["Total 47"]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("0 0 600 800 re f 1 g " + TOTAL, id="white on dark"),
        pytest.param("0.75 g " + TOTAL, id="light grey"),
        pytest.param("1 Tr " + TOTAL, id="outlined"),
        pytest.param(TOTAL + shown("Total due: 47.85", x=50.3), id="drawn twice for bold"),
        pytest.param(shown("Total due: 47.85", size=4), id="small print"),
        pytest.param("/Part Do", id="in a form object"),
    ],
)
def test_text_that_can_be_seen_is_kept(content):
    part = stream(TOTAL, "/Subtype/Form/BBox[0 0 600 800]/Matrix[1 0 0 1 90 -90]")
    data = pdf_of(content, resources="/XObject<</Part 4 0 R>>", more=[part])
    assert texts(data) == ["Total due: 47.85"]


def test_a_watermark_does_not_hide_what_it_crosses():
    data = pdf_of(shown("DRAFT", y=680, size=60, before="0.8 g") + TOTAL)
    assert texts(data) == ["DRAFT", "Total due: 47.85"]


def test_every_small_mark_is_kept_wherever_it_stands():
    rng = random.Random(0)
    lines = ["".join(rng.choices("0.1,l-i:_|", k=40)) for _ in range(40)]
    content = "".join(
        shown(line, rng.uniform(20, 90), 780 - 19 * row + rng.random(), rng.uniform(5, 14))
        for row, line in enumerate(lines)
    )
    assert texts(pdf_of(content)) == lines


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_follow_the_cropped_and_turned_page(rotation):
    sideways = shown("In the margin", 300, -520, before="0 1 -1 0 0 0 cm")
    content = shown("Total", 150) + shown("47.85", 400) + shown("Thank you", 150, 686) + sideways
    data = pdf_of(content, pages=f"/CropBox[100 200 560 760]/Rotate {rotation}")
    assert sorted(texts(data)) == ["47.85", "In the margin", "Thank you", "Total"]
    assert drawn_text(data, 0)["turn"] == rotation
    assert_boxes_hold_the_ink(data)


@pytest.mark.parametrize("with_appearance", [True, False])
@pytest.mark.parametrize("saved", [bytes, merged])
def test_a_filled_field_is_text(with_appearance, saved):
    inherited = "/CropBox[30 300 500 790]/Rotate 90"
    data = saved(filled_form("Ana Ruiz", with_appearance=with_appearance, pages=inherited))
    assert sorted(texts(data)) == ["Ana Ruiz", "Name"]
    assert_boxes_hold_the_ink(data)


@pytest.mark.parametrize("flags", [2, 32], ids=["hidden", "not for viewing"])
@pytest.mark.parametrize("saved", [bytes, merged])
def test_a_hidden_field_is_left_out(flags, saved):
    assert texts(saved(filled_form(SECRET, flags=flags))) == ["Name"]


@pytest.mark.parametrize("text", ["", shown("Page 3", y=30), shown(SECRET, before="3 Tr")])
def test_a_scan_is_left_to_ocr(text):
    pixels = random.Random(0).randbytes(40 * 40).hex()
    scan = f"q 400 0 0 200 50 550 cm BI /W 320 /H 40 /BPC 1 /CS /G /F /AHx ID {pixels}> EI Q "
    assert texts(pdf_of(scan + text)) == []


def test_garbled_text_is_left_to_ocr():
    to_private_use = stream("1 beginbfrange <21> <7E> <E021> endbfrange")
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 4 0 R>>"
    assert texts(pdf_of(TOTAL, font=font, more=[to_private_use])) == []


def test_real_invoices_hold_their_numbers():
    labels = sorted(Path(os.environ.get("VIC_DATA", "-"), "invoices").glob("*.json"))
    if not labels:
        pytest.skip("VIC_DATA has no invoices")
    for path in labels:
        number = json.loads(path.read_text())[0]["invoice_number"]
        lines = texts(path.with_suffix(".pdf").read_bytes())
        assert any(number.lstrip("#") in line for line in lines)


def font_naming(*pairs):
    """Options for a font that draws each pair's first letter, and says that it is the second."""
    named = " ".join(f"<{ord(a):02X}> <{b.encode('utf-16-be').hex()}>" for a, b in pairs)
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 4 0 R>>"
    return {"font": font, "more": [stream(f"{len(pairs)} beginbfchar {named} endbfchar")]}


PROSE = "Griffin Office Fittings asks you to pay the whole sum, which is 1,437.50, by 17 March"


@pytest.mark.parametrize("shift", [3, -29, 1, 7, 128])
def test_a_font_that_names_other_letters_than_it_draws_is_left_to_ocr(shift):
    pairs = [(letter, chr(ord(letter) + shift)) for letter in set(PROSE) - {" "}]
    assert texts(pdf_of(shown(PROSE), **font_naming(*pairs))) == []
    assert texts(pdf_of(shown(PROSE))) == [PROSE]


@pytest.mark.parametrize("named", ["\ue001", "Ɵ"])
def test_a_ligature_with_a_wrong_code_makes_the_reading_partial(named):
    content = shown("NaXonal Xles") + shown(PROSE, y=600)
    reading = drawn_text(pdf_of(content, **font_naming(("X", named))), 0)
    assert reading["lines"][0]["text"] == "Na\ufffdonal \ufffdles"
    assert reading["is_partial"]
    assert "letters that its PDF does not name" in reading["warnings"][0]


def test_an_unnamed_bullet_spoils_nothing():
    data = pdf_of(shown(f"X {PROSE}"), **font_naming(("X", "\uf0b7")))
    assert "is_partial" not in drawn_text(data, 0)


@pytest.mark.parametrize(
    ("named", "expected"),
    [
        pytest.param(["⻑", "崎", "⼤"], "長崎大", id="radicals"),
        pytest.param(["𠮷", "田", "𩸽"], "𠮷田𩸽", id="outside the basic plane"),
        pytest.param(["م", "لا", "س"], "سلام", id="lam-alef"),
        pytest.param(["م", "\ufefb", "س"], "سلام", id="lam-alef as one code"),
        pytest.param(["i", "ffi", "i"], "iffii", id="a ligature among its own letters"),
    ],
)
def test_letters_are_those_that_a_person_would_type(named, expected):
    data = pdf_of(shown("XYZ"), **font_naming(*zip("XYZ", named, strict=True)))
    assert texts(data) == [expected]


def test_vertical_writing_is_read_down_and_from_the_right_and_is_not_turned():
    columns = [(300, "ABCD"), (270, "EFGH")]
    content = "".join(
        shown(letter, x, 700 - 14 * n) for x, text in columns for n, letter in enumerate(text)
    )
    named = font_naming(*zip("ABCDEFGH", "会場青葉講師山川", strict=True))
    reading = drawn_text(pdf_of(content, **named), 0)
    first, second = rows_of(reading["lines"])
    assert (text_of(first), text_of(second), reading["turn"]) == ("会場青葉", "講師山川", 0)
    assert on_picture(first[0]["box"], reading) == pytest.approx([0.5, 0.11, 0.51, 0.18], abs=0.01)


@pytest.mark.parametrize("by_letter", [True, False])
def test_bold_that_is_drawn_four_times_is_read_once(by_letter):
    parts = (
        [(50 + 6.7 * n, digit) for n, digit in enumerate("11400")] if by_letter else [(50, "11400")]
    )
    shifts = [(0, 0), (0.6, 0), (0, 0.6), (0.6, 0.6)]
    content = "".join(shown(text, x + dx, 700 + dy) for x, text in parts for dx, dy in shifts)
    assert texts(pdf_of(content)) == ["11400"]


@pytest.mark.parametrize(
    ("figure", "raised", "expected"),
    [
        ("$540", "1", "$540¹"),
        ("$19", "99", "$19.99"),
        ("$5.40", "12", "$5.40¹²"),
        ("10", "12", "10¹²"),
    ],
)
def test_raised_digits_do_not_join_their_figure(figure, raised, expected):
    content = f"BT /F 12 Tf 50 700 Td ({figure}) Tj /F 8 Tf 4 Ts ({raised}) Tj ET "
    assert texts(pdf_of(content)) == [expected]


def test_small_print_on_a_large_sheet_is_kept():
    data = pdf_of(shown("Scale 1:50", size=6) + shown(SECRET, y=99, size=1))
    assert texts(data.replace(b"0 0 600 800", b"0 0 2384 3370")) == ["Scale 1:50"]


def with_a_pasted_picture():
    image = Print("Freight 12.50", "Duty 3.10", size=(400, 400)).image().convert("1", dither=0)
    pasted = f"BI /W 400 /H 400 /BPC 1 /CS /G /F /AHx ID {image.tobytes().hex()}> EI"
    prose = "".join(shown(PROSE, y=y) for y in range(600, 780, 20))
    return pdf_of(f"q 400 0 0 400 50 50 cm {pasted} Q {prose}")


def test_a_picture_in_a_page_of_text_is_read_too():
    model = replying("12.50")
    result = ask("Freight?", with_a_pasted_picture(), model=model, strategy="direct", evidence=True)
    assert result.sources[0]["box"][:2] == pytest.approx([0.11, 0.46], abs=0.02)
    assert model.calls[0].text.count(PROSE) == 9


def test_without_ocr_a_warning_says_that_such_a_picture_was_not_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    data = with_a_pasted_picture() + b"% Another file, whose reading is not kept yet."
    result = ask("Freight?", data, model=replying("12.50"), strategy="direct", evidence=True)
    assert any("holds a picture" in warning for warning in result.warnings)


@pytest.mark.parametrize("saved", [bytes, merged])
@pytest.mark.parametrize("appearance", ["/Tx BMC EMC", "0 0 200 20 re S /Tx BMC EMC"])
def test_a_field_whose_appearance_is_empty_shows_its_value(saved, appearance):
    data = saved(filled_form("Ana Ruiz", drawing=appearance))
    assert texts(data) == ["Name", "Ana Ruiz"]
    assert (
        pdf.render(data, 0, (600, 800)).convert("L").crop((203, 88, 300, 102)).getextrema()[0] < 99
    )


@pytest.mark.parametrize(("reply", "is_placed"), [("540", True), ("5401", False)])
def test_a_footnote_mark_is_no_digit_of_the_answer(reply, is_placed):
    data = pdf_of("BT /F 12 Tf 50 700 Td (Annual fee $540) Tj /F 8 Tf 4 Ts (1) Tj ET ")
    result = ask("Annual fee?", data, model=replying(reply), strategy="direct", evidence=True)
    assert (bool(result.sources), result.unsure) == (is_placed, not is_placed)
