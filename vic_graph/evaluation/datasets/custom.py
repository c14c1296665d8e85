"""The user's own table of images, questions and answers."""

import json
import re
import unicodedata
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from vic_graph.evaluation.datasets.base import Benchmark
from vic_graph.evaluation.datasets.cells import (
    choices_of,
    expect_choice,
    gold_letter,
    list_in,
    literal_list,
    option_columns,
    prompt_for,
)
from vic_graph.evaluation.datasets.columns import (
    ANSWER,
    ANSWERS,
    QUESTION,
    first_of,
    other_picture_columns,
    picture_cells,
)
from vic_graph.evaluation.datasets.golds import gold_of, kind_named
from vic_graph.evaluation.datasets.metrics import accuracy_only
from vic_graph.evaluation.datasets.pictures import (
    is_content,
    is_vlmevalkit,
    key_of,
    path_in,
    path_of,
)
from vic_graph.evaluation.datasets.source import Source
from vic_graph.evaluation.datasets.tables import Row, RowFault, cell_text, quoted
from vic_graph.evaluation.grading import ABSENT
from vic_graph.evaluation.grading.currencies import money_facts
from vic_graph.evaluation.grading.dates import is_date, order_shown
from vic_graph.evaluation.questions import Expected, Question
from vic_graph.text.dates import likely_dates

_TABLES = ("questions.*", "*.csv", "*.xlsx", "*.tsv", "*.jsonl", "*.parquet")
_POSITION = "#"  # No header has this name.


def rows_of(source: Source, keys: Collection[str] = QUESTION) -> Iterator[Row]:
    spellings: dict[str, str] = {}
    for position, row in enumerate(source.rows(*_TABLES, keys=keys), 1):
        category = row.get("category")
        plain = unicodedata.normalize("NFKC", category).casefold().rstrip(".")
        row.cells["category"] = spellings.setdefault(plain, category)
        row.cells[_POSITION] = position
        yield row


def _question(row: Row) -> Question:
    asked, answered = first_of(row, QUESTION), _answer_columns(row)
    text, answers = row.need(asked or "question"), _answers(row, answered)
    kind = kind_named(row.get("kind"))
    if row.get("kind") and not kind:
        row.notes.append(f"{quoted(row.get('kind'))} is not a known kind, so the answer decides")
    parts = [part.strip() for answer in answers for part in answer.split("<OR>")]
    values = [part for part in parts if part.upper() != ABSENT]
    if choices := choices_of(row) if kind in (None, "choice") else []:
        expected = expect_choice(choices)
        golds = [gold_letter(value, choices, notes=row.notes) for value in values]
    elif values:
        expected, golds = gold_of(text, values, kind, decimal_comma=row.decimal_comma)
    else:
        kind = None if kind == "choice" else kind
        expected, golds = Expected(kind or "text", precision=2 if kind == "float" else None), []
    golds += [ABSENT] * (values != parts)
    prompt = prompt_for(text, expected, lists_options=bool(choices))
    if expected.kind == "text" and any(map(_is_sentence, golds)):
        prompt = text
    if is_vlmevalkit(row) and row.get("hint"):
        prompt = f"{row.get('hint')}\n{prompt}"
    used = [asked or "", *answered, *option_columns(row), "kind" if kind else ""]
    facts = {} if expected.choices else money_facts(" or ".join(values))
    return replace(question_in(row, text, prompt, expected, golds, used), facts=facts)


def question_in(
    row: Row, text: str, prompt: str, expected: Expected, golds: Sequence[str], used: list[str]
) -> Question:
    """Add what any row may have. Columns that are not `used` for the question become extras."""
    pictures, (planned, chain) = picture_cells(row), _chain(row, used)
    taken = {*used, *pictures, planned, "id", "category", _POSITION, ""}
    for name in set(other_picture_columns(row)) - taken:
        row.notes.append(f"the picture in '{name}' is not sent: to send it, name it {name}_image")
    answer, *other_answers = dict.fromkeys(golds or [""])
    return Question(
        id=row.id("id", _POSITION),
        prompt=prompt,
        expected=expected,
        answer=answer,
        group=_group(row, [item for items in pictures.values() for item in items]),
        categories=(row.get("category"),) if row.get("category") else (),
        other_answers=tuple(other_answers),
        text=text,
        chain=chain,
        extra={
            row.headers.get(name, name): _as_json(cell)
            for name, cell in row.cells.items()
            if name not in taken and not (is_content(cell) and not isinstance(cell, str))
        },
    )


def _answer_columns(row: Row) -> list[str]:
    if several := first_of(row, ANSWERS):
        return ["answer", several] if "answer" in row.cells else [several]
    return [first_of(row, ANSWER) or "answer"]


