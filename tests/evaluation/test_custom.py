import base64
import csv
import io
import json
import tempfile
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import load_questions
from vic_graph.evaluation.grading.verdicts import grade

CLEAN = "image,question,answer\npics/a.png,Is it red?,yes\npics/b.png,How many?,3\n"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "pics").mkdir()
    for name in ("a", "b"):
        Image.effect_noise((32, 32), 50).save(tmp_path / f"pics/{name}.png")

    def load(content, name="table.csv", **options):
        if isinstance(content, Workbook):
            content.save(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_questions("custom", tmp_path / name, need_images=True, **options)

    return load


def table(*rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "My questions, March,\n,,\n" + CLEAN + ",,\n\n",
        CLEAN.replace("\n", ",,\n\n"),
        CLEAN.replace("image,question,answer", "Image,QUESTION ,Answer:"),
        CLEAN.replace(" ", "\xa0"),
        "id," + CLEAN.replace("\npics/a", "\n1.0,pics/a").replace("\npics/b", "\n2.0,pics/b"),
        CLEAN.replace("yes", "TRUE").replace("3", "3.0"),
        CLEAN.replace("pics/", ".\\pics\\"),
    ],
)
def test_a_table_as_spreadsheets_save_it_reads_like_a_clean_one(load, saved):
    assert load(saved) == load(CLEAN)


def test_json_lines_and_workbooks_read_like_csv(load):
    rows = [("pics/a.png", "Is it red?", True), ("pics/b.png", "How many?", 3)]
    header = ("Image", "Question", "Answer")
    lines = "\n\n".join(json.dumps(dict(zip(header, row, strict=True))) for row in rows)
    book = Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (["Question"], [], header, rows[0], [], rows[1]):
        sheet.append([None, *row])
    assert load(lines, "table.jsonl") == load(book, "table.xlsx") == load(CLEAN)


def test_an_image_cell_that_is_merged_over_its_questions_is_named_as_the_cause(load):
    book = Workbook()
    for row in (
        ["image", "question", "answer"],
        ["pics/a.png", "Red?", "no"],
        [None, "Big?", "no"],
    ):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    with pytest.raises(VicInputError, match=r"row 3: no image .a merged cell"):
        load(book, "table.xlsx")


def test_a_workbooks_cells_are_read_as_they_are_shown(load):
    book = Workbook()
    book.active.append(["image", "question", "answer"])
    for answer in (0.45, datetime(2024, 2, 1), 0.1 + 0.2, 0):
        book.active.append(["pics/a.png", "?", answer])
    book.active["C2"].number_format = "0%"
    assert [q.answer for q in load(book, "table.xlsx")] == ["45", "2024-02-01", "0.3", "0"]


@pytest.mark.parametrize(
    ("answer", "kind", "right", "wrong"),
    [
        ("No.", "yes_no", "no", "yes"),
        ("0", "integer", "Zero.", "1"),
        ("1,200", "integer", "1200", "1.2"),
        ("-45%", "integer", "It is -45%.", "45"),
        ("$1.45", "float", "about 1.452", "1.4"),
        ("1,5", "float", "1.5", "15"),
        ("1.200,50 €", "float", "1,200.50", "1.2"),
        ("[1, 2]", "list", "[1,2]", "[2, 1]"),
        ("007", "text", "007", "7"),
        ("None", "text", "none.", "one"),
        ("N/A", "text", "n/a", "no"),
        ("São Paulo", "text", "Answer: SÃO PAULO.", "Rio"),
    ],
)
def test_a_rows_kind_comes_from_its_answer(load, answer, kind, right, wrong):
    (question,) = load(table(("image", "question", "answer"), ("pics/a.png", "?", answer)))
    assert question.expected.kind == kind
    assert grade(question, right).correct
    assert not grade(question, wrong).correct


