"""The user's own table of image, question and answer."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from vic_graph.evaluation.datasets.base import Benchmark, rows_in
from vic_graph.evaluation.datasets.cells import (
    YES_NO,
    choices_of,
    expect_choice,
    gold_letter,
    gold_yes_no,
    list_in,
    prompt_for,
)
from vic_graph.evaluation.datasets.metrics import accuracy_only
from vic_graph.evaluation.datasets.pictures import path_in
from vic_graph.evaluation.datasets.tables import Row, RowFault, quoted
from vic_graph.evaluation.grading import read_answer
from vic_graph.evaluation.questions import Expected, Question

_TABLES = ("questions.*", "*.csv", "*.xlsx", "*.tsv", "*.jsonl", "*.parquet")
_IMAGE_COLUMNS = ("image", "image_path", "image_file", "file_name", "filename")
_AMOUNT = re.compile(r"([-+−]?)[$€£¥]?\s?([-−]?)(\d[\d.,\s'’]{0,30}?|\.\d{1,15})\s?[%°$€£]?")
_THOUSANDS = r"[1-9]\d{0,2}(?:%s\d{3})+"


def _rows(data: Path) -> Iterator[Row]:
    spellings: dict[str, str] = {}
    for position, row in enumerate(rows_in(data, *_TABLES), 1):
        category = row.get("category")
        plain = unicodedata.normalize("NFKC", category).casefold().rstrip(".")
        row.cells["category"] = spellings.setdefault(plain, category)
        row.cells["position"] = position
        yield row


def _question(row: Row) -> Question:
    question, answer = row.need("question"), _answer(row)
    if choices := choices_of(row):
        expected = expect_choice(choices)
        gold = gold_letter(answer, choices)
    else:
        expected, gold = _kind_of(answer, row.decimal_comma)
    category = row.get("category")
    return Question(
        id=row.id("id", "position"),
        prompt=prompt_for(question, expected),
        expected=expected,
        answer=gold,
        group=_image(row),
        categories=(category,) if category else (),
    )


def _answer(row: Row) -> str:
    answer = row.cells.get("answer")
    if isinstance(answer, list) and answer:
        return f"[{', '.join(list_in(answer))}]"
    text = row.need("answer")
    if re.fullmatch(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!)", text):
        raise RowFault(f"the answer is the spreadsheet error {text}")
    return text


def _image(row: Row) -> str:
    path = path_in(row, *_IMAGE_COLUMNS).replace("\\", "/")
    return str(PurePosixPath(path)) if path and "://" not in path else path


def _kind_of(answer: str, decimal_comma: bool) -> tuple[Expected, str]:
    if answer.casefold().rstrip(".") in ("yes", "no", "true", "false"):
        return YES_NO, gold_yes_no(answer)
    if number := _plain_number(answer, decimal_comma):
        places = len(number.partition(".")[2])
        # "3.0" is how pandas saves a 3 in a column that also holds fractions.
        whole = not number.partition(".")[2].strip("0")
        expected = Expected("integer") if whole else Expected("float", precision=places)
        answer = number
    else:
        expected = Expected("list" if answer[0] + answer[-1] == "[]" else "text")
    if (gold := read_answer(answer, expected)) is None:
        raise RowFault(f"the answer {quoted(answer)} has nothing to compare a reply with")
    return expected, answer if expected.kind == "text" else gold


def _plain_number(answer: str, decimal_comma: bool) -> str | None:
    """Both $1,200.50 and 1.200,50 € give 1200.50. A code such as 007 is no number."""
    if not (amount := _AMOUNT.fullmatch(answer)):
        return None
    sign, digits = "-" * bool((amount[1] + amount[2]).strip("+")), amount[3]
    if decimal_comma and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        raise RowFault(
            f"the answer {quoted(answer)} can be read two ways in a table with semicolons: "
            "write thousands without a mark, or save the table as .xlsx"
        )
    for thousands, point in ((",", r"\."), (r"\.", ","), (r"[\s'’]", "[.,]")):
        whole = rf"(0?|[1-9]\d*|{_THOUSANDS % thousands})"
        if found := re.fullmatch(rf"{whole}(?:{point}(\d+))?", digits):
            fraction = f".{found[2]}" if found[2] else ""
            return sign + (re.sub(r"\D", "", found[1]) or "0") + fraction
    return None


BENCHMARK = Benchmark(
    name="custom",
    headline="accuracy",
    metrics=accuracy_only,
    rows=_rows,
    question=_question,
    image=_image,
    image_folders=("images",),
    decodes_images=True,
)
