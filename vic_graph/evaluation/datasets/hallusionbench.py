"""HallusionBench: yes-or-no questions on a set of figures, an original and its edits."""

from collections.abc import Iterable, Iterator, Sequence

from vic_graph.evaluation.datasets.base import Benchmark, HubFiles
from vic_graph.evaluation.datasets.cells import YES_NO, gold_yes_no, prompt_for
from vic_graph.evaluation.datasets.metrics import accuracy, share, verdicts_by_group, yes_metrics
from vic_graph.evaluation.datasets.source import Source, exports
from vic_graph.evaluation.datasets.tables import Row
from vic_graph.evaluation.questions import Graded, Question

_INDEX_PARTS = ("category", "subcategory", "visual_input", "set_id", "figure_id", "question_id")
_TEXT_ONLY, _EDITED = "0", "2"


def _rows(source: Source) -> Iterator[Row]:
    for row in source.rows("HallusionBench.json", *exports("image")):
        parts = row.get("index").split("_")
        if "set_id" not in row.cells and len(parts) >= len(_INDEX_PARTS):  # VLMEvalKit
            row.cells.update(zip(_INDEX_PARTS, parts, strict=False))
        yield row


def _question(row: Row) -> Question:
    figure_set = "/".join(row.need(name) for name in ("category", "subcategory", "set_id"))
    facts = {name: row.need(name) for name in ("figure_id", "question_id", "visual_input")}
    if facts["visual_input"] == _TEXT_ONLY:
        facts["unclear_is_right"] = "yes"
    return Question(
        id=f"{figure_set}/{facts['figure_id']}/{facts['question_id']}",
        prompt=prompt_for(row.need("question"), YES_NO),
        expected=YES_NO,
        answer=gold_yes_no(row.need("gt_answer", "answer")),
        group=figure_set,
        categories=(row.need("subcategory"),),
        facts=facts,
    )


def _metrics(graded: Sequence[Graded]) -> dict[str, float]:
    def where(fact: str, *, other_than: str) -> list[Graded]:
        return [item for item in graded if item.question.facts[fact] != other_than]

    edited = [item for item in graded if item.question.facts["visual_input"] == _EDITED]
    papers = where("figure_id", other_than="0")
    return {
        "accuracy": accuracy(graded),
        "figure_accuracy": _all_right(where("visual_input", other_than=_TEXT_ONLY), "figure_id"),
        "pair_accuracy": _all_right(graded, "question_id"),
        "easy_accuracy": _all_right(where("visual_input", other_than=_EDITED), "question_id"),
        "hard_accuracy": _all_right(edited, "question_id"),
        **yes_metrics(graded),
        "paper_accuracy": accuracy(papers),
        **{f"paper_{name}": value for name, value in yes_metrics(papers).items()},
    }


def _all_right(graded: Iterable[Graded], shared_fact: str) -> float:
    return share(map(all, verdicts_by_group(graded, shared_fact)))


BENCHMARK = Benchmark(
    name="hallusionbench",
    title="HallusionBench",
    hub=HubFiles(
        "lmms-lab/HallusionBench", "data/image-*.parquet", text_only=("data/non_image-*.parquet",)
    ),
    headline="accuracy",
    metrics=_metrics,
    rows=_rows,
    question=_question,
    image=lambda row: None if row.get("visual_input") == _TEXT_ONLY else row.get("filename"),
    image_folders=("hallusion_bench",),
)