@pytest.mark.parametrize("answer", ["B", "b", "(b)", "B. dark, blue", "Dark, Blue"])
@pytest.mark.parametrize(
    "choices",
    [
        {"A": "red", "B": "dark, blue", "C": ""},
        {"Option 1": "red", "Option 2": "dark, blue"},
        {"choice_a": "red", "choice_b": "dark, blue"},
        {"choices": "red | dark, blue"},
        {"choices": "red; dark, blue"},
        {"choices": "red\ndark, blue"},
        {"choices": "['red', 'dark, blue']"},
        {"options": "(a) red (b) dark, blue"},
        {"options": "A. red\nB. dark, blue"},
    ],
)
def test_choices_come_in_columns_or_in_one_cell(load, choices, answer):
    row = {"id": "x", "image": "pics/a.png", "question": "?", "answer": answer, **choices}
    (question,) = load(table(row, row.values()))
    assert (question.id, question.answer) == ("x", "B")
    assert question.expected.choices == ("red", "dark, blue")


def test_one_message_names_every_row_at_fault(load, tmp_path):
    (tmp_path / "cut.png").write_bytes((tmp_path / "pics/a.png").read_bytes()[:-300])
    (tmp_path / "page.png").write_text("<html>")
    rows = [
        "id,image,question,answer,choices",
        "1,pics/a.png,Fine?,yes",
        "2,gone.png,Where?,yes",
        "",
        "3,pics/a.png,,yes",
        "1,pics/a.png,Again?,yes",
        "5,pics/a.png,Which?,green,red|blue",
        "6,cut.png,Whole?,yes",
        "7,page.png,An image?,yes",
        "8,pics/a.png,Red, green, or blue?,red",
        "9,pics/a.png,,no",
    ]
    with pytest.raises(VicInputError) as refusal:
        load("\n".join(rows))
    for fault in (
        "row 3: no image file 'gone.png'",
        "rows 5, 11: 'question' is empty",
        "row 6: row 2 has the id '1' too",
        "row 7: the answer 'green' is not an option",
        "row 8: 'cut.png' is cut off",
        "row 9: 'page.png' is an HTML page",
        "row 10: more cells than columns",
    ):
        assert fault in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("pics/a.png,Is it?,yes", "t.csv", "no header row with a 'question' column"),
        ("image,question\npics/a.png,Is it?", "t.csv", "no 'answer' column"),
        ("image,question,answer,Answer\n", "t.csv", "two 'answer' columns"),
        ("image,question,answer\n", "t.csv", "holds no custom questions"),
        (CLEAN.replace("Is it", '"Is it'), "t.csv", "row 2: .* in quotes"),
        (CLEAN.replace("red", "café").encode("cp1252"), "t.csv", "not UTF-8.*--encoding cp1252"),
        (CLEAN.encode("utf-16"), "t.txt", "not UTF-8"),
        (CLEAN.replace(",", ";").replace("3", "1.200"), "t.csv", "row 3: .* two ways"),
        (CLEAN.replace("3", "#REF!"), "t.csv", "row 3: .* spreadsheet error"),
        ("image,question,answer,A,B,C\npics/a.png,?,A,x,,z", "t.csv", "option B is empty"),
        (CLEAN, "t.xlsx", "not an Excel workbook"),
        (CLEAN, "t.xls", "Cannot read a .xls file"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused_with_its_cause(load, content, name, message):
    with pytest.raises(VicInputError, match=message):
        load(content, name)


@given(
    st.lists(st.text('aé,;"\t\n |', max_size=12).map("Q{}?".format), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_any_question_survives_any_separator(texts, delimiter):
    rows = [("a.png", text, "yes") for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        file.write_bytes(
            table(("image", "question", "answer"), *rows, delimiter=delimiter).encode()
        )
        questions = load_questions("custom", file, need_images=False)
    assert [q.prompt for q in questions] == [f"{text}\nAnswer yes or no." for text in texts]


@pytest.mark.parametrize("spelling", ["CAFÉ", "café.", "cafe\u0301", "\uff43afé"])
def test_spellings_of_a_category_are_one_category(load, spelling):
    rows = [("pics/a.png", "Is it open?", "yes", name) for name in ("café", spelling)]
    questions = load(table(("image", "question", "answer", "category"), *rows))
    assert [question.categories for question in questions] == [("café",), ("café",)]


@pytest.mark.parametrize(
    "header",
    ["imagename,question,ground_truth", "Photo,Prompt,Correct Answer", "File,Query,GroundTruth"],
)
def test_public_headers_read_like_ours(load, header):
    assert load(CLEAN.replace("image,question,answer", header)) == load(CLEAN)


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ","), ("utf-16", "\t")])
def test_excels_other_encodings_open_by_name(load, encoding, separator):
    text = CLEAN.replace("red", "a café").replace(",", separator)
    assert load(text.encode(encoding), "table.txt", encoding=encoding) == load(text)
    with pytest.raises(VicInputError, match="no encoding 'ansii'"):
        load(text, encoding="ansii")


@pytest.mark.parametrize(
    "texts",
    [
        ['"Stop" is on which sign?', "Plain?"],
        ['"Never closed?', "Plain?", 'A "word"?'],
        ['"Opens here?', 'Is it 12"'],
    ],
)
def test_a_tsv_cell_may_start_with_a_quote(load, texts):
    lines = ["image\tquestion\tanswer", *(f"pics/a.png\t{text}\tyes" for text in texts)]
    assert [question.text for question in load("\n".join(lines), "table.tsv")] == texts


@pytest.mark.parametrize(
    ("value", "number_format", "right", "wrong"),
    [
        (1 / 3, "0%", "33%", "34%"),
        (0.12345, "0.0%", "12.3", "12"),
        (12.3456, '"$"#,##0.00', "$12.35", "12.34"),
        (-1234.5, "[$€-407]#,##0_);[Red](#,##0)", "-1235", "1235"),
        (12.004, '_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_)', "12", "13"),
        (12.4, '0 "cm"', "12", "12 mm"),
        (7, "000", "007", "8"),
        (2.5, "# ?/?", "2 1/2", "2"),
        (time(3, 30), "h:mm", "3:30", "3:00"),
        (time(15, 30), "h:mm AM/PM", "3:30 pm", "3:30 am"),
        (timedelta(hours=27, minutes=5), "[h]:mm", "27:05", "3:05"),
        (datetime(2024, 3, 1), "mmm-yy", "March 2024", "May 2024"),
        (datetime(2024, 3, 4), "mm-dd-yy", "4 March 2024", "3 April 2024"),
    ],
)
def test_a_formatted_cell_is_graded_as_it_is_shown(load, value, number_format, right, wrong):
    book = Workbook()
    book.active.append(["image", "question", "answer"])
    book.active.append(["pics/a.png", "?", value])
    book.active["C2"].number_format = number_format
    (question,) = load(book, "table.xlsx")
    assert grade(question, right).correct
    assert not grade(question, wrong).correct


@pytest.mark.parametrize(
    "columns",
    [
        {"image": "pics/a.png", "image2": "pics/b.png"},
        {"Image 1": "pics/a.png", "Image 2": "pics/b.png", "Image 3": ""},
        {"left_image": "pics/a.png", "right_image": "pics/b.png", "answer_image": "gone.png"},
        {"image_a_path": "pics/a.png", "image_b_path": "pics/b.png", "figure": "3"},
        {"before": "pics/a.png", "after": "pics/b.png"},
        {"images": "['pics/a.png', 'pics/b.png']"},
        {"image": "pics/a.png; pics/b.png", "image_url": "https://example.com/source.png"},
    ],
)
def test_several_images_come_in_columns_or_in_one_cell(load, tmp_path, columns):
    row = {**columns, "question": "Same?", "answer": "no"}
    (question,) = load(table(row, row.values()))
    files = [(tmp_path / f"pics/{name}.png").read_bytes() for name in "ab"]
    assert [picture.read() for picture in question.pictures] == files


def test_a_picture_that_is_not_sent_is_noted(load):
    with pytest.warns(UserWarning, match="row 2: the picture in 'example' is not sent"):
        (question,) = load("image,example,question,answer\npics/a.png,pics/b.png,Same?,no")
    assert (len(question.pictures), question.extra) == (1, {"example": "pics/b.png"})


def test_a_dataframes_empty_cell_hides_no_other_column():
    rows = [{"question": "?", "answer": "y", name: ["x", "y"]} for name in ("choices", "options")]
    questions = load_questions("custom", pd.DataFrame(rows), need_images=False)
    assert [question.answer for question in questions] == ["B", "B"]


def test_a_pdf_is_checked_and_a_url_is_left_to_fetch(load, tmp_path):
    Image.new("RGB", (64, 64)).save(tmp_path / "page.pdf")
    url = "https://example.com/a?token=secret"
    pdf, remote = load(f"image,question,answer\npage.pdf,?,yes\n{url},?,no")
    assert pdf.pictures[0].read().startswith(b"%PDF")
    assert remote.pictures[0].read() == url
    assert "secret" not in remote.group + remote.pictures[0].key


class Dataset:
    """As much of `datasets.Dataset` as matters: its `to_dict` gives columns."""

    def __init__(self, rows):
        self.rows = rows

    def __iter__(self):
        return iter(self.rows)

    def to_dict(self):
        raise NotImplementedError


@pytest.mark.parametrize("container", [list, iter, pd.DataFrame, Dataset])
def test_rows_from_memory_hold_images_in_any_form(load, tmp_path, container):
    file = tmp_path / "pics/a.png"
    content, pixels = file.read_bytes(), Image.open(file).tobytes()
    uri = f"data:image/png;base64,{base64.b64encode(content).decode()}"
    images = [file, str(file), content, Image.open(file), {"bytes": content, "path": None}, uri]
    images.append(np.asarray(Image.open(file)))
    rows = [{"image": image, "question": "How many?", "answer": 3} for image in images]
    rows[0] |= {"Hard level": 2.5, "tags": ["x"], "chain": ["Count.", "Give a number."]}
    first, *others = load_questions("custom", container(rows), need_images=True)
    for question in (first, *others):
        assert Image.open(io.BytesIO(question.pictures[0].read())).tobytes() == pixels
        assert question.answer == "3"
    assert first.extra == {"Hard level": 2.5, "tags": ["x"]}
    assert first.chain == ("Count.", "Give a number.")
    assert not others[0].chain
    assert not any(others[0].extra.values())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"question": ["?"]}, "Cannot read rows from a dict"),
        (["?"], "the data, row 1: not a dict"),
        ([], "holds no custom questions"),
        ([{"question": "?", "answer": "no"}], "row 1: no image"),
        ([{"question": "?", "answer": "no", "image": b"text"}], "row 1: the image "),
    ],
)
def test_bad_rows_from_memory_are_refused(data, message):
    with pytest.raises(VicInputError, match=message):
        load_questions("custom", data, need_images=True)


def test_a_gold_letter_wins_over_another_options_text_with_a_note(load):
    with pytest.warns(UserWarning, match="row 2: .* the letter wins"):
        (question,) = load("image,question,answer,choices\npics/a.png,?,B,B|A")
    assert question.answer == "B"


def test_a_vlmevalkit_table_opens_with_its_hints_and_shared_images(load, tmp_path):
    content = (tmp_path / "pics/a.png").read_bytes()
    header = ("index", "question", "hint", "A", "B", "answer", "image")
    rows = [(7, "Which?", "Look up.", "x", "y", "B", base64.b64encode(content).decode())]
    rows.append((8, "Which?", "", "y", "x", "A", 7))
    first, second = load(table(header, *rows, delimiter="\t"), "table.tsv")
    assert first.prompt.startswith("Look up.\nWhich?\nA. x")
    assert first.pictures[0].read() == second.pictures[0].read() == content
    assert first.group == second.group
