import csv
import io
import json
import tempfile
from datetime import datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image

from vic_graph.errors import VicInputError
from vic_graph.evaluation.datasets import load_questions
from vic_graph.evaluation.grading.scoring import grade

CLEAN = "image,question,answer\npics/a.png,Is it red?,yes\npics/b.png,How many?,3\n"


@pytest.fixture
def load(tmp_path):
    (tmp_path / "pics").mkdir()
    for name in ("a", "b"):
        Image.effect_noise((32, 32), 50).save(tmp_path / f"pics/{name}.png")

    def load(content, name="table.csv"):
        if isinstance(content, Workbook):
            content.save(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_questions("custom", tmp_path / name, need_images=True)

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
        (CLEAN.replace("red", "café").encode("cp1252"), "t.csv", "not UTF-8.*CSV UTF-8"),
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