def _answers(row: Row, columns: list[str]) -> list[str]:
    answers: list[str] = []
    for column in columns:
        cell = row.cells.get(column)
        if column == "answer" and isinstance(cell, list) and cell:
            answers.append(f"[{', '.join(list_in(cell))}]")
        elif items := cell if isinstance(cell, list) else None:
            answers += map(_answer_text, items)
        elif column == first_of(row, ANSWERS) and isinstance(cell, str):
            # Not at commas, which dates, thousands and addresses hold.
            answers += map(
                _answer_text, literal_list(cell) or re.split(r"[\n|;]", cell.strip("[]"))
            )
        elif cell != []:
            answers.append(cell_text(cell))
    if not any(answers) and columns[0] not in row.cells:
        raise RowFault(f"no '{columns[0]}' column")
    return [checked(answer) for answer in answers if answer]


def _answer_text(item: object) -> str:
    return cell_text(item.get("answer") if isinstance(item, dict) else item)  # as in VQA


def checked(answer: str) -> str:
    if re.fullmatch(r"#(N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!)", answer):
        raise RowFault(f"the answer is the spreadsheet error {answer}")
    return answer


def _is_sentence(answer: str) -> bool:
    return len(answer.split()) >= (3 if answer.endswith((".", "!")) else 5) or "。" in answer[:-1]


def _chain(row: Row, used: list[str]) -> tuple[str, tuple[str, ...]]:
    """The column that holds the row's plan, and its steps."""
    for column in ("chain", "plan"):
        cell = None if column in used else row.cells.get(column)
        if isinstance(cell, str):
            lines = re.split(r"\n| \| |(?<=[.?]) (?=\d{1,2}[.)] )", cell.strip())
            # One line is no plan: it may name a chain of shops.
            cell = literal_list(cell) or (lines if len(lines) > 1 else None)
        if isinstance(cell, list):
            steps = (re.sub(r"^(?:\d{1,2}[.)]|[-*•])\s+", "", cell_text(step)) for step in cell)
            return column, tuple(filter(None, steps))
    return "", ()


def _group(row: Row, pictures: list[object]) -> str:
    if is_vlmevalkit(row):
        paths = [path_in(row, "image_path")]
    else:
        paths = [path_of(picture) for picture in pictures]
    # A URL may hold a token, which must not reach the run folder.
    return (
        ""
        if not all(paths)
        else " ".join(
            key_of(ascii(path).encode())
            if "://" in path
            else str(PurePosixPath(path.replace("\\", "/")))
            for path in paths
        )
    )


def _as_json(cell: object) -> Any:
    text = json.dumps(cell, default=lambda value: cell_text(value) or None, skipkeys=True)
    return json.loads(text, parse_constant=lambda _: None)


def with_date_order(questions: list[Question]) -> list[Question]:
    """03/04/18 is read day first, unless the table's other dates are all written month first."""
    orders = {order_shown(gold) for question in questions for gold in _dates(question)}
    month_first = "month" in orders and "day" not in orders
    if month_first:
        questions = [replace(q, expected=replace(q.expected, month_first=True)) for q in questions]
    # A date in a row of no kind is compared day first, whatever the other rows show.
    golds = [a for q in questions if q.expected.kind == "text" for a in q.answers if is_date(a)]
    golds += [] if month_first else [gold for question in questions for gold in _dates(question)]
    is_day_first = (orders | set(map(order_shown, golds))) & {"day", "month"} == {"day"}
    gold = next((gold for gold in golds if likely_dates(gold)[1:]), None)
    if gold and not is_day_first:
        day, month = likely_dates(gold)
        warnings.warn(
            f"Dates such as {quoted(gold)} can be read two ways, and are read day first: as {day}, "
            f"not {month}. Write them year first to be sure.",
            stacklevel=1,
        )
    return questions


def _finish(questions: list[Question]) -> list[Question]:
    if any(ABSENT in question.answers for question in questions):
        questions = [replace(q, facts={**q.facts, "may_be_absent": "yes"}) for q in questions]
    return with_date_order(questions)


def _dates(question: Question) -> list[str]:
    if question.expected.kind == "date":
        return list(question.answers)
    paths = [path for path, kind in question.expected.fields if kind == "date"]
    return [str(json.loads(question.answer)[path]) for path in paths]


BENCHMARK = Benchmark(
    name="custom",
    headline="accuracy",
    metrics=accuracy_only,
    rows=rows_of,
    question=_question,
    image=lambda row: [item for items in picture_cells(row).values() for item in items],
    image_folders=("images",),
    decodes_images=True,
    finish=_finish,
)
