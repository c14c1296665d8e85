"""MMVP: one question about two look-alike images. A pair counts when both are right."""

from collections.abc import Iterator, Sequence

from vic_graph.evaluation.datasets.base import Benchmark, HubFiles
from vic_graph.evaluation.datasets.cells import choices_of, expect_choice, gold_letter, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy, pair_accuracy
from vic_graph.evaluation.datasets.source import Source, exports
from vic_graph.evaluation.datasets.tables import Row, RowFault, quoted
from vic_graph.evaluation.questions import Graded, Question

_INDEX = ("index", "lndex")  # Copies with this misspelt header are in wide use.


def _rows(source: Source) -> Iterator[Row]:
    first_index = 1
    for row in source.rows("Questions.csv", *exports(), "*.csv"):
        if row.get(*_INDEX) == "0":
            first_index = 0
        row.cells["first_index"] = first_index
        yield row


def _question(row: Row) -> Question:
    index = row.id(*_INDEX)
    if not index.isdecimal():
        raise RowFault(f"the index {quoted(index)} is not a whole number")
    expected = expect_choice(choices_of(row))
    return Question(
        id=index,
        prompt=prompt_for(row.need("question"), expected),
        expected=expected,
        answer=gold_letter(row.need("correct_answer", "answer"), expected.choices, notes=row.notes),
        group=f"pair {(int(index) - row.cells['first_index']) // 2 + 1}",
    )


def _metrics(graded: Sequence[Graded]) -> dict[str, float]:
    return {"accuracy": accuracy(graded), "pair_accuracy": pair_accuracy(graded)}


BENCHMARK = Benchmark(
    name="mmvp",
    title="MMVP",
    hub=HubFiles("MMVP/MMVP", "Questions.csv", images=("MMVP Images/*",)),
    headline="pair_accuracy",
    metrics=_metrics,
    rows=_rows,
    question=_question,
    image=lambda row: f"{row.id(*_INDEX)}.jpg",
    image_folders=("MMVP Images",),
)
